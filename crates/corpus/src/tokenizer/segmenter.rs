use std::fmt;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::{Deserialize, Serialize};

use super::mecab::{Mecab, Sources};
use super::pieces::Pieces;
use crate::{Error, TokenSettings};

/// The most bytes of a tokenizer or a dictionary, unpacked.
const LARGEST: u64 = 1 << 30;

/// A MeCab dictionary or a Hugging Face tokenizer, packed so that it can travel with a model.
/// It is built when it is first used.
#[derive(Clone)]
pub struct Segmenter(Arc<Inner>);

struct Inner {
    packed: Vec<u8>,
    engine: OnceLock<Result<Engine, String>>,
}

/// Their own text formats, which outlast any library's compiled one.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Definition {
    Mecab(Sources),
    Tokenizer(String),
}

pub(super) enum Engine {
    Mecab(Box<Mecab>),
    Pieces(Pieces),
}

impl Segmenter {
    /// From bytes that [`packed`](Self::packed) gave.
    pub fn from_packed(packed: Vec<u8>) -> Self {
        Self(Arc::new(Inner { packed, engine: OnceLock::new() }))
    }

    /// The definition as gzip JSON.
    pub fn packed(&self) -> &[u8] {
        &self.0.packed
    }

    pub(super) fn from_tokenizer(file: &Path) -> Result<Self, Error> {
        let json =
            std::fs::File::open(file).and_then(|file| io::read_to_string(file.take(LARGEST)));
        Self::pack(json.map(Definition::Tokenizer)).map_err(|problem| Error::Input {
            input: format!("`tokens.tokenizer` {}", file.display()),
            problem,
        })
    }

    pub(super) fn from_dictionary(folder: &Path, settings: &TokenSettings) -> Result<Self, Error> {
        Self::pack(Sources::read(folder, settings).map(Definition::Mecab))
            .map_err(|problem| Error::Dictionary { folder: folder.display().to_string(), problem })
    }

    fn pack(definition: io::Result<Definition>) -> Result<Self, String> {
        let definition = definition.map_err(|error| error.to_string())?;
        let mut packed = Vec::new();
        let pack = |packed: &mut Vec<u8>| {
            GzEncoder::new(&*serde_json::to_vec(&definition)?, Compression::new(3))
                .read_to_end(packed)
        };
        let (engine, written) = rayon::join(|| definition.build(), || pack(&mut packed));
        written.map_err(|error| error.to_string())?;
        Ok(Self(Arc::new(Inner { packed, engine: OnceLock::from(Ok(engine?)) })))
    }

    pub(super) fn engine(&self) -> Result<&Engine, Error> {
        let unpack = || {
            let json = io::read_to_string(GzDecoder::new(self.packed()).take(LARGEST));
            let definition = json.and_then(|json| Ok(serde_json::from_str::<Definition>(&json)?));
            definition.map_err(|error| error.to_string())?.build()
        };
        (self.0.engine.get_or_init(unpack).as_ref()).map_err(|problem| Error::Input {
            input: "the model's tokenizer".into(),
            problem: problem.clone(),
        })
    }
}

impl Definition {
    fn build(&self) -> Result<Engine, String> {
        match self {
            Self::Mecab(sources) => Ok(Engine::Mecab(Mecab::new(sources)?.into())),
            Self::Tokenizer(json) => Pieces::new(json).map(Engine::Pieces),
        }
    }
}

impl PartialEq for Segmenter {
    fn eq(&self, other: &Self) -> bool {
        self.packed() == other.packed()
    }
}

impl fmt::Debug for Segmenter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Segmenter({} bytes)", self.packed().len())
    }
}

//! Named arrays in a safetensors file, under a version and a checksum.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use topicspace_corpus::{Counts, Segmenter, TokenSettings};

use super::FORMAT_VERSION;
use crate::{Error, Matrix, Result};

/// The only key of the metadata. A second would make the order of the bytes vary from run to run.
const KEY: &str = "topicspace";
/// The key stands within so many bytes.
const START: usize = 256;
const SEGMENTER: &str = "segmenter";

#[derive(Serialize, Deserialize)]
struct Stamp {
    format: u32,
    #[serde(default)]
    crc32: u32,
}

pub(super) trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {
        $(impl Element for $type {
            const DTYPE: Dtype = Dtype::$dtype;
        })*
    };
}
elements!(u8 => U8, u32 => U32, u64 => U64, f32 => F32);

/// An array's type, shape and bytes.
type Array<'a> = (Dtype, Vec<usize>, Cow<'a, [u8]>);

#[derive(Default)]
pub(super) struct Writer<'a>(BTreeMap<String, Array<'a>>);

impl<'a> Writer<'a> {
    pub fn list<E: Element>(&mut self, name: &str, values: &'a [E]) {
        self.0.insert(
            name.into(),
            (E::DTYPE, vec![values.len()], bytemuck::cast_slice(values).into()),
        );
    }

    pub fn matrix(&mut self, name: &str, matrix: &'a Matrix) {
        let bytes = bytemuck::cast_slice(matrix.values());
        self.0.insert(name.into(), (Dtype::F32, matrix.shape().into(), bytes.into()));
    }

    pub fn counts(&mut self, name: &str, counts: &'a Counts) {
        let (offsets, words, values) = counts.parts();
        let bytes = offsets.iter().flat_map(|&offset| (offset as u64).to_le_bytes()).collect();
        self.0.insert(format!("{name}.offsets"), (Dtype::U64, vec![offsets.len()], bytes));
        self.list(&format!("{name}.words"), words);
        self.list(&format!("{name}.values"), values);
    }

    pub fn segmenter(&mut self, tokens: &'a TokenSettings) {
        tokens.segmenter.iter().for_each(|segmenter| self.list(SEGMENTER, segmenter.packed()));
    }

    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        let crc32 = checksum(self.0.iter().map(|(name, (.., bytes))| (name.as_str(), &bytes[..])));
        let stamp = serde_json::to_string(&Stamp { format: FORMAT_VERSION, crc32 })?;
        let views: Result<Vec<_>, _> = (self.0.iter())
            .map(|(name, (dtype, shape, bytes))| {
                Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?))
            })
            .collect();
        let bytes = views
            .and_then(|views| safetensors::serialize(views, Some([(KEY.into(), stamp)].into())));
        bytes.map_err(io::Error::other)
    }
}

/// Reads a model's bytes. Another kind of file is refused by its first bytes, however large it is.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path).map_err(Error::reading(path))?;
    let mut bytes = Vec::new();
    Read::by_ref(&mut file)
        .take(START as u64)
        .read_to_end(&mut bytes)
        .map_err(Error::reading(path))?;
    check_start(&bytes, path)?;
    file.read_to_end(&mut bytes).map_err(Error::reading(path))?;
    Ok(bytes)
}

fn check_start(bytes: &[u8], path: &Path) -> Result<()> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(START)]);
    let is_ours = start.contains(&format!(r#"{{"__metadata__":{{"{KEY}":"#));
    is_ours.then_some(()).ok_or_else(|| Error::NotAModel { path: path.into() })
}

pub(super) struct Reader<'a> {
    arrays: SafeTensors<'a>,
    pub format: u32,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], path: &Path) -> Result<Self> {
        check_start(bytes, path)?;
        let damaged = |problem: &str| Error::Damaged { path: path.into(), problem: problem.into() };
        let cut_short = |_| damaged("it is cut short, or its header is corrupt");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(cut_short)?;
        let stamp = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let stamp: Stamp = (stamp.and_then(|stamp| serde_json::from_str(stamp).ok()))
            .ok_or_else(|| damaged("it has no format version"))?;
        if stamp.format > FORMAT_VERSION {
            return Err(Error::NewerFormat { path: path.into(), version: stamp.format });
        }
        let arrays = SafeTensors::deserialize(bytes).map_err(cut_short)?;
        let by_name: BTreeMap<_, _> =
            arrays.iter().map(|(name, view)| (name, view.data())).collect();
        if checksum(by_name.into_iter()) != stamp.crc32 {
            return Err(damaged("its checksum does not match"));
        }
        Ok(Self { arrays, format: stamp.format })
    }

    pub fn has(&self, name: &str) -> bool {
        self.arrays.tensor(name).is_ok()
    }

    pub fn list<E: Element>(&self, name: &str) -> Result<Vec<E>, String> {
        let view = self.arrays.tensor(name).ok().filter(|view| view.dtype() == E::DTYPE);
        view.map(|view| bytemuck::pod_collect_to_vec(view.data())).ok_or(format!("it lacks {name}"))
    }

    pub fn counts(&self, name: &str, [documents, words]: [usize; 2]) -> Result<Counts, String> {
        let offsets =
            self.list::<u64>(&format!("{name}.offsets"))?.into_iter().map(|at| at as usize);
        let columns = self.list(&format!("{name}.words"))?;
        let values = self.list(&format!("{name}.values"))?;
        Counts::from_parts(offsets.collect(), columns, values, words)
            .filter(|counts| counts.documents() == documents)
            .ok_or(format!("its {name} do not fit its documents"))
    }

    pub fn segmenter(&self) -> Option<Segmenter> {
        self.list(SEGMENTER).ok().map(Segmenter::from_packed)
    }

    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Matrix, String> {
        Matrix::new(shape, self.list(name)?)
            .ok_or(format!("{name} is not {shape:?} finite numbers"))
    }

    /// The matrices whose names begin with `prefix`, by the rest of their names.
    pub fn matrices_under(&self, prefix: &str) -> Result<BTreeMap<String, Matrix>, String> {
        let matrices = self.arrays.iter().filter_map(|(name, view)| {
            let rest = name.strip_prefix(prefix)?;
            let shape = view.shape().try_into();
            Some(self.matrix(name, shape.unwrap_or_default()).map(|it| (rest.to_owned(), it)))
        });
        matrices.collect()
    }
}

fn checksum<'a>(arrays: impl Iterator<Item = (&'a str, &'a [u8])>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    arrays.flat_map(|(name, bytes)| [name.as_bytes(), bytes]).for_each(|it| hasher.update(it));
    hasher.finalize()
}

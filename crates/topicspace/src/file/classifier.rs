//! A classifier's file, in the model file's container.

use std::path::Path;

use topicspace_classify::Description;

use super::container::{self, Reader, Writer};
use super::{IN_MEMORY, migration};
use crate::output::write_output;
use crate::{Classifier, Error, OutputKind, Result};

pub(super) const DESCRIPTION: &str = "classifier.description";
const VOTES: &str = "classifier.votes";

impl Classifier {
    /// Writes the classifier. An earlier one at `path` stays intact until the new one is complete,
    /// and any other file there is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes()?;
        write_output(path.as_ref(), OutputKind::Classifier, |out| out.write_all(&bytes))
    }

    /// The bytes of the classifier's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let serialize = || {
            let description = serde_json::to_vec(&self.description)?;
            let mut file = Writer::default();
            file.list(DESCRIPTION, &description);
            file.segmenter(&self.description.tokens);
            file.matrix(VOTES, &self.votes);
            file.into_bytes()
        };
        serialize().map_err(Error::writing(Path::new(IN_MEMORY)))
    }

    /// Reads a classifier that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&container::read(path.as_ref())?, path.as_ref())
    }

    /// Reads the bytes of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes, Path::new(IN_MEMORY))
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let file = Reader::new(bytes, path)?;
        if !file.has(DESCRIPTION) {
            return Err(Error::OtherKind { path: path.into(), is: "model", wanted: "classifier" });
        }
        Self::from_parts(&file).map_err(|problem| Error::Damaged { path: path.into(), problem })
    }

    fn from_parts(file: &Reader) -> Result<Self, String> {
        let mut description: Description =
            serde_json::from_slice(&file.list(DESCRIPTION)?).map_err(|error| error.to_string())?;
        description.tokens.segmenter = file.segmenter();
        if file.format == 1 {
            migration::from_format_1(&mut description.tokens);
        }
        let shape =
            description.shape_of_votes().ok_or("its weights do not fit its words and classes")?;
        Ok(Self { votes: file.matrix(VOTES, shape)?, description })
    }
}

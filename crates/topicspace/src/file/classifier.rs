//! A classifier's file, in the model file's container.

use std::path::Path;

use super::container::{self, Reader, Writer};
use super::migration;
use crate::classify::Description;
use crate::output::write_output;
use crate::{Classifier, Error, OutputKind, Result};

pub(super) const DESCRIPTION: &str = "classifier.description";
const VOTES: &str = "classifier.votes";

impl Classifier {
    /// Writes the classifier. An earlier one at `path` stays intact until the new one is complete,
    /// and any other file there is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_output(path.as_ref(), OutputKind::Classifier, |out| {
            let description = serde_json::to_vec(&self.description)?;
            let mut file = Writer::default();
            file.list(DESCRIPTION, &description);
            file.segmenter(&self.description.tokens);
            file.matrix(VOTES, &self.votes);
            file.write(out)
        })
    }

    /// Reads a classifier that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = container::read(path)?;
        let file = Reader::new(&bytes, path)?;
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
        let Description { vocabulary, pairs, classes, weighting, biases, .. } = &description;
        let shape = [vocabulary.len() + pairs.len(), classes.len()];
        if [vocabulary.len(), pairs.len(), classes.len()]
            != [weighting.words.len(), weighting.pairs.len(), biases.len()]
        {
            return Err("its weights do not fit its words and classes".into());
        }
        Ok(Self { votes: file.matrix(VOTES, shape)?, description })
    }
}

//! The nearest documents.

use topicspace_ops::unit_rows;
use topicspace_run::Run;

use super::SharedSpace;
use crate::query::nearest;
use crate::{Match, Model, Query, Result};

impl Model {
    /// The `count` nearest fitted documents: to a word by `ψ · u`, and to a document or text by the
    /// cosine of their vectors. Those with no known word are left out.
    pub fn similar_documents(&self, query: Query, count: usize, run: &Run) -> Result<Vec<Match>> {
        let space = SharedSpace::of(self, &run.device);
        let vector = self.vector_of(query, &space, run)?;
        let mut left_out =
            Vec::from_iter((0..self.records.len()).filter(|&at| self.counts.words(at).is_empty()));
        if let Query::Document(id) = query {
            left_out.push(self.document(id)?);
        }
        Ok(match query {
            Query::Word(_) => nearest(vector, space.documents(), count, &left_out),
            _ => nearest(unit_rows(vector), unit_rows(space.documents()), count, &left_out),
        })
    }
}

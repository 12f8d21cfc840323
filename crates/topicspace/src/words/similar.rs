//! The nearest words.

use burn::tensor::Device;
use topicspace_ops::{matrix, select_rows, unit_rows};
use topicspace_run::Run;

use crate::documents::SharedSpace;
use crate::query::nearest;
use crate::{Match, Model, Query, Result};

impl Model {
    /// The `count` nearest words: to a word by the cosine of the word vectors, and to a document or
    /// text by `ψ · u`.
    pub fn similar_words(&self, query: Query, count: usize, run: &Run) -> Result<Vec<Match>> {
        if let Query::Word(word) = query {
            return self.words_near(&[(word, 1.0)], count, &run.device);
        }
        let space = SharedSpace::of(self, &run.device);
        Ok(nearest(self.vector_of(query, &space, run)?, space.words, count, &[]))
    }

    /// The `count` best answers to "a is to b as c is to what?", by 3CosAdd.
    pub fn analogy(&self, [a, b, c]: [&str; 3], count: usize, run: &Run) -> Result<Vec<Match>> {
        self.words_near(&[(a, -1.0), (b, 1.0), (c, 1.0)], count, &run.device)
    }

    /// The other words, by their cosine with a weighted sum of these.
    fn words_near(
        &self,
        terms: &[(&str, f32)],
        count: usize,
        device: &Device,
    ) -> Result<Vec<Match>> {
        let given: Vec<_> = terms.iter().map(|(word, _)| self.word(word)).collect::<Result<_>>()?;
        let weights = matrix(terms.iter().map(|term| term.1).collect(), [1, terms.len()], device);
        let words = unit_rows(self.words.vectors.to_tensor(device));
        let rows = select_rows(words.clone(), &Vec::from_iter(given.iter().map(|&it| it as u32)));
        Ok(nearest(unit_rows(weights.matmul(rows)), words, count, &given))
    }
}

//! A word's vector, as the mean of its pieces' states over a sample of its contexts.

use rayon::prelude::*;
use topicspace_corpus::{Corpus, KnownVectors};
use topicspace_ops::to_vec;
use topicspace_run::Run;

use crate::passages::{self, PASSAGE_WORDS};
use crate::pretrained::LONGEST_PASSAGE;
use crate::{Encoder, Error};

/// A longer word is cut, so that any passage fits.
const WORD_PIECES: usize = (LONGEST_PASSAGE - 2) / PASSAGE_WORDS;
const BATCH: usize = 16;
/// Batches that are encoded in parallel, and then summed in order.
const ROUND: usize = 32;

impl Encoder {
    /// A vector for each of the corpus's words, but for those that the tokenizer cannot spell.
    pub fn word_vectors(&self, corpus: &Corpus, run: &Run) -> Result<KnownVectors, Error> {
        let Ok([start, end]) = <[u32; 2]>::try_from(self.ids("", true)?) else {
            return Err(
                self.error("its tokenizer must put one special token at each end of a text")
            );
        };
        let spell = |word| {
            let mut ids = self.ids(&format!(" {word}"), false)?;
            ids.truncate(if self.is_blank(&ids) { 0 } else { WORD_PIECES });
            Ok::<_, Error>(ids)
        };
        let pieces: Vec<_> = corpus.vocabulary().words().map(spell).collect::<Result<_, _>>()?;
        let pieces_of = |passage: &[u32]| {
            Vec::from_iter(
                passage
                    .iter()
                    .flat_map(|&word| pieces[word as usize].iter().map(move |&id| (word, id))),
            )
        };
        let sample = passages::sample(corpus, &mut run.stream("contexts", &[]));
        let mut passages = Vec::from_iter(sample.into_iter().map(pieces_of));
        // Passages of one length need no padding.
        passages.sort_by_key(Vec::len);

        run.progress.begin("Encoding contexts", passages.iter().map(Vec::len).sum());
        let encode = |batch: &[Vec<(u32, u32)>]| {
            let framed = |passage: &Vec<(u32, u32)>| {
                [start].into_iter().chain(passage.iter().map(|&(_, id)| id)).chain([end]).collect()
            };
            let states = to_vec(self.encode(&Vec::from_iter(batch.iter().map(framed)))?);
            run.advance(batch.iter().map(Vec::len).sum())?;
            Ok::<_, Error>(states)
        };
        let dim = self.config.hidden_size;
        let mut means = vec![(vec![0.0; dim], 0.0); pieces.len()];
        for round in passages.chunks(BATCH * ROUND) {
            let states: Vec<_> =
                round.par_chunks(BATCH).with_max_len(1).map(encode).collect::<Result<_, _>>()?;
            for (batch, states) in round.chunks(BATCH).zip(states) {
                for (passage, states) in batch.iter().zip(states.chunks(states.len() / batch.len()))
                {
                    for (&(word, _), state) in passage.iter().zip(states.chunks(dim).skip(1)) {
                        let (mean, count) = &mut means[word as usize];
                        *count += 1.0;
                        mean.iter_mut()
                            .zip(state)
                            .for_each(|(mean, value)| *mean += (value - *mean) / *count);
                    }
                }
            }
        }
        let rows = means.into_iter().map(|(mean, count)| (count > 0.0).then_some(mean)).collect();
        Ok(KnownVectors { dim, rows })
    }
}

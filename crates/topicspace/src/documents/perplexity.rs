//! Perplexity on held-out tokens.

use std::collections::HashMap;

use serde::Serialize;
use topicspace_corpus::{Corpus, Counts};
use topicspace_cstm::{Baselines, HeldOut, Perplexity};
use topicspace_run::Run;

use crate::{Error, Model, Result};

/// A model's perplexities, beside those that it has to beat.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evaluation {
    /// How many held-out tokens were scored. Those outside the vocabulary are not.
    pub tokens: u64,
    /// With each document at its posterior mean.
    #[serde(flatten)]
    pub model: Perplexity,
    /// With no document vectors.
    #[serde(flatten)]
    pub baselines: Baselines,
}

impl Model {
    /// Scores the tokens that [`Settings::holdout`](crate::Settings::holdout) kept from the fit.
    pub fn perplexity(&self, run: &Run) -> Result<Evaluation> {
        let missing = "held-out tokens; fit it with `holdout = 0.2`, or give some";
        self.score(self.held_out.as_ref().ok_or(Error::NotFitted(missing))?, run)
    }

    /// Scores further tokens of the fitted documents, which [`tokenize`](Self::tokenize) has read.
    /// They are matched by id.
    pub fn perplexity_of(&self, held_out: &Corpus, run: &Run) -> Result<Evaluation> {
        self.check_vocabulary(held_out)?;
        let positions: HashMap<_, _> =
            self.records.iter().map(|record| &record.id).zip(0..).collect();
        let mut rows = vec![&[][..]; self.records.len()];
        for (record, tokens) in held_out.records().iter().zip(held_out.tokens()) {
            rows[positions
                .get(&record.id)
                .map_or_else(|| self.document(&record.id), |&at| Ok(at))?] = tokens;
        }
        let held = Counts::of(&rows);
        // A few distinct words can recur by chance, but not all of a longer document's.
        let long = |&at: &usize| self.counts.words(at).len() >= 20 && !rows[at].is_empty();
        let repeats = |at| {
            self.counts.words(at).iter().all(|word| held.words(at).binary_search(word).is_ok())
        };
        let (repeated, others): (Vec<_>, Vec<_>) =
            (0..rows.len()).filter(long).partition(|&at| repeats(at));
        if repeated.len() > others.len() {
            return Err(Error::NotHeldOut);
        }
        self.score(&held, run)
    }

    fn score(&self, held: &Counts, run: &Run) -> Result<Evaluation> {
        let cstm = self.cstm(&run.device)?;
        let means = &self.document_space()?.means;
        let tokens = held_out(&self.counts, held)?;
        let model = tokens.perplexity(&cstm, means.to_tensor(&run.device));
        Ok(Evaluation { tokens: held.tokens(), model, baselines: tokens.baselines(&cstm) })
    }
}

pub(crate) fn held_out<'a>(seen: &'a Counts, held: &'a Counts) -> Result<HeldOut<'a>> {
    if held.tokens() == 0 { Err(Error::NothingHeldOut) } else { Ok(HeldOut { seen, held }) }
}

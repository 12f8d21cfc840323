//! Calibrating a small corpus's CSTM on documents that no stage has seen.

use burn::tensor::Tensor;
use topicspace_corpus::{Corpus, Counts};
use topicspace_cstm::{Calibration, Split, rehearse};
use topicspace_ops::select_rows;
use topicspace_run::{Progress, Run};
use topicspace_tmsa::TopicSettings;

use super::words::learn_words;
use crate::{Error, Result, Settings, WordSpace};

/// Past both, word vectors learn too little of any one document to be worth learning twice.
const MOST_DOCUMENTS: usize = 5000;
const MOST_TOKENS: u64 = 400_000;

pub(super) fn is_small(counts: &Counts) -> bool {
    counts.documents() <= MOST_DOCUMENTS || counts.tokens() <= MOST_TOKENS
}

/// Learns the word `vectors` and ψ once more, without some documents, and calibrates on those.
pub(super) fn calibration(
    vectors: &Tensor<2>,
    corpus: &Corpus,
    counts: &Counts,
    min_count: u64,
    settings: &Settings,
    run: &Run,
) -> Result<Option<Calibration>> {
    let split = Split::of(counts, &settings.cstm, run).filter(|_| is_small(counts));
    let Some((part, unseen)) = split.and_then(|it| corpus.split(&it.seen, &it.unseen, min_count))
    else {
        return Ok(None);
    };
    let seen = part.counts();
    let progress = Rehearsing(run.progress);
    let run = run.silent().with_progress(&progress);
    let vectors = match settings.words {
        WordSpace::Vectors(_) | WordSpace::Encoder(_) => {
            let rows =
                part.vocabulary().words().filter_map(|word| corpus.vocabulary().number(word));
            select_rows(vectors.clone(), &Vec::from_iter(rows.map(|row| row as u32)))
        }
        // Topics change the word vectors too little to matter here.
        _ => match learn_words(
            &part,
            &seen,
            settings,
            &TopicSettings { count: Some(0), ..settings.topics.clone() },
            &run,
        ) {
            Err(Error::Cbow(topicspace_cbow::Error::NoContexts)) => return Ok(None),
            learned => learned?.vectors.to_tensor(&run.device),
        },
    };
    let frequencies = part.vocabulary().frequencies();
    Ok(Some(rehearse(vectors, frequencies, [&seen, &unseen], &settings.cstm, &run)?))
}

/// Marks the stages as a rehearsal's, and keeps their measurements out of the model's curves.
struct Rehearsing<'a>(&'a dyn Progress);

impl Progress for Rehearsing<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.0.begin(&format!("Rehearsal: {}", stage.to_lowercase()), steps);
    }

    fn advance(&self, steps: usize) {
        self.0.advance(steps);
    }
}

//! Examples for the layer, and what validation on some of them decides.

use burn::module::Module;
use rand::seq::SliceRandom;
use topicspace_eval::{Scores, likeliest};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::{Cancelled, Run};

use crate::layer::{Examples, Layer, Pretrained};
use crate::terms::{Terms, Weighting};

/// One in this many of each class's documents is kept for validation.
const VALIDATION: usize = 10;
/// Before the least, the validation error can rise while the predictions still improve.
const LEAST_ROUNDS: usize = 12;
const MOST_ROUNDS: usize = 20;
/// Training stops when a round lowers the validation error by less than this share.
const LEAST_GAIN: f32 = 0.005;
/// A document weighs by this power of its class's rarity. At 1, all classes would weigh the same,
/// and a rare one would claim every doubtful document.
const BALANCE: f32 = 0.25;
/// The weights of a document's opening among which validation chooses.
const OPENINGS: [f32; 3] = [0.0, 0.2, 0.4];

/// The examples' terms. A set of examples is given as the documents of each class.
pub(crate) struct Task<'a> {
    pub terms: Terms,
    /// The numbers of words and of pairs.
    pub sizes: [usize; 2],
    pub words: Pretrained,
    pub run: &'a Run<'a>,
}

pub(crate) struct Validated {
    pub rounds: usize,
    pub opening: f32,
    /// The factor on the scores that gives the best probabilities.
    pub calibration: f32,
    pub scores: Scores,
}

impl Task<'_> {
    /// Trains on most of the examples until the rest stop gaining.
    pub fn validate(
        &self,
        mut members: Vec<Vec<u32>>,
        classes: &[String],
    ) -> Result<Validated, Cancelled> {
        let mut random = self.run.stream("validation", &[]);
        let set_aside = |class: &mut Vec<u32>| {
            class.shuffle(&mut random);
            class.split_off(class.len() - class.len() / VALIDATION)
        };
        let aside = Vec::from_iter(members.iter_mut().map(set_aside));
        if aside.iter().all(Vec::is_empty) {
            let scores = Scores::of([]);
            return Ok(Validated { rounds: LEAST_ROUNDS, opening: 0.0, calibration: 1.0, scores });
        }
        let weighting = self.weighting(&members, 0.0);
        let [training, validation] = [&members, &aside].map(|set| self.examples(set, &weighting));
        let (layer, rounds) = self.train_until_stale(&training, &validation, classes.len())?;

        let mut trials = OPENINGS.map(|opening| {
            let examples = self.examples(&aside, &Weighting { opening, ..weighting.clone() });
            let scores = layer.forward(&examples.rows, &self.words);
            (examples.calibration(&scores), opening, to_vec(scores))
        });
        trials.sort_by(|((a, _), ..), ((b, _), ..)| a.total_cmp(b));
        let [((_, calibration), opening, scores), ..] = trials;
        tracing::debug!("weight of the opening {opening}, calibration {calibration}");
        let predicted = scores.chunks(classes.len()).map(|row| classes[likeliest(row)].as_str());
        let labels = aside
            .iter()
            .zip(classes)
            .flat_map(|(class, label)| class.iter().map(|_| label.as_str()));
        Ok(Validated { rounds, opening, calibration, scores: Scores::of(labels.zip(predicted)) })
    }

    fn train_until_stale(
        &self,
        training: &Examples,
        validation: &Examples,
        classes: usize,
    ) -> Result<(Layer, usize), Cancelled> {
        let mut layer = Layer::new(&self.words, classes);
        let mut optimizer = Layer::optimizer();
        let mut rounds = 0;
        let mut before = f32::MAX;
        self.run.progress.begin("Validating", MOST_ROUNDS);
        while rounds < MOST_ROUNDS {
            layer = layer.improve(&mut optimizer, training, &self.words);
            let error: f32 = layer.valid().error(validation, &self.words).into_scalar();
            rounds += 1;
            tracing::debug!("round {rounds}: validation error {error:.2}");
            self.run.advance(1)?;
            if rounds >= LEAST_ROUNDS && error > before * (1.0 - LEAST_GAIN) {
                break;
            }
            before = error;
        }
        self.run.progress.advance(MOST_ROUNDS - rounds);
        Ok((layer.valid(), rounds))
    }

    pub fn weighting(&self, members: &[Vec<u32>], opening: f32) -> Weighting {
        Weighting::new(&self.terms.select(&members.concat()), self.sizes, opening)
    }

    pub fn examples(&self, members: &[Vec<u32>], weighting: &Weighting) -> Examples {
        let documents = members.concat();
        let device = &self.run.device;
        let mean_size = documents.len() as f32 / members.len() as f32;
        let target = |(class, documents): (usize, &Vec<u32>)| {
            let mut row = vec![0.0; members.len()];
            row[class] = (mean_size / documents.len() as f32).powf(BALANCE);
            row.repeat(documents.len())
        };
        let targets = members.iter().enumerate().flat_map(target).collect();
        Examples {
            rows: weighting.rows(&self.terms.select(&documents), device),
            targets: matrix(targets, [documents.len(), members.len()], device),
        }
    }
}

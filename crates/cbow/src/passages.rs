//! The random part of training: which tokens are kept, their windows, and their noise words.

use rand::{Rng, RngExt};
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;
use topicspace_ops::Passage;
use topicspace_run::Random;

use crate::CbowSettings;

/// Tokens that share their noise words. They lie far apart, so their contexts differ.
const TOKENS_PER_GROUP: usize = 8;

pub(crate) struct PassageSampler {
    window: u32,
    negatives: usize,
    /// The chance that subsampling keeps each word, out of 2³².
    keep: Vec<u32>,
    noise: WeightedAliasIndex<f32>,
}

impl PassageSampler {
    /// `None` if there are no words.
    pub fn new(frequencies: &[f32], settings: &CbowSettings) -> Option<Self> {
        let keep = |frequency: f32| match settings.subsample / frequency {
            0.0 => 1.0,
            rarity => (rarity.sqrt() + rarity).min(1.0),
        };
        let weights: Vec<f32> = frequencies.iter().map(|frequency| frequency.powf(0.75)).collect();
        Some(Self {
            window: settings.window as u32,
            negatives: settings.negative,
            keep: frequencies.iter().map(|&f| (keep(f) * u32::MAX as f32) as u32).collect(),

            noise: WeightedAliasIndex::new(weights).ok()?,
        })
    }

    /// Joins the spans into one passage. No window crosses from one span to the next.
    pub fn sample(&self, spans: &[&[u32]], random: &mut Random) -> Passage {
        let mut words = vec![0; spans.iter().map(|span| span.len()).sum()];
        let mut windows = Vec::with_capacity(words.len());
        for span in spans {
            let start = windows.len() as u32;
            let mut end = start;
            for &word in *span {
                words[end as usize] = word;
                end += u32::from(random.next_u32() <= self.keep[word as usize]);
            }
            // A lone token has no context.
            if end - start > 1 {
                windows.extend((start..end).map(|at| {
                    let reach = random.random_range(1..=self.window);
                    at.saturating_sub(reach).max(start)..end.min(at + reach + 1)
                }));
            }
        }
        words.truncate(windows.len());
        let draws = words.len().div_ceil(TOKENS_PER_GROUP) * self.negatives;
        let noise = (0..draws).map(|_| self.noise.sample(random) as u32).collect();
        Passage { words, windows, noise, negatives: self.negatives }
    }
}

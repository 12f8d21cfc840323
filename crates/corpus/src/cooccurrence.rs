use rayon::prelude::*;

use crate::Corpus;

impl Corpus {
    /// For each word, the words that occur near it and how often, in ascending order.
    ///
    /// A neighbour at distance `k` counts `weights[k - 1]`, which must be positive. Only the
    /// `contexts` commonest words count as neighbours, and no window crosses a document's end.
    pub fn cooccurrences(&self, weights: &[f32], contexts: usize) -> Vec<Vec<(u32, f32)>> {
        let row = |tally: &mut Tally, places: Vec<(u32, u32)>| {
            for (document, position) in places {
                let (before, rest) = self.tokens()[document as usize].split_at(position as usize);
                tally.add(before.iter().rev(), weights);
                tally.add(rest[1..].iter(), weights);
            }
            tally.take()
        };
        // The commonest words come first, so tasks must be short to share the work evenly.
        let places = self.places().into_par_iter().with_max_len(64);
        places.map_init(|| Tally { sums: vec![0.0; contexts], seen: Vec::new() }, row).collect()
    }

    /// The document and position of each word's every token.
    fn places(&self) -> Vec<Vec<(u32, u32)>> {
        let mut places = vec![Vec::new(); self.vocabulary().len()];
        for (tokens, document) in self.tokens().iter().zip(0..) {
            for (&word, position) in tokens.iter().zip(0..) {
                places[word as usize].push((document, position));
            }
        }
        places
    }
}

/// One row while it is summed.
struct Tally {
    sums: Vec<f32>,
    seen: Vec<u32>,
}

impl Tally {
    fn add<'a>(&mut self, neighbours: impl Iterator<Item = &'a u32>, weights: &[f32]) {
        for (&word, weight) in neighbours.zip(weights) {
            if let Some(sum) = self.sums.get_mut(word as usize) {
                if *sum == 0.0 {
                    self.seen.push(word);
                }
                *sum += weight;
            }
        }
    }

    fn take(&mut self) -> Vec<(u32, f32)> {
        self.seen.sort_unstable();
        let entry = |word| (word, std::mem::take(&mut self.sums[word as usize]));
        self.seen.drain(..).map(entry).collect()
    }
}

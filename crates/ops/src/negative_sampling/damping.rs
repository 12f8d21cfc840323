use super::{Passage, Side};

/// The factors that keep a step's repeated words from overshooting.
pub(super) struct Damping {
    most_updates: f32,
    /// How many gradients each vector has in the present step, by [`Side::row_of`].
    updates: Vec<u32>,
    /// The words whose counts must be cleared for the next step.
    seen: Vec<u32>,
}

impl Damping {
    pub fn new(most_updates: f32, words: usize) -> Self {
        Self { most_updates, updates: vec![0; 2 * words], seen: Vec::new() }
    }

    pub fn count(&mut self, passages: &[Passage]) {
        let (updates, _) = self.updates.as_chunks_mut::<2>();
        self.seen.drain(..).for_each(|word| updates[word as usize] = [0; 2]);
        for passage in passages {
            for &word in &passage.words {
                updates[word as usize].iter_mut().for_each(|updates| *updates += 1);
            }
            // Noise is mostly easy to reject, so a group's few gradients weigh about as one.
            passage
                .noise
                .iter()
                .for_each(|&word| updates[word as usize][Side::Output as usize] += 1);
            self.seen.extend(&passage.words);
            self.seen.extend(&passage.noise);
        }
    }

    /// The factor of a vector.
    #[inline(always)]
    pub fn of(&self, row: usize) -> f32 {
        self.most_updates / (self.updates[row] as f32).max(self.most_updates)
    }
}

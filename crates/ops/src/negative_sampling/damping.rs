use super::Passage;

/// The factors that keep a step's repeated words from overshooting.
pub(super) struct Damping {
    most_updates: f32,
    /// How many gradients each word's input and output vector have in the present step.
    updates: Vec<[f32; 2]>,
    /// The words whose counts must be cleared for the next step.
    seen: Vec<u32>,
}

impl Damping {
    pub fn new(most_updates: f32) -> Self {
        Self { most_updates, updates: Vec::new(), seen: Vec::new() }
    }

    pub fn count(&mut self, passages: &[Passage], words: usize) {
        self.seen.drain(..).for_each(|word| self.updates[word as usize] = [0.0; 2]);
        self.updates.resize(words, [0.0; 2]);
        for passage in passages {
            for &word in &passage.words {
                self.updates[word as usize].iter_mut().for_each(|updates| *updates += 1.0);
            }
            // Noise is mostly easy to reject, so a group's few gradients weigh about as one.
            passage.noise.iter().for_each(|&word| self.updates[word as usize][1] += 1.0);
            self.seen.extend(&passage.words);
            self.seen.extend(&passage.noise);
        }
    }

    /// The factors of a word's input and output vector.
    #[inline(always)]
    pub fn of(&self, word: usize) -> [f32; 2] {
        self.updates[word].map(|updates| self.most_updates / updates.max(self.most_updates))
    }
}

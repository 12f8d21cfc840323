use crate::Tally;

/// The kept draws of several chains for each of some independent targets, the rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Draws {
    /// Chains, draws, rows and coordinates.
    pub shape: [usize; 4],
    /// The draws, with the last axis varying fastest.
    pub values: Vec<f32>,
    /// What became of the proposals after warm-up, for each chain and then each row.
    pub tallies: Vec<Tally>,
}

impl Draws {
    /// Every draw of one coordinate, chain after chain.
    pub fn trace(&self, row: usize, coordinate: usize) -> Vec<f32> {
        let [.., rows, dim] = self.shape;
        self.values.iter().skip(row * dim + coordinate).step_by(rows * dim).copied().collect()
    }
}

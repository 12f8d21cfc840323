use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::{mean, variances};

/// The autocorrelation of two or more chains of one length, and the effective size that follows.
pub(super) struct Autocorrelation {
    length: usize,
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
}

impl Autocorrelation {
    pub fn new(length: usize) -> Self {
        // Padding to twice the length keeps the transform from wrapping around.
        let padded = (2 * length).next_power_of_two();
        let mut planner = RealFftPlanner::new();
        Self {
            length,
            forward: planner.plan_fft_forward(padded),
            inverse: planner.plan_fft_inverse(padded),
        }
    }

    /// The correlation at each lag. Values that never vary have none.
    pub fn of(&self, chains: &[f64]) -> Vec<f64> {
        let (within, pooled) = variances(chains, self.length);
        let correlation =
            |covariance| if pooled > 0.0 { 1.0 - (within - covariance) / pooled } else { 0.0 };
        [1.0].into_iter().chain(self.covariances(chains).skip(1).map(correlation)).collect()
    }

    /// Geyer's rule: correlations are summed in pairs for as long as those are positive, and no
    /// pair counts for more than the one before.
    pub fn effective_size(&self, chains: &[f64]) -> f64 {
        let mut time = -1.0;
        let mut most = f64::MAX;
        for (pair, lag) in self.of(chains).chunks_exact(2).zip((1..).step_by(2)) {
            if pair[0] + pair[1] <= 0.0 || lag + 3 >= self.length {
                time += pair[0].max(0.0);
                break;
            }
            most = most.min(pair[0] + pair[1]);
            time += 2.0 * most;
        }
        let draws = chains.len() as f64;
        draws / time.max(1.0 / draws.log10())
    }

    /// The mean over the chains of their covariance at each lag.
    fn covariances(&self, chains: &[f64]) -> impl Iterator<Item = f64> {
        const SIZED: &str = "the plans made these buffers";
        let mut signal = self.forward.make_input_vec();
        let mut spectrum = self.forward.make_output_vec();
        let mut power = self.inverse.make_input_vec();
        for chain in chains.chunks(self.length) {
            let mean = mean(chain);
            signal.fill(0.0);
            signal.iter_mut().zip(chain).for_each(|(centred, draw)| *centred = draw - mean);
            self.forward.process(&mut signal, &mut spectrum).expect(SIZED);
            power.iter_mut().zip(&spectrum).for_each(|(sum, wave)| sum.re += wave.norm_sqr());
        }
        self.inverse.process(&mut power, &mut signal).expect(SIZED);
        let scale = (signal.len() * chains.len()) as f64;
        signal.into_iter().take(self.length).map(move |sum| sum / scale)
    }
}

//! Starting the autoencoder, and stepping it through autodiff.

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams, ModuleOptimizer};
use burn::tensor::Tensor;
use topicspace_ops::{TruncatedSvd, to_vec, vector};
use topicspace_run::{Cancelled, Random, Run, standard_normal};

use super::adam::parallel_adam;
use super::{Autoencoder, AutoencoderConfig, AutoencoderSettings, Guide, Input, Start};

/// The encoder's sums start about this large, where the sigmoid is nearly straight.
const SPREAD: f32 = 0.1;

/// The autoencoder whose codes are the input's leading singular directions.
pub(crate) fn svd_start(input: &Input, config: &AutoencoderConfig, run: &Run) -> Autoencoder {
    let mut random = run.stream("svd", &[]);
    let svd = TruncatedSvd::of(
        &input.usage,
        input.weights.clone().sqrt(),
        config.dim,
        standard_normal(&mut random),
    );
    let values = vector(svd.values, &run.device).clamp_min(1e-6);
    // At the singular values themselves, the first few directions would drown the rest.
    let spreads = values.clone().sqrt();
    let scales = spreads.clone() * SPREAD / spreads.square().mean().sqrt() / values;
    let slope = config.sparsity * (1.0 - config.sparsity);
    let gains = scales.ones_like() / (scales.clone().square() * slope);
    config.init_at(input, svd.vectors * scales.unsqueeze_dim(0), gains)
}

/// An autoencoder while it is trained.
pub(crate) struct Trainer<'a> {
    model: Autoencoder,
    optimizer: ModuleOptimizer,
    steps_taken: usize,
    random: Random,
    input: &'a Input,
    settings: &'a AutoencoderSettings,
}

impl<'a> Trainer<'a> {
    pub fn new(input: &'a Input, dim: usize, settings: &'a AutoencoderSettings, run: &Run) -> Self {
        let mut random = run.stream("autoencoder", &[]);
        let config = AutoencoderConfig::new(dim, settings.sparsity, settings.decoder);
        let model = match settings.start {
            Start::Svd => svd_start(input, &config, run),
            Start::Random => config.init(input, &mut random),
        };
        // Training is short, so momentum is too. A rare column's gradient is tiny, so ε is too.
        let optimizer = parallel_adam(&AdamConfig::new().with_beta_1(0.7).with_epsilon(1e-15));
        Self { model: model.train(), optimizer, steps_taken: 0, random, input, settings }
    }

    pub fn model(&self) -> Autoencoder {
        self.model.valid()
    }

    /// Takes an epoch's steps, and returns the four losses before the last.
    pub fn epoch(
        mut self,
        guide: Option<&Guide>,
        run: &Run,
    ) -> Result<(Self, Vec<f32>), Cancelled> {
        let settings = self.settings;
        let mut last = None;
        for _ in 0..settings.steps {
            let left = 1.0 - self.steps_taken as f64 / (settings.epochs * settings.steps) as f64;
            let rate = f64::from(settings.learning_rate) * (2.0 * left).min(1.0);
            let losses = self.model.losses(self.input, guide, settings, &mut self.random);
            let losses = Tensor::cat(losses.terms().into(), 0);
            let gradients =
                GradientsParams::from_grads(losses.clone().sum().backward(), &self.model);
            self.model = self.optimizer.step(rate, self.model, gradients);
            last = Some(losses.without_autodiff());
            self.steps_taken += 1;
            run.advance(1)?;
        }
        Ok((self, last.map(to_vec).unwrap_or_default()))
    }
}

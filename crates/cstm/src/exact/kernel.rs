//! The kernel that the settings describe.

use std::f32::consts::FRAC_PI_2;

use burn::tensor::Tensor;
use topicspace_mcmc::{Hmc, Kernel, Nuts, RandomWalk};
use topicspace_ops::to_vec;
use topicspace_run::InvalidSetting;

use crate::{SamplerKind, SamplerSettings};

/// Where the words explain less than this share of the prior's variance, at up to 100 dimensions,
/// the posterior is so near a normal distribution that one leapfrog step makes a whole path.
const NEARLY_NORMAL: f32 = 0.15;

/// What chains are run for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// Their draws, which a run of rejections spoils.
    Draws,
    /// Their moments. With control variates these gain more from cheap paths than from accurate ones.
    Moments,
}

/// The kernel for chains of this scale.
pub(super) fn kernel(
    settings: &SamplerSettings,
    aim: Aim,
    scale: &Tensor<2>,
) -> Result<Box<dyn Kernel>, InvalidSetting> {
    if let Some(own) = &settings.kernel {
        return own.get();
    }
    Ok(match settings.kind {
        SamplerKind::Hmc => Box::new(hmc(settings, aim, scale)),
        SamplerKind::Nuts => Box::new(nuts(settings)),
        SamplerKind::Mh => Box::new(RandomWalk { width: settings.plain_width() }),
    })
}

fn hmc(settings: &SamplerSettings, aim: Aim, scale: &Tensor<2>) -> Hmc {
    let usual = match aim {
        Aim::Draws => Hmc::for_dim(scale.dims()[1]),
        Aim::Moments => cheap_hmc(scale),
    };
    let length = settings.path_length.unwrap_or(usual.length);
    // A path of another length keeps the size of its steps.
    let stretched = |&steps: &usize| (steps as f32 * (length / usual.length)).ceil() as usize;
    let steps = match settings.steps {
        Some(steps) => vec![steps],
        None => usual.steps.iter().map(stretched).collect(),
    };
    Hmc { steps, length, ..usual }
}

fn cheap_hmc(scale: &Tensor<2>) -> Hmc {
    let dim = scale.dims()[1];
    let accurate = Hmc::for_dim(dim);
    // The error in the energy grows as the root of the dimension.
    let limit = NEARLY_NORMAL * (100.0 / dim as f32).min(1.0).sqrt();
    let fewer = (accurate.steps[0] - 1).max(2);
    let steps = |variance: f32| if 1.0 - variance < limit { 1 } else { fewer };
    let steps = to_vec(scale.clone().square().mean_dim(1)).into_iter().map(steps).collect();
    Hmc { steps, length: FRAC_PI_2, ..accurate }
}

fn nuts(settings: &SamplerSettings) -> Nuts {
    let usual = Nuts::default();
    let max_depth = settings.steps.map_or(usual.max_depth, |steps| (steps + 1).ilog2());
    Nuts { max_depth, ..usual }
}

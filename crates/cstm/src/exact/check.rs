//! Sampling a few documents again, to see whether a fit's schedule sufficed.

use topicspace_corpus::Counts;
use topicspace_mcmc::Mixing;
use topicspace_ops::select_rows;
use topicspace_run::Run;

use super::draws::sample_with;
use super::{Aim, Summary, sample_each};
use crate::representatives::representatives;
use crate::{Error, Posterior, SamplerSettings, Schedule};

const DOCUMENTS: usize = 16;
const CHAINS: usize = 4;

pub(crate) fn check_mixing(
    posterior: &Posterior,
    counts: &Counts,
    sampler: &SamplerSettings,
    run: &Run,
) -> Result<Option<Mixing>, Error> {
    let [sample_of_all, _] = representatives(counts, DOCUMENTS, run);
    // Empty documents come last. They would make the error look smaller.
    let filled = sample_of_all.partition_point(|&document| !counts.words(document).is_empty());
    let some =
        Vec::from_iter(sample_of_all[..filled.clamp(1, DOCUMENTS)].iter().map(|&it| it as u32));
    let Posterior { model, schedule, .. } = posterior;
    let counts = counts.select(&some);
    let Schedule { warmup, draws, thin } = *schedule;
    // More draws than this would add nothing to the diagnosis but their memory.
    let spacing = draws.div_ceil(1000);
    let spaced =
        Schedule { warmup: warmup / spacing, draws: draws / spacing, thin: thin * spacing };
    let settings = sampler.with_schedule(spaced);
    let mixing = Mixing::of(&sample_with(Aim::Moments, model, &counts, CHAINS, &settings, run)?);

    // Control variates make a stored mean far better than its draws' mean, so its error is measured.
    let again =
        sample_each(model, &counts, sampler, *schedule, &run.silent().with_seed(!run.seed))?;
    let other_means = Summary::stack(&again, model).means;
    let [means, sds] =
        [&posterior.means, &posterior.sds].map(|all| select_rows(all.clone(), &some));
    let gaps = (other_means - means) / sds.clamp_min(1e-6);
    let relative_error = (gaps.square().mean().into_scalar::<f64>() / 2.0).sqrt();
    Ok(mixing.map(|mixing| Mixing { relative_error, ..mixing }))
}

//! HMC on a density that has nothing to do with text: a Bayesian logistic regression.

use topicspace::Run;
use topicspace::burn::tensor::Tensor;
use topicspace::burn::tensor::activation::log_sigmoid;
use topicspace::mcmc::{Chains, Hmc, Mixing, NoGradient};

const CHAINS: usize = 4;

fn main() -> Result<(), NoGradient> {
    let run = Run::default();
    // Made-up doses, and whether each worked (1) or not (-1).
    let doses =
        Tensor::<2>::from_floats([[-1.5, -1.0, -0.6, -0.2, 0.1, 0.4, 0.9, 1.4]], &run.device);
    let outcomes =
        Tensor::<2>::from_floats([[-1.0, -1.0, 1.0, -1.0, 1.0, 1.0, 1.0, 1.0]], &run.device);

    // Each row is one chain's intercept and slope. Autodiff supplies the gradient.
    let log_density = |rows: Tensor<2>| {
        let intercept = rows.clone().narrow(1, 0, 1);
        let slope = rows.clone().narrow(1, 1, 1);
        let likelihood = log_sigmoid((intercept + slope * doses.clone()) * outcomes.clone());
        let prior = (rows / 2.5).square() * -0.5;
        (likelihood.sum_dim(1) + prior.sum_dim(1)).squeeze_dim(1)
    };

    let start =
        Tensor::from_floats([[2.0, 2.0], [2.0, -2.0], [-2.0, 2.0], [-2.0, -2.0]], &run.device);
    let scale = start.ones_like();
    let streams = (0..CHAINS as u64).map(|chain| run.stream("example", &[chain]));
    let mut chains =
        Chains::try_new(Box::new(Hmc::for_dim(2)), &log_density, start, scale, streams.collect())?;
    (0..200).for_each(|_| chains.step(&log_density));
    chains.end_warm_up();
    let draws = chains.draw(&log_density, 1000, 1);

    for (coordinate, name) in ["intercept", "slope"].into_iter().enumerate() {
        let trace = draws.trace(0, coordinate);
        println!("{name}: {:.2}", trace.iter().sum::<f32>() / trace.len() as f32);
    }
    if let Some(mixing) = Mixing::of(&draws) {
        println!("R-hat {:.3}, ESS {:.0}", mixing.high_r_hat, mixing.worst_ess);
    }
    Ok(())
}

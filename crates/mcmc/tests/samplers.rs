//! The samplers on targets whose moments are known.

use burn::tensor::{Device, Tensor};
use topicspace_mcmc::{
    Chains, Hmc, Kernel, LogDensity, Moments, NoGradient, Nuts, RandomWalk, State, Tally, find_mode,
};
use topicspace_ops::{matrix, to_vec};
use topicspace_run::stream;

const CHAINS: usize = 64;
const MEAN: [f32; 2] = [1.0, -20.0];
const SD: [f32; 2] = [0.5, 3.0];

fn row(values: [f32; 2]) -> Tensor<2> {
    matrix(values.into(), [1, 2], &Device::flex())
}

/// A normal distribution with a correlation of 0.6.
fn normal(x: Tensor<2>) -> Tensor<1> {
    let z = (x - row(MEAN)) / row(SD);
    let product = z.clone().narrow(1, 0, 1) * z.clone().narrow(1, 1, 1);
    ((z.square().sum_dim(1) - product * 1.2) / (-2.0 * 0.64)).squeeze_dim(1)
}

/// Two logarithms of Gamma(3, 1) variables, which are skewed.
fn log_gamma(x: Tensor<2>) -> Tensor<1> {
    (x.clone() * 3.0 - x.exp()).sum_dim(1).squeeze_dim(1)
}

fn chains(kernel: Box<dyn Kernel>, target: &dyn LogDensity, scale: [f32; 2]) -> Chains {
    let scale = row(scale).expand([CHAINS, 2]);
    let streams = (0..CHAINS as u64).map(|chain| stream(1, "test", &[chain])).collect();
    Chains::new(kernel, target, scale.zeros_like(), scale, streams)
}

/// Runs the chains. Returns plain moments, and those that use any gradients.
fn run(chains: &mut Chains, target: &dyn LogDensity, draws: usize) -> [Moments; 2] {
    (0..400).for_each(|_| chains.step(target));
    chains.end_warm_up();
    let mut plain = Moments::new(chains);
    let mut controlled = Moments::new(chains);
    for _ in 0..draws {
        chains.step(target);
        plain.add(&State { gradient: None, ..chains.state().clone() });
        controlled.add(chains.state());
    }
    [plain, controlled]
}

/// The chains are independent, so their spread gives the Monte Carlo error of their average.
#[track_caller]
fn assert_moments(moments: &Moments, mean: [f32; 2], sd: [f32; 2]) {
    let (means, sds) = moments.mean_and_sd();
    let second_moments = sds.square() + (means.clone() - row(mean)).square();
    for (estimates, truth) in [(means, row(mean)), (second_moments, row(sd).square())] {
        let error = (estimates.clone().var(0) / CHAINS as f32).sqrt();
        assert!(to_vec(error.clone() / row(sd).square()).iter().all(|&error| error < 0.03));
        let z = to_vec((estimates.mean_dim(0) - truth) / error);
        assert!(z.iter().all(|z| z.abs() < 4.0), "z-scores {z:?}");
    }
}

fn acceptance(chains: &Chains) -> f64 {
    chains.tallies().iter().sum::<Tally>().acceptance()
}

#[test]
fn hmc_recovers_a_correlated_normal() {
    let mut chains = chains(Box::new(Hmc::for_dim(2)), &normal, [1.0, 2.0]);
    run(&mut chains, &normal, 2000).iter().for_each(|moments| assert_moments(moments, MEAN, SD));
    assert!((acceptance(&chains) - 0.7).abs() < 0.05, "{}", acceptance(&chains));
}

#[test]
fn nuts_recovers_a_correlated_normal_and_a_skewed_target_under_poor_scales() {
    let mut correlated = chains(Box::<Nuts>::default(), &normal, [1.5, 0.5]);
    assert_moments(&run(&mut correlated, &normal, 1000)[0], MEAN, SD);
    assert!((acceptance(&correlated) - 0.8).abs() < 0.05, "{}", acceptance(&correlated));

    let mut skewed = chains(Box::<Nuts>::default(), &log_gamma, [0.1, 1.0]);
    assert_moments(&run(&mut skewed, &log_gamma, 1000)[0], [0.922_784; 2], [0.628_438; 2]);
}

#[test]
fn a_nuts_path_goes_on_until_it_turns_or_reaches_its_depth() {
    let steps_for_a_move = |max_depth, scale: f32| {
        let kernel = Box::new(Nuts { max_depth, ..Nuts::default() });
        let mut chains = chains(kernel, &log_gamma, [scale; 2]);
        (0..20).for_each(|_| chains.step(&log_gamma));
        let tally: Tally = chains.tallies().iter().sum();
        tally.evaluations as f64 / tally.proposed as f64
    };
    assert!(steps_for_a_move(10, 0.6) < 6.0 && steps_for_a_move(10, 0.03) > 40.0);
    assert!((6.5..=7.0).contains(&steps_for_a_move(3, 0.003)));
}

#[test]
fn warm_up_reaches_the_acceptance_that_is_asked_for() {
    let kernels: [Box<dyn Kernel>; 3] =
        [Box::new(Hmc::for_dim(2)), Box::<Nuts>::default(), Box::<RandomWalk>::default()];
    for (kernel, rate) in kernels.into_iter().zip([0.9, 0.95, 0.5]) {
        let mut chains = chains(kernel, &normal, [1.0, 2.0]);
        chains.aim_for(rate);
        run(&mut chains, &normal, 100);
        assert!((acceptance(&chains) - f64::from(rate)).abs() < 0.03, "{}", acceptance(&chains));
    }
}

#[test]
fn the_random_walk_recovers_a_correlated_normal() {
    let mut chains = chains(Box::new(RandomWalk::default()), &normal, [1.0, 2.0]);
    assert_moments(&run(&mut chains, &normal, 5000)[0], MEAN, SD);
    assert!((acceptance(&chains) - 0.234).abs() < 0.05, "{}", acceptance(&chains));
}

#[test]
fn control_variates_stay_right_on_a_skewed_target() {
    // The digamma function at 3, and the root of the trigamma function there.
    let mean = [0.922_784; 2];
    let sd = [0.628_438; 2];
    let mut chains = chains(Box::new(Hmc::for_dim(2)), &log_gamma, [0.6; 2]);
    let [plain, controlled] = run(&mut chains, &log_gamma, 2000);
    assert_moments(&plain, mean, sd);
    assert_moments(&controlled, mean, sd);
}

#[test]
fn control_variates_need_only_a_dozen_draws_on_independent_normals() {
    let target =
        |x: Tensor<2>| ((x - row(MEAN)) / row(SD)).square().sum_dim(1).squeeze_dim(1) * -0.5;
    let mut chains = chains(Box::new(Hmc::for_dim(2)), &target, [0.45, 3.3]);
    let [plain, controlled] = run(&mut chains, &target, 12).map(|moments| {
        let (mean, sd) = moments.mean_and_sd();
        [mean - row(MEAN), sd - row(SD)]
            .map(|error| (error / row(SD)).square().mean().sqrt().into_scalar::<f32>())
    });
    assert!(plain.iter().all(|&error| error > 0.15), "{plain:?}");
    assert!(controlled.iter().all(|&error| error < 0.03), "{controlled:?}");
}

#[test]
fn hmc_loses_no_energy_on_a_normal_of_the_chains_scale() {
    let target =
        |x: Tensor<2>| ((x - row(MEAN)) / row(SD)).square().sum_dim(1).squeeze_dim(1) * -0.5;
    let mut chains = chains(Box::new(Hmc { steps: vec![1, 2, 3], ..Hmc::for_dim(2) }), &target, SD);
    assert_moments(&run(&mut chains, &target, 200)[0], MEAN, SD);
    assert_eq!(acceptance(&chains), 1.0);
}

#[test]
fn a_chain_is_unaffected_by_the_longer_paths_of_others() {
    let [alike, mixed] = [vec![1], vec![1, 4]].map(|steps| {
        let mut chains = chains(Box::new(Hmc { steps, ..Hmc::for_dim(2) }), &log_gamma, [0.6; 2]);
        (0..20).for_each(|_| chains.step(&log_gamma));
        to_vec(chains.state().position.clone())
    });
    assert!(alike[..2] == mixed[..2] && alike[2..4] != mixed[2..4]);
}

#[test]
fn a_fixed_width_is_not_adapted() {
    let mut chains = chains(Box::new(RandomWalk { width: Some(1e-3) }), &log_gamma, [1.0; 2]);
    run(&mut chains, &log_gamma, 100);
    assert!(acceptance(&chains) > 0.99);
}

#[test]
fn an_overflow_is_rejected_and_leaves_the_other_chains_alone() {
    let mut steepness = vec![1.0; CHAINS];
    steepness[0] = 1e6;
    let steepness = matrix(steepness, [CHAINS, 1], &Device::flex());
    let overflowing = |x: Tensor<2>| log_gamma(x * steepness.clone());
    let kernels: [fn() -> Box<dyn Kernel>; 3] = [
        || Box::new(Hmc::for_dim(2)),
        || Box::<Nuts>::default(),
        || Box::new(RandomWalk::default()),
    ];
    for kernel in kernels {
        let [troubled, healthy] = [&overflowing as &dyn LogDensity, &log_gamma].map(|target| {
            let mut chains = chains(kernel(), target, [0.6; 2]);
            (0..10).for_each(|_| chains.step(target));
            (to_vec(chains.state().position.clone()), chains.tallies().to_vec())
        });
        assert_eq!((troubled.1[0].divergent, troubled.1[0].accepted), (10, 0));
        assert_eq!(troubled.0[..2], [0.0; 2]);
        assert_eq!((&troubled.0[2..], &troubled.1[1..]), (&healthy.0[2..], &healthy.1[1..]));
    }
}

#[test]
fn the_mode_is_found_under_a_poor_scale() {
    for scale in [[0.5, 3.0], [0.2, 1.0], [5.0, 20.0]] {
        let mode = to_vec(find_mode(&normal, row([0.0; 2]), &row(scale), 20));
        assert!((mode[0] - MEAN[0]).abs() < 0.02 && (mode[1] - MEAN[1]).abs() < 0.1, "{mode:?}");
    }
}

#[test]
fn a_density_that_autodiff_cannot_follow_is_an_error_for_hmc_alone() {
    let on_host = |x: Tensor<2>| normal(matrix(to_vec(x.clone()), x.dims(), &Device::flex()));
    let detached = |x: Tensor<2>| x.detach().square().sum_dim(1).squeeze_dim(1);
    for target in [&on_host as &dyn LogDensity, &detached] {
        let start = |kernel| {
            let streams = vec![stream(0, "test", &[])];
            Chains::try_new(kernel, target, row(MEAN), row(SD), streams).err()
        };
        assert_eq!(start(Box::new(Hmc::for_dim(2))), Some(NoGradient));
        assert_eq!(start(Box::<RandomWalk>::default()), None);
    }
}

#[test]
#[should_panic = "the log density has no gradient"]
fn such_a_density_never_passes_for_a_flat_one() {
    let on_host = |x: Tensor<2>| normal(matrix(to_vec(x.clone()), x.dims(), &Device::flex()));
    chains(Box::new(Hmc::for_dim(2)), &on_host, SD);
}

//! The diagnostics, against values from ArviZ 0.23.

use topicspace_mcmc::{Diagnosis, Diagnostics, Draws, Mixing, Tally};

/// Autoregressive chains, `shift` apart and rounded to multiples of `step`. The noise is from the
/// minimal standard generator, which is easy to repeat in Python.
fn trace(chains: usize, draws: usize, correlation: f64, shift: f64, step: f64) -> Vec<f32> {
    let mut state = 1u64;
    let mut trace = Vec::new();
    for chain in 0..chains {
        let mut x = 0.0;
        for _ in 0..draws {
            state = state * 48_271 % 2_147_483_647;
            x = correlation * x + state as f64 / 2_147_483_647.0 - 0.5;
            trace.push((((x + shift * chain as f64) / step).round() * step) as f32);
        }
    }
    trace
}

#[test]
fn every_diagnostic_agrees_with_arviz() {
    // rhat; ess by "bulk", "tail" and "sd"; mcse of the mean over the sd; bfmi of the first chain.
    let cases = [
        (
            (4, 100, 0.6, 0.0, 1e-6),
            [1.018779, 85.123518, 186.602512, 209.608431, 0.106986, 0.647107],
        ),
        ((2, 60, -0.8, 0.0, 1e-6), [1.028424, 249.50175, 70.041342, 42.719067, 0.063309, 3.283238]),
        ((3, 40, 0.9, 1.0, 0.25), [1.867962, 5.244761, 14.51499, 6.27019, 0.449943, 0.147541]),
    ];
    for ((chains, draws, correlation, shift, step), expected) in cases {
        let trace = trace(chains, draws, correlation, shift, step);
        let mut tally = Tally::default();
        trace[..draws].iter().for_each(|&energy| tally.add_energy(energy.into()));
        let Diagnosis { r_hat, bulk_ess, tail_ess, variance_ess, relative_error, .. } =
            Diagnostics::new(chains, draws).unwrap().of(&trace);
        let found =
            [r_hat, bulk_ess, tail_ess, variance_ess, relative_error, tally.e_bfmi().unwrap()];
        assert!(found.iter().zip(expected).all(|(a, b)| (a / b - 1.0).abs() < 2e-5), "{found:?}");
    }
}

#[test]
fn a_constant_trace_is_stuck_and_a_single_healthy_chain_is_not() {
    let of = |values: Vec<f32>| {
        Mixing::of(&Draws { shape: [1, values.len(), 1, 1], values, tallies: Vec::new() })
    };
    let constant = of(vec![2.5; 101]).unwrap();
    let healthy = of(trace(1, 1001, 0.0, 0.0, 1e-6)).unwrap();
    assert!(constant.stuck == 1 && constant.worst_ess == 1.0 && constant.median_r_hat > 10.0);
    assert!(healthy.stuck == 0 && healthy.worst_ess > 700.0 && healthy.median_r_hat < 1.01);
    assert!(of(vec![1.0, 2.0, 3.0]).is_none());
}

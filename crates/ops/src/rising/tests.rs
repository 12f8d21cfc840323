use proptest::prelude::*;

use super::log_rising_factorial;
use crate::testing::*;
use crate::{to_vec, vector};

/// The product itself, factor by factor, in `f64`.
fn by_definition(log_alpha: f32, count: u32) -> (f64, f64) {
    let log_alpha = f64::from(log_alpha);
    let alpha = log_alpha.exp();
    let first = if count == 0 { (0.0, 0.0) } else { (log_alpha, 1.0) };
    (1..count)
        .map(|k| alpha + f64::from(k))
        .fold(first, |(value, slope), factor| (value + factor.ln(), slope + alpha / factor))
}

fn check(cases: &[(f32, u32)]) {
    let expected: Vec<_> = cases.iter().map(|&(t, count)| by_definition(t, count)).collect();
    on_every_path(|device| {
        let log_alpha = leaf(&vector(cases.iter().map(|case| case.0).collect(), device), device);
        let counts = vector(cases.iter().map(|case| case.1 as f32).collect(), device);
        let value = log_rising_factorial(log_alpha.clone(), counts);
        let slope = log_alpha.grad(&value.clone().sum().backward()).unwrap();
        let found = values(&value).into_iter().zip(values(&slope));
        for ((case, expected), found) in cases.iter().zip(&expected).zip(found) {
            let size = expected.0.abs().max(f64::from(case.0.abs())).max(1.0);
            assert!(
                (found.0 - expected.0).abs() < 5e-6 * size,
                "{case:?}: {found:?}, {expected:?}"
            );
            let size = expected.1.max(1.0);
            assert!(
                (found.1 - expected.1).abs() < 5e-6 * size,
                "{case:?}: {found:?}, {expected:?}"
            );
        }
    });
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn kernels_match_the_definition(
        cases in prop::collection::vec((-25.0..25.0f32, prop_oneof![0..5u32, 0..3000u32]), 1..70),
    ) {
        check(&cases);
    }
}

#[test]
fn extreme_values_neither_cancel_nor_overflow() {
    let log_alphas = [-600.0, -100.0, -17.0, 0.0, 17.0, 39.9, 40.1, 100.0, 600.0];
    check(&log_alphas.map(|t| [0, 1, 2, 1000, 1_000_000].map(|count| (t, count))).concat());
}

#[test]
fn a_count_of_one_gives_log_alpha_exactly() {
    let log_alpha = normal([50], 10.0, 0);
    let value = log_rising_factorial(log_alpha.clone(), log_alpha.ones_like());
    assert_eq!(to_vec(value), to_vec(log_alpha));
}

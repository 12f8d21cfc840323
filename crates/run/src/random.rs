//! Seeded randomness on the host. Burn's generators are global to a process, so none is used.

use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// The generator behind every random choice. Its output is the same on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The random stream that `purpose` and `path` name under this seed, such as `("chain", &[2])`.
/// Different names give unrelated streams, so work can be shared among threads in any way.
pub fn stream(seed: u64, purpose: &str, path: &[u64]) -> Random {
    let parts = purpose.bytes().map(u64::from).chain(path.iter().copied());
    parts.fold(Random::seed_from_u64(seed), |mut parent, part| {
        Random::seed_from_u64(parent.next_u64() ^ part)
    })
}

/// An endless supply of standard normal draws.
pub fn standard_normal(random: &mut Random) -> impl Iterator<Item = f32> {
    random.sample_iter(StandardNormal)
}

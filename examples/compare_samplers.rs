//! HMC against random-walk Metropolis–Hastings, on the demo's documents.

use topicspace::{CompareSettings, Run, Settings, demo};

fn main() -> topicspace::Result<()> {
    // `Run::on(Backend::Wgpu.device()?)` would put all of this on a GPU.
    let run = Run::default();
    let documents = |count, seed| demo::documents(count, seed).into_iter().map(Ok);
    let model =
        topicspace::fit(documents(400, 0), &Settings { dim: 32, ..Settings::default() }, &run)?;

    let unseen = model.tokenize(documents(32, 1), false)?;
    let settings = CompareSettings { seconds: 1.0, ..CompareSettings::default() };
    for outcome in model.compare(unseen, &settings, &run)?.samplers {
        let name = outcome.name;
        let speed = outcome.ess_per_second;
        let r_hat = outcome.mixing.high_r_hat;
        println!("{name:8} {speed:8.0} effective draws a second, R-hat up to {r_hat:.3}");
    }
    Ok(())
}

//! HMC against random-walk Metropolis–Hastings, on the demo's documents.

use topicspace::{CompareSettings, Outcome, Run, Settings, demo};

fn main() -> topicspace::Result<()> {
    // `Run::on(Backend::Wgpu.device()?)` would put all of this on a GPU.
    let run = Run::default();
    let documents = |count, seed| demo::documents(count, seed).into_iter().map(Ok);
    let model =
        topicspace::fit(documents(400, 0), &Settings { dim: 32, ..Settings::default() }, &run)?;

    let unseen = model.tokenize(documents(32, 1), false)?;
    let settings = CompareSettings { seconds: 1.0, ..CompareSettings::default() };
    let comparison = model.compare(unseen, &settings, &run)?;
    println!("{}", comparison.summary);
    for Outcome { name, ess_per_second, verdict, .. } in &comparison.samplers {
        println!("{name:8} {ess_per_second:8.0} effective draws a second, {verdict}");
    }
    Ok(())
}

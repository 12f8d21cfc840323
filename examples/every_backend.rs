//! One fit on each backend that is built in. Add `--features wgpu,ndarray` for the others.

use std::time::Instant;

use topicspace::{Backend, Run, Settings, demo};

fn main() -> topicspace::Result<()> {
    let mut settings = Settings { dim: 8, ..Settings::default() };
    settings.topics.count = Some(8);
    settings.sampler.warmup = Some(8);
    settings.sampler.draws = Some(16);
    for backend in Backend::built_in() {
        let run = Run::on(backend.device()?);
        let began = Instant::now();
        let model = topicspace::fit(demo::documents(160, 0).into_iter().map(Ok), &settings, &run)?;
        let words = Vec::from_iter(model.top_words(&model.topic_space()?.topics[0]).take(5));
        println!("{backend}: {:.1} s, first topic {words:?}", began.elapsed().as_secs_f64());
    }
    Ok(())
}

//! A fit that is stopped and resumed equals an unbroken one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use topicspace::{Checkpoint, Model, Progress, Result, Run, Settings, WordSpace, demo};

/// Counts the epochs, rounds and sweeps, and ends the fit in one of them as a crash would.
struct Fuse {
    measured: AtomicUsize,
    blows_at: usize,
}

impl Progress for Fuse {
    fn begin(&self, _: &str, _: usize) {}

    fn advance(&self, _: usize) {}

    fn measure(&self, _: &str, _: f64) {
        if self.measured.fetch_add(1, Ordering::Relaxed) == self.blows_at {
            resume_unwind(Box::new(()));
        }
    }
}

/// The model unless the fuse blew, and how many steps were made.
fn fit(
    documents: usize,
    settings: &Settings,
    checkpoint: &Checkpoint,
    blows_at: usize,
) -> (Option<Result<Model>>, usize) {
    let fuse = Fuse { measured: AtomicUsize::new(0), blows_at };
    let documents = demo::documents(documents, 0).into_iter().map(Ok);
    let run = Run::default().with_progress(&fuse);
    let fit = || topicspace::fit_resumably(documents, settings, Some(checkpoint), &run);
    (catch_unwind(AssertUnwindSafe(fit)).ok(), fuse.measured.into_inner())
}

fn eager(folder: &tempfile::TempDir) -> Checkpoint {
    let mut checkpoint = Checkpoint::new(folder.path().join("checkpoint"));
    checkpoint.interval = Duration::ZERO;
    checkpoint.must_match = true;
    checkpoint
}

#[test]
fn a_fit_goes_on_from_any_stage_to_the_same_model() {
    let mut cbow = Settings { words: WordSpace::Cbow, holdout: 0.2, ..Settings::default() };
    cbow.cbow.epochs = Some(10);
    cbow.topics.count = Some(0);
    for mut settings in [Settings::default(), cbow, Settings::load("cstm-original").unwrap()] {
        settings.dim = 12;
        settings.cstm.calibrate_on_unseen = false;
        settings.sampler.warmup = Some(20);
        settings.sampler.draws = Some(80);
        let folder = tempfile::tempdir().unwrap();
        let checkpoint = eager(&folder);
        let (unbroken, steps) = fit(70, &settings, &checkpoint, usize::MAX);
        let unbroken = unbroken.unwrap().unwrap();
        let sweeps = unbroken.curves().iter().find(|it| it.quantity == "α₀").unwrap().values.len();
        let within_cbow = (settings.words == WordSpace::Cbow).then_some(4);
        let before = unbroken
            .curves()
            .iter()
            .take_while(|it| it.quantity != "α₀")
            .map(|it| it.values.len())
            .sum();
        for stop in
            [before, before + 3, before + 10, before + sweeps / 2].into_iter().chain(within_cbow)
        {
            checkpoint.remove();
            assert!(fit(70, &settings, &checkpoint, stop).0.is_none());
            let (resumed, rest) = fit(70, &settings, &checkpoint, usize::MAX);
            assert!(resumed.unwrap().unwrap() == unbroken, "{} at {stop}", settings.words);
            assert_eq!(stop + rest, steps, "{} at {stop}", settings.words);
        }
    }
}

#[test]
fn another_fit_is_refused_and_a_damaged_snapshot_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings { dim: 4, ..Settings::default() };
    let checkpoint = eager(&folder);
    let unbroken = fit(40, &settings, &checkpoint, usize::MAX).0.unwrap().unwrap();
    let mut other = settings.clone();
    other.sampler.draws = Some(9);
    for (documents, settings, cause) in
        [(41, &settings, "corpus"), (40, &other, "setting sampler draws")]
    {
        let error = fit(documents, settings, &checkpoint, usize::MAX).0.unwrap().unwrap_err();
        assert!(error.to_string().contains(&format!("another {cause};")), "{error}");
    }
    let tuned = tempfile::tempdir().unwrap();
    other = settings.clone();
    other.sampler.steps = Some(3);
    fit(40, &other, &eager(&tuned), usize::MAX).0.unwrap().unwrap();
    let error = fit(40, &settings, &eager(&tuned), usize::MAX).0.unwrap().unwrap_err();
    assert!(error.to_string().contains("sampler steps"), "{error}");

    let mut failing = settings.clone();
    let mut careless = eager(&folder);
    failing.topics.count = Some(999);
    careless.must_match = false;
    assert!(fit(40, &failing, &careless, usize::MAX).0.unwrap().is_err());
    assert_eq!(fit(40, &settings, &checkpoint, usize::MAX).1, 0, "a failed fit spares the work");

    let snapshot = folder.path().join("checkpoint/documents.snapshot");
    let mut bytes = std::fs::read(&snapshot).unwrap();
    *bytes.iter_mut().nth_back(500).unwrap() ^= 1;
    std::fs::write(snapshot, bytes).unwrap();
    assert!(fit(40, &settings, &checkpoint, usize::MAX).0.unwrap().unwrap() == unbroken);
}

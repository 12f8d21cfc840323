//! Peak memory. It has a process to itself, so that no other test is counted.

#![cfg(target_os = "linux")]

use rand::{RngExt, SeedableRng};
use topicspace::{Document, Random, Run, Settings};

fn peak_mebibytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() / 1024
}

/// A dense matrix of documents by words would take 11 GiB, and one of words by words 3.
#[test]
fn memory_is_flat_over_epochs_and_holds_no_dense_table() {
    let peaks = [2, 10].map(|epochs| {
        let mut random = Random::seed_from_u64(0);
        let document = move |number: usize| {
            let word = |_| format!("w{} ", number % 10 * 3000 + random.random_range(0..3000));
            Ok(Document::new(number.to_string(), String::from_iter((0..6).map(word))))
        };
        let mut settings = Settings { dim: 8, ..Settings::default() };
        settings.tokens.pretokenized = true;
        settings.cstm.enabled = false;
        settings.topics.count = Some(10);
        settings.autoencoder.epochs = epochs;
        let model =
            topicspace::fit((0..100_000).map(document), &settings, &Run::default()).unwrap();
        assert_eq!(model.words().vocabulary().len(), 30_000);
        peak_mebibytes()
    });
    assert!(peaks[0] < 500 && peaks[1] < peaks[0] * 3 / 2, "{peaks:?} MiB");
}

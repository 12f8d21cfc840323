//! Any bytes as a file of word vectors.

#![no_main]

use topicspace_corpus::{TokenSettings, Tokenizer, Vocabulary, read_vectors};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let vocabulary = Vocabulary::new(["a", "1"].map(|word| (word.into(), 1)));
    let tokenizer = Tokenizer::new(&TokenSettings::default()).unwrap();
    if let Ok(known) = read_vectors(&file, &vocabulary, &tokenizer) {
        assert!(known.rows.iter().flatten().all(|row| row.len() == known.dim));
    }
});

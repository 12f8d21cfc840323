//! Any bytes as a file of documents, in each text format.

#![no_main]

use topicspace_corpus::{Corpus, Format, ReadSettings, TokenSettings, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let tokens = TokenSettings { min_count: 1, stop_words: Some(Vec::new()), ..Default::default() };
    for format in [None, Some(Format::Jsonl), Some(Format::Csv), Some(Format::Tsv)] {
        _ = Corpus::build(read(&[&file], &ReadSettings { format, ..Default::default() }), &tokens);
    }
});

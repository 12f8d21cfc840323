//! Any text as documents. Each must read the same again as a new one.

#![no_main]

use topicspace_corpus::{Corpus, Document, TokenSettings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let documents =
        || text.split('|').enumerate().map(|(id, text)| Ok(Document::new(id.to_string(), text)));
    let mut settings = TokenSettings { min_count: 1, language: "en".into(), ..Default::default() };
    let Ok(mut fitted) = Corpus::build(documents(), &settings) else { return };
    settings.standing_text = fitted.take_findings().standing_text;
    let new = Corpus::with_vocabulary(documents(), &settings, fitted.vocabulary().clone());
    assert_eq!(new.unwrap().tokens(), fitted.tokens());
});

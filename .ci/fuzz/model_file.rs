//! Any bytes as a model file, and spliced into the description of a sound one.

#![no_main]

#[path = "../../tests/forged/model_file.rs"]
mod forged;

libfuzzer_sys::fuzz_target!(|input: (u16, u8, &[u8])| {
    let (at, removed, bytes) = input;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    _ = topicspace::Model::load(&file);
    _ = topicspace::Classifier::load(&file);

    let mut description = forged::description();
    let start = usize::from(at) % description.len();
    let end = description.len().min(start + usize::from(removed));
    description.splice(start..end, bytes.iter().copied());
    forged::load_and_use(&description);
});

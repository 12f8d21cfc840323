//! Whatever is written reads back, and no damage makes a parser panic.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use topicspace_corpus::{
    Document, Quoting, ReadSettings, TokenSettings, Tokenizer, Vocabulary, read, read_vectors,
};

fn table(documents: &[Document], separator: u8) -> Vec<u8> {
    let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    table.write_record(["id", "text"]).unwrap();
    documents.iter().for_each(|it| table.write_record([&it.record.id, &it.text]).unwrap());
    table.into_inner().unwrap()
}

fn damaged(mut bytes: Vec<u8>, edits: &[(Index, u8)]) -> Vec<u8> {
    edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn documents_read_back_from_every_layout(
        texts in prop::collection::vec(r#"[a-zé猫 ,;|"'\\\[\]{}\t\r\n]{0,12}"#, 1..6),
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let documents = Vec::from_iter(texts.into_iter().zip('a'..).map(|(text, id)| Document::new(id, text)));
        let lines = documents.iter().map(|it| serde_json::to_string(it).unwrap() + "\n");
        let folder = tempfile::tempdir().unwrap();
        let read_as = |quoting, name: &str, bytes: &[u8]| {
            fs::write(folder.path().join(name), bytes).unwrap();
            let settings = ReadSettings { quoting, ..ReadSettings::default() };
            read(&[folder.path().join(name)], &settings).collect::<Result<Vec<_>, _>>()
        };
        let read = |name: &str, bytes: &[u8]| match read_as(None, name, bytes) {
            // A TSV may ask which reading is meant, but never gives the wrong one.
            Err(error) if name == "a.tsv" && error.to_string().contains("or `quoting = \"csv\"`") => {
                read_as(Some(Quoting::Csv), name, bytes)
            }
            result => result,
        };
        for (name, bytes) in [
            ("a.csv", table(&documents, b',')),
            ("a.csv", table(&documents, b';')),
            ("a.tsv", table(&documents, b'\t')),
            ("a.jsonl", String::from_iter(lines).into()),
            ("a.json", serde_json::to_vec_pretty(&documents).unwrap()),
        ] {
            prop_assert_eq!(&read(name, &bytes).unwrap(), &documents);
            prop_assert!(read(name, &damaged(bytes, &edits)).err().is_none_or(|it| it.to_string().contains(name)));
        }
        for name in ["snappy.parquet", "answers.xlsx", "one-table.zip", "two-streams.csv.xz"] {
            let bytes = fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            prop_assert!(read(name, &damaged(bytes, &edits)).err().is_none_or(|it| it.to_string().contains(name)));
        }
    }

    #[test]
    fn vectors_read_back_as_text_and_as_binary(
        words in prop::collection::btree_set("[a-z0-9é猫#.]{1,4}", 1..5),
        numbers in prop::collection::vec(-9.0f32..9.0, 2..6),
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let vocabulary = Vocabulary::new(words.iter().map(|word| (word.clone(), 1)));
        let tokenizer = Tokenizer::new(&TokenSettings::default()).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |bytes: &[u8]| {
            fs::write(&file, bytes).unwrap();
            read_vectors(&file, &vocabulary, &tokenizer)
        };
        let printed = Vec::from_iter(numbers.iter().map(f32::to_string)).join(" ").into_bytes();
        for payload in [printed, numbers.iter().flat_map(|it| it.to_le_bytes()).collect()] {
            let mut bytes = format!("{} {}\n", words.len(), numbers.len()).into_bytes();
            words.iter().for_each(|word| bytes.extend([word.as_bytes(), b" ", &payload, b"\n"].concat()));
            prop_assert_eq!(read(&bytes).unwrap().rows, vec![Some(numbers.clone()); words.len()]);
            if let Ok(known) = read(&damaged(bytes, &edits)) {
                let is_sound = |row: &Vec<f32>| row.len() == known.dim && row.iter().all(|it| it.is_finite());
                prop_assert!(known.rows.iter().flatten().all(is_sound));
            }
        }
    }
}

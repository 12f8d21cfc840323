//! Files of word vectors.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use topicspace_corpus::{TokenSettings, Tokenizer, Vocabulary, read_vectors};

/// The vectors of "at", "café" and "paris".
fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Option<Vec<f32>>>, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    let vocabulary = Vocabulary::new(["at", "café", "paris"].map(|word| (word.into(), 1)));
    let tokenizer = Tokenizer::new(&TokenSettings::default()).unwrap();
    read_vectors(&file, &vocabulary, &tokenizer).map(|it| it.rows).map_err(|it| it.to_string())
}

const TEXT: &str = "Café 9 9\ncafé 0.5 -2\nParis 1e-3 4\nPARIS 7 7\na\u{a0}b 0 0\n";

fn binary(line_end: &str) -> Vec<u8> {
    let mut bytes = Vec::from("5 2\n");
    for (word, numbers) in TEXT.lines().map(|line| line.split_once(' ').unwrap()) {
        bytes.extend(format!("{word} ").bytes());
        bytes.extend(numbers.split(' ').flat_map(|it| it.parse::<f32>().unwrap().to_le_bytes()));
        bytes.extend(line_end.bytes());
    }
    bytes
}

#[test]
fn every_format_gives_the_same_vectors_and_the_exact_spelling_wins() {
    let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
    zipped.write_all(&binary("\n")).unwrap();
    let files = [
        TEXT.into(),
        format!("5 2\n{TEXT}").into(),
        format!("\u{feff}5 2\r\n{}\r\n", TEXT.replace('\n', " \r\n")).into(),
        format!("{TEXT}at home 3 3").into(),
        TEXT.replace(' ', "\t").into(),
        binary(""),
        binary("\n"),
        zipped.finish().unwrap(),
    ];
    for bytes in files {
        let expected = vec![None, Some(vec![0.5, -2.0]), Some(vec![1e-3, 4.0])];
        assert_eq!(read(&bytes), Ok(expected), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_word_cut_in_mid_character_is_skipped_and_gloves_unknown_row_is_not_counted() {
    let files: [&[u8]; 3] = [
        b"2 1\ncaf\xc3 2\nat 1\n",
        b"2 1\ncaf\xc3 \0\0\0\x40\nat \0\0\x80\x3f\n",
        b"1 1\nat 1\n<unk> 2\n",
    ];
    for bytes in files {
        assert_eq!(read(bytes), Ok(vec![Some(vec![1.0]), None, None]));
    }
}

#[test]
fn bad_files_name_the_record_and_the_cause() {
    let whole = binary("\n");
    let endless = format!("at 1\n{}", "a".repeat(2 << 20));
    let cases: [(&[u8], &str); 12] = [
        (b"", "holds no vectors"),
        (b"some other text", "not a word2vec, GloVe or .vec file"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model; give its .vec"),
        (&whole[..whole.len() - 3], "record 5 is cut short"),
        (b"at 1 2\nparis 1\n", "record 2 has 1 numbers instead of 2"),
        (b"at 1 2\nparis 1 2 3\n", "record 2 has 3 numbers instead of 2"),
        (b"1 2\nat 0,5 0,25\n", "record 1 holds something that is not a number"),
        (b"at 1 NaN\n", "record 1 holds something that is not a number"),
        (b"99999999999 2\nat 1 2\n", "has 1 records, but its header says 99999999999"),
        (b"1 1\nat 1\nparis 2\n", "has 2 records, but its header says 1"),
        (b"1 99999999999\nat 1 2\n", "the limit is 1 to 16384"),
        (endless.as_bytes(), "record 2 is over the limit"),
    ];
    for (bytes, expected) in cases {
        let message = read(bytes).unwrap_err();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}

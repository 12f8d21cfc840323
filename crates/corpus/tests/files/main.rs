//! From files to documents.

mod containers;
mod folders;
mod json;
mod tables;

use std::fs;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use topicspace_corpus::{Document, Error, ReadSettings, read};

fn read_with(name: &str, bytes: &[u8], settings: &ReadSettings) -> Result<Vec<Document>, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read(&[folder.path().join(name)], settings).collect()
}

fn documents(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Document> {
    read_with(name, bytes.as_ref(), &ReadSettings::default()).unwrap()
}

fn refusal_with(name: &str, bytes: impl AsRef<[u8]>, settings: &ReadSettings) -> String {
    read_with(name, bytes.as_ref(), settings).unwrap_err().to_string()
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    refusal_with(name, bytes, &ReadSettings::default())
}

fn ids(documents: &[Document]) -> Vec<&str> {
    documents.iter().map(|it| it.record.id.as_str()).collect()
}

fn texts(documents: Vec<Document>) -> Vec<String> {
    documents.into_iter().map(|it| it.text).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

const JSONL: &str =
    "{\"id\":7,\"text\":\"café, \\\"hot\\\"\\ntea\"}\n{\"id\":\"b\",\"text\":\"\"}\n";
const CSV: &str = "id,text\n7,\"café, \"\"hot\"\"\ntea\"\nb,\n";

#[test]
fn every_layout_gives_the_same_documents() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CSV}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, Vec<u8>); 13] = [
        ("a.jsonl", JSONL.into()),
        ("a.JSONL.GZ", gzip(JSONL)),
        ("no-extension", gzip(JSONL)),
        (
            "a.jsonl",
            format!("\u{feff}\r\n{}", JSONL.replace('\n', "\r\n\r\n").replace("text", "Text"))
                .into(),
        ),
        ("a.jsonl", JSONL.replace('\n', "\r").into()),
        ("a.json", format!("[\n{}]", JSONL.replacen('\n', ",", 1)).into()),
        ("a.csv", CSV.into()),
        ("a.txt", CSV.into()),
        ("a.CSV", utf16),
        ("a.csv", "sep=;\n ID ; Text ;\r\n7;\"café, \"\"hot\"\"\ntea\";\r\n;;\r\nb;;".into()),
        ("a.csv", format!("My notes, 2020\n\n,\n{CSV}\n\n").into()),
        ("a.tsv", "text\tid\n\"café, \"\"hot\"\"\ntea\"\t7\n\tb\n".into()),
        ("a.tsv.gz", gzip(CSV)),
    ];
    for (name, bytes) in files {
        let expected = [Document::new("7", "café, \"hot\"\ntea"), Document::new("b", "")];
        assert_eq!(
            documents(name, &bytes),
            expected,
            "{name}: {}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn missing_ids_are_row_or_line_numbers() {
    let expected = |second| [Document::new("1", "one"), Document::new(second, "two")];
    assert_eq!(documents("a.csv", "text\none\n\ntwo\n"), expected("2"));
    assert_eq!(documents("a.txt", "one\n\ntwo"), expected("3"));
}

#[test]
fn prose_is_not_taken_for_a_table_or_json() {
    for line in ["We read the images, text, and sound files", "[1] A reference", "{x} is a set"] {
        assert_eq!(documents("a.txt", line), [Document::new("1", line)]);
    }
}

#[test]
fn the_text_column_and_the_encoding_can_be_named() {
    let settings = ReadSettings {
        text_column: "body".into(),
        encoding: Some("latin1".into()),
        ..ReadSettings::default()
    };
    let found =
        read_with("a.csv", b"Title,Body,label,split\nT,caf\xe9,3,train\n", &settings).unwrap();
    let record = &found[0].record;
    assert_eq!(found[0].text, "café");
    assert_eq!(
        [&record.title, &record.label, &record.split].map(Option::as_deref),
        ["T", "3", "train"].map(Some)
    );
}

#[test]
fn bad_files_name_the_place_and_the_cause() {
    let whole = gzip(&"some words\n".repeat(50_000));
    let cases: [(&str, &[u8], &str); 21] = [
        ("a.xlsx", b"", "a.xlsx: holds no documents"),
        ("a.csv", b"```csv\ntext\na\n```", "Markdown fence"),
        ("a.jsonl", b"// note", "line 1: not a JSON object: it starts with \"// note\""),
        ("a.json", b"[{\"text\":\"a\"},]", "a comma stands before the closing bracket"),
        ("a.json", b"[ ]", "a.json: holds no documents"),
        ("a.json", b"[{\"text\":\"a\"}", "item 2: the array has no comma or closing bracket"),
        ("a.json", b"[{\"text\":\"a\"}]\n[{\"text\":\"b\"}]", "more follows the array"),
        ("a.jsonl", b"", "a.jsonl: holds no documents"),
        ("a.csv", b"\n", "a.csv: holds no documents"),
        ("a.csv", b"id,text\n", "a.csv: holds no documents"),
        ("a.jsonl", b"{\"text\":\"a\"}\n\n{\"text\":", "a.jsonl, line 3: not a JSON object"),
        ("a.jsonl", b"{\"body\":\"a\"}", "line 1: no \"text\" column among [\"body\"]"),
        ("a.jsonl", b"{\"text\":[]}", "line 1: the text must be a string"),
        ("a.csv", b"id;body\n1;a", "no \"text\" column among [\"id\", \"body\"]"),
        ("a.csv", b"id,text\r\n1,a\r\n\r\n2,b,c", "line 4: 3 fields where the header has 2"),
        ("a.csv", b"id,text\n1,a\nb", "line 3: 1 fields where the header has 2"),
        ("a.csv", b"id,text\n1,\"a\n2,b\n3,c\n", "line 2: a double quote"),
        ("a.csv", b"id,text\n1,\"a\n2,b \"c\" d\n", "line 2: a double quote"),
        (
            "a.txt",
            b"fine\ncaf\xe9\n",
            "line 2: not UTF-8 text; name the file's encoding with `encoding`",
        ),
        ("a.png", b"\x89PNG\0\0\0\0", "a.png: not a text file"),
        ("a.txt.gz", &whole[..whole.len() - 20], "a.txt.gz, line"),
    ];
    for (name, bytes, expected) in cases {
        let message = read_with(name, bytes, &ReadSettings::default()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}

#[test]
fn parquet_gives_its_rows_or_names_the_cause() {
    let snappy = include_bytes!("../fixtures/snappy.parquet");
    let expected = documents("a.csv", "id,text,label\n7,\"café, \"\"hot\"\"\ntea\",a\n,,b");
    assert_eq!(documents("a.parquet", snappy), expected);
    assert_eq!(documents("a.PARQUET", include_bytes!("../fixtures/zstd.parquet")), expected);
    let settings = ReadSettings { text_column: "body".into(), ..ReadSettings::default() };
    for (name, bytes, expected) in [
        ("a.parquet", &snappy[..], "no \"body\" column among [\"vector\", \"ID\""),
        ("a.parquet", &snappy[..99], "cannot be read as Parquet"),
        ("a.dat", snappy, "`format = \"parquet\"`"),
    ] {
        let message = read_with(name, bytes, &settings).unwrap_err().to_string();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}

#[test]
fn bytes_that_the_named_encoding_lacks_are_an_error() {
    let settings = ReadSettings { encoding: Some("shift_jis".into()), ..ReadSettings::default() };
    assert_eq!(read_with("a.txt", b"\x94\x4c", &settings).unwrap()[0].text, "猫");
    let message = read_with("a.txt", b"caf\xe9", &settings).unwrap_err().to_string();
    assert!(message.contains("a.txt") && message.contains("`encoding`"), "{message}");
}

#[test]
fn the_limits_are_on_a_document_and_not_on_its_file() {
    let words = "word ".repeat(200_000);
    let megabyte = 1_000_000;
    for (name, start, row, end) in [
        ("a.txt", "", format!("{words}\r"), ""),
        ("a.csv", "text\n", format!("\"{words}\"\n"), ""),
        ("a.json", "[", format!("{{\"text\": \"{words}\"}},"), "{\"text\": \"\"}]"),
    ] {
        assert!(documents(name, format!("{start}{}{end}", row.repeat(35))).len() >= 35);
        let endless = format!("{start}{}{}", &row[..20], "a".repeat(35 * megabyte));
        let error = read_with(name, endless.as_bytes(), &ReadSettings::default()).unwrap_err();
        assert!(error.to_string().contains("limit of 32 MiB"), "{name}: {error}");
    }
}

#[test]
fn an_unnamed_table_is_never_read_as_lines() {
    assert_eq!(documents("piped", "text\n\"a\nb\"\n"), [Document::new("1", "a\nb")]);
    let settings = ReadSettings { text_column: "bdy".into(), ..ReadSettings::default() };
    assert!(
        read_with("piped", b"id,body\n1,a", &settings)
            .unwrap_err()
            .to_string()
            .contains("no \"bdy\"")
    );
}

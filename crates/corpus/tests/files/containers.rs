//! Compressed files, archives, workbooks and Parquet's types.

use std::fs;

use topicspace_corpus::{Document, ReadSettings};

use crate::{CSV, documents, ids, read_with, refusal, refusal_with, texts};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn every_stream_of_a_compressed_file_is_read_and_a_cut_one_is_an_error() {
    for name in
        ["two-streams.csv.bz2", "two-streams.csv.xz", "two-streams.csv.zst", "one-table.zip"]
    {
        let bytes = fixture(name);
        assert_eq!(documents(name, &bytes), documents("a.csv", CSV), "{name}");
        assert_eq!(documents("unnamed", &bytes), documents("a.csv", CSV), "{name}");
        let message = refusal(name, &bytes[..bytes.len() - 5]);
        assert!(message.contains("damaged or cut short"), "{message}");
    }
    assert!(refusal("a.zip", fixture("two-tables.zip")).contains("of 2 files"));
    assert_eq!(texts(documents("a.txt", "BZh is no archive")), ["BZh is no archive"]);
}

#[test]
fn a_changed_byte_in_a_zipped_table_is_an_error() {
    let mut bytes = fixture("one-table.zip");
    let name = bytes.windows(10).position(|it| it == b"data/a.csv").unwrap();
    bytes[name + 30] ^= 1;
    assert!(refusal("a.zip", bytes).contains("damaged"));
}

#[test]
fn no_encoding_makes_text_of_other_bytes() {
    let noise = Vec::from_iter((1..3000u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8));
    for encoding in [None, Some("windows-1252"), Some("utf-16le"), Some("koi8-r")] {
        let settings =
            ReadSettings { encoding: encoding.map(Into::into), ..ReadSettings::default() };
        let message = refusal_with("a.7z", &noise, &settings);
        assert!(message.ends_with("a.7z: not a text file"), "{message}");
    }
}

#[test]
fn a_workbook_gives_the_rows_of_the_sheet_that_has_the_text() {
    let workbook = fixture("answers.xlsx");
    let found = documents("a.xlsx", &workbook);
    let fields = [&found[0].record.label, &found[0].record.title].map(Option::as_deref);
    assert_eq!((ids(&found), fields), (vec!["1", "2", "3"], [Some("4"), Some("2020-02-24")]));
    assert_eq!(texts(found), ["café\ntea", "", "12.5"]);
    let keyed = ReadSettings { id_column: Some("key".into()), ..ReadSettings::default() };
    assert_eq!(ids(&read_with("a.XLSX", &workbook, &keyed).unwrap()), ["7", "b"]);
    assert!(refusal("a.dat", &workbook).contains("`format = \"xlsx\"`"));
    assert!(refusal("a.xlsx", &workbook[..999]).contains("cannot be read as an Excel workbook"));
}

#[test]
fn of_two_such_sheets_one_must_be_chosen() {
    let workbook = fixture("two-sheets.xlsx");
    assert!(refusal("a.xlsx", &workbook).contains("[\"May\", \"June\"]"));
    let sheet = |name: &str| ReadSettings { sheet: Some(name.into()), ..ReadSettings::default() };
    assert_eq!(
        read_with("a.xlsx", &workbook, &sheet("june")).unwrap(),
        [Document::new("1", "milk")]
    );
    assert!(refusal_with("a.xlsx", &workbook, &sheet("July")).contains("no sheet \"July\""));
}

#[test]
fn parquet_under_brotli_with_decimal_ids_and_float_labels() {
    let expected = documents("a.csv", format!("id,text,label\n1,tea,4\n1{},milk,", "0".repeat(30)));
    assert_eq!(documents("a.parquet", fixture("brotli.parquet")), expected);
}

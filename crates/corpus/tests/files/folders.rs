//! Folders of texts, and those that Hive and Spark write.

use std::fs;

use topicspace_corpus::{Document, ReadSettings, read};

use crate::ids;

fn folder_with(files: &[(&str, &str)], settings: &ReadSettings) -> Vec<Document> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    read(&[folder.path()], settings).map(Result::unwrap).collect()
}

fn labels(documents: &[Document]) -> Vec<Option<&str>> {
    documents.iter().map(|it| it.record.label.as_deref()).collect()
}

#[test]
fn a_folder_gives_a_document_for_each_file() {
    let files =
        [("pets/b.txt", "cat\ndog"), ("a.md", ""), (".hidden", "x"), ("z.csv", "text\nrow")];
    let mut pets = Document::new("pets/b.txt", "cat\ndog");
    pets.record.label = Some("pets".into());
    let expected = [Document::new("a.md", ""), pets, Document::new("z.csv:1", "row")];
    assert_eq!(folder_with(&files, &ReadSettings::default()), expected);
}

#[test]
fn a_partitioned_folder_gives_its_labels_and_not_its_markers() {
    let files = [
        "_SUCCESS",
        "_committed_1",
        "_delta_log/0.csv",
        "_temporary/0/label=tea/part-0.csv",
        "label=4.0/part-0.csv",
        "label=__HIVE_DEFAULT_PARTITION__/part-0.csv",
        "label=tea%2Fcaf%C3%A9/_draft.csv",
        "label=tea%2Fcaf%C3%A9/part-0.csv",
    ];
    let found = folder_with(&files.map(|name| (name, "text\na")), &ReadSettings::default());
    assert_eq!(labels(&found), [Some("4"), None, Some("tea/café")]);
}

#[test]
fn a_named_column_may_be_a_partition() {
    let settings = ReadSettings { label_column: Some("_kind".into()), ..ReadSettings::default() };
    let files = [("_kind=tea/part-0.csv", "text,label\na,other")];
    assert_eq!(labels(&folder_with(&files, &settings)), [Some("tea")]);
}

#[test]
fn texts_that_only_resemble_clutter_or_outputs_are_documents() {
    let files = [
        ("_index.md", "a"),
        ("_posts/a.md", "a"),
        ("minutes.txt", "2024 1\nChapter 1\nIt began."),
        ("page.html", "<!doctype html><title>Tea</title>"),
        ("part-01.txt", "a"),
        ("score.txt", "3 2\nЗенит выиграл матч"),
        ("vocabulary.txt", "tea"),
    ];
    assert_eq!(ids(&folder_with(&files, &ReadSettings::default())), files.map(|(name, _)| name));
}

#[test]
fn a_delta_table_that_keeps_outdated_files_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("_delta_log")).unwrap();
    fs::write(folder.path().join("_delta_log/1.json"), r#"{"remove":{"path":"old"}}"#).unwrap();
    let error = read(&[folder.path()], &ReadSettings::default()).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("Delta table"), "{error}");
}

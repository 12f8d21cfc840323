//! JSON as Python and JavaScript write it.

use crate::{documents, ids, refusal, texts};

#[test]
fn half_an_emoji_is_no_obstacle() {
    let object = r#"{"user": {"bio": "cut \ud83d"}, "text": "\ud83d\ude00 tea\ud83d"}"#;
    for file in [object.to_owned(), format!("[{object}]")] {
        let text = texts(documents("a.json", file)).remove(0);
        assert_eq!(text.trim_end(), "😀 tea");
    }
}

#[test]
fn what_python_writes_in_place_of_json_is_named_with_its_remedy() {
    for value in ["NaN", "Infinity", "-Infinity"] {
        let object = format!(r#"{{"text": "a", "score": {value}}}"#);
        for file in [format!("[{object}]"), object] {
            let message = refusal("a.json", file);
            assert!(message.contains("NaN and Infinity") && message.contains("null"), "{message}");
        }
    }
    for file in [r#"{"id":{"0":1},"text":{"0":"a"}}"#, "{\n \"text\":{\n  \"0\":\"a\"\n }\n}"] {
        assert!(refusal("a.json", file).contains("to_json(orient=\"records\", lines=True)"));
    }
}

#[test]
fn no_id_is_rounded() {
    let long = r#"{"text": "a", "id": 12345678901234567890123}"#;
    assert_eq!(ids(&documents("a.jsonl", long)), ["12345678901234567890123"]);
    let message = refusal("a.jsonl", r#"{"text": "a", "id": 1.2345678901234567e22}"#);
    assert!(message.contains("write it as a string"), "{message}");
}

#[test]
fn only_a_field_that_is_read_has_a_limit_on_its_nesting() {
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let object = |key| format!(r#"{{"text": "a", "{key}": {nested}}}"#);
    assert_eq!(texts(documents("a.jsonl", object("more"))), ["a"]);
    assert!(refusal("a.jsonl", object("label")).contains("limit of 128 levels"));
}

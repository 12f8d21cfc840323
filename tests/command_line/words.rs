//! The flags that decide the words, and what `fit` says of them.

use serde_json::json;

use crate::shell::Shell;

const FIT: &str = "fit posts.txt --no-cstm --dim 2 --topics 1 -o m";

fn with_posts() -> Shell {
    let shell = Shell::new(0);
    let post = |at: usize| {
        format!("<p>soup{at} rice{at}</p> @ada Harbour Wire, all rights reserved worldwide\n")
    };
    shell.write("posts.txt", &(String::from_iter((0..12).chain([0]).map(post)) + "The C++ und"));
    shell
}

fn has_word(shell: &Shell, flags: &str, word: &str) -> bool {
    shell.run(format!("{FIT} --min-count 1 {flags}").trim_end());
    shell.run("export m -o out");
    String::from_utf8(shell.read("out/vocabulary.txt")).unwrap().lines().any(|line| line == word)
}

#[test]
fn fit_says_what_it_left_out_and_info_repeats_it() {
    let shell = with_posts();
    let said = shell.run(FIT);
    for part in ["26 tags, 13 handles", "left out of 13 documents", "harbour, reserved, rights"] {
        assert!(said.contains(part), "{said}");
    }
    assert_eq!(shell.run("info m"), said);
    assert_eq!(shell.json("info m")["cleaning"]["copies"], json!([{ "copy": 12, "original": 0 }]));
    assert!(shell.refusal("similar m the").contains("it is a stop word"));
    assert!(shell.refusal("similar m Harbour").contains("with the standing text"));
}

#[test]
fn each_flag_changes_its_words() {
    let shell = with_posts();
    shell.write("stop.txt", "C++");
    for (flags, word, is_kept) in [
        ("--keep-markup --keep-standing-text", "ada", true),
        ("--keep-standing-text", "harbour", true),
        ("--split-names", "c++", false),
        ("--language en,de", "und", false),
        ("--stop-words stop.txt", "c++", false),
        ("--stop-words stop.txt --keep-stop-words", "the", true),
    ] {
        assert_eq!(has_word(&shell, "", word), !is_kept, "{word}");
        assert_eq!(has_word(&shell, flags, word), is_kept, "{flags}");
    }
    assert!(!has_word(&shell, "--stop-words stop.txt", "the"));
    shell.run(&format!("{FIT} --keep-copies"));
    assert_eq!(shell.json("info m")["cleaning"]["copies"], json!([]));
    shell.run(&format!("{FIT} --pretokenized --min-count 13"));
    assert_eq!(shell.json("info m")["words"], 7);
}

//! Vectors and tokenizers from elsewhere, and stopping a fit.

use serde_json::json;

use crate::shell::Shell;

#[test]
fn pretrained_vectors_are_kept_completed_and_reduced() {
    let shell = Shell::new(240);
    shell.run("embed corpus.jsonl --dim 16 -o all.txt");
    let all = String::from_utf8(shell.read("all.txt")).unwrap();
    let lines = Vec::from_iter(all.lines().skip(1).filter(|line| !line.starts_with("soup ")));
    shell.write("glove.txt", &lines.join("\n").to_uppercase());

    let info = shell.json("fit corpus.jsonl --vectors glove.txt --topics 8 --no-cstm -o m");
    let words = info["words"].as_f64().unwrap();
    assert_eq!(
        json!([info["settings"]["dim"], info["coverage"]["words"]]),
        json!([16, (words - 1.0) / words])
    );
    shell.run("export m -o out");
    let exported = String::from_utf8(shell.read("out/word2vec.txt")).unwrap();
    assert!(lines.iter().all(|line| exported.contains(line)));
    let topic = |word| shell.json(&format!("similar m {word} --to topics"))[0]["topic"].clone();
    assert_eq!(topic("soup"), topic("bread"));

    shell.run("fit corpus.jsonl --vectors out/word2vec.bin --dim 8 --topics 8 -o m");
    assert!(shell.json("eval m")["topics"]["nmi"].as_f64().unwrap() > 0.85);
    shell.write("other.txt", "soup 1 2\nSuppe 3 4");
    assert!(shell.refusal("fit corpus.jsonl --vectors other.txt -o m").contains("cover only"));
    assert!(
        shell.refusal("fit corpus.jsonl --vectors all.txt -o all.txt").contains("another name")
    );
    assert!(shell.refusal("fit corpus.jsonl --encoder ./missing -o m").contains("is no folder"));
    assert!(!shell.0.path().join("m.checkpoint").exists());
}

#[test]
fn the_widest_vectors_give_the_components_that_narrow_ones_do() {
    let shell = Shell::new(0);
    shell.write("texts.txt", &"soup bread\ngoal match\n".repeat(5));
    let rows = ["soup 9 1 0", "bread 8 0 3", "goal 0 7 1", "match 2 9 0"];
    let [narrow, wide] = [3, 16_384].map(|width| {
        let padded = rows.map(|row| format!("{row}{}\n", " 0".repeat(width - 3)));
        shell.write("vectors.txt", &padded.concat());
        shell.run("fit texts.txt --vectors vectors.txt --dim 2 --no-cstm -o m");
        shell.run("export m -o out");
        shell.array("out/word_vectors.npy").1
    });
    assert_eq!(wide.len(), 8);
    assert!(narrow.iter().zip(&wide).all(|(a, b)| (a.abs() - b.abs()).abs() < 1e-3), "{wide:?}");
}

#[test]
fn odd_spaces_never_reach_an_exported_word() {
    let shell = Shell::new(0);
    shell.write("odd.txt", &"new\u{a0}york a\u{2028}b c\u{3000}d e\u{85}f\n".repeat(9));
    for name in ["v.txt", "v.bin"] {
        shell.run(&format!("embed odd.txt --pretokenized --dim 3 -o {name}"));
        let info =
            shell.json(&format!("fit odd.txt --pretokenized --vectors {name} --no-cstm -o m"));
        assert_eq!(json!([info["words"], info["coverage"]["words"]]), json!([8, 1.0]));
    }
}

#[test]
fn a_dictionary_or_a_tokenizer_travels_with_the_model_and_the_classifier() {
    let shell = Shell::new(0);
    let pieces = json!({
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": { "type": "Whitespace" },
        "model": {
            "type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": { "?": 0, "猫": 1, "東京": 2, "##猫": 3, "##東京": 4 },
        },
    });
    shell.write(
        "posts.csv",
        &format!("label,text\n{}", "cat,猫猫猫猫猫猫猫猫\ncity,東京東京東京東京\n".repeat(6)),
    );
    shell.write("new.txt", "東京猫東京");
    for flag in ["--dictionary own", "--tokenizer own/tokenizer.json"] {
        std::fs::create_dir(shell.0.path().join("own")).unwrap();
        shell.write("own/tokenizer.json", &pieces.to_string());
        shell.write(
            "own/words.csv",
            "猫,0,0,1,名詞,一般,ネコ\n東京,0,0,1,名詞,固有名詞,トウキョウ\n",
        );
        shell.write("own/matrix.def", "1 1\n0 0 0\n");
        shell.write("own/char.def", "DEFAULT 0 1 0\nSPACE 0 1 0\n0x0020 SPACE\n");
        shell.write("own/unk.def", "DEFAULT,0,0,99,記号\nSPACE,0,0,99,記号\n");
        shell.run(&format!("fit posts.csv {flag} --dim 2 -o m"));
        std::fs::remove_dir_all(shell.0.path().join("own")).unwrap();
        shell.run("classify train m posts.csv -o c");
        assert_eq!(shell.json_lines("infer m new.txt")[0]["known_tokens"], 3, "{flag}");
        assert_eq!(shell.json_lines("classify predict c new.txt")[0]["label"], "city");
        assert!(
            shell
                .refusal(&format!("fit posts.csv {flag} -o m"))
                .contains(flag.split(' ').next().unwrap())
        );
    }
}

#[cfg(unix)]
#[test]
fn after_ctrl_c_or_a_kill_a_resumed_fit_gives_the_same_bytes() {
    use std::process::{Command, Stdio};

    let shell = Shell::new(200);
    let fit = "fit corpus.jsonl --dim 8 --draws 600";
    shell.run(&format!("{fit} -o unbroken"));
    for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
        let mut child =
            shell.command(&format!("{fit} -o m")).stderr(Stdio::null()).spawn().unwrap();
        while !shell.0.path().join("m.checkpoint/identity.json").exists() {
            assert!(child.try_wait().unwrap().is_none());
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), code);
        assert!(shell.refusal(&format!("{fit} -o m --resume --seed 1")).contains("another --seed"));
        shell.run(&format!("{fit} -o m --resume"));
        assert!(shell.read("m") == shell.read("unbroken"));
        assert!(!shell.0.path().join("m.checkpoint").exists());
    }
}

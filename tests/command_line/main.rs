//! The binary, end to end.

#![cfg(feature = "cli")]

mod hub;
mod outputs;
mod pretrained;
mod queries;
mod samplers;
mod shell;
mod words;

use std::fs::File;
use std::process::Stdio;

use serde_json::{Value, json};
use topicspace::{Backend, Model, demo};

use shell::{FIT, Shell};

#[test]
fn the_demo_runs_and_so_do_the_commands_that_it_suggests() {
    let shell = Shell::new(0);
    let output = shell.run("demo");
    assert!(demo::subjects().all(|subject| output.contains(subject)));
    let suggested: Vec<_> =
        output.lines().filter_map(|line| line.strip_prefix("  topicspace ")).collect();
    assert!(!suggested.is_empty());
    suggested.into_iter().for_each(|line| _ = shell.run(line.split('#').next().unwrap().trim()));
}

#[test]
fn fit_then_info_keywords_export_and_sample() {
    let shell = Shell::new(40);
    let fitted = shell.json(&format!("{FIT} -o m"));
    assert_eq!((&fitted["documents"], &fitted), (&json!(40), &shell.json("info m")));
    let keywords = shell.json("keywords m 3 --top 4");
    assert_eq!(
        (&keywords["id"], keywords["most_related"].as_array().unwrap().len()),
        (&json!("3"), 4)
    );
    assert_eq!(shell.run("keywords m --all --json").lines().count(), 40);

    shell.run("export m -o out");
    let model = Model::load(shell.0.path().join("m")).unwrap();
    let (header, means) = shell.array("out/document_vectors.npy");
    assert!(
        header.contains("'shape': (40,8,)")
            && means == model.document_space().unwrap().means.values()
    );
    assert!(shell.array("out/cstm_alpha0.npy").0.contains("'shape': ()"));
    assert!((shell.array("out/cstm_base.npy").1.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(shell.read("out/document_ids.txt").starts_with(b"1\n2\n3\n"));

    for sampler in ["hmc", "mh"] {
        shell.run(&format!(
            "sample m corpus.jsonl -o draws --sampler {sampler} --chains 2 --draws 5"
        ));
        let (header, draws) = shell.array("draws/draws.npy");
        assert!(
            header.contains("(2,5,40,8,)") && draws.len() == 3200 && draws[..1600] != draws[1600..]
        );
    }
}

#[test]
fn a_topic_has_one_number_in_every_view() {
    let shell = Shell::new(400);
    shell.write("short.jsonl", r#"{"id": "short", "text": "soup"}"#);
    shell.run("fit corpus.jsonl short.jsonl --topics 200 --dim 16 --no-cstm -o m");
    shell.run("export m -o out");
    let topics = shell.json("topics m");
    let table = shell.run("topics m --documents 0");
    let exported: Value = serde_json::from_slice(&shell.read("out/topics.json")).unwrap();
    let shares = shell.array("out/document_topics.npy").1;
    let words = shell.array("out/topic_words.npy").1;
    for rows in [shares.chunks(200), words.chunks(words.len() / 200)] {
        assert!(rows.into_iter().all(|row| (row.iter().sum::<f32>() - 1.0).abs() < 1e-4));
    }
    for (number, line) in table.lines().skip(1).enumerate() {
        let topic = &topics[number];
        let cells = Vec::from_iter(line.split_whitespace());
        let words = cells[2..].join(" ");
        assert_eq!(
            json!([cells[0].parse::<usize>().unwrap(), Vec::from_iter(words.split(", "))]),
            json!([number, topic["words"]])
        );
        assert_eq!((&topic["topic"], &topic["words"][0]), (&json!(number), &exported[number][0]));
        let share = shares.iter().skip(number).step_by(200).sum::<f32>() / 401.0;
        assert!((f64::from(share) - topic["share"].as_f64().unwrap()).abs() < 1e-5);
    }
    assert_eq!(table.lines().count(), 201);
    assert!(shell.array("out/document_features.npy").0.contains("(401,232,)"));

    shell.run("fit corpus.jsonl --topics 0 --dim 4 --no-cstm -o m");
    shell.run("export m -o out");
    assert!(!shell.0.path().join("out/topics.json").exists());
}

#[test]
fn unmixed_chains_and_duplicate_topics_are_reported_in_plain_words() {
    let shell = Shell::new(40);
    let warnings = |line: &str| {
        String::from_utf8(shell.command(line).arg("-q").output().unwrap().stderr).unwrap()
    };
    assert_eq!(warnings("fit corpus.jsonl --dim 8 -o m"), "");
    assert_eq!(warnings("sample m corpus.jsonl -o d"), "");
    assert!(
        warnings("fit corpus.jsonl --dim 1 --topics 12 --no-cstm -o t").contains("same top words")
    );
    for line in [
        "sample m corpus.jsonl -o d --config cstm-paper",
        "fit corpus.jsonl --config cstm-original --dim 8 -o m",
    ] {
        let message = warnings(line);
        assert!(
            message.contains("have not mixed") && message.contains("--sampler hmc"),
            "{message}"
        );
    }
}

#[test]
fn held_out_tokens_are_kept_from_the_fit_and_scored() {
    let shell = Shell::new(200);
    let all = shell.json(&format!("{FIT} -o whole"))["tokens"].as_f64().unwrap();
    let seen =
        shell.json("fit corpus.jsonl --dim 8 --holdout 0.2 -o m")["tokens"].as_f64().unwrap();
    let scores = shell.json("eval m");
    let [held, model, unigram] =
        ["tokens", "perplexity_polya", "unigram"].map(|key| scores[key].as_f64().unwrap());
    assert!((held / all - 0.2).abs() < 0.02 && (seen + held) / all > 0.995 && seen + held <= all);
    let plain = scores["without_vectors"]["perplexity_polya"].as_f64().unwrap();
    assert!(model < 0.6 * plain && plain < unigram, "{scores}");

    shell.write("more.jsonl", r#"{"id": "1", "text": "soup zzzz bread"}"#);
    assert_eq!(shell.json("eval whole --held-out more.jsonl")["tokens"], 2);
}

#[test]
fn compare_writes_its_figures_its_draws_and_an_inert_page() {
    let shell = Shell::new(80);
    shell.run(&format!("{FIT} -o m"));
    let text = &demo::documents(1, 1)[0].text;
    shell.write("one.jsonl", &json!({ "id": "</script><b>", "text": text }).to_string());
    let printed = shell.json("compare m one.jsonl -o out --seconds 0.05 --chains 2");
    assert_eq!(printed, serde_json::from_slice::<Value>(&shell.read("out/compare.json")).unwrap());
    for (sampler, name) in
        printed["samplers"].as_array().unwrap().iter().zip(["plain-mh", "tuned-mh", "hmc"])
    {
        assert!(
            sampler["seconds"].as_f64().unwrap() >= 0.05
                && sampler["ess_per_second"].as_f64().unwrap() > 0.0
        );
        let (header, _) = shell.array(&format!("out/{name}.npy"));
        assert!(header.contains("(2,") && header.contains(",1,8,)"));
    }
    let page = String::from_utf8(shell.read("out/compare.html")).unwrap();
    assert!(
        page.contains("tuned MH")
            && !page.contains("</script><b>")
            && !page.contains("<script src")
    );
}

#[test]
fn eval_scores_topics_words_and_features() {
    let shell = Shell::new(160);
    shell.run(&format!("{FIT} --topics 8 -o m"));
    shell.write("pairs.csv", "\u{feff}Word 1,Word 2,Rating\r\nSoup,bread,9\r\n\r\nsoup,goal,1\r\nsoup,soup,10\r\nsoup,zzzz,5");
    shell.write("analogies.txt", ": food\nsoup bread zzzz goal\n");
    let scores = shell.json("eval m --word-pairs pairs.csv --analogies analogies.txt --classify");
    assert_eq!(
        scores["word_pairs"][0],
        json!({ "file": "pairs.csv", "score": 1.0, "covered": 3, "total": 4 })
    );
    assert_eq!(
        (&scores["analogies"][0]["score"], &scores["analogies"][0]["total"]),
        (&json!(null), &json!(1))
    );
    let features = scores["classification"].as_array().unwrap();
    let mut shares = features.iter().map(|set| &set["macro_f1"]).chain([&scores["topics"]["nmi"]]);
    assert!(features.len() == 4 && shares.all(|share| share.as_f64().unwrap() > 0.85), "{scores}");
    shell.write("other.txt", "zzzz");
    assert_eq!(shell.json("eval m --reference other.txt")["topics"]["npmi"], -1.0);
}

#[test]
fn a_classifier_learns_from_training_rows_only_and_keeps_a_rare_class() {
    let shell = Shell::new(160);
    shell.run("fit corpus.jsonl --dim 8 --no-cstm -o m");
    shell.write(
        "more.csv",
        "text,label,split\nquark gluon,physics,Train\nquark gluon,leak,test\nsoup, ,train\n",
    );
    let trained = shell.json("classify train m corpus.jsonl more.csv -o c");
    assert_eq!(
        json!([
            trained["examples"],
            trained["skipped"],
            trained["classes"].as_array().unwrap().len()
        ]),
        json!([161, 2, 9])
    );

    let unseen =
        demo::documents(80, 1).into_iter().map(|document| format!("{}\n", json!(document)));
    shell.write("unseen.jsonl", &String::from_iter(unseen));
    assert!(
        shell.json("classify predict c unseen.jsonl --scores")["macro_f1"].as_f64().unwrap() > 0.9
    );
    shell.write("new.txt", "A gluon.\nzzzz\n");
    let rows = shell.json_lines("classify predict c new.txt");
    assert_eq!(
        json!([rows[0]["id"], rows[0]["label"], rows[1]["known_tokens"]]),
        json!(["1", "physics", 0])
    );
    let probabilities = rows[1]["probabilities"].as_object().unwrap().values();
    assert!((probabilities.map(|p| p.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-5);
}

#[test]
fn embed_writes_the_same_vectors_as_text_and_binary() {
    let shell = Shell::new(40);
    let words = shell.json("embed corpus.jsonl --dim 3 -o v.txt")["words"].to_string();
    shell.run("embed corpus.jsonl --dim 3 -o v.bin");
    let text = String::from_utf8(shell.read("v.txt")).unwrap();
    assert!(text.starts_with(&format!("{words} 3\n")));
    let mut binary = format!("{words} 3\n").into_bytes();
    for (word, numbers) in text.lines().skip(1).map(|line| line.split_once(' ').unwrap()) {
        binary.extend(format!("{word} ").bytes());
        binary.extend(
            numbers.split(' ').flat_map(|number| number.parse::<f32>().unwrap().to_le_bytes()),
        );
        binary.push(b'\n');
    }
    assert!(binary == shell.read("v.bin"));
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_threads_and_from_standard_input() {
    let shell = Shell::new(2000);
    shell.run(&format!("{FIT} --threads 1 -o one"));
    shell.run(&format!("{FIT} --threads 4 -o four"));
    shell.run(&format!("{FIT} --seed 1 -o other"));
    let corpus = File::open(shell.0.path().join("corpus.jsonl")).unwrap();
    let piped = shell
        .command(&format!("{} -o piped", FIT.replace("corpus.jsonl", "-")))
        .stdin(corpus)
        .output();
    assert!(piped.unwrap().status.success());
    assert!(shell.read("one") == shell.read("four") && shell.read("one") == shell.read("piped"));
    assert!(shell.read("one") != shell.read("other"));
}

#[test]
fn a_flag_overrides_the_config_which_overrides_the_default() {
    let shell = Shell::new(40);
    shell.write("my.toml", "dim = 5\n[cbow]\nwindow = 3\n[cstm]\nscale = 0.5\n");
    let info = shell.json(&format!("{FIT} --config my.toml --words cbow -o m"));
    let cbow = &info["settings"]["cbow"];
    assert_eq!(
        json!([info["settings"]["dim"], cbow["window"], cbow["negative"]]),
        json!([8, 3, 5])
    );
    assert_eq!(info["cstm"]["tau"], 0.5);
    assert_eq!(shell.json("fit corpus.jsonl --config cstm-paper --dim 4 -o m")["cstm"]["tau"], 0.5);
}

#[test]
fn bad_input_gets_one_clear_message_and_spares_the_model() {
    let shell = Shell::new(40);
    shell.run(&format!("{FIT} -o m"));
    let before = shell.read("m");
    shell.write("empty.txt", "");
    shell.write("pairs.csv", "a,b,rating\rsoup,bread,n/a\rsoup,goal,1");
    shell.write("one.txt", "no label here");
    shell.write("bad.jsonl", "{\"text\": \"fine\"}\n{oops");
    shell.write("typo.toml", "\n[cbow]\nwindoww = 3");
    let cases = [
        ("fit missing.csv -o m", "missing.csv: "),
        ("fit empty.txt -o m", "empty.txt: holds no documents"),
        ("fit bad.jsonl -o m", "bad.jsonl, line 2"),
        ("fit corpus.jsonl --text-column body -o m", "--text-column"),
        ("fit corpus.jsonl --id-column label -o m", "corpus.jsonl, line 9: the id"),
        ("fit corpus.jsonl --dim 0 -o m", "--dim"),
        ("fit corpus.jsonl --min-count 9999 -o m", "--min-count"),
        ("fit corpus.jsonl --learning-rate NaN -o m", "--learning-rate"),
        ("embed corpus.jsonl --learning-rate 100 -o v", "--learning-rate"),
        ("fit corpus.jsonl --learning-rate 100 -o m", "--learning-rate"),
        ("fit corpus.jsonl --topics 41 -o m", "--topics"),
        ("fit corpus.jsonl --negative 3 -o m", "--words cbow"),
        ("fit corpus.jsonl --config typo.toml -o m", "typo.toml: line 3: unknown field `windoww`"),
        ("fit corpus.jsonl --config paper -o m", "cstm-paper"),
        ("fit missing.csv -o nowhere/m", "cannot write nowhere/m"),
        ("fit missing.csv -o .", "cannot write ."),
        ("fit corpus.jsonl -o ./corpus.jsonl", "is an input"),
        ("fit corpus.jsonl --holdout 1 -o m", "--holdout"),
        ("eval m --word-pairs one.txt", "one.txt: no line is two words and a rating"),
        ("eval m --word-pairs pairs.csv", "pairs.csv: line 2 is not"),
        ("classify train m corpus.jsonl -o m", "m is an input"),
        ("classify train m one.txt -o c", "`label`"),
        ("classify predict m corpus.jsonl", "a topicspace model, not a classifier"),
        ("eval m --held-out corpus.jsonl", "was fitted on"),
        ("compare m corpus.jsonl -o d --seconds 0", "--seconds"),
        ("info corpus.jsonl", "corpus.jsonl is not a topicspace model"),
        ("keywords m 400", "the nearest ids are [\"40\""),
        ("similar m suop", "the nearest spellings are [\"soup\""),
        ("similar m --text zzzz", "no word that the model knows"),
        ("analogy m soup bread zzzz", "\"zzzz\" is not in the vocabulary"),
        ("fit corpus.jsonl --stop-words one.txt -o one.txt", "is an input"),
        ("report m -o m", "m is an input"),
        ("infer m corpus.jsonl --draws 0", "--draws"),
        ("sample m corpus.jsonl -o d --chains 1000 --draws 1000000", "the limit is 8"),
    ];
    for (line, expected) in cases {
        let message = shell.refusal(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
    assert!(shell.read("m") == before);
}

#[test]
fn a_backend_runs_if_it_is_listed_as_available_and_says_what_to_do_if_not() {
    let shell = Shell::new(16);
    for (backend, listed) in Backend::ALL.iter().zip(shell.json("backends").as_array().unwrap()) {
        let built_in = Backend::built_in().any(|other| other == *backend);
        let output = shell
            .command(&format!("{FIT} --min-count 2 --backend {backend} -o m"))
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.success(), &listed["available"]),
            (built_in, &json!(built_in)),
            "{message}"
        );
        assert!(built_in || message.contains(&format!("--features {backend}")));
    }
}

#[cfg(all(feature = "wgpu", target_os = "linux"))]
#[test]
fn wgpu_without_an_adapter_is_an_error() {
    let shell = Shell::new(16);
    let hidden = [("VK_ICD_FILENAMES", "missing"), ("__EGL_VENDOR_LIBRARY_FILENAMES", "missing")];
    let output =
        shell.command(&format!("{FIT} --backend wgpu -o m")).envs(hidden).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("found no GPU"));
}

#[test]
fn control_characters_and_closed_pipes_are_harmless() {
    let shell = Shell::new(400);
    shell.write("title.jsonl", r#"{"id": "x", "title": "a\u001b[2Jb", "text": "soup bread"}"#);
    shell.run(&format!("{FIT} title.jsonl -o m"));
    assert!(shell.run("keywords m x").starts_with("Document x: a [2Jb\n"));

    shell.write("id.jsonl", r#"{"id": "a\u009b2J\u007f", "text": "soup"}"#);
    assert!(shell.run("infer m id.jsonl").starts_with(r#"{"id":"a\u009b2J\u007f""#));

    for line in ["keywords m --all", "infer m corpus.jsonl"] {
        let mut child =
            shell.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn every_built_in_backend_is_checked_and_timed() {
    let rows = Shell::new(0).json("backends --bench");
    let rows = rows.as_array().unwrap();
    assert_eq!(rows.len(), 4 * Backend::built_in().count());
    for row in rows {
        let [error, rate] = ["error", "rate"].map(|key| row[key].as_f64().unwrap());
        assert!(row["agrees"] == true && error < 2e-5 && rate > 0.0, "{row}");
    }
}

#[test]
fn each_shell_gets_completions_of_commands_and_flags() {
    for name in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Shell::new(0).run(&format!("completions {name}"));
        assert!(script.contains("classify") && script.contains("no-cstm"), "{name}");
    }
}

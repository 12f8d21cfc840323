//! What a fitted model is asked.

use serde_json::{Value, json};
use topicspace::demo;

use crate::shell::{FIT, Shell};

#[test]
fn infer_gives_a_row_for_each_document_up_to_a_bad_one() {
    let shell = Shell::new(40);
    shell.run(&format!("{FIT} --topics 2 -o m"));
    shell.write("new.csv", "id,text\na,Soup and bread\nb,the of and\na,zzzz qqqq\n");
    let rows = shell.json_lines("infer m new.csv --top 3");
    let column = |name| Value::from_iter(rows.iter().map(|row| row[name].clone()));
    assert_eq!([column("id"), column("known_tokens")], [json!(["a", "b", "a"]), json!([2, 0, 0])]);
    assert_eq!(rows[0]["keywords"].as_array().unwrap().len(), 3);
    let prior = json!({
        "id": "b", "vector": vec![0.0; 8], "sd": vec![1.0; 8], "topics": [0.5, 0.5],
        "keywords": [], "known_tokens": 0, "novelty": 1.0,
    });
    assert_eq!(rows[1], prior);
    assert_eq!(shell.json_lines("infer m new.csv --draws 4")[1], prior);

    shell.write("bad.jsonl", "{\"text\": \"soup\"}\n{oops\n{\"text\": \"soup\"}");
    let output = shell.command("infer m bad.jsonl").output().unwrap();
    let rows = String::from_utf8(output.stdout).unwrap().lines().count();
    assert_eq!((output.status.code(), rows), (Some(1), 1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("line 2"));
}

#[test]
fn every_kind_of_search_stays_on_its_subject_with_or_without_the_cstm() {
    let shell = Shell::new(240);
    let documents = demo::documents(240, 0);
    let subject =
        |id: &Value| &documents[id.as_str().unwrap().parse::<usize>().unwrap() - 1].record.label;
    for flags in ["", " --no-cstm"] {
        shell.run(&format!("fit corpus.jsonl --dim 12 --topics 8 -o m{flags}"));
        let topic = &shell.json("similar m SOUP --to topics")[0];
        let words =
            &shell.json("topics m --top 50")[topic["topic"].as_u64().unwrap() as usize]["words"];
        for query in ["soup", "--document 1", "--text soup,bread"] {
            let first =
                |kind| shell.json(&format!("similar m {query} --to {kind} --top 1"))[0].clone();
            let word = &first("words")["word"];
            let id = &first("documents")["id"];
            assert!(words.as_array().unwrap().contains(word), "{query}{flags}: {word}");
            assert_eq!(subject(id), &documents[0].record.label, "{query}{flags}");
            assert_eq!(first("topics")["topic"], topic["topic"], "{query}{flags}");
        }
        let others = shell.json("similar m --document 1 --top 999");
        assert!(others.as_array().unwrap().iter().filter(|it| it["id"] != "1").count() == 239);
        let answer = &shell.json("analogy m goal soup goal")[0]["word"];
        assert_eq!(answer, &shell.json("similar m soup")[0]["word"]);
    }
}

#[test]
fn a_text_gets_the_keywords_that_infer_gives_it() {
    let shell = Shell::new(80);
    shell.run(&format!("{FIT} -o m"));
    shell.write("new.txt", "Soup,bread");
    let words =
        |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["word"].clone()));
    assert_eq!(
        words(&shell.json("keywords m --text Soup,bread --top 10")["most_related"]),
        words(&shell.json_lines("infer m new.txt")[0]["keywords"])
    );
}

#[test]
fn exported_tables_hold_no_formula() {
    let shell = Shell::new(40);
    let row =
        json!({ "id": "=1+1", "title": "\t@SUM(A1), \"é\"", "label": "-1;-x", "text": "zzzz" });
    shell.write("odd.jsonl", &row.to_string());
    shell.run("fit corpus.jsonl odd.jsonl --dim 4 --topics 2 --no-cstm -o m");
    shell.run("export m -o out");
    let [documents, topics] = ["document", "topic"]
        .map(|name| String::from_utf8(shell.read(&format!("out/{name}_table.csv"))).unwrap());
    assert!(documents.starts_with("\u{feff}id,title,label,") && topics.lines().count() == 3);
    assert_eq!(
        documents.lines().last(),
        Some(r#"'=1+1,"'@SUM(A1), ""é""",-1;'-x,0,,,0.5000,0.5000,1.000"#)
    );
    let words = shell.json("info m")["words"].to_string();
    for name in ["out/word2vec.txt", "out/word2vec.bin"] {
        assert!(shell.read(name).starts_with(format!("{words} 4\n").as_bytes()));
    }
}

#[test]
fn the_tutorial_runs() {
    let shell = Shell::new(0);
    let tutorial = include_str!("../../docs/tutorial.md");
    let commands = tutorial.lines().filter_map(|line| line.strip_prefix("topicspace "));
    let outputs =
        Vec::from_iter(commands.map(|line| shell.run(line.split('#').next().unwrap().trim())));
    let last: Value =
        serde_json::from_str(outputs.last().unwrap().lines().next().unwrap()).unwrap();
    assert!(outputs.len() >= 8 && last["label"] == "cooking", "{last}");
    assert!(shell.read("posts.html").starts_with(b"<!doctype html>"));
}

#[test]
fn search_answers_one_query_or_a_file_of_them_and_a_novel_text_is_said_to_be() {
    let shell = Shell::new(120);
    shell.run("fit corpus.jsonl --dim 8 --no-cstm -o m");
    let hits = shell.json("search m soup bread --top 3");
    shell.write("queries.csv", "id,text\nq,soup bread\nnone,zzzz\n");
    let lines = shell.json_lines("search m --queries queries.csv --top 3");
    assert_eq!(hits.as_array().unwrap().len(), 3);
    assert_eq!(
        lines,
        [json!({ "id": "q", "results": hits }), json!({ "id": "none", "results": [] })]
    );

    let warnings = |text: &str| {
        let output = shell.command("similar m --to topics --text").arg(text).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(warnings("renal biopsy showed glomerular lesions in the soup").contains("novelty"));
    assert_eq!(warnings(&demo::documents(1, 0)[0].text), "");
}

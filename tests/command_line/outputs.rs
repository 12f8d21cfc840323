//! What an output may replace, and what a failure leaves.

use std::collections::BTreeMap;
use std::fs::{self, File};

use topicspace::demo;

use crate::shell::{FIT, Shell};

const QUICK: &str = "--dim 4 --no-cstm";

/// The names and contents of a folder's files, hidden ones too.
fn listing(shell: &Shell, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(shell.0.path().join(folder)).unwrap().map(Result::unwrap);
    let file =
        |it: fs::DirEntry| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap());
    entries.map(file).collect()
}

fn with_folder_of_texts() -> Shell {
    let shell = Shell::new(40);
    fs::create_dir(shell.0.path().join("docs")).unwrap();
    for document in demo::documents(40, 0) {
        shell.write(&format!("docs/{}.txt", document.record.id), &document.text);
    }
    shell
}

#[test]
fn an_output_replaces_no_input_and_no_file_of_another_kind() {
    let shell = with_folder_of_texts();
    shell.run(&format!("{FIT} -o m"));
    shell.run("classify train m corpus.jsonl -o c");
    shell.write("docs/a.csv", "text\nsoup\n");
    for name in ["vocabulary.txt", "draws.npy", "compare.html", "new.txt"] {
        shell.write(&format!("docs/{name}"), "my own");
    }
    let before = (listing(&shell, "docs"), shell.read("m"), shell.read("c"));
    for (line, expected) in [
        ("fit docs -o docs/a.csv", "is an input"),
        ("embed docs -o docs/1.txt", "is an input"),
        ("fit -o docs/a.csv corpus.jsonl", "is not a topicspace model"),
        ("fit corpus.jsonl -o c", "is not a topicspace model"),
        ("classify train m corpus.jsonl -o docs/1.txt", "is not a topicspace classifier"),
        ("embed corpus.jsonl -o m", "is not a word2vec file"),
        ("report m -o docs/compare.html", "is not a topicspace report"),
        ("export m -o docs", "vocabulary.txt exists"),
        ("sample m corpus.jsonl -o docs", "draws.npy exists"),
        ("compare m corpus.jsonl -o docs", "compare.html exists"),
        ("demo -o docs", "new.txt exists"),
    ] {
        let message = shell.refusal(line);
        assert!(message.contains(expected), "{line}: {message}");
    }
    let input = File::open(shell.0.path().join("docs/a.csv")).unwrap();
    let output = shell.command("fit - -o docs/a.csv").stdin(input).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("is an input"));
    assert!(before == (listing(&shell, "docs"), shell.read("m"), shell.read("c")));
}

#[test]
fn a_read_only_output_is_kept_and_so_is_the_rest_of_its_folder() {
    let shell = Shell::new(40);
    shell.run(&format!("fit corpus.jsonl {QUICK} -o m"));
    shell.run(&format!("fit corpus.jsonl {QUICK} --seed 1 -o other"));
    shell.run("export m -o out");
    for name in ["m", "out/document_topics.npy"] {
        let mut permissions = fs::metadata(shell.0.path().join(name)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(shell.0.path().join(name), permissions).unwrap();
    }
    let before = listing(&shell, "out");
    assert!(shell.refusal("fit corpus.jsonl -o m").contains("read-only"));
    assert!(shell.refusal("export other -o out").contains("read-only"));
    assert!(before == listing(&shell, "out"));
}

#[test]
fn every_command_runs_twice_into_its_input_folder_and_adds_no_document() {
    let shell = with_folder_of_texts();
    for _ in 0..2 {
        shell.run("fit docs --dim 4 --draws 8 -o docs/m");
        for line in [
            "embed docs --dim 3 -o docs/vectors.txt",
            "embed docs --dim 3 -o docs/vectors.bin.gz",
            "report docs/m -o docs/report.html",
            "export docs/m -o docs",
            "sample docs/m docs --draws 4 -o docs/draws",
            "compare docs/m docs --seconds 0.05 -o docs",
            "classify train docs/m corpus.jsonl -o docs/c",
        ] {
            shell.run(line);
        }
        shell.write("docs/inferred.jsonl", &shell.run("infer docs/m docs"));
        shell.write("docs/predicted.txt", &shell.run("classify predict docs/c docs"));
        assert_eq!(shell.run("infer docs/m docs").lines().count(), 40);
        shell.run("demo -o demo");
    }
    assert!(shell.refusal("fit docs/report.html -o m").contains("report, not documents"));
    assert!(shell.refusal("fit docs/vectors.txt -o m").contains("word2vec file, not documents"));
    let globbed =
        shell.json(&format!("fit docs/m corpus.jsonl docs/vectors.txt {QUICK} -o docs/m"));
    assert_eq!(globbed["documents"], 40);
}

#[cfg(unix)]
mod unix {
    use std::process::{Command, ExitStatus, Stdio};

    use topicspace::Model;

    use super::*;

    /// Runs a script in which `$0` is the program.
    fn script(shell: &Shell, script: &str) -> ExitStatus {
        let mut command = Command::new("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_topicspace")]).current_dir(shell.0.path());
        command.output().unwrap().status
    }

    fn with_an_export_and_another_model() -> Shell {
        let shell = Shell::new(400);
        shell.run(&format!("fit corpus.jsonl {QUICK} -o first"));
        shell.run(&format!("fit corpus.jsonl {QUICK} --seed 1 -o second"));
        shell.run("export first -o out");
        shell.write("out/notes.md", "my own");
        shell
    }

    #[test]
    fn an_export_that_runs_out_of_room_changes_nothing() {
        let shell = with_an_export_and_another_model();
        let before = listing(&shell, "out");
        // In blocks of 512 or 1,024 bytes. The first files fit, and the table of documents does not.
        let limit = before["document_table.csv"].len() / 2048;
        for folder in ["out", "new/out"] {
            let status =
                script(&shell, &format!("ulimit -f {limit}; \"$0\" export second -o {folder}"));
            assert_eq!(status.code(), Some(1));
        }
        assert!(before == listing(&shell, "out") && !shell.0.path().join("new").exists());

        shell.run("export second -o out");
        shell.run("export second -o fresh");
        shell.write("fresh/notes.md", "my own");
        assert!(listing(&shell, "out") == listing(&shell, "fresh"));
    }

    #[test]
    fn an_export_that_is_interrupted_changes_nothing() {
        let shell = with_an_export_and_another_model();
        let pipe = shell.0.path().join("out/topic_words.npy");
        fs::remove_file(&pipe).unwrap();
        let before = listing(&shell, "out");
        for signal in ["INT", "TERM"] {
            // Nobody reads this pipe, so the export waits there with most of its files written.
            assert!(script(&shell, "mkfifo out/topic_words.npy").success());
            let mut child =
                shell.command("export second -o out").stderr(Stdio::null()).spawn().unwrap();
            while fs::read_dir(shell.0.path().join("out")).unwrap().count() < before.len() + 5 {
                assert!(child.try_wait().unwrap().is_none());
            }
            script(&shell, &format!("kill -{signal} {}", child.id()));
            assert!(!child.wait().unwrap().success());
            fs::remove_file(&pipe).unwrap();
            assert!(before == listing(&shell, "out"), "{signal}");
        }
    }

    #[test]
    fn standard_output_gets_the_file_alone_after_whatever_it_held() {
        let shell = Shell::new(40);
        let fit = format!("\"$0\" fit corpus.jsonl {QUICK}");
        let embed = "\"$0\" embed corpus.jsonl --dim 3 --json";
        for line in [
            format!("{fit} -o m && {fit} -o /dev/stdout | cat > piped"),
            format!("{fit} -o /dev/stdout > redirected"),
            format!("{embed} -o v.txt && echo earlier > log && {embed} -o /dev/stdout >> log"),
            format!("{embed} -o /dev/fd/3 3>> log"),
        ] {
            assert!(script(&shell, &line).success(), "{line}");
        }
        assert!(
            shell.read("m") == shell.read("piped") && shell.read("m") == shell.read("redirected")
        );
        assert!(Model::load(shell.0.path().join("piped")).is_ok());
        let vectors = shell.read("v.txt");
        assert!(shell.read("log") == [&b"earlier\n"[..], &vectors, &vectors].concat());
    }
}

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;
use topicspace::demo;

pub const FIT: &str = "fit corpus.jsonl --dim 8 --epochs 5 --draws 8 --warmup 4";

/// A folder that holds `corpus.jsonl`, in which commands run.
pub struct Shell(pub TempDir);

impl Shell {
    pub fn new(documents: usize) -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        let lines = demo::documents(documents, 0)
            .into_iter()
            .map(|document| format!("{}\n", json!(document)));
        shell.write("corpus.jsonl", &String::from_iter(lines));
        shell
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_topicspace"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    pub fn json_lines(&self, line: &str) -> Vec<Value> {
        self.run(line).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The one line of a command that fails.
    #[track_caller]
    pub fn refusal(&self, line: &str) -> String {
        let output = self.command(line).arg("--quiet").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        let found = (output.status.code(), output.stdout.len(), message.lines().count());
        assert_eq!(found, (Some(1), 0, 1), "{line}: {message}");
        message
    }

    /// A NumPy file's header and values.
    pub fn array(&self, name: &str) -> (String, Vec<f32>) {
        let bytes = self.read(name);
        let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
        assert!(
            bytes.starts_with(b"\x93NUMPY\x01\x00") && start % 64 == 0 && bytes[start - 1] == b'\n'
        );
        (
            String::from_utf8(bytes[10..start].into()).unwrap(),
            bytemuck::pod_collect_to_vec(&bytes[start..]),
        )
    }
}

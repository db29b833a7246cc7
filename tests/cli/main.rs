//! The `engine` binary, end to end.

mod check;
mod compare;
mod derive;
mod disk;
mod docs;
mod driver;
mod explore;
mod inputs;
mod limits;
#[cfg(target_os = "linux")]
mod outputs;
mod plain;
mod play;
mod questions;
mod rules;
mod run;
mod show;
mod solutions;
mod solvers;
mod specs;
mod tables;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A working directory of a test's own.
struct Folder(TempDir);

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `engine` with `words`, which are split at spaces, and `input` on its standard input.
    fn engine(&self, words: &str, input: impl AsRef<[u8]>) -> Ran {
        self.run(Path::new(env!("CARGO_BIN_EXE_engine")), words, input.as_ref())
    }

    fn run(&self, program: &Path, words: &str, input: &[u8]) -> Ran {
        let mut command = Command::new(program);
        let output = command
            .current_dir(&self.0)
            .args(words.split_whitespace())
            .write_stdin(input)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let ran = Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        };
        assert!(!ran.err.contains("panicked"), "{words}: {ran:?}");
        ran
    }
}

fn engine(words: &str, input: impl AsRef<[u8]>) -> Ran {
    Folder::new().engine(words, input)
}

impl Ran {
    #[track_caller]
    fn answer(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts exit 2, nothing on standard output, and each of `parts` in the message.
    #[track_caller]
    fn refused(&self, parts: &[&str]) {
        assert!(self.code == 2 && self.out.is_empty(), "{self:?}");
        parts
            .iter()
            .for_each(|part| assert!(self.err.contains(part), "no {part:?} in {}", self.err));
    }
}

/// The files of a folder of the project that have an extension, in order.
fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries =
        std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().unwrap_or_default() == extension).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/tests/cases/{name}")).unwrap()
}

const OLYMPIAD: [&str; 9] = [
    "raft",
    "knight",
    "lines",
    "island",
    "safe",
    "bee",
    "king-capture",
    "chess-status",
    "chess-endgame",
];

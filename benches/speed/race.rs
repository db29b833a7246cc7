//! Running contestants in turn, as processes, and comparing their medians.

use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use wait4::Wait4;

pub struct Track {
    pub folder: TempDir,
    pub runs: usize,
    /// A part of the names of the workloads to run.
    pub only: Option<String>,
    /// The command line to race, once it is known.
    pub engine: OnceCell<PathBuf>,
    /// Whether times are those of the clock, as for threads, and not of the processor.
    pub is_by_clock: Cell<bool>,
}

pub struct Contestant {
    pub name: String,
    pub command: Command,
    /// Takes the answer from what the command printed.
    pub answer: fn(&str) -> String,
}

impl Contestant {
    pub fn new(
        name: &str,
        program: impl AsRef<Path>,
        words: &[&str],
        answer: fn(&str) -> String,
    ) -> Self {
        let mut command = Command::new(program.as_ref());
        command.args(words);
        Self { name: name.to_owned(), command, answer }
    }
}

pub fn this_program() -> PathBuf {
    std::env::current_exe().expect("the benchmark has a path")
}

impl Track {
    /// Builds the `engine` command, unless one was given. Cargo builds no other package's program
    /// for a benchmark.
    pub fn engine(&self) -> &Path {
        self.engine.get_or_init(|| {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["build", "--release", "--message-format=json-render-diagnostics"]);
            cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).stderr(Stdio::inherit());
            let output = cargo.output().expect("cargo runs");
            let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
            let program = |message: serde_json::Value| Some(message["executable"].as_str()?.into());
            messages.flatten().find_map(program).expect("the command line builds")
        })
    }

    pub fn wants(&self, workload: &str) -> bool {
        self.only.as_ref().is_none_or(|only| workload.contains(only))
    }

    /// Makes an input in another process, since a child's peak memory starts at its parent's.
    pub fn input(&self, name: &str, side: usize) -> String {
        let path = self.folder.path().join(format!("{name}-{side}")).display().to_string();
        let made =
            Command::new(this_program()).args(["input", name, &side.to_string(), &path]).status();
        assert!(made.is_ok_and(|status| status.success()));
        path
    }

    /// Prints a row for each contestant, with ratios to the first. All read `input` as their
    /// standard input. Returns the answer that they agree on.
    pub fn race(&self, workload: &str, input: &str, mut contestants: Vec<Contestant>) -> String {
        let output = |at: usize| self.folder.path().join(format!("output-{at}"));
        // Linux can forget this process's peak, which reading earlier answers has raised.
        _ = std::fs::write("/proc/self/clear_refs", "5");
        let mut samples = vec![(Vec::new(), Vec::new()); contestants.len()];
        for _ in 0..self.runs {
            for (at, Contestant { name, command, .. }) in contestants.iter_mut().enumerate() {
                command.stdin(File::open(input).expect("the input exists"));
                command.stdout(File::create(output(at)).expect("the output can be written"));
                let started = Instant::now();
                let usage =
                    command.spawn().and_then(|child| child.wait4()).expect("the contestant runs");
                assert!(usage.status.success(), "{name} failed on {workload}");
                let processor = usage.rusage.utime + usage.rusage.stime;
                let time = if self.is_by_clock.get() { started.elapsed() } else { processor };
                samples[at].0.push(time.as_secs_f64());
                samples[at].1.push(usage.rusage.maxrss as f64 / 1e6);
            }
        }
        let answer = |at: usize| {
            let text = std::fs::read_to_string(output(at)).expect("the output is text");
            (contestants[at].answer)(&text)
        };
        let medians: Vec<_> =
            samples.into_iter().map(|(times, peaks)| (median(times), median(peaks))).collect();
        for (at, (time, peak)) in medians.iter().enumerate() {
            let name = &contestants[at].name;
            assert_eq!(answer(at), answer(0), "{name} disagrees on {workload}");
            let (faster, memory) = (medians[0].0 / time, peak / medians[0].1);
            println!(
                "| {workload:<22} | {name:<14} | {time:7.3} | {peak:6.1} | {faster:6.2} | {memory:6.2} |"
            );
        }
        answer(0)
    }
}

pub fn heading(title: &str) {
    println!(
        "\n## {title}\n\n| Workload | Contestant | Seconds | MB | Times faster | Memory ratio |"
    );
    println!("|---|---|--:|--:|--:|--:|");
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

//! Whole processes side by side: `cargo bench -p statewave-benches --bench speed -- [peers |
//! olympiad | tasks | plain | hard | compiler | threads | disk] [WORKLOAD] [--runs N] [--against DIR] [--engine PROGRAM]`.
//! `docs/performance.md` gives the method and the figures.

mod compiler;
mod contestant;
mod hard;
mod inputs;
mod models;
mod olympiad;
mod ours;
mod peers;
mod plain;
mod questions;
mod race;
mod tasks;
mod tiles;
mod workloads;

use std::cell::OnceCell;
use std::path::PathBuf;

use race::Track;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let option =
        |name| words.iter().position(|word| *word == name).and_then(|at| words.get(at + 1));
    let names: Vec<_> = words.iter().copied().take_while(|word| !word.starts_with("--")).collect();
    match words[..] {
        ["contestant", workload, who, input] => {
            return println!("{}", contestant::answer(workload, who, input));
        }
        ["input", name, side, path] => {
            return inputs::write(name, side.parse().expect("a side"), path);
        }
        // `cargo test --all-targets` runs this too, without the flag.
        _ if !std::env::args().any(|word| word == "--bench") => return,
        _ => {}
    }
    let track = Track {
        folder: tempfile::tempdir().expect("a temporary folder"),
        runs: option("--runs").map_or(5, |runs| runs.parse().expect("--runs takes a number")),
        engine: option("--engine").map(PathBuf::from).map(OnceCell::from).unwrap_or_default(),
        is_by_clock: false.into(),
        only: names.get(1).map(|name| name.to_string()),
    };
    let is_wanted = |part| names.first().is_none_or(|name| *name == part);
    if is_wanted("peers") {
        workloads::against_peers(&track);
    }
    // Threads and files are waited for.
    track.is_by_clock.set(true);
    if is_wanted("threads") {
        workloads::threads(&track);
    }
    if is_wanted("disk") {
        workloads::disk(&track);
    }
    track.is_by_clock.set(false);
    if is_wanted("tasks") {
        tasks::run(&track, option("--against").map(PathBuf::from).as_deref());
    }
    if is_wanted("compiler") {
        compiler::run(&track);
    }
    if is_wanted("plain") {
        plain::run(&track, option("--against").map(PathBuf::from).as_deref());
    }
    if is_wanted("hard") {
        hard::run(&track, option("--against").map(PathBuf::from).as_deref());
    }
    if is_wanted("olympiad") {
        olympiad::run(&track, option("--against").map(PathBuf::from).as_deref());
    }
}

//! Hard puzzles whose specs, in `benches/hard`, give no hints.

use std::path::Path;

use crate::race::{Contestant, Track, heading};

const ENGLISH_BOARD: &str = "  ooo\n  ooo\nooooooo\nooo.ooo\nooooooo\n  ooo\n  ooo\n";
const PANCAKES: &str = "16  12 8 15 5 7 4 14 1 16 10 6 3 2 13 9 11";

/// A spec, an input and its optimum.
const INSTANCES: [(&str, &str, &str); 11] = [
    ("pancakes", PANCAKES, "16"),
    ("pancakes-places", PANCAKES, "16"),
    ("topspin", "16  6 12 4 7 10 13 2 11 15 1 5 8 14 3 9 0", "17"),
    ("hanoi", "15 4", "129"),
    ("hanoi-sets", "13 4", "97"),
    ("pocket-cube", "3 5 0 2 1 7 6 4  1 1 2 1 0 2 0 2", "10"),
    ("peg-solitaire", ENGLISH_BOARD, "31"),
    ("peg-array", ENGLISH_BOARD, "31"),
    ("blocks", "11  4 7 6 0 10 2 0 0 8 11 9  3 0 5 7 8 11 0 2 1 6 4", "16"),
    ("connect-four", "5 5", "draw"),
    ("connect-four", "6 5", "draw"),
];

/// Other people's boards and levels: a spec, the name of a file and its optimum.
const PUBLISHED: [(&str, &str, &str); 7] = [
    ("sliding-tiles", "korf-79.txt", "42"),
    ("sliding-tiles", "korf-41.txt", "54"),
    ("tiles-blank", "korf-41.txt", "54"),
    ("tiles-places", "korf-41.txt", "54"),
    ("tiles-search", "korf-41.txt", "54"),
    ("box-pushes", "microban-99.txt", "131"),
    ("box-pushes", "microban-111.txt", "61"),
];

/// Instances that blind search finishes: a small space, one with no solution, and one that nothing
/// derived helps with.
const QUICK: [(&str, &str); 3] = [
    ("hanoi", "11 4"),
    ("topspin", "9  1 0 2 3 4 5 6 7 8"),
    ("peg-solitaire", "ooooo\nooooo\noo.oo\nooooo\nooooo\n"),
];

/// The first word of each line.
fn optima(answers: &str) -> String {
    answers.lines().filter_map(|line| line.split(' ').next()).collect::<Vec<_>>().join(" ")
}

/// `published` holds the files of [`PUBLISHED`], and `korf100.txt` with a board on each line.
pub fn run(track: &Track, published: Option<&Path>) {
    let engine = |name: &str, spec: &str, flags: &[&str]| {
        let limits = ["run", spec, "--threads", "1", "--memory-limit", "2GiB"];
        Contestant::new(name, track.engine(), &[&limits, flags].concat(), optima)
    };
    let spec = |name: &str| format!("{}/hard/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    let written = |text: &str| {
        let path = track.folder.path().join("hard");
        std::fs::write(&path, text).expect("the input can be written");
        path.display().to_string()
    };
    let read = |name| std::fs::read_to_string(published?.join(name)).ok();
    heading("Hard puzzles, from their rules alone");
    let own = INSTANCES.map(|(name, input, optimum)| (name, input.to_owned(), optimum));
    let others = PUBLISHED.iter().filter_map(|&(name, file, best)| Some((name, read(file)?, best)));
    for (name, input, optimum) in own.into_iter().chain(others).filter(|own| track.wants(own.0)) {
        let found = track.race(name, &written(&input), vec![engine("auto", &spec(name), &[])]);
        assert_eq!(found, optimum, "{name}");
    }
    if let Some(boards) = read("korf100.txt").filter(|_| track.wants("korf100")) {
        let built_in = engine("built-in", "sliding-tiles", &["--set", "goal=blank-first"]);
        let rules = engine("rules", &spec("sliding-tiles"), &[]);
        track.race("korf100", &written(&boards), vec![built_in, rules]);
    }
    for (name, input) in QUICK.into_iter().filter(|_| track.wants("quick")) {
        let both =
            vec![engine("blind", &spec(name), &["--no-derive"]), engine("auto", &spec(name), &[])];
        track.race(&format!("quick {name}"), &written(input), both);
    }
}

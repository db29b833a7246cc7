//! The engine against other crates, and against itself on more threads.

use crate::race::{Contestant, Track, heading, this_program};

fn whole(text: &str) -> String {
    text.trim().to_owned()
}

fn marks(map: &str) -> String {
    map.matches('+').count().to_string()
}

fn states(json: &str) -> String {
    serde_json::from_str::<serde_json::Value>(json).expect("a line of JSON")["states"].to_string()
}

fn cost(answer: &str) -> String {
    answer.split_whitespace().next().unwrap_or_default().to_owned()
}

/// The command wherever a shipped spec states the workload, and otherwise a program on the library.
fn contestant(track: &Track, workload: &str, who: &str, input: &str) -> Contestant {
    const BOARDS: &str = "sliding-tiles --set goal=blank-first --set heuristic=manhattan";
    let (store, threads) = who.strip_suffix('+').map_or((who, 1), |store| (store, 0));
    let is_store = matches!(store, "dense" | "hashed" | "hashbrown" | "auto");
    let (command, answer): (_, fn(&str) -> String) = match workload {
        "maze" if is_store => (format!("run lines --solver bfs --store {store}"), marks),
        "tiles" if is_store => (format!("explore {BOARDS} --format json --store {store}"), states),
        "a-star" | "ida-star" if is_store => (format!("run {BOARDS} --solver {workload}"), cost),
        "hanoi" if who == "toml" => ("explore rules/hanoi --format json".to_owned(), states),
        _ => {
            return Contestant::new(
                who,
                this_program(),
                &["contestant", workload, who, input],
                whole,
            );
        }
    };
    let command = format!("{command} --threads {threads}");
    Contestant::new(who, track.engine(), &Vec::from_iter(command.split(' ')), answer)
}

fn run(track: &Track, workload: &str, contestants: &str) {
    if track.wants(workload) {
        let input = match workload {
            "maze" => track.input("lines-random", 3000),
            "terrain" => track.input("terrain", 2000),
            "tiles" => track.input("2x5", 0),
            "a-star" | "ida-star" => track.input("korf", 0),
            _ => track.input("hanoi", 12),
        };
        track.race(
            workload,
            &input,
            contestants.split(' ').map(|who| contestant(track, workload, who, &input)).collect(),
        );
    }
}

pub fn against_peers(track: &Track) {
    heading("Against other crates, on one thread");
    run(track, "maze", "pathfinding petgraph dense hashed bare hashbrown");
    run(track, "tiles", "pathfinding stateright dense hashed bare hashbrown");
    run(track, "hanoi", "pathfinding stateright dense hashed bare hashbrown toml");
    run(track, "terrain", "pathfinding petgraph dense hashed bare hashbrown");
    run(track, "a-star", "pathfinding auto");
    run(track, "ida-star", "pathfinding auto");
    run(track, "heap-state", "pathfinding bare");
    run(track, "wide-state", "pathfinding bare");
}

pub fn threads(track: &Track) {
    heading("On every core, against one thread");
    for workload in ["tiles", "hanoi"] {
        run(track, workload, "dense dense+");
        run(track, workload, "hashed hashed+");
    }
    run(track, "ida-star", "auto auto+");
    let commands: [(&str, &[&str]); 4] = [
        ("hanoi", &["run", "rules/hanoi", "--solver", "bfs"]),
        ("chess-endgame", &["run", "chess-endgame-retrograde"]),
        ("chess-tablebase", &["run", "chess-tablebase"]),
        ("boards", &["run", "sliding-tiles", "--set", "heuristic=manhattan"]),
    ];
    for (input, words) in commands.into_iter().filter(|(input, _)| track.wants(input)) {
        let on = |name, threads| {
            Contestant::new(name, track.engine(), &[words, &["--threads", threads]].concat(), whole)
        };
        track.race(
            &format!("run {input}"),
            &track.input(input, 12),
            vec![on("one thread", "1"), on("every core", "0")],
        );
    }
}

/// The 3×4 sliding puzzle, and if it is asked for by name, a space of 2³² states.
pub fn disk(track: &Track) {
    heading("On disk, against the packed store in memory");
    let folder = track.folder.path().join("layers").display().to_string();
    if track.wants("3x4") {
        let explore = |name, words: &[&str]| {
            let explore = ["explore", "sliding-tiles", "--format", "json", "--threads", "1"];
            Contestant::new(name, track.engine(), &[&explore, words].concat(), states)
        };
        let on_disk = explore("disk", &["--disk", &folder, "--memory-limit", "64MiB"]);
        track.race(
            "3x4",
            &track.input("3x4", 0),
            vec![explore("memory", &["--store", "packed"]), on_disk],
        );
    }
    if track.only.as_deref() == Some("hanoi-16") {
        let words = ["contestant", "hanoi-16", "packed", &folder];
        track.race(
            "hanoi-16",
            &track.input("hanoi", 16),
            vec![Contestant::new("disk", this_program(), &words, whole)],
        );
    }
}

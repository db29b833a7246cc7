use serde_json::json;

use crate::{Folder, OLYMPIAD, case, engine, files};

#[test]
fn every_case_is_answered_and_the_answer_replays() {
    for puzzle in OLYMPIAD {
        for input in files(&format!("tests/cases/{puzzle}"), "in") {
            let read = |extension| std::fs::read(input.with_extension(extension)).unwrap();
            let folder = Folder::new().with("in", read("in")).with("ans", read("ans"));
            assert_eq!(
                folder.engine(&format!("run {puzzle} in -o out --strict"), "").answer(),
                "",
                "{input:?}"
            );
            let verdict = folder.engine(&format!("check {puzzle} in out ans"), "");
            assert_eq!(verdict.code, 0, "{input:?}: {verdict:?}");
        }
    }
}

#[test]
fn the_spec_chooses_solver_store_and_adapter_and_flags_override_it() {
    let spec =
        "puzzle = 'raft'\n[search]\nsolver = 'dijkstra'\nstore = 'packed'\n[io]\nadapter = 'json'";
    let (folder, lake) = (Folder::new().with("my.toml", spec), "2 1\n.@\n..\n");
    let line = &folder.engine("run my.toml", lake).json()[0];
    assert_eq!(
        [&line["status"], &line["cost"], &line["answer"]],
        [&json!("solved"), &json!(2), &json!("2")]
    );
    assert_eq!(line["moves"], json!(["down", "right"]));
    assert_eq!([&line["stats"]["solver"], &line["stats"]["store"]], ["dijkstra", "packed"]);
    for field in ["expanded", "generated", "stored", "seconds", "peak_bytes"] {
        assert!(line["stats"][field].as_f64().unwrap() > 0.0);
    }
    let ran = folder.engine("run my.toml --adapter moves --solver auto --store auto --stats", lake);
    assert!(ran.err.starts_with("solver bfs, store dense: expanded 2"), "{ran:?}");
    let stages = ran.err.lines().find_map(|line| line.strip_prefix("stages: ")).unwrap();
    let names: Vec<_> = stages.split(", ").filter_map(|stage| stage.split(' ').next()).collect();
    assert_eq!(names, ["reading", "preparation", "search", "answer"]);
    assert_eq!(ran.answer(), "down\nright\n");
}

#[test]
fn no_solution_is_an_answer_in_the_spec_s_own_words() {
    let lake = case("raft/sample-3.in");
    assert_eq!(engine("run raft", &lake).answer(), "No\n");
    assert_eq!(engine("run raft --set unsolvable=-1", &lake).answer(), "-1\n");
    assert_eq!(engine("run raft --adapter json", &lake).json()[0]["status"], "unsolvable");
}

#[test]
fn files_are_found_in_any_letter_case() {
    let folder =
        Folder::new().with("input.txt", case("raft/sample-1.in")).with("Output.txt", "old");
    assert_eq!(folder.engine("run raft --files", "").answer(), "");
    assert_eq!(folder.read("Output.txt"), "10\n");
    let folder = Folder::new().with("chess.in", case("chess-endgame/unfinishable.in"));
    folder.engine("run chess-endgame --files", "").answer();
    assert_eq!(folder.read("chess.out"), "No\n");
}

#[test]
fn a_refusal_leaves_the_output_file_alone() {
    let folder = Folder::new().with("out", "old");
    folder.engine("run raft -o out", "2 1\n.?\n..").refused(&["<stdin>:2:2", "found `?`"]);
    folder
        .engine("run safe -o out --solver bfs", case("safe/sample-2.in"))
        .refused(&["use `dijkstra`"]);
    folder.engine("run raft missing.txt -o out", "").refused(&["cannot read missing.txt"]);
    assert_eq!(folder.read("out"), "old");
    folder.engine("run raft -o nowhere/out", "2 1\n..\n..").refused(&["cannot write nowhere/out"]);
}

#[test]
fn a_game_names_its_value_and_plies() {
    let line = &engine("run rules/nim --adapter json", "2 1 2").json()[0];
    assert_eq!([&line["value"], &line["plies"]], [&json!("win"), &json!(3)]);
    assert_eq!(line["moves"].as_array().unwrap().len(), 3);
}

#[test]
fn many_instances_come_out_in_order_on_any_number_of_threads() {
    let boards = "1 2 3 4 5 6 0 7 8\n8 6 7 2 5 4 3 0 1\n2 1 3 0\n".repeat(10);
    let alone = engine("run sliding-tiles --threads 1", &boards).answer();
    let firsts: Vec<_> = alone.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(firsts, ["2", "31", "unsolvable"].repeat(10));
    assert_eq!(engine("run sliding-tiles --threads 4", &boards).answer(), alone);
}

#[test]
fn every_command_has_examples_and_completions() {
    let commands = [
        "run",
        "compare",
        "check",
        "test",
        "explore",
        "audit",
        "show",
        "table",
        "list",
        "schema",
        "completions",
    ];
    let script = engine("completions bash", "").answer();
    for command in commands.into_iter().chain(["table build", "table info"]) {
        assert!(
            engine(&format!("{command} --help"), "").answer().contains("Examples:\n"),
            "{command}"
        );
        assert!(command.split(' ').all(|word| script.contains(word)));
    }
    let list = engine("list", "").answer();
    assert!(OLYMPIAD.iter().chain(&["rules/hanoi", "zero-one"]).all(|name| list.contains(name)));
}

#[test]
#[cfg(not(feature = "cluster"))]
fn hosts_says_how_to_get_a_cluster() {
    crate::engine("run raft --hosts h --process 0", "").refused(&["--features cluster"]);
}

use serde_json::json;

use crate::{case, engine};

const PEOPLE: &str = "4  1 2 5 10";

#[test]
fn all_lists_what_explore_counts() {
    let all = engine("run rules/bridge-and-torch --all --adapter json", PEOPLE).json();
    let found = Vec::from_iter(all.iter().map(|line| (&line["solution"], &line["cost"])));
    assert_eq!(found, [(&json!(1), &json!(17)), (&json!(2), &json!(17))]);
    assert_ne!(all[0]["moves"], all[1]["moves"]);
    let moves = engine("run rules/bridge-and-torch --all --adapter moves", PEOPLE).answer();
    let lengths = Vec::from_iter(moves.split("\n\n").map(|solution| solution.lines().count()));
    assert_eq!(lengths, [5, 5]);
    let maps = engine("run lines --all", "2\n@.\n.X\n").answer();
    let mut maps = Vec::from_iter(maps.trim_end().split("\n\n"));
    maps.sort_unstable();
    assert_eq!(maps, ["Y\n@+\n.+", "Y\n@.\n++"]);
    assert_eq!(engine("run lines --all", "2\n@O\nOX\n").answer(), "N\n");
}

#[test]
fn top_lists_the_cheapest_in_order() {
    assert_eq!(engine("run rules/bridge-and-torch --top 3", PEOPLE).answer(), "17\n17\n19\n");
    assert_eq!(engine("run raft --top 100", "2 1\n..\n..\n").answer(), "2\n2\n");
    let capped = engine("run rules/bridge-and-torch --top 9 --cost-limit 18", PEOPLE);
    assert!(capped.code == 3 && capped.out.starts_with("17\n17\ncost limit"), "{capped:?}");
    let boards = engine("run sliding-tiles --top 1", "1 2 3 4 5 6 7 0 8\n1 2 3 4 5 0 7 8 6\n");
    assert_eq!(boards.answer(), "instance 1:\n1 R\n\ninstance 2:\n1 D\n");
}

#[test]
fn a_listing_that_means_nothing_is_refused() {
    engine("run rules/nim --all", "3 3 4 5").refused(&["a game"]);
    engine("run raft --top 0", "").refused(&["at least 1"]);
    engine("run raft --top 2 --all", case("raft/sample-1.in")).refused(&["cannot be used with"]);
}

#[test]
fn the_statistics_count_the_searches_of_the_preparation() {
    let expanded = |heuristic| {
        let words = format!("run sliding-tiles --adapter json --set heuristic={heuristic}");
        engine(&words, "8 6 7 2 5 4 3 0 1\n").json()[0]["stats"]["expanded"].as_u64().unwrap()
    };
    // A trial shows that this board needs no patterns, and then it is solved in the same way.
    assert_eq!(expanded("patterns"), 2 * expanded("manhattan"));
}

#[test]
fn a_list_tells_of_a_cycle_of_free_moves() {
    let spec = "state.at = { in = '0..=2', start = 0 }\ngoal.when = 'at == 2'
        action.swap = { if = 'at < 2', do = 'at = 1 - at', cost = 0 }
        action.end = { if = 'at == 1', do = 'at = 2' }";
    let ran = crate::Folder::new().with("s.toml", spec).engine("run s.toml --all", "");
    assert_eq!((ran.out.as_str(), ran.err.matches("free moves form a cycle").count()), ("1\n", 1));
}

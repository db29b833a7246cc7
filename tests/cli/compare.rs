use serde_json::Value;

use crate::{Folder, OLYMPIAD, case};

#[test]
fn all_nine_agree_under_every_solver_and_store_that_applies() {
    // Every solver but the informed ones would store all of a chess endgame.
    for puzzle in OLYMPIAD.into_iter().filter(|&puzzle| puzzle != "chess-endgame") {
        let folder = Folder::new().with("in", case(&format!("{puzzle}/sample-1.in")));
        let ran = folder
            .engine(&format!("compare {puzzle} in --stores auto,packed,hashed --format json"), "");
        let solved = |solver| {
            ran.json()
                .iter()
                .filter(|row| row["solver"] == solver && row["status"] == "solved")
                .count()
        };
        let unit_costs = ["raft", "knight", "lines", "bee"].contains(&puzzle);
        let solvers = ["dijkstra", "multi-source", "retrograde", "bfs", "zero-one"];
        assert!(
            solvers
                .into_iter()
                .take(if unit_costs { 5 } else { 3 })
                .all(|solver| solved(solver) == 3),
            "{ran:?}"
        );
        assert_eq!(ran.code, 0);
    }
}

#[test]
fn rows_are_sorted_and_say_why_a_solver_was_skipped() {
    let folder =
        Folder::new().with("a,b", case("safe/sample-2.in")).with("no", case("safe/sample-3.in"));
    let words = "compare safe a,b no --solvers bfs,dijkstra,retrograde --repeat 3";
    let rows = folder.engine(&format!("{words} --format json"), "").json();
    let column = |name| rows.iter().map(|row| row[name].clone()).take(4).collect::<Vec<Value>>();
    assert_eq!(column("status"), ["solved", "solved", "unsupported", "unsolvable"]);
    assert_eq!(column("input"), ["a,b", "a,b", "a,b", "no"]);
    assert!(rows[0]["stats"]["seconds"].as_f64() <= rows[1]["stats"]["seconds"].as_f64());
    let table = folder.engine(words, "").answer();
    assert!(
        table.contains("best") && table.contains("skipped: solver `bfs` needs moves of equal cost")
    );
    let csv = folder.engine(&format!("{words} --format csv"), "").answer();
    assert!(
        csv.starts_with("input,instance,solver,")
            && csv.contains("\n\"a,b\",1,dijkstra,dense,solved,61,")
    );
    assert!(folder.engine(&format!("{words} --format markdown"), "").answer().contains("|---"));
}

#[test]
fn a_solver_at_a_limit_is_a_row_like_any_other() {
    let folder = Folder::new().with("in", "8 6 7\n2 5 4\n3 0 1");
    let ran = folder.engine(
        "compare sliding-tiles in --solvers bfs,a-star --state-limit 60000 --format json",
        "",
    );
    let rows = ran.json();
    assert_eq!(
        [&rows[0]["solver"], &rows[0]["status"], &rows[1]["status"]],
        ["a-star", "solved", "limit"]
    );
    assert_eq!((ran.code, rows[0]["cost"].as_u64()), (0, Some(31)));
}

#[test]
fn a_disagreement_exits_1() {
    let folder = Folder::new().with("s.toml", crate::specs::OVERESTIMATE).with("in", "");
    let ran = folder.engine("compare s.toml in --solvers dijkstra,a-star", "");
    assert!(ran.code == 1 && ran.err.contains("cost 2") && ran.err.contains("cost 5"), "{ran:?}");
}

#[test]
fn in_csv_numbers_stay_numbers_and_text_is_no_formula() {
    let spec = "state.x = { in = '0..=3', start = 0 }\ngoal.when = 'x == 3'
        action.go = { if = 'x < 3', do = 'x += 1', gain = -2 }";
    let folder = Folder::new().with("s.toml", spec).with("=1+1", "");
    let csv = folder.engine("compare s.toml =1+1 --solvers dynamic --format csv", "").answer();
    assert!(csv.contains("\n'=1+1,") && csv.contains(",-6,"), "{csv}");
}

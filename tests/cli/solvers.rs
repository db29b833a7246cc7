//! Scores, resources, large games and answers with a proved gap.

use serde_json::{Value, json};

use crate::{Folder, engine};

/// The 8-puzzle's hardest board, whose optimum is 31.
const BOARD: &str = "8 6 7\n2 5 4\n3 0 1";

/// Each item is taken or left. Room is a resource, and the values that are left bound the gain.
const KNAPSACK: &str = r#"
[let]
sizes  = "[5, 4, 6, 3, 2]"
values = "[10, 40, 30, 50, 5]"

[state]
item = { in = "0..=5", start = 0 }
room = { in = "0..=10", start = 10, better = "more" }

[action.take]
if   = "item < 5 and sizes[item] <= room"
do   = "room -= sizes[item]; item += 1"
gain = "values[item]"

[action.leave]
if = "item < 5"
do = "item += 1"

[goal]
when      = "item == 5"
heuristic = "sum(values[i] for i in 0..<5 if i >= item)"
"#;

const RING: &str = r#"
[state]
at = { in = "0..=2", start = 0 }

[action.turn]
do   = "at = (at + 1) % 3"
gain = "at * 2 - 1"

[goal]
when = "at == 2"
"#;

/// Take one or two of ten; whoever takes the last wins.
const TAKING: &str = r#"
[state]
left = { in = "0..=10", start = 10 }

[action.take]
for = "k in 1..=2 if k <= left"
do  = "left -= k"

[game]
lost = "left == 0"
"#;

fn fields<const N: usize>(row: &Value, names: [&str; N]) -> Value {
    names.iter().map(|name| row[name].clone()).collect()
}

fn with(spec: &str) -> Folder {
    Folder::new().with("s.toml", spec).with("in", "")
}

#[test]
fn every_command_takes_a_spec_that_maximises() {
    let folder = with(KNAPSACK).with("right", "95").with("wrong", "90");
    let row = &folder.engine("run s.toml in --adapter json", "").json()[0];
    assert_eq!(
        fields(row, ["status", "score", "cost", "move_gains"]),
        json!(["solved", 95, null, [0, 40, 0, 50, 5]])
    );
    let rows = folder.engine("compare s.toml in --format json", "").json();
    assert_eq!(rows.iter().filter(|row| row["score"] == 95).count(), 5, "{rows:?}");
    assert_eq!(folder.engine("check s.toml in right", "").code, 0);
    assert_eq!(folder.engine("check s.toml in wrong", "").code, 1);
    assert!(folder.engine("show s.toml in", "").answer().contains("Score 95 in 5 moves"));
    assert!(folder.engine("audit s.toml in", "").answer().contains("pairs of states"));
    let stopped = folder.engine("run s.toml in --state-limit 1", "");
    assert_eq!((stopped.code, stopped.out.trim()), (3, "state limit reached: upper bound 135"));
    folder.engine("run s.toml in --solver bfs", "").refused(&["cannot maximise"]);
}

#[test]
fn a_false_claim_of_dominance_is_caught() {
    let folder = with(&KNAPSACK.replace("\"more\"", "\"less\""));
    let audit = folder.engine("audit s.toml in", "");
    assert!(audit.code == 1 && audit.out.contains("is said to dominate"), "{audit:?}");
}

#[test]
fn a_cycle_that_gains_is_an_answer() {
    let folder = with(RING);
    assert_eq!(folder.engine("run s.toml in", "").answer().trim(), "unbounded");
    let row = &folder.engine("run s.toml in --adapter json", "").json()[0];
    assert_eq!(fields(row, ["status", "score"]), json!(["unbounded", null]));
    assert!(folder.engine("run s.toml in --adapter moves", "").err.contains("unbounded"));
    assert_eq!(folder.engine("compare s.toml in", "").code, 0);
}

#[test]
fn alpha_beta_gives_what_retrograde_gives() {
    let rows = with(TAKING)
        .engine("compare s.toml in --solvers retrograde,alpha-beta --format json", "")
        .json();
    let results: Vec<_> = rows.iter().map(|row| fields(row, ["value", "plies"])).collect();
    assert_eq!(results, [json!(["win", 7]), json!(["win", 7])]);
}

#[test]
fn a_weighted_answer_says_that_it_is_not_proved() {
    for solver in ["a-star", "ida-star"] {
        let words = format!("run sliding-tiles --solver {solver} --weight 2");
        let ran = engine(&format!("{words} --adapter json"), BOARD);
        let row = &ran.json()[0];
        let (cost, bound) = (row["cost"].as_u64().unwrap(), row["lower_bound"].as_u64().unwrap());
        assert_eq!((ran.code, &row["status"]), (0, &json!("bounded")));
        assert!(bound <= 31 && 31 <= cost && cost <= 2 * bound, "{row}");
        assert_eq!(row["moves"].as_array().unwrap().len() as u64, cost);
        let told = format!("cost {cost} is not proved optimal: lower bound {bound}");
        assert!(engine(&words, BOARD).err.contains(&told));
        assert!(engine(&words.replace("run", "show"), BOARD).answer().contains(&told));
    }
    let auto = engine("run sliding-tiles --solver auto --weight 2", BOARD);
    assert!(auto.out.starts_with("31 ") && auto.err.contains("takes no weight"), "{auto:?}");
    engine("run sliding-tiles --weight 0.5", BOARD).refused(&["at least 1"]);
}

#[test]
fn beam_search_gives_its_best_at_a_limit_and_check_never_settles() {
    let folder = Folder::new().with("in", BOARD);
    let ran =
        folder.engine("run sliding-tiles in --solver beam --state-limit 2000 --adapter json", "");
    let row = &ran.json()[0];
    assert_eq!((ran.code, fields(row, ["status", "limit"])), (3, json!(["bounded", "state"])));
    assert!(row["lower_bound"].as_u64() <= Some(31) && row["cost"].as_u64() >= Some(31));
    let best = folder.engine("run sliding-tiles in --solver beam", "").answer();
    let rough = folder.engine("run sliding-tiles in --weight 9", "").out;
    assert!(best.starts_with("31 ") && !rough.starts_with("31 "));
    let folder = folder.with("best", best).with("rough", rough);
    assert_eq!(folder.engine("check sliding-tiles in best --weight 9", "").code, 0);
    assert_eq!(folder.engine("check sliding-tiles in rough --weight 9", "").code, 1);
}

#[test]
fn a_solution_held_at_a_limit_stands_beside_the_bound() {
    let spec = "state.at = { in = '0..=999', start = 0 }
        action.step = { if = 'at < 999', do = 'at += 1' }
        action.leap = { if = 'at == 0', do = 'at = 999', cost = 5000 }
        goal.when = 'at == 999'";
    let words = "run s.toml in --solver bidirectional --state-limit 100 --adapter json";
    let ran = with(spec).engine(words, "");
    let row = &ran.json()[0];
    assert_eq!(
        (ran.code, fields(row, ["status", "cost", "limit"])),
        (3, json!(["bounded", 5000, "state"]))
    );
    assert!(row["lower_bound"].as_u64().unwrap() <= 999);
}

#[test]
fn compare_sweeps_weights_and_holds_bounds_against_optima() {
    let folder = Folder::new().with("in", BOARD);
    let words = "compare sliding-tiles in --solvers a-star,bfs --weights 1,2,4";
    let rows = folder.engine(&format!("{words} --format json"), "").json();
    let rows: Vec<_> = rows.iter().map(|row| fields(row, ["weight", "status"])).collect();
    assert_eq!(
        rows[1..],
        [json!([1.0, "solved"]), json!([2.0, "bounded"]), json!([4.0, "bounded"])]
    );
    let table = folder.engine(&format!("{words} --html page.html"), "").answer();
    assert!(table.contains("a-star x2") && table.contains("gap "), "{table}");
    assert!(folder.read("page.html").contains("<th>gap</th>"));

    // A ceiling that is too low is caught, though the answer is only bounded.
    let low = with(&KNAPSACK.replace("sum(values[i] for", "sum(1 for"));
    let ran = low.engine("compare s.toml in --solvers dynamic,a-star --weights 2", "");
    assert!(ran.code == 2 && ran.err.contains("can be gained"), "{ran:?}");
}

#[test]
fn a_case_with_nothing_to_search_refuses_no_solver() {
    let spec = "cases.input = 'n = int(0..=9)'
        state.fuel = { in = '0..=n', start = 'n', better = 'more' }
        action.burn = { if = 'fuel > 0', do = 'fuel -= 1' }
        goal.when = 'fuel >= 0'";
    assert_eq!(with(spec).engine("run s.toml --solver pareto", "3 0").answer(), "0\n0\n");
    let plain = with(&spec.replace(", better = 'more'", "").replace(">= 0", "<= n / 2"));
    assert_eq!(plain.engine("run s.toml --solver a-star", "3 0").answer(), "2\n0\n");
}

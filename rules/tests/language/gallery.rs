use statewave::puzzle::Params;
use statewave::{Problem, Search, Solver, Store};
use statewave_rules::Rules;

use crate::{Case, gallery, run, run_tests, shipped};

fn layers(spec: &str, input: &str) -> Vec<u64> {
    Search::new().explore(&Case::new(&shipped(spec), input).unwrap().model).unwrap().layers
}

#[test]
fn every_spec_passes_its_tests() {
    for spec in gallery() {
        assert!(spec.starts_with("# ") && spec.contains("\ntitle = "), "{spec}");
        assert!(run_tests(&spec) > 0);
    }
}

/// OEIS A007664.
#[test]
fn four_peg_hanoi() {
    for (discs, moves) in (1..).zip([1, 3, 5, 9, 13, 17, 25, 33, 41, 49]) {
        assert_eq!(run(&shipped("hanoi"), &format!("{discs} 4")), moves.to_string());
    }
}

/// OEIS A092113.
#[test]
fn pancakes_by_flips() {
    assert_eq!(layers("pancakes", "7  1 2 3 4 5 6 7"), [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]);
    let eight = [1, 7, 42, 251, 1191, 4281, 10561, 15011, 8520, 455];
    assert_eq!(layers("pancakes", "8  1 2 3 4 5 6 7 8"), eight);
}

/// OEIS A079873, as far as a test has time for.
#[test]
fn lights_out_by_presses() {
    let case = Case::new(&shipped("lights-out"), &".....\n".repeat(5)).unwrap();
    let layers = Search::new().cost_limit(7).explore(&case.model).unwrap().layers;
    assert_eq!(layers[..8], [1, 25, 300, 2300, 12650, 53130, 176176, 467104]);
}

#[test]
fn every_solver_and_store_agrees() {
    let input = "###########\n#@ $    . #\n#  $ ##   #\n#     .   #\n###########";
    let solvers = [
        Solver::Bfs,
        Solver::Dijkstra,
        Solver::MultiSource,
        Solver::Retrograde,
        Solver::AStar,
        Solver::IdaStar,
    ];
    for solver in solvers {
        for store in [Store::Dense, Store::Packed, Store::Hashed, Store::Hashbrown] {
            let search = Search::new().solver(solver).store(store);
            let case = Case::with(&shipped("box-pushes"), input, Params::new(), search);
            assert_eq!(crate::outcome(case), "9", "{solver} on {store}");
        }
    }
}

#[test]
fn costs_are_bounded_by_the_rules() {
    let costs = |spec, input| Case::new(&shipped(spec), input).unwrap().model.costs();
    assert_eq!(costs("hanoi", "3 3"), 1..=1);
    assert_eq!(costs("turning-maze", "S.E"), 1..=1000);
    assert_eq!(costs("bridge-and-torch", "3  2 5 9"), 2..=9);
}

#[test]
fn the_schema_covers_the_keys() {
    let described =
        Rules::schema().filter(|(_, it)| serde_json::json!(it)["description"].is_string());
    assert!(described.map(|(key, _)| key).eq(Rules::keys()));
}

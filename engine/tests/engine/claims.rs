//! A false heuristic gives an error or the true optimum, never a wrong one.

use fastrand::Rng;
use statewave::{Cost, Error, Search, Solver, closures};

use crate::graph::Graph;
use crate::path_solvers;

#[test]
fn on_a_small_instance_no_false_heuristic_gives_a_wrong_optimum() {
    let mut caught = 0;
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let mut graph = Graph { twins: Vec::new(), reversible: true, ..Graph::random(rng, 12) };
        let most = graph.costs.1 * 4;
        graph.estimates.fill_with(|| (rng.u8(..8) > 0).then(|| rng.u64(..=most)));
        for solver in path_solvers() {
            match Search::new().solver(solver).keep_path(seed % 2 == 0).solve(&graph) {
                Ok(report) => {
                    let cost = report.into_solution().unwrap().map(|best| best.cost());
                    assert_eq!(cost, graph.optimum(), "seed {seed}, {solver}");
                }
                Err(Error::Model(why)) => {
                    assert!(why.contains("heuristic") && why.contains("state"), "{why}");
                    caught += 1;
                }
                Err(error) => assert!(matches!(error, Error::Unsupported(_)), "{error}"),
            }
        }
    }
    assert!(caught > 300, "{caught}");
}

#[test]
fn a_bound_on_scores_that_is_too_low_is_caught() {
    let edges = [(0, 1, 1), (1, 3, 9), (0, 2, 3), (2, 3, 1)];
    let graph = Graph {
        worths: vec![0; 4],
        estimates: [10, 0, 1, 0].map(Some).into(),
        ..Graph::new(4, &edges, &[0], &[3])
    };
    for solver in [Solver::Auto, Solver::DepthFirst, Solver::Beam] {
        let error = Search::new().solver(solver).solve(&graph).unwrap_err().to_string();
        assert!(error.ends_with("state: 1\nits estimate is 0, but 9 can be gained"), "{error}");
    }
}

#[test]
fn a_large_search_catches_an_estimate_that_its_own_solution_refutes() {
    const END: u32 = 100_000;
    let line = closures::problem([0], 1..=2, |&at: &u32| [(at + 1, 1)], |&at| at == END);
    let line = line.with_heuristic(|&at| if at == 70_000 { Cost::from(END) } else { 0 });
    for path in [true, false] {
        let error = Search::new().keep_path(path).solve(&line).unwrap_err().to_string();
        assert!(
            error.ends_with("70000\nits estimate is 100000, but a goal is 30000 away"),
            "{error}"
        );
    }
}

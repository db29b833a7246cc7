//! What other search tools have got wrong.

use std::hash::{Hash, Hasher};

use statewave::{Cost, Dense, Error, Moves, Problem, Search, Solver, Store};

use crate::graph::Graph;
use crate::searches;

/// The result of every solver that takes the graph, on every store, reversible or not.
fn results(graph: &Graph) -> Vec<Result<Option<Cost>, Error>> {
    let graphs = [graph.clone(), Graph { reversible: false, ..graph.clone() }];
    let solve = |graph: &Graph, search: Search| {
        let solution = search.solve(graph)?.into_solution()?;
        Ok(solution.inspect(|solution| graph.replay(solution)).map(|solution| solution.cost()))
    };
    let all =
        graphs.iter().flat_map(|graph| searches().map(move |(_, search)| solve(graph, search)));
    let results: Vec<_> =
        all.filter(|result| !matches!(result, Err(Error::Unsupported(_)))).collect();
    assert!(results.len() >= 60);
    results
}

fn all_give(graph: &Graph, expected: Option<Cost>) {
    results(graph).into_iter().for_each(|result| assert_eq!(result.unwrap(), expected));
}

#[test]
fn degenerate_problems_have_answers() {
    all_give(&Graph::new(1, &[], &[0], &[0]), Some(0));
    all_give(&Graph::new(2, &[], &[0], &[1]), None);
    all_give(&Graph::new(2, &[(0, 1, 1)], &[], &[1]), None);
    all_give(&Graph::new(2, &[(0, 1, 1)], &[0, 0, 0], &[1]), Some(1));
    all_give(&Graph::new(0, &[], &[], &[]), None);
}

#[test]
fn the_path_begins_at_the_start_used_and_names_the_cheaper_move() {
    all_give(
        &Graph::new(4, &[(0, 1, 2), (1, 3, 2), (2, 3, 9), (2, 3, 3), (2, 3, 5)], &[0, 2], &[3]),
        Some(3),
    );
}

#[test]
fn free_cycles_end() {
    let edges = [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 2, 1), (2, 3, 0), (3, 2, 0), (3, 4, 0)];
    all_give(&Graph::new(5, &edges, &[0], &[4]), Some(1));
}

#[test]
fn a_solver_that_does_not_fit_names_one_that_does() {
    let graph = Graph::new(3, &[(0, 2, 2), (0, 1, 0), (1, 2, 1)], &[0], &[2]);
    for solver in [Solver::Bfs, Solver::ZeroOne] {
        let error = Search::new().solver(solver).solve(&graph).unwrap_err();
        assert!(
            matches!(&error, Error::Unsupported(why) if why.ends_with("use `dijkstra`")),
            "{error}"
        );
    }
    for result in results(&Graph { costs: (1, 1), ..graph }) {
        assert!(matches!(result, Err(Error::Model(why)) if why.contains("`dijkstra`")));
    }
}

#[test]
fn costs_overflow_only_where_the_optimum_does() {
    const DEAR: Cost = Cost::MAX / 2 + 1;
    all_give(
        &Graph::new(4, &[(0, 3, 1), (0, 1, 1), (1, 2, DEAR), (2, 3, DEAR)], &[0], &[3]),
        Some(1),
    );
    for result in results(&Graph::new(3, &[(0, 1, DEAR), (1, 2, DEAR)], &[0], &[2])) {
        assert!(matches!(result, Err(Error::Overflow)), "{result:?}");
    }
    all_give(
        &Graph::new(3, &[(0, 1, DEAR), (1, 2, DEAR), (0, 2, DEAR + 9)], &[0], &[2]),
        Some(DEAR + 9),
    );
}

#[test]
fn an_inconsistent_heuristic_still_gives_the_optimum() {
    let graph =
        Graph::new(4, &[(0, 1, 3), (1, 2, 3), (2, 3, 3), (0, 2, 8), (0, 3, 10)], &[0], &[3]);
    all_give(&Graph { estimates: [9, 6, 0, 0].map(Some).to_vec(), ..graph }, Some(9));
}

#[test]
fn a_corridor_of_a_million_steps_needs_no_stack() {
    const STEPS: u32 = 1_000_000;
    let edges: Vec<_> =
        (0..STEPS).flat_map(|node| [(node, node + 1, 1), (node + 1, node, 1)]).collect();
    let graph = Graph { undoable: true, ..Graph::new(STEPS as usize + 1, &edges, &[0], &[STEPS]) };
    let walk = || {
        for (solver, &store) in crate::path_solvers().zip(Store::ALL.iter().cycle()) {
            let solution =
                Search::new().solver(solver).store(store).solve(&graph).unwrap().into_solution();
            assert_eq!(solution.unwrap().unwrap().moves().len(), STEPS as usize);
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, walk).unwrap();
    });
}

/// A number in a heap cell, which hashes to nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Unhashed(Box<u64>);

impl Hash for Unhashed {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// From 1 to 100 by adding one and doubling, with ranks that are too few.
struct Doubling;

impl Problem for Doubling {
    type State = Unhashed;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Unhashed> {
        [Unhashed(Box::new(1))]
    }

    fn is_goal(&self, state: &Unhashed) -> bool {
        *state.0 == 100
    }

    fn successors(&self, state: &Unhashed, out: &mut impl Moves<Unhashed, ()>) {
        if *state.0 < 200 {
            out.push_with((), 1, |next| *next.0 += 1);
            out.push((), 1, Unhashed(Box::new(*state.0 * 2)));
        }
    }

    fn as_dense(&self) -> Option<impl Dense<Unhashed>> {
        Some(self)
    }
}

impl Dense<Unhashed> for Doubling {
    fn bound(&self) -> u64 {
        10
    }

    fn rank(&self, state: &Unhashed) -> u64 {
        *state.0
    }

    fn unrank(&self, rank: u64) -> Unhashed {
        Unhashed(Box::new(rank))
    }
}

const UNINFORMED: [Solver; 5] =
    [Solver::Bfs, Solver::ZeroOne, Solver::Dijkstra, Solver::MultiSource, Solver::Retrograde];

#[test]
fn a_constant_hash_is_only_slower() {
    for (solver, store) in
        UNINFORMED.into_iter().flat_map(|s| [(s, Store::Hashed), (s, Store::Hashbrown)])
    {
        let solution =
            Search::new().solver(solver).store(store).solve(&Doubling).unwrap().into_solution();
        assert_eq!(solution.unwrap().unwrap().cost(), 8);
    }
}

#[test]
fn a_rank_beyond_the_bound_is_an_error() {
    for (solver, store) in
        UNINFORMED.into_iter().flat_map(|s| [(s, Store::Dense), (s, Store::Packed)])
    {
        let error = Search::new().solver(solver).store(store).solve(&Doubling).unwrap_err();
        assert!(error.to_string().contains("`Dense::bound` is 10"), "{error}");
    }
}

#[test]
fn a_missing_ability_is_named() {
    for (solver, ability) in
        [(Solver::AStar, "as_heuristic"), (Solver::Bidirectional, "as_reversible")]
    {
        let error = Search::new().solver(solver).solve(&Doubling).unwrap_err().to_string();
        assert!(error.contains(ability) && error.ends_with("use `bfs`"), "{error}");
    }
}

use std::cell::Cell;
use std::rc::Rc;

use fastrand::Rng;
use ordered_float::OrderedFloat;
use statewave::closures::{self, astar, bfs, dijkstra, reach, reach_by_steps};
use statewave::{Cost, Error, Search, Solver};

use crate::graph::Graph;

/// The cost of a path, by the cheapest of parallel moves. It panics if a move does not exist.
fn price(graph: &Graph, path: &[u32]) -> Cost {
    let cheapest = |pair: &[u32]| {
        let moves = graph.out[pair[0] as usize].iter().filter(|mv| mv.0 == pair[1]);
        moves.map(|mv| mv.1).min().unwrap()
    };
    path.windows(2).map(cheapest).sum()
}

fn at_unit_costs(graph: &Graph) -> Graph {
    let mut unit = graph.clone();
    unit.out.iter_mut().flatten().for_each(|mv| mv.1 = 1);
    unit
}

#[test]
fn one_call_agrees_with_petgraph() {
    for seed in 0..1500 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 400);
        let (Some(start), unit) = (graph.starts.first(), at_unit_costs(&graph)) else { continue };
        let optimum = |graph: &Graph| {
            let distances = graph.distances_from(&[*start]);
            graph.goals.iter().filter_map(|&goal| distances[goal as usize]).min()
        };
        let moves = |&node: &u32| graph.out[node as usize].clone();
        let is_goal = |node: &u32| graph.goals.contains(node);
        let estimate = |&node: &u32| graph.estimates[node as usize].unwrap_or(1 << 60);
        let by_steps = bfs(start, |node| moves(node).into_iter().map(|mv| mv.0), is_goal);
        let real = |node: &u32| moves(node).into_iter().map(|(to, c)| (to, OrderedFloat(c as f64)));
        for (graph, found) in [
            (&unit, by_steps.map(|path| (path.clone(), path.len() as Cost - 1))),
            (&graph, dijkstra(start, moves, is_goal)),
            (&graph, dijkstra(start, real, is_goal).map(|(path, cost)| (path, cost.0 as Cost))),
            (&graph, astar(start, moves, estimate, is_goal)),
        ] {
            assert_eq!(found.as_ref().map(|found| found.1), optimum(graph), "seed {seed}");
            let Some((path, cost)) = found else { continue };
            assert!(path[0] == *start && is_goal(&path[path.len() - 1]));
            assert_eq!(price(graph, &path), cost, "seed {seed}");
        }
    }
}

#[test]
fn the_lazy_search_gives_each_state_once_in_order_of_cost() {
    for seed in 0..400 {
        // A few graphs are large enough for batches, and for the index to grow often.
        let nodes = if seed % 20 == 0 { 80_000 } else { 600 };
        let graph = Graph::random(&mut Rng::with_seed(seed), nodes);
        let moves = |&node: &u32| graph.out[node as usize].iter().copied();
        let mut by_cost = reach(graph.starts.clone(), moves);
        let mut by_steps = reach_by_steps(graph.starts.clone(), |node| moves(node).map(|mv| mv.0));
        let priced = Vec::from_iter(by_cost.by_ref());
        let counted = Vec::from_iter(by_steps.by_ref().map(|(node, steps)| (node, steps as Cost)));
        let unit = at_unit_costs(&graph);
        let paths: [&dyn Fn(&u32) -> _; 2] =
            [&|to| by_cost.path_to(to), &|to| by_steps.path_to(to)];
        for (graph, mut given, path_to) in [(&graph, priced, paths[0]), (&unit, counted, paths[1])]
        {
            assert!(given.is_sorted_by_key(|state| state.1), "seed {seed}");
            given.sort_unstable();
            let distances = graph.nodes().zip(graph.distances_from(&graph.starts));
            let expected = distances.clone().filter_map(|(node, cost)| Some((node, cost?)));
            assert_eq!(given, Vec::from_iter(expected), "seed {seed}");
            for (node, cost) in distances.take(600) {
                let path = path_to(&node);
                assert_eq!(path.as_ref().map(|path| price(graph, path)), cost);
                assert!(path.is_none_or(|p| graph.starts.contains(&p[0]) && p.ends_with(&[node])));
            }
        }
    }
}

#[test]
fn nothing_is_expanded_or_promised_before_its_turn() {
    let calls = Cell::new(0);
    let mut search = reach([0u32], |&number| {
        calls.set(calls.get() + 1);
        [(number + 1, 1), (number + 2, 5)]
    });
    assert_eq!((search.next(), calls.get()), (Some((0, 0)), 0));
    assert_eq!((search.next(), calls.get()), (Some((1, 1)), 1));
    // It has been seen at a cost of 5, which is not its least.
    assert_eq!((search.cost_to(&2), search.path_to(&2)), (None, None));
    let is_even = |number: &u32| number.is_multiple_of(2);
    assert_eq!(search.find_path(is_even), Some((vec![0, 1, 2], 2)));
    assert_eq!(search.find_path(is_even), Some((vec![0, 1, 2, 3, 4], 4)));
}

#[test]
fn states_may_borrow_or_share_and_closures_may_mutate() {
    let (text, mut calls) = (String::from("abcabc"), 0);
    let path = bfs(
        &text.as_str(),
        |&word| {
            calls += 1;
            [&word[1..], &word[..word.len() - 1]]
        },
        |word| word.len() == 5,
    );
    assert_eq!((path, calls), (Some(vec!["abcabc", "bcabc"]), 1));
    let longer = |word: &Rc<str>| ["a", "bb"].map(|end| (format!("{word}{end}").into(), end.len()));
    assert_eq!(dijkstra(&Rc::from(""), longer, |word| &**word == "abba").unwrap().1, 4);
}

#[test]
fn a_sum_that_wraps_round_is_no_bargain() {
    let moves = |&node: &u8| {
        let moves: &[_] = [&[(1, 200), (2, 250)][..], &[(2, 100)], &[]][usize::from(node)];
        moves.iter().map(|&(to, cost)| (to, std::num::Wrapping::<u8>(cost)))
    };
    assert_eq!(dijkstra(&0, moves, |&node| node == 2).unwrap().0, [0, 2]);
}

#[test]
fn a_problem_of_closures_runs_on_every_solver_that_fits() {
    for seed in 0..100 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 60);
        let moves = |&node: &u32| graph.out[node as usize].iter().copied();
        let is_goal = |node: &u32| graph.goals.contains(node);
        let problem = closures::problem(graph.starts.clone(), 0..=Cost::MAX, moves, is_goal)
            .with_heuristic(|&node| graph.estimates[node as usize].unwrap_or(0));
        assert_eq!(Search::new().audit(&problem, 100).unwrap().violation, None);
        for solver in [Solver::Auto, Solver::Dijkstra, Solver::AStar, Solver::Retrograde] {
            let found = Search::new().solver(solver).solve(&problem).unwrap();
            let found = found.into_solution().unwrap().inspect(|solution| graph.replay(solution));
            assert_eq!(found.map(|solution| solution.cost()), graph.optimum(), "seed {seed}");
        }
    }
    let untrue = closures::problem([0], 1..=2, |&number| [(number + 1, 3)], |&number| number == 2);
    assert!(matches!(Search::new().solve(&untrue), Err(Error::Model(_))));
}

#[test]
fn a_search_gives_the_same_answer_on_either_side_of_being_small() {
    for seed in 0..300 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 3000);
        let moves = |&node: &u32| graph.out[node as usize].iter().copied();
        let (costs, is_goal) = (graph.costs.0..=graph.costs.1, |at: &u32| graph.goals.contains(at));
        let blind = closures::problem(graph.starts.clone(), costs, moves, is_goal);
        let guided = blind.clone().with_heuristic(|&at| graph.estimates[at as usize].unwrap_or(0));
        for report in [Search::new().solve(&blind), Search::new().solve(&guided)] {
            let found = report.unwrap().into_solution().unwrap().inspect(|it| graph.replay(it));
            assert_eq!(found.map(|solution| solution.cost()), graph.optimum(), "seed {seed}");
        }
    }
}

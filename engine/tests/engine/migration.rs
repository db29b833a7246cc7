//! Each row of the table "Coming from `pathfinding`" in `docs/library.md`, against that crate.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use pathfinding::prelude as theirs;
use statewave::closures::{self, reach, reach_by_steps};
use statewave::{Cost, Problem, Search, Solutions, Solver};

use crate::graph::Graph;

fn paths<P: Problem<State = u32>>(
    solutions: Solutions<'_, P>,
    most: usize,
) -> Vec<(Vec<u32>, Cost)> {
    solutions.take(most).map(Result::unwrap).map(|it| (it.states().to_vec(), it.cost())).collect()
}

#[test]
fn every_row_gives_what_the_crate_gives() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let pairs = BTreeSet::from_iter((0..25).map(|_| (rng.u32(..10), rng.u32(..10))));
        let edges = Vec::from_iter(pairs.into_iter().map(|(from, to)| (from, to, rng.u64(1..4))));
        let graph = Graph::new(10, &edges, &[0], &[9]);
        let moves = |&at: &u32| graph.out[at as usize].clone();
        let steps = |at: &u32| moves(at).into_iter().map(|(to, _)| to);
        let back = |&at: &u32| graph.into[at as usize].clone();
        let (is_goal, zero) = (|&at: &u32| at == 9, |_: &u32| 0);
        let cost = |found: Option<(Vec<u32>, Cost)>| found.map(|(_, cost)| cost);
        let by = |solver| {
            let found = Search::new().solver(solver).solve(&graph).unwrap().into_solution();
            found.unwrap().map(|best| best.cost())
        };

        assert_eq!(closures::bfs(&0, steps, is_goal), theirs::bfs(&0, steps, is_goal));
        let least = cost(theirs::dijkstra(&0, moves, is_goal));
        assert_eq!(cost(closures::dijkstra(&0, moves, is_goal)), least);
        let ours = cost(closures::astar(&0, moves, zero, is_goal));
        assert_eq!(ours, cost(theirs::astar(&0, moves, zero, is_goal)));
        assert_eq!(ours, cost(theirs::fringe(&0, moves, zero, is_goal)));
        assert_eq!(by(Solver::IdaStar), cost(theirs::idastar(&0, moves, zero, is_goal)));
        assert_eq!(
            by(Solver::Bidirectional),
            cost(theirs::dijkstra_bidirectional(&0, &9, moves, back))
        );
        assert_eq!(least.is_some(), theirs::dfs(0, steps, is_goal).is_some());
        let fewest = closures::bfs(&0, steps, is_goal).map(|path| path.len());
        assert_eq!(fewest, theirs::iddfs(0, steps, is_goal).map(|path| path.len()));

        let from_two = reach_by_steps([0, 1], steps).find_path(is_goal).map(|(path, _)| path.len());
        let starts = pathfinding::NodeRefs::from_iter([&0, &1]);
        assert_eq!(from_two, theirs::bfs(starts, steps, is_goal).map(|path| path.len()));
        let reached = Vec::from_iter(reach_by_steps([0], steps).map(|(state, _)| state));
        assert_eq!(reached, Vec::from_iter(theirs::bfs_reach(0, steps)));
        assert_eq!(BTreeSet::from_iter(reached), theirs::dfs_reach(0, steps).collect());

        let lazily = theirs::dijkstra_reach(&0, moves).map(|item| (item.node, item.total_cost));
        assert_eq!(BTreeSet::from_iter(reach([0], moves)), lazily.collect());
        let (all, mut search) = (theirs::dijkstra_all(&0, moves), reach([0], moves));
        let costs = HashMap::from_iter(search.by_ref().skip(1));
        assert_eq!(
            costs,
            all.iter().map(|(&to, &(_, cost))| (to, cost)).collect::<HashMap<_, _>>()
        );
        for to in all.keys() {
            let (ours, theirs) = (search.path_to(to).unwrap(), theirs::build_path(to, &all));
            assert_eq!((ours.first(), ours.last()), (theirs.first(), theirs.last()));
        }
        let (partial, end) = theirs::dijkstra_partial(&0, moves, is_goal);
        assert_eq!(cost(reach([0], moves).find_path(is_goal)), end.map(|end| partial[&end].1));

        let search = Search::new();
        let bag = theirs::astar_bag_collect(&0, moves, zero, is_goal).map(|(paths, _)| paths);
        let ours = paths(search.optimal_solutions(&graph), usize::MAX).into_iter();
        assert_eq!(BTreeSet::from_iter(ours.map(|it| it.0)), bag.into_iter().flatten().collect());
        let costs = |paths: Vec<(_, Cost)>| Vec::from_iter(paths.into_iter().map(|it| it.1));
        assert_eq!(
            costs(paths(search.solutions(&graph), 4)),
            costs(theirs::yen(&0, moves, is_goal, 4))
        );
        let onward = |&at: &u32| steps(&at).filter(move |&to| to > at);
        let free = closures::problem([0], 0..=0, |at| onward(at).map(|to| (to, 0)), is_goal);
        let ways = search.optimal(&free).unwrap().ways.to_u64();
        assert_eq!(ways, Some(theirs::count_paths(0, onward, is_goal) as u64));
    }
}

#[test]
fn breadth_first_search_stops_at_a_goal_among_endless_successors() {
    let multiples = |&number: &u64| (2..).map(move |factor| number * factor);
    assert_eq!(closures::bfs(&3, multiples, |&at| at == 300_000), Some(vec![3, 300_000]));
    // The next successor after the goal would overflow.
    let powers = |_: &u8| (1..).map(|power| 2u8.strict_pow(power));
    assert_eq!(closures::bfs(&1, powers, |&at| at == 128), Some(vec![1, 128]));
    let mut search = reach_by_steps([3], multiples);
    assert_eq!(search.find_path(|&at| at > 10), Some((vec![3, 12], 1)));
    assert_eq!(search.next(), Some((15, 1)));
}

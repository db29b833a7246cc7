use fastrand::Rng;
use statewave::{Cost, Error, Limit, Outcome, Search, Solver, closures, list_moves};

use crate::graph::Graph;
use crate::stores;

/// A cost, a start, and the moves from it.
type Path = (Cost, u32, Vec<usize>);

/// Every path to a first goal that repeats no node, cheapest first.
fn brute_force(graph: &Graph) -> Vec<Path> {
    fn extend(graph: &Graph, nodes: &mut Vec<u32>, path: Path, all: &mut Vec<Path>) {
        let last = nodes[nodes.len() - 1];
        if graph.goals.contains(&last) {
            return all.push(path);
        }
        for (mv, &(to, cost)) in graph.out[last as usize].iter().enumerate() {
            if !nodes.contains(&to) {
                nodes.push(to);
                extend(graph, nodes, (path.0 + cost, path.1, [&path.2[..], &[mv]].concat()), all);
                nodes.pop();
            }
        }
    }
    let mut all = Vec::new();
    for start in graph.nodes().filter(|node| graph.starts.contains(node)) {
        extend(graph, &mut vec![start], (0, start, Vec::new()), &mut all);
    }
    all.sort();
    all
}

#[test]
fn listings_agree_with_brute_force() {
    let mut longest = 0;
    for seed in 0..1500 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 14);
        let all = brute_force(&graph);
        let optimal = Vec::from_iter(all.iter().take_while(|path| path.0 == all[0].0).cloned());
        let search = stores().nth(seed as usize % 4).unwrap();
        for search in [search.clone(), search.solver(Solver::Dijkstra)] {
            for (listing, expected) in
                [(search.solutions(&graph), &all), (search.optimal_solutions(&graph), &optimal)]
            {
                let solutions = listing.map(Result::unwrap).inspect(|found| graph.replay(found));
                let mut paths = Vec::from_iter(
                    solutions.map(|it| (it.cost(), it.states()[0], it.moves().into())),
                );
                assert!(paths.is_sorted_by_key(|path: &Path| path.0), "seed {seed}");
                paths.sort();
                assert_eq!(&paths, expected, "seed {seed}");
            }
        }
        longest = longest.max(all.len());
    }
    assert!(longest > 50, "{longest}");
}

#[test]
fn free_moves_that_lead_nowhere_are_not_walked_every_way() {
    // Thirty rooms, all joined for nothing, whose one way to the goal is back through the start.
    let rooms = (0..30).flat_map(|from| (0..30).map(move |to| (from, to, 0)));
    let graph = Graph::new(31, &Vec::from_iter(rooms.chain([(0, 30, 1)])), &[0], &[30]);
    assert_eq!(Search::new().optimal_solutions(&graph).count(), 1);
    assert_eq!(Search::new().solutions(&graph).count(), 1);
}

#[test]
fn listings_are_lazy_in_an_infinite_space_and_heed_limits() {
    let sides = |&(x, y): &(i32, i32)| [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)];
    let to = |goal| closures::problem_by_steps([(0, 0)], sides, move |&place| place == goal);
    let search = Search::new().state_limit(100_000);
    // There are about 10^23 of these.
    assert_eq!(search.optimal_solutions(&to((40, 40))).take(500).flatten().count(), 500);
    // With the step back, each of these closes a polygon: there are 1, 2 and 7 of 4, 6 and 8 sides.
    let (near, mut counts) = (to((1, 0)), [0; 8]);
    let mut listing = search.clone().cost_limit(7).solutions(&near);
    let stop = listing.find_map(|found| found.map(|it| counts[it.cost() as usize] += 1).err());
    assert_eq!(counts, [0, 1, 0, 2, 0, 6, 0, 28]);
    assert!(matches!(stop, Some(Error::Stopped(stop)) if stop.limit == Limit::Cost));
    assert!(listing.next().is_none());
    let far = to((4000, 0));
    let stop = search.solutions(&far).next();
    assert!(matches!(stop, Some(Err(Error::Stopped(stop))) if stop.limit == Limit::States));
}

#[test]
fn a_cost_that_does_not_fit_is_an_error_after_those_that_do() {
    let graph = Graph::new(3, &[(0, 2, 5), (0, 1, 1 << 63), (1, 2, 1 << 63)], &[0], &[2]);
    let found = Vec::from_iter(Search::new().solutions(&graph).map(|it| it.map(|it| it.cost())));
    assert!(matches!(found[..], [Ok(5), Err(Error::Overflow)]), "{found:?}");
}

#[test]
fn fields_and_tables_list_their_states_and_best_moves() {
    for seed in 0..200 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 40);
        let graph = Graph { reversible: true, twins: Vec::new(), ..graph };
        let (from_starts, to_goals) =
            (graph.distances_from(&graph.starts), graph.distances_to_goals());
        let bound = graph.costs.1 * 2;
        let known = |distances: &[Option<Cost>], bound| -> Vec<_> {
            let pairs = graph.nodes().filter_map(|node| Some((node, distances[node as usize]?)));
            pairs.filter(|pair| pair.1 <= bound).collect()
        };
        let sorted = |pairs: &mut dyn Iterator<Item = (u32, Cost)>| {
            let mut pairs = Vec::from_iter(pairs);
            pairs.sort_unstable();
            pairs
        };
        for search in stores() {
            let (field, table) = (search.field(&graph, 2).unwrap(), search.table(&graph).unwrap());
            assert_eq!(sorted(&mut field.distances(&graph)), known(&from_starts, Cost::MAX));
            assert_eq!(sorted(&mut field.within(&graph, bound)), known(&from_starts, bound));
            assert_eq!(sorted(&mut table.distances(&graph).unwrap()), known(&to_goals, Cost::MAX));
            assert_eq!(sorted(&mut table.within(&graph, bound).unwrap()), known(&to_goals, bound));
            for node in graph.nodes().filter(|node| !graph.goals.contains(node)) {
                let moves = list_moves(&graph, &node).unwrap().into_iter();
                assert!(moves.clone().map(|mv| (mv.2, mv.1)).eq(graph.out[node as usize].clone()));
                let best = moves.filter(|&(_, cost, to)| {
                    to_goals[to as usize]
                        .is_some_and(|it| Some(it + cost) == to_goals[node as usize])
                });
                let best = Vec::from_iter(best.map(|(mv, _, to)| (mv, to)));
                assert_eq!(table.best_moves(&graph, &node).unwrap(), best);
            }
        }
    }
}

#[test]
fn a_games_table_lists_its_outcomes_and_best_moves() {
    // Take one, two or three of ten matches: whoever faces a multiple of four loses.
    let takes = (1..=10u32).flat_map(|left| (1..=left.min(3)).map(move |n| (left, left - n, 1)));
    let game = Graph::new(11, &Vec::from_iter(takes), &[10], &[0]);
    let game = Graph { play: vec![(Outcome::loss(0), None); 11], ..game };
    let table = Search::new().table(&game).unwrap();
    let mut outcomes = Vec::from_iter(table.outcomes(&game).unwrap());
    outcomes.sort_by_key(|state| state.0);
    let outcome = |left: u32| match left % 4 {
        0 => (left, Outcome::loss(left / 2)),
        _ => (left, Outcome::win(left / 4 * 2 + 1)),
    };
    assert_eq!(outcomes, Vec::from_iter((0..=10).map(outcome)));
    assert_eq!(table.best_moves(&game, &10).unwrap(), [(1, 8)]);
    assert_eq!(table.best_moves(&game, &8).unwrap().len(), 3);
    assert!(matches!(Search::new().solutions(&game).next(), Some(Err(Error::Unsupported(_)))));
}

#[test]
fn a_listing_tells_of_a_free_cycle_just_where_the_count_is_unbounded() {
    let mut cycles = 0;
    for seed in 0..1500 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 8);
        let mut listing = Search::new().optimal_solutions(&graph);
        let listed = listing.by_ref().count() as u64;
        let ways = Search::new().optimal(&graph).unwrap().ways;
        assert_eq!(ways.to_u64(), (!listing.has_free_cycle()).then_some(listed), "seed {seed}");
        cycles += u32::from(ways.is_unbounded());
    }
    assert!(cycles > 20, "{cycles}");
}

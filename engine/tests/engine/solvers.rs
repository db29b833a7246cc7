use fastrand::Rng;
use statewave::{Error, Limit, Search, Solver, Status};

use crate::graph::Graph;
use crate::{searches, stores};

fn fits(solver: Solver, graph: &Graph) -> bool {
    match solver {
        Solver::Bfs => graph.costs.0 == graph.costs.1,
        Solver::ZeroOne => graph.costs.1 <= 1,
        Solver::Bidirectional => graph.reversible,
        _ => true,
    }
}

#[test]
fn every_solver_on_every_store_agrees_with_petgraph() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let is_small = seed % 4 != 0;
        let graph = Graph::random(&mut rng, if is_small { 12 } else { 400 });
        let optimum = graph.optimum();
        // IDA* walks every simple path, which only a small graph allows.
        for (solver, search) in
            searches().filter(|(solver, _)| is_small || *solver != Solver::IdaStar)
        {
            let (path, search) = (rng.u8(..4) != 0, search.symmetry(rng.bool()));
            match search.clone().keep_path(path).solve(&graph) {
                Err(Error::Unsupported(_)) if !fits(solver, &graph) => {}
                result => {
                    assert!(fits(solver, &graph));
                    let solution = result.and_then(|report| report.into_solution());
                    let solution =
                        solution.unwrap_or_else(|error| panic!("{error}: seed {seed}, {search:?}"));
                    assert_eq!(
                        solution.as_ref().map(|s| s.cost()),
                        optimum,
                        "seed {seed}, {search:?}"
                    );
                    solution.iter().filter(|_| path).for_each(|solution| graph.replay(solution));
                }
            }
        }
    }
}

#[test]
fn a_limit_never_changes_an_answer_or_proves_too_much() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let graph = Graph::random(&mut rng, 12);
        let optimum = graph.optimum();
        let cost_limit = optimum.unwrap_or(3).saturating_add_signed(rng.i64(-2..=1));
        for (_, search) in searches().filter(|(solver, _)| fits(*solver, &graph)) {
            let by_cost = rng.bool();
            let search = if by_cost {
                search.cost_limit(cost_limit)
            } else {
                search.state_limit(rng.u64(..8))
            };
            match search.solve(&graph).unwrap().status {
                Status::Solved(solution) => {
                    assert_eq!(Some(solution.cost()), optimum, "seed {seed}, {search:?}");
                    assert!(!by_cost || solution.cost() <= cost_limit, "seed {seed}, {search:?}");
                }
                Status::Stopped(stop) => {
                    assert!(
                        optimum.is_none_or(|cost| stop.lower_bound <= cost),
                        "seed {seed}, {search:?}"
                    );
                    assert_eq!(stop.limit, if by_cost { Limit::Cost } else { Limit::States });
                    assert!(!by_cost || stop.lower_bound > cost_limit, "seed {seed}, {search:?}");
                }
                Status::Bounded(found) => {
                    graph.replay(&found.solution);
                    let range = found.lower_bound..=found.solution.cost();
                    assert!(range.contains(&optimum.unwrap()), "seed {seed}, {search:?}");
                    assert_eq!((found.limit, by_cost), (Some(Limit::States), false));
                }
                _ => assert_eq!(optimum, None, "seed {seed}, {search:?}"),
            }
        }
    }
}

#[test]
fn a_table_holds_every_distance_and_admits_what_it_lacks() {
    for seed in 0..400 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 60);
        let (distances, reached) =
            (graph.distances_to_goals(), graph.distances_from(&graph.starts));
        for search in stores() {
            let table = search.symmetry(false).table(&graph).unwrap();
            for node in graph.nodes() {
                match table.distance(&graph, &node) {
                    Ok(distance) => assert_eq!(distance, distances[node as usize], "seed {seed}"),
                    Err(Error::NotCovered(_)) => {
                        assert!(!graph.reversible && !graph.starts.contains(&node))
                    }
                    Err(error) => panic!("{error}"),
                }
                if !graph.reversible && reached[node as usize].is_none() {
                    assert!(table.distance(&graph, &node).is_err());
                }
            }
        }
    }
}

#[test]
fn a_field_holds_the_nearest_distinct_sources() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let mut graph = Graph::random(&mut rng, 50);
        graph.starts = (0..6).map(|_| rng.u32(graph.nodes())).collect();
        let from: Vec<_> =
            graph.starts.iter().map(|&start| graph.distances_from(&[start])).collect();
        for (search, k) in stores().zip(0..) {
            let field = search.field(&graph, k).unwrap();
            for node in graph.nodes() {
                let mut expected: Vec<_> =
                    from.iter().filter_map(|distances| distances[node as usize]).collect();
                expected.sort_unstable();
                expected.truncate(k as usize);
                let nearest: Vec<_> = field.nearest(&graph, &node).collect();
                assert_eq!(
                    nearest.iter().map(|label| label.1).collect::<Vec<_>>(),
                    expected,
                    "seed {seed}"
                );
                for (source, distance) in nearest {
                    assert_eq!(from[source as usize][node as usize], Some(distance));
                    let path = field.path(&graph, source, &node).unwrap();
                    let cheapest = |pair: &[u32]| {
                        graph.out[pair[0] as usize]
                            .iter()
                            .filter(|mv| mv.0 == pair[1])
                            .map(|mv| mv.1)
                            .min()
                            .unwrap()
                    };
                    assert_eq!(
                        (path[0], path[path.len() - 1]),
                        (graph.starts[source as usize], node)
                    );
                    assert_eq!(path.windows(2).map(cheapest).sum::<u64>(), distance);
                }
            }
        }
    }
}

#[test]
fn the_nearest_goals_come_in_order() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let mut graph = Graph::random(&mut rng, 300);
        graph.goals = graph.nodes().filter(|_| rng.u8(..8) == 0).collect();
        let distances = graph.distances_from(&graph.starts);
        let mut expected: Vec<_> =
            graph.goals.iter().filter_map(|&goal| distances[goal as usize]).collect();
        expected.sort_unstable();
        expected.truncate(3);
        for search in stores() {
            let goals = search.nearest_goals(&graph, 3).unwrap();
            assert_eq!(
                goals.iter().map(|goal| goal.1).collect::<Vec<_>>(),
                expected,
                "seed {seed}"
            );
            assert!(goals.iter().all(|&(goal, cost)| distances[goal as usize] == Some(cost)));
        }
    }
}

#[test]
fn auto_keeps_a_star_only_while_it_makes_quick_progress() {
    const NODES: u32 = 5000;
    let edges: Vec<_> = (1..NODES).map(|node| (node / 2, node, 1)).collect();
    let blind = Graph::new(NODES as usize, &edges, &[1], &[NODES - 1, NODES - 900, 4000]);
    let informed = Graph { estimates: blind.distances_to_goals(), ..blind.clone() };
    for (graph, solver) in [(informed, Solver::AStar), (blind, Solver::Bfs)] {
        let report = Search::new().solve(&graph).unwrap();
        assert_eq!(report.stats.solver, solver);
        assert_eq!(
            report.into_solution().unwrap().map(|solution| solution.cost()),
            graph.optimum()
        );
    }
}

#[test]
fn a_watcher_sees_every_expansion() {
    let graph = Graph::new(4, &[(0, 1, 1), (1, 2, 1), (2, 3, 1)], &[0], &[3]);
    for (_, search) in searches() {
        let mut seen = 0;
        let report = search.solve_watching(&graph, |_| seen += 1).unwrap();
        assert_eq!(seen, report.stats.expanded);
    }
    assert_eq!(Search::new().solve(&graph).unwrap().stats.solver, Solver::Bfs);
}

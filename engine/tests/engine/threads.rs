//! Spaces wide enough for their batches to be shared between threads.

use fastrand::Rng;
use statewave::{Outcome, Search, Solver, Stats};

use crate::graph::Graph;
use crate::stores;

fn wide(undoable: bool) -> Graph {
    const NODES: u32 = 60_000;
    let mut rng = Rng::with_seed(7);
    let mut edges: Vec<_> =
        (0..NODES * 3).map(|_| (rng.u32(..NODES), rng.u32(..NODES), 1)).collect();
    if undoable {
        edges.extend(edges.clone().into_iter().map(|(from, to, cost)| (to, from, cost)));
    }
    let graph = Graph::new(NODES as usize, &edges, &[0], &[]);
    let distances = graph.distances_from(&[0]);
    let farthest = graph.nodes().max_by_key(|&node| distances[node as usize]).unwrap();
    Graph { undoable, goals: vec![farthest], ..graph }
}

fn counts(stats: &Stats) -> [u64; 3] {
    [stats.expanded, stats.generated, stats.stored]
}

#[test]
fn paths_layers_and_counts_do_not_depend_on_threads() {
    for graph in [wide(false), wide(true)] {
        let optimum = graph.optimum();
        for search in stores().skip(1) {
            let results = |threads| {
                let search = search.clone().threads(threads);
                let solved = [Solver::Bfs, Solver::Retrograde].map(|solver| {
                    let report = search.clone().solver(solver).solve(&graph).unwrap();
                    let (counts, solution) =
                        (counts(&report.stats), report.into_solution().unwrap().unwrap());
                    assert_eq!(Some(solution.cost()), optimum);
                    (counts, solution.states().to_vec())
                });
                let explored = search.explore(&graph).unwrap();
                (solved, counts(&explored.stats), explored.layers, explored.deepest)
            };
            assert_eq!(results(1), results(3));
        }
    }
}

#[test]
fn game_values_do_not_depend_on_threads() {
    let mut game = wide(false);
    game.goals = (1..200).collect();
    game.goals.extend(
        game.nodes()
            .filter(|&node| game.out[node as usize].is_empty())
            .take(300)
            .collect::<Vec<_>>(),
    );
    game.play = vec![(Outcome::loss(0), None); game.out.len()];
    let values = |search: Search| {
        let table = search.table(&game).unwrap();
        (
            counts(table.stats()),
            game.nodes().map(|node| table.outcome(&game, &node).unwrap()).collect::<Vec<_>>(),
        )
    };
    for search in stores().skip(1).take(2) {
        assert!(values(search.clone().threads(1)) == values(search.threads(4)));
    }
}

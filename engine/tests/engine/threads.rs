//! Spaces wide enough for their batches to be shared between threads.

use fastrand::Rng;
use statewave::{Cost, Heuristic, Moves, Outcome, Problem, Search, Solver, Stats};

use crate::graph::Graph;
use crate::stores;

/// Its widest layers are sorted into shards, and a narrow tail follows them.
pub fn wide(undoable: bool) -> Graph {
    const NODES: u32 = 100_000;
    let mut rng = Rng::with_seed(7);
    let mut edges: Vec<_> =
        (0..NODES * 3).map(|_| (rng.u32(..NODES), rng.u32(..NODES), 1)).collect();
    edges.extend((NODES - 1..NODES + 40).map(|node| (node, node + 1, 1)));
    edges.push((edges[edges.len() / 2].1, NODES, 1));
    if undoable {
        edges.extend(edges.clone().into_iter().map(|(from, to, cost)| (to, from, cost)));
    }
    let graph = Graph::new(NODES as usize + 41, &edges, &[0], &[]);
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
        let mut layers = vec![0; optimum.unwrap() as usize + 1];
        graph
            .distances_from(&[0])
            .into_iter()
            .flatten()
            .for_each(|depth| layers[depth as usize] += 1);
        assert!(layers.iter().filter(|&&width| width > 1 << 14).count() > 1, "{layers:?}");
        for search in stores().skip(1) {
            let results = |threads| {
                let search = search.clone().threads(threads);
                let solved = [Solver::Bfs, Solver::Retrograde].map(|solver| {
                    let report = search.clone().solver(solver).solve(&graph).unwrap();
                    let (counts, solution) =
                        (counts(&report.stats), report.into_solution().unwrap().unwrap());
                    assert_eq!(Some(solution.cost()), optimum);
                    graph.replay(&solution);
                    (counts, solution.states().to_vec())
                });
                let explored = search.explore(&graph).unwrap();
                assert_eq!(explored.layers, layers);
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

/// Walks from the root of a ternary tree, in which one node in a thousand also leads back up.
struct Tree {
    depth: u32,
    goals: Vec<u64>,
}

impl Problem for Tree {
    type State = u64;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [1]
    }

    fn is_goal(&self, node: &u64) -> bool {
        self.goals.contains(node)
    }

    fn successors(&self, &node: &u64, out: &mut impl Moves<u64, ()>) {
        if node.ilog(3) < self.depth {
            (0..3).for_each(|child| out.push((), 1, node * 3 + child));
        }
        if node % 1000 == 999 {
            out.push((), 1, node / 27);
        }
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<u64>> {
        Some(self)
    }
}

impl Heuristic<u64> for Tree {
    fn estimate(&self, _: &u64) -> Option<Cost> {
        Some(0)
    }
}

#[test]
fn large_rounds_of_ida_star_do_not_depend_on_threads_and_end_on_cycles() {
    let first = 3u64.pow(12);
    for (goals, optimum) in
        [(vec![first + 300_000, first + 310_000, first * 3], Some(12)), (vec![], None)]
    {
        let tree = Tree { depth: if goals.is_empty() { 11 } else { 13 }, goals };
        let result = |threads| {
            let report =
                Search::new().solver(Solver::IdaStar).threads(threads).solve(&tree).unwrap();
            let (counts, solution) = (counts(&report.stats), report.into_solution().unwrap());
            assert_eq!(solution.as_ref().map(|it| it.cost()), optimum);
            (counts, solution.map(|it| it.states().to_vec()))
        };
        assert_eq!(result(1), result(3));
    }
}

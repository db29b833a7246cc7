use std::collections::BTreeSet;

use fastrand::Rng;
use statewave::{Cost, Search};

use crate::graph::Graph;
use crate::stores;

#[test]
fn layers_and_hardest_states_agree_with_petgraph() {
    for seed in 0..400 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 600);
        let mut unit = graph.clone();
        unit.out.iter_mut().flatten().for_each(|mv| mv.1 = 1);
        let (depths, distances) = (unit.distances_from(&graph.starts), graph.distances_to_goals());
        let reached: Vec<_> = graph
            .nodes()
            .map(|node| node as usize)
            .filter(|&node| depths[node].is_some())
            .collect();
        let mut layers =
            vec![0; depths.iter().flatten().max().map_or(0, |&depth| depth as usize + 1)];
        depths.iter().flatten().for_each(|&depth| layers[depth as usize] += 1);
        let greatest = reached.iter().filter_map(|&node| distances[node]).max();
        let count =
            |distance| reached.iter().filter(|&&node| distances[node] == distance).count() as u64;
        for search in stores() {
            let explored = search.explore(&graph).unwrap();
            assert_eq!(explored.layers, layers, "seed {seed}");
            assert_eq!(
                explored.stats.generated,
                reached.iter().map(|&node| graph.out[node].len() as u64).sum()
            );
            assert!(
                explored
                    .deepest
                    .iter()
                    .all(|&node| depths[node as usize] == Some(layers.len() as u64 - 1))
            );
            let hardest = search.hardest(&graph).unwrap();
            assert_eq!((hardest.cost, hardest.hopeless), (greatest, count(None)), "seed {seed}");
            assert_eq!(hardest.count, greatest.map_or(0, |_| count(greatest)));
        }
    }
}

/// Every walk of exactly `left` from the end of `path` to its first goal. One that repeats a node
/// makes the count `None`.
fn walks(
    graph: &Graph,
    to_goal: &[Option<Cost>],
    path: &mut Vec<u32>,
    left: Cost,
    on: &mut BTreeSet<u32>,
) -> Option<u64> {
    let node = path[path.len() - 1];
    if to_goal[node as usize] != Some(left) {
        return Some(0);
    }
    on.insert(node);
    if graph.goals.contains(&node) {
        return Some(1);
    }
    if path[..path.len() - 1].contains(&node) {
        return None;
    }
    let mut total = Some(0);
    for &(next, cost) in graph.out[node as usize].iter().filter(|mv| mv.1 <= left) {
        path.push(next);
        total = total.zip(walks(graph, to_goal, path, left - cost, on)).map(|(a, b)| a + b);
        path.pop();
    }
    total
}

#[test]
fn shortest_solutions_agree_with_enumeration() {
    for seed in 0..2000 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 9);
        let (optimum, to_goal, mut on) =
            (graph.optimum(), graph.distances_to_goals(), BTreeSet::new());
        let from = |start| walks(&graph, &to_goal, &mut vec![start], optimum.unwrap_or(0), &mut on);
        let counts: Vec<_> =
            BTreeSet::from_iter(graph.starts.clone()).into_iter().map(from).collect();
        let expected: Option<u64> = counts.into_iter().sum();
        for search in stores() {
            let optimal = search.optimal(&graph).unwrap();
            assert_eq!((optimal.cost, optimal.ways.to_u64()), (optimum, expected), "seed {seed}");
            assert_eq!(optimal.ways.to_string() == "unbounded", expected.is_none());
            assert_eq!(BTreeSet::from_iter(optimal.states), on, "seed {seed}");
        }
    }
}

#[test]
fn a_count_beyond_64_bits_is_exact() {
    let sides =
        |cell: u32| [(cell % 40 < 39).then_some(cell + 1), (cell < 1560).then_some(cell + 40)];
    let pairs =
        (0..1600).flat_map(|cell| sides(cell).into_iter().flatten().map(move |next| (cell, next)));
    let edges: Vec<_> = pairs.flat_map(|(a, b)| [(a, b, 1), (b, a, 1)]).collect();
    let ways = Search::new().optimal(&Graph::new(1600, &edges, &[0], &[1599])).unwrap().ways;
    let choose = (1..=39u128).fold(1, |product, k| product * (39 + k) / k);
    assert_eq!(ways.to_string(), choose.to_string());
}

#[cfg(feature = "graph")]
#[test]
fn the_exported_graph_marks_the_solution_and_its_components() {
    let edges = [(0, 1, 1), (1, 0, 1), (1, 2, 5), (1, 2, 2), (2, 3, 1)];
    let graph = Search::new().graph(&Graph::new(5, &edges, &[0], &[2])).unwrap();
    assert_eq!(graph.components(), [2, 1, 1]);
    let dot = graph.dot();
    assert_eq!(dot.matches("color=red").count(), 5);
    assert!(dot.contains("1 -> 2 [ label=\"2\" cost=2 color=red"), "{dot}");
    assert_eq!(graph.graphml().matches("<edge ").count(), 5);
}

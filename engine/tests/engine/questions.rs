//! Answers for every state, greatest steps, and what all the best paths share.

use std::ops::RangeInclusive;

use fastrand::Rng;
use statewave::{Amount, Cost, Measure, Moves, Problem, Search, Selecting, Solver};

use crate::graph::Graph;
use crate::stores;

/// A graph whose paths count as their greatest step.
struct Strained<'a>(&'a Graph);

impl Problem for Strained<'_> {
    type State = u32;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.0.starts()
    }
    fn is_goal(&self, node: &u32) -> bool {
        self.0.is_goal(node)
    }
    fn successors(&self, node: &u32, out: &mut impl Moves<u32, usize>) {
        self.0.successors(node, out);
    }
    fn costs(&self) -> RangeInclusive<Cost> {
        self.0.costs()
    }
    fn measure(&self) -> Measure {
        Measure::GreatestStep
    }
    fn as_heuristic(&self) -> Option<impl statewave::Heuristic<u32>> {
        self.0.as_heuristic()
    }
}

/// The graph with only some of its moves.
fn keeping(graph: &Graph, keeps: impl Fn(u32, u32, Cost) -> bool) -> Graph {
    let edges = graph
        .nodes()
        .flat_map(|from| graph.out[from as usize].iter().map(move |&(to, cost)| (from, to, cost)));
    let edges: Vec<_> = edges.filter(|&(from, to, cost)| keeps(from, to, cost)).collect();
    Graph::new(graph.out.len(), &edges, &graph.starts, &graph.goals)
}

/// For each node, the least bound on the steps under which it can be reached.
fn strains(graph: &Graph, starts: &[u32]) -> Vec<Option<Cost>> {
    let mut bounds = Vec::from_iter(graph.out.iter().flatten().map(|edge| edge.1).chain([0]));
    bounds.sort_unstable();
    let under = |&bound| (bound, keeping(graph, |_, _, cost| cost <= bound).distances_from(starts));
    let reached: Vec<_> = bounds.iter().map(under).collect();
    let least = |node: u32| reached.iter().find(|it| it.1[node as usize].is_some()).map(|it| it.0);
    graph.nodes().map(least).collect()
}

#[test]
fn every_state_has_its_cost_and_its_first_nearest_start() {
    let mut rng = Rng::with_seed(1);
    for search in stores().collect::<Vec<_>>().iter().cycle().take(500) {
        let graph = Graph::random(&mut rng, 30);
        let distances = graph.distances_from(&graph.starts);
        let bound = rng
            .choice(distances.iter().flatten().copied().chain([Cost::MAX]).collect::<Vec<_>>())
            .unwrap();
        let from_each: Vec<_> =
            graph.starts.iter().map(|&it| graph.distances_from(&[it])).collect();
        let expected = graph.nodes().zip(&distances).filter_map(|(node, &cost)| {
            let start = from_each.iter().position(|own| own[node as usize] == cost);
            Some((node, cost.filter(|&cost| cost <= bound)?, start))
        });
        let found = search.reachable(&graph, bound, Selecting::Starts).unwrap();
        let mut found: Vec<_> = found.into_iter().map(|it| (it.state, it.cost, it.start)).collect();
        found.sort_unstable();
        assert_eq!(found, Vec::from_iter(expected), "{graph:?}");
        let goals =
            graph.nodes().filter(|it| graph.is_goal(it) && distances[*it as usize].is_some());
        assert_eq!(search.count_goals(&graph).unwrap(), goals.count() as u64, "{graph:?}");
    }
}

#[test]
fn the_greatest_step_is_the_least_bound_that_lets_a_path_through() {
    let (mut rng, search) = (Rng::with_seed(2), Search::new());
    for _ in 0..300 {
        let graph = Graph::random(&mut rng, 16);
        let expected = strains(&graph, &graph.starts);
        let solution = search.solve(&Strained(&graph)).unwrap().into_solution().unwrap();
        let best = graph.goals.iter().filter_map(|&goal| expected[goal as usize]).min();
        assert_eq!(solution.as_ref().map(|it| it.cost()), best, "{graph:?}");
        assert_eq!(solution.map(|it| it.steps().map(|step| step.cost).max().unwrap_or(0)), best);
        let reached = search.reachable(&Strained(&graph), Cost::MAX, Selecting::Starts).unwrap();
        assert_eq!(reached.len(), expected.iter().flatten().count());
        for it in reached {
            let own = strains(&graph, &[graph.starts[it.start.unwrap()]])[it.state as usize];
            assert_eq!([expected[it.state as usize], own], [Some(it.cost); 2], "{graph:?}");
        }
    }
    let line = Graph::new(3, &[(0, 1, 1), (1, 2, 1)], &[0], &[2]);
    for &solver in Solver::ALL {
        let fits = matches!(solver, Solver::Auto | Solver::Dijkstra);
        assert_eq!(search.clone().solver(solver).solve(&Strained(&line)).is_ok(), fits, "{solver}");
    }
    assert!(search.optimal(&Strained(&line)).is_err() && search.table(&Strained(&line)).is_err());
    assert!(search.nearest_goals(&Strained(&line), 1).is_err());
}

#[test]
fn a_state_is_unavoidable_if_the_optimum_is_lost_without_it() {
    let (mut rng, mut inner) = (Rng::with_seed(3), 0);
    for _ in 0..1500 {
        let graph = Graph::random(&mut rng, 12);
        let is_needed = |&node: &u32| {
            let mut without = keeping(&graph, |from, to, _| from != node && to != node);
            without.starts.retain(|&start| start != node);
            without.optimum() != graph.optimum()
        };
        let optimal = Search::new().optimal(&graph).unwrap();
        let mut found: Vec<_> = optimal.unavoidable.iter().map(|&at| optimal.states[at]).collect();
        found.sort_unstable();
        assert_eq!(found, Vec::from_iter(graph.nodes().filter(is_needed)), "{graph:?}");
        inner += usize::from((1..optimal.states.len()).contains(&found.len()));
    }
    assert!(inner > 20, "{inner}");
}

#[test]
fn amounts_show_their_places() {
    let shown = [(150, 2), (-5, 3), (0, 9), (100, 0), (-200, 2)];
    let shown = shown.map(|(units, places)| Amount { units, places }.to_string());
    assert_eq!(shown, ["1.5", "-0.005", "0", "100", "-2"]);
}

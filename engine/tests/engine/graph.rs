//! An explicit graph as a problem, with each ability on a switch.

use std::ops::RangeInclusive;

use fastrand::Rng;
use petgraph::graph::{DiGraph, NodeIndex};
use statewave::{
    Cost, Dense, Gain, Game, Heuristic, Moves, Outcome, Packed, Player, Problem, Reversible,
    Scoring, Solution, Symmetry,
};

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub out: Vec<Vec<(u32, Cost)>>,
    pub into: Vec<Vec<(u32, Cost)>>,
    pub starts: Vec<u32>,
    pub goals: Vec<u32>,
    pub costs: (Cost, Cost),
    pub undoable: bool,
    pub reversible: bool,
    /// The bytes of a packed state, or 0 to pack by rank.
    pub width: usize,
    pub estimates: Vec<Option<Cost>>,
    /// Each node's twin under the symmetry, if there is one.
    pub twins: Vec<u32>,
    /// For a game: each node's outcome if it is a goal, and who moves.
    pub play: Vec<(Outcome, Option<Player>)>,
    /// Whether each position of the game has the next or the last for its image.
    pub has_images: bool,
    /// If it is scored: each node's worth. A move then gains its cost less the `toll`.
    pub worths: Vec<Gain>,
    pub toll: Gain,
}

impl Graph {
    pub fn new(nodes: usize, edges: &[(u32, u32, Cost)], starts: &[u32], goals: &[u32]) -> Self {
        let (mut out, mut into) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
        for &(from, to, cost) in edges {
            out[from as usize].push((to, cost));
            into[to as usize].push((from, cost));
        }
        let costs = || edges.iter().map(|edge| edge.2);
        Self {
            out,
            into,
            starts: starts.to_vec(),
            goals: goals.to_vec(),
            costs: (costs().min().unwrap_or(1), costs().max().unwrap_or(1)),
            reversible: true,
            estimates: vec![Some(0); nodes],
            ..Self::default()
        }
    }

    /// A graph with loops, parallel moves, several starts and goals, perhaps a symmetry with fixed
    /// points, and an admissible heuristic that is far from consistent.
    pub fn random(rng: &mut Rng, most_nodes: u32) -> Self {
        let nodes = rng.u32(1..=most_nodes);
        let ranges = [1..=1, 7..=7, 0..=0, 0..=1, 0..=4, 1..=9, 900..=3000, 0..=1 << 40];
        let costs = rng.choice(ranges).unwrap();
        let paired = if rng.bool() { rng.u32(0..=nodes / 2) * 2 } else { 0 };
        let twin = |node: u32| if node < paired { node ^ 1 } else { node };
        let (undoable, mut edges) = (rng.u8(..3) == 0, Vec::new());
        for _ in 0..rng.u32(0..=nodes * if undoable || paired > 0 { 1 } else { 3 }) {
            let (from, to, cost) = (rng.u32(..nodes), rng.u32(..nodes), rng.u64(costs.clone()));
            edges.push((from, to, cost));
            edges.extend(undoable.then_some((to, from, cost)));
        }
        if paired > 0 {
            edges.extend(
                edges.clone().into_iter().map(|(from, to, cost)| (twin(from), twin(to), cost)),
            );
        }
        let starts: Vec<_> = (0..rng.u8(0..=3)).map(|_| rng.u32(..nodes)).collect();
        let goals =
            (0..rng.u8(0..=2)).map(|_| rng.u32(..nodes)).flat_map(|goal| [goal, twin(goal)]);
        let goals: Vec<_> = goals.collect();
        let mut graph = Self::new(nodes as usize, &edges, &starts, &goals);
        let estimate = |distance: Option<Cost>| match distance {
            Some(distance) => Some(if rng.bool() { distance } else { rng.u64(0..=distance) }),
            None => rng.bool().then(|| rng.u64(..50)),
        };
        graph.estimates = graph.distances_to_goals().into_iter().map(estimate).collect();
        graph.twins = if paired > 0 { (0..nodes).map(twin).collect() } else { Vec::new() };
        Self {
            undoable,
            reversible: rng.bool(),
            width: rng.choice([0, 4, 8, 13]).unwrap(),
            ..graph
        }
    }

    pub fn nodes(&self) -> std::ops::Range<u32> {
        0..self.out.len() as u32
    }

    pub fn distances_from(&self, sources: &[u32]) -> Vec<Option<Cost>> {
        reference(&self.out, sources)
    }

    pub fn distances_to_goals(&self) -> Vec<Option<Cost>> {
        reference(&self.into, &self.goals)
    }

    pub fn optimum(&self) -> Option<Cost> {
        let distances = self.distances_to_goals();
        self.starts.iter().filter_map(|&start| distances[start as usize]).min()
    }

    /// Asserts that a solution's moves are real, and lead from a start to a goal at its cost.
    pub fn replay(&self, solution: &Solution<u32, usize>) {
        let mut node = solution.states()[0];
        assert!(self.starts.contains(&node));
        for step in solution.steps() {
            assert_eq!(*step.from, node);
            assert_eq!(self.out[node as usize][*step.mv], (*step.to, step.cost));
            node = *step.to;
        }
        assert!(self.goals.contains(&node));
        assert_eq!(solution.steps().map(|step| step.cost).sum::<Cost>(), solution.cost());
    }
}

/// Distances by petgraph, from a node added before the sources.
fn reference(moves: &[Vec<(u32, Cost)>], sources: &[u32]) -> Vec<Option<Cost>> {
    let mut graph = DiGraph::<(), Cost>::new();
    let root = (0..=moves.len()).map(|_| graph.add_node(())).last().unwrap();
    graph.extend_with_edges(
        (0..)
            .zip(moves)
            .flat_map(|(from, out)| out.iter().map(move |&(to, cost)| (from, to, cost))),
    );
    graph.extend_with_edges(sources.iter().map(|&source| (root.index() as u32, source, 0)));
    let distances = petgraph::algo::dijkstra(&graph, root, None, |edge| *edge.weight());
    (0..moves.len()).map(|node| distances.get(&NodeIndex::new(node)).copied()).collect()
}

impl Problem for Graph {
    type State = u32;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.starts.iter().copied()
    }

    fn is_goal(&self, node: &u32) -> bool {
        self.goals.contains(node)
    }

    fn successors(&self, &node: &u32, out: &mut impl Moves<u32, usize>) {
        self.out[node as usize]
            .iter()
            .enumerate()
            .for_each(|(mv, &(to, cost))| out.push(mv, cost, to));
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.costs.0..=self.costs.1
    }

    fn is_undoable(&self) -> bool {
        self.undoable
    }

    fn as_dense(&self) -> Option<impl Dense<u32>> {
        Some(self)
    }

    fn as_packed(&self) -> Option<impl Packed<u32>> {
        (self.width > 0).then_some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<u32>> {
        self.reversible.then_some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<u32>> {
        (!self.estimates.is_empty()).then_some(self)
    }

    fn as_symmetry(&self) -> Option<impl Symmetry<u32>> {
        (!self.twins.is_empty()).then_some(self)
    }

    fn as_game(&self) -> Option<impl Game<u32>> {
        (!self.play.is_empty()).then_some(self)
    }

    fn as_scoring(&self) -> Option<impl Scoring<u32, usize>> {
        (!self.worths.is_empty()).then_some(self)
    }
}

impl Dense<u32> for Graph {
    fn bound(&self) -> u64 {
        self.out.len() as u64 * 2
    }

    fn rank(&self, &node: &u32) -> u64 {
        u64::from(node) * 2 + 1
    }

    fn unrank(&self, rank: u64) -> u32 {
        rank as u32 / 2
    }
}

impl Packed<u32> for Graph {
    fn width(&self) -> usize {
        self.width
    }

    fn pack(&self, node: &u32, bytes: &mut [u8]) {
        assert!(bytes.iter().all(|&byte| byte == 0));
        bytes[self.width - 4..].copy_from_slice(&node.to_be_bytes());
    }

    fn unpack(&self, bytes: &[u8], node: &mut u32) {
        *node = u32::from_be_bytes(*bytes.last_chunk().unwrap());
    }
}

impl Reversible<u32> for Graph {
    fn goals(&self) -> impl IntoIterator<Item = u32> {
        self.goals.iter().copied()
    }

    fn predecessors(&self, &node: &u32, out: &mut impl Moves<u32, ()>) {
        self.into[node as usize].iter().for_each(|&(from, cost)| out.push((), cost, from));
    }
}

impl Heuristic<u32> for Graph {
    fn estimate(&self, &node: &u32) -> Option<Cost> {
        self.estimates[node as usize]
    }
}

impl Symmetry<u32> for Graph {
    fn canonicalize(&self, node: &mut u32) {
        *node = self.twins[*node as usize].min(*node);
    }
}

impl Game<u32> for Graph {
    fn outcome(&self, &goal: &u32) -> Outcome {
        self.play[goal as usize].0
    }

    fn turn(&self, &node: &u32) -> Option<Player> {
        self.play[node as usize].1
    }

    fn images(&self, node: &u32) -> Vec<u32> {
        Vec::from_iter(self.has_images.then_some(node ^ 1))
    }
}

impl Scoring<u32, usize> for Graph {
    fn gain(&self, &from: &u32, &mv: &usize, _: &u32) -> Gain {
        self.out[from as usize][mv].1 as Gain - self.toll
    }

    fn worth(&self, &goal: &u32) -> Gain {
        self.worths[goal as usize]
    }
}

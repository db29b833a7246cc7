use std::fmt::Write;

use foldhash::HashSet;

use super::erased::{AnyProblem, AnyState};
use super::sample::Sample;
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::model::Generator;
use crate::solvers::Adjacency;
use crate::text::Markup;
use crate::{Error, Problem, Search, Solver};

/// About what GraphML writes around each label.
const BYTES_OF_MARKUP: u64 = 160;

/// Every reachable state and move, with labels, for other tools to draw.
#[derive(Debug)]
pub struct StateGraph {
    nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
    components: Vec<usize>,
}

#[derive(Debug)]
struct GraphNode {
    label: String,
    is_start: bool,
    is_goal: bool,
    on_solution: bool,
    component: usize,
}

#[derive(Debug)]
struct GraphEdge {
    from: usize,
    to: usize,
    label: String,
    /// In a scored problem, its gain negated.
    cost: i128,
    on_solution: bool,
}

impl Search {
    /// The whole reachable graph, with one optimal solution marked. A gain is given as a negative cost. A cost limit bounds the number
    /// of moves from the starts, as in [`explore`](Self::explore); if that leaves states out, no
    /// solution is marked.
    ///
    /// # Errors
    /// As [`solve`](Self::solve); [`Error::Stopped`] at a limit; [`Error::Unsupported`] if there are
    /// more than [`StateGraph::MOST_STATES`] states or [`StateGraph::MOST_MOVES`] moves.
    pub fn graph<P: Problem>(&self, problem: &P) -> Result<StateGraph, Error> {
        self.graph_any(&AnyProblem::new(problem))
    }

    fn graph_any(&self, problem: &AnyProblem<'_>) -> Result<StateGraph, Error> {
        let (Drawn { mut graph, sample, adjacency, is_whole }, _) =
            self.metered(problem, Solver::Bfs, |meter| draw(problem, meter))?;
        let solution = if is_whole { problem.solution(&self.auxiliary())? } else { Vec::new() };
        for node in solution.iter().filter_map(|state| sample.find(state)) {
            graph.nodes[node].on_solution = true;
        }
        for step in solution.windows(2) {
            let Some((from, to)) = sample.find(&step[0]).zip(sample.find(&step[1])) else {
                continue;
            };
            let moves = adjacency.of(from as u32).map(|(place, _)| place as usize);
            let moves = moves.filter(|&place| graph.edges[place].to == to);
            if let Some(cheapest) = moves.min_by_key(|&place| graph.edges[place].cost) {
                graph.edges[cheapest].on_solution = true;
            }
        }
        // Whoever asks for a graph writes it out next.
        let labels = graph.nodes.iter().map(|node| node.label.len());
        let labels = labels.chain(graph.edges.iter().map(|edge| edge.label.len()));
        self.check_room(labels.map(|label| label as u64 + BYTES_OF_MARKUP).sum())?;
        Ok(graph)
    }
}

struct Drawn {
    graph: StateGraph,
    sample: Sample<AnyState>,
    adjacency: Adjacency,
    is_whole: bool,
}

fn draw(problem: &AnyProblem<'_>, meter: &mut Meter<'_>) -> Result<Drawn, Error> {
    let (mut sample, mut generator) = (Sample::new(), Generator::new(problem));
    let starts: HashSet<_> = problem.starts().into_iter().map(|start| sample.add(start)).collect();
    let (mut nodes, mut edges, mut adjacency) = (Vec::new(), Vec::new(), Adjacency::default());
    let (mut depth, mut layer_end, mut is_whole) = (0, sample.len(), true);
    while let Some(state) = sample.states.get(nodes.len()).cloned() {
        sample.tick(meter)?;
        meter.batch(1)?;
        let from = nodes.len();
        if from == layer_end {
            (depth, layer_end) = (depth + 1, sample.len());
        }
        let (is_start, is_goal) = (starts.contains(&from), problem.is_goal(&state));
        let label = problem.describe(&state);
        nodes.push(GraphNode { label, is_start, is_goal, on_solution: false, component: 0 });
        if !is_goal || problem.as_game().is_none() {
            for (mv, cost, next) in generator.list(&state)? {
                if depth == meter.cost_limit && sample.find(&next).is_none() {
                    is_whole = false;
                    continue;
                }
                let label = problem.label(&state, &mv);
                let cost = problem.as_scoring().map_or(cost.into(), |_| -i128::from(gain_of(cost)));
                let to = sample.add(next);
                adjacency.add(from, to as u32, meter)?;
                edges.push(GraphEdge { from, to, label, cost, on_solution: false });
            }
        }
        let (most_states, most_moves) = (StateGraph::MOST_STATES, StateGraph::MOST_MOVES);
        if sample.len() > most_states || edges.len() > most_moves {
            return Err(Error::Unsupported(format!(
                "the graph is too large to export: the most is {most_states} states and {most_moves} moves"
            )));
        }
    }
    let mut components = Vec::new();
    adjacency.close(nodes.len(), meter)?;
    adjacency.components(meter, &mut |members, _| {
        components.push(members.to_vec());
        Ok(())
    })?;
    components.sort_by_key(|members| std::cmp::Reverse(members.len()));
    for (number, members) in components.iter().enumerate() {
        members.iter().for_each(|&member| nodes[member as usize].component = number);
    }
    let graph = StateGraph { nodes, edges, components: components.iter().map(Vec::len).collect() };
    Ok(Drawn { graph, sample, adjacency, is_whole })
}

impl StateGraph {
    /// The most states in a graph.
    pub const MOST_STATES: usize = 200_000;
    /// The most moves in a graph.
    pub const MOST_MOVES: usize = 2_000_000;

    /// The size of each strongly connected component, largest first.
    pub fn components(&self) -> &[usize] {
        &self.components
    }

    /// The graph in Graphviz's language. Starts are boxes, goals have two borders, and the solution
    /// is red.
    pub fn dot(&self) -> String {
        let marked = |on_solution| if on_solution { " color=red penwidth=3" } else { "" };
        let mut dot = String::from("digraph {\n");
        for (at, node) in self.nodes.iter().enumerate() {
            let shape = if node.is_start { " shape=box" } else { "" };
            let border = if node.is_goal { " peripheries=2" } else { "" };
            let (label, mark) = (Markup::Dot.escape(&node.label), marked(node.on_solution));
            let looks = format_args!("component={}{shape}{border}{mark}", node.component);
            _ = writeln!(dot, r#"    {at} [ label="{label}" {looks} ]"#);
        }
        for GraphEdge { from, to, label, cost, on_solution } in &self.edges {
            let (label, mark) = (Markup::Dot.escape(label), marked(*on_solution));
            _ = writeln!(dot, r#"    {from} -> {to} [ label="{label}" cost={cost}{mark} ]"#);
        }
        dot + "}\n"
    }

    /// The graph as GraphML.
    pub fn graphml(&self) -> String {
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        xml += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
        // Some readers drop a key that is for both nodes and edges.
        let keys = [
            ("label", "node", "label", "string"),
            ("solution", "node", "solution", "boolean"),
            ("start", "node", "start", "boolean"),
            ("goal", "node", "goal", "boolean"),
            ("component", "node", "component", "int"),
            ("edge-label", "edge", "label", "string"),
            ("edge-solution", "edge", "solution", "boolean"),
            ("cost", "edge", "cost", "long"),
        ];
        for (id, of, name, kind) in keys {
            _ = writeln!(
                xml,
                r#"<key id="{id}" for="{of}" attr.name="{name}" attr.type="{kind}"/>"#
            );
        }
        xml += "<graph edgedefault=\"directed\">\n";
        let data = |key: &str, value: &dyn ToString| {
            format!(r#"<data key="{key}">{}</data>"#, Markup::Xml.escape(&value.to_string()))
        };
        for (index, node) in self.nodes.iter().enumerate() {
            let fields = [
                data("label", &node.label),
                data("solution", &node.on_solution),
                data("start", &node.is_start),
                data("goal", &node.is_goal),
                data("component", &node.component),
            ];
            _ = writeln!(xml, r#"<node id="n{index}">{}</node>"#, fields.concat());
        }
        for mv @ GraphEdge { from, to, .. } in &self.edges {
            let fields = [
                data("edge-label", &mv.label),
                data("edge-solution", &mv.on_solution),
                data("cost", &mv.cost),
            ];
            _ = writeln!(
                xml,
                r#"<edge source="n{from}" target="n{to}">{}</edge>"#,
                fields.concat()
            );
        }
        xml + "</graph>\n</graphml>\n"
    }
}

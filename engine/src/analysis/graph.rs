use std::fmt::Write;

use foldhash::HashSet;
use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;

use super::erased::{AnyProblem, AnyState};
use super::sample::Sample;
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::model::Generator;
use crate::text::Markup;
use crate::{Error, Problem, Search, Solver};

/// About what GraphML writes around each label.
const BYTES_OF_MARKUP: u64 = 160;

/// Every reachable state and move, with labels, for other tools to draw.
#[derive(Debug)]
pub struct StateGraph {
    graph: DiGraph<GraphNode, GraphEdge>,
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
        let (Drawn { mut graph, sample, is_whole }, _) =
            self.metered(problem, Solver::Bfs, |meter| draw(problem, meter))?;
        let solution = if is_whole { problem.solution(&self.auxiliary())? } else { Vec::new() };
        let node = |state| sample.find(state).map(NodeIndex::new);
        for index in solution.iter().filter_map(node) {
            graph[index].on_solution = true;
        }
        for step in solution.windows(2) {
            let (Some(from), Some(to)) = (node(&step[0]), node(&step[1])) else { continue };
            if let Some(edge) =
                graph.edges_connecting(from, to).min_by_key(|e| (e.weight().cost, e.id()))
            {
                let edge = edge.id();
                graph[edge].on_solution = true;
            }
        }
        let mut components = petgraph::algo::kosaraju_scc(&graph);
        components.sort_by_key(|members| std::cmp::Reverse(members.len()));
        for (number, members) in components.iter().enumerate() {
            members.iter().for_each(|&member| graph[member].component = number);
        }
        // Whoever asks for a graph writes it out next.
        let labels = graph.node_weights().map(|node| node.label.len());
        let labels = labels.chain(graph.edge_weights().map(|mv| mv.label.len()));
        self.check_room(labels.map(|label| label as u64 + BYTES_OF_MARKUP).sum())?;
        Ok(StateGraph { graph, components: components.iter().map(Vec::len).collect() })
    }
}

struct Drawn {
    graph: DiGraph<GraphNode, GraphEdge>,
    sample: Sample<AnyState>,
    is_whole: bool,
}

fn draw(problem: &AnyProblem<'_>, meter: &mut Meter<'_>) -> Result<Drawn, Error> {
    let (mut sample, mut generator) = (Sample::new(), Generator::new(problem));
    let starts: HashSet<_> = problem.starts().into_iter().map(|start| sample.add(start)).collect();
    let (mut graph, mut moves) = (DiGraph::new(), Vec::new());
    let (mut depth, mut layer_end, mut is_whole) = (0, sample.len(), true);
    while let Some(state) = sample.states.get(graph.node_count()).cloned() {
        sample.tick(meter)?;
        meter.batch(1)?;
        if graph.node_count() == layer_end {
            (depth, layer_end) = (depth + 1, sample.len());
        }
        let (is_start, is_goal) = (starts.contains(&graph.node_count()), problem.is_goal(&state));
        let label = problem.describe(&state);
        let from = graph.add_node(GraphNode {
            label,
            is_start,
            is_goal,
            on_solution: false,
            component: 0,
        });
        if !is_goal || problem.as_game().is_none() {
            for (mv, cost, next) in generator.list(&state)? {
                if depth == meter.cost_limit && sample.find(&next).is_none() {
                    is_whole = false;
                    continue;
                }
                let label = problem.label(&state, &mv);
                let cost = problem.as_scoring().map_or(cost.into(), |_| -i128::from(gain_of(cost)));
                moves.push((
                    from,
                    NodeIndex::new(sample.add(next)),
                    GraphEdge { label, cost, on_solution: false },
                ));
            }
        }
        let (most_states, most_moves) = (StateGraph::MOST_STATES, StateGraph::MOST_MOVES);
        if sample.len() > most_states || moves.len() > most_moves {
            return Err(Error::Unsupported(format!(
                "the graph is too large to export: the most is {most_states} states and {most_moves} moves"
            )));
        }
    }
    moves.into_iter().for_each(|(from, to, mv)| _ = graph.add_edge(from, to, mv));
    Ok(Drawn { graph, sample, is_whole })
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
        let edge = |_, edge: EdgeReference<'_, GraphEdge>| {
            let GraphEdge { label, cost, on_solution } = edge.weight();
            format!("label=\"{}\" cost={cost}{} ", Markup::Dot.escape(label), marked(*on_solution))
        };
        let node = |_, (_, node): (NodeIndex, &GraphNode)| {
            let shape = if node.is_start { " shape=box" } else { "" };
            let border = if node.is_goal { " peripheries=2" } else { "" };
            let (label, mark) = (Markup::Dot.escape(&node.label), marked(node.on_solution));
            format!("label=\"{label}\" component={}{shape}{border}{mark} ", node.component)
        };
        let config = [Config::NodeNoLabel, Config::EdgeNoLabel];
        format!("{:?}", Dot::with_attr_getters(&self.graph, &config, &edge, &node))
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
        for (index, node) in self.graph.node_weights().enumerate() {
            let fields = [
                data("label", &node.label),
                data("solution", &node.on_solution),
                data("start", &node.is_start),
                data("goal", &node.is_goal),
                data("component", &node.component),
            ];
            _ = writeln!(xml, r#"<node id="n{index}">{}</node>"#, fields.concat());
        }
        for edge in self.graph.edge_references() {
            let (from, to, mv) = (edge.source().index(), edge.target().index(), edge.weight());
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

//! The landmark-cut estimate (Helmert and Domshlak, 2009).
//!
//! In the *relaxation* a fact that is once reached holds for ever. A *landmark* is a set of rules of
//! which every solution uses one. Each round finds the dearest chain of needs behind the goal, takes
//! the rules that lead into its free end as a landmark, and moves the least of their costs from all
//! of them to the estimate. It needs no table, and sees what pattern databases miss where many
//! errands share one vehicle, but it takes thousands of times as long for a state.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::HashMap;
use statewave::Cost;
use statewave_task::State;

use crate::analysis::Analysis;
use crate::model::Erased;
use crate::summary::{Effect, Mask, Region, Rule, only};
use crate::work::{Derived, Work, obstacle};

/// The most needs and results of all steps together.
const MOST_LINKS: usize = 1 << 20;
/// Greater costs count as this, so that no sum overflows.
const MOST_COST: Cost = 1 << 42;
const NEVER: Cost = Cost::MAX;

/// A fact, or something that stands for a choice of facts or for the use of a rule.
type Node = u32;

/// Once all its needs are reached, it reaches its results.
struct RelaxedStep {
    needs: Vec<Node>,
    results: Vec<Node>,
    cost: Cost,
}

pub(crate) struct Landmarks {
    analysis: Arc<Analysis>,
    steps: Vec<RelaxedStep>,
    /// For each node, the steps that need it and those that reach it.
    users: Vec<Vec<u32>>,
    makers: Vec<Vec<u32>>,
    /// The node that holds in every state, and that of the goal.
    always: Node,
    goal: Node,
    /// The estimate of the first start, and about the units of work in it.
    first: Option<Cost>,
    pub effort: u64,
}

impl Landmarks {
    pub fn new(analysis: &Arc<Analysis>, work: &mut Work<'_>) -> Derived<Self> {
        let always = analysis.cells.facts() as Node;
        let (goal, (steps, choices, links)) = (always + 1, Default::default());
        let mut relaxation =
            Relaxation { analysis, always, nodes: goal + 1, steps, choices, links };
        for rule in &analysis.rules {
            relaxation.add_rule(rule);
            relaxation.check(rule.size(&analysis.cells), work)?;
        }
        // A state that may meet an error counts as a goal.
        for end in analysis.ends() {
            let needs = relaxation.needs(end);
            relaxation.add(needs, vec![goal], 0);
            relaxation.check(end.masks().len(), work)?;
        }
        let Relaxation { nodes, steps, links, .. } = relaxation;
        work.spend(2 * (links + nodes as usize))?;
        let [mut users, mut makers] = [(); 2].map(|()| vec![Vec::new(); nodes as usize]);
        for (index, step) in (0..).zip(&steps) {
            step.needs.iter().for_each(|&node| users[node as usize].push(index));
            step.results.iter().for_each(|&node| makers[node as usize].push(index));
        }
        let (analysis, start) = (Arc::clone(analysis), analysis.cells.state(&analysis.starts[0]));
        let mut this =
            Self { analysis, steps, users, makers, always, goal, first: None, effort: 0 };
        let mut bench = Bench::default();
        this.first = bench.estimate(&this, &start);
        this.effort = bench.visits / 2;
        work.spend(this.effort as usize).map(|()| this)
    }

    /// A lower bound on the cost from a lawful state to a goal or an error, if it reaches either.
    pub fn estimate(&self, state: &State) -> Option<Cost> {
        thread_local!(static BENCH: RefCell<Bench> = RefCell::default());
        BENCH.with_borrow_mut(|bench| bench.estimate(self, state))
    }

    pub fn describe(&self, model: &Erased<'_>) -> String {
        match self.first.map(|cost| model.amount(cost)) {
            Some(cost) => format!("derived: landmarks, which cost {cost} from the start"),
            None => "derived: landmarks, by which the start is a dead end".to_owned(),
        }
    }
}

/// The steps, while they are being made.
struct Relaxation<'a> {
    analysis: &'a Analysis,
    always: Node,
    nodes: Node,
    steps: Vec<RelaxedStep>,
    /// The node that says that a cell holds one of several numbers.
    choices: HashMap<(usize, Mask), Node>,
    links: usize,
}

impl Relaxation<'_> {
    fn check(&self, units: usize, work: &mut Work<'_>) -> Derived<()> {
        if self.links > MOST_LINKS {
            obstacle("there are too many moves")
        } else {
            work.spend(2 * units)
        }
    }

    fn node(&mut self) -> Node {
        self.nodes += 1;
        self.nodes - 1
    }

    fn fact(&self, cell: usize, number: usize) -> Node {
        (self.analysis.cells[cell].first + number) as Node
    }

    fn add(&mut self, mut needs: Vec<Node>, results: Vec<Node>, cost: Cost) {
        needs.extend(needs.is_empty().then_some(self.always));
        self.links += needs.len() + results.len();
        self.steps.push(RelaxedStep { needs, results, cost: cost.min(MOST_COST) });
    }

    fn needs(&mut self, region: &Region) -> Vec<Node> {
        let need = |(cell, mask): &(usize, Mask)| {
            let key = (*cell, Arc::clone(mask));
            let known = only(mask).map(|number| self.fact(*cell, number));
            known.or_else(|| self.choices.get(&key).copied()).unwrap_or_else(|| {
                let node = self.node();
                mask.ones()
                    .for_each(|number| self.add(vec![self.fact(*cell, number)], vec![node], 0));
                *self.choices.entry(key).or_insert(node)
            })
        };
        region.masks().iter().map(need).collect()
    }

    /// A rule that copies is paid for once, and then copies any number for nothing.
    fn add_rule(&mut self, rule: &Rule) {
        let (mut results, mut used) = (Vec::new(), None);
        for (cell, effect) in &rule.writes {
            match effect {
                Effect::Set(number) => results.push(self.fact(*cell, *number)),
                Effect::Any(mask) => {
                    results.extend(mask.ones().map(|number| self.fact(*cell, number)))
                }
                Effect::Copy(source, table) => {
                    let used = *used.get_or_insert_with(|| self.node());
                    for old in rule.guard.mask(&self.analysis.cells, *source).ones() {
                        self.add(
                            vec![self.fact(*source, old), used],
                            vec![self.fact(*cell, table[old])],
                            0,
                        );
                    }
                }
            }
        }
        results.extend(used);
        let needs = self.needs(&rule.guard);
        self.add(needs, results, rule.cost);
    }
}

/// What a step has come to in one estimate.
#[derive(Clone, Copy)]
struct StepProgress {
    /// Its needs that are not reached yet.
    missing: u32,
    /// Once there are none: the dearest of them.
    dearest: Node,
    /// What the landmarks so far have left of its cost.
    cost: Cost,
    is_cut: bool,
}

/// The room for one estimate.
#[derive(Default)]
struct Bench {
    steps: Vec<StepProgress>,
    /// For each node, the cost of its dearest chain of needs.
    depths: Vec<Cost>,
    open: BinaryHeap<Reverse<(Cost, Node)>>,
    /// The nodes from which the goal follows for nothing, by dearest needs.
    zone: Vec<Node>,
    is_in_zone: Vec<bool>,
    cut: Vec<u32>,
    visits: u64,
}

impl Bench {
    fn estimate(&mut self, graph: &Landmarks, state: &State) -> Option<Cost> {
        self.explore(graph, state);
        let mut estimate = 0;
        loop {
            match self.depths[graph.goal as usize] {
                0 => return Some(estimate),
                NEVER => return None,
                _ => self.find_cut(graph),
            }
            let least = self.cut.iter().map(|&step| self.steps[step as usize].cost).min()?;
            estimate += least;
            self.lower(graph, least);
        }
    }

    /// Finds the depth of each node, and the dearest need of each step.
    fn explore(&mut self, graph: &Landmarks, state: &State) {
        let fresh = |step: &RelaxedStep| StepProgress {
            missing: step.needs.len() as u32,
            dearest: 0,
            cost: step.cost,
            is_cut: false,
        };
        self.steps.clear();
        self.steps.extend(graph.steps.iter().map(fresh));
        self.depths.clear();
        self.depths.resize(graph.users.len(), NEVER);
        self.is_in_zone.resize(graph.users.len(), false);
        let facts =
            graph.analysis.cells.all.iter().map(|cell| (cell.first + cell.get(state)) as Node);
        facts.chain([graph.always]).for_each(|node| self.reach(node, 0));
        while let Some(node) = self.pop(graph) {
            for &index in &graph.users[node as usize] {
                let step = &mut self.steps[index as usize];
                (step.missing, step.dearest) = (step.missing - 1, node);
                if step.missing == 0 {
                    self.apply(graph, index);
                }
            }
        }
    }

    /// Collects the steps that lead into the zone. Unlike the original, it does not ask whether
    /// they can be reached from outside it, which saves most of the time (Lauer and Fickert, 2020).
    fn find_cut(&mut self, graph: &Landmarks) {
        let mut done = 0;
        self.zone.push(graph.goal);
        self.is_in_zone[graph.goal as usize] = true;
        while let Some(&node) = self.zone.get(done) {
            self.visits += graph.makers[node as usize].len() as u64;
            for &index in &graph.makers[node as usize] {
                let step = &mut self.steps[index as usize];
                if step.missing > 0 || step.is_cut {
                    continue;
                } else if step.cost > 0 {
                    step.is_cut = true;
                    self.cut.push(index);
                } else if !std::mem::replace(&mut self.is_in_zone[step.dearest as usize], true) {
                    self.zone.push(step.dearest);
                }
            }
            done += 1;
        }
        self.cut.retain(|&index| {
            let step = &mut self.steps[index as usize];
            step.is_cut = false;
            !self.is_in_zone[step.dearest as usize]
        });
        self.zone.drain(..).for_each(|node| self.is_in_zone[node as usize] = false);
    }

    /// Takes an amount off the costs of the cut, and mends the depths.
    fn lower(&mut self, graph: &Landmarks, amount: Cost) {
        while let Some(index) = self.cut.pop() {
            self.steps[index as usize].cost -= amount;
            self.review(graph, index);
        }
        while let Some(node) = self.pop(graph) {
            for &index in &graph.users[node as usize] {
                let step = self.steps[index as usize];
                if step.dearest == node && step.missing == 0 {
                    self.review(graph, index);
                }
            }
        }
    }

    /// Applies a step whose needs may have got cheaper.
    #[inline(always)]
    fn review(&mut self, graph: &Landmarks, index: u32) {
        let (needs, step) = (&graph.steps[index as usize].needs, &mut self.steps[index as usize]);
        self.visits += needs.len() as u64;
        for &need in needs {
            if self.depths[need as usize] > self.depths[step.dearest as usize] {
                step.dearest = need;
            }
        }
        self.apply(graph, index);
    }

    #[inline(always)]
    fn apply(&mut self, graph: &Landmarks, index: u32) {
        let (results, step) = (&graph.steps[index as usize].results, self.steps[index as usize]);
        let depth = self.depths[step.dearest as usize] + step.cost;
        self.visits += results.len() as u64;
        results.iter().for_each(|&node| self.reach(node, depth));
    }

    #[inline(always)]
    fn reach(&mut self, node: Node, depth: Cost) {
        if depth < self.depths[node as usize] {
            self.depths[node as usize] = depth;
            self.open.push(Reverse((depth, node)));
        }
    }

    /// The open node of the least depth.
    fn pop(&mut self, graph: &Landmarks) -> Option<Node> {
        loop {
            let Reverse((depth, node)) = self.open.pop()?;
            if depth == self.depths[node as usize] {
                self.visits += 8 + graph.users[node as usize].len() as u64;
                return Some(node);
            }
        }
    }
}

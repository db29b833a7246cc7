//! Computing once what is needed several times.
//!
//! Plain arithmetic is hoisted: it runs ahead of the rules or the loop that share it. A loop may
//! take any time, and may give up, so it must not run unless it is needed. It is deferred instead:
//! it becomes a subroutine, which runs at the first use and is skipped at the others.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Emitter, Label};
use crate::compile::bytecode::machine::{Opcode, Register, ZERO};
use crate::compile::graph::{Form, Node, Rule, Step};
use crate::compile::stop::{Lowered, Stop};

/// The most nodes that are looked at for sharing, beside so many for each node there is.
const MOST_VISITS: usize = 1 << 22;
const VISITS_A_NODE: usize = 16;
/// A node is computed ahead of some rules if at least one in so many uses it.
const SHARE: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Subroutine {
    /// Holds 0 until it has been called, and then the place to return to.
    pub link: Register,
    pub entry: usize,
    pub result: Register,
}

impl Emitter<'_> {
    /// Provides for what several of some rules will need.
    pub fn share<'r>(&mut self, rules: impl IntoIterator<Item = &'r Rule>) -> Lowered<()> {
        let groups: Vec<_> = rules.into_iter().map(|rule| roots(rule)).collect();
        self.share_among(&groups)
    }

    /// As [`share`](Self::share), for rules of which only about so many are run for a state.
    pub fn share_among_few<'r>(
        &mut self,
        rules: impl IntoIterator<Item = &'r Rule>,
        run: usize,
    ) -> Lowered<()> {
        let groups: Vec<_> = rules.into_iter().map(|rule| roots(rule)).collect();
        self.hoist(&groups, groups.len().div_ceil((2 * run).clamp(2, SHARE)).max(2))
    }

    pub(super) fn share_among(&mut self, groups: &[Vec<Node>]) -> Lowered<()> {
        self.hoist(groups, groups.len().div_ceil(SHARE).max(2))
    }

    /// Whether it depends on no variable of a loop that is still to be entered.
    fn is_available(&self, node: Node) -> bool {
        self.graph[node].free.iter().all(|variable| self.held.contains_key(variable))
    }

    /// Computes the nodes that at least `least` groups of roots depend on, as far as they can be
    /// computed here, and defers the loops that two depend on. Conditions are left, since a jump on
    /// one costs no more than on its result.
    pub(super) fn hoist(&mut self, groups: &[Vec<Node>], least: usize) -> Lowered<()> {
        let (graph, mut users) = (self.graph, HashMap::<Node, usize>::default());
        let mut picked = HashSet::default();
        for roots in groups {
            let (mut seen, mut pending) = (HashSet::default(), roots.clone());
            while let Some(node) = pending.pop() {
                if self.held.contains_key(&node) || !seen.insert(node) {
                    continue;
                }
                *users.entry(node).or_default() += 1;
                if let Form::Pick(_, options) = &graph[node].form {
                    picked.extend(options.iter().copied());
                }
                if !self.deferred.contains_key(&node) {
                    pending.extend(graph[node].form.operands());
                }
            }
            self.visits += seen.len();
            if self.visits > MOST_VISITS + VISITS_A_NODE * graph.size() {
                return Err(Stop::TooLarge);
            }
        }
        let is_worth_it = |node: Node| match graph[node].form {
            _ if picked.contains(&node) => true,
            Form::Constant(_) | Form::All(_) | Form::Any(_) | Form::Field { most: 1, .. } => false,
            Form::Binary(arith, ..) => arith.negated().is_none(),
            _ => true,
        };
        let mut users: Vec<_> = users.into_iter().collect();
        let (mut waiting, mut loops) = (HashSet::default(), Vec::new());
        // Operands are older than their nodes.
        users.sort_unstable();
        for (node, users) in users {
            let form = &graph[node].form;
            if !self.is_available(node) {
                continue;
            } else if self.deferred.contains_key(&node) {
                waiting.insert(node);
            } else if form.is_loop() || form.operands().iter().any(|part| waiting.contains(part)) {
                waiting.insert(node);
                loops.extend((form.is_loop() && users > 1).then_some(node));
            } else if users >= least && is_worth_it(node) {
                self.value(node)?;
            }
        }
        self.declare(&loops)
    }

    /// Defers the loops, and what is computed from them, that would else run more than once if each
    /// root were computed `times` times.
    pub(super) fn defer(&mut self, roots: &[Node], times: u8) -> Lowered<()> {
        let (graph, mut uses, mut chosen) = (self.graph, BTreeMap::new(), Vec::new());
        let add = |uses: &mut BTreeMap<Node, u8>, nodes: &[Node], times: u8| {
            for &node in nodes.iter().filter(|&&node| graph[node].has_loop) {
                let count = uses.entry(node).or_default();
                *count = count.saturating_add(times);
            }
        };
        add(&mut uses, roots, times);
        while let Some((node, count)) = uses.pop_last() {
            let form = &graph[node].form;
            let times = match form {
                _ if self.held.contains_key(&node) || self.deferred.contains_key(&node) => continue,
                _ if !self.is_available(node) => u8::MAX,
                Form::Result(..) | Form::Assume(..) => count,
                _ => {
                    chosen.extend((count > 1).then_some(node));
                    1
                }
            };
            add(&mut uses, &form.operands(), times);
        }
        chosen.reverse();
        self.declare(&chosen)
    }

    /// Emits a subroutine for each node, oldest first. Their registers stay theirs for the scope.
    fn declare(&mut self, nodes: &[Node]) -> Lowered<()> {
        if nodes.is_empty() {
            return Ok(());
        }
        let (links, end) = (self.allocate(nodes.len())?, Label(vec![self.here()]));
        self.push(Opcode::Declare, [links, ZERO], (ZERO, nodes.len() as i64), 0)?;
        for (link, &node) in (links..).zip(nodes) {
            let (entry, mut result) = (self.here(), ZERO);
            let peak = std::mem::replace(&mut self.peak, self.free);
            self.scoped(|this| this.value(node).map(|register| result = register))?;
            (self.free, self.peak) = (self.peak, self.peak.max(peak));
            self.push(Opcode::Return, [ZERO, link], (ZERO, 0), 0)?;
            self.deferred.insert(node, Subroutine { link, entry, result });
            self.declared.push(node);
        }
        self.place(end);
        Ok(())
    }
}

/// The nodes that some steps use.
pub(super) fn roots(steps: &[Step]) -> Vec<Node> {
    let of_step = |step: &Step| match step {
        Step::Filter(test) | Step::Require(test) => vec![*test],
        Step::Loop(carry, running, body) => {
            let inner = body.iter().flat_map(|rule| roots(rule));
            [carry.first, carry.next, *running].into_iter().chain(inner).collect()
        }
        Step::Move(cost, words) => words.iter().chain([cost]).copied().collect(),
    };
    steps.iter().flat_map(of_step).collect()
}

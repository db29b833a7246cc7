//! Scans of an array as masks and look-ups.
//!
//! `all`, `any`, `first` and `sum` are lowered an element at a time. Elements lie side by side in a
//! word, so tests for constants merge into one masked comparison, and anything else that depends on
//! a few neighbours becomes one look-up by their bits. Tests for one shape in many places, such as
//! the lines of a board, are made in all places at once.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Arith::{Anchors, And, Covers, Eq, Lacks, Meets, Misses, Ne};
use super::{Carry, Form, Graph, Node, Rule, Step, Support, mask_of};

/// The most bits that index a table.
const WINDOW: u32 = 10;
/// The operations that a table must replace: about three tests of elements.
const LIGHTEST: u32 = 9;
/// The most operations that go into filling tables, which is a few milliseconds.
const MOST_FILLING: u64 = 1 << 20;

/// A shape in fewer places than this is tested in each.
const FEWEST_PLACES: u32 = 4;

pub(crate) struct Masking<'g> {
    graph: &'g mut Graph,
    results: HashMap<Node, Node>,
    filling: u64,
}

/// That some bits of a node have some values.
struct BitTest {
    of: Node,
    mask: u64,
    bits: u64,
}

impl<'g> Masking<'g> {
    pub fn new(graph: &'g mut Graph) -> Self {
        Self { graph, results: HashMap::default(), filling: 0 }
    }

    /// A rule that does the same in fewer instructions.
    pub fn rule(&mut self, rule: &[Step]) -> Rule {
        let mut steps = Vec::new();
        for run in rule.chunk_by(|a, b| matches!((a, b), (Step::Filter(_), Step::Filter(_)))) {
            let test = |step: &Step| if let Step::Filter(test) = *step { Some(test) } else { None };
            match &run[0] {
                Step::Filter(_) => {
                    let tests = Vec::from_iter(run.iter().filter_map(test));
                    steps.extend(self.parts(&tests, true).into_iter().map(Step::Filter));
                }
                Step::Require(test) => steps.push(Step::Require(self.node(*test))),
                Step::Loop(carry, running, body) => {
                    let body = body.iter().map(|rule| self.rule(rule)).collect();
                    steps.push(Step::Loop(self.carry(*carry), self.node(*running), body));
                }
                Step::Move(cost, words) => {
                    steps.push(Step::Move(self.node(*cost), self.each(words)))
                }
            }
        }
        steps
    }

    /// A node of the same value that takes fewer instructions.
    pub fn node(&mut self, node: Node) -> Node {
        if self.graph[node].weight < LIGHTEST - 2 {
            return node;
        }
        if let Some(&result) = self.results.get(&node) {
            return result;
        }
        let result = match self.graph[node].form.clone() {
            Form::All(parts) => {
                let parts = self.parts(&parts, true);
                self.graph.all(parts)
            }
            Form::Any(parts) => {
                let parts = self.parts(&parts, false);
                self.graph.any(parts)
            }
            form => self.table(node).or_else(|| self.chain(node)).unwrap_or_else(|| {
                let (form, bounds) = (self.rebuilt(form), self.graph[node].bounds);
                if form == self.graph[node].form { node } else { self.graph.insert(form, bounds) }
            }),
        };
        self.results.insert(node, result);
        result
    }

    fn each(&mut self, nodes: &[Node]) -> Vec<Node> {
        nodes.iter().map(|&node| self.node(node)).collect()
    }

    fn carry(&mut self, carry: Carry) -> Carry {
        Carry { first: self.node(carry.first), next: self.node(carry.next), ..carry }
    }

    fn rebuilt(&mut self, form: Form) -> Form {
        match form {
            Form::Field { of, shift, most } => Form::Field { of: self.node(of), shift, most },
            Form::Put { into, value, shift, mask } => {
                Form::Put { into: self.node(into), value: self.node(value), shift, mask }
            }
            Form::Binary(arith, a, b) => Form::Binary(arith, self.node(a), self.node(b)),
            Form::Lookup(table, index) => Form::Lookup(table, self.node(index)),
            Form::Cell(frame, row, column) => Form::Cell(frame, self.node(row), self.node(column)),
            Form::Select(test, a, b) => Form::Select(self.node(test), self.node(a), self.node(b)),
            Form::Pick(place, options) => Form::Pick(self.node(place), self.each(&options)),
            Form::NextOne(from, words) => Form::NextOne(self.node(from), self.each(&words)),
            Form::Assume(number, bounds) => Form::Assume(self.node(number), bounds),
            Form::Loop(carries, running, check) => {
                let carries = carries.into_iter().map(|carry| self.carry(carry)).collect();
                Form::Loop(carries, self.node(running), self.node(check))
            }
            Form::Flood(table, start, words) => {
                Form::Flood(table, self.node(start), self.each(&words))
            }
            Form::Result(source, index) => Form::Result(self.node(source), index),
            form => form,
        }
    }

    /// The bits that some nodes depend on together, if they fit a window.
    fn window(&self, nodes: &[Node]) -> Option<Support> {
        let support = nodes
            .iter()
            .try_fold(Support::NONE, |all, &node| all.with(self.graph[node].support?))?;
        (support.bits != 0 && support.bits >> support.bits.trailing_zeros() < 1 << WINDOW)
            .then_some(support)
    }

    /// A node as a look-up by the bits that it depends on.
    fn table(&mut self, node: Node) -> Option<Node> {
        let (Support { word, bits }, weight) = (self.window(&[node])?, self.graph[node].weight);
        let shift = bits.trailing_zeros();
        let most = mask_of(bits >> shift);
        let filling = self.filling + (most + 1) * u64::from(weight);
        // A function of one small number is a look-up already.
        let is_simple =
            self.graph[node].basis.is_some_and(|basis| self.graph[basis].weight < LIGHTEST);
        if weight < LIGHTEST || is_simple || filling > MOST_FILLING {
            return None;
        }
        self.filling = filling;
        let word = self.graph.make(Form::Word(word));
        let values =
            (0..=most).map(|number| self.graph.evaluate(node, (word, (number << shift) as i64)));
        let (values, index) = (Vec::from_iter(values), self.graph.field(word, shift, most));
        let table = self.graph.table(super::Lookup::new(0, values));
        // Bits that no state has may give values that the node never has.
        Some(self.graph.insert(Form::Lookup(table, index), self.graph[node].bounds))
    }

    /// Takes the first few links of a chain of selections, as `first` makes, in two look-ups.
    fn chain(&mut self, node: Node) -> Option<Node> {
        let (mut links, mut rest) = (Vec::new(), node);
        while let Form::Select(test, value, later) = self.graph[rest].form
            && self.window(&[&links[..], &[test, value]].concat()).is_some()
        {
            links.extend([test, value]);
            rest = later;
        }
        let (last, earlier) = links.as_chunks().0.split_last().filter(|own| own.1.len() > 1)?;
        let (is_found, [_, last]) = (self.graph.any(links.iter().copied().step_by(2)), *last);
        let found = earlier
            .iter()
            .rfold(last, |later, &[test, value]| self.graph.select(test, value, later));
        let (is_found, found) = (self.node(is_found), self.table(found).unwrap_or(found));
        let form = Form::Select(is_found, found, self.node(rest));
        Some(self.graph.insert(form, self.graph[node].bounds))
    }

    /// Fewer parts for a junction. None passes a loop, which must run just when it did.
    fn parts(&mut self, parts: &[Node], is_all: bool) -> Vec<Node> {
        let runs = parts.chunk_by(|&a, &b| !self.graph[a].has_loop && !self.graph[b].has_loop);
        let (runs, mut fewer) = (Vec::from_iter(runs), Vec::new());
        for run in runs {
            let run = self.shapes(run, is_all);
            let mut rest = &self.merged(&run, is_all)[..];
            while !rest.is_empty() {
                let count = (2..=rest.len())
                    .take_while(|&count| self.window(&rest[..count]).is_some())
                    .count()
                    + 1;
                let (group, later) = rest.split_at(count);
                let whole = (count > 1).then(|| self.graph.junction(group.iter().copied(), is_all));
                match whole.and_then(|whole| self.table(whole)) {
                    Some(table) => fewer.push(table),
                    None => fewer.extend(self.each(group)),
                }
                rest = later;
            }
        }
        fewer
    }

    /// Merges the parts that decide a junction where one node has some shape of set bits, wherever it lies.
    fn shapes(&mut self, parts: &[Node], is_all: bool) -> Vec<Node> {
        let placed = |&part: &Node| {
            let BitTest { of, mask, bits } = self.graph.pattern(part, !is_all)?;
            let place = (bits == mask && mask.count_ones() > 1).then(|| mask.trailing_zeros())?;
            Some(((of, mask >> place), 1u64 << place))
        };
        let (placed, mut shapes) = (Vec::from_iter(parts.iter().map(placed)), BTreeMap::new());
        placed
            .iter()
            .flatten()
            .for_each(|&(shape, place)| *shapes.entry(shape).or_default() |= place);
        shapes.retain(|_, places: &mut u64| places.count_ones() >= FEWEST_PLACES);
        let is_merged = |own: &Option<(_, _)>| own.is_some_and(|own| shapes.contains_key(&own.0));
        let mut fewer = Vec::new();
        for (&(of, shape), &places) in &shapes {
            let anchors = self.graph.with(Anchors, of, shape as i64);
            fewer.push(self.graph.with(
                if is_all { Misses } else { Meets },
                anchors,
                places as i64,
            ));
        }
        fewer.extend(parts.iter().zip(&placed).filter(|own| !is_merged(own.1)).map(|own| *own.0));
        fewer
    }

    /// Merges the parts that compare bits of one node with constants.
    fn merged(&mut self, parts: &[Node], is_all: bool) -> Vec<Node> {
        let (mut merged, mut patterns) = (Vec::new(), Vec::<(BitTest, usize, u32)>::new());
        for &part in parts {
            let pattern = self.graph.pattern(part, is_all);
            let fits = |own: &BitTest, new: &BitTest| own.of == new.of && own.mask & new.mask == 0;
            let known =
                pattern.as_ref().and_then(|new| patterns.iter().rposition(|own| fits(&own.0, new)));
            match (pattern, known) {
                (Some(new), Some(known)) => {
                    let (own, _, count) = &mut patterns[known];
                    (own.mask, own.bits, *count) =
                        (own.mask | new.mask, own.bits | new.bits, *count + 1);
                }
                (pattern, _) => {
                    patterns.extend(pattern.map(|own| (own, merged.len(), 1)));
                    merged.push(part);
                }
            }
        }
        for (BitTest { of, mask, bits }, at, _) in patterns.into_iter().filter(|own| own.2 > 1) {
            merged[at] = match (bits, is_all) {
                (0, _) => self.graph.with(if is_all { Misses } else { Meets }, of, mask as i64),
                _ if bits == mask => {
                    self.graph.with(if is_all { Covers } else { Lacks }, of, mask as i64)
                }
                _ => {
                    let masked = self.graph.with(And, of, mask as i64);
                    self.graph.with(if is_all { Eq } else { Ne }, masked, bits as i64)
                }
            };
        }
        merged
    }
}

impl Graph {
    /// The mask and the bits of the first word that a state has just when a truth holds.
    pub fn first_word_pattern(&self, truth: Node) -> Option<(u64, u64)> {
        self.conjuncts(truth).into_iter().try_fold((0, 0), |(all, values), part| {
            let BitTest { of, mask, bits } = self.pattern(part, true)?;
            let is_apart = self[of].form == Form::Word(0) && all & mask == 0;
            is_apart.then_some((all | mask, values | bits))
        })
    }

    /// The pattern that holds just when a test has some truth.
    fn pattern(&self, test: Node, truth: bool) -> Option<BitTest> {
        let (arith, subject, number) = match self[test].form {
            Form::Field { of, shift, most: 1 } => {
                return Some(BitTest { of, mask: 1 << shift, bits: u64::from(truth) << shift });
            }
            Form::Binary(arith, subject, number) => {
                (arith, subject, self.as_constant(number)? as u64)
            }
            _ => return None,
        };
        match (if truth { arith } else { arith.negated()? }, &self[subject].form) {
            (Eq, &Form::Field { of, shift, most }) if number <= most => {
                Some(BitTest { of, mask: mask_of(most) << shift, bits: number << shift })
            }
            (Ne, &Form::Field { of, shift, most: 1 }) if number <= 1 => {
                Some(BitTest { of, mask: 1 << shift, bits: (1 - number) << shift })
            }
            (Covers, _) => Some(BitTest { of: subject, mask: number, bits: number }),
            (Misses, _) => Some(BitTest { of: subject, mask: number, bits: 0 }),
            _ => None,
        }
    }
}

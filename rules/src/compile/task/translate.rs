//! From nodes over words to expressions over variables.
//!
//! A node is either a number, or bits side by side: a word of the state, or a set. Bits are never
//! translated whole, but a slice at a time, and a slice that is just one field is its variable.

use std::sync::Arc;

use foldhash::HashMap;
use statewave_task::{Arith, Bounds, Expr, Task, Values, Var};

use crate::compile::graph::{Form, Graph, Node, mask_of};
use crate::value::Frame;

/// Some adjacent bits of a node: the place of the lowest, and how many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slice(u32, u32);

pub(super) struct Translation<'g> {
    graph: &'g Graph,
    pub task: Task,
    /// The variables that each word holds, from its lowest bits up.
    words: Vec<Vec<Var>>,
    numbers: HashMap<Node, Expr>,
    slices: HashMap<(Node, Slice), Expr>,
    are_bits: HashMap<Node, bool>,
    tables: HashMap<u32, usize>,
}

impl<'g> Translation<'g> {
    pub fn new(graph: &'g Graph, task: Task) -> Self {
        let mut words = vec![Vec::new(); task.pack(&[]).rest.len() + 1];
        for (variable, declared) in task.variables.iter().enumerate() {
            words[declared.field.word].extend((declared.field.most > 0).then_some(variable));
        }
        words.iter_mut().for_each(|own| own.sort_by_key(|&v| task.variables[v].field.shift));
        let (numbers, slices, are_bits, tables) = Default::default();
        Self { graph, task, words, numbers, slices, are_bits, tables }
    }

    /// What the words of the next state make of the variables.
    pub fn effects(&mut self, words: &[Node]) -> Vec<(Var, Expr)> {
        let mut effects = Vec::new();
        for (word, &node) in words.iter().enumerate() {
            if self.graph[node].form != Form::Word(word) {
                for variable in self.words[word].clone() {
                    let field = self.task.variables[variable].field;
                    effects.push((variable, self.slice(node, Slice(field.shift, field.width()))));
                }
            }
        }
        effects
    }

    pub fn number(&mut self, node: Node) -> Expr {
        if let Some(&known) = self.numbers.get(&node) {
            return known;
        }
        let expr = self.translate(node);
        self.numbers.insert(node, expr);
        expr
    }

    fn each(&mut self, nodes: &[Node]) -> Vec<Expr> {
        nodes.iter().map(|&node| self.number(node)).collect()
    }

    fn translate(&mut self, node: Node) -> Expr {
        match self.graph[node].form {
            Form::Constant(number) => self.task.exprs.constant(number),
            Form::Field { of, shift, most } => self.slice(of, Slice(shift, width(most))),
            Form::Word(_) | Form::Put { .. } => self.by_bits(node, Slice(0, 64)),
            Form::Binary(arith, a, b) => self.binary(arith, a, b),
            Form::Lookup(table, index) => {
                let (index, exprs) = (self.number(index), &mut self.task.exprs);
                let add = || exprs.add_table(Arc::clone(&self.graph.tables[table.0 as usize]));
                let table = *self.tables.entry(table.0).or_insert_with(add);
                exprs.lookup(table, index)
            }
            Form::Cell(frame, row, column) => self.cell(frame, row, column),
            Form::Select(test, a, b) => {
                let [test, a, b] = [test, a, b].map(|operand| self.number(operand));
                self.task.exprs.select(test, a, b)
            }
            Form::All(ref parts) => {
                let parts = self.each(parts);
                self.task.exprs.all(parts)
            }
            Form::Any(ref parts) => {
                let parts = self.each(parts);
                self.task.exprs.any(parts)
            }
            Form::Pick(place, ref options) => {
                let (place, options) = (self.number(place), self.each(options));
                self.task.exprs.pick(place, options)
            }
            Form::Assume(number, _) => self.number(number),
            _ => self.task.exprs.unknown(self.graph[node].bounds),
        }
    }

    fn cell(&mut self, frame: Frame, row: Node, column: Node) -> Expr {
        let ([row, column], exprs) =
            ([row, column].map(|at| self.number(at)), &mut self.task.exprs);
        let row = exprs.offset(row, frame.top.wrapping_neg());
        let column = exprs.offset(column, frame.left.wrapping_neg());
        let inside = [(row, frame.rows), (column, frame.columns)]
            .map(|(at, count)| exprs.within(at, Bounds::new(0, count as i64 - 1)));
        let (inside, outside) = (exprs.all(inside), exprs.constant(-1));
        let place = exprs.sum(0, [(row, frame.columns as i64), (column, 1)]);
        exprs.select(inside, place, outside)
    }

    fn binary(&mut self, arith: Arith, a: Node, b: Node) -> Expr {
        use Arith::{Covers, Eq, Lacks, Meets, Misses, Ne, Ones};
        let bits = |this: &mut Self, node| -> Vec<_> {
            (0..64).map(|at| this.slice(node, Slice(at, 1))).collect()
        };
        if arith == Ones {
            let terms = bits(self, a).into_iter().chain([self.number(b)]);
            return self.task.exprs.sum(0, terms.map(|term| (term, 1)));
        }
        let is_of_sets = self.is_bits(a) || self.is_bits(b);
        if !matches!(arith, Eq | Ne | Covers | Lacks | Meets | Misses) || !is_of_sets {
            let (a, b) = (self.number(a), self.number(b));
            return self.task.exprs.binary(arith, a, b);
        }
        let (pairs, exprs) = (bits(self, a).into_iter().zip(bits(self, b)), &mut self.task.exprs);
        let tests = pairs.map(|(a, b)| match arith {
            Eq | Ne => exprs.binary(Eq, a, b),
            Covers | Lacks => exprs.select(b, a, Expr::TRUE),
            _ => {
                let both = exprs.all([a, b]);
                exprs.not(both)
            }
        });
        let tests: Vec<_> = tests.collect();
        let holds = exprs.all(tests);
        if matches!(arith, Eq | Covers | Misses) { holds } else { exprs.not(holds) }
    }

    /// The variable that has some bit of a word.
    fn owner(&self, word: usize, bit: u32) -> Option<Var> {
        let field = |variable: Var| self.task.variables[variable].field;
        let after = self.words[word].partition_point(|&variable| field(variable).shift <= bit);
        let variable = self.words[word][after.checked_sub(1)?];
        (bit < field(variable).shift + field(variable).width()).then_some(variable)
    }

    /// Whether a node is bits side by side, rather than a number. Either way to translate it is
    /// right, but only one keeps the meaning plain.
    fn is_bits(&mut self, node: Node) -> bool {
        use Arith::{And, AndNot, Or, Shl, Shr, Xor};
        if let Some(&known) = self.are_bits.get(&node) {
            return known;
        }
        let is_bits = match self.graph[node].form {
            Form::Word(_) | Form::Put { .. } | Form::Result(..) | Form::Binary(Shl, ..) => true,
            Form::Field { of, shift, most } => most > 1 && self.holds_flags(of, shift),
            Form::Binary(And | AndNot | Or | Xor | Shr, a, b) | Form::Select(_, a, b) => {
                self.is_bits(a) || self.is_bits(b)
            }
            Form::Pick(_, ref options) => options.iter().any(|&option| self.is_bits(option)),
            _ => false,
        };
        self.are_bits.insert(node, is_bits);
        is_bits
    }

    /// Whether a bit of some state's word is a flag.
    fn holds_flags(&self, node: Node, bit: u32) -> bool {
        match self.graph[node].form {
            Form::Word(word) => self.owner(word, bit).is_some_and(|variable| {
                matches!(self.task.variables[variable].values, Values::Flag)
            }),
            Form::Put { into: word, .. }
            | Form::Select(_, word, _)
            | Form::Binary(Arith::Xor, word, _) => self.holds_flags(word, bit),
            _ => true,
        }
    }

    fn slice(&mut self, node: Node, slice: Slice) -> Expr {
        if let Some(&known) = self.slices.get(&(node, slice)) {
            return known;
        }
        let expr = self.sliced(node, slice).unwrap_or_else(|| match slice {
            Slice(_, 2..) if self.is_bits(node) => self.by_bits(node, slice),
            _ => {
                let number = self.number(node);
                self.of_number(number, slice)
            }
        });
        self.slices.insert((node, slice), expr);
        expr
    }

    /// A slice that can be found from slices of the operands.
    fn sliced(&mut self, node: Node, slice @ Slice(low, count): Slice) -> Option<Expr> {
        let mask = u64::MAX.unbounded_shr(64 - count).unbounded_shl(low);
        Some(match self.graph[node].form {
            _ if mask == 0 => Expr::ZERO,
            Form::Word(word) => {
                let Some(variable) = self.owner(word, low) else { return Some(Expr::ZERO) };
                let (field, whole) =
                    (self.task.variables[variable].field, self.task.exprs.variable(variable));
                let own = Slice(low - field.shift, count);
                (own.0 + count <= field.width()).then(|| self.of_number(whole, own))?
            }
            Form::Put { into, mask: put, .. } if put & mask == 0 => self.slice(into, slice),
            // A number that does not fit is an error, so its value there is of no account.
            Form::Put { value, mask: put, .. } if put == mask && !self.is_bits(value) => {
                self.number(value)
            }
            Form::Put { value, shift, mask: put, .. } if put & mask == mask => {
                self.slice(value, Slice(low - shift, count))
            }
            Form::Field { of, shift, most } if count == 1 && self.is_bits(node) => {
                if low < width(most) { self.slice(of, Slice(shift + low, 1)) } else { Expr::ZERO }
            }
            Form::Select(test, a, b) => {
                let (test, [a, b]) = (self.number(test), [a, b].map(|it| self.slice(it, slice)));
                self.task.exprs.select(test, a, b)
            }
            Form::Pick(place, ref options) => {
                let options = options.iter().map(|&option| self.slice(option, slice)).collect();
                let place = self.number(place);
                self.task.exprs.pick(place, options)
            }
            // A flood fills its start, and stays within its cells.
            Form::Result(flood, word)
                if count == 1
                    && let Form::Flood(_, start, cells) = &self.graph[flood].form =>
            {
                let (start, is_open) = (self.number(*start), self.slice(cells[word], slice));
                let exprs = &mut self.task.exprs;
                let is_start = exprs.is(start, 64 * word as i64 + i64::from(low));
                let needs = [is_open, exprs.unknown(Bounds::TRUTH)];
                let is_reached = exprs.all(needs);
                exprs.any([is_start, is_reached])
            }
            Form::Binary(Arith::Xor, ..) => self.toggled(node, slice),
            Form::Binary(arith, a, b) if count == 1 => self.bit(arith, a, b, low)?,
            _ => return None,
        })
    }

    /// A slice of an exclusive or of many, in which equal parts cancel.
    fn toggled(&mut self, node: Node, slice: Slice) -> Expr {
        let (mut pending, mut parts) = (vec![node], Vec::new());
        for _ in 0..256 {
            let is_xor =
                |&part: &Node| matches!(self.graph[part].form, Form::Binary(Arith::Xor, ..));
            let Some(at) = pending.iter().position(is_xor) else { break };
            let operands = self.graph[pending.swap_remove(at)].form.operands();
            pending.extend(operands);
        }
        for part in pending {
            let part = self.slice(part, slice);
            match parts.iter().position(|&other| other == part) {
                Some(at) => _ = parts.swap_remove(at),
                None => parts.push(part),
            }
        }
        parts.into_iter().fold(Expr::ZERO, |a, b| self.task.exprs.binary(Arith::Xor, a, b))
    }

    /// One bit of the result of an operation on sets.
    fn bit(&mut self, arith: Arith, a: Node, b: Node, at: u32) -> Option<Expr> {
        use Arith::{And, AndNot, Mul, Or, Shl, Shr};
        let is_truth = self.graph[a].bounds.is_truth();
        Some(match arith {
            And | Or | AndNot => {
                let [a, b] = [a, b].map(|operand| self.slice(operand, Slice(at, 1)));
                let b = if arith == AndNot { self.task.exprs.not(b) } else { b };
                self.task.exprs.binary(if arith == Or { Or } else { And }, a, b)
            }
            Mul if is_truth => {
                let both = [self.number(a), self.slice(b, Slice(at, 1))];
                self.task.exprs.all(both)
            }
            Shl if is_truth => {
                let (truth, shift) = (self.number(a), self.number(b));
                let is_here = self.task.exprs.is(shift, at.into());
                self.task.exprs.all([truth, is_here])
            }
            Shl | Shr => {
                let from = |shift: u32| {
                    if arith == Shl { at.checked_sub(shift) } else { Some(at + shift) }
                };
                let (shift, reach) = (self.number(b), self.graph[b].bounds);
                let options = (0..64).map(|shift| match from(shift) {
                    Some(from) if reach.contains(shift.into()) => self.slice(a, Slice(from, 1)),
                    _ => Expr::ZERO,
                });
                let options = options.collect();
                self.task.exprs.pick(shift, options)
            }
            _ => return None,
        })
    }

    fn by_bits(&mut self, node: Node, Slice(low, count): Slice) -> Expr {
        let terms = (0..count).map(|at| (self.slice(node, Slice(low + at, 1)), 1 << at));
        let terms: Vec<_> = terms.collect();
        self.task.exprs.sum(0, terms)
    }

    fn of_number(&mut self, number: Expr, Slice(low, count): Slice) -> Expr {
        let (exprs, mask) = (&mut self.task.exprs, u64::MAX.unbounded_shr(64 - count) as i64);
        let bounds = exprs.bounds(number);
        if bounds.least >= 0 && bounds.most.unbounded_shr(low) == 0 {
            return Expr::ZERO;
        }
        let [low, all] = [low.into(), mask].map(|number| exprs.constant(number));
        let shifted = exprs.binary(Arith::Shr, number, low);
        let fits = Bounds::new(0, mask).covers(exprs.bounds(shifted));
        if fits { shifted } else { exprs.binary(Arith::And, shifted, all) }
    }
}

fn width(most: u64) -> u32 {
    mask_of(most).count_ones()
}

//! Making nodes, with the algebra that keeps them few.

use super::Arith::{self, *};
use super::{Bounds, Form, Graph, Lookup, Node, mask_of};

/// The most operations in a set that is taken apart to test one member.
const LIGHT_SET: u32 = 6;

impl Graph {
    pub fn binary(&mut self, arith: Arith, a: Node, b: Node) -> Node {
        let (left, right) = (self.as_constant(a), self.as_constant(b));
        if let Some(mirrored) = arith.mirrored()
            && right.is_none()
            && (left.is_some() || b < a)
        {
            return self.binary(mirrored, b, a);
        }
        let simpler = match (arith, right) {
            (_, Some(number)) if left.is_none() => self.with_constant(arith, a, number),
            (Sub | Gap | Xor | AndNot | Ne | Lt | Gt | Lacks, _) if a == b => Some(Node::ZERO),
            (Eq | Le | Ge | Covers, _) if a == b => Some(Node::TRUE),
            (And | Or | Min | Max, _) if a == b => Some(a),
            (AndNot | Shl | Shr, _) if left == Some(0) => Some(a),
            (Eq | Ne, _) => match (self.as_offset(a), self.as_offset(b)) {
                (Some((a, k)), Some((b, l))) if k == l => Some(self.binary(arith, a, b)),
                _ => None,
            },
            _ => None,
        };
        simpler.unwrap_or_else(|| self.make(Form::Binary(arith, a, b)))
    }

    /// An operation whose second operand is a number.
    pub fn with(&mut self, arith: Arith, a: Node, number: i64) -> Node {
        let number = self.constant(number);
        self.binary(arith, a, number)
    }

    pub fn offset(&mut self, a: Node, by: i64) -> Node {
        self.with(Add, a, by)
    }

    fn as_offset(&self, node: Node) -> Option<(Node, i64)> {
        let Form::Binary(Add, a, b) = self[node].form else { return None };
        Some((a, self.as_constant(b)?))
    }

    fn with_constant(&mut self, arith: Arith, a: Node, number: i64) -> Option<Node> {
        let is_truth = self[a].bounds.is_truth();
        Some(match (arith, number, self[a].form.clone()) {
            (Add | Or | Xor | AndNot | Shl | Shr, 0, _) | (Mul | Div, 1, _) | (And, -1, _) => a,
            (Mul | And | Lacks | Meets, 0, _) => Node::ZERO,
            (Covers | Misses, 0, _) => Node::TRUE,
            (Sub, ..) => self.offset(a, number.wrapping_neg()),
            (AndNot, ..) => self.with(And, a, !number),
            (Add, ..) => {
                let (inner, by) = self.as_offset(a)?;
                self.offset(inner, by.wrapping_add(number))
            }
            (Eq, 1, _) | (Ne, 0, _) if is_truth => a,
            (Ne, 1, _) if is_truth => self.not(a),
            (Eq, 0, Form::Binary(Eq, truth, Node::ZERO)) if self[truth].bounds.is_truth() => truth,
            (Eq, 0, Form::Binary(test, b, c)) if is_truth => {
                let negated = test.negated()?;
                self.binary(negated, b, c)
            }
            (Eq, 0, Form::Binary(And, b, c)) => self.binary(Misses, b, c),
            (Eq, 0, Form::Binary(AndNot, b, c)) => self.binary(Covers, c, b),
            (Eq, 0, Form::Binary(Xor, b, c)) => self.binary(Eq, b, c),
            (Eq | Ne | Lt | Le | Gt | Ge, ..) if self[a].bounds != Bounds::ANY => {
                let (inner, by) = self.as_offset(a)?;
                let is_exact =
                    self[inner].bounds.least.checked_add(by) == Some(self[a].bounds.least);
                self.with(arith, inner, number.checked_sub(by).filter(|_| is_exact)?)
            }
            (Covers | Lacks | Meets | Misses, _, Form::Field { of, shift, most })
                if number as u64 & !mask_of(most) == 0 =>
            {
                self.with(arith, of, number << shift)
            }
            // One member of a union or a difference, as tests that guard tables can take.
            (
                Meets | Misses | Covers | Lacks,
                _,
                Form::Binary(join @ (And | AndNot | Or), b, c),
            ) if !self.is_literal && number.count_ones() == 1 && self[a].weight <= LIGHT_SET => {
                let is_in = matches!(arith, Meets | Covers);
                let test = |is_in| if is_in { Meets } else { Misses };
                let first = self.with(test(is_in), b, number);
                let second = self.with(test(is_in != (join == AndNot)), c, number);
                self.junction([first, second], is_in != (join == Or))
            }
            _ => return None,
        })
    }

    pub fn not(&mut self, truth: Node) -> Node {
        self.binary(Eq, truth, Node::FALSE)
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Node>) -> Node {
        self.junction(parts, true)
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Node>) -> Node {
        self.junction(parts, false)
    }

    pub fn implies(&mut self, premise: Node, conclusion: Node) -> Node {
        if conclusion == Node::TRUE || conclusion == premise {
            return Node::TRUE;
        }
        let escape = self.not(premise);
        self.any([escape, conclusion])
    }

    /// The conditions that all hold just when this one does.
    pub fn conjuncts(&self, truth: Node) -> Vec<Node> {
        match &self[truth].form {
            Form::All(parts) => parts.clone(),
            _ => Vec::from_iter((truth != Node::TRUE).then_some(truth)),
        }
    }

    pub(super) fn junction(&mut self, parts: impl IntoIterator<Item = Node>, is_all: bool) -> Node {
        let (neutral, decisive) =
            if is_all { (Node::TRUE, Node::FALSE) } else { (Node::FALSE, Node::TRUE) };
        let mut flat = Vec::new();
        for part in parts {
            match (&self[part].form, is_all) {
                _ if part == decisive => return decisive,
                (Form::All(inner), true) | (Form::Any(inner), false) => flat.extend(inner),
                _ => flat.extend((part != neutral).then_some(part)),
            }
        }
        if flat.len() > 1 {
            let mut seen = foldhash::HashSet::default();
            flat.retain(|&part| seen.insert(part));
        }
        match flat[..] {
            [] => neutral,
            [only] => only,
            _ => self.make(if is_all { Form::All(flat) } else { Form::Any(flat) }),
        }
    }

    pub fn between(&mut self, number: Node, least: Node, most: Node) -> Node {
        let tests = [self.binary(Ge, number, least), self.binary(Le, number, most)];
        self.all(tests)
    }

    pub fn select(&mut self, test: Node, a: Node, b: Node) -> Node {
        match (self.as_constant(test), a, b) {
            (Some(0), ..) => b,
            (Some(_), ..) => a,
            _ if a == b => a,
            (_, _, Node::FALSE) if self[a].bounds.is_truth() => self.all([test, a]),
            (_, Node::TRUE, _) if self[b].bounds.is_truth() => self.any([test, b]),
            (_, _, Node::ZERO) if self.as_constant(a).is_some() => self.binary(Mul, test, a),
            _ => self.make(Form::Select(test, a, b)),
        }
    }

    pub fn field(&mut self, of: Node, shift: u32, most: u64) -> Node {
        match self[of].form {
            _ if most == u64::MAX => of,
            Form::Field { of, shift: lower, most: whole }
                if mask_of(most) << shift <= mask_of(whole) =>
            {
                self.field(of, lower + shift, most)
            }
            _ => self.make(Form::Field { of, shift, most }),
        }
    }

    pub fn put(&mut self, into: Node, value: Node, shift: u32, most: u64) -> Node {
        match most {
            0 => into,
            u64::MAX => value,
            _ => self.make(Form::Put { into, value, shift, mask: mask_of(most) << shift }),
        }
    }

    /// One of some numbers, by its place.
    pub fn lookup(&mut self, index: Node, values: impl IntoIterator<Item = i64>) -> Node {
        let table = self.table(Lookup::new(0, values));
        self.make(Form::Lookup(table, index))
    }

    pub fn assume(&mut self, number: Node, bounds: Bounds) -> Node {
        let known = self[number].bounds;
        let both = Bounds::new(known.least.max(bounds.least), known.most.min(bounds.most));
        if both == known || both.count() == 0 {
            number
        } else {
            self.make(Form::Assume(number, both))
        }
    }

    /// One of some nodes, by a place that is within range wherever the result matters. Elements of
    /// an array are read by one shift, rather than all being computed.
    pub fn pick(&mut self, index: Node, options: &[Node]) -> Node {
        let same = |options: &[Node]| options.iter().all(|&option| option == options[0]);
        if same(options) {
            return options.first().copied().unwrap_or(Node::ZERO);
        }
        if let Some(place) = self.as_constant(index) {
            return options.get(place as usize).copied().unwrap_or(Node::ZERO);
        }
        let forms: Vec<_> = options.iter().map(|&option| self[option].form.clone()).collect();
        let inner =
            |get: &dyn Fn(&Form) -> Option<Node>| forms.iter().map(get).collect::<Option<Vec<_>>>();
        if let Some(values) =
            options.iter().map(|&o| self.as_constant(o)).collect::<Option<Vec<_>>>()
        {
            return self.lookup(index, values);
        }
        match forms[0] {
            Form::Lookup(table, _)
                if let Some(indices) = inner(&|form| match *form {
                    Form::Lookup(other, index) if other == table => Some(index),
                    _ => None,
                }) =>
            {
                let picked = self.pick(index, &indices);
                self.make(Form::Lookup(table, picked))
            }
            Form::Binary(Add, _, by)
                if let Some(terms) = inner(&|form| match *form {
                    Form::Binary(Add, term, other) if other == by => Some(term),
                    _ => None,
                }) =>
            {
                let picked = self.pick(index, &terms);
                self.binary(Add, picked, by)
            }
            Form::Field { most, .. }
                if !self.is_literal
                    && let Some(words) = inner(&|form| match *form {
                        Form::Field { of, most: other, .. } if other == most => Some(of),
                        _ => None,
                    }) =>
            {
                let shift = |form: &Form| {
                    if let Form::Field { shift, .. } = *form { shift.into() } else { 0 }
                };
                let (word, shift) =
                    (self.pick(index, &words), self.lookup(index, forms.iter().map(shift)));
                let shifted = self.binary(Shr, word, shift);
                self.field(shifted, 0, most)
            }
            _ => self.make(Form::Pick(index, options.to_vec())),
        }
    }

    /// Combines parts in order, by halves, so that the result is not deep.
    pub fn fold<T>(
        &mut self,
        mut parts: Vec<T>,
        combine: impl Fn(&mut Self, T, T) -> T,
    ) -> Option<T> {
        while parts.len() > 1 {
            let mut rest = std::mem::take(&mut parts).into_iter();
            while let Some(a) = rest.next() {
                parts.push(match rest.next() {
                    Some(b) => combine(self, a, b),
                    None => a,
                });
            }
        }
        parts.pop()
    }
}

//! The second stage, the intermediate form: a graph of pure, total functions of a state's words.
//!
//! Equal nodes are made once, which shares common subexpressions. Each knows bounds on its value,
//! which remove most checks and give the range of costs. A chain of operations that depends on
//! one small number becomes a single look-up.

mod masks;
mod rule;
mod simplify;
mod support;

pub(crate) use masks::Masking;
pub(crate) use rule::{Rule, Step};
pub(crate) use statewave_task::{Arith, Bounds, Lookup};
pub(crate) use support::Support;

use std::sync::Arc;

use foldhash::HashMap;

use crate::value::Frame;

/// The most values of a number whose functions are tabulated.
const SMALL: u64 = 1 << 13;
/// The most entries that this computes in all.
const MOST_TABULATED: u64 = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Node(u32);

impl Node {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const ZERO: Self = Self::FALSE;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TableId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Constant(i64),
    Word(usize),
    /// The bits of `of` from `shift` up, as many as `most` has. They are known not to pass it.
    Field {
        of: Node,
        shift: u32,
        most: u64,
    },
    /// `into`, with the bits of `mask` taken from `value << shift`.
    Put {
        into: Node,
        value: Node,
        shift: u32,
        mask: u64,
    },
    Binary(Arith, Node, Node),
    Lookup(TableId, Node),
    /// The place of a row and a column in a frame, or -1.
    Cell(Frame, Node, Node),
    Select(Node, Node, Node),
    All(Vec<Node>),
    Any(Vec<Node>),
    /// One of several by its place, or 0.
    Pick(Node, Vec<Node>),
    /// The first set bit of some words at or after a place, or the number of their bits.
    NextOne(Node, Vec<Node>),
    /// A number that lies within bounds wherever its value matters.
    Assume(Node, Bounds),
    /// A variable of a loop.
    Carried {
        id: u32,
        bounds: Bounds,
    },
    /// Updates variables while a condition holds, and gives up on the state unless each turn
    /// passes a check. Its results are their last values.
    Loop(Vec<Carry>, Node, Node),
    /// The bits reached from one through those of some words, by a table of four neighbours each.
    Flood(TableId, Node, Vec<Node>),
    /// One result of a loop or a flood.
    Result(Node, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Carry {
    pub variable: Node,
    pub first: Node,
    pub next: Node,
}

impl Form {
    pub fn operands(&self) -> Vec<Node> {
        match self {
            Self::Constant(_) | Self::Word(_) | Self::Carried { .. } => Vec::new(),
            &(Self::Field { of: a, .. }
            | Self::Lookup(_, a)
            | Self::Assume(a, _)
            | Self::Result(a, _)) => vec![a],
            &(Self::Put { into: a, value: b, .. }
            | Self::Binary(_, a, b)
            | Self::Cell(_, a, b)) => vec![a, b],
            &Self::Select(a, b, c) => vec![a, b, c],
            Self::All(parts) | Self::Any(parts) => parts.clone(),
            Self::Pick(a, rest) | Self::NextOne(a, rest) | Self::Flood(_, a, rest) => {
                [&[*a], &rest[..]].concat()
            }
            Self::Loop(carries, running, check) => carries
                .iter()
                .flat_map(|carry| [carry.first, carry.next])
                .chain([*running, *check])
                .collect(),
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self, Self::Loop(..) | Self::Flood(..))
    }

    /// Whether [`Graph::evaluate`] can compute it from its operands.
    fn is_simple(&self) -> bool {
        !matches!(
            self,
            Self::Word(_)
                | Self::NextOne(..)
                | Self::Carried { .. }
                | Self::Loop(..)
                | Self::Flood(..)
                | Self::Result(..)
        )
    }
}

/// A node, and what is known of it.
pub(crate) struct Facts {
    pub form: Form,
    pub bounds: Bounds,
    /// The small number that it is, or is one operation on.
    pub basis: Option<Node>,
    /// The bits of one word that it depends on, if it is simple and depends on nothing else.
    pub support: Option<Support>,
    /// The operations in it, counting shared ones each time.
    pub weight: u32,
    pub has_loop: bool,
    /// The variables that it depends on, of loops that are not within it.
    pub free: Vec<Node>,
    depth: u32,
}

pub(crate) struct Graph {
    nodes: Vec<Facts>,
    known: HashMap<Form, Node>,
    pub tables: Vec<Arc<Lookup>>,
    table_ids: HashMap<Arc<Lookup>, TableId>,
    /// The entries of tables that it has computed.
    pub tabulated: u64,
    /// The longest chain of operands, which passes over the graph recurse along.
    pub depth: u32,
    /// Whether it is to be reasoned about and not run. It then has no loops and no tables of its own
    /// making, and reaches the elements of an array one by one.
    pub is_literal: bool,
}

impl std::ops::Index<Node> for Graph {
    type Output = Facts;

    fn index(&self, node: Node) -> &Facts {
        &self.nodes[node.0 as usize]
    }
}

impl Graph {
    pub fn new(is_literal: bool) -> Self {
        let (known, table_ids) = Default::default();
        let mut graph = Self {
            nodes: Vec::new(),
            known,
            tables: Vec::new(),
            table_ids,
            tabulated: 0,
            depth: 0,
            is_literal,
        };
        let truths = [graph.constant(0), graph.constant(1)];
        debug_assert_eq!(truths, [Node::FALSE, Node::TRUE]);
        graph
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn constant(&mut self, number: i64) -> Node {
        self.insert(Form::Constant(number), Bounds::of(number))
    }

    pub fn as_constant(&self, node: Node) -> Option<i64> {
        if let Form::Constant(number) = self[node].form { Some(number) } else { None }
    }

    /// A new variable of a loop.
    pub fn carried(&mut self, bounds: Bounds) -> Node {
        self.insert(Form::Carried { id: self.nodes.len() as u32, bounds }, bounds)
    }

    pub fn table(&mut self, table: Lookup) -> TableId {
        let (table, next) = (Arc::new(table), TableId(self.tables.len() as u32));
        let id = *self.table_ids.entry(Arc::clone(&table)).or_insert(next);
        if id == next {
            self.tables.push(table);
        }
        id
    }

    /// The node of a form, folded or tabulated if it can be.
    pub fn make(&mut self, form: Form) -> Node {
        if let Some(&node) = self.known.get(&form) {
            return node;
        }
        let (bounds, operands) = (self.bounds(&form), self.varying(&form));
        let node = match self.common_basis(&form, &operands) {
            _ if bounds.count() == 1 => self.constant(bounds.least),
            _ if operands.is_empty() && form.is_simple() => {
                self.constant(self.compute(&form, &mut |operand| self[operand].bounds.least))
            }
            Some(basis)
                if (self.may_tabulate() || self.is_opaque(basis))
                    && (matches!(form, Form::Lookup(..))
                        || operands.iter().any(|&o| o != basis)) =>
            {
                self.tabulate(&form, basis)
            }
            _ => self
                .narrow(&form)
                .or_else(|| self.compose(&form))
                .unwrap_or_else(|| self.insert(form.clone(), bounds)),
        };
        self.known.insert(form, node);
        node
    }

    /// Whether it is a number of a literal graph that cannot be reasoned about in any case.
    fn is_opaque(&self, number: Node) -> bool {
        self.is_literal
            && matches!(self[number].form, Form::Assume(place, _) if matches!(self[place].form, Form::NextOne(..)))
    }

    fn may_tabulate(&self) -> bool {
        !self.is_literal && self.tabulated < MOST_TABULATED
    }

    /// A comparison of a cell of a large map with a constant, as a table of truths or, if it holds
    /// in one cell, as a comparison of places.
    fn narrow(&mut self, form: &Form) -> Option<Node> {
        let &Form::Binary(test, entry, other) = form else { return None };
        let Form::Lookup(table, index) = self[entry].form else { return None };
        let is_wanted = test.negated().is_some() && self.may_tabulate();
        let other = self.as_constant(other).filter(|_| is_wanted)?;
        let truths = self.tables[table.0 as usize].tested(|entry| test.apply(entry, other) != 0)?;
        self.tabulated += truths.size() / 8;
        if let Some(place) = truths.only_true() {
            return Some(self.with(Arith::Eq, index, place));
        }
        let truths = self.table(truths);
        Some(self.make(Form::Lookup(truths, index)))
    }

    /// Two large look-ups in a row as one. The edges that an index lists for a node then lie side by
    /// side, where each was a miss in the cache.
    fn compose(&mut self, form: &Form) -> Option<Node> {
        let &Form::Lookup(outer, entry) = form else { return None };
        let Form::Lookup(inner, index) = self[entry].form else { return None };
        let [inner, outer] = [inner, outer].map(|table| &self.tables[table.0 as usize]);
        let is_wanted = self.may_tabulate() && (SMALL..=2 * outer.size()).contains(&inner.size());
        let both = is_wanted.then(|| inner.then(outer))??;
        self.tabulated += both.size();
        let both = self.table(both);
        Some(self.make(Form::Lookup(both, index)))
    }

    fn varying(&self, form: &Form) -> Vec<Node> {
        let mut operands = form.operands();
        operands.retain(|&operand| self.as_constant(operand).is_none());
        operands
    }

    fn common_basis(&self, form: &Form, operands: &[Node]) -> Option<Node> {
        let basis = self[*operands.first()?].basis.filter(|_| form.is_simple())?;
        operands.iter().all(|&operand| self[operand].basis == Some(basis)).then_some(basis)
    }

    fn tabulate(&mut self, form: &Form, basis: Node) -> Node {
        let Bounds { least, most } = self[basis].bounds;
        let at = |number| self.compute(form, &mut |node| self.evaluate(node, (basis, number)));
        let values: Vec<_> = (least..=most).map(at).collect();
        self.tabulated += values.len() as u64;
        let step = |pair: &[i64]| pair[1].checked_sub(pair[0]);
        if values.windows(2).all(|pair| step(pair) == Some(0)) {
            return self.constant(values[0]);
        }
        if values.windows(2).all(|pair| step(pair) == Some(1)) {
            return self.offset(basis, values[0].wrapping_sub(least));
        }
        let table = Lookup::new(least, values);
        let (bounds, table) = (table.bounds, self.table(table));
        self.insert(Form::Lookup(table, basis), bounds)
    }

    fn insert(&mut self, form: Form, bounds: Bounds) -> Node {
        let node = Node(self.nodes.len() as u32);
        if let Some(&known) = self.known.get(&form) {
            return known;
        }
        let operands = self.varying(&form);
        let parts = || operands.iter().map(|&operand| &self[operand]);
        let basis = self.common_basis(&form, &operands);
        let basis = basis.filter(|&basis| operands.iter().all(|&operand| operand == basis));
        // A field of a small number is smaller yet.
        let basis = basis.filter(|_| !matches!(form, Form::Field { .. } | Form::Assume(..)));
        let depth = 1 + parts().map(|part| part.depth).max().unwrap_or(0);
        let mut free: Vec<_> = parts().flat_map(|part| &part.free).copied().collect();
        match &form {
            Form::Carried { .. } => free.push(node),
            Form::Loop(own, ..) => free.retain(|&free| own.iter().all(|own| own.variable != free)),
            _ => {}
        }
        free.sort_unstable();
        free.dedup();
        let facts = Facts {
            bounds,
            basis: basis.or((bounds.count() <= SMALL).then_some(node)),
            support: self.support(&form),
            weight: parts().map(|part| part.weight).fold(1, u32::saturating_add),
            has_loop: form.is_loop() || parts().any(|part| part.has_loop),
            free,
            depth,
            form: form.clone(),
        };
        self.depth = self.depth.max(depth);
        self.nodes.push(facts);
        self.known.insert(form, node);
        node
    }

    fn bounds(&self, form: &Form) -> Bounds {
        let of = |node: &Node| self[*node].bounds;
        match form {
            Form::Constant(number) => Bounds::of(*number),
            Form::Field { most, .. } => {
                (*most).try_into().map_or(Bounds::ANY, |m| Bounds::new(0, m))
            }
            Form::Binary(arith, a, b) => arith.bounds(of(a), of(b)),
            Form::Lookup(table, _) => self.tables[table.0 as usize].bounds,
            Form::Cell(frame, row, column) => {
                let (row, column) = (of(row), of(column));
                let corners = [(row.least, column.least), (row.most, column.most)];
                match corners.map(|corner| frame.place(corner)) {
                    [Some(least), Some(most)] => Bounds::new(least as i64, most as i64),
                    _ => Bounds::new(-1, frame.area() as i64 - 1),
                }
            }
            Form::Select(_, a, b) => of(a).hull(of(b)),
            Form::All(_) | Form::Any(_) => Bounds::TRUTH,
            Form::Pick(_, options) => options.iter().map(of).fold(Bounds::of(0), Bounds::hull),
            Form::NextOne(_, words) => Bounds::new(0, words.len() as i64 * 64),
            Form::Assume(_, bounds) | Form::Carried { bounds, .. } => *bounds,
            Form::Result(source, index) => match &self[*source].form {
                Form::Loop(carries, ..) => of(&carries[*index].variable),
                _ => Bounds::ANY,
            },
            Form::Word(_) | Form::Put { .. } | Form::Loop(..) | Form::Flood(..) => Bounds::ANY,
        }
    }

    /// The value of a simple node that depends only on one other, whose value is given.
    pub fn evaluate(&self, node: Node, given: (Node, i64)) -> i64 {
        if node == given.0 {
            return given.1;
        }
        self.compute(&self[node].form, &mut |operand| self.evaluate(operand, given))
    }

    fn compute(&self, form: &Form, get: &mut dyn FnMut(Node) -> i64) -> i64 {
        match *form {
            Form::Constant(number) => number,
            Form::Field { of, shift, most } => (get(of) as u64 >> shift & mask_of(most)) as i64,
            Form::Put { into, value, shift, mask } => {
                put(get(into), get(value), shift, mask as i64)
            }
            Form::Binary(arith, a, b) => arith.apply(get(a), get(b)),
            Form::Lookup(table, index) => self.tables[table.0 as usize].get(get(index)),
            Form::Cell(frame, row, column) => {
                frame.place((get(row), get(column))).map_or(-1, |p| p as i64)
            }
            Form::Select(test, a, b) => {
                let chosen = if get(test) != 0 { a } else { b };
                get(chosen)
            }
            Form::All(ref parts) => parts.iter().all(|&part| get(part) != 0).into(),
            Form::Any(ref parts) => parts.iter().any(|&part| get(part) != 0).into(),
            Form::Pick(index, ref options) => {
                options.get(get(index) as usize).map_or(0, |&o| get(o))
            }
            Form::Assume(number, _) => get(number),
            _ => 0,
        }
    }
}

/// All the bits up to the highest of a number.
pub(crate) fn mask_of(most: u64) -> u64 {
    u64::MAX.unbounded_shr(most.leading_zeros())
}

#[inline(always)]
pub(crate) fn put(into: i64, value: i64, shift: u32, mask: i64) -> i64 {
    into & !mask | value.wrapping_shl(shift) & mask
}

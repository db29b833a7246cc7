//! A task as a coloured graph without cycles, whose automorphisms are its symmetries.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use statewave_task::{Arith, Bounds, Expr, Form, Task, Var};

use crate::restate::draft::Draft;
use crate::restate::ranges::sides;
use crate::work::Derived;

/// The most values of a variable that has a vertex for each.
const MOST_VALUES: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Colour {
    /// A variable, with its greatest number; and its range, if its numbers are computed with.
    Variable(i64, Option<Bounds>),
    /// That a variable holds a number, whether it ever can, and the number if that is computed with.
    Fact(bool, Option<i64>),
    /// That one of some facts holds, or none of them.
    Among(bool),
    /// That two variables hold the same, or do not, by the pairs of facts that say so.
    Same(bool),
    Pair,
    /// A constant plus multiples of the children, and whether that is at least 0.
    Sum(i64),
    Inequality(i64),
    Differs,
    All,
    Any,
    Select,
    Pick,
    Lookup(usize),
    Binary(Arith),
    Effect,
    Operator(bool),
    /// The goal, and the starts.
    Ends,
    Start,
}

/// A colour, and children with labels, in order.
type Vertex = (Colour, Vec<(i64, usize)>);

/// Equal vertices are made once, after their children. Variables and facts come first.
pub(super) struct Graph {
    vertices: Vec<Vertex>,
    known: HashMap<Vertex, usize>,
    /// For each of the first vertices, its variable and, if it is a fact, the number.
    pub atoms: Vec<(Var, Option<i64>)>,
    /// The vertex of each operator.
    pub operators: Vec<usize>,
    /// The work of one pass over it.
    pub size: usize,
}

struct Builder<'a> {
    task: &'a Task,
    graph: Graph,
    /// The vertex of each variable. Its facts follow it, if it has any.
    first: Vec<usize>,
    is_numeric: Vec<bool>,
    exprs: HashMap<Expr, usize>,
}

impl Graph {
    /// Its automorphisms keep the starts too, if asked.
    pub fn new(draft: &mut Draft<'_, '_>, keeps_starts: bool) -> Derived<Self> {
        let (used, task) = (draft.used(), &draft.task);
        let (vertices, known, atoms, operators, exprs) = Default::default();
        let graph = Self { vertices, known, atoms, operators, size: 0 };
        let (first, is_numeric) =
            (vec![0; task.variables.len()], vec![false; task.variables.len()]);
        let mut builder = Builder { task, graph, first, is_numeric, exprs };
        used.iter().for_each(|&variable| builder.add_atoms(variable));
        for operator in &task.operators {
            let before = builder.graph.size;
            let mut children =
                vec![(0, builder.expr(operator.condition)), (1, builder.expr(operator.cost))];
            children.extend(
                operator.effects.iter().map(|&(variable, new)| (2, builder.effect(variable, new))),
            );
            let vertex = builder.add(Colour::Operator(operator.fails), children);
            builder.graph.operators.push(vertex);
            draft.work.spend(8 * (builder.graph.size - before))?;
        }
        let mut ends: Vec<_> = (0..)
            .zip([task.goal, task.last_cost, task.always].map(|it| builder.expr(it)))
            .collect();
        ends.extend((4..).zip(draft.observed.iter().map(|&it| builder.expr(it))));
        for start in task.starts.iter().filter(|_| keeps_starts) {
            let held = used.iter().map(|&v| {
                builder.fact(v, start[v]).map_or((start[v], builder.first[v]), |it| (0, it))
            });
            let held = held.collect();
            ends.push((3, builder.add(Colour::Start, held)));
        }
        builder.add(Colour::Ends, ends);
        let Builder { mut graph, is_numeric, .. } = builder;
        for (&(variable, number), (colour, _)) in graph.atoms.iter().zip(&mut graph.vertices) {
            let (most, range) = (task.domain(variable).most, draft.ranges[variable]);
            let is_numeric = is_numeric[variable] || most == 1 || most as u64 >= MOST_VALUES;
            *colour = match number {
                None => Colour::Variable(most, is_numeric.then_some(range)),
                Some(number) => Colour::Fact(range.contains(number), is_numeric.then_some(number)),
            };
        }
        Ok(graph)
    }

    /// A number for each vertex, which tells only colours apart.
    pub fn colours(&self) -> Vec<u64> {
        self.vertices.iter().map(|(colour, _)| hash(colour)).collect()
    }

    /// Mixes into each number those of the vertex's children and of its parents.
    pub fn refine(&self, colours: &mut [u64]) {
        let edge = |label: i64, colour: u64| mix(colour ^ mix(label as u64));
        for (at, (_, children)) in self.vertices.iter().enumerate() {
            let below = children.iter().map(|&(label, child)| edge(label, colours[child]));
            colours[at] = mix(below.fold(mix(!colours[at]), u64::wrapping_add));
        }
        for (at, (_, children)) in self.vertices.iter().enumerate().rev() {
            for &(label, child) in children {
                colours[child] = colours[child].wrapping_add(edge(!label, colours[at]));
            }
        }
    }

    /// Extends a permutation of the atoms to all vertices, if that makes an automorphism. This is the
    /// proof: it compares the vertices themselves, and relies on no hash.
    pub fn extend(&self, mut images: Vec<usize>) -> Option<Vec<usize>> {
        for (at, (colour, children)) in self.vertices.iter().enumerate() {
            let is_moved = children.iter().any(|&(_, child)| images[child] != child);
            if at >= self.atoms.len() && !is_moved {
                images.push(at);
                continue;
            }
            let mut children: Vec<_> =
                children.iter().map(|&(label, child)| (label, images[child])).collect();
            children.sort_unstable();
            match images.get(at) {
                Some(&image) => (self.vertices[image] == (*colour, children)).then_some(())?,
                None => images.push(*self.known.get(&(*colour, children))?),
            }
        }
        Some(images)
    }
}

impl Builder<'_> {
    fn add_atoms(&mut self, variable: Var) {
        let (own, values) = (self.graph.vertices.len(), self.task.domain(variable));
        self.first[variable] = own;
        let numbers = (0..=values.most).take_while(|_| values.count() <= MOST_VALUES).map(Some);
        for number in [None].into_iter().chain(numbers) {
            self.graph.atoms.push((variable, number));
            self.graph.vertices.push((Colour::Pair, Vec::from_iter(number.map(|_| (0, own)))));
            self.graph.size += 2;
        }
    }

    fn fact(&self, variable: Var, number: i64) -> Option<usize> {
        let values = self.task.domain(variable);
        (values.count() <= MOST_VALUES && values.contains(number))
            .then(|| self.first[variable] + 1 + number as usize)
    }

    fn add(&mut self, colour: Colour, mut children: Vec<(i64, usize)>) -> usize {
        children.sort_unstable();
        let Graph { vertices, known, size, .. } = &mut self.graph;
        *known.entry((colour, children)).or_insert_with_key(|vertex| {
            *size += 2 + vertex.1.len();
            vertices.push(vertex.clone());
            vertices.len() - 1
        })
    }

    /// The pairs of facts in which two variables of one small domain hold the same.
    fn pairs(&mut self, a: Var, b: Var, labels: [i64; 2]) -> Option<Vec<(i64, usize)>> {
        let values = self.task.domain(a);
        self.fact(a, 0).filter(|_| values == self.task.domain(b))?;
        let pair = |number| {
            let facts =
                vec![(labels[0], self.fact(a, number)?), (labels[1], self.fact(b, number)?)];
            Some((0, self.add(Colour::Pair, facts)))
        };
        (0..=values.most).map(pair).collect()
    }

    fn effect(&mut self, variable: Var, new: Expr) -> usize {
        let exprs = &self.task.exprs;
        let constant = exprs.as_constant(new).and_then(|number| self.fact(variable, number));
        let copied = exprs.as_variable(new).and_then(|source| self.pairs(variable, source, [0, 1]));
        let children = constant.map(|fact| vec![(0, fact)]).or(copied).unwrap_or_else(|| {
            self.is_numeric[variable] = true;
            vec![(1, self.first[variable]), (2, self.expr(new))]
        });
        self.add(Colour::Effect, children)
    }

    fn expr(&mut self, expr: Expr) -> usize {
        if let Some(&known) = self.exprs.get(&expr) {
            return known;
        }
        let (colour, children) = self.by_facts(expr).unwrap_or_else(|| self.by_form(expr));
        let vertex = self.add(colour, children);
        self.exprs.insert(expr, vertex);
        vertex
    }

    /// A truth that depends on which values are held, and not on their numbers.
    fn by_facts(&mut self, truth: Expr) -> Option<Vertex> {
        let exprs = &self.task.exprs;
        exprs.bounds(truth).is_truth().then_some(())?;
        if let Some(variable) = exprs.only_variable(truth) {
            let first = self.fact(variable, 0)?;
            let (holds, fails): (Vec<_>, Vec<_>) = (0..=self.task.domain(variable).most)
                .partition(|&it| exprs.value_at(truth, it) != 0);
            self.graph.size += (holds.len() + fails.len()) / 8;
            let is_listed = holds.len() <= fails.len();
            let listed = if is_listed { holds } else { fails }.into_iter();
            return Some((
                Colour::Among(is_listed),
                listed.map(|it| (0, first + it as usize)).collect(),
            ));
        }
        let (number, is_same) = match exprs[truth] {
            Form::Within(number, Bounds { least: 0, most: 0 }) => (number, true),
            Form::Differs(number, 0) => (number, false),
            _ => return None,
        };
        let [(a, 1), (b, -1)] = exprs.as_sum(number).terms[..] else { return None };
        Some((
            Colour::Same(is_same),
            self.pairs(exprs.as_variable(a)?, exprs.as_variable(b)?, [0, 0])?,
        ))
    }

    fn by_form(&mut self, expr: Expr) -> Vertex {
        let exprs = &self.task.exprs;
        let (colour, is_ordered) = match exprs[expr] {
            Form::Constant(_) | Form::Variable(_) | Form::Sum(_) => {
                return (Colour::Sum(exprs.as_sum(expr).constant), self.terms(expr, 1));
            }
            // Which way round a test is written depends on the order of its terms, so both are kept.
            Form::Within(..) => {
                let (number, sides) = sides(exprs, expr);
                return (Colour::All, self.inequalities(number, &sides));
            }
            Form::Differs(number, value) => {
                return (Colour::Differs, self.inequalities(number, &[(1, -value), (-1, value)]));
            }
            Form::All(_) => (Colour::All, false),
            Form::Any(_) => (Colour::Any, false),
            Form::Select(..) => (Colour::Select, true),
            Form::Pick(..) | Form::Unknown(_) => (Colour::Pick, true),
            Form::Lookup(table, _) => (Colour::Lookup(table), true),
            Form::Binary(arith, ..) => (Colour::Binary(arith), arith.mirrored() != Some(arith)),
        };
        let operands = (0..).zip(exprs[expr].operands());
        (
            colour,
            operands.map(|(at, it)| (if is_ordered { at } else { 0 }, self.expr(it))).collect(),
        )
    }

    fn inequalities(&mut self, number: Expr, sides: &[(i64, i64)]) -> Vec<(i64, usize)> {
        let own = self.task.exprs.as_sum(number).constant;
        let side = |&(sign, constant): &(i64, i64)| {
            let terms = self.terms(number, sign);
            (0, self.add(Colour::Inequality(constant.wrapping_add(own.wrapping_mul(sign))), terms))
        };
        sides.iter().map(side).collect()
    }

    fn terms(&mut self, sum: Expr, sign: i64) -> Vec<(i64, usize)> {
        let exprs = &self.task.exprs;
        let term = |(term, factor): (Expr, i64)| {
            let vertex = match exprs.as_variable(term) {
                Some(variable) => {
                    self.is_numeric[variable] = true;
                    self.first[variable]
                }
                None => self.expr(term),
            };
            (factor.wrapping_mul(sign), vertex)
        };
        exprs.as_sum(sum).terms.into_iter().map(term).collect()
    }
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The last step of SplitMix64.
pub(super) fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30)
        .wrapping_add(0x9e37_79b9_7f4a_7c15)
        .wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

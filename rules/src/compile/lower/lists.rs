//! Lists and arrays that depend on the state.

use std::rc::Rc;

use super::Lowering;
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::Arith::{Add, Eq, Le, Max, Min, Sub};
use crate::compile::graph::Node;
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Op, Value};

/// The longest list that is sorted by comparing and swapping.
const MOST_SORTED: usize = 64;

impl Lowering<'_> {
    pub fn on_collection(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        Ok(match (op, operands) {
            (_, [Term::Choice(..) | Term::Scalar(..)]) if *op != Op::SetOf => {
                return Err(Stop::Unsupported);
            }
            (Op::Len, [collection]) => {
                let len = self.len(collection)?;
                self.int(len)
            }
            (Op::ListOf, [collection]) => Term::List(self.items(collection)?.into()),
            (Op::SetOf, [collection]) => Term::Set(self.set_of(collection)?),
            (Op::Reversed, [collection]) => {
                Term::List(self.items(collection)?.into_iter().rev().collect())
            }
            (Op::Sorted, [set @ Term::Set(_)]) => Term::List(self.items(set)?.into()),
            (Op::Sorted, [list]) => self.sorted(list)?,
            (Op::Position, [list @ (Term::List(_) | Term::Array(..)), member]) => {
                self.position(list, member)?
            }
            _ => return Err(Stop::Unsupported),
        })
    }

    /// The members of a collection or the fields of a record, if it has the same number always.
    pub fn fixed(&mut self, collection: &Term) -> Lowered<Option<Vec<Term>>> {
        if let Term::Record(_, fields) = collection {
            return Ok(Some(fields.to_vec()));
        }
        if let Term::Known(record @ Value::Record(_)) = collection {
            return Ok(Some(record.members().map(Term::Known).collect()));
        }
        if matches!(collection, Term::Choice(_, values) if matches!(values[0], Value::Record(_))) {
            return Ok(None);
        }
        let items = self.items(collection)?.into_iter();
        Ok(items.map(|item| (item.present == Node::TRUE).then_some(item.term)).collect())
    }

    pub fn set_of(&mut self, collection: &Term) -> Lowered<Rc<SetTerm>> {
        Ok(match (collection.as_set(), collection) {
            (Some(set), _) => set,
            (_, Term::Known(value)) => Rc::new(SetTerm::Known(value.to_set(&mut self.meter)?)),
            _ => Rc::new(SetTerm::Items(self.items(collection)?.into())),
        })
    }

    pub fn len(&mut self, collection: &Term) -> Lowered<Node> {
        match *collection {
            Term::Known(ref value) => Ok(self.graph.constant(value.len() as i64)),
            Term::Set(ref set) => self.size(set),
            Term::Range(first, last) => {
                let gap = self.graph.binary(Sub, last, first);
                let len = self.graph.offset(gap, 1);
                Ok(self.graph.with(Max, len, 0))
            }
            _ => {
                let present = self.items(collection)?.iter().map(|item| item.present).collect();
                Ok(self
                    .graph
                    .fold(present, |graph, a, b| graph.binary(Add, a, b))
                    .unwrap_or(Node::ZERO))
            }
        }
    }

    pub fn contains(&mut self, collection: &Term, member: &Term) -> Lowered<Node> {
        if let Term::Range(first, last) = *collection {
            let number = self.number(member)?;
            return Ok(self.graph.between(number, first, last));
        }
        let set = self.set_of(collection)?;
        self.has(&set, member)
    }

    pub fn index(&mut self, collection: &Term, index: &Term) -> Lowered<Term> {
        let is_slice = match (collection, index) {
            (Term::Array(keys, _), _) if keys.are_lists() => false,
            (Term::Known(Value::Table(table)), _) => return self.entry(table, index),
            (Term::Choice(..) | Term::Scalar(..), _) => return Err(Stop::Unsupported),
            (_, Term::Choice(_, values)) => values[0].is_list(),
            (_, Term::Known(value)) => value.is_list(),
            _ => matches!(index, Term::List(_) | Term::Range(..)),
        };
        match collection {
            Term::Known(Value::Char(_) | Value::Text(_)) if is_slice => Err(Stop::Unsupported),
            _ if is_slice => self.slice(collection, index),
            Term::Known(Value::Grid(grid)) => self.character_at(grid, index),
            Term::Array(keys, elements) => {
                let place = self.place_of_key(keys, index)?;
                self.pick(place, elements)
            }
            _ => {
                let place = self.number(index)?;
                let (items, len) = (self.items(collection)?, self.len(collection)?);
                let last = self.graph.offset(len, -1);
                let inside = self.graph.between(place, Node::ZERO, last);
                self.require(inside)?;
                self.nth(&items, place)
            }
        }
    }

    /// The item at a place among those that are present, which must be within range.
    pub fn nth(&mut self, items: &[Item], place: Node) -> Lowered<Term> {
        let terms: Vec<_> = items.iter().map(|item| item.term.clone()).collect();
        if items.iter().all(|item| item.present == Node::TRUE) {
            return self.pick(place, &terms);
        }
        // It comes after every item that ends a prefix with no more than `place` present.
        let (mut present, mut passed) = (Node::ZERO, Node::ZERO);
        for item in &items[..items.len() - 1] {
            self.spend(1)?;
            present = self.graph.binary(Add, present, item.present);
            let is_passed = self.graph.binary(Le, present, place);
            passed = self.graph.binary(Add, passed, is_passed);
        }
        self.pick(passed, &terms)
    }

    fn slice(&mut self, collection: &Term, indices: &Term) -> Lowered<Term> {
        let mut items = Vec::new();
        for Item { present, term } in self.items(indices)? {
            let element = self.when(present, |this| this.index(collection, &term))?;
            items.extend(element.map(|term| Item { present, term }));
        }
        Ok(Term::List(items.into()))
    }

    /// One of some terms, by a place that is within range wherever the result matters.
    pub fn pick(&mut self, place: Node, options: &[Term]) -> Lowered<Term> {
        if let Some(place) = self.graph.as_constant(place) {
            return options.get(place as usize).cloned().ok_or(Stop::Fails);
        }
        self.spend(options.len() as u64)?;
        if let Some(values) = options.iter().map(|option| option.known().cloned()).collect() {
            return self.choose(place, values);
        }
        if let Some(all) = options.iter().map(|o| self.graph.numbers(o)).collect::<Option<Vec<_>>>()
        {
            let column =
                |part: usize| all.iter().map(|(_, numbers)| numbers[part]).collect::<Vec<_>>();
            let numbers: Vec<_> =
                (0..all[0].1.len()).map(|part| self.graph.pick(place, &column(part))).collect();
            return Ok(self.graph.term(all[0].0, &numbers));
        }
        let mut picked = options[0].clone();
        for (at, option) in (0..).zip(options).skip(1) {
            let is_it = self.graph.with(Eq, place, at);
            picked = self.select(is_it, option, &picked)?;
        }
        Ok(picked)
    }

    fn position(&mut self, list: &Term, member: &Term) -> Lowered<Term> {
        let (mut found, mut place) = (Vec::new(), Node::ZERO);
        let elements = self.fixed(list)?.ok_or(Stop::Unsupported)?;
        for (at, element) in elements.iter().enumerate().rev() {
            let (is_it, at) = (self.equal(element, member)?, self.graph.constant(at as i64));
            place = self.graph.select(is_it, at, place);
            found.push(is_it);
        }
        let found = self.graph.any(found);
        self.require(found).map(|()| self.int(place))
    }

    fn sorted(&mut self, list: &Term) -> Lowered<Term> {
        let elements = self.fixed(list)?.filter(|elements| elements.len() <= MOST_SORTED);
        let elements =
            elements.and_then(|all| all.iter().map(|term| self.graph.numbers(term)).collect());
        let mut elements: Vec<_> = elements.ok_or(Stop::Unsupported)?;
        for (low, high) in (1..elements.len()).flat_map(|end| (0..end).rev().map(|at| (at, at + 1)))
        {
            let (a, b, graph) =
                (elements[low].1.clone(), elements[high].1.clone(), &mut self.graph);
            let in_order = graph.precedes(&a, &b, false);
            for (part, (&x, &y)) in a.iter().zip(&b).enumerate() {
                [elements[low].1[part], elements[high].1[part]] = match a.len() {
                    1 => [Min, Max].map(|arith| graph.binary(arith, x, y)),
                    _ => [graph.select(in_order, x, y), graph.select(in_order, y, x)],
                };
            }
        }
        let term = |(sort, numbers): &(_, Vec<_>)| Item::from(self.graph.term(*sort, numbers));
        Ok(Term::List(elements.iter().map(term).collect()))
    }
}

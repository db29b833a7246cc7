//! Lists and arrays that depend on the state.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::cache::Purpose;
use super::choices::Column;
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::Arith::{Add, Eq, Ge, Le, Max, Min, Sub};
use crate::compile::graph::{Bounds, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Op, Value, combinations};

/// The longest list that is sorted by comparing and swapping.
const MOST_SORTED: usize = 64;
/// The most subsets of a set that depends on the state.
const MOST_SUBSETS: usize = 1 << 14;

impl Lowering<'_> {
    pub fn on_collection(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        Ok(match (op, operands) {
            (_, [Term::Choice(..) | Term::Scalar(..)]) if !matches!(op, Op::SetOf | Op::Len) => {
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
            (Op::Subsets, [set, sizes]) => self.subsets(set, sizes)?,
            (Op::Sorted, [list]) => self.sorted(list)?,
            (Op::Position, [list @ (Term::List(_) | Term::Array(..)), member]) => {
                self.position(list, member)?
            }
            (Op::Position, [Term::Choice(place, lists), member]) => {
                let position = self.position_in(*place, lists, member)?;
                self.int(position)
            }
            (Op::Position, [Term::Known(collection), member]) => {
                let place = match collection {
                    Value::Set(_) | Value::Range { .. } => {
                        let set = collection.to_set(&mut self.meter)?;
                        self.place_in(&set, member)?
                    }
                    _ => self.place_among(collection, member)?,
                };
                let place = self.found(place)?;
                self.int(place)
            }
            _ => return Err(Stop::Unsupported),
        })
    }

    /// Every subset that a set can have of some sizes, each there just when its members are.
    fn subsets(&mut self, set: &Term, sizes: &Term) -> Lowered<Term> {
        let (members, mut subsets) = (self.items(set)?, Vec::new());
        for size in 0..=members.len() {
            let is_wanted = self.contains(sizes, &Term::Known(Value::Int(size as i64)))?;
            for places in combinations(members.len(), size).take_while(|_| is_wanted != Node::FALSE)
            {
                self.spend(1 + size as u64)?;
                if subsets.len() == MOST_SUBSETS {
                    return Err(Stop::Unsupported);
                }
                let chosen = places.iter().map(|&place| &members[place]);
                let present =
                    self.graph.all(chosen.clone().map(|it| it.present).chain([is_wanted]));
                let terms: Vec<_> = chosen.map(|member| member.term.clone()).collect();
                subsets.push(Item { present, term: self.apply(&Op::Set, &terms)? });
            }
        }
        Ok(Term::List(subsets.into()))
    }

    /// The members of a collection or the fields of a record, if it has the same number always.
    pub fn fixed(&mut self, collection: &Term) -> Lowered<Option<Vec<Term>>> {
        if let Term::Record(_, fields) = collection {
            return Ok(Some(fields.to_vec()));
        }
        if let Term::Known(record @ Value::Record(_)) = collection {
            return Ok(Some(record.members().map(Term::Known).collect()));
        }
        if let Term::Choice(place, records) = collection
            && let Value::Record(record) = &records[0]
        {
            let fields = (0..record.names.len()).map(|field| self.field_of(*place, records, field));
            return fields.collect::<Lowered<_>>().map(Some);
        }
        let items = self.items(collection)?.into_iter();
        Ok(items.map(|item| (item.present == Node::TRUE).then_some(item.term)).collect())
    }

    pub fn set_of(&mut self, collection: &Term) -> Lowered<Rc<SetTerm>> {
        Ok(match (collection.as_set(), collection) {
            (Some(set), _) => set,
            (_, Term::Known(value)) => {
                let set =
                    self.cached(value, Purpose::Set, |this| Ok(value.to_set(&mut this.meter)?))?;
                Rc::new(SetTerm::Known(set))
            }
            _ => Rc::new(SetTerm::Items(self.items(collection)?.into())),
        })
    }

    pub fn len(&mut self, collection: &Term) -> Lowered<Node> {
        match *collection {
            Term::Known(ref value) => Ok(self.graph.constant(value.len() as i64)),
            Term::Choice(place, ref collections) => self.len_of_choice(place, collections),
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
        if let Term::Choice(place, collections) = collection {
            let at = self.find_in(*place, collections, member)?;
            return Ok(self.graph.with(Ge, at, 0));
        }
        let set = self.set_of(collection)?;
        self.has(&set, member)
    }

    pub fn index(&mut self, collection: &Term, index: &Term) -> Lowered<Term> {
        let is_slice = match (collection, index) {
            (Term::Array(keys, _), _) if keys.are_lists() => false,
            (Term::Known(Value::Table(table)), _) => return self.entry(table, index),
            (Term::Choice(_, tables), _) if matches!(tables[0], Value::Table(_)) => false,
            (Term::Choice(_, arrays), _) if matches!(arrays[0], Value::Array(..)) => {
                return Err(Stop::Unsupported);
            }
            (Term::Scalar(..), _) => return Err(Stop::Unsupported),
            (_, Term::Choice(_, values)) => values[0].is_list(),
            (_, Term::Known(value)) => value.is_list(),
            _ => matches!(index, Term::List(_) | Term::Range(..)),
        };
        match collection {
            Term::Known(Value::Char(_) | Value::Text(_)) | Term::Choice(..) if is_slice => {
                Err(Stop::Unsupported)
            }
            _ if is_slice => self.slice(collection, index),
            Term::Known(Value::Grid(grid)) => self.character_at(grid, index),
            Term::Choice(place, collections) => self.element_of(*place, collections, index),
            Term::Array(keys, elements) => {
                let place = self.place_of_key(keys, index)?;
                self.pick(place, elements)
            }
            _ => {
                let (place, len) = (self.number(index)?, self.len(collection)?);
                let last = self.graph.offset(len, -1);
                let inside = self.graph.between(place, Node::ZERO, last);
                self.require(inside)?;
                if let Term::Known(list) = collection {
                    let place = self.graph.assume(place, Bounds::new(0, list.len() as i64 - 1));
                    return self.member_at(list, place);
                }
                let items = self.items(collection)?;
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
        let Some((first, rest)) = options.split_first() else { return Err(Stop::Fails) };
        if let Some(all) = options.iter().map(|o| alike(first, o)).collect::<Option<Vec<_>>>() {
            let column = |part: usize| all.iter().map(|numbers| numbers[part]).collect::<Vec<_>>();
            let numbers: Vec<_> =
                (0..all[0].len()).map(|part| self.graph.pick(place, &column(part))).collect();
            match first {
                Term::Choice(_, values) => {
                    return self.at(&Column::Others(Rc::clone(values)), numbers[0]);
                }
                Term::Set(set) if let SetTerm::Bits(universe, _) = &**set => {
                    return Self::set(SetTerm::Bits(Arc::clone(universe), numbers));
                }
                _ => {}
            }
        }
        let mut picked = first.clone();
        for (at, option) in (1..).zip(rest) {
            let is_it = self.graph.with(Eq, place, at);
            picked = self.select(is_it, option, &picked)?;
        }
        Ok(picked)
    }

    fn position(&mut self, list: &Term, member: &Term) -> Lowered<Term> {
        let (mut found, mut place) = (Vec::new(), Node::ZERO);
        let items = self.items(list)?;
        let before = items.iter().scan(Node::ZERO, |count, item| {
            let next = self.graph.binary(Add, *count, item.present);
            Some(std::mem::replace(count, next))
        });
        for (item, before) in items.iter().zip(before.collect::<Vec<_>>()).rev() {
            let is_it = self.when(item.present, |this| this.equal(&item.term, member))?;
            let is_it = self.graph.all([item.present, is_it.unwrap_or(Node::FALSE)]);
            place = self.graph.select(is_it, before, place);
            found.push(is_it);
        }
        let found = self.graph.any(found);
        self.require(found).map(|()| self.int(place))
    }

    fn sorted(&mut self, list: &Term) -> Lowered<Term> {
        let items = self.items(list)?;
        let is_fixed = items.iter().all(|item| item.present == Node::TRUE);
        // Those that may be absent get a first number that sorts them last where they are.
        let keyed = |item: &Item| {
            let (sort, mut numbers) =
                self.graph.numbers(&item.term).filter(|_| items.len() <= MOST_SORTED)?;
            numbers.splice(..0, (!is_fixed).then(|| self.graph.not(item.present)));
            Some((sort, numbers))
        };
        let mut elements: Vec<_> =
            items.iter().map(keyed).collect::<Option<_>>().ok_or(Stop::Unsupported)?;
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
        let item = |(sort, numbers): &(_, Vec<_>)| Item {
            present: if is_fixed { Node::TRUE } else { self.graph.not(numbers[0]) },
            term: self.graph.term(*sort, &numbers[usize::from(!is_fixed)..]),
        };
        Ok(Term::List(elements.iter().map(item).collect()))
    }
}

/// The numbers of a term that differs from `model` in nothing else, as the elements of an array do.
fn alike(model: &Term, term: &Term) -> Option<Vec<Node>> {
    match (model, term) {
        (Term::Choice(_, a), Term::Choice(place, b)) if Rc::ptr_eq(a, b) => Some(vec![*place]),
        (Term::Set(a), Term::Set(b)) => match (&**a, &**b) {
            (SetTerm::Bits(a, _), SetTerm::Bits(b, words)) if Arc::ptr_eq(a, b) => {
                Some(words.clone())
            }
            _ => None,
        },
        _ => None,
    }
}

//! One of many known values, by a place that depends on the state.
//!
//! The values are taken apart into columns, which are tables of numbers. That takes time in
//! proportion to their size, however the places are combined.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::cache::{Purpose, Shared};
use super::term::{Sort, Term};
use crate::compile::graph::Arith::{Add, Eq, Ge, Mul, Sub};
use crate::compile::graph::{Bounds, Form, Lookup, Node, TableId};
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Members, Set, Value};

/// The most members of ranges that are spelled out.
const MOST_SPELLED: u64 = 1 << 20;

/// Some values of one type.
#[derive(Clone)]
pub(super) enum Column {
    Scalars(Sort, TableId),
    Vectors(TableId, TableId),
    Others(Rc<[Value]>),
}

/// Where each of some runs, which follow each other, has its first and its last member.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    first: TableId,
    last: TableId,
    /// Their lengths.
    pub lengths: Bounds,
}

impl Lowering<'_> {
    /// One of some values, by a place that is within range wherever the result matters.
    pub fn choose(&mut self, place: Node, values: Vec<Value>) -> Lowered<Term> {
        if let Some(place) = self.graph.as_constant(place) {
            return values.get(place as usize).cloned().map(Term::Known).ok_or(Stop::Fails);
        }
        let column = self.column(values)?;
        self.at(&column, place)
    }

    pub(super) fn column(&mut self, values: Vec<Value>) -> Lowered<Column> {
        self.spend(values.len() as u64 / 4)?;
        let mut table = |number: &dyn Fn(&Value) -> Option<i64>| {
            self.graph.table(Lookup::new(0, values.iter().filter_map(number)))
        };
        Ok(match values.first().map(|first| (Sort::of(first), first.vector())) {
            Some((_, Some(_))) => {
                Column::Vectors(table(&|v| Some(v.vector()?.0)), table(&|v| Some(v.vector()?.1)))
            }
            Some((Some(sort), _)) if values.iter().all(|value| value.code().is_some()) => {
                Column::Scalars(sort, table(&Value::code))
            }
            _ => Column::Others(values.into()),
        })
    }

    pub(super) fn at(&mut self, column: &Column, place: Node) -> Lowered<Term> {
        let mut read = |table: &TableId| self.graph.make(Form::Lookup(*table, place));
        Ok(match column {
            Column::Scalars(sort, codes) => {
                let code = read(codes);
                self.graph.scalar(*sort, code)
            }
            Column::Vectors(rows, columns) => {
                let (row, column) = (read(rows), read(columns));
                self.graph.vector(row, column)
            }
            Column::Others(values) => match self.graph.as_constant(place) {
                None if !values.is_empty() => Term::Choice(place, Rc::clone(values)),
                place => {
                    let value = place.and_then(|place| values.get(place as usize));
                    Term::Known(value.ok_or(Stop::Fails)?.clone())
                }
            },
        })
    }

    /// A member of a known collection, by a place that is within range.
    pub fn member_at(&mut self, collection: &Value, place: Node) -> Lowered<Term> {
        if let Some(place) = self.graph.as_constant(place) {
            return collection.member(place as u64).map(Term::Known).ok_or(Stop::Fails);
        }
        if let Some((first, _)) = collection.span() {
            let number = self.graph.offset(place, first);
            return Ok(self.int(number));
        }
        let column = self.cached(collection, Purpose::Members, |this| {
            this.spend(collection.len() / 4)?;
            this.column(collection.members().collect())
        })?;
        self.at(&column, place)
    }

    /// A field of one of some records.
    pub fn field_of(&mut self, place: Node, records: &Rc<[Value]>, field: usize) -> Lowered<Term> {
        let column = self.cached(records, Purpose::Field(field), |this| {
            this.column(records.iter().filter_map(|record| record.member(field as u64)).collect())
        })?;
        self.at(&column, place)
    }

    /// The first place that one of some values has in a collection, or -1.
    pub fn place_of_choice(
        &mut self,
        place: Node,
        values: &Rc<[Value]>,
        collection: &Value,
    ) -> Lowered<Node> {
        let purpose = Purpose::PlacesIn(collection.address().ok_or(Stop::Unsupported)?);
        let (table, _) = self.cached(values, purpose, |this| {
            this.spend(values.len() as u64)?;
            let mut places = Vec::new();
            for value in values.iter() {
                let place = collection.position(value, &mut this.meter)?;
                places.push(place.map_or(-1, |place| place as i64));
            }
            Ok((this.graph.table(Lookup::new(0, places)), collection.clone()))
        })?;
        Ok(self.graph.make(Form::Lookup(table, place)))
    }

    /// Whether one of some values equals another term.
    pub fn is_choice(&mut self, place: Node, values: &Rc<[Value]>, other: &Term) -> Lowered<Node> {
        let set = self.cached(values, Purpose::Set, |this| {
            Ok(Arc::new(Set::new(values.to_vec(), &mut this.meter)?))
        })?;
        let own = self.place_of_choice(place, values, &Value::Set(Arc::clone(&set)))?;
        let other = self.place_in(&set, other)?;
        Ok(self.graph.binary(Eq, own, other))
    }

    /// Runs that start at these places, but for the last place, where they end. Any other run is empty.
    pub(super) fn runs(&mut self, starts: &[u32]) -> Runs {
        let places = || starts.iter().map(|&start| i64::from(start));
        let ends = places().skip(1).chain(places().next_back());
        let lengths = starts.windows(2).map(|ends| Bounds::of((ends[1] - ends[0]).into()));
        Runs {
            first: self.graph.table(Lookup::new(0, places())),
            last: self.graph.table(Lookup::new(0, ends.map(|end| end - 1))),
            lengths: lengths.reduce(Bounds::hull).unwrap_or(Bounds::of(0)),
        }
    }

    /// The places of the first and the last member of a run.
    pub(super) fn ends(&mut self, runs: Runs, run: Node) -> [Node; 2] {
        [runs.first, runs.last].map(|table| self.graph.make(Form::Lookup(table, run)))
    }

    /// The members of some collections, one after another.
    pub(super) fn joined(&mut self, collections: &Rc<[Value]>) -> Lowered<(Runs, Column)> {
        self.cached(collections, Purpose::Joined, |this| {
            let spelled = collections.iter().filter_map(Value::span).map(|(_, len)| len as u64);
            if spelled.fold(0, u64::saturating_add) > MOST_SPELLED {
                return Err(Stop::Unsupported);
            }
            let (mut members, mut starts) = (Vec::new(), vec![0]);
            for collection in collections.iter() {
                this.spend(collection.weight() / 4 + 1)?;
                match collection {
                    Value::Grid(grid) => {
                        members.extend(grid.cells().iter().copied().map(Value::Char))
                    }
                    _ => members.extend(collection.members()),
                }
                starts.push(members.len().try_into().map_err(|_| Stop::TooLarge)?);
            }
            Ok((this.runs(&starts), this.column(members)?))
        })
    }

    /// The length of one of some collections.
    pub fn len_of_choice(&mut self, place: Node, collections: &Rc<[Value]>) -> Lowered<Node> {
        let table = self.cached(collections, Purpose::Lengths, |this| {
            this.spend(collections.len() as u64 / 4)?;
            Ok(this.graph.table(Lookup::new(0, collections.iter().map(|it| it.len() as i64))))
        })?;
        Ok(self.graph.make(Form::Lookup(table, place)))
    }

    /// An element of one of some lists, strings, tables or grids.
    pub fn element_of(
        &mut self,
        place: Node,
        collections: &Rc<[Value]>,
        index: &Term,
    ) -> Lowered<Term> {
        let (runs, members) = self.joined(collections)?;
        let (at, inside) = if matches!(collections[0], Value::Table(_) | Value::Grid(_)) {
            let at = self.find_in(place, collections, index)?;
            (at, self.graph.with(Ge, at, 0))
        } else {
            let (index, len) = (self.number(index)?, self.len_of_choice(place, collections)?);
            let ([first, _], last) = (self.ends(runs, place), self.graph.offset(len, -1));
            (self.graph.binary(Add, first, index), self.graph.between(index, Node::ZERO, last))
        };
        self.require(inside)?;
        self.at(&members, at)
    }

    /// The place of a member in one of some collections, which must hold it.
    pub fn position_in(
        &mut self,
        place: Node,
        collections: &Rc<[Value]>,
        member: &Term,
    ) -> Lowered<Node> {
        let ((runs, _), at) =
            (self.joined(collections)?, self.find_in(place, collections, member)?);
        let ([first, _], found) = (self.ends(runs, place), self.graph.with(Ge, at, 0));
        self.require(found)?;
        let position = self.graph.binary(Sub, at, first);
        Ok(self.graph.assume(position, Bounds::new(0, runs.lengths.most)))
    }

    /// Where a member of one of some collections, or the entry for a key of a table or a grid,
    /// stands when they are [joined](Self::joined); or -1.
    pub fn find_in(&mut self, place: Node, collections: &Rc<[Value]>, key: &Term) -> Lowered<Node> {
        self.joined(collections)?;
        let (universe, table) = self.cached(collections, Purpose::Pairs, |this| {
            let universe = Set::new(collections.iter().flat_map(keys).collect(), &mut this.meter)?;
            let code = |run: u64, key: Value| {
                (run * (universe.len() + 1) + universe.place(&key).unwrap_or(0)) as i64
            };
            let runs = (0..).zip(collections.iter());
            let codes: Vec<_> =
                runs.flat_map(|(run, it)| keys(it).map(move |key| code(run, key))).collect();
            this.spend(codes.len() as u64)?;
            Ok((Arc::new(universe), this.graph.table(Lookup::of_places(&codes))))
        })?;
        // A key that is in none has the place -1, and so the code that each run leaves unused.
        let (key, run) = (
            self.place_in(&universe, key)?,
            self.graph.with(Mul, place, universe.len() as i64 + 1),
        );
        let code = self.graph.binary(Add, run, key);
        Ok(self.graph.make(Form::Lookup(table, code)))
    }
}

fn keys(collection: &Value) -> Members<'_> {
    match collection {
        Value::Table(table) => table.keys().members(),
        Value::Grid(grid) => Box::new((0..).zip(grid.rows()).flat_map(|(row, cells)| {
            (0..cells.len() as i64).map(move |column| Value::Vector(row, column))
        })),
        _ => collection.members(),
    }
}

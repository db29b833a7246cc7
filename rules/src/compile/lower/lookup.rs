//! Looking a term up in a known collection or grid.

use std::sync::Arc;

use super::Lowering;
use super::cache::Purpose;
use super::term::{Sort, Term};
use crate::compile::graph::Arith::{Add, Ge, Max, Min, Mul, Ne, Sub};
use crate::compile::graph::{Bounds, Form, Lookup, Node, TableId};
use crate::compile::stop::{Lowered, Stop};
use crate::layout::MOST_NUMBERED_CELLS;
use crate::value::{self, Frame, Grid, Keys, Set, Value};

/// The most bytes for each member in a table of which cells are members.
const BYTES_A_MEMBER: u64 = 64;
/// The most members that are compared one by one, where there can be no table.
const MOST_COMPARED: u64 = 256;

/// A table over the cells of a frame or, with none, over the codes of scalars.
#[derive(Clone, Copy)]
struct Locator {
    frame: Option<Frame>,
    table: TableId,
}

impl Lowering<'_> {
    /// The place of a term in a set, or -1.
    pub fn place_in(&mut self, set: &Arc<Set>, term: &Term) -> Lowered<Node> {
        if let Some(value) = term.known() {
            return Ok(self.graph.constant(set.place(value).map_or(-1, |place| place as i64)));
        }
        if let Some((first, _)) = set.span() {
            let (number, absent) = (self.number(term)?, self.graph.constant(-1));
            let (inside, place) = (self.is_in(set, term)?, self.graph.with(Sub, number, first));
            let place = self.graph.select(inside, place, absent);
            return Ok(self.graph.assume(place, Bounds::new(-1, set.len() as i64 - 1)));
        }
        if let Set::Rectangle(frame) = **set {
            let (row, column) = self.parts(term)?;
            return Ok(self.graph.make(Form::Cell(frame, row, column)));
        }
        self.place_among(&Value::Set(Arc::clone(set)), term)
    }

    /// The entry of a table, which must have the key.
    pub fn entry(&mut self, table: &Arc<value::Table>, key: &Term) -> Lowered<Term> {
        let place = self.place_in(table.keys(), key)?;
        let place = self.found(place)?;
        self.member_at(&Value::Table(Arc::clone(table)), place)
    }

    /// The place of an index among the keys of an array, which it must be one of.
    pub fn place_of_key(&mut self, keys: &Arc<Keys>, index: &Term) -> Lowered<Node> {
        if let Some(key) = index.known() {
            return Ok(self.graph.constant(keys.place(key)? as i64));
        }
        let listed = self.cached(keys, Purpose::Members, |this| {
            Ok(Value::list(keys.listed.clone(), &mut this.meter)?)
        })?;
        let place = self.place_among(&listed, index)?;
        self.found(place)
    }

    /// A place that must not be -1.
    pub fn found(&mut self, place: Node) -> Lowered<Node> {
        let is_found = self.graph.with(Ge, place, 0);
        self.require(is_found).map(|()| place)
    }

    pub fn is_in(&mut self, set: &Arc<Set>, term: &Term) -> Lowered<Node> {
        if set.len() == 0 {
            return Ok(Node::FALSE);
        }
        if let Some((first, len)) = set.span() {
            let (least, most) =
                (self.graph.constant(first), self.graph.constant(first + (len - 1)));
            let number = self.number(term)?;
            return Ok(self.graph.between(number, least, most));
        }
        let is_listed = !matches!(**set, Set::Rectangle(_));
        if is_listed
            && set.len() > MOST_NUMBERED_CELLS
            && term.known().is_none()
            && let Some(found) =
                self.look_up(&Value::Set(Arc::clone(set)), Purpose::Membership, term)?
        {
            return Ok(found);
        }
        let place = self.place_in(set, term)?;
        Ok(self.graph.with(Ge, place, 0))
    }

    /// The first place of a term in a list or a set, or -1.
    pub fn place_among(&mut self, collection: &Value, term: &Term) -> Lowered<Node> {
        if let Term::Choice(place, values) = term {
            return self.place_of_choice(*place, values, collection);
        }
        if let Some(place) = self.look_up(collection, Purpose::Place, term)? {
            return Ok(place);
        }
        if collection.len() > MOST_COMPARED {
            if let Some(place) = self.tried(|this| this.place_by_parts(collection, term))? {
                return Ok(place);
            }
            let place = self.tabulate(std::slice::from_ref(term), &|only, meter| {
                Ok(Value::Int(collection.position(&only[0], meter)?.map_or(-1, |at| at as i64)))
            })?;
            return self.number(&place);
        }
        let (mut place, members) = (self.graph.constant(-1), collection.to_vec(&mut self.meter)?);
        for (at, member) in members.into_iter().enumerate().rev() {
            let (is_it, at) =
                (self.equal(term, &Term::Known(member))?, self.graph.constant(at as i64));
            place = self.graph.select(is_it, at, place);
        }
        Ok(place)
    }

    /// As [`place_among`](Self::place_among) for a record or a list, by a look-up for each of its
    /// parts. After each, the place is that of the first member which starts in the same way.
    fn place_by_parts(&mut self, collection: &Value, term: &Term) -> Lowered<Node> {
        let parts = match term {
            Term::List(_) | Term::Record(..) => self.fixed(term)?.ok_or(Stop::Unsupported)?,
            _ => return Err(Stop::Unsupported),
        };
        let steps = self.cached(collection, Purpose::Parts(parts.len()), |this| {
            this.spend(collection.weight())?;
            // A member of another length stays at -1, as does a term that is like no member.
            let fits = |member: Value| i64::from(member.members().count() == parts.len()) - 1;
            let (mut places, mut steps): (Vec<_>, _) =
                (collection.members().map(fits).collect(), Vec::new());
            for part in 0..parts.len() as u64 {
                let values = || collection.members().map(|member| member.member(part));
                let set = Arc::new(Set::new(values().flatten().collect(), &mut this.meter)?);
                let code = |(&place, value): (&i64, Option<Value>)| match value
                    .and_then(|value| set.place(&value))
                {
                    Some(own) if place >= 0 => place * (set.len() as i64 + 1) + own as i64,
                    _ => i64::MIN,
                };
                let codes: Vec<_> = places.iter().zip(values()).map(code).collect();
                let table = Lookup::of_places(&codes);
                places =
                    codes.iter().map(|&code| if code < 0 { -1 } else { table.get(code) }).collect();
                steps.push((set, this.graph.table(table)));
            }
            Ok(steps)
        })?;
        let mut place = None;
        for ((set, table), part) in steps.iter().zip(&parts) {
            let before = self.graph.with(Mul, place.unwrap_or(Node::ZERO), set.len() as i64 + 1);
            let own = self.place_in(set, part)?;
            let code = self.graph.binary(Add, before, own);
            place = Some(self.graph.make(Form::Lookup(*table, code)));
        }
        place.ok_or(Stop::Unsupported)
    }

    /// By a table, if the members are scalars or vectors.
    fn look_up(
        &mut self,
        collection: &Value,
        purpose: Purpose,
        term: &Term,
    ) -> Lowered<Option<Node>> {
        let Some((_, numbers)) = self.graph.numbers(term) else { return Ok(None) };
        let locator = self.cached(collection, purpose, |this| this.locator(collection, purpose))?;
        let Some(Locator { frame, table }) = locator else { return Ok(None) };
        let index =
            frame.map_or(numbers[0], |f| self.graph.make(Form::Cell(f, numbers[0], numbers[1])));
        Ok(Some(self.graph.make(Form::Lookup(table, index))))
    }

    fn locator(&mut self, collection: &Value, purpose: Purpose) -> Lowered<Option<Locator>> {
        let frame = match collection {
            Value::Set(set) => set.frame(),
            _ => Frame::around(collection.members()),
        };
        let codes = collection.members().map(|member| match frame {
            Some(frame) => Some(frame.place(member.vector()?)? as i64),
            None => member.code(),
        });
        let table = match (purpose, frame) {
            (Purpose::Membership, Some(frame))
                if frame.area() / BYTES_A_MEMBER <= collection.len() =>
            {
                self.afford::<[u8; 2]>(frame.area())?;
                // One more entry stands for everything outside.
                let mut table = vec![0; frame.area() as usize + 1];
                codes.flatten().for_each(|code| table[code as usize] = 1);
                Lookup::of_bytes(0, table)
            }
            (Purpose::Membership, _) => return Ok(None),
            _ => {
                self.afford::<[i64; 9]>(collection.len())?;
                let Some(codes) = codes.collect::<Option<Vec<_>>>() else { return Ok(None) };
                Lookup::of_places(&codes)
            }
        };
        Ok(Some(Locator { frame, table: self.graph.table(table) }))
    }

    /// Accounts for a table as large as the input, which the budget of steps leaves out.
    fn afford<Entry>(&mut self, entries: u64) -> Lowered<()> {
        match self.meter.allocate::<Entry>(entries) {
            Err(fault) if !fault.is_limit() => Err(Stop::Unsupported),
            result => Ok(result?),
        }
    }

    pub fn character_at(&mut self, grid: &Arc<Grid>, cell: &Term) -> Lowered<Term> {
        let frame = grid.frame();
        let table = self.cached(grid, Purpose::Character, |this| {
            this.afford::<u8>(frame.area())?;
            // No input holds a NUL, so it can stand for the cells that a short row lacks.
            let codes = grid.rows().flat_map(|row| {
                let codes = row.iter().map(|&ch| i64::from(u32::from(ch)));
                codes.chain(std::iter::repeat_n(0, frame.columns as usize - row.len()))
            });
            Ok(this.graph.table(Lookup::new(0, codes)))
        })?;
        let (row, column) = self.parts(cell)?;
        let place = self.graph.make(Form::Cell(frame, row, column));
        let code = self.graph.make(Form::Lookup(table, place));
        let inside = [self.graph.with(Ge, place, 0), self.graph.with(Ne, code, 0)];
        inside.into_iter().try_for_each(|inside| self.require(inside))?;
        Ok(self.graph.scalar(Sort::Char, code))
    }

    /// `count(grid, chars, corner, size)`, as four look-ups.
    pub fn count_in(
        &mut self,
        grid: &Grid,
        chars: &[char],
        corner: &Term,
        size: &Term,
    ) -> Lowered<Term> {
        let ((top, left), (rows, columns)) = (self.parts(corner)?, self.parts(size)?);
        let (bottom, right) = (self.checked(Add, top, rows)?, self.checked(Add, left, columns)?);
        let sums = grid.sums(chars, &mut self.meter)?;
        let table = self.cached(&sums, Purpose::Sums, |this| {
            this.afford::<i64>(sums.len() as u64)?;
            Ok(this.graph.table(Lookup::new(0, sums.iter().map(|&sum| sum.into()))))
        })?;
        let (frame, graph) = (grid.frame(), &mut self.graph);
        let (bottom, right) = (graph.binary(Max, bottom, top), graph.binary(Max, right, left));
        let corners = [(bottom, right), (top, left), (top, right), (bottom, left)];
        let [a, b, c, d] = corners.map(|(row, column)| {
            let [row, column] = [(row, frame.rows), (column, frame.columns)].map(|(at, most)| {
                let at = graph.with(Max, at, 0);
                graph.with(Min, at, most as i64)
            });
            let above = graph.with(Mul, row, grid.corners().columns as i64);
            let place = graph.binary(Add, above, column);
            graph.make(Form::Lookup(table, place))
        });
        let (taken, overlap) = (graph.binary(Add, a, b), graph.binary(Add, c, d));
        let count = graph.binary(Sub, taken, overlap);
        let count = graph.assume(count, Bounds::new(0, frame.area() as i64));
        Ok(self.int(count))
    }
}

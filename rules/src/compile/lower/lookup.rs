//! Looking a term up in a known collection or grid.

use std::sync::Arc;

use super::Lowering;
use super::term::{Sort, Term};
use crate::compile::graph::Arith::{Add, Ge, Max, Min, Mul, Ne, Sub};
use crate::compile::graph::{Bounds, Form, Node, Table, TableId};
use crate::compile::stop::{Lowered, Stop};
use crate::layout::MOST_NUMBERED_CELLS;
use crate::value::{self, Frame, Grid, Keys, Set, Value};

/// A table may always have this many entries, and else this many for each member.
const FEW_ENTRIES: u64 = 1 << 16;
const ENTRIES_A_MEMBER: u64 = 64;
/// The most members that are compared one by one, where there can be no table.
const MOST_COMPARED: u64 = 256;

/// A table over the cells of a frame or, with none, over the codes of scalars.
#[derive(Clone, Copy)]
pub(crate) struct Locator {
    frame: Option<Frame>,
    table: TableId,
}

/// Which of the tables about one value is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Place,
    Membership,
    Character,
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
        let collection = Value::Set(Arc::clone(set));
        self.place_among(&collection, Arc::as_ptr(set).cast(), term)
    }

    /// The entry of a table, which must have the key.
    pub fn entry(&mut self, table: &value::Table, key: &Term) -> Lowered<Term> {
        let place = self.place_in(table.keys(), key)?;
        let found = self.graph.with(Ge, place, 0);
        self.require(found)?;
        self.choose(place, table.values().collect())
    }

    /// The place of an index among the keys of an array, which it must be one of.
    pub fn place_of_key(&mut self, keys: &Arc<Keys>, index: &Term) -> Lowered<Node> {
        if let Some(key) = index.known() {
            return Ok(self.graph.constant(keys.place(key)? as i64));
        }
        self.spend(keys.listed.len() as u64)?;
        let listed = Value::list(keys.listed.clone(), &mut self.meter)?;
        let place = self.place_among(&listed, Arc::as_ptr(keys).cast(), index)?;
        let found = self.graph.with(Ge, place, 0);
        self.require(found).map(|()| place)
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
        if is_listed && set.len() > MOST_NUMBERED_CELLS && term.known().is_none() {
            let (collection, address) = (Value::Set(Arc::clone(set)), Arc::as_ptr(set).cast());
            if let Some(found) = self.look_up(&collection, (address, Purpose::Membership), term)? {
                return Ok(found);
            }
        }
        let place = self.place_in(set, term)?;
        Ok(self.graph.with(Ge, place, 0))
    }

    /// `address` identifies the collection, whose members are distinct.
    fn place_among(
        &mut self,
        collection: &Value,
        address: *const (),
        term: &Term,
    ) -> Lowered<Node> {
        if let Some(place) = self.look_up(collection, (address, Purpose::Place), term)? {
            return Ok(place);
        }
        if collection.len() > MOST_COMPARED || matches!(term, Term::Choice(..)) {
            let place = self.tabulate(std::slice::from_ref(term), &|only, meter| {
                Ok(Value::Int(collection.position(&only[0], meter)?.map_or(-1, |at| at as i64)))
            })?;
            return self.number(&place);
        }
        let mut place = self.graph.constant(-1);
        for (at, member) in (0..).zip(collection.members()) {
            let (is_it, at) = (self.equal(term, &Term::Known(member))?, self.graph.constant(at));
            place = self.graph.select(is_it, at, place);
        }
        Ok(place)
    }

    /// By a table, if the members are scalars or vectors that lie close enough together.
    fn look_up(
        &mut self,
        collection: &Value,
        key: (*const (), Purpose),
        term: &Term,
    ) -> Lowered<Option<Node>> {
        let Some((_, numbers)) = self.graph.numbers(term) else { return Ok(None) };
        if !self.locators.contains_key(&key) {
            let locator = self.locator(collection, key.1)?;
            self.locators.insert(key, (collection.clone(), locator));
        }
        let Some(Locator { frame, table }) = self.locators[&key].1 else { return Ok(None) };
        let index =
            frame.map_or(numbers[0], |f| self.graph.make(Form::Cell(f, numbers[0], numbers[1])));
        Ok(Some(self.graph.make(Form::Lookup(table, index))))
    }

    fn locator(&mut self, collection: &Value, purpose: Purpose) -> Lowered<Option<Locator>> {
        let frame = match collection {
            Value::Set(set) => set.frame(),
            _ => Frame::around(collection.members()),
        };
        let codes = collection.members().map(|member| member.code().map(Bounds::of));
        let codes =
            frame.is_none().then(|| codes.reduce(|a, b| Some(a?.hull(b?)))).flatten().flatten();
        let (first, entries) = match (frame, codes) {
            (Some(frame), _) => (0, frame.area()),
            (_, Some(codes)) => (codes.least, codes.count()),
            _ => return Ok(None),
        };
        if entries > FEW_ENTRIES.max(collection.len() * ENTRIES_A_MEMBER) {
            return Ok(None);
        }
        let index = |member: Value| match frame {
            Some(frame) => member.vector().and_then(|cell| frame.place(cell)).unwrap_or(0) as usize,
            None => member.code().map_or(0, |code| code.abs_diff(first)) as usize,
        };
        // One more entry stands for everything outside.
        let table = if purpose == Purpose::Membership {
            self.afford::<[u8; 2]>(entries)?;
            let mut table = vec![0; entries as usize + 1];
            collection.members().for_each(|member| table[index(member)] = 1);
            Table::of_bytes(first, table)
        } else {
            self.afford::<[i64; 2]>(entries)?;
            let mut table = vec![-1; entries as usize + 1];
            collection.members().zip(0..).for_each(|(member, place)| table[index(member)] = place);
            Table::new(first, table)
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
        let (frame, key) = (grid.frame(), (Arc::as_ptr(grid).cast(), Purpose::Character));
        let whole = Value::Grid(Arc::clone(grid));
        if !self.locators.contains_key(&key) {
            self.afford::<u8>(frame.area())?;
            // No input holds a NUL, so it can stand for the cells that a short row lacks.
            let codes = grid.rows().flat_map(|row| {
                let codes = row.iter().map(|&ch| i64::from(u32::from(ch)));
                codes.chain(std::iter::repeat_n(0, frame.columns as usize - row.len()))
            });
            let table = self.graph.table(Table::new(0, codes));
            self.locators.insert(key, (whole.clone(), Some(Locator { frame: Some(frame), table })));
        }
        let (row, column) = self.parts(cell)?;
        let place = self.graph.make(Form::Cell(frame, row, column));
        let code = self.look_up(&whole, key, cell)?.ok_or(Stop::Unsupported)?;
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
        self.afford::<i64>(sums.len() as u64)?;
        let (frame, graph) = (grid.frame(), &mut self.graph);
        let table = graph.table(Table::new(0, sums.iter().map(|&sum| sum.into())));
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

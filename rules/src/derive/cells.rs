//! A state as a row of small numbers, and sets of states that constrain each number by itself.

use std::ops::{Index, Range};
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use statewave_task::{Field, State};

use super::work::{Derived, Work, obstacle};
use crate::layout::{Coding, Layout, Slot};
use crate::value::{Frame, Set, Value};

const MOST_CELLS: usize = 1 << 12;
const MOST_FACTS: u64 = 1 << 21;

/// Some of the numbers that a cell can hold.
pub(super) type Mask = Arc<FixedBitSet>;

pub(super) fn mask(len: usize, ones: impl IntoIterator<Item = usize>) -> Mask {
    let mut bits = FixedBitSet::with_capacity(len);
    ones.into_iter().for_each(|one| bits.insert(one));
    Arc::new(bits)
}

pub(super) fn complement(mask: &FixedBitSet) -> Mask {
    let mut rest = mask.clone();
    rest.toggle_range(..);
    Arc::new(rest)
}

/// The one number of a mask, if it has just one.
pub(super) fn only(mask: &FixedBitSet) -> Option<usize> {
    mask.minimum().filter(|&least| mask.maximum() == Some(least))
}

/// A variable, an element of an array, or the flag of one member of a subset. That it holds a
/// certain number is a *fact*, and the facts of all cells are numbered in one row.
pub(super) struct Cell {
    pub variable: usize,
    /// Its bits or, for a position on a large map, those of its column.
    pub field: Field,
    /// For such a position, the map's frame and the bits of the row.
    rows: Option<(Frame, Field)>,
    /// `None` for a flag.
    domain: Option<Arc<Set>>,
    /// What each number stands for.
    pub values: Arc<[Value]>,
    /// The numbers whose values are in its domain.
    pub full: Mask,
    /// The fact that it holds 0.
    pub first: usize,
}

impl Cell {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_flag(&self) -> bool {
        self.domain.is_none()
    }

    pub fn facts(&self) -> Range<usize> {
        self.first..self.first + self.len()
    }

    /// The number of a value, if it is in the domain.
    pub fn number(&self, value: &Value) -> Option<usize> {
        let Some(domain) = &self.domain else { return Some(value.is_true().into()) };
        let place = domain.place(value)?;
        Some(self.rows.map_or(Some(place), |(frame, _)| frame.place(value.vector()?))? as usize)
    }

    #[inline]
    pub fn get(&self, state: &State) -> usize {
        let above = self.rows.map_or(0, |(frame, row)| row.get(state) * frame.columns);
        (above + self.field.get(state)) as usize
    }

    #[inline]
    pub fn set(&self, state: &mut State, number: usize) {
        let number = number as u64;
        let Some((frame, row)) = self.rows else { return self.field.set(state, number) };
        row.set(state, number / frame.columns);
        self.field.set(state, number % frame.columns);
    }
}

pub(super) struct Cells {
    pub all: Vec<Cell>,
    /// The cells of each slot of each variable.
    pub slots: Vec<Vec<Range<usize>>>,
    /// The flags of each subset that `at_most` limits, and that limit.
    pub limited: Vec<(Range<usize>, usize)>,
    /// The cell of each fact.
    pub owners: Vec<usize>,
    pub words: usize,
}

impl Index<usize> for Cells {
    type Output = Cell;

    fn index(&self, cell: usize) -> &Cell {
        &self.all[cell]
    }
}

impl Cells {
    pub fn new(layout: &Layout, work: &mut Work<'_>) -> Derived<Self> {
        let (all, slots, limited, owners) = Default::default();
        let mut cells = Self { all, slots, limited, owners, words: layout.words() };
        for (variable, placed) in layout.variables.iter().enumerate() {
            let ranges = placed.slots.iter().map(|slot| cells.add(variable, slot, work));
            let ranges = ranges.collect::<Derived<_>>()?;
            cells.slots.push(ranges);
        }
        Ok(cells)
    }

    fn add(&mut self, variable: usize, slot: &Slot, work: &mut Work<'_>) -> Derived<Range<usize>> {
        let (start, len) = (self.all.len(), slot.domain.len());
        let (cells, facts) = match slot.coding {
            Coding::Bits(_) => (len as usize, 2 * len),
            Coding::Coordinates(frame) => (1, frame.area()),
            Coding::Place => (1, len),
        };
        if start + cells > MOST_CELLS || facts.saturating_add(self.facts() as u64) > MOST_FACTS {
            return obstacle("the variables have too many values");
        }
        work.spend(facts as usize * 4)?;
        let mut push = |field, rows, domain: Option<&Arc<Set>>, values: Arc<[Value]>| {
            let is_valid = |&at: &usize| domain.is_none_or(|domain| domain.contains(&values[at]));
            let full = mask(values.len(), (0..values.len()).filter(is_valid));
            let (first, domain) = (self.owners.len(), domain.cloned());
            self.owners.resize(first + values.len(), self.all.len());
            self.all.push(Cell { variable, field, rows, domain, values, full, first });
        };
        let domain = Some(&slot.domain);
        match slot.coding {
            Coding::Place => push(slot.fields[0], None, domain, slot.domain.members().collect()),
            Coding::Coordinates(frame) => {
                let values = (0..facts).map(|place| frame.cell(place).into()).collect();
                push(slot.fields[0], Some((frame, slot.fields[1])), domain, values);
            }
            Coding::Bits(most) => {
                let truths: Arc<[Value]> = [false, true].map(Value::Bool).into();
                for member in 0..cells {
                    let Field { word, shift, .. } = slot.fields[member / 64];
                    let field = Field { word, shift: shift + member as u32 % 64, most: 1 };
                    push(field, None, None, Arc::clone(&truths));
                }
                self.limited.extend((most < len).then_some((start..start + cells, most as usize)));
            }
        }
        Ok(start..start + cells)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn facts(&self) -> usize {
        self.owners.len()
    }

    /// The cell of a fact, and the number that the fact says it holds.
    pub fn of_fact(&self, fact: usize) -> (usize, usize) {
        (self.owners[fact], fact - self[self.owners[fact]].first)
    }

    pub fn read(&self, state: &State) -> Vec<usize> {
        self.all.iter().map(|cell| cell.get(state)).collect()
    }

    pub fn state(&self, numbers: &[usize]) -> State {
        let mut state = State::zeroed(self.words);
        self.all.iter().zip(numbers).for_each(|(cell, &number)| cell.set(&mut state, number));
        state
    }
}

/// The states in which each of some cells holds a number of its mask. It is never empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Region(Vec<(usize, Mask)>);

impl Region {
    /// The cells that it constrains, in order.
    pub fn masks(&self) -> &[(usize, Mask)] {
        &self.0
    }

    pub fn mask<'a>(&'a self, cells: &'a Cells, cell: usize) -> &'a Mask {
        self.find(cell).map_or(&cells[cell].full, |at| &self.0[at].1)
    }

    fn find(&self, cell: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&cell, |&(cell, _)| cell)
    }

    pub fn holds(&self, numbers: &[usize]) -> bool {
        self.0.iter().all(|(cell, mask)| mask.contains(numbers[*cell]))
    }

    /// Keeps the states in which a cell holds a number of `kept`, unless that leaves none.
    #[must_use]
    pub fn narrow(&mut self, cells: &Cells, cell: usize, kept: &Mask) -> bool {
        let old = self.mask(cells, cell);
        if old.is_disjoint(kept) {
            return false;
        }
        if !old.is_subset(kept) {
            let new = if kept.is_subset(old) { Arc::clone(kept) } else { Arc::new(&**old & kept) };
            match self.find(cell) {
                Ok(at) => self.0[at].1 = new,
                Err(at) => self.0.insert(at, (cell, new)),
            }
        }
        true
    }

    /// As [`narrow`](Self::narrow), to the numbers that pass a test.
    #[must_use]
    pub fn keep(&mut self, cells: &Cells, cell: usize, test: impl Fn(usize) -> bool) -> bool {
        let numbers = || self.mask(cells, cell).ones();
        numbers().all(&test) || {
            let kept = mask(cells[cell].len(), numbers().filter(|&number| test(number)));
            self.narrow(cells, cell, &kept)
        }
    }

    pub fn narrowed(&self, cells: &Cells, cell: usize, kept: &Mask) -> Option<Self> {
        let mut region = self.clone();
        region.narrow(cells, cell, kept).then_some(region)
    }

    pub fn meets(&self, cells: &Cells, other: &Self) -> bool {
        other.0.iter().all(|(cell, mask)| !self.mask(cells, *cell).is_disjoint(mask))
    }

    pub fn lies_in(&self, cells: &Cells, other: &Self) -> bool {
        other.0.iter().all(|(cell, mask)| self.mask(cells, *cell).is_subset(mask))
    }
}

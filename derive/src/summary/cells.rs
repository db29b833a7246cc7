//! A state as a row of small numbers, and sets of states that constrain each number by itself.

use std::ops::{Index, Range};
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use statewave_task::{Field, State};

use crate::work::{Derived, Work, obstacle};

const MOST_CELLS: u64 = 1 << 12;
const MOST_FACTS: u64 = 1 << 21;

/// Some of the numbers that a cell can hold.
pub type Mask = Arc<FixedBitSet>;

/// The mask of some numbers below `len`.
pub fn mask(len: usize, ones: impl IntoIterator<Item = usize>) -> Mask {
    let mut bits = FixedBitSet::with_capacity(len);
    ones.into_iter().for_each(|one| bits.insert(one));
    Arc::new(bits)
}

/// The numbers that a mask lacks.
pub fn complement(mask: &FixedBitSet) -> Mask {
    let mut rest = mask.clone();
    rest.toggle_range(..);
    Arc::new(rest)
}

/// The one number of a mask, if it has just one.
pub fn only(mask: &FixedBitSet) -> Option<usize> {
    mask.minimum().filter(|&least| mask.maximum() == Some(least))
}

/// A variable, an element of an array, or the flag of one member of a subset. That it holds a
/// certain number is a *fact*, and the facts of all cells are numbered in one row.
pub struct Cell {
    /// The variable or array that it belongs to.
    pub variable: usize,
    /// Its bits or, for a position on a large map, those of its column.
    pub field: Field,
    /// For such a position, the bits of the row.
    pub row: Option<Field>,
    /// Whether it says that a subset has a member.
    pub is_flag: bool,
    /// What each number stands for. Within a variable, labels compare as their values do.
    pub labels: Arc<[usize]>,
    /// The numbers whose values are in its domain.
    pub full: Mask,
    /// The fact that it holds 0.
    pub first: usize,
}

#[expect(clippy::len_without_is_empty, reason = "a cell always holds something")]
impl Cell {
    /// How many numbers it has.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn facts(&self) -> Range<usize> {
        self.first..self.first + self.len()
    }

    #[inline]
    pub(crate) fn get(&self, state: &State) -> usize {
        let above = self.row.map_or(0, |row| row.get(state) * (self.field.most + 1));
        (above + self.field.get(state)) as usize
    }

    #[inline]
    pub(crate) fn set(&self, state: &mut State, number: usize) {
        let (number, columns) = (number as u64, self.field.most + 1);
        let Some(row) = self.row else { return self.field.set(state, number) };
        row.set(state, number / columns);
        self.field.set(state, number % columns);
    }
}

/// The cells of a state.
#[derive(Default)]
pub struct Cells {
    /// In the order of their facts.
    pub all: Vec<Cell>,
    /// The name of each variable.
    pub names: Vec<String>,
    /// The flags of each subset that may have only so many members, and that limit.
    pub limited: Vec<(Range<usize>, usize)>,
    /// The cell of each fact.
    pub owners: Vec<usize>,
    /// The words of a state.
    pub words: usize,
}

impl Index<usize> for Cells {
    type Output = Cell;

    fn index(&self, cell: usize) -> &Cell {
        &self.all[cell]
    }
}

#[expect(clippy::len_without_is_empty, reason = "nothing depends on it")]
impl Cells {
    /// Refuses more cells and facts than can be followed.
    pub fn reserve(cells: u64, facts: u64, work: &mut Work<'_>) -> Derived<()> {
        if cells > MOST_CELLS || facts > MOST_FACTS {
            return obstacle("the variables have too many values");
        }
        work.spend(facts as usize * 4)
    }

    /// Adds a cell, and numbers its facts.
    pub fn push(&mut self, cell: Cell) {
        let first = self.facts();
        self.owners.resize(first + cell.len(), self.all.len());
        self.all.push(Cell { first, ..cell });
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// How many facts they have together.
    pub fn facts(&self) -> usize {
        self.owners.len()
    }

    /// The cell of a fact, and the number that the fact says it holds.
    pub fn of_fact(&self, fact: usize) -> (usize, usize) {
        (self.owners[fact], fact - self[self.owners[fact]].first)
    }

    /// What the cell of a fact holds, as its label.
    pub(crate) fn label(&self, fact: usize) -> usize {
        let (cell, number) = self.of_fact(fact);
        self[cell].labels[number]
    }

    /// The number in each cell.
    pub fn read(&self, state: &State) -> Vec<usize> {
        self.all.iter().map(|cell| cell.get(state)).collect()
    }

    /// The state with a number in each cell.
    pub fn state(&self, numbers: &[usize]) -> State {
        let mut state = State::zeroed(self.words);
        self.all.iter().zip(numbers).for_each(|(cell, &number)| cell.set(&mut state, number));
        state
    }
}

/// The states in which each of some cells holds a number of its mask. It is never empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region(Vec<(usize, Mask)>);

impl Region {
    /// The cells that it constrains, in order.
    pub fn masks(&self) -> &[(usize, Mask)] {
        &self.0
    }

    /// The numbers that it allows in a cell.
    pub fn mask<'a>(&'a self, cells: &'a Cells, cell: usize) -> &'a Mask {
        self.find(cell).map_or(&cells[cell].full, |at| &self.0[at].1)
    }

    fn find(&self, cell: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&cell, |&(cell, _)| cell)
    }

    /// Whether a state, as the number in each cell, lies in it.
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

    /// As [`narrow`](Self::narrow), on a copy.
    pub fn narrowed(&self, cells: &Cells, cell: usize, kept: &Mask) -> Option<Self> {
        let mut region = self.clone();
        region.narrow(cells, cell, kept).then_some(region)
    }

    pub(crate) fn meets(&self, cells: &Cells, other: &Self) -> bool {
        other.0.iter().all(|(cell, mask)| !self.mask(cells, *cell).is_disjoint(mask))
    }

    pub(crate) fn lies_in(&self, cells: &Cells, other: &Self) -> bool {
        other.0.iter().all(|(cell, mask)| self.mask(cells, *cell).is_subset(mask))
    }
}

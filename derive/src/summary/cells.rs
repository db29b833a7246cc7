//! A state as a row of small numbers, and sets of states that constrain each number by itself.

use std::ops::{Index, Range};
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use statewave_task::{Bounds, Expr, Exprs, Field, Grouping, State, Task, Values, Var};

use crate::work::{Derived, Work, obstacle};

const MOST_CELLS: usize = 1 << 12;
const MOST_FACTS: u64 = 1 << 21;

/// Some of the numbers that a cell can hold.
pub(crate) type Mask = Arc<FixedBitSet>;

/// The mask of some numbers below `len`.
pub(crate) fn mask(len: usize, ones: impl IntoIterator<Item = usize>) -> Mask {
    let mut bits = FixedBitSet::with_capacity(len);
    ones.into_iter().for_each(|one| bits.insert(one));
    Arc::new(bits)
}

/// The numbers that a mask lacks.
pub(crate) fn complement(mask: &FixedBitSet) -> Mask {
    let mut rest = mask.clone();
    rest.toggle_range(..);
    Arc::new(rest)
}

/// The one number of a mask, if it has just one.
pub(crate) fn only(mask: &FixedBitSet) -> Option<usize> {
    mask.minimum().filter(|&least| mask.maximum() == Some(least))
}

/// A variable, an element of an array, or the flag of one member of a subset. That it holds a
/// certain number is a *fact*, and the facts of all cells are numbered in one row.
pub(crate) struct Cell {
    /// Its variable in the task, or the first of the two of a position.
    pub own: Var,
    /// The array that it belongs to, or else one of its own.
    pub array: usize,
    /// Its bits or, for a position on a large map, those of its column.
    pub field: Field,
    /// For such a position, the bits of the row.
    row: Option<Field>,
    /// Whether it says that a subset has a member.
    pub is_flag: bool,
    labels: Labels,
    /// The numbers that are in its domain.
    pub full: Mask,
    /// The fact that it holds 0.
    pub first: usize,
}

/// What a cell's numbers stand for. Within an array, equal values have equal labels.
enum Labels {
    From(i64),
    Listed(Vec<i64>),
}

impl Cell {
    pub fn len(&self) -> usize {
        self.full.len()
    }

    /// Whether it is one variable, and not the two of a position.
    pub fn is_plain(&self) -> bool {
        self.row.is_none()
    }

    pub fn label(&self, number: usize) -> i64 {
        match &self.labels {
            Labels::From(first) => first.wrapping_add(number as i64),
            Labels::Listed(labels) => labels[number],
        }
    }

    /// What one of its variables holds while it holds a number.
    pub fn part(&self, variable: Var, number: usize) -> i64 {
        let columns = self.field.most as usize + 1;
        (if self.row.is_some() && variable == self.own {
            number / columns
        } else {
            number % columns
        }) as i64
    }

    /// Its number after some of its variables have got new values, or -1 if that is off the map.
    pub fn number(&self, exprs: &mut Exprs, new: impl Fn(Var) -> Option<Expr>) -> Expr {
        let part = |variable| new(variable).unwrap_or(exprs.variable(variable));
        let Some((row, column)) = self.row.map(|_| (part(self.own), part(self.own + 1))) else {
            return part(self.own);
        };
        let columns = self.field.most as i64 + 1;
        let is_inside = exprs.within(column, Bounds::new(0, columns - 1));
        let (place, outside) = (exprs.sum(0, [(row, columns), (column, 1)]), exprs.constant(-1));
        exprs.select(is_inside, place, outside)
    }

    pub fn facts(&self) -> Range<usize> {
        self.first..self.first + self.len()
    }

    #[inline]
    pub fn get(&self, state: &State) -> usize {
        let above = self.row.map_or(0, |row| row.get(state) * (self.field.most + 1));
        (above + self.field.get(state)) as usize
    }

    #[inline]
    pub fn set(&self, state: &mut State, number: usize) {
        let (number, columns) = (number as u64, self.field.most + 1);
        let Some(row) = self.row else { return self.field.set(state, number) };
        row.set(state, number / columns);
        self.field.set(state, number % columns);
    }
}

/// The cells of a state.
#[derive(Default)]
pub(crate) struct Cells {
    /// In the order of their facts.
    pub all: Vec<Cell>,
    /// The cell of each of the task's variables.
    pub of_variable: Vec<usize>,
    /// The name of each array.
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

impl Cells {
    pub fn new(task: &Task, work: &mut Work<'_>) -> Derived<Self> {
        let (mut arrays, mut maps) = (vec![None; task.variables.len()], HashMap::default());
        let mut this = Self { words: task.pack(&[]).rest.len() + 1, ..Self::default() };
        for grouping in &task.groupings {
            match grouping {
                Grouping::Array { name, variables } => {
                    arrays[variables.clone()].fill(Some(this.names.len()));
                    this.names.push(name.clone());
                }
                Grouping::Position { row, places } => _ = maps.insert(*row, places),
                Grouping::Limit { .. } => {}
            }
        }
        let mut labels = HashMap::<&str, i64>::default();
        while let Some(variable) = task.variables.get(this.of_variable.len()) {
            let (own, first) = (this.of_variable.len(), this.facts());
            let map = maps.get(&own);
            let len =
                map.map_or(variable.field.most.saturating_add(1), |places| places.len() as u64);
            if this.len() == MOST_CELLS || len.saturating_add(first as u64) > MOST_FACTS {
                return obstacle("the variables have too many values");
            }
            let len = len as usize;
            work.spend(16 + len)?;
            let labels = match &variable.values {
                Values::Integers(least) => Labels::From(*least),
                Values::Flag => Labels::From(0),
                Values::Named(names) => Labels::Listed(Vec::from_iter(names.iter().map(|name| {
                    let next = labels.len() as i64;
                    *labels.entry(name).or_insert(next)
                }))),
            };
            let array = arrays[own].unwrap_or_else(|| {
                this.names.push(variable.name.clone());
                this.names.len() - 1
            });
            let last = own + usize::from(map.is_some());
            this.of_variable.resize(last + 1, this.len());
            this.owners.resize(first + len, this.len());
            let (field, row) = (task.variables[last].field, map.map(|_| variable.field));
            let full =
                mask(len, (0..len).filter(|&number| map.is_none_or(|places| places[number])));
            let is_flag = matches!(variable.values, Values::Flag);
            this.all.push(Cell { own, array, field, row, is_flag, labels, full, first });
        }
        for grouping in &task.groupings {
            if let Grouping::Limit { flags, most } = grouping {
                let first = this.of_variable[flags.start];
                this.limited.push((first..first + flags.len(), *most));
            }
        }
        Ok(this)
    }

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
    pub fn label(&self, fact: usize) -> i64 {
        let (cell, number) = self.of_fact(fact);
        self[cell].label(number)
    }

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
pub(crate) struct Region(Vec<(usize, Mask)>);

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

    pub fn meets(&self, cells: &Cells, other: &Self) -> bool {
        other.0.iter().all(|(cell, mask)| !self.mask(cells, *cell).is_disjoint(mask))
    }

    pub fn lies_in(&self, cells: &Cells, other: &Self) -> bool {
        other.0.iter().all(|(cell, mask)| self.mask(cells, *cell).is_subset(mask))
    }
}

//! The summary of a ground rule, and what two of them do together.

use std::sync::Arc;

use statewave::Cost;
use statewave_task::sort_by_key;

use super::{Cells, Mask, Region, only};

/// What a rule writes in a cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Set(usize),
    /// The entry of a table for what a cell held. Entries that the guard excludes mean nothing.
    Copy(usize, Arc<[usize]>),
    /// One of these numbers.
    Any(Mask),
}

/// An action with its parameters bound. Every move of the puzzle is one that some rule allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    pub guard: Region,
    /// In the order of the cells.
    pub writes: Vec<(usize, Effect)>,
    /// At most the real cost.
    pub cost: Cost,
    /// Whether every move that it allows is also a move of the puzzle, at just this cost.
    pub is_exact: bool,
}

/// What a cell holds after an exact rule, as a function of at most one cell before it.
#[derive(Clone, Copy)]
enum Provenance<'a> {
    Constant(usize),
    Cell(usize, Option<&'a [usize]>),
}

impl Provenance<'_> {
    fn cell(self) -> Option<usize> {
        if let Self::Cell(cell, _) = self { Some(cell) } else { None }
    }

    fn at(self, number: usize) -> usize {
        match self {
            Self::Constant(constant) => constant,
            Self::Cell(_, table) => table.map_or(number, |table| table[number]),
        }
    }
}

impl Rule {
    /// The rule that changes nothing.
    pub fn stay() -> Self {
        Self { guard: Region::default(), writes: Vec::new(), cost: 0, is_exact: true }
    }

    pub fn effect(&self, cell: usize) -> Option<&Effect> {
        let at = self.writes.binary_search_by_key(&cell, |&(cell, _)| cell).ok()?;
        Some(&self.writes[at].1)
    }

    pub fn written(&self) -> Vec<usize> {
        self.writes.iter().map(|&(cell, _)| cell).collect()
    }

    /// About the work of going through it once.
    pub fn size(&self, cells: &Cells) -> usize {
        let written = self.writes.iter().map(|&(cell, _)| cells[cell].len());
        8 + 2 * self.guard.masks().len() + written.sum::<usize>()
    }

    /// Makes constants of the copies that the guard decides, and drops writes that change nothing.
    pub fn simplified(mut self, cells: &Cells) -> Self {
        let guard = &self.guard;
        self.writes.retain_mut(|(cell, effect)| {
            if let Effect::Copy(source, table) = effect {
                let numbers = || guard.mask(cells, *source).ones();
                if source == cell && numbers().all(|number| table[number] == number) {
                    return false;
                }
                let first = numbers().next().map_or(0, |number| table[number]);
                if numbers().all(|number| table[number] == first) {
                    *effect = Effect::Set(first);
                }
            }
            only(guard.mask(cells, *cell)).is_none_or(|old| *effect != Effect::Set(old))
        });
        self
    }

    fn origin(&self, cell: usize) -> Option<Provenance<'_>> {
        match self.effect(cell) {
            None => Some(Provenance::Cell(cell, None)),
            Some(Effect::Set(number)) => Some(Provenance::Constant(*number)),
            Some(Effect::Copy(source, table)) => Some(Provenance::Cell(*source, Some(table))),
            Some(Effect::Any(_)) => None,
        }
    }

    /// A quick test that rules out most of the rules that can never come next.
    pub fn may_precede(&self, cells: &Cells, next: &Self) -> bool {
        self.writes.iter().all(|(cell, effect)| match effect {
            Effect::Set(number) => next.guard.mask(cells, *cell).contains(*number),
            _ => true,
        })
    }

    /// This exact rule and then another, as one, unless the other can never follow.
    pub fn then(&self, cells: &Cells, next: &Self) -> Option<Self> {
        let mut guard = self.guard.clone();
        for (cell, mask) in next.guard.masks() {
            let is_possible = match self.origin(*cell)? {
                Provenance::Constant(number) => mask.contains(number),
                Provenance::Cell(source, None) => guard.narrow(cells, source, mask),
                origin @ Provenance::Cell(source, _) => {
                    guard.keep(cells, source, |number| mask.contains(origin.at(number)))
                }
            };
            is_possible.then_some(())?;
        }
        let kept = self.writes.iter().filter(|(cell, _)| next.effect(*cell).is_none());
        let mut writes: Vec<_> = kept.cloned().collect();
        for (cell, effect) in &next.writes {
            let effect = match effect {
                Effect::Copy(middle, table) => match self.origin(*middle)? {
                    Provenance::Constant(number) => Effect::Set(table[number]),
                    Provenance::Cell(source, None) => Effect::Copy(source, Arc::clone(table)),
                    Provenance::Cell(source, Some(first)) => {
                        Effect::Copy(source, first.iter().map(|&number| table[number]).collect())
                    }
                },
                other => other.clone(),
            };
            writes.push((*cell, effect));
        }
        sort_by_key(&mut writes, |&(cell, _)| cell);
        let (cost, is_exact) = (self.cost.checked_add(next.cost)?, self.is_exact && next.is_exact);
        Some(Self { guard, writes, cost, is_exact }.simplified(cells))
    }

    /// Some states in which both of two exact rules apply, and lead to the same state.
    pub fn agreement(&self, cells: &Cells, other: &Self) -> Option<Region> {
        let mut region = self.guard.clone();
        for (cell, mask) in other.guard.masks() {
            region.narrow(cells, *cell, mask).then_some(())?;
        }
        for &(cell, _) in self.writes.iter().chain(&other.writes) {
            let [a, b] = [self.origin(cell)?, other.origin(cell)?].map(|origin| {
                let pinned = origin.cell().and_then(|source| only(region.mask(cells, source)));
                pinned.map_or(origin, |number| Provenance::Constant(origin.at(number)))
            });
            let agrees = match (a.cell(), b.cell()) {
                (None, None) => a.at(0) == b.at(0),
                (Some(one), Some(other)) if one != other => false,
                (Some(source), _) | (_, Some(source)) => {
                    region.keep(cells, source, |number| a.at(number) == b.at(number))
                }
            };
            agrees.then_some(())?;
        }
        Some(region)
    }
}

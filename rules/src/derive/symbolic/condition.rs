//! Truths about a state, as formulas over tests of single cells.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use statewave_derive::summary::{Mask, complement};

use super::{Flow, Hint, Hints, MOST_HINTS, Pass, Stop};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Condition {
    Sure(bool),
    /// That a cell holds one of these numbers.
    Holds(usize, Mask),
    /// That all of some conditions hold if `true`, or that any does if `false`.
    Junction(bool, Rc<[Condition]>),
    /// Something that could not be followed.
    Open(Hints),
}

impl Condition {
    pub const TRUE: Self = Self::Sure(true);
    pub const FALSE: Self = Self::Sure(false);

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(false, parts)
    }

    /// Flattens the parts, and merges the tests of each cell.
    pub fn junction(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut tests, mut rest) = (BTreeMap::<usize, Mask>::new(), Vec::new());
        for part in parts {
            let flat = match &part {
                Self::Junction(kind, inner) if *kind == is_all => inner,
                _ => std::slice::from_ref(&part),
            };
            for part in flat {
                match part {
                    Self::Sure(truth) if *truth == is_all => {}
                    Self::Sure(_) => return Self::Sure(!is_all),
                    Self::Holds(cell, mask) => {
                        let merge = |old: &mut Mask| {
                            *old = Arc::new(if is_all { &**old & mask } else { &**old | mask });
                        };
                        let merged = tests.entry(*cell).and_modify(merge).or_insert(mask.clone());
                        if (is_all && merged.is_clear()) || (!is_all && merged.is_full()) {
                            return Self::Sure(!is_all);
                        }
                    }
                    _ => rest.push(part.clone()),
                }
            }
        }
        let tests = tests.into_iter().map(|(cell, mask)| Self::Holds(cell, mask));
        let mut parts = tests.chain(rest).collect::<Vec<_>>();
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or(Self::Sure(is_all)),
            _ => Self::Junction(is_all, parts.into()),
        }
    }

    /// With its parts in order, so that formulas can be compared; `None` if a part is open.
    pub fn ordered(&self) -> Option<Self> {
        match self {
            Self::Junction(is_all, parts) => {
                let mut parts = parts.iter().map(Self::ordered).collect::<Option<Vec<_>>>()?;
                parts.sort_unstable();
                parts.dedup();
                Some(Self::Junction(*is_all, parts.into()))
            }
            Self::Open(_) => None,
            _ => Some(self.clone()),
        }
    }

    pub fn hints(&self) -> Hints {
        match self {
            Self::Sure(_) => Vec::new(),
            Self::Holds(cell, mask) => {
                vec![Hint { cell: *cell, part: Some(Arc::clone(mask)), is_pivot: false }]
            }
            Self::Junction(_, parts) => {
                // Alternatives belong to one doubt, but each conjunct is a doubt of its own.
                let most = if matches!(self, Self::Junction(true, _)) { 64 } else { MOST_HINTS };
                parts.iter().take(most).flat_map(Self::hints).take(most).collect()
            }
            Self::Open(hints) => hints.clone(),
        }
    }
}

impl Pass<'_, '_> {
    pub(super) fn not(&mut self, condition: &Condition) -> Flow<Condition> {
        self.spend(1)?;
        Ok(match condition {
            Condition::Sure(truth) => Condition::Sure(!truth),
            Condition::Holds(cell, mask) => Condition::Holds(*cell, complement(mask)),
            Condition::Junction(is_all, parts) => {
                let parts = parts.iter().map(|part| self.not(part)).collect::<Flow<_>>()?;
                Condition::Junction(!is_all, parts)
            }
            Condition::Open(_) => condition.clone(),
        })
    }

    /// `a if test else b`.
    pub(super) fn either(
        &mut self,
        test: &Condition,
        a: Condition,
        b: Condition,
    ) -> Flow<Condition> {
        Ok(match (test.clone(), a, b) {
            (Condition::Sure(truth), a, b) => [b, a][usize::from(truth)].clone(),
            (test, a, Condition::Sure(false)) => Condition::all([test, a]),
            (test, Condition::Sure(true), b) => Condition::any([test, b]),
            (test, a, Condition::Sure(true)) => Condition::any([self.not(&test)?, a]),
            (test, a, b) => {
                let otherwise = Condition::all([self.not(&test)?, b]);
                Condition::any([Condition::all([test, a]), otherwise])
            }
        })
    }

    /// Without the tests that the region decides.
    pub(super) fn reduced(&mut self, condition: &Condition) -> Flow<Condition> {
        self.spend(1)?;
        Ok(match condition {
            Condition::Holds(cell, mask) => match self.region.mask(self.cells, *cell) {
                held if held.is_subset(mask) => Condition::TRUE,
                held if held.is_disjoint(mask) => Condition::FALSE,
                _ => condition.clone(),
            },
            Condition::Junction(is_all, parts) => {
                let parts = parts.iter().map(|part| self.reduced(part));
                Condition::junction(*is_all, parts.collect::<Flow<Vec<_>>>()?)
            }
            _ => condition.clone(),
        })
    }

    /// Narrows the region as far as a condition allows, and returns what is left of the condition.
    pub(super) fn assume(&mut self, condition: &Condition) -> Flow<Condition> {
        let mut rest = self.reduced(condition)?;
        loop {
            let parts = match &rest {
                Condition::Sure(false) => return Err(Stop::Dead),
                Condition::Junction(true, parts) => parts,
                _ => std::slice::from_ref(&rest),
            };
            // Tests of single cells come first.
            if !matches!(parts[0], Condition::Holds(..)) {
                return Ok(rest);
            }
            for part in parts {
                if let Condition::Holds(cell, mask) = part
                    && !self.region.narrow(self.cells, *cell, mask)
                {
                    return Err(Stop::Dead);
                }
            }
            rest = self.reduced(&rest)?;
        }
    }

    /// Evaluates something for the states in which a condition holds, if any gets a value.
    pub(super) fn under<T>(
        &mut self,
        condition: &Condition,
        evaluate: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<Option<T>> {
        let region = (!matches!(condition, Condition::Sure(_))).then(|| self.region.clone());
        let (context, locals) = (self.context.len(), self.locals.len());
        let result = self.assume(condition).and_then(|rest| {
            self.context.extend(rest.hints());
            evaluate(self)
        });
        region.into_iter().for_each(|region| self.region = region);
        self.context.truncate(context);
        self.locals.truncate(locals);
        match result {
            Err(Stop::Dead) => Ok(None),
            result => result.map(Some),
        }
    }
}

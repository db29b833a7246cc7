//! What a task's expressions come to within a region.

use std::sync::Arc;

use foldhash::HashMap;
use statewave_task::{Bounds, Expr, Exprs, Form, Sum};

use super::cells::{Cells, Mask, Region, mask, only};
use crate::work::{Derived, Work};

/// The units of work in a step of building expressions.
const BUILDING: usize = 8;

/// A task's expressions, and the tables of those that read a single cell.
pub(super) struct Narrowing<'a, 'w> {
    pub exprs: Exprs,
    pub cells: &'a Cells,
    pub work: &'a mut Work<'w>,
    tables: HashMap<Expr, Arc<[i64]>>,
    truths: HashMap<Expr, Mask>,
    /// The results for the region in hand.
    results: HashMap<Expr, Expr>,
}

impl<'a, 'w> Narrowing<'a, 'w> {
    pub fn new(exprs: Exprs, cells: &'a Cells, work: &'a mut Work<'w>) -> Self {
        let (tables, truths, results) = Default::default();
        Self { exprs, cells, work, tables, truths, results }
    }

    /// The cell that an expression is a function of, if there is just one.
    pub fn cell(&self, expr: Expr) -> Option<usize> {
        let Self { exprs, cells, .. } = self;
        if let Some(variable) = exprs.only_variable(expr) {
            return Some(cells.of_variable[variable]);
        }
        let may_be_position = cells.len() < cells.of_variable.len() && exprs.is_known(expr);
        match may_be_position.then(|| exprs.reads([expr]))?[..] {
            [a, b] if cells.of_variable[a] == cells.of_variable[b] => Some(cells.of_variable[a]),
            _ => None,
        }
    }

    fn value(&self, expr: Expr, cell: usize, number: usize) -> i64 {
        self.exprs.value(expr, &|variable| self.cells[cell].part(variable, number))
    }

    /// The value of a function of a cell for each of its numbers.
    pub fn table(&mut self, expr: Expr, cell: usize) -> Derived<Arc<[i64]>> {
        if let Some(table) = self.tables.get(&expr) {
            return Ok(Arc::clone(table));
        }
        let len = self.cells[cell].len();
        self.work.spend(8 + len.saturating_mul(self.exprs.size(expr)))?;
        self.work.search.check_room(8 * len as u64)?;
        let table = (0..len).map(|number| self.value(expr, cell, number)).collect();
        Ok(Arc::clone(self.tables.entry(expr).or_insert(table)))
    }

    /// The numbers of a cell for which a function of it is not 0.
    pub fn truths(&mut self, expr: Expr, cell: usize) -> Derived<Mask> {
        if let Some(truths) = self.truths.get(&expr) {
            return Ok(Arc::clone(truths));
        }
        let len = self.cells[cell].len();
        self.work.spend(8 + len.saturating_mul(self.exprs.size(expr)))?;
        let truths = mask(len, (0..len).filter(|&number| self.value(expr, cell, number) != 0));
        Ok(Arc::clone(self.truths.entry(expr).or_insert(truths)))
    }

    /// Narrows a region as far as a condition's tests of single cells allow, and leaves in the
    /// condition and in `others` only what is still open there. Returns whether any state is left.
    pub fn assume(
        &mut self,
        region: &mut Region,
        condition: &mut Expr,
        others: &mut [Expr],
    ) -> Derived<bool> {
        self.results.clear();
        loop {
            *condition = self.within(*condition, region)?;
            if *condition == Expr::FALSE {
                return Ok(false);
            }
            let mut open = Vec::new();
            let parts = self.exprs.conjuncts(*condition);
            for &part in &parts {
                let Some(cell) = self.cell(part) else {
                    open.push(part);
                    continue;
                };
                if !region.narrow(self.cells, cell, &self.truths(part, cell)?) {
                    return Ok(false);
                }
            }
            if open.len() == parts.len() {
                break;
            }
            *condition = self.exprs.all(open);
            self.results.clear();
        }
        for other in others {
            *other = self.within(*other, region)?;
        }
        let steps = self.exprs.take_steps();
        self.work.spend(8 + region.masks().len() + BUILDING * steps).map(|()| true)
    }

    /// An expression that is as good as another within a region, and often simpler.
    fn within(&mut self, expr: Expr, region: &Region) -> Derived<Expr> {
        if matches!(self.exprs[expr], Form::Constant(_) | Form::Unknown(_)) {
            return Ok(expr);
        }
        if let Some(cell) = self.cell(expr) {
            return self.of_cell(expr, cell, region);
        }
        if let Some(&result) = self.results.get(&expr) {
            return Ok(result);
        }
        let result = self.rebuilt(expr, region)?;
        let result = match self.cell(result) {
            Some(cell) => self.of_cell(result, cell, region)?,
            None => result,
        };
        self.results.insert(expr, result);
        Ok(result)
    }

    fn of_cell(&mut self, expr: Expr, cell: usize, region: &Region) -> Derived<Expr> {
        let held = region.mask(self.cells, cell);
        self.work.spend(2 + held.len() / 256)?;
        let constant = if let Some(number) = only(held) {
            self.work.spend(self.exprs.size(expr))?;
            Some(self.value(expr, cell, number))
        } else if self.exprs.bounds(expr).is_truth() {
            let truths = self.truths(expr, cell)?;
            held.is_subset(&truths).then_some(1).or(held.is_disjoint(&truths).then_some(0))
        } else if self.exprs.as_variable(expr).is_none() {
            let table = self.table(expr, cell)?;
            let mut values = held.ones().map(|number| table[number]);
            values.next().filter(|&first| values.all(|value| value == first))
        } else {
            None
        };
        Ok(constant.map_or(expr, |number| self.exprs.constant(number)))
    }

    fn rebuilt(&mut self, expr: Expr, region: &Region) -> Derived<Expr> {
        // Only the option that is picked is looked at, however many there are.
        if let Form::Pick(place, _) = self.exprs[expr] {
            let place = self.within(place, region)?;
            if let (Some(at), Form::Pick(_, options)) =
                (self.exprs.as_constant(place), &self.exprs[expr])
            {
                return self
                    .within(options.get(at as usize).copied().unwrap_or(Expr::ZERO), region);
            }
        }
        Ok(match self.exprs[expr].clone() {
            Form::Constant(_) | Form::Variable(_) | Form::Unknown(_) => expr,
            Form::Sum(Sum { constant, mut terms }) => {
                for (term, _) in &mut terms {
                    *term = self.within(*term, region)?;
                }
                self.exprs.sum(constant, terms)
            }
            Form::Within(number, bounds) => {
                let number = self.within(number, region)?;
                self.test(number, bounds, region)
            }
            Form::Differs(number, value) => {
                let number = self.within(number, region)?;
                let is_same = self.test(number, Bounds::of(value), region);
                self.exprs.not(is_same)
            }
            Form::All(parts) => {
                let parts = self.until(parts, Some(Expr::FALSE), region)?;
                self.exprs.all(parts)
            }
            Form::Any(parts) => {
                let parts = self.until(parts, Some(Expr::TRUE), region)?;
                self.exprs.any(parts)
            }
            Form::Select(test, a, b) => match self.within(test, region)? {
                Expr::TRUE => self.within(a, region)?,
                Expr::FALSE => self.within(b, region)?,
                test => {
                    let (a, b) = (self.within(a, region)?, self.within(b, region)?);
                    self.exprs.select(test, a, b)
                }
            },
            Form::Pick(place, options) => {
                let (place, options) =
                    (self.within(place, region)?, self.until(options, None, region)?);
                self.exprs.pick(place, options)
            }
            Form::Lookup(table, index) => {
                let index = self.within(index, region)?;
                self.exprs.lookup(table, index)
            }
            Form::Binary(arith, a, b) => {
                let (a, b) = (self.within(a, region)?, self.within(b, region)?);
                self.exprs.binary(arith, a, b)
            }
        })
    }

    /// The results for some expressions, or only the first that is `decisive`.
    fn until(
        &mut self,
        mut parts: Vec<Expr>,
        decisive: Option<Expr>,
        region: &Region,
    ) -> Derived<Vec<Expr>> {
        for part in &mut parts {
            *part = self.within(*part, region)?;
            if decisive == Some(*part) {
                return Ok(vec![*part]);
            }
        }
        Ok(parts)
    }

    /// Whether a number lies within bounds, given that no subset has too many members.
    fn test(&mut self, number: Expr, bounds: Bounds, region: &Region) -> Expr {
        let (Self { exprs, cells, .. }, mut own) = (&*self, self.exprs.bounds(number));
        if let (Form::Sum(sum), true) = (&exprs[number], own != Bounds::ANY) {
            let counted = sum.terms.iter().filter(|term| term.1 == 1);
            let counted =
                counted.filter_map(|term| Some(cells.of_variable[exprs.as_variable(term.0)?]));
            for (flags, most) in &cells.limited {
                let is_member = |(cell, held): &&(usize, Mask)| flags.contains(cell) && !held[0];
                let room = most.saturating_sub(region.masks().iter().filter(is_member).count());
                own.most -= counted
                    .clone()
                    .filter(|cell| flags.contains(cell))
                    .count()
                    .saturating_sub(room) as i64;
            }
        }
        match bounds.meet(own) {
            both if both.is_empty() => Expr::FALSE,
            both if both == own => Expr::TRUE,
            _ => self.exprs.within(number, bounds),
        }
    }
}

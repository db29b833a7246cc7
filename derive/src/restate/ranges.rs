//! Running the operators on intervals, to bound the variables and to rule errors out.

use statewave_task::{Bounds, Expr, Exprs, Form, Operator, Task, Var};

use super::draft::Draft;
use crate::work::{Derived, Work};

/// The most work for following the operators from the start, a move at a time.
const MOST_RUN: u64 = 1 << 19;

/// A box of states, which can be narrowed and then restored.
pub(super) struct Assuming<'a> {
    exprs: &'a Exprs,
    pub ranges: Vec<Bounds>,
    undo: Vec<(Var, Bounds)>,
}

impl<'a> Assuming<'a> {
    pub fn new(exprs: &'a Exprs, ranges: &[Bounds]) -> Self {
        Self { exprs, ranges: ranges.to_vec(), undo: Vec::new() }
    }

    /// Looks at a box around the states where a condition holds, unless there are surely none.
    pub fn under<T>(&mut self, condition: Expr, look: impl FnOnce(&[Bounds]) -> T) -> Option<T> {
        let mark = self.undo.len();
        // What one part of the condition settles may decide another, so it is gone through twice.
        let is_possible =
            self.assume(condition) && (self.undo.len() == mark || self.assume(condition));
        let result = is_possible.then(|| look(&self.ranges));
        self.undo.drain(mark..).rev().for_each(|(variable, old)| self.ranges[variable] = old);
        result
    }

    fn assume(&mut self, truth: Expr) -> bool {
        let exprs = self.exprs;
        match &exprs[truth] {
            Form::All(parts) => parts.iter().all(|&part| self.assume(part)),
            Form::Any(parts) => {
                let mut open =
                    parts.iter().filter(|&&part| exprs.range(part, &self.ranges).most > 0);
                match (open.next(), open.next()) {
                    (Some(&only), None) => self.assume(only),
                    (first, _) => first.is_some(),
                }
            }
            _ => {
                let (number, bounds) = exprs.as_within(truth);
                self.confine(number, bounds)
            }
        }
    }

    fn confine(&mut self, number: Expr, bounds: Bounds) -> bool {
        let whole = self.exprs.range(number, &self.ranges);
        let bounds = bounds.meet(whole);
        if bounds.is_empty() || bounds == whole || whole.count() > 1 << 62 {
            return !bounds.is_empty();
        }
        match &self.exprs[number] {
            &Form::Variable(variable) => {
                self.undo.push((variable, std::mem::replace(&mut self.ranges[variable], bounds)));
                true
            }
            // No term can be further from either end than the whole sum may be.
            Form::Sum(sum) => sum.terms.iter().all(|&(term, factor)| {
                let own = self.exprs.range(term, &self.ranges);
                let room = [bounds.most - whole.least, whole.most - bounds.least];
                let [up, down] = room.map(|room| room / factor.saturating_abs());
                let (up, down) = if factor > 0 { (up, down) } else { (down, up) };
                self.confine(
                    term,
                    Bounds::new(own.most.saturating_sub(down), own.least.saturating_add(up)),
                )
            }),
            _ => true,
        }
    }
}

/// The one or two sums that are at least 0 just where a truth holds, each as its sign and its
/// constant, with the number that they are about.
pub(super) fn sides(exprs: &Exprs, truth: Expr) -> (Expr, Vec<(i64, i64)>) {
    let (number, bounds) = exprs.as_within(truth);
    let own = exprs.bounds(number);
    let low = (bounds.least > own.least).then(|| (1, -bounds.least));
    let high = (bounds.most < own.most).then_some((-1, bounds.most));
    (number, low.into_iter().chain(high).collect())
}

/// About the work of evaluating an operator.
pub(super) fn size(exprs: &Exprs, operator: &Operator) -> usize {
    operator.exprs().map(|expr| exprs.size(expr)).sum()
}

fn of_starts(task: &Task) -> Vec<Bounds> {
    let hull = |variable: Var| {
        task.starts
            .iter()
            .map(|start| Bounds::of(start[variable]))
            .fold(Bounds::EMPTY, Bounds::hull)
    };
    (0..task.variables.len()).map(hull).collect()
}

impl Draft<'_, '_> {
    /// Narrows the ranges, and drops the operators that apply nowhere within them.
    ///
    /// A variable's greatest number is one that it starts with, or that some operator raises it to.
    pub fn tighten(&mut self) -> Derived<()> {
        let Self { task, ranges, work, .. } = self;
        let (mut reached, mut kept) = (of_starts(task), Vec::new());
        let (exprs, mut narrowing) = (&task.exprs, Assuming::new(&task.exprs, ranges));
        work.spend(task.starts.len() * reached.len())?;
        for operator in &task.operators {
            work.spend(4 * size(exprs, operator))?;
            let widen = |within: &[Bounds]| {
                for &(variable, new) in &operator.effects {
                    let (sum, image) = (exprs.as_sum(new), exprs.range(new, within));
                    let is_shift = sum.terms == [(exprs.variable(variable), 1)];
                    let Bounds { least, most } = &mut reached[variable];
                    if !is_shift || sum.constant < 0 {
                        *least = image.least.min(*least);
                    }
                    if !is_shift || sum.constant > 0 {
                        *most = image.most.max(*most);
                    }
                }
            };
            kept.push(narrowing.under(operator.condition, widen).is_some());
        }
        ranges.iter_mut().zip(reached).for_each(|(old, new)| *old = old.meet(new));
        let mut kept = kept.into_iter();
        task.operators.retain(|_| kept.next() == Some(true));
        Ok(())
    }

    /// As [`tighten`](Self::tighten), by a box for each number of moves. It tells more where every
    /// move advances a clock, and nothing unless the boxes come to an end.
    pub fn follow(&mut self) -> Derived<()> {
        let Self { task, ranges, work, .. } = self;
        let Some(run) = work.optional(MOST_RUN, |work| run(task, ranges, work))? else {
            return Ok(());
        };
        let mut applies = run.applies.into_iter();
        task.operators.retain(|_| applies.next() == Some(true));
        (self.ranges, self.horizon) = (run.reached, run.horizon);
        Ok(())
    }
}

struct Boxes {
    reached: Vec<Bounds>,
    applies: Vec<bool>,
    horizon: Option<usize>,
}

fn run(task: &Task, ranges: &[Bounds], work: &mut Work<'_>) -> Derived<Boxes> {
    let (exprs, mut now) = (&task.exprs, of_starts(task));
    let (mut reached, mut applies) = (now.clone(), vec![false; task.operators.len()]);
    let mut moves = 0;
    loop {
        let (mut narrowing, mut next) = (Assuming::new(exprs, &now), None::<Vec<Bounds>>);
        for (operator, applies) in task.operators.iter().zip(&mut applies) {
            work.spend(4 * size(exprs, operator) + now.len())?;
            let image = narrowing.under(operator.condition, |within| {
                let mut image = within.to_vec();
                for &(variable, new) in &operator.effects {
                    image[variable] = exprs.range(new, within).meet(ranges[variable]);
                }
                image
            });
            *applies |= image.is_some();
            let is_move =
                |image: &Vec<Bounds>| !operator.fails && !image.iter().any(|r| r.is_empty());
            if let Some(image) = image.filter(is_move) {
                let next = next.get_or_insert_with(|| image.clone());
                next.iter_mut().zip(image).for_each(|(all, own)| *all = all.hull(own));
            }
        }
        let Some(next) = next else { return Ok(Boxes { reached, applies, horizon: Some(moves) }) };
        if now.iter().zip(&next).all(|(now, &next)| now.covers(next)) {
            return Ok(Boxes { reached, applies, horizon: None });
        }
        reached.iter_mut().zip(&next).for_each(|(all, &own)| *all = all.hull(own));
        (now, moves) = (next, moves + 1);
    }
}

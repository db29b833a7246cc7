//! Splitting a region until some expressions are simple in each part.
//!
//! So `board[pos]` becomes a case for each `pos`, and `on[e] != on[d]` one for each `on[d]`. What a
//! few hundred parts do not settle, such as a flood fill, is left in doubt.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use statewave_task::{Expr, Form};

use super::cells::{Mask, Region, complement, mask};
use super::narrowing::Narrowing;
use crate::work::Derived;

/// The most parts that pivots make of one region.
const PIVOTS: usize = 1 << 13;
const MOST_NESTED_SPLITS: usize = 200;
/// A cell that is tested in this many ways is used as an index, however that was written.
const MANY_TESTS: usize = 3;
/// A copy of a cell that the guard has narrowed to this few numbers is split into constants.
const FEW: usize = 8;

/// Some expressions within a region.
#[derive(Clone)]
pub(super) struct Part {
    pub region: Region,
    /// It is simple once it is true.
    pub condition: Expr,
    /// Each is simple once it is a function of one cell. The first is a cost, which should be a
    /// constant, and the others go to the cells of `targets`.
    pub results: Vec<Expr>,
}

/// The splitting of one part.
pub(super) struct Splitting<'t> {
    pub targets: &'t [usize],
    /// How many more parts may be made on trial. They are kept only if they settle everything.
    trials: usize,
    /// How many more pivots may make. Those pay even if other doubts remain, as that on an index does.
    pivots: usize,
    pub parts: Vec<Part>,
    /// Whether a trial has failed.
    pub is_stubborn: bool,
}

/// How the expressions in doubt use one cell.
#[derive(Default)]
struct Uses {
    count: usize,
    /// The truths that are functions of it.
    tests: Vec<Expr>,
    is_number: bool,
    is_index: bool,
}

impl Uses {
    fn is_pivot(&self) -> bool {
        self.is_index || self.tests.len() >= MANY_TESTS
    }
}

impl<'t> Splitting<'t> {
    pub fn new(targets: &'t [usize], trials: usize) -> Self {
        Self { targets, trials, pivots: PIVOTS, parts: Vec::new(), is_stubborn: false }
    }

    /// Adds the parts of a part, and returns whether no split could settle more in them.
    pub fn split(
        &mut self,
        narrowing: &mut Narrowing<'_, '_>,
        mut part: Part,
        depth: usize,
    ) -> Derived<bool> {
        if !narrowing.assume(&mut part.region, &mut part.condition, &mut part.results)? {
            return Ok(true);
        }
        let uses = self.uses(narrowing, &part)?;
        // The cell that settles most for each part that it makes.
        let merit = |cell: usize, uses: &Uses| {
            let numbers = part.region.mask(narrowing.cells, cell).count_ones(..);
            (
                uses.is_pivot(),
                (uses.count << 20) / if uses.is_number || uses.is_pivot() { numbers } else { 2 },
            )
        };
        let best = uses.into_iter().min_by_key(|(cell, uses)| Reverse(merit(*cell, uses)));
        let Some((cell, uses)) = best else {
            self.parts.push(part);
            return Ok(true);
        };
        let (cells, is_pivot, before) = (narrowing.cells, uses.is_pivot(), self.parts.len());
        let held = part.region.mask(cells, cell);
        let test = uses.tests.first().filter(|_| !is_pivot && !uses.is_number);
        let count = if test.is_some() { 2 } else { held.count_ones(..) };
        let room = if is_pivot { &mut self.pivots } else { &mut self.trials };
        if count <= *room && depth < MOST_NESTED_SPLITS {
            *room -= count;
            let masks: Vec<Mask> = match test {
                Some(&test) => narrowing
                    .truths(test, cell)
                    .map(|own| vec![Arc::clone(&own), complement(&own)])?,
                None => held.ones().map(|number| mask(held.len(), [number])).collect(),
            };
            let mut is_settled = true;
            for region in masks.iter().filter_map(|own| part.region.narrowed(cells, cell, own)) {
                if is_settled || is_pivot {
                    let smaller =
                        Part { region, condition: part.condition, results: part.results.clone() };
                    is_settled &= self.split(narrowing, smaller, depth + 1)?;
                }
            }
            if is_settled || is_pivot {
                return Ok(is_settled);
            }
            self.parts.truncate(before);
            (self.trials, self.is_stubborn) = (0, true);
        }
        self.parts.push(part);
        Ok(false)
    }

    /// The cells whose splitting would lessen some doubt.
    fn uses(
        &self,
        narrowing: &mut Narrowing<'_, '_>,
        part: &Part,
    ) -> Derived<BTreeMap<usize, Uses>> {
        let (exprs, mut uses) = (&narrowing.exprs, BTreeMap::<usize, Uses>::new());
        let mut open = exprs.conjuncts(part.condition);
        open.retain(|&test| exprs.is_known(test));
        for (at, &result) in part.results.iter().enumerate() {
            let Some(source) = narrowing.cell(result) else {
                open.push(result);
                continue;
            };
            // As constants, these leave the target depending on no other cell, which makes it a token.
            let held = part.region.mask(narrowing.cells, source);
            let is_few = |count: usize| count <= FEW && 2 * count < held.len();
            if at == 0 || (source != self.targets[at - 1] && is_few(held.count_ones(..))) {
                uses.entry(source).or_default().is_index = true;
            }
        }
        let mut seen = HashSet::default();
        while let Some(expr) = open.pop() {
            let form = &exprs[expr];
            for (at, operand) in form.operands().into_iter().enumerate() {
                let Some(cell) = narrowing.cell(operand) else {
                    open.extend(seen.insert(operand).then_some(operand));
                    continue;
                };
                let is_index = at == 0 && matches!(form, Form::Pick(..));
                // What is only chosen among is no doubt yet, and no split settles what is unknown.
                let is_option = at > 0 && matches!(form, Form::Pick(..) | Form::Select(..));
                if is_option || !(is_index || exprs.is_known(expr)) {
                    continue;
                }
                let own = uses.entry(cell).or_default();
                (own.count, own.is_index) = (own.count + 1, own.is_index || is_index);
                if !exprs.bounds(operand).is_truth() {
                    own.is_number = true;
                } else if own.tests.len() < MANY_TESTS && !own.tests.contains(&operand) {
                    own.tests.push(operand);
                }
            }
            narrowing.work.spend(4 + form.operands().len())?;
        }
        Ok(uses)
    }
}

//! A bound for tasks in which stocks are produced, and spent on producing more.
//!
//! The task is run with every operator applying as soon as it can, all in the same move. What they
//! bring is shared, but each pays from its own copy of the stocks.
//!
//! **Proof condition.** Each variable is a resource or a clock. All operators have the same linear
//! effects and cost but for constants, a resource keeps what it had, and what an operator gains beyond
//! the others does not grow with the clocks. By induction each operator has then applied, by every
//! move of the run, at least as often as on any real path.

use statewave_task::{Expr, Field, Operator, State, Var};

use super::{Bound, narrowed};
use crate::restate::dominance::Resource;
use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::Machine;
use crate::restate::ranges::sides;
use crate::work::Derived;

const MOST_VARIABLES: usize = 24;
const MOST_TESTS: usize = 64;
/// The most moves of a run that only has to get to the goal.
const MOST_MOVES: usize = 256;
/// Numbers in the rules stay below the first, and a run gives up when an amount passes the second.
const GREATEST: i64 = 1 << 20;
const GREATEST_AMOUNT: i64 = 1 << 32;

/// A constant, and multiples of amounts. Each amount is a variable, negated if it is better low.
#[derive(Clone, Default, PartialEq)]
struct Formula(i64, Vec<(usize, i64)>);

impl Formula {
    #[inline]
    fn at(&self, amounts: &[i64; MOST_VARIABLES]) -> i64 {
        self.1.iter().fold(self.0, |sum, &(at, factor)| sum + amounts[at] * factor)
    }
}

/// What an operator does beyond what the plainest one does.
struct Purchase {
    /// Rows that must not be negative, and by how much each purchase lowers them.
    tests: Vec<(Formula, i64)>,
    brings: Vec<(usize, i64)>,
    gain: Formula,
}

pub(super) struct Economy {
    /// The field of each amount, and its sign.
    amounts: Vec<(Field, i64)>,
    /// What every move adds to some amounts, and gains.
    growth: Vec<(usize, Formula)>,
    gain: Formula,
    purchases: Vec<Purchase>,
    goal: Vec<Formula>,
    worth: Formula,
    /// The most moves, if a longer path can be better. Otherwise the run ends at its first goal.
    horizon: Option<usize>,
}

impl Bound for Economy {
    fn at(&self, state: &State) -> Option<i64> {
        let (mut now, mut paid) = ([0; MOST_VARIABLES], [0; MOST_TESTS]);
        now.iter_mut()
            .zip(&self.amounts)
            .for_each(|(now, (field, sign))| *now = field.get(state) as i64 * sign);
        let (mut gained, mut best) = (0i128, None);
        for _ in 0..=self.horizon.unwrap_or(MOST_MOVES) {
            if self.goal.iter().all(|row| row.at(&now) >= 0) {
                best = best.max(Some(gained + self.worth.at(&now) as i128));
                if self.horizon.is_none() {
                    break;
                }
            }
            let (mut next, mut goes_on, mut paid) = (now, false, &mut paid[..]);
            for Purchase { tests, brings, gain } in &self.purchases {
                let own;
                (own, paid) = paid.split_at_mut(tests.len());
                // A real path may still afford what the run has already spent its copy on.
                let (mut is_possible, mut is_due) = (true, true);
                for ((row, _), &paid) in tests.iter().zip(&*own) {
                    let stock = row.at(&now);
                    (is_possible, is_due) = (is_possible && stock >= 0, is_due && stock >= paid);
                }
                goes_on |= is_possible;
                if is_due {
                    own.iter_mut()
                        .zip(tests)
                        .for_each(|(paid, (_, price))| *paid = paid.saturating_add(*price));
                    brings.iter().for_each(|&(at, more)| next[at] += more);
                    gained += gain.at(&now).max(0) as i128;
                }
            }
            if !goes_on {
                return best.map(|best| narrowed(-best));
            }
            gained += self.gain.at(&now) as i128;
            for (at, row) in &self.growth {
                next[*at] += row.at(&now);
                if next[*at].abs() > GREATEST_AMOUNT {
                    return Some(narrowed(i128::MIN));
                }
            }
            now = next;
        }
        // A run that only costs, and has not got to the goal, has spent the least that a path can.
        best.or(self.horizon.is_none().then_some(gained + self.worth.0 as i128))
            .map(|best| narrowed(-best))
    }
}

/// Turns expressions into rows.
struct Amounts<'a, 'd, 'w> {
    draft: &'a Draft<'d, 'w>,
    /// The variable of each amount, with its sign and whether it is a clock.
    amounts: Vec<(Var, i64, bool)>,
}

impl Amounts<'_, '_, '_> {
    /// A multiple of an expression plus a constant, if that is linear and no resource lowers it.
    fn row(&self, expr: Expr, sign: i64, constant: i64) -> Option<Formula> {
        let (exprs, sum) = (&self.draft.task.exprs, self.draft.task.exprs.as_sum(expr));
        let modest = |number: i64| (number.unsigned_abs() < GREATEST as u64).then_some(number);
        let term = |&(term, factor): &(Expr, i64)| {
            let at = self.amounts.iter().position(|it| exprs.as_variable(term) == Some(it.0))?;
            let (_, own, is_clock) = self.amounts[at];
            Some((at, modest(factor)? * sign * own)).filter(|it| is_clock || it.1 > 0)
        };
        Some(Formula(
            modest(constant)? + modest(sum.constant)? * sign,
            sum.terms.iter().map(term).collect::<Option<_>>()?,
        ))
    }

    /// The parts of a condition that are rows. To leave out the others only makes the bound weaker.
    fn tests(&self, condition: Expr) -> Vec<Formula> {
        let exprs = &self.draft.task.exprs;
        let rows = exprs.conjuncts(condition).into_iter().flat_map(|part| {
            let (number, sides) = sides(exprs, part);
            sides.into_iter().filter_map(move |(sign, constant)| self.row(number, sign, constant))
        });
        rows.collect()
    }

    /// What an operator adds to each amount.
    fn growth(&self, operator: &Operator) -> Option<Vec<Formula>> {
        let growth = |(at, &(variable, sign, _)): (usize, &(Var, i64, bool))| {
            if let Some(change) = self.draft.change(operator, variable) {
                return self.row(Expr::ZERO, 1, change * sign);
            }
            let mut row = self.row(operator.effect(variable)?, sign, 0)?;
            let own = row.1.iter().position(|&term| term == (at, 1))?;
            row.1.remove(own);
            Some(row)
        };
        self.amounts.iter().enumerate().map(growth).collect()
    }

    fn purchase(
        &self,
        operator: &Operator,
        plain: &[Formula],
        plain_gain: &Formula,
    ) -> Option<Purchase> {
        let mut extra = Vec::new();
        for (own, plain) in self.growth(operator)?.iter().zip(plain) {
            extra.push((own.1 == plain.1).then_some(own.0 - plain.0)?);
        }
        let mut gain = self.row(operator.cost, -1, -plain_gain.0)?;
        for &(at, factor) in &plain_gain.1 {
            match gain.1.iter_mut().find(|term| term.0 == at) {
                Some(term) => term.1 -= factor,
                None => gain.1.push((at, -factor)),
            }
        }
        gain.1.retain(|term| term.1 != 0);
        let drift =
            gain.1.iter().map(|&(at, factor)| self.amounts[at].2.then(|| factor * plain[at].0));
        (drift.sum::<Option<i64>>()? <= 0).then_some(())?;
        let price =
            |row: &Formula| row.1.iter().map(|&(at, factor)| factor * (-extra[at]).max(0)).sum();
        let tests = self.tests(operator.condition).into_iter().map(|row| (price(&row), row));
        let tests = tests.map(|(price, row)| (row, price)).collect();
        Some(Purchase {
            tests,
            brings: extra.into_iter().enumerate().filter(|it| it.1 > 0).collect(),
            gain,
        })
    }
}

impl Draft<'_, '_> {
    pub(super) fn economy(
        &mut self,
        machine: &Machine,
        resources: &[Resource],
    ) -> Derived<Option<Economy>> {
        if resources.is_empty() || self.task.operators.len() > MOST_TESTS {
            return Ok(None);
        }
        self.spend(1 << 12)?;
        let economy = self.read_economy(machine, resources);
        if economy.is_some() {
            let stocks = self.names(resources.iter().map(|it| it.0));
            self.found(
                Pass::Bounds,
                format!("all moves are made at once, each paying from its own copy of {stocks}"),
            );
        }
        Ok(economy)
    }

    fn read_economy(&self, machine: &Machine, resources: &[Resource]) -> Option<Economy> {
        let plainest = self.moves().min_by_key(|it| self.task.exprs.size(it.condition))?;
        let amount = |variable: Var| {
            let tick = self.change(plainest, variable).filter(|&it| it != 0);
            let is_clock =
                tick.is_some() && self.moves().all(|it| self.change(it, variable) == tick);
            let sign = resources.iter().find(|it| it.0 == variable).map(|it| it.1);
            (self.ranges[variable].most < GREATEST).then_some((
                variable,
                sign.or(is_clock.then_some(1))?,
                is_clock,
            ))
        };
        let amounts = self.used().into_iter().map(amount).collect::<Option<Vec<_>>>()?;
        let reader = Amounts { draft: self, amounts };
        let (growth, gain) = (reader.growth(plainest)?, reader.row(plainest.cost, -1, 0)?);
        let purchases = self
            .moves()
            .map(|it| reader.purchase(it, &growth, &gain))
            .collect::<Option<Vec<_>>>()?;
        let worth = reader.row(self.task.last_cost, -1, 0)?;
        let is_flat = |row: &Formula| row.1.is_empty() && row.0 <= 0;
        let only_costs =
            worth.1.is_empty() && is_flat(&gain) && purchases.iter().all(|it| is_flat(&it.gain));
        let horizon =
            if only_costs { None } else { Some(self.horizon.filter(|&it| it <= MOST_MOVES)?) };
        let produces = growth.iter().any(|row| !row.1.is_empty() || row.0 > 0)
            && purchases.iter().any(|it| !it.brings.is_empty());
        let tests: usize = purchases.iter().map(|it| it.tests.len()).sum();
        (produces && tests <= MOST_TESTS && reader.amounts.len() <= MOST_VARIABLES).then(|| {
            Economy {
                amounts: reader.amounts.iter().map(|it| (machine.fields[it.0], it.1)).collect(),
                growth: growth
                    .into_iter()
                    .enumerate()
                    .filter(|it| it.1 != Formula::default())
                    .collect(),
                gain,
                purchases,
                goal: reader.tests(self.task.goal),
                worth,
                horizon,
            }
        })
    }
}

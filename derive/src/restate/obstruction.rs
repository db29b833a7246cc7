//! Reasons why a task has no solution.

use std::sync::Arc;

use statewave_task::{Expr, Operator, Origin, Task, Var};

use super::draft::Draft;
use super::prepare;
use crate::work::{Derived, Work};

/// The moduli by which quantities are looked for. The last is so large that it stands for none.
const MODULI: [i64; 6] = [i32::MAX as i64, 2, 3, 5, 7, 11];
/// The most variables in a quantity, and the greatest factor that is of any help to a reader.
const MOST_VARIABLES: usize = 1 << 9;
const GREATEST_FACTOR: i64 = 1 << 8;

/// Why no path leads to a goal, if that is for a part of the goal that no move can bring about, or
/// for a quantity that every move keeps.
///
/// # Errors
/// As [`Restatement::new`](super::Restatement::new).
pub fn obstruction(task: &Task, work: &mut Work<'_>) -> Derived<Option<String>> {
    if task.goal == Expr::FALSE {
        return Ok(Some("the goal holds in no state".to_owned()));
    }
    // Each part of the goal becomes an operator, which is dropped if it can never apply.
    let (mut marked, mut marks) = (task.clone(), Vec::new());
    for part in task.exprs.conjuncts(task.goal) {
        let mark = Arc::new(Origin { name: task.show(part), line: task.goal_origin.line });
        // A cost of its own keeps it from being taken for another that looks the same.
        let cost = marked.exprs.constant(1 + marks.len() as i64);
        marked.operators.push(Operator { cost, ..Operator::failing(part, &mark) });
        marks.push(mark);
    }
    let mut draft = prepare(&marked, work)?;
    draft.inline_always(|_| false)?;
    draft.fuse_indices(&[])?;
    draft.simplify()?;
    let is_kept =
        |mark: &&Arc<Origin>| draft.task.operators.iter().any(|it| Arc::ptr_eq(&it.origin, mark));
    if let Some(mark) = marks.iter().find(|mark| !is_kept(mark)) {
        return Ok(Some(format!("the goal needs `{}`, which no move can bring about", mark.name)));
    }
    let mut draft = Draft::new(task.clone(), work);
    MODULI.into_iter().find_map(|modulus| draft.kept_quantity(modulus).transpose()).transpose()
}

impl Draft<'_, '_> {
    /// A sum of variables that no move changes, modulo a prime, and that the goal needs changed.
    fn kept_quantity(&mut self, modulus: i64) -> Derived<Option<String>> {
        let [start] = &self.task.starts[..] else { return Ok(None) };
        let change = |operator: &Operator, variable: Var| {
            let turn = || {
                self.turn(operator, variable)
                    .filter(|_| self.places(variable) as i64 % modulus == 0)
            };
            self.change(operator, variable).or_else(turn)
        };
        // For each variable that the goal fixes: its changes by the moves, and then by the whole path.
        let (mut variables, mut changes) = (Vec::new(), Vec::new());
        for (variable, wanted) in self.facts(self.task.goal).into_iter().take(MOST_VARIABLES) {
            let own =
                self.moves().map(|it| change(it, variable)).chain([Some(wanted - start[variable])]);
            if let Some(own) = own.collect::<Option<Vec<_>>>() {
                variables.push((variable, start[variable], wanted));
                changes.push(own);
            }
        }
        let Some(factors) = self.cancelling(&changes, modulus)? else { return Ok(None) };
        let exprs = &mut self.task.exprs;
        let terms: Vec<_> = variables
            .iter()
            .zip(&factors)
            .map(|(it, &factor)| (exprs.variable(it.0), factor))
            .collect();
        // The variables' own integers are shown, rather than the numbers that stand for them.
        let shown = |variable: Var, number: i64| {
            self.task.show_value(variable, number).parse().unwrap_or(number) as i128
        };
        let total = |pick: &dyn Fn(&(Var, i64, i64)) -> i64| -> i128 {
            variables
                .iter()
                .zip(&factors)
                .map(|(it, &factor)| shown(it.0, pick(it)) * factor as i128)
                .sum()
        };
        let (base, first, last) = (total(&|_| 0), total(&|it| it.1), total(&|it| it.2));
        let sum = self.task.exprs.sum(base as i64, terms);
        let sum = self.task.show(sum);
        Ok(Some(match modulus == MODULI[0] {
            true => {
                format!("every move keeps `{sum}` at {first}, and the goal needs it to be {last}")
            }
            false => {
                let [first, last] = [first, last].map(|it| it.rem_euclid(modulus.into()));
                format!(
                    "every move keeps `{sum}` at {first} modulo {modulus}, and the goal needs {last}"
                )
            }
        }))
    }

    /// Small factors for some rows, by which all their columns cancel but the last.
    fn cancelling(&mut self, rows: &[Vec<i64>], modulus: i64) -> Derived<Option<Vec<i64>>> {
        let width = rows.first().map_or(0, |row| row.len() - 1);
        let mut pivots: Vec<(usize, Vec<i64>)> = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            let unit = (0..rows.len()).map(|it| i64::from(it == at));
            let mut row: Vec<_> = row.iter().map(|it| it.rem_euclid(modulus)).chain(unit).collect();
            for (column, pivot) in &pivots {
                self.work.spend(row.len())?;
                let (own, other) = (row[*column], pivot[*column]);
                row.iter_mut()
                    .zip(pivot)
                    .for_each(|(it, by)| *it = (*it * other - by * own).rem_euclid(modulus));
            }
            match row[..=width].iter().position(|&it| it != 0) {
                Some(column) if column < width => pivots.push((column, row)),
                Some(_) => {
                    return Ok(small_multiple(&row[width + 1..], modulus).filter(|factors| {
                        let total = |column: usize| {
                            rows.iter()
                                .zip(factors)
                                .map(|(row, &it)| row[column] as i128 * it as i128)
                                .sum::<i128>()
                        };
                        modulus != MODULI[0] || (0..width).all(|column| total(column) == 0)
                    }));
                }
                None => {}
            }
        }
        Ok(None)
    }
}

/// A multiple of some residues in which all are near 0, and the first that is not 0 is positive.
fn small_multiple(residues: &[i64], modulus: i64) -> Option<Vec<i64>> {
    let first = *residues.iter().find(|&&it| it != 0)?;
    // By Fermat's theorem, the inverse is this power.
    let power = |inverse: i64, bit: u32| {
        let square = inverse * inverse % modulus;
        if (modulus - 2) >> bit & 1 == 1 { square * first % modulus } else { square }
    };
    let inverse = (0..32).rev().fold(1, power);
    let nearest = |residue: i64| if residue > modulus / 2 { residue - modulus } else { residue };
    let multiple = |times: i64| {
        residues.iter().map(|it| nearest(it * inverse % modulus * times % modulus)).collect()
    };
    (1..=GREATEST_FACTOR)
        .map(multiple)
        .find(|all: &Vec<i64>| all.iter().all(|it| it.abs() <= GREATEST_FACTOR))
}

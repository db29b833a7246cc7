//! Proving that renamings of the state change nothing, and using them.

mod group;

pub use group::Group;

use statewave_task::{Expr, Operator, State, Substitution, Task};

use self::group::Renaming;
use crate::analysis::Analysis;
use crate::backward::least;
use crate::summary::{Cells, Effect, Region, Rule, Summariser};
use crate::work::{Derived, Halt, Work, obstacle};

/// The most goals that are named as suspects.
const MOST_SUSPECTS: usize = 1 << 10;

/// An author's claim that some renamings are symmetries of a task, in that task's expressions.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// Operators that apply everywhere, and those that mark their errors.
    pub renamings: Vec<Operator>,
    /// What tells how a path or a game ends, which no renaming may change, each with its line.
    pub observed: Vec<(Expr, usize)>,
}

/// What has come of some [`Claims`].
pub enum Verdict {
    /// They hold.
    Proved(Group),
    /// The operator at this place does not rename the state one to one.
    NoRenaming(usize),
    /// They may or may not hold.
    Unproved {
        /// What stood in the way, in words for the user.
        reason: String,
        /// States that are likely to refute them, if any does.
        suspects: Vec<State>,
    },
}

impl Claims {
    /// Tries to prove them. A renaming has a finite order, so it is enough that it takes each move
    /// to a move and keeps what is observed.
    ///
    /// # Errors
    /// If the renamings themselves cannot be followed, or at a limit.
    pub fn prove(&self, task: &Task, work: &mut Work<'_>) -> Derived<Verdict> {
        let (cells, mut generators) = (Cells::new(task, work)?, Vec::new());
        let mut summariser = Summariser::new(task, &cells, work)?;
        for (at, operator) in self.renamings.iter().enumerate() {
            if operator.fails && summariser.errors(operator)?.is_empty() {
                continue;
            }
            match &summariser.rules(operator, Expr::TRUE, Expr::FALSE)?[..] {
                [rule]
                    if !operator.fails
                        && let Some(renaming) = Renaming::new(&cells, rule) =>
                {
                    generators.push((Rule { cost: 0, ..rule.clone() }, renaming));
                }
                _ => return Ok(Verdict::NoRenaming(at)),
            }
        }
        let (rules, mut suspects) =
            (Vec::from_iter(generators.iter().map(|own| own.0.clone())), Vec::new());
        match self.check(task, &rules, &mut suspects, work) {
            Ok(()) => Group::new(cells, generators, work).map(Verdict::Proved),
            Err(Halt::Error(error)) => Err(error.into()),
            Err(halt) => Ok(Verdict::Unproved { reason: halt.reason()?, suspects }),
        }
    }

    fn check(
        &self,
        task: &Task,
        renamings: &[Rule],
        suspects: &mut Vec<State>,
        work: &mut Work<'_>,
    ) -> Derived<()> {
        let analysis = Analysis::new(task, renamings, work)?;
        let (cells, alike) = (&analysis.cells, analysis.by_written());
        let mut suspect = |region: &Region| {
            let numbers = least(&analysis, region);
            let is_lawful = analysis.invariants.admit(cells, &numbers);
            suspects.extend(is_lawful.then(|| cells.state(&numbers)));
        };
        analysis.goals.iter().take(MOST_SUSPECTS).for_each(&mut suspect);
        analysis.ensure_exact()?;
        for renaming in renamings {
            let source = |cell| match renaming.effect(cell) {
                Some(Effect::Copy(source, _)) => *source,
                _ => cell,
            };
            for rule in &analysis.rules {
                let written = (0..cells.len()).filter(|&cell| rule.effect(source(cell)).is_some());
                let twins = alike.get(&written.collect::<Vec<_>>()).map_or(&[][..], Vec::as_slice);
                let size = rule.size(cells) + renaming.size(cells);
                work.spend(cells.len() + (1 + twins.len()) * size)?;
                let image = rule.then(cells, renaming);
                let same = twins.iter().filter(|twin| twin.cost == rule.cost).filter_map(|twin| {
                    image.as_ref()?.agreement(cells, &renaming.then(cells, twin)?)
                });
                if !analysis.covers(&rule.guard, &same.collect::<Vec<_>>(), work)? {
                    suspect(&rule.guard);
                    return obstacle("a move has no image among the moves");
                }
            }
        }
        for &(expr, line) in &self.observed {
            if !self.reads_alike(task, expr, work)?
                && !holds_alike(task, expr, &analysis, renamings, work)?
            {
                return obstacle(format!("line {line} may tell a state from its image"));
            }
        }
        Ok(())
    }

    /// Whether an expression is the same after each renaming as before.
    fn reads_alike(&self, task: &Task, expr: Expr, work: &mut Work<'_>) -> Derived<bool> {
        let mut exprs = task.exprs.clone();
        for renaming in self.renamings.iter().filter(|renaming| !renaming.fails) {
            let mut change = Substitution::of_variables(&exprs, renaming.effects.iter().copied());
            let image = change.apply(&mut exprs, expr);
            work.spend(exprs.take_steps())?;
            if image != expr {
                return Ok(false);
            }
        }
        Ok(exprs.is_known(expr))
    }
}

/// Whether each renaming takes the lawful states in which a condition holds to such states.
fn holds_alike(
    task: &Task,
    condition: Expr,
    analysis: &Analysis,
    renamings: &[Rule],
    work: &mut Work<'_>,
) -> Derived<bool> {
    let cells = &analysis.cells;
    if !task.exprs.bounds(condition).is_truth() {
        return Ok(false);
    }
    let cases = Summariser::new(task, cells, work)?.cases(condition)?;
    if cases.iter().any(|(_, is_exact)| !is_exact) {
        return Ok(false);
    }
    for renaming in renamings {
        work.spend(cases.len() * renaming.size(cells))?;
        let source = |(region, _): &(Region, bool)| {
            Some(renaming.then(cells, &Rule { guard: region.clone(), ..Rule::stay() })?.guard)
        };
        let sources: Vec<_> = cases.iter().filter_map(source).collect();
        for (region, _) in &cases {
            if !analysis.covers(region, &sources, work)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

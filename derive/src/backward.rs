//! The goals, and the moves that lead to a state.

use std::fmt;
use std::sync::Arc;

use statewave::Cost;
use statewave_task::State;

use crate::analysis::Analysis;
use crate::model::Erased;
use crate::summary::{Effect, Region, Rule, mask};
use crate::work::{Derived, Work, obstacle};

/// The most goals that are listed for a table.
pub(crate) const MOST_GOALS_OF_A_TABLE: usize = 1 << 10;
/// The most states that one rule may have been applied to, for one state after it.
const MOST_CANDIDATES: usize = 1 << 12;

pub(crate) struct Backward {
    analysis: Arc<Analysis>,
    /// The lawful goals.
    pub goals: Vec<State>,
    /// If so, the predecessors are the successors.
    pub is_undoable: bool,
}

impl Backward {
    pub fn new(
        model: &Erased<'_>,
        analysis: &Arc<Analysis>,
        most_goals: usize,
        work: &mut Work<'_>,
    ) -> Derived<Self> {
        analysis.ensure_safe()?;
        let goals = list_goals(model, analysis, most_goals, work)?;
        let (is_undoable, cells) = (analysis.is_undoable(work)?, &analysis.cells);
        let candidates = |rule: &Rule| {
            let is_read = |cell: usize| {
                rule.writes.iter().any(|(_, own)| matches!(own, Effect::Copy(at, _) if *at == cell))
            };
            let lost = rule.writes.iter().filter(|&&(cell, _)| !is_read(cell));
            let counts = lost.map(|&(cell, _)| rule.guard.mask(cells, cell).count_ones(..));
            counts.fold(1, usize::saturating_mul)
        };
        if !is_undoable && analysis.rules.iter().any(|rule| candidates(rule) > MOST_CANDIDATES) {
            return obstacle("a move forgets too much of the state");
        }
        Ok(Self { analysis: Arc::clone(analysis), goals, is_undoable })
    }

    pub fn is_exact(&self) -> bool {
        self.analysis.doubt.is_none()
    }

    /// About the units of work that an exact backward move takes beyond a forward one.
    pub fn effort(&self) -> u64 {
        if self.is_undoable { 0 } else { 32 + self.analysis.rules.len() as u64 / 8 }
    }

    /// Visits the lawful states with a move to `state`.
    pub fn each_predecessor(
        &self,
        model: &Erased<'_>,
        state: &State,
        visit: &mut dyn FnMut(Cost, &State),
    ) {
        if self.is_undoable {
            _ = model.each_move(state, &mut |_, cost, next| visit(cost, next));
            return;
        }
        let Analysis { cells, rules, invariants, .. } = &*self.analysis;
        let after = cells.read(state);
        let (mut before, mut doubtful) = (after.clone(), Vec::new());
        for rule in rules.iter().filter(|rule| may_lead_to(rule, &after)) {
            self.restore(rule, 0, (&mut before, &after), &mut |numbers| match (
                invariants.admit(cells, numbers),
                rule.is_exact,
            ) {
                (false, _) => {}
                (true, true) => visit(rule.cost, &cells.state(numbers)),
                (true, false) => doubtful.push(cells.state(numbers)),
            });
        }
        // The real rules decide, so a guard may be anything. The model keeps any error of theirs.
        doubtful.sort_unstable();
        doubtful.dedup();
        for earlier in doubtful {
            _ = model.each_move(&earlier, &mut |_, cost, next| {
                if next == state {
                    visit(cost, &earlier);
                }
            });
        }
    }

    /// Visits each way to fill the cells that a rule writes, from its write number `from` on.
    fn restore(
        &self,
        rule: &Rule,
        from: usize,
        (before, after): (&mut [usize], &[usize]),
        visit: &mut dyn FnMut(&[usize]),
    ) {
        let Some(&(cell, _)) = rule.writes.get(from) else { return visit(before) };
        for number in rule.guard.mask(&self.analysis.cells, cell).ones() {
            let fits = |(target, effect): &(usize, Effect)| match effect {
                Effect::Copy(source, table) if *source == cell => table[number] == after[*target],
                _ => true,
            };
            if rule.writes.iter().all(fits) {
                before[cell] = number;
                self.restore(rule, from + 1, (before, after), visit);
            }
        }
        before[cell] = after[cell];
    }
}

impl fmt::Display for Backward {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, plural) = (self.goals.len(), if self.goals.len() == 1 { "" } else { "s" });
        let undo = if self.is_undoable { "; every move can be undone" } else { "" };
        write!(f, "derived: backward moves from {count} goal{plural}{undo}")
    }
}

/// Whether a state agrees with what a rule writes, and with the cells that it leaves alone.
fn may_lead_to(rule: &Rule, after: &[usize]) -> bool {
    let is_made = |(cell, effect): &(usize, Effect)| match effect {
        Effect::Set(number) => after[*cell] == *number,
        Effect::Any(mask) => mask.contains(after[*cell]),
        Effect::Copy(source, table) => {
            rule.effect(*source).is_some() || table[after[*source]] == after[*cell]
        }
    };
    let mut masks = rule.guard.masks().iter();
    rule.writes.iter().all(is_made)
        && masks.all(|(cell, mask)| mask.contains(after[*cell]) || rule.effect(*cell).is_some())
}

fn list_goals(
    model: &Erased<'_>,
    analysis: &Analysis,
    most: usize,
    work: &mut Work<'_>,
) -> Derived<Vec<State>> {
    let Analysis { cells, invariants, .. } = analysis;
    let (mut open, mut goals, mut tried) = (analysis.goals.clone(), Vec::new(), 0);
    while let Some(region) = open.pop() {
        work.spend(cells.len())?;
        let Some(region) = invariants.tighten(cells, &region, work)? else { continue };
        let count = |cell: usize| region.mask(cells, cell).count_ones(..);
        let free = (0..cells.len()).filter(|&cell| count(cell) > 1).min_by_key(|&cell| count(cell));
        if tried + free.map_or(1, count) > most {
            return obstacle(format!("there may be more than {most} goals"));
        }
        if let Some(cell) = free {
            let pin = |number| region.narrowed(cells, cell, &mask(cells[cell].len(), [number]));
            work.spend(count(cell) * (8 + cells[cell].len() / 256))?;
            open.extend(region.mask(cells, cell).ones().filter_map(pin));
            continue;
        }
        tried += 1;
        let numbers = least(analysis, &region);
        let state = cells.state(&numbers);
        if invariants.admit(cells, &numbers) && (analysis.are_goals_exact || model.is_goal(&state))
        {
            goals.push(state);
        }
    }
    model.fault().map_or(Ok(()), Err)?;
    goals.sort_unstable();
    goals.dedup();
    Ok(goals)
}

/// The state of a region with the least number in each cell.
pub(crate) fn least(analysis: &Analysis, region: &Region) -> Vec<usize> {
    let least = |cell| region.mask(&analysis.cells, cell).minimum().unwrap_or(0);
    (0..analysis.cells.len()).map(least).collect()
}

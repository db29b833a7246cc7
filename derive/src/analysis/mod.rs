//! The summaries of a problem's rules, sharpened by its invariants. All else is derived from these.

mod invariants;
pub(crate) mod pieces;

use foldhash::{HashMap, HashSet};
use statewave_task::Task;

use self::invariants::Invariants;
use self::pieces::{conserved, keep_symmetric};
use crate::summary::{Cells, Hazard, Region, Rule, Summaries};
use crate::work::{Derived, Work, obstacle};

/// The most work for showing that every move can be undone.
const MOST_UNDO_WORK: u64 = 1 << 25;

/// All of it speaks of lawful states only.
pub(crate) struct Analysis {
    pub cells: Cells,
    pub starts: Vec<Vec<usize>>,
    pub rules: Vec<Rule>,
    /// Every goal lies in one of these.
    pub goals: Vec<Region>,
    /// Whether all their states are goals.
    pub are_goals_exact: bool,
    /// Estimates take these states for goals, so that no search prunes away an error.
    pub hazards: Vec<Hazard>,
    pub invariants: Invariants,
    /// The line of the first thing that made a rule inexact.
    pub doubt: Option<usize>,
}

impl Analysis {
    /// The images of lawful states under `renamings` are lawful too.
    pub fn new(task: &Task, renamings: &[Rule], work: &mut Work<'_>) -> Derived<Self> {
        if task.starts.is_empty() {
            return obstacle("there is no start");
        }
        let (cells, starts) = (Cells::new(task, work)?, &task.starts);
        work.spend(starts.len().saturating_mul(cells.len()))?;
        work.search.check_room((starts.len() * cells.len() * size_of::<usize>()) as u64)?;
        let starts: Vec<_> = starts.iter().map(|start| cells.read(&task.pack(start))).collect();
        let Summaries { rules: loose, goals: cases, hazards: risks, doubt } =
            Summaries::new(task, &cells, work)?;
        let changes: Vec<_> = loose.iter().chain(renamings).collect();
        let mut invariants = Invariants::new(&cells, &starts, &changes, work)?;
        let (mut rules, mut seen) = (Vec::new(), HashSet::default());
        for rule in loose {
            let Some(guard) = invariants.tighten(&cells, &rule.guard, work)? else { continue };
            let rule = Rule { guard, ..rule }.simplified(&cells);
            work.spend(2 * rule.size(&cells))?;
            rules.extend(seen.insert(rule.clone()).then_some(rule));
        }
        if invariants.are_known() {
            invariants.conserved = conserved(&cells, &starts, &rules, work)?;
            keep_symmetric(&mut invariants.conserved, &cells, renamings);
        }
        let (mut goals, mut are_goals_exact) = (Vec::new(), true);
        for (region, is_exact) in cases {
            let Some(region) = invariants.tighten(&cells, &region, work)? else { continue };
            goals.push(region);
            are_goals_exact &= is_exact;
        }
        let (mut hazards, mut seen) = (Vec::new(), HashSet::default());
        for Hazard { region, line } in risks {
            let Some(region) = invariants.tighten(&cells, &region, work)? else { continue };
            hazards.extend(seen.insert(region.clone()).then_some(Hazard { region, line }));
        }
        let doubt = doubt.filter(|_| rules.iter().any(|rule| !rule.is_exact));
        Ok(Self { cells, starts, rules, goals, are_goals_exact, hazards, invariants, doubt })
    }

    /// Where a search may end: at a goal, or at an error.
    pub fn ends(&self) -> impl Iterator<Item = &Region> {
        self.goals.iter().chain(self.hazards.iter().map(|hazard| &hazard.region))
    }

    /// Refuses to go on unless no lawful state can meet an error.
    pub fn ensure_safe(&self) -> Derived<()> {
        let Some(Hazard { line, .. }) = self.hazards.first() else { return Ok(()) };
        obstacle(format!("line {line} may leave a domain or meet another error"))
    }

    /// Refuses to go on unless the rules allow just the moves of the puzzle.
    pub fn ensure_exact(&self) -> Derived<()> {
        self.ensure_safe()?;
        self.doubt.map_or(Ok(()), |line| obstacle(format!("line {line} is only partly understood")))
    }

    /// The rules by the cells that they write.
    pub fn by_written(&self) -> HashMap<Vec<usize>, Vec<&Rule>> {
        let mut rules = HashMap::<_, Vec<_>>::default();
        self.rules.iter().for_each(|rule| rules.entry(rule.written()).or_default().push(rule));
        rules
    }

    pub fn covers(&self, region: &Region, parts: &[Region], work: &mut Work<'_>) -> Derived<bool> {
        let parts = Vec::from_iter(parts);
        Ok(!parts.is_empty() && self.invariants.cover(&self.cells, region, &parts, work)?)
    }

    /// Whether it is proved that each move is undone by one of the same cost.
    pub fn is_undoable(&self, work: &mut Work<'_>) -> Derived<bool> {
        let (cells, alike, stay) = (&self.cells, self.by_written(), Rule::stay());
        let proof = |work: &mut Work<'_>| {
            for rule in &self.rules {
                let (mut undone, candidates) = (Vec::new(), &alike[&rule.written()]);
                work.spend(candidates.len())?;
                for back in candidates.iter().filter(|back| back.cost == rule.cost) {
                    if rule.may_precede(cells, back) {
                        work.spend(4 * rule.size(cells))?;
                        let both = rule.then(cells, back);
                        undone.extend(both.and_then(|both| both.agreement(cells, &stay)));
                    }
                }
                if !rule.is_exact || !self.covers(&rule.guard, &undone, work)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        Ok(work.optional(MOST_UNDO_WORK, proof)? == Some(true))
    }
}

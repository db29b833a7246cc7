//! Proving that renamings of the state change nothing, and using them.

mod group;

pub use group::{Group, Renaming};

use statewave_task::State;

use crate::analysis::Analysis;
use crate::backward::least;
use crate::summary::{Cells, Effect, Region, Rule, Summaries};
use crate::work::{Derived, Work, obstacle};

/// The most goals that are named as suspects.
const MOST_SUSPECTS: usize = 1 << 10;

/// A proof that some renamings are symmetries. A renaming has a finite order, so it is enough that
/// it takes each move to a move and each goal to a goal.
pub struct Proof<'a> {
    analysis: Analysis,
    renamings: &'a [Rule],
}

impl<'a> Proof<'a> {
    /// Proves that each renaming takes each move to a move. `suspects` gets some lawful states that
    /// are worth trying if this or a later step fails.
    pub fn of_moves(
        (cells, summaries): (Cells, Summaries),
        starts: &[State],
        renamings: &'a [Rule],
        suspects: &mut Vec<State>,
        work: &mut Work<'_>,
    ) -> Derived<Self> {
        let analysis = Analysis::new(cells, summaries, starts, renamings, work)?;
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
        Ok(Self { analysis, renamings })
    }

    /// Whether each renaming takes the lawful states of some regions into those regions.
    pub fn keeps(&self, regions: &[Region], work: &mut Work<'_>) -> Derived<bool> {
        let cells = &self.analysis.cells;
        for renaming in self.renamings {
            work.spend(regions.len() * renaming.size(cells))?;
            let source = |region: &Region| {
                Some(renaming.then(cells, &Rule { guard: region.clone(), ..Rule::stay() })?.guard)
            };
            let sources: Vec<_> = regions.iter().filter_map(source).collect();
            for region in regions {
                if !self.analysis.covers(region, &sources, work)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

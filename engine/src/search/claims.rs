//! Checking the heuristic and the dominance that an answer rests on.
//!
//! A false claim gives a wrong optimum that looks like any other. So an answer is held against
//! what its own search has seen, and if that was small, against a search that takes no claim on
//! trust. The Pareto fronts also test dominance as they go.

use super::job::{Job, Solved};
use crate::limits::{Meter, Pending};
use crate::space::{Abilities, Draft, FALSE_HEURISTIC, Subject};
use crate::{Error, Score, Search, Solver};

/// The most states that the search without the claims may store: as many as `RATIO` times the
/// expansions of the one with them, within these bounds. After a larger one it is not tried.
const FEWEST_STATES: u64 = 1 << 12;
const MOST_STATES: u64 = 1 << 15;
const RATIO: u64 = 16;
/// A long path is held against its estimates only if it is at most this share of the expansions.
const PATH_SHARE: u64 = 32;

impl Job<'_> {
    /// Whether the meter's solver relied on a claim that is not proved.
    pub(super) fn is_in_doubt(&self, found: Option<&Draft>, meter: &Meter<'_>) -> bool {
        use Solver::{AStar, Beam, DepthFirst, IdaStar, Pareto};
        let Abilities { doubts_heuristic, doubts_dominance, game, .. } = self.subject.abilities;
        let solver = meter.stats.solver;
        // Any solver believes a heuristic that calls every start a dead end.
        let is_guided = matches!(solver, AStar | IdaStar | DepthFirst | Beam | Pareto)
            || found.is_none() && self.is_hopeless();
        (doubts_heuristic && is_guided
            || doubts_dominance && matches!(solver, AStar | Beam | Pareto))
            && !game
            && found.is_none_or(|draft| draft.limit.is_none())
    }

    /// Fails with the states that show a claim to be false, if it finds any.
    pub(super) fn check_claims<'a>(
        &'a self,
        found: Option<&'a Draft>,
        meter: &'a mut Meter<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let work = meter.stats.expanded;
            if let Some(draft) = found {
                self.check_path(draft, meter).await?;
            }
            if work > MOST_STATES {
                return Ok(());
            }
            let states = (work * RATIO).clamp(FEWEST_STATES, MOST_STATES);
            let Some(better) = self.beat(found, states, meter).await? else { return Ok(()) };
            let path = self.problem.check_estimates(&better, true, meter)?.join("\n");
            let amount = match better.summary.score {
                Some(score) => format!("scores {score}"),
                None => format!("costs {}", better.summary.cost),
            };
            let claims = match self.subject.abilities.dominance {
                true => "the resources that are marked as `better`, or the heuristic, rule out",
                false => "the heuristic rules out",
            };
            Err(Error::Model(format!(
                "{claims} a solution that {amount}, through the states\n{path}"
            )))
        })
    }

    /// Holds the estimates along a solution against what is left of it.
    async fn check_path(&self, draft: &Draft, meter: &mut Meter<'_>) -> Result<(), Error> {
        let (len, work) = (draft.path.ids.len() as u64, meter.stats.expanded);
        let is_refuted = draft.summary.score.is_none() && meter.lower_bound > draft.summary.cost;
        if !self.subject.abilities.doubts_heuristic {
            return Ok(());
        } else if self.search.path && (is_refuted || len <= MOST_STATES.max(work / PATH_SHARE)) {
            self.problem.check_estimates(draft, false, meter)?;
        } else if is_refuted {
            // Only the path can show where.
            let (search, bound) = (&self.search.clone().keep_path(true), meter.lower_bound);
            let solver = meter.stats.solver;
            meter.restart();
            let again = Job { search, subject: self.subject.clone(), problem: self.problem };
            if let Some(draft) = again.run(solver, u64::MAX, meter).await? {
                self.problem.check_estimates(&draft, false, meter)?;
            }
            let cost = draft.summary.cost;
            return Err(Error::Model(format!(
                "{FALSE_HEURISTIC}: it says {bound}, but a solution costs {cost}"
            )));
        }
        Ok(())
    }

    /// A solution that the answer says cannot exist, if a blind search of so many states finds one.
    async fn beat(&self, found: Option<&Draft>, states: u64, meter: &Meter<'_>) -> Solved {
        let (least, most) = match found {
            Some(draft) if draft.is_proved => (Some(draft.summary.cost), draft.summary.score),
            Some(_) => (Some(meter.lower_bound), meter.upper_bound),
            None => (None, None),
        };
        let mut search = Search::new().threads(1).state_limit(states);
        search.clock = Some(meter.memory.budget.clone());
        search.cost = match least.filter(|_| !self.subject.abilities.scored) {
            Some(0) => return Ok(None),
            least => least.map(|least| least - 1),
        };
        let abilities = Abilities { heuristic: false, dominance: false, ..self.subject.abilities };
        let subject = Subject { abilities, watcher: None, ..self.subject };
        let mut meter = search.meter(None);
        meter.stats.solver = super::auto::solver(&subject.abilities);
        match (Job { search: &search, subject, problem: self.problem })
            .try_in_turn(&mut meter)
            .await
        {
            Ok(best) => {
                Ok(best.filter(|it| it.summary.score.is_none_or(|own: Score| Some(own) > most)))
            }
            Err(Error::Stopped(_) | Error::Overflow) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

//! IDA*, which has no store, and its weight.

use super::improve::{Unproved, deliver};
use super::solve::Solved;
use crate::limits::Meter;
use crate::model::can_exist;
use crate::solvers::{self, Weight};
use crate::space::{View, Watcher};
use crate::{Cost, Error, Heuristic, Problem, Search, Solution, Solver};

impl Search {
    pub(super) fn deepen<P: Problem, H: Heuristic<P::State>>(
        &self,
        problem: &P,
        heuristic: impl Fn() -> Option<H>,
        watcher: Option<Watcher<'_, P::State>>,
        unproved: &mut Unproved<P>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        if const { !can_exist::<H>() } {
            return Ok(None);
        }
        let mut best = None;
        let result = weighted(self.weight_for(Solver::IdaStar)?, meter, &mut |weight, meter| {
            best = None;
            let Some(guide) = heuristic() else { return Ok(None) };
            solvers::ida_star(problem, (guide, weight), &mut best, watcher, &self.pool, meter)?;
            Ok(best.as_ref().map(|&(cost, _)| cost))
        });
        let best = best.filter(|&(cost, _)| cost <= meter.cost_limit);
        let Some((cost, states)) = best else { return result.map(|()| None) };
        let (view, summary) = (View::new(problem, false), (Solution::of_cost(cost), states.len()));
        let state_at = &mut |at: usize| states[at].clone();
        let solution = self.complete(view, summary, state_at, result.is_err(), meter)?;
        let gap = (meter.lower_bound < cost).then_some((meter.lower_bound, None));
        deliver(solution, gap, unproved, result)
    }
}

/// Runs IDA* with a weight, and gives the cost of its solution.
type Deepen<'a> = &'a mut dyn FnMut(Weight, &mut Meter<'_>) -> Result<Option<Cost>, Error>;

/// Runs IDA*, and turns what it proves of weighted estimates into a true lower bound. It runs again
/// without the weight if that takes it past the cost limit, or past what a cost can hold.
fn weighted(weight: Weight, meter: &mut Meter<'_>, deepen: Deepen<'_>) -> Result<(), Error> {
    let limit = meter.cost_limit;
    meter.cost_limit = weight.inflate(limit);
    let result = deepen(weight, meter);
    let cost = result.as_ref().ok().copied().flatten();
    meter.cost_limit = limit;
    meter.lower_bound = weight.deflate(meter.lower_bound.max(cost.unwrap_or(0)));
    if weight != Weight::ONE && (cost > Some(limit) || matches!(result, Err(Error::Overflow))) {
        meter.lower_bound = 0;
        return weighted(Weight::ONE, meter, deepen);
    }
    result.map(drop)
}

//! Restating a task as an expert would, so that a plainly stated problem finishes.
//!
//! | Pass | Module | Finds |
//! |---|---|---|
//! | Orders | [`orders`] | That the moves commute, so that the task is an integer programme |
//! | Walks | [`places`], [`walks`] | The places where something happens, and the ways between them |
//! | Dominance | [`dominance`] | Numbers of which more, or less, is never worse |
//! | Symmetry | [`symmetry`] | Objects that are alike |
//! | Bounds | [`bounds`] | What the rest of a path can come to |
//!
//! Each pass states its proof condition; tidying and places keep every reachable state's moves as they
//! are. A pass changes a [`Draft`] or adds to what is known of it,
//! and the next one sees only that, which is why they compose. What is left runs on a [`machine`] as a
//! [`problem`] of the engine, and its solution is told in the first task's own operators.

mod bounds;
mod dominance;
mod draft;
mod machine;
mod obstruction;
mod orders;
mod places;
mod problem;
mod ranges;
mod search;
mod simplify;
mod symmetry;
#[cfg(test)]
mod tests;
mod totals;
mod walks;

pub use draft::{Finding, Pass};
pub use obstruction::obstruction;
pub(crate) use search::Found;
pub use symmetry::Renamings;

use statewave::Cost;
use statewave_task::{Bounds, Task};

use self::draft::{Draft, LARGEST};
use self::machine::Machine;
use self::orders::Ordered;
use self::problem::Restated;
use self::ranges::size;
use self::symmetry::{Sorting, Symmetries};
use self::walks::{Forgetting, Roaming};
use crate::work::{Derived, Work, obstacle};

/// The greatest cost of one operator.
const COSTLIEST: i64 = 1 << 48;
/// With fewer bits of symmetry than this, and nothing else, a task is better searched as it is.
const LEAST_SYMMETRY: f64 = 2.5;

/// What the passes make of a task.
pub struct Restatement {
    /// What they found, and what nearly applied.
    pub findings: Vec<Finding>,
    stated: Task,
    method: Option<Approach>,
    /// About the units of work in one move of the search.
    pub(crate) effort: u64,
    /// Whether it is sure to have far less to search than the task as it is stated.
    pub(crate) is_promising: bool,
}

enum Approach {
    Counts(Box<Ordered>),
    States(Box<Restated>),
}

impl Restatement {
    /// Runs the passes.
    ///
    /// # Errors
    /// If the work runs out, or the task cannot be evaluated.
    pub fn new(task: &Task, work: &mut Work<'_>) -> Derived<Self> {
        Self::by(task, |_| true, work)
    }

    /// With only some of the passes.
    fn by(task: &Task, uses: impl Fn(Pass) -> bool, work: &mut Work<'_>) -> Derived<Self> {
        let (mut draft, stated) = (prepare(task, work)?, task.clone());
        if uses(Pass::Orders)
            && let Some(ordered) = draft.find_orders(uses(Pass::Symmetry))?
        {
            let (findings, method) = (draft.findings, Some(Approach::Counts(ordered.into())));
            return Ok(Self { findings, stated, method, effort: 1, is_promising: true });
        }
        draft.inline_always(|_| false)?;
        let resources = |draft: &mut Draft<'_, '_>| match uses(Pass::Dominance) {
            true => draft.resources(),
            false => Ok(Vec::new()),
        };
        let spared: Vec<_> = resources(&mut draft)?.into_iter().map(|it| it.0).collect();
        draft.fuse_indices(&spared)?;
        draft.pay_as_it_goes()?;
        draft.simplify()?;
        let walkers = match uses(Pass::Walks) {
            true => resources(&mut draft).and_then(|resources| draft.find_walks(&resources))?,
            false => Vec::new(),
        };
        let is_contracted = draft.findings.iter().any(|it| it.applies);
        let resources = if uses(Pass::Dominance) { draft.find_dominance()? } else { Vec::new() };
        let symmetries = match uses(Pass::Symmetry) {
            true => draft.find_symmetries(false)?,
            false => Symmetries::default(),
        };
        let mut machine = Machine::new(&mut draft, &walkers)?;
        let roaming = Roaming::of(&mut draft, &machine, &walkers, &resources);
        let forgetting = Forgetting::new(&mut draft, &machine, &walkers);
        let bounds = match uses(Pass::Bounds) {
            true => draft.find_bounds(&machine, &walkers, &resources)?,
            false => Vec::new(),
        };

        let is_promising = is_contracted
            || !resources.is_empty()
            || forgetting.is_some()
            || !bounds.is_empty()
            || symmetries.bits >= 4.0 * LEAST_SYMMETRY;
        let applies = is_promising || !roaming.is_empty() || symmetries.bits >= LEAST_SYMMETRY;
        let Draft { task, ranges, findings, .. } = draft;
        let moves = || task.operators.iter().filter(|it| !it.fails);
        let costs =
            moves().map(|it| task.exprs.range(it.cost, &ranges)).fold(Bounds::EMPTY, Bounds::hull);
        let costs = match (task.is_scored || costs.is_empty(), roaming.is_empty()) {
            (true, _) => 1..=1,
            (_, true) => costs.least.max(0) as Cost..=costs.most.max(0) as Cost,
            (_, false) => 0..=Cost::MAX / 4,
        };
        let effort =
            moves().map(|it| size(&task.exprs, it)).sum::<usize>() / moves().count().max(1);
        let effort = (4
            + effort / 2
            + 4 * symmetries.renamings.len()
            + 32 * usize::from(forgetting.is_some())) as u64;
        let Task { exprs, operators, starts, goal, last_cost, is_scored, .. } = task;
        machine.exprs = exprs;
        let restated = Restated {
            steps: operators.into_iter().map(|operator| operator.steps).collect(),
            starts: starts.iter().map(|start| machine.pack(start)).collect(),
            sorting: Sorting::new(symmetries, &machine),
            resources: resources.iter().map(|it| (machine.fields[it.0], it.1)).collect(),
            machine,
            goal,
            last_cost,
            costs,
            is_scored,
            roaming,
            forgetting,
            bounds,
        };
        let method = applies.then(|| Approach::States(restated.into()));
        Ok(Self { findings, stated, method, effort, is_promising })
    }

    /// Whether any pass applies well enough for a search of its own.
    pub fn applies(&self) -> bool {
        self.method.is_some()
    }
}

/// A tidy draft of a task, unless it is one that the passes cannot take.
fn prepare<'a, 'w>(task: &Task, work: &'a mut Work<'w>) -> Derived<Draft<'a, 'w>> {
    let exprs = &task.exprs;
    let is_hard = |expr| !exprs.is_known(expr) || exprs.size(expr) > LARGEST;
    let hard = task.operators.iter().find(|it| it.exprs().any(is_hard)).map(|it| &it.origin);
    if let Some(origin) = hard.or(task.roots().any(is_hard).then_some(&task.goal_origin)) {
        return obstacle(format!("line {} depends on too much of the state", origin.line));
    }
    let mut costs = task.operators.iter().map(|it| it.cost).chain([task.last_cost]);
    if !costs.all(|cost| Bounds::new(-COSTLIEST, COSTLIEST).covers(exprs.bounds(cost))) {
        return obstacle("a cost may be too large to add up safely");
    }
    if task.starts.is_empty() {
        return obstacle("there is no start");
    }
    let mut draft = Draft::new(task.clone(), work);
    draft.simplify()?;
    draft.follow()?;
    Ok(draft)
}

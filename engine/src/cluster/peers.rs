use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::exchange::on_workers;
use super::link::Link;
use super::mover::{Mover, Packer};
use super::sweep::{Aim, Findings, Plan, Sweep};
use super::{Alarm, ClusterError};
use crate::limits::Meter;
use crate::search::follow;
use crate::space::{Abilities, View};
use crate::{
    Error, Exploration, Heuristic, Limit, Problem, Report, Search, Solution, Solver, Status, Store,
};

/// The processes of a running [`Cluster`](crate::Cluster), which search together and all get the
/// result. A problem needs the [`Packed`](crate::Packed) ability or the [`Dense`](crate::Dense) one.
///
/// Of a [`Search`]'s limits, that on memory holds for each process, and that on states for their
/// sum. Statistics are sums too. The threads are the cluster's, not the search's.
#[derive(Debug)]
pub struct Peers {
    links: Vec<Option<Link>>,
    threads: usize,
    alarm: Arc<Alarm>,
}

impl Peers {
    pub(super) fn new(links: Vec<Option<Link>>, threads: usize, alarm: Arc<Alarm>) -> Self {
        Self { links, threads, alarm }
    }

    /// The number of this process.
    pub fn process(&self) -> usize {
        self.alarm.process
    }

    /// As [`Search::explore`], though the examples of the deepest states may be others.
    ///
    /// # Errors
    /// Also [`Error::Stopped`] at a limit, and as cancelled if another process fails.
    /// [`Cluster::run`](crate::Cluster::run) then returns the cause.
    pub fn explore<P: Problem>(
        &mut self,
        search: &Search,
        problem: &P,
    ) -> Result<Exploration<P::State>, Error> {
        let ((Findings { layers, .. }, deepest), stats) =
            search.metered(problem, Solver::Bfs, |meter| {
                self.search(View::new(problem, false), Aim::Layers, meter)
            })?;
        Ok(Exploration { layers, deepest, stopped: None, stats })
    }

    /// As [`Search::solve`] with [`Solver::Bfs`]. The path may be another of the same cost, but is
    /// the same on a cluster of any size.
    ///
    /// # Errors
    /// As [`explore`](Self::explore), and if the search asks for another solver, the moves differ
    /// in cost, or the problem is a game.
    pub fn solve<P: Problem>(
        &mut self,
        search: &Search,
        problem: &P,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let view = View::new(problem, search.symmetry);
        let aim = goal(search, &view.abilities())?;
        let (solution, stats) = search.metered(problem, Solver::Bfs, |meter| {
            let is_hopeless = problem.as_heuristic().is_some_and(|heuristic| {
                problem.starts().into_iter().all(|start| heuristic.estimate(&start).is_none())
            });
            if is_hopeless {
                return Ok(None);
            }
            let (findings, path) = self.search(view, aim, meter)?;
            let replay = |cost| match search.path {
                true => follow(view, (cost, path.len()), |at| path[at].clone(), meter),
                false => Ok(Solution::of_cost(cost)),
            };
            findings.cost.map(replay).transpose()
        })?;
        let status = solution.map_or(Status::Unsolvable, Status::Solved);
        Ok(Report { status, stats, unproved: None })
    }

    /// The findings, and their states unpacked.
    fn search<P: Problem>(
        &self,
        view: View<'_, P>,
        aim: Aim,
        meter: &mut Meter<'_>,
    ) -> Result<(Findings, Vec<P::State>), Error> {
        let identity = (view.problem.identity(), view.symmetric);
        let plan = plan(meter.search, aim, &view.abilities(), &format!("{identity:?}"))?;
        let findings = self.sweep(&plan, &|| Box::new(Packer::new(view, plan.width)), meter)?;
        let states = Packer::new(view, plan.width).unpack_all(&findings.states);
        Ok((findings, states))
    }

    fn sweep<'p>(
        &self,
        plan: &Plan,
        mover: &(dyn Fn() -> Box<dyn Mover + 'p> + Sync),
        meter: &mut Meter<'_>,
    ) -> Result<Findings, Error> {
        meter.stats.store = Some(Store::Packed);
        self.alarm.check()?;
        let result =
            on_workers(&self.links, self.threads, &self.alarm, meter, &|exchange, meter| {
                Sweep::run(plan, &mut *mover(), exchange, meter)
            });
        match self.alarm.cause() {
            None => result,
            Some(ClusterError::Local(error)) => Err(error.clone()),
            Some(_) => Err(Limit::Cancelled.into()),
        }
    }
}

fn goal(search: &Search, abilities: &Abilities) -> Result<Aim, Error> {
    let Abilities { least_cost: least, most_cost: most, game, .. } = *abilities;
    let obstacle = match search.solver {
        _ if game => "finds paths, but this is a game between two opponents".to_owned(),
        _ if abilities.scored => "cannot maximise".to_owned(),
        _ if least != most => {
            format!("needs moves of equal cost, but these cost from {least} to {most}")
        }
        Solver::Auto | Solver::Bfs => return Ok(Aim::Goal { step: least, path: search.path }),
        solver => format!("is not the solver `{solver}` that was asked for"),
    };
    Err(Error::Unsupported(format!("a cluster runs only `bfs`, which {obstacle}")))
}

fn plan(search: &Search, aim: Aim, abilities: &Abilities, identity: &str) -> Result<Plan, Error> {
    let store = search.store;
    if !matches!(store, Store::Auto | Store::Packed) {
        return Err(Error::Unsupported(format!(
            "a cluster has only the store `packed`, not `{store}`"
        )));
    }
    let width = abilities.width.ok_or_else(|| {
        let lack = "a cluster needs the `Packed` ability (from `Problem::as_packed`) or the \
                    `Dense` one";
        Error::Unsupported(lack.to_owned())
    })?;
    let (is_game, is_undoable) = (abilities.game, abilities.undoable && !abilities.game);
    let plan = Plan { aim, width, is_undoable, is_game, signature: 0 };
    Ok(Plan { signature: xxh3_64(format!("{plan:?} {identity}").as_bytes()), ..plan })
}

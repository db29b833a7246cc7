//! Breadth-first search whose states are only bytes: on disk, or in a cluster.

use super::job::{Job, Solved};
use crate::limits::Meter;
use crate::solvers::layered::{Aim, Canonical, Exchange, Findings, Queue, Starts};
use crate::space::{Abilities, Draft, Space, Subject};
use crate::{Error, Search, Solution, Solver, Store};

impl Search {
    /// Why `venue`, such as "a cluster", cannot explore a problem or, if `solves`, solve it.
    pub(crate) fn check_packed(
        &self,
        venue: &str,
        abilities: &Abilities,
        solves: bool,
    ) -> Result<(), Error> {
        let Abilities { least_cost: least, most_cost: most, game, scored, .. } = *abilities;
        let only = "runs only `bfs`, which";
        let obstacle = match (self.solver, self.store) {
            _ if solves && game => format!("{only} finds paths, but this is a game between two opponents"),
            _ if solves && scored => format!("{only} finds least costs, but this puzzle has scores"),
            _ if solves && abilities.check_sums().is_err() => {
                format!("{only} adds up the costs of chosen moves, but this puzzle does not")
            }
            _ if solves && least != most => {
                format!("{only} needs moves of equal cost, but these cost from {least} to {most}")
            }
            (solver, _) if solves && !matches!(solver, Solver::Auto | Solver::Bfs) => {
                format!("{only} is not the solver `{solver}` that was asked for")
            }
            (_, store) if !matches!(store, Store::Auto | Store::Packed) => {
                format!("has only the store `packed`, not `{store}`")
            }
            _ if abilities.width.is_none() => {
                "needs states of a fixed size (in Rust, the `Packed` ability, from `Problem::as_packed`, or the `Dense` one)".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::Unsupported(format!("{venue} {obstacle}")))
    }

    /// As [`solve`](Self::solve), with other processes. A limit is an error.
    #[cfg(feature = "cluster")]
    pub(crate) fn solve_with_peers<P: crate::Problem>(
        &self,
        view: crate::space::View<'_, P>,
        peers: &mut dyn Exchange,
    ) -> Result<crate::Report<P::State, P::Move>, Error> {
        self.wait(crate::Run::new(async |pace| {
            let mut meter = self.meter(Some(pace));
            let job = Job { search: self, subject: view.subject(), problem: &view };
            let solved = job.packed(Some(peers), &mut meter).await;
            self.report(view, solved, &mut meter)
        }))
    }

    /// `peers` leads to the other processes, if there are any.
    pub(crate) async fn search_packed(
        &self,
        subject: &Subject<'_>,
        aim: Aim,
        peers: Option<&mut dyn Exchange>,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        (meter.stats.solver, meter.stats.store) = (Solver::Bfs, Some(Store::Packed));
        let space = &mut Space::new(subject, Store::Packed, &self.pool);
        let Abilities { least_cost, width, undoable, game, symmetric, .. } = *space.abilities();
        let (question, step) = match aim {
            Aim::Layers { .. } => ("layers", 0),
            Aim::Goal { path: true } => ("path", least_cost),
            Aim::Goal { path: false } => ("cost", least_cost),
        };
        let (width, identity) = (width.unwrap_or(0), subject.view.identity().unwrap_or_default());
        let name = format!("{question} {step} {width} {undoable} {game} {symmetric} {identity}");
        let starts = Starts::new(space, &name, peers.as_deref(), meter)?;
        let queue: Option<Box<dyn Queue>> = match () {
            #[cfg(feature = "files")]
            () if let Some(disk) = &self.disk => {
                let (abilities, peers) = (space.abilities(), peers.as_deref());
                Some(Box::new(crate::disk::OnDisk::open(
                    disk,
                    starts.signature,
                    aim.keep(),
                    abilities,
                    peers,
                    meter,
                )?))
            }
            () => None,
        };
        let peers = peers.map(|peers| -> &mut dyn Exchange { peers });
        Canonical::run(space, (aim, starts), queue, peers, findings, meter).await
    }
}

impl Job<'_> {
    pub(super) async fn packed(
        &self,
        peers: Option<&mut dyn Exchange>,
        meter: &mut Meter<'_>,
    ) -> Solved {
        meter.stats.solver = Solver::Bfs;
        let (aim, mut findings) = (Aim::Goal { path: self.search.path }, Findings::default());
        if self.subject.abilities.doubts_heuristic || !self.is_hopeless() {
            self.search.search_packed(&self.subject, aim, peers, &mut findings, meter).await?;
        }
        Ok(findings.cost.map(|cost| Draft::new(Solution::of_cost(cost), findings.states)))
    }
}

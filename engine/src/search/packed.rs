//! Breadth-first search whose states are only bytes: on disk, or in a cluster.

use super::solve::Solved;
use crate::analysis::EXAMPLES;
use crate::limits::Meter;
use crate::solvers::layered::{Aim, Canonical, Exchange, Findings, Queue, Starts};
use crate::space::{Abilities, Space, View};
use crate::{Error, Exploration, Problem, Search, Solver, Store};

/// The other processes, if there are any.
pub(crate) type Peers<'a> = Option<&'a mut dyn Exchange>;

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

    pub(crate) fn explore_packed<P: Problem>(
        &self,
        problem: &P,
        peers: Peers<'_>,
    ) -> Result<Exploration<P::State>, Error> {
        let (view, mut findings) = (View::new(problem, false), Findings::default());
        let result = self.metered(problem, Solver::Bfs, |meter| {
            let space = &mut Space::new(view, Store::Packed, &self.pool);
            let aim = Aim::Layers { examples: EXAMPLES };
            self.search_packed(space, aim, (problem.identity(), false), peers, &mut findings, meter)
        });
        Exploration::new(findings.layers, view.list(findings.states.batch()), result)
    }

    pub(crate) fn solve_packed<P: Problem>(
        &self,
        view: View<'_, P>,
        peers: Peers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        if view.is_hopeless() {
            return Ok(None);
        }
        let (space, mut findings) =
            (&mut Space::new(view, Store::Packed, &self.pool), Findings::default());
        let (aim, identity) =
            (Aim::Goal { path: self.path }, (view.problem.identity(), view.symmetric));
        self.search_packed(space, aim, identity, peers, &mut findings, meter)?;
        findings
            .cost
            .map(|cost| self.along(view, cost, findings.states.batch(), false, meter))
            .transpose()
    }

    fn search_packed(
        &self,
        space: &mut Space<'_>,
        aim: Aim,
        (identity, is_symmetric): (Option<String>, bool),
        peers: Peers<'_>,
        findings: &mut Findings,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        meter.stats.store = Some(Store::Packed);
        let Abilities { least_cost, width, undoable, game, .. } = *space.abilities();
        let (question, step) = match aim {
            Aim::Layers { .. } => ("layers", 0),
            Aim::Goal { path: true } => ("path", least_cost),
            Aim::Goal { path: false } => ("cost", least_cost),
        };
        let (width, identity) = (width.unwrap_or(0), identity.unwrap_or_default());
        let name = format!("{question} {step} {width} {undoable} {game} {is_symmetric} {identity}");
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
        Canonical::run(space, (aim, starts), queue, peers, findings, meter)
    }
}

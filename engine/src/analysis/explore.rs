use crate::limits::{Meter, Pending};
#[cfg(any(feature = "cluster", feature = "files"))]
use crate::solvers::layered::Aim;
use crate::solvers::layered::{Findings, Keep, Layered};
use crate::solvers::{Recording, distances_in};
use crate::space::{Direction, Space, Subject, View};
use crate::store::Selection;
use crate::{Cost, Error, Problem, Run, Search, Solver, Stats, Stopped};

/// The most states given as examples.
const EXAMPLES: usize = 10;

/// Everything that the starts reach.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration<S> {
    /// The number of states at each number of moves from the starts.
    pub layers: Vec<u64>,
    /// Up to ten states of the last layer.
    pub deepest: Vec<S>,
    /// The limit that ended it early, if one did. The layers given are still exact.
    pub stopped: Option<Stopped>,
    /// The work done. `generated` is the number of moves in the space.
    pub stats: Stats,
}

impl<S> Exploration<S> {
    /// The number of states in all layers.
    pub fn states(&self) -> u64 {
        self.layers.iter().sum()
    }
}

/// The reachable states that are farthest from any goal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hardest<S> {
    /// The cost from those states to a goal, or `None` if no goal is reachable.
    pub cost: Option<Cost>,
    /// How many states are that far.
    pub count: u64,
    /// Up to ten of them.
    pub examples: Vec<S>,
    /// How many reachable states can reach no goal.
    pub hopeless: u64,
}

impl Search {
    /// Counts the reachable states by depth, through goals too except in a game. Beside the store
    /// it keeps two layers; the dense store takes one bit a rank, and the others drop old layers
    /// if the problem [is undoable](Problem::is_undoable). The cost limit bounds the depth.
    ///
    /// # Errors
    /// If the store does not fit the problem, or the problem breaks a law.
    pub fn explore<P: Problem>(&self, problem: &P) -> Result<Exploration<P::State>, Error> {
        self.wait(self.start_exploring(problem))
    }

    /// As [`explore`](Self::explore), a step at a time.
    pub fn start_exploring<'p, P: Problem>(
        &self,
        problem: &'p P,
    ) -> Run<'p, Exploration<P::State>> {
        if let Some((strategy, search)) = self.strategy(problem) {
            return strategy.start_exploring(search);
        }
        let search = self.clone();
        Run::new(async move |pace| {
            let (view, mut meter) = (View::new(problem, false), search.meter(Some(pace)));
            let mut findings = Findings::default();
            let result = search.layers(view.subject(), &mut findings, &mut meter).await;
            search.exploration(view, findings, result, &mut meter)
        })
    }

    /// As [`explore`](Self::explore), with other processes.
    #[cfg(feature = "cluster")]
    pub(crate) fn explore_with_peers<P: Problem>(
        &self,
        view: View<'_, P>,
        peers: &mut dyn crate::solvers::layered::Exchange,
    ) -> Result<Exploration<P::State>, Error> {
        self.wait(Run::new(async |pace| {
            let (mut meter, mut findings) = (self.meter(Some(pace)), Findings::default());
            let (subject, aim) = (view.subject(), Aim::Layers { examples: EXAMPLES });
            let result =
                self.search_packed(&subject, aim, Some(peers), &mut findings, &mut meter).await;
            self.exploration(view, findings, result, &mut meter)
        }))
    }

    fn layers<'a>(
        &'a self,
        subject: Subject<'a>,
        findings: &'a mut Findings,
        meter: &'a mut Meter<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            #[cfg(feature = "files")]
            if self.disk.is_some() {
                self.check_packed("a search on disk", &subject.abilities, false)?;
                let aim = Aim::Layers { examples: EXAMPLES };
                return self.search_packed(&subject, aim, None, findings, meter).await;
            }
            meter.stats.solver = Solver::Bfs;
            let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
                count_layers(space, findings, meter).await
            };
            self.on_store(&subject, meter, work).await
        })
    }

    /// What a search found before it ended so. A limit is no error.
    fn exploration<P: Problem>(
        &self,
        view: View<'_, P>,
        Findings { layers, states, .. }: Findings,
        result: Result<(), Error>,
        meter: &mut Meter<'_>,
    ) -> Result<Exploration<P::State>, Error> {
        let (stats, stopped) = match self.conclude(result, view.problem.fault(), meter) {
            Ok(((), stats)) => (stats, None),
            Err(Error::Stopped(stopped)) => (stopped.stats.clone(), Some(*stopped)),
            Err(error) => return Err(error),
        };
        Ok(Exploration { layers, deepest: view.list(states.batch()), stopped, stats })
    }

    /// Finds the reachable states that are farthest from a goal. It records every reachable move.
    ///
    /// # Errors
    /// As [`explore`](Self::explore), and [`Error::Stopped`] at a limit.
    pub fn hardest<P: Problem>(&self, problem: &P) -> Result<Hardest<P::State>, Error> {
        let view = View::new(problem, false);
        let (Hardest { cost, count, hopeless, .. }, examples) = self.farthest(&view.subject())?;
        Ok(Hardest { cost, count, examples: view.list(examples.batch()), hopeless })
    }

    fn farthest(&self, subject: &Subject<'_>) -> Result<(Hardest<()>, Selection), Error> {
        Ok(self.analyse(subject, Solver::Dijkstra, farthest)?.0)
    }
}

async fn count_layers(
    space: &mut Space<'_>,
    Findings { layers, states: deepest, .. }: &mut Findings,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    layers.clear();
    let mut search = Layered::new(space, Direction::Forward, Keep::Nothing, meter)?;
    let mut last = 0..0;
    let mut count = async || {
        while !search.latest().is_empty() {
            meter.prove(search.front.depth)?;
            last = search.latest();
            meter.memory.push(layers, last.end - last.start)?;
            search.advance(meter).await?;
        }
        Ok(())
    };
    let result = count().await;
    *deepest = search.select(last.start..last.end.min(last.start + EXAMPLES as u64), meter)?;
    result
}

/// The counts, and the examples apart.
async fn farthest(
    space: &mut Space<'_>,
    meter: &mut Meter<'_>,
) -> Result<(Hardest<()>, Selection), Error> {
    let mut recording = Recording::whole(space, meter).await?;
    let (distances, false) = distances_in(&mut recording, meter).await? else {
        return Err(Error::Overflow);
    };
    let entries = || (0..).zip(&recording.ids).map(|(node, &id)| (distances.get(node), id));
    let greatest = entries().map(|(entry, _)| entry).max().unwrap_or(0);
    let farthest = || entries().filter(|&(entry, _)| entry == greatest && entry != 0);
    let examples = Vec::from_iter(farthest().take(EXAMPLES).map(|(_, id)| id));
    let hardest = Hardest {
        cost: greatest.checked_sub(1),
        count: farthest().count() as u64,
        examples: Vec::new(),
        hopeless: entries().filter(|&(entry, _)| entry == 0).count() as u64,
    };
    Ok((hardest, space.select(&examples, &meter.memory)?))
}

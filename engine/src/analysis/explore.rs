use crate::limits::Meter;
use crate::solvers::layered::{Keep, Layered};
use crate::solvers::{Recording, distances_in};
use crate::space::{Direction, Space, View};
use crate::store::{Id, Selection};
use crate::{Cost, Error, Problem, Search, Solver, Stats, Stopped};

/// The most states given as examples.
pub(crate) const EXAMPLES: usize = 10;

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
    /// What a search found before it ended so. A limit is no error.
    pub(crate) fn new(
        layers: Vec<u64>,
        deepest: Vec<S>,
        end: Result<((), Stats), Error>,
    ) -> Result<Self, Error> {
        let (stats, stopped) = match end {
            Ok(((), stats)) => (stats, None),
            Err(Error::Stopped(stopped)) => (stopped.stats.clone(), Some(*stopped)),
            Err(error) => return Err(error),
        };
        Ok(Self { layers, deepest, stopped, stats })
    }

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
        if let Some((derivation, search)) = self.derivation(problem) {
            return derivation.explore(&search);
        }
        let (view, mut layers, mut last) =
            (View::new(problem, false), Vec::new(), Selection::default());
        #[cfg(feature = "files")]
        if self.disk.is_some() {
            self.check_packed("a search on disk", &view.abilities(), false)?;
            return self.explore_packed(problem, None);
        }
        let result = self.metered(problem, Solver::Bfs, |meter| {
            self.on_store(view, meter, &mut |space, meter| {
                count_layers(space, &mut layers, &mut last, meter)
            })
        });
        Exploration::new(layers, view.list(last.batch()), result)
    }

    /// Finds the reachable states that are farthest from a goal. It records every reachable move.
    ///
    /// # Errors
    /// As [`explore`](Self::explore), and [`Error::Stopped`] at a limit.
    pub fn hardest<P: Problem>(&self, problem: &P) -> Result<Hardest<P::State>, Error> {
        let view = View::new(problem, false);
        let (hardest, _) = self.metered(problem, Solver::Dijkstra, |meter| {
            self.on_store(view, meter, &mut |space, meter| {
                let Hardest { cost, count, examples, hopeless } = farthest(space, meter)?;
                let examples = examples.into_iter().map(view.states(space.keys())).collect();
                Ok(Hardest { cost, count, examples, hopeless })
            })
        })?;
        Ok(hardest)
    }
}

fn count_layers(
    space: &mut Space<'_>,
    layers: &mut Vec<u64>,
    deepest: &mut Selection,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    layers.clear();
    let mut search = Layered::new(space, Direction::Forward, Keep::Nothing, meter)?;
    let mut last = 0..0;
    let mut count = || {
        while !search.latest().is_empty() {
            meter.prove(search.front.depth)?;
            last = search.latest();
            meter.memory.push(layers, last.end - last.start)?;
            search.advance(meter)?;
        }
        Ok(())
    };
    let result = count();
    *deepest = search.select(last.start..last.end.min(last.start + EXAMPLES as u64), meter)?;
    result
}

fn farthest(space: &mut Space<'_>, meter: &mut Meter<'_>) -> Result<Hardest<Id>, Error> {
    let mut recording = Recording::whole(space, meter)?;
    let (distances, false) = distances_in(&mut recording, meter)? else {
        return Err(Error::Overflow);
    };
    let entries = || (0..).zip(&recording.ids).map(|(node, &id)| (distances.get(node), id));
    let greatest = entries().map(|(entry, _)| entry).max().unwrap_or(0);
    let farthest = || entries().filter(|&(entry, _)| entry == greatest && entry != 0);
    Ok(Hardest {
        cost: greatest.checked_sub(1),
        count: farthest().count() as u64,
        examples: farthest().take(EXAMPLES).map(|(_, id)| id).collect(),
        hopeless: entries().filter(|&(entry, _)| entry == 0).count() as u64,
    })
}

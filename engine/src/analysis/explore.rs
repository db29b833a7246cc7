use crate::limits::Meter;
use crate::solvers::{BreadthFirst, Wanted, distances_in};
use crate::space::{Direction, Recording, Space, View};
use crate::store::Id;
use crate::{Cost, Error, Problem, Search, Solver, Stats, Stopped};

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
        let (mut layers, mut deepest) = (Vec::new(), Vec::new());
        let result = self.metered(problem, Solver::Bfs, |meter| {
            self.on_store(View::new(problem, false), meter, &mut |space, meter| {
                let mut last = Vec::new();
                layers.clear();
                let result = count_layers(space, &mut layers, &mut last, meter);
                deepest = last.iter().map(|&id| space.state(id).clone()).collect();
                result
            })
        });
        let (stats, stopped) = match result {
            Ok(((), stats)) => (stats, None),
            Err(Error::Stopped(stopped)) => (stopped.stats.clone(), Some(*stopped)),
            Err(error) => return Err(error),
        };
        Ok(Exploration { layers, deepest, stopped, stats })
    }

    /// Finds the reachable states that are farthest from a goal. It records every reachable move.
    ///
    /// # Errors
    /// As [`explore`](Self::explore), and [`Error::Stopped`] at a limit.
    pub fn hardest<P: Problem>(&self, problem: &P) -> Result<Hardest<P::State>, Error> {
        let (hardest, _) = self.metered(problem, Solver::Dijkstra, |meter| {
            self.on_store(View::new(problem, false), meter, &mut |space, meter| {
                let Hardest { cost, count, examples, hopeless } = farthest(space, meter)?;
                let examples = examples.iter().map(|&id| space.state(id).clone()).collect();
                Ok(Hardest { cost, count, examples, hopeless })
            })
        })?;
        Ok(hardest)
    }
}

fn count_layers(
    space: &mut dyn Space,
    layers: &mut Vec<u64>,
    last: &mut Vec<Id>,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let wanted = Wanted { goals: 0, path: false };
    let mut search = BreadthFirst::new(space, Direction::Forward, wanted, false, meter)?;
    while !search.layer.ids.is_empty() {
        meter.prove(search.layer.depth)?;
        meter.push(layers, search.layer.ids.len() as u64)?;
        last.clear();
        last.extend(search.layer.ids.iter().take(EXAMPLES));
        if space.abilities().game {
            search.layer.ids.retain(|&id| !space.is_goal(id));
        }
        search.advance(space, meter)?;
    }
    Ok(())
}

fn farthest(space: &mut dyn Space, meter: &mut Meter<'_>) -> Result<Hardest<Id>, Error> {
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

//! An answer for every state, from one search.

use crate::limits::Meter;
use crate::solvers::layered::{Keep, Layered};
use crate::solvers::{BestFirst, Fronts, LEAST};
use crate::space::{Direction, Edges, Graph, Space, Subject, View};
use crate::store::{Column, Id, Selection};
use crate::{Cost, Error, Problem, Search, Solver};

/// States that are expanded or tested together.
const BATCH: usize = 1024;

/// What [`Search::reachable`] is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selecting {
    /// Every state, with its cost.
    #[default]
    Costs,
    /// With its start too, for which every state is expanded twice.
    Starts,
    /// Only the states that no other [dominates](crate::Dominance) at a cost as low.
    Undominated,
}

/// A state, and the best way to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reached<S> {
    /// The state.
    pub state: S,
    /// The least cost of a path to it, by the problem's [measure](Problem::measure).
    pub cost: Cost,
    /// If it was asked for, the place among the [starts](Problem::starts) of one from which such a
    /// path comes. Where costs add up, it is the first of them.
    pub start: Option<usize>,
}

impl Search {
    /// Every state that costs at most `bound` to reach, in no particular order. Paths may pass
    /// through goals, and symmetry plays no part.
    ///
    /// ```
    /// use statewave::{Search, Selecting, closures};
    ///
    /// let line = closures::problem([0, 10], 1..=1, |&n: &i32| [(n - 1, 1), (n + 1, 1)], |_| false);
    /// let reached = Search::new().reachable(&line, 5, Selecting::Starts)?;
    /// let of = |n| reached.iter().find(|it| it.state == n).map(|it| (it.cost, it.start));
    /// assert_eq!([of(5), of(8), of(16)], [Some((5, Some(0))), Some((2, Some(1))), None]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`solve`](Self::solve), [`Error::Stopped`] at a limit, and [`Error::Unsupported`] for a
    /// problem with scores or chance.
    pub fn reachable<P: Problem>(
        &self,
        problem: &P,
        bound: Cost,
        selecting: Selecting,
    ) -> Result<Vec<Reached<P::State>>, Error> {
        let view = View::new(problem, false);
        let (states, labels) = self.spread(&view.subject(), bound, selecting)?;
        self.check_room((labels.len() * size_of::<Reached<P::State>>()) as u64)?;
        let states = states.ids.iter().copied().map(view.states(&states.keys));
        let reached = |(state, Label { cost, start })| Reached { state, cost, start };
        Ok(states.zip(labels).map(reached).collect())
    }

    /// The number of distinct goals that the starts reach, as far as [`explore`](Self::explore) goes.
    ///
    /// # Errors
    /// As `explore`, and [`Error::Stopped`] at a limit.
    pub fn count_goals<P: Problem>(&self, problem: &P) -> Result<u64, Error> {
        self.goals(&View::new(problem, false).subject())
    }

    fn spread(
        &self,
        subject: &Subject<'_>,
        bound: Cost,
        selecting: Selecting,
    ) -> Result<(Selection, Vec<Label>), Error> {
        // It is the one analysis that takes greatest steps, so it is not asked to refuse them.
        subject.abilities.check_paths()?;
        let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
            meter.stats.solver = Solver::Dijkstra;
            spread(space, bound, selecting, meter).await
        };
        Ok(self.analyse(subject, Solver::Bfs, work)?.0)
    }

    fn goals(&self, subject: &Subject<'_>) -> Result<u64, Error> {
        let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
            let mut search = Layered::new(space, Direction::Forward, Keep::Nothing, meter)?;
            let (mut tester, mut goals) = (subject.view.expander(), 0);
            while !search.latest().is_empty() {
                let layer = search.latest();
                for first in layer.clone().step_by(BATCH) {
                    let mut states =
                        search.select(first..layer.end.min(first + BATCH as u64), meter)?;
                    let mut rest = states.batch();
                    while let Some(place) = tester.find_goal(rest) {
                        (goals, rest.ids) = (goals + 1, &rest.ids[place + 1..]);
                    }
                    states.keys.free(&meter.memory);
                    meter.memory.free(states.ids);
                    meter.look()?;
                }
                search.advance(meter).await?;
            }
            Ok(goals)
        };
        Ok(self.analyse(subject, Solver::Bfs, work)?.0)
    }
}

struct Label {
    cost: Cost,
    start: Option<usize>,
}

async fn spread(
    space: &mut Space<'_>,
    bound: Cost,
    selecting: Selecting,
    meter: &mut Meter<'_>,
) -> Result<(Selection, Vec<Label>), Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut search = BestFirst::from_starts(space, &starts, false, false, meter)?;
    let prunes = selecting == Selecting::Undominated && space.abilities().dominance;
    let (mut popped, mut ids, mut fronts) = (Vec::new(), Vec::new(), Fronts::default());
    while let Some(cost) = search.pop(&mut popped, meter)?.filter(|&cost| cost <= bound) {
        let first = ids.len();
        for &id in &popped {
            if !prunes || fronts.admit(space, (id, LEAST + cost), meter)? {
                meter.memory.push(&mut ids, id)?;
            }
        }
        meter.pause().await?;
        search.relax(space, &ids[first..], meter)?;
    }
    if search.overflowed() && bound == Cost::MAX {
        return Err(Error::Overflow);
    }
    ids.retain(|&id| !prunes || !fronts.is_displaced(id));
    ids.sort_unstable();
    let origins = match selecting {
        Selecting::Starts => Some(origins(space, &search, &starts, bound, meter).await?),
        _ => None,
    };
    let mut labels = Vec::new();
    meter.memory.reserve(&mut labels, ids.len())?;
    labels.extend(ids.iter().map(|&id| Label {
        cost: search.cost(id).unwrap_or_default(),
        start: origins.as_ref().map(|origins| origins.get(id) as usize - 1),
    }));
    Ok((space.select(&ids, &meter.memory)?, labels))
}

/// For each state, one more than the place of the first start from which best moves lead to it.
async fn origins(
    space: &mut Space<'_>,
    search: &BestFirst,
    starts: &[Id],
    bound: Cost,
    meter: &mut Meter<'_>,
) -> Result<Column, Error> {
    let (mut origins, measure) = (Column::holding(starts.len() as u64), space.abilities().measure);
    origins.cover(space.bound(), &meter.memory)?;
    let (mut open, mut edges) = (Vec::new(), Edges::new());
    for (&start, origin) in starts.iter().zip(1..) {
        if origins.get(start) == 0 {
            origins.set(start, origin, &meter.memory)?;
            open.push(start);
        }
        while !open.is_empty() {
            meter.pause().await?;
            let batch = open.split_off(open.len().saturating_sub(BATCH));
            space.expand(Direction::Forward, &batch, &mut edges, meter)?;
            for edge in edges.iter().flatten() {
                let before = search.cost(batch[edge.from as usize]);
                let cost = before.and_then(|before| measure.extend(before, edge.cost));
                let is_best = cost.is_some_and(|it| it <= bound) && cost == search.cost(edge.to);
                if is_best && origins.get(edge.to) == 0 {
                    origins.set(edge.to, origin, &meter.memory)?;
                    meter.memory.push(&mut open, edge.to)?;
                }
            }
        }
    }
    Ok(origins)
}

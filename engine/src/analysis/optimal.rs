//! All the shortest solutions at once.
//!
//! A move is tight if it costs just the difference between its ends' distances from the starts.
//! Shortest solutions are the paths of tight moves to the nearest goals, so they are found by
//! walking those moves backwards and counting in topological order. States left over lie on a cycle
//! of free moves.

use std::fmt;

use num_bigint::BigUint;

use crate::limits::Meter;
use crate::solvers::BestFirst;
use crate::space::{Direction, Edges, Graph, Space, Subject, View};
use crate::store::{Bits, Column, Id, Selection};
use crate::{Cost, Error, Problem, Search, Solver};

/// What all the shortest solutions have in common. A solution ends at the first goal that it meets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimal<S> {
    /// Their cost, or `None` if there are none.
    pub cost: Option<Cost>,
    /// How many there are. Two moves between the same states make two solutions.
    pub ways: Ways,
    /// The states that lie on any of them.
    pub states: Vec<S>,
    /// The places in `states` of those that lie on all of them.
    pub unavoidable: Vec<usize>,
}

/// A number of solutions, of any size. It displays in decimal, or as `unbounded`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ways(Option<BigUint>);

impl Ways {
    /// Whether a cycle of free moves makes them endless.
    pub fn is_unbounded(&self) -> bool {
        self.0.is_none()
    }

    /// The number, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.0.as_ref()?.try_into().ok()
    }
}

impl fmt::Display for Ways {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(count) => count.fmt(f),
            None => f.pad("unbounded"),
        }
    }
}

impl Search {
    /// Counts the shortest solutions exactly, and lists the states on them. It expands twice every
    /// state that is no farther than the nearest goal.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and [`Error::Stopped`] at a limit.
    pub fn optimal<P: Problem>(&self, problem: &P) -> Result<Optimal<P::State>, Error> {
        let view = View::new(problem, false);
        let (Optimal { cost, ways, unavoidable, .. }, states) = self.shortest(&view.subject())?;
        self.check_room((states.ids.len() * size_of::<P::State>()) as u64)?;
        Ok(Optimal { cost, ways, states: view.list(states.batch()), unavoidable })
    }

    fn shortest(&self, subject: &Subject<'_>) -> Result<(Optimal<Id>, Selection), Error> {
        let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
            let optimal = shortest(space, meter).await?;
            Ok(space.select(&optimal.states, &meter.memory).map(|states| (optimal, states))?)
        };
        Ok(self.analyse(subject, Solver::Dijkstra, work)?.0)
    }
}

/// The tight moves into each state, as linked lists.
#[derive(Default)]
struct Tight {
    /// One more than the place of each state's first link, or 0.
    heads: Column,
    /// The state that a move leaves, and the next link.
    links: Vec<(Id, u64)>,
}

impl Tight {
    fn parents(&self, id: Id) -> impl Iterator<Item = Id> {
        let link = |at: u64| at.checked_sub(1).map(|at| self.links[at as usize]);
        std::iter::successors(link(self.heads.get(id)), move |&(_, next)| link(next)).map(|l| l.0)
    }
}

async fn shortest(space: &mut Space<'_>, meter: &mut Meter<'_>) -> Result<Optimal<Id>, Error> {
    let mut starts = space.seeds(Direction::Forward, meter)?;
    let mut search = BestFirst::new(space, Direction::Forward, &starts, false, meter)?;
    let (mut batch, mut inner, mut goals, mut cost) = (Vec::new(), Vec::new(), Vec::new(), None);
    while let Some(key) =
        search.pop(&mut batch, meter)?.filter(|&key| cost.is_none_or(|c| key == c))
    {
        meter.prove(key)?;
        meter.memory.reserve(&mut goals, batch.len())?;
        goals.extend(batch.extract_if(.., |&mut id| space.is_goal(id)));
        cost = (!goals.is_empty()).then_some(key);
        meter.memory.reserve(&mut inner, batch.len())?;
        inner.extend(&batch);
        meter.pause().await?;
        search.relax(space, &batch, meter)?;
    }
    if cost.is_none() {
        let (states, unavoidable) = Default::default();
        let none = Optimal { cost, ways: Ways(Some(BigUint::ZERO)), states, unavoidable };
        return if search.overflowed() { Err(Error::Overflow) } else { Ok(none) };
    }
    let (mut tight, mut edges) = (Tight::default(), Edges::new());
    tight.heads.cover(space.bound(), &meter.memory)?;
    for batch in inner.chunks(1024) {
        meter.pause().await?;
        space.expand(Direction::Forward, batch, &mut edges, meter)?;
        for edge in edges.iter().flatten() {
            let from = batch[edge.from as usize];
            let reached = search.cost(from).and_then(|so_far| so_far.checked_add(edge.cost));
            if reached.is_some() && reached <= cost && reached == search.cost(edge.to) {
                meter.memory.push(&mut tight.links, (from, tight.heads.get(edge.to)))?;
                tight.heads.set(edge.to, tight.links.len() as u64, &meter.memory)?;
            }
        }
    }
    meter.memory.free(inner);
    starts.sort_unstable();
    let mut narrows = narrows(&tight, &starts, &goals, meter)?;
    narrows.sort_unstable();
    let (states, ways) = count(&tight, &starts, goals, meter)?;
    let is_narrow = |&place: &usize| narrows.binary_search(&states[place]).is_ok();
    let unavoidable = (0..states.len()).filter(is_narrow).collect();
    Ok(Optimal { cost, ways, states, unavoidable })
}

/// The states that every path of tight moves from `starts` to `goals` goes through. They lie on any
/// one such path, and are those of it that no detour from nearer its goal gets past.
fn narrows(
    tight: &Tight,
    starts: &[Id],
    goals: &[Id],
    meter: &mut Meter<'_>,
) -> Result<Vec<Id>, Error> {
    const SEEN: u64 = 1;
    let (path, is_start) =
        (any_path(tight, starts, goals[0], meter)?, |id| starts.binary_search(&id).is_ok());
    // For the states of the path, 2 more than their places.
    let mut marks = Column::default();
    marks.cover(tight.heads.len(), &meter.memory)?;
    path.iter().zip(2..).try_for_each(|(&id, mark)| marks.set(id, mark, &meter.memory))?;
    let (mut open, mut farthest, mut narrows) = (goals.to_vec(), 0, Vec::new());
    for (&id, mark) in path.iter().zip(2..) {
        while let Some(other) = open.pop() {
            meter.tick()?;
            farthest = farthest.max(marks.get(other));
            if marks.get(other) == 0 {
                marks.set(other, SEEN, &meter.memory)?;
                farthest = if is_start(other) { u64::MAX } else { farthest };
                tight.parents(other).try_for_each(|it| meter.memory.push(&mut open, it))?;
            }
        }
        if farthest == mark {
            meter.memory.push(&mut narrows, id)?;
        }
        tight.parents(id).try_for_each(|parent| meter.memory.push(&mut open, parent))?;
    }
    Ok(narrows)
}

/// Tight moves backwards from a goal to the first start that they meet, through no state twice.
fn any_path(
    tight: &Tight,
    starts: &[Id],
    goal: Id,
    meter: &mut Meter<'_>,
) -> Result<Vec<Id>, Error> {
    let (mut seen, mut path) = (Bits::default(), vec![(goal, tight.parents(goal))]);
    seen.cover(tight.heads.len(), &meter.memory)?;
    seen.replace(goal, true);
    while let Some((_, parents)) = path.last_mut().filter(|it| starts.binary_search(&it.0).is_err())
    {
        meter.tick()?;
        match parents.find(|&parent| !seen.replace(parent, true)) {
            Some(parent) => meter.memory.push(&mut path, (parent, tight.parents(parent)))?,
            None => drop(path.pop()),
        }
    }
    Ok(path.into_iter().map(|(id, _)| id).collect())
}

/// The states from which tight moves lead to `goals`, and the number of such paths from `starts`.
fn count(
    tight: &Tight,
    starts: &[Id],
    goals: Vec<Id>,
    meter: &mut Meter<'_>,
) -> Result<(Vec<Id>, Ways), Error> {
    let (mut states, mut onward) = (goals.clone(), Column::default());
    onward.cover(tight.heads.len(), &meter.memory)?;
    let mut at = 0;
    while let Some(&id) = states.get(at) {
        meter.tick()?;
        for parent in tight.parents(id) {
            if onward.get(parent) == 0 {
                meter.memory.push(&mut states, parent)?;
            }
            onward.set(parent, onward.get(parent) + 1, &meter.memory)?;
        }
        at += 1;
    }
    // Only the states between the counted and the uncounted hold a number.
    let mut partial: foldhash::HashMap<Id, BigUint> = foldhash::HashMap::default();
    let mut ready: std::collections::VecDeque<_> =
        goals.into_iter().map(|goal| (goal, BigUint::from(1u8))).collect();
    let (mut total, mut counted) = (BigUint::ZERO, 0);
    while let Some((id, ways)) = ready.pop_front() {
        meter.tick()?;
        counted += 1;
        for parent in tight.parents(id) {
            let sum = partial.remove(&parent).unwrap_or_default() + &ways;
            onward.set(parent, onward.get(parent) - 1, &meter.memory)?;
            match onward.get(parent) {
                0 => ready.push_back((parent, sum)),
                _ => drop(partial.insert(parent, sum)),
            }
        }
        if starts.binary_search(&id).is_ok() {
            total += ways;
        }
    }
    let ways = Ways((counted == states.len()).then_some(total));
    Ok((states, ways))
}

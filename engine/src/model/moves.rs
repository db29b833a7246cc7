use std::borrow::BorrowMut;
use std::fmt::Display;
use std::mem::needs_drop;
use std::ops::RangeInclusive;

use super::{Cost, Problem, Reversible, Scoring, State};
use crate::Error;
use crate::amounts::toll;

mod sealed {
    pub trait Sealed {}
}

/// Receives the moves from one state. Only the engine implements it.
pub trait Moves<S, M>: sealed::Sealed {
    /// Adds a move to `next`.
    fn push(&mut self, mv: M, cost: Cost, next: S);

    /// Adds a move to the state that `edit` makes of a copy of the current one. The copy is
    /// recycled, so a state that owns heap memory costs no allocation.
    fn push_with(&mut self, mv: M, cost: Cost, edit: impl FnOnce(&mut S));

    /// Ends the search with an [`Error::Model`].
    fn fail(&mut self, reason: impl Display);
}

/// The moves from a state, each with its cost and the next state, in the problem's order. It serves
/// tests of a model, and problems that wrap another.
///
/// ```
/// use statewave::{closures, list_moves};
///
/// let problem = closures::problem([1], 1..=3, |&n| [(n + 1, 1), (n * 2, 3)], |&n| n == 100);
/// assert_eq!(list_moves(&problem, &5)?, [(0, 1, 6), (1, 3, 10)]);
/// # Ok::<(), statewave::Error>(())
/// ```
///
/// # Errors
/// If the problem [fails](Moves::fail), or a move is outside its [costs](Problem::costs).
#[expect(clippy::type_complexity, reason = "the documentation should show the tuple")]
pub fn list_moves<P: Problem>(
    problem: &P,
    state: &P::State,
) -> Result<Vec<(P::Move, Cost, P::State)>, Error> {
    let mut moves = Vec::new();
    visit_moves(problem, state, &mut |mv, cost, next| moves.push((mv, cost, next.clone())))?;
    Ok(moves)
}

/// As [`list_moves`], without the list: `visit` gets each move, its cost and the next state.
///
/// # Errors
/// As [`list_moves`].
#[inline]
#[expect(clippy::type_complexity, reason = "the documentation should show the closure")]
pub fn visit_moves<P: Problem>(
    problem: &P,
    state: &P::State,
    visit: &mut dyn FnMut(P::Move, Cost, &P::State),
) -> Result<(), Error> {
    let mut generator = Generator::new(problem);
    let receiver = &mut |mv, cost, next: &mut P::State| visit(mv, cost, next);
    // Not through the generator's own method, which puts tolls in the place of costs.
    problem.successors(state, &mut generator.sink(state, receiver));
    generator.check()
}

/// The engine's end of [`Moves`]. A trait rather than a closure, so that it can insist on being
/// inlined into the puzzle's move generator.
pub(crate) trait Receiver<S, M> {
    /// Takes a move. `next` may be changed or swapped for another state.
    fn receive(&mut self, mv: M, cost: Cost, next: &mut S);
}

impl<S, M, F: FnMut(M, Cost, &mut S) + ?Sized> Receiver<S, M> for F {
    #[inline(always)]
    fn receive(&mut self, mv: M, cost: Cost, next: &mut S) {
        self(mv, cost, next);
    }
}

/// Hands on each move of a scored problem with the [`toll`] of its gain in place of its cost.
struct Scorer<'a, S, G, R: ?Sized> {
    scoring: Option<G>,
    from: &'a S,
    receiver: &'a mut R,
}

impl<S, M, G: Scoring<S, M>, R: Receiver<S, M> + ?Sized> Receiver<S, M> for Scorer<'_, S, G, R> {
    #[inline(always)]
    fn receive(&mut self, mv: M, mut cost: Cost, next: &mut S) {
        if let Some(scoring) = &self.scoring {
            cost = toll(scoring.gain(self.from, &mv, next));
        }
        self.receiver.receive(mv, cost, next);
    }
}

type VisitMove<'a, S, M> = &'a mut dyn FnMut(M, Cost, &mut S);
type Listed<P> = (<P as Problem>::Move, Cost, <P as Problem>::State);

/// What a [`Generator`] changes as it works.
pub(crate) struct Workbench<S> {
    /// The state that [`Moves::push_with`] recycles.
    spare: Option<S>,
    failure: Option<String>,
}

impl<S> Default for Workbench<S> {
    fn default() -> Self {
        Self { spare: None, failure: None }
    }
}

/// Calls a problem's move generators, and holds their moves to its declared costs.
///
/// Costs play no part in a scored problem, so there the cost of each move is the [`toll`] of its gain.
pub(crate) struct Generator<'p, P: Problem, W = Workbench<<P as Problem>::State>> {
    problem: &'p P,
    least: Cost,
    spread: Cost,
    bench: W,
}

impl<'p, P: Problem> Generator<'p, P> {
    pub fn new(problem: &'p P) -> Self {
        Self::at(problem, Workbench::default())
    }

    /// The range of what it gives as costs.
    #[inline(always)]
    pub fn costs(problem: &P) -> RangeInclusive<Cost> {
        if problem.as_scoring().is_some() { 0..=Cost::MAX } else { problem.costs() }
    }

    /// One that lets moves of any cost through.
    pub fn lenient(problem: &'p P) -> Self {
        Self { least: 0, spread: Cost::MAX, ..Self::new(problem) }
    }
}

impl<'p, P: Problem, W: BorrowMut<Workbench<P::State>>> Generator<'p, P, W> {
    /// A hot loop lends it the workbench. Nothing then takes the generator's own address, so the
    /// test of each move's cost is made against constants, or not at all.
    #[inline(always)]
    pub fn at(problem: &'p P, bench: W) -> Self {
        let (least, most) = Generator::costs(problem).into_inner();
        Self { problem, least, spread: most.saturating_sub(least), bench }
    }

    #[inline(always)]
    pub fn successors<R>(&mut self, from: &P::State, receiver: &mut R)
    where
        R: Receiver<P::State, P::Move> + ?Sized,
    {
        let mut scorer = Scorer { scoring: self.problem.as_scoring(), from, receiver };
        self.problem.successors(from, &mut self.sink(from, &mut scorer));
    }

    /// Gives nothing unless the problem is reversible.
    #[inline(always)]
    pub fn predecessors<R>(&mut self, from: &P::State, receiver: &mut R)
    where
        R: Receiver<P::State, ()> + ?Sized,
    {
        if let Some(reversible) = self.problem.as_reversible() {
            reversible.predecessors(from, &mut self.sink(from, receiver));
        }
    }

    /// The moves from a state as a list, for code that is in no hurry.
    pub fn list(&mut self, from: &P::State) -> Result<Vec<Listed<P>>, Error> {
        let mut moves = Vec::new();
        self.visit(from, &mut |mv, cost, next| moves.push((mv, cost, next.clone())));
        self.check().map(|()| moves)
    }

    /// As [`successors`](Self::successors), with one copy of the problem's code for all callers.
    #[inline(never)]
    pub fn visit(&mut self, from: &P::State, visit: VisitMove<'_, P::State, P::Move>) {
        self.successors(from, visit);
    }

    /// Reports the first bad move since the last call.
    #[inline(always)]
    pub fn check(&mut self) -> Result<(), Error> {
        let failure = &mut self.bench.borrow_mut().failure;
        if failure.is_none() {
            return Ok(());
        }
        let failure = Error::Model(failure.take().unwrap_or_default());
        Err(self.problem.fault().unwrap_or(failure))
    }

    #[inline(always)]
    fn sink<'a, R: ?Sized>(
        &'a mut self,
        from: &'a P::State,
        receiver: &'a mut R,
    ) -> Sink<'a, P::State, R> {
        let Workbench { spare, failure } = self.bench.borrow_mut();
        Sink { from, receiver, least: self.least, spread: self.spread, spare, failure }
    }
}

struct Sink<'a, S, R: ?Sized> {
    from: &'a S,
    receiver: &'a mut R,
    least: Cost,
    spread: Cost,
    spare: &'a mut Option<S>,
    failure: &'a mut Option<String>,
}

impl<S, R: ?Sized> Sink<'_, S, R> {
    #[inline(always)]
    fn allows(&mut self, cost: Cost) -> bool {
        let allowed = cost.wrapping_sub(self.least) <= self.spread;
        if !allowed {
            reject_cost(self.failure, cost, self.least, self.least + self.spread);
        }
        allowed
    }
}

#[cold]
fn reject(failure: &mut Option<String>, reason: &dyn Display) {
    failure.get_or_insert_with(|| reason.to_string());
}

#[cold]
fn reject_cost(failure: &mut Option<String>, cost: Cost, least: Cost, most: Cost) {
    let reason = format_args!(
        "a move costs {cost}, but `Problem::costs` promises {least}..={most}; declare the true \
         range, and `auto` will choose a solver that fits, such as `dijkstra`"
    );
    reject(failure, &reason);
}

impl<S, R: ?Sized> sealed::Sealed for Sink<'_, S, R> {}

impl<S: State, M, R: Receiver<S, M> + ?Sized> Moves<S, M> for Sink<'_, S, R> {
    #[inline(always)]
    fn push(&mut self, mv: M, cost: Cost, mut next: S) {
        if self.allows(cost) {
            self.receiver.receive(mv, cost, &mut next);
        }
    }

    #[inline(always)]
    fn push_with(&mut self, mv: M, cost: Cost, edit: impl FnOnce(&mut S)) {
        if !needs_drop::<S>() {
            let mut next = self.from.clone();
            edit(&mut next);
            self.push(mv, cost, next);
        } else if self.allows(cost) {
            let next = self.spare.get_or_insert_with(|| self.from.clone());
            next.clone_from(self.from);
            edit(next);
            self.receiver.receive(mv, cost, next);
        }
    }

    #[inline(always)]
    fn fail(&mut self, reason: impl Display) {
        reject(self.failure, &reason);
    }
}

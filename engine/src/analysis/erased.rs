//! A problem without its types, so that code which is in no hurry is compiled once for all of them.
//!
//! Every state and move is an allocation and every call is indirect, so only play by hand searches on
//! it. A new method of [`Problem`] or of an ability must be passed on here, or neither that nor the
//! audit will see it.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::amounts::gain_of;
use crate::model::Generator;
use crate::scene::{Board, Picture, Piece};
use crate::space::View;
use crate::{
    Cost, Dense, Dominance, Error, Gain, Game, Heuristic, Lattice, Measure, Moves, Outcome, Packed,
    Player, Problem, RankMoves, Reversible, Scoring, Search, State, Symmetry, Table,
};

/// What [`State`] asks for, as an object.
pub(super) trait StateObject: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<S: State> StateObject for S {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

/// A state of any problem.
#[derive(Clone, Debug)]
pub(super) struct AnyState(Arc<dyn StateObject>);

impl AnyState {
    fn new<S: State>(state: S) -> Self {
        Self(Arc::new(state))
    }

    fn get<S: State>(&self) -> &S {
        (&*self.0 as &dyn Any).downcast_ref().expect("a problem is given only its own states")
    }

    fn edit<S: State>(&mut self, edit: impl FnOnce(&mut S)) {
        let mut state = self.get::<S>().clone();
        edit(&mut state);
        *self = Self::new(state);
    }
}

impl PartialEq for AnyState {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl Eq for AnyState {}

impl Hash for AnyState {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (*self.0).feed(hasher);
    }
}

/// A move of any problem.
#[derive(Clone, Debug)]
pub(super) struct AnyMove {
    real: Arc<dyn Any + Send + Sync>,
    /// As a [`Generator`] gives it, which for a scored problem is the toll of its gain.
    cost: Cost,
}

/// The [`Table`] of any problem.
pub(super) type AnyTable = Box<dyn Any + Send + Sync>;
type AnyStates<'a> = Box<dyn Iterator<Item = AnyState> + 'a>;
type VisitNeighbour<'a, M> = &'a mut dyn FnMut(M, Cost, AnyState);

/// A problem and its abilities, as an object. The methods of an ability that it lacks are not called.
pub(super) trait ProblemObject: Send + Sync {
    fn erased(&self) -> AnyProblem<'_>;
    fn starts(&self) -> AnyStates<'_>;
    fn is_goal(&self, state: &AnyState) -> bool;
    fn successors(&self, state: &AnyState, visit: VisitNeighbour<'_, AnyMove>)
    -> Result<(), Error>;
    fn label(&self, from: &AnyState, mv: &AnyMove) -> String;
    fn describe(&self, state: &AnyState) -> String;
    fn fault(&self) -> Option<Error>;
    fn rank(&self, state: &AnyState) -> Option<u64>;
    fn unrank(&self, rank: u64) -> Option<AnyState>;
    fn pack(&self, state: &AnyState, bytes: &mut [u8]);
    fn unpack(&self, bytes: &[u8], state: &mut AnyState);
    /// Stops as soon as `visit` returns false.
    fn goals(&self, visit: &mut dyn FnMut(AnyState) -> bool);
    fn predecessors(&self, state: &AnyState, visit: VisitNeighbour<'_, ()>) -> Result<(), Error>;
    fn estimate(&self, state: &AnyState) -> Option<Cost>;
    fn update(&self, from: &AnyState, estimate: Cost, next: &AnyState) -> Option<Cost>;
    fn canonicalize(&self, state: &mut AnyState);
    fn outcome(&self, goal: &AnyState) -> Option<Outcome>;
    fn turn(&self, state: &AnyState) -> Option<Player>;
    fn images(&self, state: &AnyState) -> Vec<AnyState>;
    fn worth(&self, goal: &AnyState) -> Gain;
    fn split(&self, state: &mut AnyState, amounts: &mut [i64]);
    fn board(&self) -> Option<Board>;
    fn pieces(&self, state: &AnyState) -> Option<Vec<Piece>>;
    fn focus(&self, state: &AnyState) -> Option<(usize, usize)>;
    fn solve(&self, search: &Search) -> Result<Vec<AnyState>, Error>;
    fn table(&self, search: &Search) -> Option<AnyTable>;
    fn distance(&self, table: &AnyTable, state: &AnyState) -> Option<Option<Cost>>;
    fn value(&self, table: &AnyTable, state: &AnyState) -> Option<Outcome>;
}

impl<P: Problem> ProblemObject for P {
    fn erased(&self) -> AnyProblem<'_> {
        AnyProblem::new(self)
    }

    fn starts(&self) -> AnyStates<'_> {
        Box::new(Problem::starts(self).into_iter().map(AnyState::new))
    }

    fn is_goal(&self, state: &AnyState) -> bool {
        Problem::is_goal(self, state.get())
    }

    fn successors(
        &self,
        state: &AnyState,
        visit: VisitNeighbour<'_, AnyMove>,
    ) -> Result<(), Error> {
        for (mv, cost, next) in Generator::lenient(self).list(state.get())? {
            visit(AnyMove { real: Arc::new(mv), cost }, cost, AnyState::new(next));
        }
        Ok(())
    }

    fn label(&self, from: &AnyState, mv: &AnyMove) -> String {
        mv.real.downcast_ref().map_or_else(String::new, |mv| Problem::label(self, from.get(), mv))
    }

    fn describe(&self, state: &AnyState) -> String {
        Problem::describe(self, state.get())
    }

    fn fault(&self) -> Option<Error> {
        Problem::fault(self)
    }

    fn rank(&self, state: &AnyState) -> Option<u64> {
        Some(self.as_dense()?.rank(state.get()))
    }

    fn unrank(&self, rank: u64) -> Option<AnyState> {
        Some(AnyState::new(self.as_dense()?.unrank(rank)))
    }

    fn pack(&self, state: &AnyState, bytes: &mut [u8]) {
        if let Some(packed) = self.as_packed() {
            packed.pack(state.get(), bytes);
        }
    }

    fn unpack(&self, bytes: &[u8], state: &mut AnyState) {
        if let Some(packed) = self.as_packed() {
            state.edit(|state| packed.unpack(bytes, state));
        }
    }

    fn goals(&self, visit: &mut dyn FnMut(AnyState) -> bool) {
        if let Some(reversible) = self.as_reversible() {
            reversible.goals().into_iter().all(|goal| visit(AnyState::new(goal)));
        }
    }

    fn predecessors(&self, state: &AnyState, visit: VisitNeighbour<'_, ()>) -> Result<(), Error> {
        let mut generator = Generator::lenient(self);
        generator.predecessors(state.get(), &mut |(), cost, earlier: &mut P::State| {
            visit((), cost, AnyState::new(earlier.clone()));
        });
        generator.check()
    }

    fn estimate(&self, state: &AnyState) -> Option<Cost> {
        self.as_heuristic()?.estimate(state.get())
    }

    fn update(&self, from: &AnyState, estimate: Cost, next: &AnyState) -> Option<Cost> {
        self.as_heuristic()?.update(from.get(), estimate, next.get())
    }

    fn canonicalize(&self, state: &mut AnyState) {
        if let Some(symmetry) = self.as_symmetry() {
            state.edit(|state| symmetry.canonicalize(state));
        }
    }

    fn outcome(&self, goal: &AnyState) -> Option<Outcome> {
        Some(self.as_game()?.outcome(goal.get()))
    }

    fn turn(&self, state: &AnyState) -> Option<Player> {
        self.as_game()?.turn(state.get())
    }

    fn images(&self, state: &AnyState) -> Vec<AnyState> {
        let images = self.as_game().map(|game| game.images(state.get()));
        images.into_iter().flatten().map(AnyState::new).collect()
    }

    fn worth(&self, goal: &AnyState) -> Gain {
        self.as_scoring().map_or(0, |scoring| scoring.worth(goal.get()))
    }

    fn split(&self, state: &mut AnyState, amounts: &mut [i64]) {
        if let Some(dominance) = self.as_dominance() {
            state.edit(|state| dominance.split(state, amounts));
        }
    }

    fn board(&self) -> Option<Board> {
        Some(self.as_picture()?.board())
    }

    fn pieces(&self, state: &AnyState) -> Option<Vec<Piece>> {
        Some(self.as_picture()?.pieces(state.get()))
    }

    fn focus(&self, state: &AnyState) -> Option<(usize, usize)> {
        self.as_picture()?.focus(state.get())
    }

    fn table(&self, search: &Search) -> Option<AnyTable> {
        Some(Box::new(search.table(self).ok()?))
    }

    fn distance(&self, table: &AnyTable, state: &AnyState) -> Option<Option<Cost>> {
        table.downcast_ref::<Table<P::State>>()?.distance(self, state.get()).ok()
    }

    fn value(&self, table: &AnyTable, state: &AnyState) -> Option<Outcome> {
        table.downcast_ref::<Table<P::State>>()?.outcome(self, state.get()).ok()
    }

    fn solve(&self, search: &Search) -> Result<Vec<AnyState>, Error> {
        let mut states = Vec::new();
        for state in search.solve(self)?.into_solution()?.map_or_else(Vec::new, |s| s.states) {
            states.push(AnyState::new(state));
        }
        Ok(states)
    }
}

/// Any problem, as a [`Problem`] of one type.
#[derive(Clone)]
pub(super) struct AnyProblem<'p> {
    object: &'p dyn ProblemObject,
    /// In place of the problem's own starts.
    start: Option<AnyState>,
    costs: RangeInclusive<Cost>,
    measure: Measure,
    places: u32,
    /// Its odds are not passed on: every outcome is just a move here.
    pub has_chance: bool,
    is_undoable: bool,
    bound: Option<u64>,
    lattice: Option<&'p dyn Lattice>,
    rank_moves: Option<&'p dyn RankMoves>,
    width: Option<usize>,
    /// With a symmetry: whether it is required.
    symmetry: Option<bool>,
    is_reversible: bool,
    has_heuristic: bool,
    is_game: bool,
    is_scored: bool,
    has_picture: bool,
    resources: Option<usize>,
}

impl<'p> AnyProblem<'p> {
    pub fn new<P: Problem>(problem: &'p P) -> Self {
        Self {
            object: problem,
            start: None,
            costs: problem.costs(),
            measure: problem.measure(),
            places: problem.places(),
            has_chance: problem.as_chance().is_some(),
            is_undoable: problem.is_undoable(),
            bound: problem.as_dense().map(|dense| dense.bound()),
            lattice: problem.as_lattice(),
            rank_moves: problem.as_rank_moves(),
            width: problem.as_packed().map(|packed| packed.width()),
            symmetry: problem.as_symmetry().map(|symmetry| symmetry.is_required()),
            is_reversible: problem.as_reversible().is_some(),
            has_heuristic: View::new(problem, false).abilities().heuristic,
            is_game: problem.as_game().is_some(),
            is_scored: problem.as_scoring().is_some(),
            has_picture: problem.as_picture().is_some(),
            resources: problem.as_dominance().map(|dominance| dominance.resources()),
        }
    }

    pub fn starting_from(self, start: AnyState) -> Self {
        Self { start: Some(start), ..self }
    }

    /// The states of a solution, or none. The search runs on the real problem, at its full speed.
    pub fn solution(&self, search: &Search) -> Result<Vec<AnyState>, Error> {
        self.object.solve(search)
    }

    /// Gives `visit` the goals that a reversible problem lists, until it returns false. They are
    /// borrowed from the ability, so no iterator over them can be boxed.
    pub fn each_goal(&self, mut visit: impl FnMut(AnyState) -> bool) {
        self.object.goals(&mut visit);
    }
}

/// Any other error is the problem's fault, which the engine asks for by itself.
fn pass_on<M>(result: Result<(), Error>, out: &mut impl Moves<AnyState, M>) {
    match result {
        Ok(()) => {}
        Err(Error::Model(reason)) => out.fail(reason),
        Err(error) => out.fail(error),
    }
}

impl Problem for AnyProblem<'_> {
    type State = AnyState;
    type Move = AnyMove;

    fn starts(&self) -> impl IntoIterator<Item = AnyState> {
        let own = self.start.is_none().then(|| self.object.starts());
        self.start.clone().into_iter().chain(own.into_iter().flatten())
    }

    fn is_goal(&self, state: &AnyState) -> bool {
        self.object.is_goal(state)
    }

    fn successors(&self, state: &AnyState, out: &mut impl Moves<AnyState, AnyMove>) {
        pass_on(self.object.successors(state, &mut |mv, cost, next| out.push(mv, cost, next)), out);
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.costs.clone()
    }

    fn measure(&self) -> Measure {
        self.measure
    }

    fn places(&self) -> u32 {
        self.places
    }

    fn is_undoable(&self) -> bool {
        self.is_undoable
    }

    fn label(&self, from: &AnyState, mv: &AnyMove) -> String {
        self.object.label(from, mv)
    }

    fn describe(&self, state: &AnyState) -> String {
        self.object.describe(state)
    }

    fn fault(&self) -> Option<Error> {
        self.object.fault()
    }

    fn as_dense(&self) -> Option<impl Dense<AnyState>> {
        self.bound.map(|_| self)
    }

    fn as_lattice(&self) -> Option<&dyn Lattice> {
        self.lattice
    }

    fn as_rank_moves(&self) -> Option<&dyn RankMoves> {
        self.rank_moves
    }

    fn as_packed(&self) -> Option<impl Packed<AnyState>> {
        self.width.map(|_| self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<AnyState>> {
        self.is_reversible.then_some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<AnyState>> {
        self.has_heuristic.then_some(self)
    }

    fn as_symmetry(&self) -> Option<impl Symmetry<AnyState>> {
        self.symmetry.map(|_| self)
    }

    fn as_game(&self) -> Option<impl Game<AnyState>> {
        self.is_game.then_some(self)
    }

    fn as_scoring(&self) -> Option<impl Scoring<AnyState, AnyMove>> {
        self.is_scored.then_some(self)
    }

    fn as_dominance(&self) -> Option<impl Dominance<AnyState>> {
        self.resources.map(|_| self)
    }

    fn as_picture(&self) -> Option<impl Picture<AnyState>> {
        self.has_picture.then_some(self)
    }
}

const HANDED_OUT: &str = "an ability is handed out only if the real problem has it";

impl Dense<AnyState> for AnyProblem<'_> {
    fn bound(&self) -> u64 {
        self.bound.expect(HANDED_OUT)
    }

    fn rank(&self, state: &AnyState) -> u64 {
        self.object.rank(state).expect(HANDED_OUT)
    }

    fn unrank(&self, rank: u64) -> AnyState {
        self.object.unrank(rank).expect(HANDED_OUT)
    }
}

impl Packed<AnyState> for AnyProblem<'_> {
    fn width(&self) -> usize {
        self.width.expect(HANDED_OUT)
    }

    fn pack(&self, state: &AnyState, bytes: &mut [u8]) {
        self.object.pack(state, bytes);
    }

    fn unpack(&self, bytes: &[u8], state: &mut AnyState) {
        self.object.unpack(bytes, state);
    }
}

impl Reversible<AnyState> for AnyProblem<'_> {
    /// All of them at once: where they may be many, use [`each_goal`](Self::each_goal).
    fn goals(&self) -> impl IntoIterator<Item = AnyState> {
        let mut goals = Vec::new();
        self.each_goal(|goal| {
            goals.push(goal);
            true
        });
        goals
    }

    fn predecessors(&self, state: &AnyState, out: &mut impl Moves<AnyState, ()>) {
        let result = self.object.predecessors(state, &mut |(), cost, s| out.push((), cost, s));
        pass_on(result, out);
    }
}

impl Heuristic<AnyState> for AnyProblem<'_> {
    fn estimate(&self, state: &AnyState) -> Option<Cost> {
        self.object.estimate(state)
    }

    fn update(&self, from: &AnyState, estimate: Cost, next: &AnyState) -> Option<Cost> {
        self.object.update(from, estimate, next)
    }
}

impl Symmetry<AnyState> for AnyProblem<'_> {
    fn canonicalize(&self, state: &mut AnyState) {
        self.object.canonicalize(state);
    }

    fn is_required(&self) -> bool {
        self.symmetry == Some(true)
    }
}

impl Game<AnyState> for AnyProblem<'_> {
    fn outcome(&self, goal: &AnyState) -> Outcome {
        self.object.outcome(goal).expect(HANDED_OUT)
    }

    fn turn(&self, state: &AnyState) -> Option<Player> {
        self.object.turn(state)
    }

    fn images(&self, state: &AnyState) -> Vec<AnyState> {
        self.object.images(state)
    }
}

impl Scoring<AnyState, AnyMove> for AnyProblem<'_> {
    fn gain(&self, _: &AnyState, mv: &AnyMove, _: &AnyState) -> Gain {
        gain_of(mv.cost)
    }

    fn worth(&self, goal: &AnyState) -> Gain {
        self.object.worth(goal)
    }
}

impl Picture<AnyState> for AnyProblem<'_> {
    fn board(&self) -> Board {
        self.object.board().expect(HANDED_OUT)
    }

    fn pieces(&self, state: &AnyState) -> Vec<Piece> {
        self.object.pieces(state).expect(HANDED_OUT)
    }

    fn focus(&self, state: &AnyState) -> Option<(usize, usize)> {
        self.object.focus(state)
    }
}

impl Dominance<AnyState> for AnyProblem<'_> {
    fn resources(&self) -> usize {
        self.resources.expect(HANDED_OUT)
    }

    fn split(&self, state: &mut AnyState, amounts: &mut [i64]) {
        self.object.split(state, amounts);
    }
}

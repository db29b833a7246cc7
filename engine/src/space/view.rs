use super::Direction;
use crate::model::Generator;
use crate::{
    Chance, Cost, Dense, Dominance, Error, Heuristic, Measure, Packed, Problem, Reversible,
    Symmetry,
};

/// What a problem offers to one search.
#[derive(Clone, Debug)]
pub(crate) struct Abilities {
    pub least_cost: Cost,
    pub most_cost: Cost,
    pub undoable: bool,
    /// The bound of the ranks.
    pub ranks: Option<u64>,
    /// The bytes of a packed state.
    pub width: Option<usize>,
    pub state_size: usize,
    pub state_owns_memory: bool,
    pub reversible: bool,
    pub heuristic: bool,
    pub game: bool,
    pub scored: bool,
    pub dominance: bool,
    pub measure: Measure,
    /// With chance, and only there, the precision that is asked for.
    pub precision: Option<f64>,
    /// Whether it has a heuristic, or a dominance, that is not known to keep its law.
    pub doubts_heuristic: bool,
    pub doubts_dominance: bool,
    /// Whether states are made canonical.
    #[cfg(any(feature = "cluster", feature = "files"))]
    pub symmetric: bool,
}

impl Abilities {
    /// Whether a state is quick to copy and to hash. One that can be packed seldom has much on the heap.
    pub fn has_light_states(&self) -> bool {
        self.state_size <= 32 && (!self.state_owns_memory || self.width.is_some())
    }

    pub fn has_chance(&self) -> bool {
        self.precision.is_some()
    }

    /// Keeps what is about the cheapest paths from a problem that has no such thing.
    pub fn check_paths(&self) -> Result<(), Error> {
        match (self.scored, self.has_chance()) {
            (_, true) => Err(not_least_costs("has chance")),
            (true, _) => Err(not_least_costs("has scores")),
            _ => Ok(()),
        }
    }

    /// As [`check_paths`](Self::check_paths), for what adds costs up.
    pub fn check_sums(&self) -> Result<(), Error> {
        self.check_paths()?;
        let is_sum = self.measure == Measure::Total;
        if is_sum { Ok(()) } else { Err(not_least_costs("does not add its costs up")) }
    }

    /// The cost of a move, if all cost the same.
    pub fn uniform_cost(&self) -> Option<Cost> {
        (self.least_cost == self.most_cost).then_some(self.least_cost)
    }
}

fn not_least_costs(why: &str) -> Error {
    Error::Unsupported(format!(
        "tables, distances and counts of best solutions are about least costs, but this problem {why}"
    ))
}

/// A rank that is not below its bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StrayRank {
    pub rank: u64,
    pub bound: u64,
}

impl StrayRank {
    #[inline(always)]
    pub fn check(rank: u64, bound: u64) -> Result<u64, Self> {
        if rank < bound { Ok(rank) } else { Err(Self { rank, bound }) }
    }
}

impl From<StrayRank> for Error {
    #[cold]
    fn from(StrayRank { rank, bound }: StrayRank) -> Self {
        Self::Model(format!("`Dense::rank` gave {rank}, but `Dense::bound` is {bound}"))
    }
}

/// A problem, with or without its symmetry.
pub(crate) struct View<'p, P> {
    pub problem: &'p P,
    pub symmetric: bool,
}

impl<P> Clone for View<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for View<'_, P> {}

impl<'p, P: Problem> View<'p, P> {
    pub fn new(problem: &'p P, symmetric: bool) -> Self {
        Self { problem, symmetric: symmetric && problem.as_symmetry().is_some() }
    }

    /// False at compile time for a problem with no symmetry.
    #[inline(always)]
    pub fn is_symmetric(self) -> bool {
        self.problem.as_symmetry().is_some() && self.symmetric
    }

    pub fn abilities(self) -> Abilities {
        let problem = self.problem;
        let whole = self.symmetric || !problem.as_symmetry().is_some_and(|s| s.is_required());
        let ranks = problem.as_dense().map(|dense| dense.bound()).filter(|_| whole);
        let rank_width = ranks.map(|bound| bound.max(1).ilog2() as usize / 8 + 1);
        let (measure, precision) =
            (problem.measure(), problem.as_chance().map(|it| it.precision()));
        let (least_cost, most_cost) = Generator::costs(problem).into_inner();
        Abilities {
            least_cost,
            most_cost: most_cost.max(least_cost),
            undoable: problem.is_undoable(),
            ranks,
            width: problem.as_packed().map(|packed| packed.width().max(1)).or(rank_width),
            state_size: size_of::<P::State>(),
            state_owns_memory: std::mem::needs_drop::<P::State>(),
            reversible: whole && problem.as_reversible().is_some(),
            heuristic: problem.as_heuristic().is_some()
                && measure == Measure::Total
                && precision.is_none(),
            measure,
            precision,
            game: problem.as_game().is_some(),
            scored: problem.as_scoring().is_some(),
            dominance: problem.as_dominance().is_some(),
            doubts_heuristic: problem.as_heuristic().is_some_and(|it| !it.is_proved()),
            doubts_dominance: problem.as_dominance().is_some_and(|it| !it.is_proved()),
            #[cfg(any(feature = "cluster", feature = "files"))]
            symmetric: self.symmetric,
        }
    }

    #[inline(always)]
    pub fn canonicalize(self, state: &mut P::State) {
        // The flag comes first: it is at hand, whereas the problem is a pointer away for each move.
        if self.symmetric
            && let Some(symmetry) = self.problem.as_symmetry()
        {
            symmetry.canonicalize(state);
        }
    }

    pub fn canonical(self, state: &P::State) -> P::State {
        let mut state = state.clone();
        self.canonicalize(&mut state);
        state
    }

    /// False, at compile time, for a problem that can never be on the packed store.
    #[inline(always)]
    pub fn may_pack(self) -> bool {
        self.problem.as_packed().is_some() || self.problem.as_dense().is_some()
    }

    /// Packs a state into zeroed bytes of the [width](Abilities::width), as its rank if need be.
    #[inline(always)]
    pub fn pack(self, state: &P::State, bytes: &mut [u8]) -> Result<(), StrayRank> {
        if let Some(packed) = self.problem.as_packed() {
            packed.pack(state, &mut bytes[..packed.width()]);
        } else if let Some(dense) = self.problem.as_dense() {
            let rank = StrayRank::check(dense.rank(state), dense.bound())?;
            bytes.iter_mut().zip(rank.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn unpack(self, bytes: &[u8], state: &mut P::State) {
        if let Some(packed) = self.problem.as_packed() {
            packed.unpack(&bytes[..packed.width()], state);
        } else if let Some(dense) = self.problem.as_dense() {
            *state = dense.unrank(bytes.iter().rfold(0, |rank, &byte| rank << 8 | u64::from(byte)));
        }
    }

    /// Calls `visit` on each start or goal, as it stands, until it fails.
    pub fn seeds<E>(
        self,
        direction: Direction,
        visit: &mut dyn FnMut(P::State) -> Result<(), E>,
    ) -> Result<(), E> {
        match (direction, self.problem.as_reversible()) {
            (Direction::Forward, _) => self.problem.starts().into_iter().try_for_each(visit),
            (Direction::Backward, Some(reversible)) => {
                reversible.goals().into_iter().try_for_each(visit)
            }
            (Direction::Backward, None) => Ok(()),
        }
    }
}

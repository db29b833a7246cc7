//! What a search that improves on its solutions has found, and what it has proved.

use crate::amounts::{gain_of, toll};
use crate::limits::Meter;
use crate::space::Space;
use crate::store::Id;
use crate::{Cost, Error, Gain, Limit, Score};

/// A cost or a score, on one scale where less is better and 0 is free to mean "unseen".
pub(crate) type Loss = u64;

/// No cost at all, or an unbounded score.
pub(crate) const LEAST: Loss = 1;

/// A score of 0.
const EVEN: Loss = 1 << 63;

/// What makes one solution better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    Cost,
    Score,
}

impl Objective {
    /// The loss of a path with no moves.
    pub fn start(self) -> Loss {
        match self {
            Self::Cost => LEAST,
            Self::Score => EVEN,
        }
    }

    /// The cost of a move that changes no loss.
    pub fn free(self) -> Cost {
        if self == Self::Score { toll(0) } else { 0 }
    }

    /// The loss after a move with this cost, which with scores is a [`toll`]. `None` on overflow.
    #[inline(always)]
    pub fn after(self, loss: Loss, cost: Cost) -> Option<Loss> {
        match self {
            Self::Cost => loss.checked_add(cost),
            Self::Score if loss == LEAST => Some(LEAST),
            Self::Score => loss.checked_sub_signed(gain_of(cost)).filter(|&loss| loss > LEAST),
        }
    }

    /// The loss if the rest of the way is just as the heuristic estimates.
    #[inline]
    pub fn with_estimate(self, loss: Loss, estimate: Cost) -> Loss {
        match self {
            Self::Cost => loss.saturating_add(estimate),
            Self::Score => loss.saturating_sub(estimate).max(LEAST),
        }
    }
}

fn score_of(loss: Loss) -> Score {
    match loss {
        LEAST => Score::Unbounded,
        _ => Score::Finite(gain_of(loss - 1)),
    }
}

pub(crate) fn loss_of(score: Gain) -> Result<Loss, Error> {
    Objective::Score.after(EVEN, toll(score)).ok_or(Error::Overflow)
}

/// The factor by which a solution may miss the optimum, rounded down to a binary fraction so that
/// its arithmetic is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Weight(u64);

impl Weight {
    pub const ONE: Self = Self(1 << 32);

    pub fn new(factor: f64) -> Result<Self, Error> {
        match factor {
            1.0..=f64::MAX => Ok(Self((factor * Self::ONE.0 as f64) as u64)),
            _ => Err(Error::input(format!("a weight is a number of at least 1, not {factor}"))),
        }
    }

    /// The product, rounded down.
    #[inline(always)]
    pub fn inflate(self, amount: u64) -> u64 {
        if self == Self::ONE {
            return amount;
        }
        std::hint::cold_path();
        ((u128::from(amount) * u128::from(self.0)) >> 32).try_into().unwrap_or(u64::MAX)
    }

    /// The quotient, rounded up.
    pub fn deflate(self, amount: u64) -> u64 {
        (u128::from(amount) << 32).div_ceil(self.0.into()) as u64
    }
}

/// The best solution so far, and the bound on any better one. It outlives a search that a limit stops.
#[derive(Debug)]
pub(crate) struct Standing {
    pub objective: Objective,
    pub weight: Weight,
    pub wants_path: bool,
    pub best: Option<Loss>,
    /// The states of the best solution, if they are wanted.
    pub path: Vec<Id>,
    /// No solution has a smaller loss. `None` says that there is none at all.
    pub proved: Option<Loss>,
    /// The greatest loss that is still worth looking for.
    pub wanted: Loss,
    /// Whether a path was dropped because its cost does not fit.
    pub overflowed: bool,
    /// Whether a solution that is not proved optimal will be reported.
    pub settles_for_less: bool,
    is_informed: bool,
    /// The count of expansions at which to look at the clock again.
    next_look: u64,
}

impl Standing {
    pub fn new(space: &Space<'_>, weight: Weight, wants_path: bool, cost_limit: Cost) -> Self {
        let abilities = space.abilities();
        Self {
            objective: if abilities.scored { Objective::Score } else { Objective::Cost },
            weight,
            wants_path,
            best: None,
            path: Vec::new(),
            proved: Some(LEAST),
            wanted: cost_limit.saturating_add(LEAST),
            overflowed: false,
            settles_for_less: false,
            is_informed: abilities.heuristic,
            next_look: 0,
        }
    }

    /// The heuristic's estimate or, without one, the most hopeful that there could be.
    #[inline]
    pub fn estimate(&self, space: &mut Space<'_>, id: Id) -> Option<Cost> {
        match self.objective {
            _ if self.is_informed => space.estimate(id),
            Objective::Cost => Some(0),
            Objective::Score => Some(Cost::MAX),
        }
    }

    /// The cost of stopping at a goal.
    pub fn worth(&self, space: &mut Space<'_>, goal: Id) -> Cost {
        if self.objective == Objective::Score { toll(space.worth(goal)) } else { 0 }
    }

    /// Takes a solution if it is the best so far, and says whether it was.
    pub fn offer(&mut self, loss: Loss) -> bool {
        let is_best = self.best.map_or(loss <= self.wanted, |best| loss < best);
        if is_best {
            self.best = Some(loss);
            // Beside anything from here up, this solution is within the weight.
            let tolerated = match self.objective {
                Objective::Cost => LEAST + self.weight.deflate(loss - LEAST),
                Objective::Score if loss > EVEN => EVEN + self.weight.deflate(loss - EVEN),
                Objective::Score => EVEN.saturating_sub(self.weight.inflate(EVEN - loss)),
            };
            self.wanted = if loss == LEAST { 0 } else { tolerated.saturating_sub(1).max(LEAST) };
        }
        is_best
    }

    /// Ends the step if it is spent. It stops a search that holds a solution a little before its time
    /// limit, since writing that out takes time too.
    #[inline]
    pub async fn pause(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        if self.settles_for_less && self.best.is_some() && meter.stats.expanded >= self.next_look {
            self.next_look = meter.stats.expanded + 64;
            if meter.memory.budget.is_nearly_over() {
                return Err(Limit::Time);
            }
        }
        if !meter.is_due() {
            return Ok(());
        }
        self.tell(meter);
        meter.suspend().await
    }

    /// Gives the meter the bound, and the best solution's cost or score.
    pub fn tell(&self, meter: &mut Meter<'_>) {
        match self.objective {
            Objective::Cost => {
                meter.lower_bound = self.proved.map_or(0, |proved| proved - LEAST);
                meter.best_cost = self.best.map(|best| best - LEAST);
            }
            Objective::Score => {
                meter.upper_bound = self.proved.map(score_of);
                meter.best_score = self.best.map(score_of);
            }
        }
    }

    /// Ends a round of search. Whatever it left unexplored leads to no less than `unexplored`.
    pub fn conclude(&mut self, unexplored: Option<Loss>) {
        let least = self.best.into_iter().chain(unexplored).min();
        self.proved = self.proved.zip(least).map(|(old, new)| old.max(new));
    }

    /// Whether all that could still be found is unwanted.
    pub fn is_settled(&self) -> bool {
        self.proved.is_none_or(|proved| proved > self.wanted)
    }
}

/// Lowers a least value that may be absent.
#[inline]
pub(super) fn lower(least: &mut Option<Loss>, loss: Loss) {
    *least = Some(least.map_or(loss, |least| least.min(loss)));
}

//! Which solvers and stores fit a problem, and what `auto` picks.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::limits::Budget;
use crate::space::Abilities;
use crate::store::NO_ID;
use crate::text::unknown_name;

/// An algorithm. Each gives the true optimum on any problem that it accepts, or says that it has not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Solver {
    /// The one that suits the problem's costs and abilities.
    #[default]
    Auto,
    /// Breadth-first search, for moves that all cost the same.
    Bfs,
    /// 0-1 search, for moves that cost 0 or 1.
    ZeroOne,
    /// Dijkstra's algorithm on a bucket queue, for any costs.
    Dijkstra,
    /// A distance [`Field`](crate::Field) from all starts, as far as the nearest goal.
    MultiSource,
    /// A [`Table`](crate::Table) of every state's distance to a goal, or of its value in a game.
    Retrograde,
    /// Dijkstra's algorithm from both ends. It needs [`Reversible`](crate::Reversible).
    Bidirectional,
    /// A*. It needs a [`Heuristic`](crate::Heuristic).
    AStar,
    /// Iterative-deepening A*, which stores only one path. It needs a
    /// [`Heuristic`](crate::Heuristic).
    IdaStar,
    /// Depth-first branch and bound, which remembers as many states as fit.
    DepthFirst,
    /// Beam search, ever wider until its best solution is proved optimal. At a limit it gives that
    /// solution as [`Bounded`](crate::Status::Bounded).
    Beam,
    /// Best-first search that drops dominated states. It needs [`Dominance`](crate::Dominance).
    Pareto,
    /// Dynamic programming over all reachable states. It needs [`Scoring`](crate::Scoring).
    Dynamic,
    /// Alpha-beta search of a [`Game`](crate::Game), which remembers as many positions as fit.
    AlphaBeta,
}

/// Where a search keeps its states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Store {
    /// The fastest that the problem allows and the memory holds.
    #[default]
    Auto,
    /// Flat columns indexed by rank. It needs [`Dense`](crate::Dense).
    Dense,
    /// Packed bytes and a hash table. It needs [`Packed`](crate::Packed) or
    /// [`Dense`](crate::Dense).
    Packed,
    /// The states themselves and a prefetched hash table. It takes any problem.
    Hashed,
    /// As `Hashed`, with the table of the `hashbrown` crate.
    Hashbrown,
}

impl Solver {
    /// Every solver, `Auto` first.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Bfs,
        Self::ZeroOne,
        Self::Dijkstra,
        Self::MultiSource,
        Self::Retrograde,
        Self::Bidirectional,
        Self::AStar,
        Self::IdaStar,
        Self::DepthFirst,
        Self::Beam,
        Self::Pareto,
        Self::Dynamic,
        Self::AlphaBeta,
    ];

    /// The name in specs and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Bfs => "bfs",
            Self::ZeroOne => "zero-one",
            Self::Dijkstra => "dijkstra",
            Self::MultiSource => "multi-source",
            Self::Retrograde => "retrograde",
            Self::Bidirectional => "bidirectional",
            Self::AStar => "a-star",
            Self::IdaStar => "ida-star",
            Self::DepthFirst => "depth-first",
            Self::Beam => "beam",
            Self::Pareto => "pareto",
            Self::Dynamic => "dynamic",
            Self::AlphaBeta => "alpha-beta",
        }
    }

    /// Whether it heeds a [weight](crate::Search::weight).
    #[doc(hidden)]
    pub fn takes_weight(self) -> bool {
        matches!(self, Self::AStar | Self::IdaStar)
    }

    /// Whether it can maximise.
    pub(crate) fn takes_scores(self) -> bool {
        use Solver::{AStar, AlphaBeta, Beam, DepthFirst, Dynamic, Pareto};
        matches!(self, AStar | DepthFirst | Beam | Pareto | Dynamic | AlphaBeta)
    }

    /// The solver to run, or why this one cannot.
    pub(crate) fn resolve(self, abilities: &Abilities) -> Result<Self, Error> {
        let Abilities { least_cost: least, most_cost: most, .. } = *abilities;
        let reason = match self {
            Self::Auto => return Ok(Self::best(abilities)),
            _ if abilities.scored && !self.takes_scores() => {
                "cannot maximise, and this problem has scores".into()
            }
            Self::Dynamic if !abilities.scored => {
                "needs a score to maximise (in Rust, the `Scoring` ability, from \
                 `Problem::as_scoring`), which a rules spec gives as `gain` or `worth`"
                    .into()
            }
            Self::AlphaBeta if !abilities.game => "needs a game between two opponents".into(),
            Self::Retrograde | Self::Dynamic | Self::AlphaBeta => return Ok(self),
            _ if abilities.game => "finds paths, but this is a game between two opponents".into(),
            Self::Bfs if least != most => {
                format!("needs moves of equal cost, but these cost from {least} to {most}")
            }
            Self::ZeroOne if most > 1 => {
                format!("needs moves that cost 0 or 1, but these cost up to {most}")
            }
            Self::Bidirectional if !abilities.reversible => {
                "needs a list of the goals and moves that can be made backwards (in Rust, the \
                 `Reversible` ability, from `Problem::as_reversible`), which this puzzle lacks"
                    .into()
            }
            Self::Pareto if !abilities.dominance => {
                "needs a resource of which more is never worse (in Rust, the `Dominance` ability, \
                 from `Problem::as_dominance`), which a rules spec marks with `better`"
                    .into()
            }
            Self::AStar | Self::IdaStar if !abilities.heuristic => {
                "needs an estimate of the cost to a goal (in Rust, the `Heuristic` ability, from \
                 `Problem::as_heuristic`), which a rules spec gives as `heuristic` under `[goal]`"
                    .into()
            }
            _ => return Ok(self),
        };
        let fitting = Self::uninformed(abilities);
        Err(Error::Unsupported(format!("solver `{self}` {reason}; use `{fitting}`")))
    }

    /// Where `auto` would sweep a large dense space although it has a heuristic: the states for which
    /// to try A* first. A* takes several times as long for each, but on open ground needs few.
    pub(super) fn trial(self, abilities: &Abilities, budget: &Budget) -> Option<u64> {
        let applies =
            self == Self::Auto && abilities.heuristic && Self::best(abilities) == Self::Bfs;
        let bound = abilities.ranks.filter(|&bound| applies && bound >= 1 << 12)?;
        // Its columns take far more memory than the sweep's, which must not cause a limit.
        (bound * 16 < budget.room()).then_some(bound / 10)
    }

    /// Whether `auto` should turn to alpha-beta search if a game proves large. A game whose ranks
    /// are few, or that can be analysed backwards on them, is best left whole.
    pub(super) fn may_prune(self, abilities: &Abilities) -> bool {
        let most = if abilities.reversible { u32::MAX.into() } else { Store::SURELY_DENSE };
        self == Self::Auto && abilities.game && abilities.ranks.is_none_or(|bound| bound > most)
    }

    fn best(abilities: &Abilities) -> Self {
        let small = abilities.ranks.is_some_and(|bound| bound <= Store::SURELY_DENSE);
        match Self::uninformed(abilities) {
            _ if abilities.dominance && !abilities.game => Self::Pareto,
            Self::Bfs if small => Self::Bfs,
            _ if abilities.heuristic && !abilities.game => Self::AStar,
            uninformed => uninformed,
        }
    }

    fn uninformed(abilities: &Abilities) -> Self {
        match abilities.uniform_cost() {
            _ if abilities.scored => Self::Dynamic,
            _ if abilities.game => Self::Retrograde,
            Some(_) => Self::Bfs,
            None if abilities.most_cost == 1 => Self::ZeroOne,
            None => Self::Dijkstra,
        }
    }
}

/// The stores to try: `first` for at most so many states, if there is one, and then `store`.
pub(super) struct Plan {
    pub first: Option<(Store, u64)>,
    pub store: Store,
}

impl Store {
    /// Every store, `Auto` first.
    pub const ALL: &[Self] =
        &[Self::Auto, Self::Dense, Self::Packed, Self::Hashed, Self::Hashbrown];

    /// With no more ranks than this, the dense store costs little even if few are reached.
    const SURELY_DENSE: u64 = 1 << 26;

    /// The name in specs and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Dense => "dense",
            Self::Packed => "packed",
            Self::Hashed => "hashed",
            Self::Hashbrown => "hashbrown",
        }
    }

    /// `bits` is about what the solver's columns take for each rank, and `states` the most that it
    /// may store. `portable` asks for a store that can be written to a file.
    pub(super) fn plan(
        self,
        abilities: &Abilities,
        (bits, states): (u64, u64),
        portable: bool,
        budget: &Budget,
    ) -> Result<Plan, Error> {
        let ranks = abilities.ranks.filter(|&bound| bound < u64::from(NO_ID));
        let sparse = match abilities.width {
            Some(_) if portable || abilities.state_owns_memory => Self::Packed,
            Some(width) if width * 2 <= abilities.state_size && abilities.state_size > 16 => {
                Self::Packed
            }
            _ => Self::Hashed,
        };
        let reason = match (self, ranks) {
            // Touching the columns' pages would take longer than hashing so few states.
            (Self::Auto, Some(bound)) if bound * bits / 2048 > states.max(1 << 14) => {
                return Ok(Plan { first: None, store: sparse });
            }
            (Self::Auto, Some(bound))
                if bound * bits < 1 << 23 || bound * bits / 8 < budget.room() =>
            {
                // A search that reaches few of many ranks would touch a page for each.
                let first = (bound > Self::SURELY_DENSE).then_some((sparse, bound / 512));
                return Ok(Plan { first, store: Self::Dense });
            }
            (Self::Auto, _) => return Ok(Plan { first: None, store: sparse }),
            (Self::Dense, None) => match abilities.ranks {
                Some(bound) => {
                    format!("numbers fewer than 2^32 ranks, but this problem has {bound}")
                }
                None => "needs states that can be numbered (in Rust, the `Dense` ability, from \
                         `Problem::as_dense`), and these cannot"
                    .into(),
            },
            (Self::Packed, _) if abilities.width.is_none() => {
                "needs states of a fixed size (in Rust, the `Packed` ability, from \
                 `Problem::as_packed`, or the `Dense` one), and these have none"
                    .into()
            }
            _ => return Ok(Plan { first: None, store: self }),
        };
        Err(Error::Unsupported(format!("store `{self}` {reason}; use `{sparse}`")))
    }
}

fn by_name<T: Copy>(
    kind: &str,
    all: &[T],
    name_of: fn(T) -> &'static str,
    name: &str,
) -> Result<T, Error> {
    all.iter().copied().find(|&choice| name_of(choice) == name).ok_or_else(|| {
        let valid: Vec<_> = all.iter().copied().map(name_of).collect();
        Error::input(unknown_name(kind, name, &valid))
    })
}

impl FromStr for Solver {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name("solver", Self::ALL, Self::name, name)
    }
}

impl FromStr for Store {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name("store", Self::ALL, Self::name, name)
    }
}

impl fmt::Display for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

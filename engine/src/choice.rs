//! The solvers and the stores, by name.

use std::fmt;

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
    /// Value iteration between proved bounds. It needs [`Chance`](crate::Chance).
    ValueIteration,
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
        Self::ValueIteration,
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
            Self::ValueIteration => "value-iteration",
        }
    }

    /// Whether it heeds a [weight](crate::Search::weight).
    pub fn takes_weight(self) -> bool {
        matches!(self, Self::AStar | Self::IdaStar)
    }
}

impl Store {
    /// Every store, `Auto` first.
    pub const ALL: &[Self] =
        &[Self::Auto, Self::Dense, Self::Packed, Self::Hashed, Self::Hashbrown];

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

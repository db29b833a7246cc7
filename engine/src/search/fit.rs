//! Which solvers and stores fit a problem.

use std::str::FromStr;

use crate::space::Abilities;
use crate::store::NO_ID;
use crate::text::unknown_name;
use crate::{Error, Measure, Solver, Store};

impl Solver {
    /// Whether it can maximise.
    pub(crate) fn takes_scores(self) -> bool {
        use Solver::{AStar, AlphaBeta, Beam, DepthFirst, Dynamic, Pareto};
        matches!(self, AStar | DepthFirst | Beam | Pareto | Dynamic | AlphaBeta)
    }

    /// Why it cannot run on a problem, on which `fitting` can.
    pub(super) fn check(self, abilities: &Abilities, fitting: Self) -> Result<(), Error> {
        let Abilities { least_cost: least, most_cost: most, .. } = *abilities;
        let reason = match self {
            Self::ValueIteration if abilities.has_chance() => return Ok(()),
            Self::ValueIteration => {
                "needs moves that chance decides between (in Rust, the `Chance` ability, from \
                 `Problem::as_chance`), which a rules spec gives as `chance`"
                    .into()
            }
            _ if abilities.has_chance() => "chooses every move, but here chance decides".into(),
            _ if abilities.measure == Measure::GreatestStep && self != Self::Dijkstra => {
                "adds costs up, but here a path counts as its greatest step".into()
            }
            _ if abilities.scored && !self.takes_scores() => {
                "cannot maximise, and this problem has scores".into()
            }
            Self::Dynamic if !abilities.scored => {
                "needs a score to maximise (in Rust, the `Scoring` ability, from \
                 `Problem::as_scoring`), which a rules spec gives as `gain` or `worth`"
                    .into()
            }
            Self::AlphaBeta if !abilities.game => "needs a game between two opponents".into(),
            Self::Retrograde | Self::Dynamic | Self::AlphaBeta => return Ok(()),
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
            _ => return Ok(()),
        };
        Err(Error::Unsupported(format!("solver `{self}` {reason}; use `{fitting}`")))
    }
}

impl Store {
    /// Why it cannot hold a problem's states, which `fitting` can.
    pub(super) fn check(self, abilities: &Abilities, fitting: Self) -> Result<(), Error> {
        let reason = match (self, abilities.ranks.filter(|&bound| bound < NO_ID.into())) {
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
            _ => return Ok(()),
        };
        Err(Error::Unsupported(format!("store `{self}` {reason}; use `{fitting}`")))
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

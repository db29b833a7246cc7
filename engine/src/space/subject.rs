//! A problem without its types, which is all that the code above the expander is given.

use super::typed::Typed;
use super::{Abilities, Expander, View};
use crate::store::{Batch, Keys, States};
use crate::{Error, Lattice, Problem, RankMoves};

/// Is shown the states that are expanded.
pub(crate) type Watcher<'a> = &'a dyn Fn(Batch<'_>);

/// A [`View`] of any problem.
pub(crate) trait AnyView: Sync {
    fn expander(&self) -> Box<dyn Expander<'_> + '_>;

    /// An empty list of its states, for the hashed store.
    fn keys(&self) -> Keys;

    fn lattice(&self) -> Option<&dyn Lattice>;

    fn rank_moves(&self) -> Option<&dyn RankMoves>;

    fn identity(&self) -> Option<String>;

    fn fault(&self) -> Option<Error>;
}

impl<P: Problem> AnyView for View<'_, P> {
    fn expander(&self) -> Box<dyn Expander<'_> + '_> {
        Typed::boxed(*self)
    }

    fn keys(&self) -> Keys {
        States::<P::State>::keys()
    }

    fn lattice(&self) -> Option<&dyn Lattice> {
        self.problem.as_lattice().filter(|_| !self.is_symmetric())
    }

    fn rank_moves(&self) -> Option<&dyn RankMoves> {
        self.problem.as_rank_moves().filter(|_| !self.is_symmetric())
    }

    fn identity(&self) -> Option<String> {
        self.problem.identity()
    }

    fn fault(&self) -> Option<Error> {
        self.problem.fault()
    }
}

/// What is searched.
#[derive(Clone)]
pub(crate) struct Subject<'p> {
    pub view: &'p dyn AnyView,
    pub abilities: Abilities,
    pub watcher: Option<Watcher<'p>>,
}

impl<P: Problem> View<'_, P> {
    pub fn subject(&self) -> Subject<'_> {
        Subject { view: self, abilities: self.abilities(), watcher: None }
    }
}

//! The models as problems for the engine.

use std::ops::RangeInclusive;

use statewave::{Cost, Dense, Moves, Problem, Search, State};

use crate::models::{ByteTiles, Model, Ranked};

/// Gives nothing but `Hash` and `Eq`.
pub struct Bare<M>(pub M);

/// Gives ranks too, and says whether moves can be undone.
pub struct Able<M>(pub M);

/// Gives nothing but `Hash` and `Eq`, and edits recycled states.
pub struct Recycling<S>(pub ByteTiles<S>);

macro_rules! moves_of_model {
    ($model:ty) => {
        type State = <$model as Model>::State;
        type Move = ();

        fn starts(&self) -> impl IntoIterator<Item = Self::State> {
            [self.0.start()]
        }

        fn is_goal(&self, state: &Self::State) -> bool {
            self.0.is_goal(state)
        }

        #[inline(always)]
        fn successors(&self, state: &Self::State, out: &mut impl Moves<Self::State, ()>) {
            self.0.moves(
                state,
                #[inline(always)]
                |cost, next| out.push((), cost.into(), next),
            );
        }

        fn costs(&self) -> RangeInclusive<Cost> {
            1..=<$model>::MOST_COST.into()
        }
    };
}

impl<M: Model> Problem for Bare<M> {
    moves_of_model!(M);
}

impl<M: Ranked> Problem for Able<M> {
    moves_of_model!(M);

    fn is_undoable(&self) -> bool {
        M::IS_UNDOABLE
    }

    fn as_dense(&self) -> Option<impl Dense<M::State>> {
        Some(self)
    }
}

impl<M: Ranked> Dense<M::State> for Able<M> {
    fn bound(&self) -> u64 {
        self.0.bound()
    }

    #[inline(always)]
    fn rank(&self, state: &M::State) -> u64 {
        self.0.rank(state)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> M::State {
        self.0.unrank(rank)
    }
}

impl<S: State + AsRef<[u8]> + AsMut<[u8]>> Problem for Recycling<S> {
    type State = S;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = S> {
        [self.0.start()]
    }

    fn is_goal(&self, _: &S) -> bool {
        false
    }

    fn successors(&self, tiles: &S, out: &mut impl Moves<S, ()>) {
        ByteTiles::swaps(tiles, |blank, place| {
            out.push_with((), 1, |next| next.as_mut().swap(blank, place))
        });
    }
}

pub fn optimum(search: &Search, problem: &impl Problem) -> u64 {
    let solution = search.solve(problem).and_then(|report| report.into_solution());
    solution.expect("the search ends").expect("there is a solution").cost()
}

pub fn states(search: &Search, problem: &impl Problem) -> u64 {
    search.explore(problem).expect("the search ends").states()
}

//! Going through the states of a table, and through the best moves from one.

use super::{Body, Table, no_distances, no_outcomes};
use crate::model::list_moves;
use crate::space::View;
use crate::store::Id;
use crate::{Cost, Error, Game, Outcome, Problem, State};

type EntryIter<'a, S> = Box<dyn Iterator<Item = (S, u64)> + 'a>;

impl<S: State> Table<S> {
    /// Every state that can reach a goal, with its distance, in no particular order. Where the table
    /// uses a symmetry, one state stands for each class.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a game, and [`Error::File`] if a saved table is damaged.
    pub fn distances<'a, P: Problem<State = S>>(
        &'a self,
        problem: &'a P,
    ) -> Result<impl Iterator<Item = (S, Cost)>, Error> {
        self.within(problem, Cost::MAX)
    }

    /// Those of the [`distances`](Self::distances) that are at most `bound`. It takes a pass over
    /// the whole table, but makes no other state.
    ///
    /// # Errors
    /// As `distances`.
    pub fn within<'a, P: Problem<State = S>>(
        &'a self,
        problem: &'a P,
        bound: Cost,
    ) -> Result<impl Iterator<Item = (S, Cost)>, Error> {
        if problem.as_game().is_some() {
            return Err(no_distances());
        }
        let at_goal = if self.0.complete { 1 } else { 2 };
        let entries = self.entries(problem, at_goal, bound.saturating_add(at_goal))?;
        Ok(entries.map(move |(state, entry)| (state, entry - at_goal)))
    }

    /// Every won or lost state of a game, with its outcome, as [`distances`](Self::distances) gives
    /// states. Any other that the table covers is a draw.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the problem is not a game, and [`Error::File`] if a saved table is
    /// damaged.
    pub fn outcomes<'a, P: Problem<State = S>>(
        &'a self,
        problem: &'a P,
    ) -> Result<impl Iterator<Item = (S, Outcome)>, Error> {
        if problem.as_game().is_none() {
            return Err(no_outcomes());
        }
        let entries = self.entries(problem, Outcome::loss(0).encode(), u64::MAX)?;
        Ok(entries.map(|(state, entry)| (state, Outcome::decode(entry))))
    }

    /// Every move from `state` that keeps to its distance or, in a game, to its outcome: the
    /// quickest wins, the slowest losses, or all that hold a draw. Each comes with the next state.
    /// There are none at a goal, or where none can be reached.
    ///
    /// # Errors
    /// [`Error::NotCovered`], or the problem's own.
    pub fn best_moves<P: Problem<State = S>>(
        &self,
        problem: &P,
        state: &S,
    ) -> Result<Vec<(P::Move, S)>, Error> {
        let moves = if problem.is_goal(state) { Vec::new() } else { list_moves(problem, state)? };
        let is_best = |cost: Cost, next: &S| match problem.as_game() {
            Some(game) => {
                let moves_again =
                    game.turn(state).is_some_and(|turn| game.turn(next) == Some(turn));
                Ok(self.outcome(problem, next)?.before(moves_again)
                    == self.outcome(problem, state)?)
            }
            None => {
                let by_move = self.distance(problem, next)?.and_then(|rest| rest.checked_add(cost));
                Ok::<_, Error>(by_move.is_some() && by_move == self.distance(problem, state)?)
            }
        };
        let mut best = Vec::new();
        for (mv, cost, next) in moves {
            if is_best(cost, &next)? {
                best.push((mv, next));
            }
        }
        Ok(best)
    }

    /// The states whose entries are from `least` to `most`.
    fn entries<'a, P: Problem<State = S>>(
        &'a self,
        problem: &'a P,
        least: u64,
        most: u64,
    ) -> Result<EntryIter<'a, S>, Error> {
        let view = View::new(problem, self.0.symmetric);
        let is_wanted = move |&(_, entry): &(Id, u64)| (least..=most).contains(&entry);
        Ok(match &self.0.body {
            Body::Built(registry, column) => {
                let mut state = view.states(registry.keys());
                let entries = (0..registry.bound() as Id).map(|id| (id, column.get(id)));
                Box::new(entries.filter(is_wanted).map(move |(id, entry)| (state(id), entry)))
            }
            #[cfg(feature = "files")]
            Body::Saved(section) => {
                let (entries, mut state) = (section.all_entries()?, section.states(view));
                let entries = (0..).zip(entries).filter(is_wanted);
                Box::new(entries.filter_map(move |(id, entry)| Some((state(id)?, entry))))
            }
        })
    }
}

use statewave::{Moves, Problem};

use super::Hunter;
use super::army::{Army, Cell};

/// One walk of a hunt, from a capture to the next, taken a step at a time.
pub(super) struct Leg<'a> {
    pub(super) army: &'a Army,
    pub(super) from: Hunter,
    pub(super) to: Cell,
}

impl Problem for Leg<'_> {
    type State = Cell;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        [self.from.king]
    }

    fn is_goal(&self, &king: &Cell) -> bool {
        king == self.to
    }

    fn successors(&self, &king: &Cell, out: &mut impl Moves<Cell, ()>) {
        self.army.steps(king, self.from.left, |next, left| {
            if left == self.from.left || next == self.to {
                out.push((), 1, next);
            }
        });
    }
}

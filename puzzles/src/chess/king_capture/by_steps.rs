//! The statement as it stands: one move is one step of the king.

use statewave::{Dense, Moves, Problem};

use super::Hunter;
use super::army::{Army, Cell, Pieces};

pub(crate) struct BySteps {
    pub(super) army: Army,
    pub(super) start: Cell,
}

impl BySteps {
    fn squares(&self) -> u64 {
        u64::from(self.army.rows) * u64::from(self.army.columns)
    }
}

impl Problem for BySteps {
    type State = Hunter;
    type Move = Cell;

    fn starts(&self) -> impl IntoIterator<Item = Hunter> {
        [Hunter { king: self.start, left: self.army.all() }]
    }

    fn is_goal(&self, hunter: &Hunter) -> bool {
        hunter.left.is_empty()
    }

    #[inline]
    fn successors(&self, &Hunter { king, left }: &Hunter, out: &mut impl Moves<Hunter, Cell>) {
        self.army.steps(king, left, |king, left| out.push(king, 1, Hunter { king, left }));
    }

    fn identity(&self) -> Option<String> {
        Some(self.army.identity("steps"))
    }

    fn as_dense(&self) -> Option<impl Dense<Hunter>> {
        Some(self)
    }
}

impl Dense<Hunter> for BySteps {
    fn bound(&self) -> u64 {
        self.squares() << self.army.men.len()
    }

    #[inline]
    fn rank(&self, &Hunter { king, left }: &Hunter) -> u64 {
        let square = u64::from(king.row) * u64::from(self.army.columns) + u64::from(king.column);
        u64::from(left.0) * self.squares() + square
    }

    #[inline]
    fn unrank(&self, rank: u64) -> Hunter {
        let (square, columns) = (rank % self.squares(), u64::from(self.army.columns));
        let king = Cell { row: (square / columns) as u16, column: (square % columns) as u16 };
        Hunter { king, left: Pieces((rank / self.squares()) as u32) }
    }
}

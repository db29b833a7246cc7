//! Between two captures nothing changes but the king's square, so here one move is a whole walk to
//! a piece. That leaves a state for each capture, not for each square.

use std::ops::RangeInclusive;

use statewave::{Cost, Dense, Moves, Problem};

use super::Hunter;
use super::army::{Army, Cell, Pieces};
use super::flood::Flood;

pub(crate) struct ByWalks {
    army: Army,
    start: Cell,
    flood: Box<Flood>,
}

impl ByWalks {
    /// `None` if the board is too large to flood.
    pub(super) fn new(army: &Army, start: Cell) -> Option<Self> {
        Some(Self { flood: Flood::new(army)?.into(), army: army.clone(), start })
    }

    /// The squares on which the king stands between walks: the pieces', and then his first.
    fn stops(&self) -> u64 {
        self.army.men.len() as u64 + 1
    }
}

impl Problem for ByWalks {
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
        self.flood.captures(king, left, |piece, steps| {
            let king = self.army.men[piece].cell;
            out.push(king, steps, Hunter { king, left: left.without(piece) });
        });
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        1..=Flood::LONGEST
    }

    fn identity(&self) -> Option<String> {
        Some(self.army.identity(&format!("walks from {}", self.army.name(self.start))))
    }

    fn as_dense(&self) -> Option<impl Dense<Hunter>> {
        Some(self)
    }
}

impl Dense<Hunter> for ByWalks {
    fn bound(&self) -> u64 {
        self.stops() << self.army.men.len()
    }

    #[inline]
    fn rank(&self, &Hunter { king, left }: &Hunter) -> u64 {
        u64::from(left.0) * self.stops() + self.flood.piece_on(king) as u64
    }

    #[inline]
    fn unrank(&self, rank: u64) -> Hunter {
        let taken = self.army.men.get((rank % self.stops()) as usize);
        let left = Pieces((rank / self.stops()) as u32);
        Hunter { king: taken.map_or(self.start, |man| man.cell), left }
    }
}

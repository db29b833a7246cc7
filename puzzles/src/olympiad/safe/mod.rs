//! A safe in the corner of a room can turn off its tile once the three tiles around it are empty.
//!
//! Chairs are alike, so emptying a tile through a line of them costs just the distance to the free
//! tile that ends up filled. Each chair in the way needs a free tile of its own, and with at most
//! three chairs each one's three nearest are enough to choose from. The search makes that choice.

mod format;
mod room;

pub(super) use format::SafeFormat;

use std::ops::RangeInclusive;
use std::sync::Arc;

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::{Cost, Dense, Error, Moves, Problem, Search};

use super::floor::{Cell, Position};
use room::Room;

const TURN_SECONDS: Cost = 60;
const TURN_LABEL: &str = "turn the safe";

#[derive(Debug)]
pub(super) struct Clearing {
    room: Arc<Room>,
    /// Each chair in the way, with its nearest free tiles and their distances.
    chairs: Vec<(Cell, Vec<(Cell, Cost)>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    /// For each chair, one more than the place in its list of the tile that it got, or 0.
    choices: [u8; 3],
    is_turned: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Shift { from: Cell, to: Cell },
    Turn,
}

impl Clearing {
    fn new(room: &Arc<Room>, search: &Search) -> Result<Self, Error> {
        let in_the_way = room.chairs_in_the_way();
        let mut chairs = Vec::new();
        for &chair in &in_the_way {
            let tiles = room.nearest_free_tiles(chair, in_the_way.len(), search)?;
            // The swept tiles touch, so what one chair cannot reach the others cannot either.
            let is_hopeless = tiles.len() < in_the_way.len();
            chairs.push((chair, if is_hopeless { Vec::new() } else { tiles }));
            if is_hopeless {
                break;
            }
        }
        Ok(Self { room: Arc::clone(room), chairs })
    }

    /// The tile that each chair has emptied, and the one that it has filled.
    fn shifts(&self, progress: &Progress) -> impl Iterator<Item = (Cell, Cell)> {
        self.chairs.iter().zip(progress.choices).filter_map(|((chair, tiles), choice)| {
            Some((*chair, tiles[usize::from(choice.checked_sub(1)?)].0))
        })
    }
}

impl Problem for Clearing {
    type State = Progress;
    type Move = Action;

    fn starts(&self) -> impl IntoIterator<Item = Progress> {
        [Progress::default()]
    }

    fn is_goal(&self, progress: &Progress) -> bool {
        progress.is_turned
    }

    fn successors(&self, progress: &Progress, out: &mut impl Moves<Progress, Action>) {
        if progress.is_turned || self.room.is_jammed() {
            return;
        }
        let next = self.shifts(progress).count();
        let Some((from, tiles)) = self.chairs.get(next) else {
            return out.push_with(Action::Turn, TURN_SECONDS, |after| after.is_turned = true);
        };
        for (&(to, distance), choice) in tiles.iter().zip(1..) {
            if self.shifts(progress).all(|(_, filled)| filled != to) {
                out.push_with(Action::Shift { from: *from, to }, distance, |after| {
                    after.choices[next] = choice
                });
            }
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        let distances = || self.chairs.iter().flat_map(|(_, tiles)| tiles).map(|tile| tile.1);
        distances().fold(TURN_SECONDS, Cost::min)..=distances().fold(TURN_SECONDS, Cost::max)
    }

    fn label(&self, _: &Progress, action: &Action) -> String {
        match *action {
            Action::Shift { from, to } => self.room.shift_label(from, to),
            Action::Turn => TURN_LABEL.to_owned(),
        }
    }

    fn describe(&self, progress: &Progress) -> String {
        let shifts = self.shifts(progress).map(|(from, to)| self.room.shift_label(from, to));
        let done: Vec<_> =
            shifts.chain(progress.is_turned.then(|| TURN_LABEL.to_owned())).collect();
        if done.is_empty() { "nothing moved".to_owned() } else { done.join("; ") }
    }

    fn as_dense(&self) -> Option<impl Dense<Progress>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Progress>> {
        Some(self)
    }
}

impl Dense<Progress> for Clearing {
    fn bound(&self) -> u64 {
        128
    }

    fn rank(&self, progress: &Progress) -> u64 {
        progress
            .choices
            .iter()
            .rfold(progress.is_turned.into(), |rank, &choice| rank * 4 + u64::from(choice))
    }

    fn unrank(&self, rank: u64) -> Progress {
        Progress {
            choices: [0, 2, 4].map(|shift| (rank >> shift) as u8 % 4),
            is_turned: rank >= 64,
        }
    }
}

impl Picture<Progress> for Clearing {
    fn board(&self) -> Board {
        let tiles = &self.room.tiles;
        let tile = |row, column: usize| {
            if tiles.row(row)[column] == room::FURNITURE { Tile::Wall } else { Tile::Floor }
        };
        let staying = tiles.find(room::CHAIR).filter(|at| !room::SWEPT.contains(at));
        Board::squares(tiles.height(), tiles.width(), tile)
            .marked(staying.map(|at| chair(at, Colour::Brown)))
    }

    fn pieces(&self, progress: &Progress) -> Vec<Piece> {
        let place = |from| {
            self.shifts(progress).find(|shift| shift.0 == from).map_or(from, |shift| shift.1)
        };
        let moving = self.room.chairs_in_the_way().into_iter().map(place);
        let safe = Piece::new((0, usize::from(progress.is_turned)), Shape::Block, Colour::Grey)
            .labelled('$');
        moving
            .map(|cell| chair(self.room.floor.position(cell), Colour::Orange))
            .chain([safe])
            .collect()
    }
}

fn chair(at: Position, colour: Colour) -> Piece {
    Piece::new(at, Shape::Disc, colour)
}

//! The player pushes boxes, one at a time, until every target has one.
//!
//! Pushes that lose for certain are left out: those onto a dead square, and those that freeze a box
//! off its target.

use std::hash::{Hash, Hasher};

use statewave::scene::Picture;
use statewave::{Cost, Heuristic, Moves, Packed, Problem, Reversible};

use super::distances::Distances;
use super::level::Level;
use super::squares::{Square, Squares};
use crate::benchmarks::direction::Direction;

/// What a solution's cost counts, and so what a move of the model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    /// A move is a walk and then one push.
    Pushes,
    /// A move is one step, pushing or not.
    Moves,
}

#[derive(Debug)]
pub(crate) struct Position {
    /// In reading order.
    pub boxes: Vec<Square>,
    /// The player's square as far as it matters: where walking is free, the first in reach.
    anchor: Square,
    /// Where the player really stands, for pictures and walks. It is no part of the identity.
    pub player: Square,
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self { boxes: self.boxes.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.boxes.clone_from(&other.boxes);
        (self.anchor, self.player) = (other.anchor, other.player);
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.anchor == other.anchor && self.boxes == other.boxes
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.anchor, &self.boxes).hash(hasher);
    }
}

impl Position {
    fn shift_box(&mut self, index: usize, to: Square) {
        self.boxes[index] = to;
        self.boxes.sort_unstable();
    }
}

/// The player's step from a square, which pushes any box ahead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub from: Square,
    pub direction: Direction,
    pub pushes: bool,
}

impl Step {
    /// In LURD notation, where a push is a capital.
    pub fn letter(self) -> char {
        let capital = self.direction.letter();
        if self.pushes { capital } else { capital.to_ascii_lowercase() }
    }
}

#[derive(Debug)]
pub(crate) struct Warehouse {
    pub level: Level,
    metric: Metric,
    distances: Distances,
    targets: Squares,
}

impl Warehouse {
    pub fn new(level: Level, metric: Metric, distances: Distances) -> Self {
        let targets = level.targets.iter().copied().collect();
        Self { level, metric, distances, targets }
    }

    fn position(&self, boxes: &[Square], player: Square) -> Position {
        let anchor = self.anchor(&self.level.floor.without(boxes), player);
        Position { boxes: boxes.to_vec(), anchor, player }
    }

    fn anchor(&self, free: &Squares, player: Square) -> Square {
        match self.metric {
            Metric::Pushes => free.region(player).1,
            Metric::Moves => player,
        }
    }

    /// The squares from which the player may make the next move.
    fn reach(&self, free: &Squares, position: &Position) -> Squares {
        match self.metric {
            Metric::Pushes => free.region(position.anchor).0,
            Metric::Moves => Squares::from_iter([position.anchor]),
        }
    }

    /// Whether the box on `pushed` is on a dead square, or some box is frozen off its target.
    fn is_lost(&self, free: &Squares, pushed: Square) -> bool {
        let (floor, live) = (&self.level.floor.rows, &self.distances.live.rows);
        if !self.distances.live.contains(pushed) {
            return true;
        }
        // Take away each box that could move along some axis, until only frozen ones are left.
        let (mut open, inner) = (free.rows, 1..self.level.rows - 1);
        loop {
            let (mut thawed, mut stranded) = (0, 0);
            for row in inner.clone() {
                let across = open[row] << 1 & open[row] >> 1 & (live[row] << 1 | live[row] >> 1);
                let along = open[row - 1] & open[row + 1] & (live[row - 1] | live[row + 1]);
                let loose = floor[row] & !open[row] & (across | along);
                open[row] |= loose;
                thawed |= loose;
                stranded |= floor[row] & !open[row] & !self.targets.rows[row];
            }
            if stranded == 0 || thawed == 0 {
                return stranded != 0;
            }
        }
    }

    /// The steps that push nothing, where they count. Each can be undone.
    fn walks<M>(
        &self,
        free: &Squares,
        from: Square,
        name: impl Fn(Step) -> M,
        out: &mut impl Moves<Position, M>,
    ) {
        for direction in Direction::ALL {
            let to = from.step(direction, 1);
            if self.metric == Metric::Moves && free.contains(to) {
                let step = Step { from, direction, pushes: false };
                out.push_with(name(step), 1, |next| (next.anchor, next.player) = (to, to));
            }
        }
    }
}

impl Problem for Warehouse {
    type State = Position;
    type Move = Step;

    fn starts(&self) -> impl IntoIterator<Item = Position> {
        [self.position(&self.level.boxes, self.level.player)]
    }

    fn is_goal(&self, position: &Position) -> bool {
        position.boxes == self.level.targets
    }

    fn successors(&self, position: &Position, out: &mut impl Moves<Position, Step>) {
        let mut free = self.level.floor.without(&position.boxes);
        let reach = self.reach(&free, position);
        self.walks(&free, position.anchor, |step| step, out);
        for (index, &at) in position.boxes.iter().enumerate() {
            for direction in Direction::ALL {
                let (from, to) = (at.step(direction, -1), at.step(direction, 1));
                if !reach.contains(from) || !free.contains(to) {
                    continue;
                }
                free.exchange(at, to);
                if !self.is_lost(&free, to) {
                    out.push_with(Step { from, direction, pushes: true }, 1, |next| {
                        next.shift_box(index, to);
                        (next.anchor, next.player) = (self.anchor(&free, at), at);
                    });
                }
                free.exchange(to, at);
            }
        }
    }

    fn label(&self, _: &Position, step: &Step) -> String {
        let (row, column) = step.from.step(step.direction, 1).place();
        match self.metric {
            Metric::Pushes => format!("{}({},{})", step.letter(), row + 1, column + 1),
            Metric::Moves => step.letter().into(),
        }
    }

    fn describe(&self, position: &Position) -> String {
        self.level.draw(&position.boxes, position.player)
    }

    fn as_packed(&self) -> Option<impl Packed<Position>> {
        Some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<Position>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Position>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Position>> {
        Some(&self.level)
    }
}

impl Packed<Position> for Warehouse {
    fn width(&self) -> usize {
        2 * (1 + self.level.boxes.len())
    }

    fn pack(&self, position: &Position, bytes: &mut [u8]) {
        let squares = [&position.anchor].into_iter().chain(&position.boxes);
        for (pair, square) in bytes.as_chunks_mut().0.iter_mut().zip(squares) {
            *pair = square.0.to_le_bytes();
        }
    }

    fn unpack(&self, bytes: &[u8], position: &mut Position) {
        let squares = [&mut position.anchor].into_iter().chain(&mut position.boxes);
        for (&pair, square) in bytes.as_chunks().0.iter().zip(squares) {
            *square = Square(u16::from_le_bytes(pair));
        }
        position.player = position.anchor;
    }
}

impl Reversible<Position> for Warehouse {
    fn goals(&self) -> impl IntoIterator<Item = Position> {
        let Level { targets, floor, .. } = &self.level;
        let players = match self.metric {
            Metric::Pushes => self.level.regions(targets),
            Metric::Moves => floor.without(targets).iter().collect(),
        };
        players.into_iter().map(|player| self.position(targets, player))
    }

    fn predecessors(&self, position: &Position, out: &mut impl Moves<Position, ()>) {
        let mut free = self.level.floor.without(&position.boxes);
        let reach = self.reach(&free, position);
        self.walks(&free, position.anchor, |_| (), out);
        for (index, &at) in position.boxes.iter().enumerate() {
            for direction in Direction::ALL {
                let (to, player) = (at.step(direction, 1), at.step(direction, 2));
                if !reach.contains(to) || !free.contains(player) || self.is_lost(&free, at) {
                    continue;
                }
                free.exchange(at, to);
                out.push_with((), 1, |earlier| {
                    earlier.shift_box(index, to);
                    (earlier.anchor, earlier.player) = (self.anchor(&free, player), player);
                });
                free.exchange(to, at);
            }
        }
    }
}

impl Heuristic<Position> for Warehouse {
    fn estimate(&self, position: &Position) -> Option<Cost> {
        self.distances.estimate(&position.boxes)
    }

    fn is_proved(&self) -> bool {
        true
    }
}

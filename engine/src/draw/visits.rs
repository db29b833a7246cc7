//! Where on the board a search has been.

use std::collections::HashSet;

use super::layout::{Cell, Layout};
use crate::scene::Piece;

/// How many shades tell early visits from late ones.
pub(super) const SHADES: usize = 6;
/// Every state is examined until so many pieces have been, and ever fewer states after that.
const UNSAMPLED_PIECES: u64 = 1 << 15;

/// The order in which the search first came to each cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Visits {
    /// From 1, with 0 for never.
    order: Vec<Vec<u32>>,
    cells: u32,
    start: HashSet<Piece>,
    examined: u64,
    states_to_skip: u64,
}

impl Visits {
    pub fn new(layout: &Layout, start: Vec<Piece>) -> Self {
        let order = layout.rows.iter().map(|row| vec![0; row.len()]).collect();
        Self { order, start: start.into_iter().collect(), ..Self::default() }
    }

    /// Notes an expanded state: its focus or, failing that, the pieces that have moved since the
    /// start. Listing those costs far more than expanding a state, so a long search is sampled.
    pub fn add(&mut self, focus: Option<Cell>, pieces: &dyn Fn() -> Vec<Piece>) {
        if let Some(cell) = focus {
            self.visit(cell);
        } else if self.states_to_skip > 0 {
            self.states_to_skip -= 1;
        } else {
            let pieces = pieces();
            self.examined += 1 + pieces.len() as u64;
            self.states_to_skip = (self.examined / UNSAMPLED_PIECES).pow(2);
            for piece in pieces {
                if !self.start.contains(&piece) {
                    self.cover(piece.at, piece.size);
                }
            }
        }
    }

    fn cover(&mut self, (top, left): Cell, (rows, columns): (usize, usize)) {
        for row in (top..self.order.len()).take(rows) {
            (left..self.order[row].len())
                .take(columns)
                .for_each(|column| self.visit((row, column)));
        }
    }

    fn visit(&mut self, (row, column): Cell) {
        if let Some(order @ 0) = self.order.get_mut(row).and_then(|row| row.get_mut(column)) {
            self.cells += 1;
            *order = self.cells;
        }
    }

    /// Spreads each visit over the cells that a piece of this size covers.
    pub fn widen(&mut self, (rows, columns): (usize, usize)) {
        for by in strides(columns) {
            for row in &mut self.order {
                (by..row.len()).rev().for_each(|at| row[at] = earlier(row[at], row[at - by]));
            }
        }
        for by in strides(rows) {
            for row in (by..self.order.len()).rev() {
                let (above, below) = self.order.split_at_mut(row);
                for (cell, &over) in below[0].iter_mut().zip(&above[row - by]) {
                    *cell = earlier(*cell, over);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cells == 0
    }

    /// From 0 for the first cells visited to `SHADES - 1` for the last.
    pub fn shade(&self, (row, column): Cell) -> Option<usize> {
        let order = self.order.get(row)?.get(column)?.checked_sub(1)?;
        Some(order as usize * SHADES / self.cells as usize)
    }
}

fn earlier(one: u32, other: u32) -> u32 {
    if one == 0 || other == 0 { one.max(other) } else { one.min(other) }
}

/// Shifts that spread one cell over `length`, doubling it each time.
fn strides(length: usize) -> impl Iterator<Item = usize> {
    let covered = (0..).map(|power| 1 << power).take_while(move |&covered| covered < length);
    covered.map(move |covered: usize| covered.min(length - covered))
}

//! Puzzles with chessmen.

mod board;
mod endgame;
mod four_men;
mod king_capture;
mod status;
mod tablebase;
#[cfg(test)]
mod testing;

use statewave::puzzle::Registry;

pub(crate) fn register(registry: &mut impl Registry) {
    registry.add::<king_capture::KingCapture>("king-capture");
    registry.add::<status::ChessStatus>("chess-status");
    registry.add::<endgame::ChessEndgame>("chess-endgame");
    registry.add::<tablebase::ChessTablebase>("chess-tablebase");
}

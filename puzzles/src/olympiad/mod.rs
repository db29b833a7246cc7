//! Olympiad problems on grids.

mod bee;
mod floor;
mod island;
mod knight;
mod lines;
mod map;
mod raft;
mod safe;
#[cfg(test)]
mod tests;
mod walk;

use statewave::puzzle::Registry;

pub(crate) fn register(registry: &mut impl Registry) {
    registry.add::<raft::RaftFormat>("raft");
    registry.add::<knight::KnightFormat>("knight");
    registry.add::<lines::LinesFormat>("lines");
    registry.add::<island::IslandFormat>("island");
    registry.add::<safe::SafeFormat>("safe");
    registry.add::<bee::BeeFormat>("bee");
}

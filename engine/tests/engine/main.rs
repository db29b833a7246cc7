//! The engine through its public API, against independent references on seeded random problems.

mod analysis;
mod audit;
mod bounded;
mod chance;
mod claims;
mod closures;
#[cfg(feature = "files")]
mod disk;
mod dominance;
mod games;
mod graph;
mod lattice;
mod limits;
mod migration;
mod pitfalls;
mod questions;
mod rank_moves;
mod scores;
mod solutions;
mod solvers;
mod steps;
#[cfg(feature = "files")]
mod tables;
mod text;
mod threads;

use statewave::{Search, Solver, Store};

/// The solvers that find least costs, given the abilities that [`graph::Graph`] has.
fn path_solvers() -> impl Iterator<Item = Solver> {
    let others = [Solver::Pareto, Solver::Dynamic, Solver::AlphaBeta, Solver::ValueIteration];
    Solver::ALL.iter().copied().filter(move |solver| !others.contains(solver))
}

/// Each of those on every store.
fn searches() -> impl Iterator<Item = (Solver, Search)> {
    path_solvers().flat_map(|solver| stores().map(move |search| (solver, search.solver(solver))))
}

fn stores() -> impl Iterator<Item = Search> {
    Store::ALL.iter().map(|&store| Search::new().store(store))
}

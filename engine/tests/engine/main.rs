//! The engine through its public API, against independent references on seeded random problems.

mod analysis;
mod audit;
mod closures;
mod games;
mod graph;
mod limits;
mod pitfalls;
mod solvers;
#[cfg(feature = "files")]
mod tables;
mod text;
mod threads;

use statewave::{Search, Solver, Store};

/// Every solver on every store.
fn searches() -> impl Iterator<Item = (Solver, Search)> {
    Solver::ALL
        .iter()
        .flat_map(|&solver| stores().map(move |search| (solver, search.solver(solver))))
}

fn stores() -> impl Iterator<Item = Search> {
    Store::ALL.iter().map(|&store| Search::new().store(store))
}

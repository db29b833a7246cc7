use statewave::text::Source;
use statewave::{Solver, Store};

use crate::App;
use crate::spec::{Adapter, Spec};

pub(super) fn text(app: &App) -> String {
    let title = |name: &str, text: &str| Spec::parse(Source::new(name, text)).ok()?.layout.title;
    let specs =
        app.specs.iter().map(|(name, text)| (name.as_str(), title(name, text).unwrap_or_default()));
    let puzzles = app.puzzles.iter().map(|puzzle| (puzzle.name.as_str(), puzzle.about.to_owned()));
    let solvers: Vec<_> = Solver::ALL.iter().map(|solver| solver.name()).collect();
    let stores: Vec<_> = Store::ALL.iter().map(|store| store.name()).collect();
    format!(
        "Specs:\n{}\nPuzzles:\n{}\nSolvers:  {}\nStores:   {}\nAdapters: {}\n",
        columns(&specs.collect::<Vec<_>>()),
        columns(&puzzles.collect::<Vec<_>>()),
        solvers.join(", "),
        stores.join(", "),
        Adapter::names().join(", "),
    )
}

fn columns(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter()
        .map(|(name, about)| format!("  {name:width$}  {about}").trim_end().to_owned() + "\n")
        .collect()
}

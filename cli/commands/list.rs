use statewave_driver::{Contents, Entry};

pub(super) fn text(contents: &Contents) -> String {
    format!(
        "Specs:\n{}\nPuzzles:\n{}\nSolvers:  {}\nStores:   {}\nAdapters: {}\n",
        columns(&contents.specs),
        columns(&contents.puzzles),
        contents.solvers.join(", "),
        contents.stores.join(", "),
        contents.adapters.join(", "),
    )
}

fn columns(entries: &[Entry]) -> String {
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    let line = |Entry { name, about, .. }: &Entry| format!("  {name:width$}  {about}");
    entries.iter().map(|entry| line(entry).trim_end().to_owned() + "\n").collect()
}

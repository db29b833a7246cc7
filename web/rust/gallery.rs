//! What the page offers: the shipped specs, and the words that the editor completes.

use serde_json::{Value, json};
use statewave_driver::{Catalog, Entry, Plain, Spec, Test};
use statewave_rules::Rules;

pub(crate) fn gallery(catalog: &Catalog) -> Value {
    let contents = catalog.contents();
    let sample = |test: &Test| {
        let settings = test.settings().into_iter().map(|(name, value)| format!("{name}={value}"));
        json!({ "input": test.input, "settings": Vec::from_iter(settings).join("\n") })
    };
    let example = |Entry { name, about, .. }: &Entry| {
        let spec = catalog.find(name.as_ref(), &Plain).ok()?;
        let samples = Vec::from_iter(spec.tests().iter().map(sample));
        Some(
            json!({ "name": name, "title": about, "spec": spec.source().text(), "samples": samples }),
        )
    };
    json!({
        "examples": Vec::from_iter(contents.specs.iter().filter_map(example)),
        "puzzles": contents.puzzles,
        "solvers": contents.solvers,
        "schema": Spec::schema(),
        "builtins": Vec::from_iter(Rules::builtins()),
    })
}

//! The language as its users meet it.

mod bad_specs;
mod docs;
mod errors;
mod expressions;
mod gallery;
mod judging;
mod limits;
mod pictures;
mod reading;

use statewave::puzzle::{Expected, Param, Params, Puzzle, Rejection};
use statewave::text::Source;
use statewave::{Error, Search};
use statewave_rules::Rules;

type Model = <Rules as Puzzle>::Problem;

/// A spec on one input.
struct Case {
    rules: Rules,
    model: Model,
    search: Search,
}

impl Case {
    fn new(spec: &str, input: &str) -> Result<Self, Error> {
        Self::with(spec, input, Params::new(), Search::new().threads(1))
    }

    fn with(spec: &str, input: &str, mut params: Params, search: Search) -> Result<Self, Error> {
        let rules = Rules::parse(&Source::new("spec.toml", spec), &mut params)?;
        params.finish()?;
        let (instances, _) = Source::new("input", input).read(false, |input| rules.read(input))?;
        let model = rules.prepare(&instances[0], &search)?;
        Ok(Self { rules, model, search })
    }

    fn solve(&self) -> Result<(String, Option<u64>), Error> {
        let solution = self.search.solve(&self.model)?.into_solution()?;
        let answer = self.rules.answer(&self.model, solution.as_ref(), &self.search)?;
        Ok((answer, solution.map(|solution| solution.cost())))
    }

    fn judge(&self, output: &str) -> Result<(), Rejection> {
        let ((answer, cost), output) = (self.solve().unwrap(), Source::new("output", output));
        let mut reader = output.reader();
        self.rules.check(&self.model, &mut reader, &Expected::new(&answer, cost))?;
        Ok(reader.end()?)
    }
}

/// The answer, or the first line of the error.
fn run(spec: &str, input: &str) -> String {
    outcome(Case::new(spec, input))
}

fn outcome(case: Result<Case, Error>) -> String {
    match case.and_then(|case| case.solve()) {
        Ok((answer, _)) => answer,
        Err(error) => error.to_string().lines().next().unwrap().to_owned(),
    }
}

/// The text of a file, by its path from the root of the repository.
fn file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn shipped(name: &str) -> String {
    file(&format!("specs/rules/{name}.toml"))
}

/// Every spec of the gallery, in a fixed order.
fn gallery() -> Vec<String> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../specs/rules")).unwrap();
    let mut specs: Vec<_> =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    specs.sort();
    specs
}

/// A spec that is solved at once, and prints an expression.
fn printing(input: &str, expression: &str) -> String {
    format!(
        "input = \"{input}\"\n[output]\nfound = \"${{{expression}}}\"\n\
         [state]\nstill = {{ in = [0], start = 0 }}\n[goal]\nwhen = true"
    )
}

/// Runs the `[[test]]` entries of a spec, and returns how many there are.
fn run_tests(spec: &str) -> usize {
    let table: toml::Table = spec.parse().unwrap();
    let tests = table["test"].as_array().unwrap();
    for test in tests {
        let mut params = Params::new();
        for (name, value) in test.get("set").into_iter().flat_map(|set| set.as_table().unwrap()) {
            params.set(name, Param::Untyped(value.to_string()), None);
        }
        let [input, output] = ["input", "output"].map(|key| test[key].as_str().unwrap());
        let case = Case::with(spec, input, params, Search::new())
            .unwrap_or_else(|e| panic!("{e}\n{spec}"));
        assert_eq!(case.judge(output), Ok(()), "{:?} in\n{spec}", case.solve());
    }
    tests.len()
}

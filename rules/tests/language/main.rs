//! The language as its users meet it.

mod bad_specs;
mod cases;
mod compiling;
mod decimals;
mod derived;
mod docs;
mod effects;
mod errors;
mod expressions;
mod gallery;
mod hints;
mod judging;
mod lattice;
mod library;
mod limits;
mod pictures;
mod questions;
mod rank_moves;
mod reading;
mod scores;
mod tables;
mod text;

use statewave::puzzle::{Expected, Param, Params, Puzzle, Rejection};
use statewave::text::{Reader, Source};
use statewave::{Error, Search};
use statewave_rules::{Model, Rules};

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
        let output = Source::new("output", output);
        let mut reader = output.reader();
        self.check(&mut reader)?;
        Ok(reader.end()?)
    }

    fn check(&self, output: &mut Reader<'_>) -> Result<(), Rejection> {
        let best = self.search.solve(&self.model).unwrap().into_solution().unwrap();
        let answer = self.rules.answer(&self.model, best.as_ref(), &self.search).unwrap();
        let expected = Expected::new(&answer, best.as_ref().map(|best| best.cost()));
        self.rules.check(&self.model, output, &expected.with_score(best.and_then(|it| it.score())))
    }
}

/// A spec on every case of an input.
struct File {
    rules: Rules,
    cases: Vec<Case>,
}

impl File {
    fn with(spec: &str, input: &str, mut params: Params) -> Result<Self, Error> {
        let rules = Rules::parse(&Source::new("spec.toml", spec), &mut params)?;
        params.finish()?;
        let (instances, _) = Source::new("input", input).read(false, |input| rules.read(input))?;
        let cases = instances.iter().map(|instance| {
            let search = Search::new().threads(1).memory_limit(2 << 30);
            Ok(Case { rules: rules.clone(), model: rules.prepare(instance, &search)?, search })
        });
        Ok(Self { cases: cases.collect::<Result<_, Error>>()?, rules })
    }

    /// The cases that print an answer, and any summary.
    fn parts(&self) -> Result<(&[Case], Option<String>), Error> {
        let Some(summary) = self.rules.summary() else { return Ok((&self.cases, None)) };
        let answers = self.cases.iter().map(Case::solve).collect::<Result<Vec<_>, _>>()?;
        let solved: Vec<_> =
            answers.into_iter().filter(|it| it.1.is_some()).map(|it| it.0).collect();
        let text = summary.write(&solved, &Search::new())?;
        Ok((if summary.replaces_answers() { &[] } else { &self.cases }, Some(text)))
    }

    fn output(&self) -> Result<String, Error> {
        let (cases, summary) = self.parts()?;
        let answers = cases.iter().map(|case| Ok(case.solve()?.0)).chain(summary.map(Ok));
        Ok(answers.collect::<Result<Vec<_>, Error>>()?.join("\n"))
    }

    fn judge(&self, output: &str) -> Result<(), Rejection> {
        let (output, (cases, summary)) = (Source::new("output", output), self.parts().unwrap());
        let mut reader = output.reader();
        cases.iter().try_for_each(|case| case.check(&mut reader))?;
        Expected::new(&summary.unwrap_or_default(), None).tokens(&mut reader)?;
        Ok(reader.end()?)
    }
}

/// The answer, or the first line of the error.
fn run(spec: &str, input: &str) -> String {
    let output = File::with(spec, input, Params::new()).and_then(|file| file.output());
    output.unwrap_or_else(|error| error.to_string().lines().next().unwrap().to_owned())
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
        let file = File::with(spec, input, params).unwrap_or_else(|e| panic!("{e}\n{spec}"));
        assert_eq!(file.judge(output), Ok(()), "{:?} in\n{spec}", file.output());
    }
    tests.len()
}

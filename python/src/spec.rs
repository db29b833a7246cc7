//! A loaded spec, and the commands on it.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Deserialize;
use serde_json::json;
use statewave::text::Source;
use statewave::{Error, Medium};
use statewave_driver::{Catalog, Detail, Driver, Entrants, Job, Listing, Plain, Questions, units};

use crate::failure::Failure;
use crate::settings;
use crate::stream::{Caller, Payload, Stream};
use crate::walk::Walk;

/// The bytes of a text, or where to find them.
#[derive(FromPyObject)]
pub enum Text {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

impl Text {
    fn open(&self, name: &str, driver: &Driver) -> Result<Source, Error> {
        match self {
            Self::Bytes(bytes) => Source::load(name, &bytes[..]),
            Self::Path(path) => driver.open(path),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Svg,
    Html,
}

impl From<Format> for Medium {
    fn from(format: Format) -> Self {
        match format {
            Format::Svg => Self::Svg,
            Format::Html => Self::Html,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Solve { instance: Option<usize> },
    SolveAll {},
    Solutions { top: Option<u64> },
    Output {},
    Compare { solvers: Vec<String>, stores: Vec<String>, weights: Vec<String>, repeat: u16 },
    Explore { count: bool, hardest: bool, components: bool },
    Check {},
    Audit { sample: usize },
    Explain {},
    Show { instance: usize, format: Format },
    Walk { instance: Option<usize> },
    Test {},
}

/// A spec with its constants.
#[pyclass(frozen, module = "statewave_search._native")]
pub struct Spec(Arc<Driver>);

/// Hands over the spec that has this text, or this name or path.
#[pyfunction]
pub fn load(spec: Text, constants: String) -> PyResult<Stream> {
    loading(constants, move |catalog| match spec {
        Text::Bytes(bytes) => catalog.parse(Source::load("<spec>", &bytes[..])?),
        Text::Path(path) => catalog.find(&path, &Plain),
    })
}

/// Hands over the record of `engine list`.
#[pyfunction]
pub fn contents() -> PyResult<Stream> {
    Stream::of(|caller| Ok(caller.record(&Catalog::new().contents())?))
}

fn loading(
    constants: String,
    parse: impl FnOnce(Catalog) -> Result<statewave_driver::Spec, Error> + Send + 'static,
) -> PyResult<Stream> {
    Stream::of(move |caller| {
        let driver = Driver::new(parse(Catalog::new())?, settings::constants(&constants)?)?;
        Ok(caller.handle(Payload::Spec(Spec(Arc::new(driver))))?)
    })
}

#[pymethods]
impl Spec {
    /// What messages call it.
    #[getter]
    fn name(&self) -> &str {
        self.0.spec().source().name()
    }

    #[getter]
    fn title(&self) -> Option<&str> {
        self.0.spec().title()
    }

    #[getter]
    fn text(&self) -> &str {
        self.0.spec().source().text()
    }

    /// Hands over the same spec with these constants in place of its own.
    fn reload(&self, constants: String) -> PyResult<Stream> {
        let source = self.0.spec().source().clone();
        loading(constants, move |catalog| catalog.parse(source))
    }

    /// Hands over the records of a command. `output` is what `check` judges.
    fn run(&self, command: String, options: String, input: Text, output: Text) -> PyResult<Stream> {
        let driver = Driver::clone(&self.0);
        Stream::of(move |caller| {
            let driver = driver.options(settings::options(&options)?).host(caller.clone());
            let command: Command = serde_json::from_str(&command)?;
            command.run(&driver, &input, &output, caller)
        })
    }
}

impl Command {
    fn run(self, driver: &Driver, input: &Text, output: &Text, to: &Caller) -> Result<(), Failure> {
        let job = || driver.read(&input.open("<input>", driver)?);
        Ok(match self {
            Self::Solve { instance } => {
                one(job()?, instance)?.run(Detail::Steps, &mut |it| to.record(&it))
            }
            Self::SolveAll {} => job()?.run(Detail::Steps, &mut |it| to.record(&it)),
            Self::Solutions { top } => {
                let which = top.map_or(Listing::Optimal, Listing::Cheapest);
                job()?.list(which, Detail::Steps, &mut |it| to.record(&it))
            }
            Self::Output {} => whole_output(&job()?, to),
            Self::Compare { solvers, stores, weights, repeat } => {
                let entrants = Entrants {
                    solvers: parsed(&solvers, FromStr::from_str)?,
                    stores: parsed(&stores, FromStr::from_str)?,
                    weights: parsed(&weights, units::parse_weight)?,
                    repeat,
                };
                job()?.compare(&entrants, &mut |it| {
                    if let Some(claims) = it.disagreement() {
                        return Err(Error::Model(format!("solvers disagree: {claims}")));
                    }
                    it.rows.iter().try_for_each(|row| to.record(row))
                })
            }
            Self::Explore { count, hardest, components: graph } => {
                job()?.explore(Questions { count, hardest, graph }, &mut |it| to.record(&it))
            }
            Self::Check {} => to.record(&job()?.check(&output.open("<output>", driver)?, None)?),
            Self::Audit { sample } => job()?.audit(sample, &mut |it| to.record(&it)),
            Self::Explain {} => job()?.explain(&mut |it| to.record(&it)),
            Self::Show { instance, format } => {
                let title = driver.spec().title().unwrap_or(driver.spec().source().name());
                to.record(&job()?.show(instance, title, format.into())?.0)
            }
            Self::Walk { instance } => {
                let session = one(job()?, instance)?.play(1)?;
                to.handle(Payload::Walk(Walk::new(session, driver.clone())))
            }
            Self::Test {} => {
                driver.spec().tests().iter().zip(1..).try_for_each(|(test, number)| {
                    to.record(&driver.test(test, &format!("test {number}"))?)
                })
            }
        }?)
    }
}

/// The job of the instance with a number, or of the only one.
fn one(job: Job, instance: Option<usize>) -> Result<Job, Error> {
    match (instance, job.instances()) {
        (None | Some(1), 1) => Ok(job),
        (Some(number), _) => job.only(number),
        (None, count) => Err(Error::input(format!(
            "the input has {count} instances: choose one with `instance`, or call `solve_all`"
        ))),
    }
}

/// Hands over each answer, and then all that `engine run` would print, unless a limit was reached.
fn whole_output(job: &Job, to: &Caller) -> Result<(), Error> {
    let (mut lines, mut solved, mut is_whole) = (Vec::new(), Vec::new(), true);
    job.run(Detail::Text, &mut |answer| {
        is_whole &= answer.verdict.limit().is_none();
        if job.has_summary() {
            solved.extend(answer.verdict.total().and(answer.text.clone()));
        }
        lines.extend(answer.text.clone().filter(|_| !job.is_only_summary()));
        to.record(&answer)
    })?;
    if is_whole {
        lines.extend(job.summary(&solved)?);
        to.record(&json!({ "output": String::from_iter(lines.into_iter().map(|it| it + "\n")) }))?;
    }
    Ok(())
}

fn parsed<T, E: ToString>(
    words: &[String],
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>, Failure> {
    words.iter().map(|word| parse(word).map_err(|error| Failure::new("argument", error))).collect()
}

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;
use statewave::puzzle::{Expected, Rejection};
use statewave::text::{Reader, Source};
use statewave::{Error, Solver};

use crate::answer::Detail;
use crate::driver::Driver;
use crate::job::Job;
use crate::spec::Test;
use crate::units::plain;

/// The record of `check`: an output is accepted, or why not. It displays as a checker's message.
#[derive(Clone, Debug)]
pub struct Ruling(pub Result<(), Rejection>);

impl Ruling {
    /// The word for it in JSON, which is testlib's.
    pub fn status(&self) -> &'static str {
        match self.0 {
            Ok(()) => "accepted",
            Err(Rejection::Wrong(_)) => "wrong-answer",
            Err(Rejection::Malformed(_)) => "presentation-error",
            Err(_) => "fail",
        }
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(()) => f.write_str("ok: accepted"),
            Err(rejection) => rejection.fmt(f),
        }
    }
}

impl Serialize for Ruling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "status": self.status(), "message": self.to_string() }).serialize(serializer)
    }
}

/// The record of one of a spec's tests.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct TestResult {
    /// Whether the test's output is a right answer, and so is the engine's.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// The engine's output.
    pub answer: String,
}

impl Job {
    /// Solves each instance, and judges an output. Any optimal answer is accepted. The jury's answer
    /// is judged first, if there is one, and it is the judge's failure if that is rejected.
    ///
    /// # Errors
    /// As [`run`](Self::run), and [`Error::Stopped`] at a limit.
    pub fn check(&self, output: &Source, jury: Option<&Source>) -> Result<Ruling, Error> {
        let outputs = Vec::from_iter([output].into_iter().chain(jury));
        let (mut rulings, _) = self.judge(&outputs)?;
        Ok(match rulings.get(1) {
            Some(Ruling(Err(why))) => {
                Ruling(Err(Rejection::Failure(format!("the jury's answer is not accepted: {why}"))))
            }
            _ => rulings.swap_remove(0),
        })
    }

    /// A ruling on each output, and the engine's own.
    fn judge(&self, outputs: &[&Source]) -> Result<(Vec<Ruling>, String), Error> {
        // The judge never settles for less than the optimum.
        let solver = self.driver.options.solver.filter(|&solver| solver != Solver::Beam);
        let mut readings: Vec<_> = outputs.iter().map(|output| (output.reader(), Ok(()))).collect();
        let (mut answers, mut solved) = (Vec::new(), Vec::new());
        for (instance, number) in self.instances.iter().zip(1..) {
            let search = self.start().solver(solver.unwrap_or_default()).weight(1.0);
            let prepared = instance.prepare(&search)?;
            let best = prepared.solve(&search, Detail::Text)?.finished()?;
            let (text, verdict) = (best.text.unwrap_or_default(), best.verdict);
            let cost = verdict.total().map(|_| verdict.cost().unwrap_or(0));
            if self.has_summary() {
                solved.extend(cost.map(|_| text.clone()));
            }
            if self.is_only_summary() {
                continue;
            }
            let numbered = |mut rejection| {
                if let Rejection::Wrong(why) | Rejection::Malformed(why) | Rejection::Failure(why) =
                    &mut rejection
                    && self.instances() > 1
                {
                    why.insert_str(0, &format!("instance {number}: "));
                }
                rejection
            };
            let expected = Expected::new(&text, cost).with_score(verdict.score());
            for (reader, ruling) in readings.iter_mut().filter(|(_, ruling)| ruling.is_ok()) {
                *ruling = prepared.check(reader, &expected).map_err(numbered);
            }
            answers.push(text);
        }
        let last = self.summary(&solved)?;
        let finish = |(mut reader, so_far): (Reader<'_>, Result<(), Rejection>)| {
            so_far?;
            Expected::new(last.as_deref().unwrap_or_default(), None).tokens(&mut reader)?;
            Ok(reader.end()?)
        };
        let rulings = readings.into_iter().map(finish).map(Ruling).collect();
        answers.extend(last);
        Ok((rulings, answers.join("\n")))
    }
}

impl Driver {
    /// Runs one of the spec's [tests](crate::Spec::tests), which messages call by `name`.
    ///
    /// # Errors
    /// If its settings or its input are wrong, and as [`Job::check`].
    pub fn test(&self, test: &Test, name: &str) -> Result<TestResult, Error> {
        let source = |part, text| Source::new(plain(&format!("{name} {part}")), text);
        let (input, expected) = (source("input", &test.input), source("output", &test.output));
        let puzzle = self.spec.puzzle(Some(test), &self.settings)?;
        let job = Self { puzzle, tables: Default::default(), ..self.clone() }.read(&input)?;
        let (mut rulings, answer) = job.judge(&[&expected])?;
        if !answer.split_whitespace().eq(expected.text().split_whitespace()) {
            rulings.extend(job.judge(&[&Source::new("the engine's answer", &answer)])?.0);
        }
        let ruling = Ruling(rulings.into_iter().try_for_each(|ruling| ruling.0));
        Ok(TestResult { ruling, answer })
    }
}

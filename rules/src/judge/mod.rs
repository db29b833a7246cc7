//! Judging someone's output, where more than one is right.

mod listing;
mod shown;
mod tolerance;

pub(crate) use listing::Listing;
pub(crate) use shown::Shown;
pub(crate) use tolerance::tokens;

use statewave::puzzle::{Expected, Rejection};
use statewave::text::Reader;

use crate::fault::Result;
use crate::model::Model;

/// An output with single spaces between its tokens, and the places where the answer may end.
struct Claim {
    text: String,
    ends: Vec<usize>,
    tolerance: Option<f64>,
}

impl Claim {
    /// The text that holds the answer. Among cases it may end with any of so many lines.
    fn new(model: &Model, mut output: Reader<'_>, lines: Option<usize>) -> Self {
        let has_cases = model.world.spec.cases.is_some();
        let lines = lines.filter(|_| has_cases).unwrap_or(usize::MAX);
        let tolerance = model.world.spec.output.tolerance;
        let mut claim = Self { text: String::new(), ends: vec![0], tolerance };
        for line in std::iter::from_fn(|| output.line()).take(lines) {
            claim.text += if claim.text.is_empty() { "" } else { " " };
            claim.text += &tidy(line.text);
            claim.ends.push(claim.text.len());
        }
        if !has_cases {
            claim.ends = vec![claim.text.len()];
        }
        claim
    }

    /// An answer has about as many lines as the engine's, unless each move has its own.
    fn most_lines(expected: &Expected<'_>) -> usize {
        2 * expected.answer().lines().count() + 2
    }

    fn may_end(&self, at: usize) -> bool {
        self.ends.binary_search(&at).is_ok()
    }

    /// Where an answer ends, if it is the one claimed.
    fn end_of(&self, answer: &str) -> Option<usize> {
        self.after(&tidy(answer)).filter(|&end| self.may_end(end))
    }

    /// The place after a tidy text, if the claim begins with it.
    fn after(&self, opening: &str) -> Option<usize> {
        match self.tolerance {
            Some(tolerance) => tolerance::after(&self.text, opening, tolerance),
            None => self.text.starts_with(opening).then_some(opening.len()),
        }
    }

    /// Moves the output past the answer, if the verdict is where that ends. A fault is the judge's.
    fn settle(
        &self,
        verdict: Result<Result<usize, Rejection>>,
        model: &Model,
        output: &mut Reader<'_>,
    ) -> Result<(), Rejection> {
        let end = verdict.map_err(|fault| {
            Rejection::Failure(fault.into_error(&model.world.spec.source).to_string())
        })??;
        for _ in self.text[..end].split_whitespace() {
            output.token("the answer")?;
        }
        Ok(())
    }
}

/// A text with single spaces between its tokens.
fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

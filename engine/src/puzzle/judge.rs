use std::collections::HashMap;

use crate::model::Generator;
use crate::text::{Reader, counted, quote};
use crate::{Cost, Error, Problem};

/// Why an output is not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// It can be read, but it breaks the rules or is not optimal.
    #[error("wrong answer: {0}")]
    Wrong(String),
    /// It is not in the form of an answer.
    #[error("wrong output format: {0}")]
    Malformed(String),
    /// The judge is at fault: the output beats the optimum, or the model failed.
    #[error("FAIL: {0}")]
    Failure(String),
}

/// An error in reading the output makes it malformed; any other is the judge's failure.
impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        match error {
            Error::Input { .. } => Self::Malformed(error.to_string()),
            _ => Self::Failure(error.to_string()),
        }
    }
}

/// What the engine found, and the usual ways to hold an output against it.
#[derive(Clone, Copy, Debug)]
pub struct Expected<'a> {
    answer: &'a str,
    cost: Option<Cost>,
}

impl<'a> Expected<'a> {
    /// The engine's answer, and its optimum if there is a solution.
    pub fn new(answer: &'a str, cost: Option<Cost>) -> Self {
        Self { answer, cost }
    }

    /// The engine's own answer.
    pub fn answer(&self) -> &'a str {
        self.answer
    }

    /// The optimum, if there is a solution.
    pub fn cost(&self) -> Option<Cost> {
        self.cost
    }

    /// Reads as many tokens as the answer has, and wants the same ones.
    pub fn tokens(&self, output: &mut Reader<'_>) -> Result<(), Rejection> {
        for expected in self.answer.split_whitespace() {
            let found = output.token(&quote(expected))?.text;
            if found != expected {
                let message = format!("expected {}, found {}", quote(expected), quote(found));
                return Err(Rejection::Wrong(message));
            }
        }
        Ok(())
    }

    /// Judges an answer that is one number, or `none` where there is no solution.
    pub fn number(&self, output: &mut Reader<'_>, none: &str) -> Result<(), Rejection> {
        let is_answer = |text: &str| {
            none.split_whitespace().next() == Some(text)
                || text.parse::<i64>().is_ok_and(|number| number.to_string() == text)
        };
        if !output.peek().is_some_and(|token| is_answer(token.text)) {
            return Err(output.expected(format!("a whole number or {}", quote(none))).into());
        }
        self.tokens(output)
    }

    /// Judges a solution that was replayed and found valid. `unit` is what its cost counts, in the
    /// singular.
    pub fn valid(&self, cost: Cost, unit: &str) -> Result<(), Rejection> {
        let found = counted(cost, unit);
        match self.cost {
            Some(best) if cost == best => Ok(()),
            Some(best) if cost > best => {
                let verb = if best == 1 { "suffices" } else { "suffice" };
                Err(Rejection::Wrong(format!("valid, but {found} where {best} {verb}")))
            }
            _ => Err(Rejection::Failure(format!("a valid solution of {found} beats the judge"))),
        }
    }

    /// Judges the claim that there is no solution.
    pub fn unsolvable(&self) -> Result<(), Rejection> {
        self.cost.map_or(Ok(()), |best| {
            Err(Rejection::Wrong(format!("claims no solution, but there is one of cost {best}")))
        })
    }
}

/// Plays moves by their [labels](Problem::label) from a start to a goal, and returns the cost.
/// Where a label fits several moves or starts, the cheapest reading that works counts.
///
/// # Errors
/// [`Rejection::Wrong`], naming the first move that cannot be made, or if no goal is reached.
pub fn replay<P: Problem>(
    problem: &P,
    labels: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Cost, Rejection> {
    let mut generator = Generator::new(problem);
    let mut reached: HashMap<_, Cost> = problem.starts().into_iter().map(|s| (s, 0)).collect();
    for (index, label) in labels.into_iter().enumerate() {
        let mut next = HashMap::new();
        for (state, so_far) in &reached {
            let moves = generator.list(state).map_err(|e| Rejection::Failure(e.to_string()))?;
            for (mv, cost, to) in moves {
                if problem.label(state, &mv) == label.as_ref() {
                    let best: &mut Cost = next.entry(to).or_insert(Cost::MAX);
                    *best = so_far.saturating_add(cost).min(*best);
                }
            }
        }
        if next.is_empty() {
            let (number, label) = (index + 1, quote(label.as_ref()));
            return Err(Rejection::Wrong(format!("move {number}, {label}, cannot be made there")));
        }
        reached = next;
    }
    let costs = reached.iter().filter(|(state, _)| problem.is_goal(state)).map(|(_, &cost)| cost);
    costs.min().ok_or_else(|| Rejection::Wrong("the moves do not reach a goal".to_owned()))
}

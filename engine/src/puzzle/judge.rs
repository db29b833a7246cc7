use std::collections::HashMap;

use crate::amounts::gain_of;
use crate::model::Generator;
use crate::text::{Reader, counted, quote};
use crate::{Cost, Error, Gain, Problem, Score, Scoring};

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
    score: Option<Score>,
}

impl<'a> Expected<'a> {
    /// The engine's answer, and its optimum if there is a solution.
    pub fn new(answer: &'a str, cost: Option<Cost>) -> Self {
        Self { answer, cost, score: None }
    }

    /// Adds the greatest score, for a problem with [`Scoring`].
    #[must_use]
    pub fn with_score(self, score: Option<Score>) -> Self {
        Self { score, ..self }
    }

    /// The greatest score, if the problem is scored and has a solution.
    pub fn score(&self) -> Option<Score> {
        self.score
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

    /// Judges a solution that was replayed and found valid, by its score.
    pub fn valid_score(&self, total: Gain) -> Result<(), Rejection> {
        match self.score {
            Some(best) if Score::Finite(total) == best => Ok(()),
            Some(best) if Score::Finite(total) < best => Err(Rejection::Wrong(format!(
                "valid, but it scores {total} and the best is {best}"
            ))),
            _ => Err(Rejection::Failure(format!("a valid score of {total} beats the judge"))),
        }
    }

    /// Judges the claim that there is no solution.
    pub fn unsolvable(&self) -> Result<(), Rejection> {
        self.cost.map_or(Ok(()), |best| {
            let best = self.score.map_or(format!("cost {best}"), |score| format!("score {score}"));
            Err(Rejection::Wrong(format!("claims no solution, but there is one of {best}")))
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
    let least = play(problem, labels, i128::from, |_| 0)?;
    Ok(Cost::try_from(least).unwrap_or(Cost::MAX))
}

/// As [`replay`], for a problem with [`Scoring`]: returns the score of the best reading.
///
/// # Errors
/// As [`replay`], and [`Rejection::Failure`] if the problem has no scores or the total overflows.
pub fn replay_score<P: Problem>(
    problem: &P,
    labels: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Gain, Rejection> {
    let unscored = || Rejection::Failure("the problem has no scores".to_owned());
    let scoring = problem.as_scoring().ok_or_else(unscored)?;
    let loss = |gain: Gain| -i128::from(gain);
    let least =
        play(problem, labels, |toll| loss(gain_of(toll)), |goal| loss(scoring.worth(goal)))?;
    Gain::try_from(-least).map_err(|_| Error::Overflow.into())
}

/// The least total of any reading of the labels, given the price of a move and of stopping.
fn play<P: Problem>(
    problem: &P,
    labels: impl IntoIterator<Item = impl AsRef<str>>,
    of_move: impl Fn(Cost) -> i128,
    of_goal: impl Fn(&P::State) -> i128,
) -> Result<i128, Rejection> {
    let mut generator = Generator::new(problem);
    let mut reached: HashMap<_, i128> = problem.starts().into_iter().map(|s| (s, 0)).collect();
    for (index, label) in labels.into_iter().enumerate() {
        let mut next = HashMap::new();
        for (state, so_far) in &reached {
            let moves = generator.list(state).map_err(|e| Rejection::Failure(e.to_string()))?;
            for (mv, cost, to) in moves {
                if problem.label(state, &mv) == label.as_ref() {
                    let best: &mut i128 = next.entry(to).or_insert(i128::MAX);
                    *best = (so_far + of_move(cost)).min(*best);
                }
            }
        }
        if next.is_empty() {
            let (number, label) = (index + 1, quote(label.as_ref()));
            return Err(Rejection::Wrong(format!("move {number}, {label}, cannot be made there")));
        }
        reached = next;
    }
    let goals = reached.iter().filter(|(state, _)| problem.is_goal(state));
    let totals = goals.map(|(goal, so_far)| so_far + of_goal(goal));
    totals.min().ok_or_else(|| Rejection::Wrong("the moves do not reach a goal".to_owned()))
}

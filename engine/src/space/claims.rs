//! The laws that a heuristic and a dominance claim to keep, tested at given states.

use crate::amounts::toll;
use crate::model::Generator;
use crate::{Cost, Dominance, Error, Heuristic, Problem, Score, Scoring, Solution};

/// A state without its resources, and their amounts.
#[derive(Debug)]
pub(crate) struct Split<S> {
    pub rest: S,
    pub amounts: Vec<i64>,
}

impl<S: Clone + Eq> Split<S> {
    pub fn of(dominance: &impl Dominance<S>, state: &S) -> Self {
        let (mut rest, mut amounts) = (state.clone(), vec![0; dominance.resources()]);
        dominance.split(&mut rest, &mut amounts);
        Self { rest, amounts }
    }

    pub fn dominates(&self, other: &Self) -> bool {
        self.amounts.iter().zip(&other.amounts).all(|(own, other)| own >= other)
            && self.rest == other.rest
    }
}

/// How `rich` fails to keep up with `poor`, which it is said to dominate, if it does fail.
pub(crate) fn shortfall<P: Problem>(
    problem: &P,
    dominance: &impl Dominance<P::State>,
    [rich, poor]: [&P::State; 2],
) -> Result<Option<String>, Error> {
    let scoring = problem.as_scoring();
    let blame = |how: &str| {
        Ok(Some(format!("it is said to dominate {}, but {how}", problem.describe(poor))))
    };
    let worth = |state| problem.is_goal(state).then(|| scoring.as_ref().map(|it| it.worth(state)));
    if worth(rich) < worth(poor) {
        return blame(if worth(rich).is_some() { "is worth less" } else { "only that is a goal" });
    }
    let mut generator = Generator::lenient(problem);
    let mut answers = vec![(scoring.as_ref().map_or(0, |_| toll(0)), Split::of(dominance, rich))];
    for (_, cost, next) in generator.list(rich)? {
        answers.push((cost, Split::of(dominance, &next)));
    }
    for (_, cost, next) in generator.list(poor)? {
        let goal = Split::of(dominance, &next);
        if !answers.iter().any(|(own, next)| *own <= cost && next.dominates(&goal)) {
            return blame(&format!(
                "has no move as good as that one's to {}",
                problem.describe(&next)
            ));
        }
    }
    Ok(None)
}

/// The last state of a solution whose estimate the rest of it refutes, and how.
pub(crate) fn misestimate<'s, P: Problem>(
    problem: &P,
    heuristic: &impl Heuristic<P::State>,
    solution: &'s Solution<P::State, P::Move>,
) -> Option<(&'s P::State, String)> {
    let (end, is_scored) = (solution.states.last()?, solution.score.is_some());
    if solution.score == Some(Score::Unbounded) {
        return None;
    }
    let mut rest = i128::from(problem.as_scoring().map_or(0, |scoring| scoring.worth(end)));
    let steps =
        solution.steps().rev().map(|it| (it.from, i128::from(it.cost) + i128::from(it.gain)));
    [(end, 0)].into_iter().chain(steps).find_map(|(state, step)| {
        rest += step;
        Some((state, refute(heuristic.estimate(state), rest, is_scored)?))
    })
}

/// What is wrong with an estimate, if anything, where a path costs or gains `real`.
pub(crate) fn refute(estimate: Option<Cost>, real: i128, is_scored: bool) -> Option<String> {
    let holds = |estimate| if is_scored { estimate >= real } else { estimate <= real };
    let claim = match estimate {
        Some(estimate) if holds(i128::from(estimate)) => return None,
        Some(estimate) => format!("its estimate is {estimate}"),
        None => "it is called a dead end".to_owned(),
    };
    Some(match is_scored {
        true => format!("{claim}, but {real} can be gained"),
        false => format!("{claim}, but a goal is {real} away"),
    })
}

/// The error of a search that has found a law broken at a state.
pub(crate) fn false_claim(claim: &str, state: &str, detail: &str) -> Error {
    Error::Model(format!("{claim}, so the answer could be wrong\nstate: {state}\n{detail}"))
}

pub(crate) const FALSE_HEURISTIC: &str = "the heuristic is no true bound";
pub(crate) const FALSE_DOMINANCE: &str = "a resource that is marked as `better` is not always so";

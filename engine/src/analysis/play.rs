//! Playing a problem by hand.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::erased::{AnyProblem, AnyState, AnyTable, ProblemObject};
use crate::{
    Cost, Error, Gain, Game, Limit, Measure, Outcome, Problem, Score, Scoring, Search, Solution,
    Value, list_moves,
};

/// The most starts that are offered.
const MOST_STARTS: usize = 1000;
/// A problem of no more states is solved whole, once. In a larger one, each move takes a search.
const TABLE_STATES: u64 = 1 << 21;

/// A problem that is played by hand: the moves made so far, and those that can be made next.
///
/// Where there are several starts, the first choice is among those.
///
/// ```
/// use std::sync::Arc;
/// use statewave::{Play, Prospect, Search, closures};
///
/// let doubling = |&n: &u32| [(n + 1, 1), (n * 2, 1)].into_iter().filter(|&(n, _)| n <= 12);
/// let mut play = Play::new(Arc::new(closures::problem([3], 1..=1, doubling, |&n| n == 12)))?;
/// assert_eq!(play.prospects(&Search::new())?, [Prospect::Cost(4), Prospect::Cost(2)]);
/// play.choose(1)?;
/// assert_eq!(play.describe(), "6");
/// # Ok::<(), statewave::Error>(())
/// ```
pub struct Play {
    problem: Arc<dyn ProblemObject>,
    /// The one start, or the first of several.
    start: AnyState,
    /// The starts, if there are several.
    openings: Vec<Choice>,
    line: Vec<Choice>,
    choices: Vec<Choice>,
    /// `None` until it has been tried for.
    table: Option<Option<AnyTable>>,
    known: HashMap<AnyState, Prospect>,
}

/// A move that can be made.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Its [label](Problem::label).
    pub label: String,
    /// Its cost, which is 0 if the problem is scored.
    pub cost: Cost,
    /// Its [gain](Scoring::gain).
    pub gain: Gain,
    /// Whether the opponent moves next.
    passes_turn: bool,
    is_start: bool,
    to: AnyState,
}

/// The best that can still be had, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prospect {
    /// A goal, at this further cost.
    Cost(Cost),
    /// This further score.
    Score(Score),
    /// This result of a game.
    Outcome(Outcome),
    /// No goal can be reached.
    DeadEnd,
    /// This limit left the question open.
    Unknown(Limit),
}

impl Prospect {
    fn of<S, M>(solution: Option<Solution<S, M>>) -> Self {
        let Some(solution) = solution else { return Self::DeadEnd };
        let played = solution.score().map(Self::Score).or(solution.outcome().map(Self::Outcome));
        played.unwrap_or(Self::Cost(solution.cost()))
    }

    /// The prospect of making a move that leads to this one.
    fn before(self, choice: &Choice) -> Result<Self, Error> {
        let sum = match self {
            _ if choice.is_start => Some(self),
            Self::Cost(rest) => rest.checked_add(choice.cost).map(Self::Cost),
            Self::Score(Score::Finite(rest)) => match choice.passes_turn {
                true => choice.gain.checked_sub(rest),
                false => choice.gain.checked_add(rest),
            }
            .map(|score| Self::Score(Score::Finite(score))),
            Self::Outcome(outcome) => Some(Self::Outcome(outcome.before(!choice.passes_turn))),
            _ => Some(self),
        };
        sum.ok_or(Error::Overflow)
    }

    /// Its place on one scale where less is better, unless it is unknown. For costs and scores, a
    /// difference on it is one of cost or of score.
    pub fn loss(self) -> Option<i128> {
        const FAR: i128 = 1 << 100;
        Some(match self {
            Self::Cost(cost) => cost.into(),
            Self::Score(score) => score.finite().map_or(-FAR, |score| -i128::from(score)),
            Self::Outcome(outcome) => match (outcome.value(), outcome.plies().unwrap_or(0)) {
                (Value::Win, plies) => i128::from(plies) - FAR,
                (Value::Loss, plies) => FAR - i128::from(plies),
                (Value::Draw, _) => 0,
            },
            Self::DeadEnd => FAR,
            Self::Unknown(_) => return None,
        })
    }
}

impl Play {
    /// Begins at the start.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if there is no start or more than a thousand, or if the problem has
    /// chance or does not add its costs up; or the problem's fault.
    pub fn new<P: Problem + 'static>(problem: Arc<P>) -> Result<Self, Error> {
        Self::of(problem)
    }

    fn of(object: Arc<dyn ProblemObject>) -> Result<Self, Error> {
        if object.erased().has_chance || object.erased().measure() != Measure::Total {
            let reason = "to be played, a puzzle must add its costs up, and have no chance";
            return Err(Error::Unsupported(reason.to_owned()));
        }
        let mut seen = HashSet::new();
        let starts = object.starts().filter(|it| seen.insert(it.clone()));
        let mut openings = Vec::from_iter(starts.take(MOST_STARTS + 1).map(|to| {
            let state = object.describe(&to).replace('\n', " / ");
            let label = format!("start at {state}");
            Choice { label, cost: 0, gain: 0, passes_turn: false, is_start: true, to }
        }));
        let start = match openings.len() {
            1 => openings.remove(0).to,
            2..=MOST_STARTS => openings[0].to.clone(),
            _ => {
                let reason = format!("to be played, a puzzle needs from 1 to {MOST_STARTS} starts");
                return Err(Error::Unsupported(reason));
            }
        };
        let (line, choices, known) = Default::default();
        let mut play = Self { problem: object, start, openings, line, choices, table: None, known };
        play.choices = play.list()?;
        Ok(play)
    }

    /// The moves made so far.
    pub fn line(&self) -> &[Choice] {
        &self.line
    }

    /// The moves that can be made now. There are none at a goal, unless the score may still grow.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// Makes the move at an index of the [`choices`](Self::choices).
    ///
    /// # Errors
    /// If there is no such move, or the problem fails after it. Nothing is then changed.
    pub fn choose(&mut self, index: usize) -> Result<(), Error> {
        let missing = || Error::input("there is no such move");
        self.line.push(self.choices.get(index).cloned().ok_or_else(missing)?);
        self.choices = self.list().inspect_err(|_| _ = self.line.pop())?;
        Ok(())
    }

    /// Takes the last move back, and tells whether there was one.
    ///
    /// # Errors
    /// The problem's fault.
    pub fn undo(&mut self) -> Result<bool, Error> {
        let undone = self.line.pop().is_some();
        self.choices = self.list()?;
        Ok(undone)
    }

    /// Whether the first choice, among several starts, is still to be made.
    pub fn needs_start(&self) -> bool {
        self.line.is_empty() && !self.openings.is_empty()
    }

    /// The [description](Problem::describe) of the position.
    pub fn describe(&self) -> String {
        self.problem.describe(self.state())
    }

    /// Whether the position is a goal.
    pub fn is_goal(&self) -> bool {
        !self.needs_start() && self.problem.is_goal(self.state())
    }

    /// In a game, whether the side to move is the one that began.
    pub fn is_first_player_s_turn(&self) -> Option<bool> {
        let passes = self.line.iter().filter(|choice| choice.passes_turn).count();
        self.problem.erased().as_game().map(|_| passes.is_multiple_of(2))
    }

    /// If the problem is scored: the score so far, with the worth of the position if it is a goal. In
    /// a game it is the first player's less the other's.
    pub fn score(&self) -> Option<i128> {
        let problem = self.problem.erased();
        let scoring = problem.as_scoring()?;
        let worth = if self.is_goal() { scoring.worth(self.state()) } else { 0 };
        Some(self.line.iter().rfold(worth.into(), |rest: i128, choice| {
            i128::from(choice.gain) + if choice.passes_turn { -rest } else { rest }
        }))
    }

    /// What stopping here comes to, if this is a goal of one player's scored problem.
    pub fn stopping(&self) -> Option<Prospect> {
        let problem = self.problem.erased();
        let scoring =
            problem.as_scoring().filter(|_| problem.as_game().is_none() && self.is_goal())?;
        Some(Prospect::Score(Score::Finite(scoring.worth(self.state()))))
    }

    /// How often play has been in the position that a move leads to. Among equally good moves, always
    /// making one with the fewest visits leads out of any cycle that costs nothing.
    pub fn visits(&self, choice: &Choice) -> usize {
        let passed = self.line.iter().map(|made| &made.to).chain([&self.start]);
        passed.filter(|&state| *state == choice.to).count()
    }

    /// If a game without scores is over: its result for the side to move.
    pub fn outcome(&self) -> Option<Outcome> {
        let problem = self.problem.erased();
        let game = problem.as_game().filter(|_| problem.as_scoring().is_none())?;
        let outcome = || if self.is_goal() { game.outcome(self.state()) } else { Outcome::DRAW };
        self.choices.is_empty().then(outcome)
    }

    /// What each of the [`choices`](Self::choices) comes to for whoever makes it, itself included.
    /// Give it a [started](Search::started) search, for one time limit on them all.
    ///
    /// A small problem is solved whole, once. In a large one each move takes a search, which is some
    /// times slower than [`Search::solve`] and derives nothing from rules.
    ///
    /// # Errors
    /// As [`Search::solve`], and [`Error::Stopped`] if it is cancelled.
    pub fn prospects(&mut self, search: &Search) -> Result<Vec<Prospect>, Error> {
        let choices = self.choices.clone();
        choices.iter().map(|choice| self.value(&choice.to, search)?.before(choice)).collect()
    }

    fn value(&mut self, state: &AnyState, search: &Search) -> Result<Prospect, Error> {
        if let Some(&known) = self.known.get(state) {
            return Ok(known);
        }
        let (problem, search) = (&self.problem, search.auxiliary());
        // Whatever keeps the table from being built, the search below meets it again or does without.
        let build = || problem.table(&search.clone().state_limit(TABLE_STATES));
        if let Some(table) = self.table.get_or_insert_with(build) {
            let of_distance =
                |distance: Option<_>| distance.map_or(Prospect::DeadEnd, Prospect::Cost);
            let distance = || problem.distance(table, state).map(of_distance);
            if let Some(listed) =
                problem.value(table, state).map(Prospect::Outcome).or_else(distance)
            {
                return Ok(listed);
            }
        }
        let problem = problem.erased().starting_from(state.clone());
        match search.keep_path(false).solve(&problem)?.into_solution().map(Prospect::of) {
            Ok(prospect) => Ok(*self.known.entry(state.clone()).or_insert(prospect)),
            Err(Error::Stopped(stop)) if stop.limit != Limit::Cancelled => {
                Ok(Prospect::Unknown(stop.limit))
            }
            Err(error) => Err(error),
        }
    }

    fn state(&self) -> &AnyState {
        self.line.last().map_or(&self.start, |choice| &choice.to)
    }

    fn list(&self) -> Result<Vec<Choice>, Error> {
        if self.needs_start() {
            return Ok(self.openings.clone());
        }
        let (problem, from) = (self.problem.erased(), self.state());
        if self.is_goal() && is_final(&problem, from) {
            return Ok(Vec::new());
        }
        let (game, scoring) = (problem.as_game(), problem.as_scoring());
        let choices = list_moves(&problem, from)?.into_iter().map(|(mv, cost, to)| Choice {
            label: self.problem.label(from, &mv),
            cost: if scoring.is_some() { 0 } else { cost },
            gain: scoring.as_ref().map_or(0, |scoring| scoring.gain(from, &mv, &to)),
            passes_turn: (game.as_ref()).is_some_and(|game| {
                game.turn(from).is_none_or(|turn| game.turn(&to) != Some(turn))
            }),
            is_start: false,
            to,
        });
        let choices = choices.collect();
        self.problem.fault().map_or(Ok(choices), Err)
    }
}

/// Whether play ends at this goal.
fn is_final(problem: &AnyProblem<'_>, goal: &AnyState) -> bool {
    match (problem.as_game(), problem.as_scoring()) {
        // It may stand for a position of another game.
        (Some(game), None) => game.outcome(goal).plies().unwrap_or(0) == 0,
        (None, Some(_)) => false,
        _ => true,
    }
}

#[cfg(feature = "draw")]
impl Play {
    /// The position alone, for drawing. `standing` is shown in place of a result.
    ///
    /// # Errors
    /// As [`Film::of`](crate::Film::of).
    pub fn still(&self, standing: &str) -> Result<crate::Film, Error> {
        crate::Film::of(&self.problem.erased(), self.state(), [], standing)
    }

    /// As [`still`](Self::still), with a frame for the start and for each move made, and after those
    /// one for each of the first so many `choices`.
    ///
    /// # Errors
    /// The same.
    pub fn film(&self, standing: &str, choices: usize) -> Result<crate::Film, Error> {
        let moves = self.line.iter().chain(self.choices.iter().take(choices));
        let moves = moves.map(|it| (&*it.label, i128::from(it.cost) + i128::from(it.gain), &it.to));
        let chosen = self.line.first().filter(|first| first.is_start);
        let start = chosen.map_or(&self.start, |first| &first.to);
        crate::Film::of(&self.problem.erased(), start, moves, standing)
    }
}

impl fmt::Debug for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Play").field("line", &self.line).finish_non_exhaustive()
    }
}

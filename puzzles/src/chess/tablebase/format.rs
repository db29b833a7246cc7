//! A position a line; each answer is a line such as `win in 3 plies: Kb6 Kb8 Qg8#`.

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Reader, Source};
use statewave::{Error, Outcome, Problem, Search, Value};

use super::notation::{self, Written};
use super::{Ending, fen, wrappers};
use crate::chess::four_men::Position;

pub(crate) struct ChessTablebase;

impl Configure for ChessTablebase {
    const ABOUT: &'static str = "The distance to mate of chess positions with at most four men";

    fn configure(_: &mut Params) -> Result<Self, Error> {
        Ok(Self)
    }
}

/// Reads the next word, if `parse` takes it.
fn word<'a, T>(
    output: &mut Reader<'a>,
    wanted: &str,
    parse: impl Fn(&'a str) -> Option<T>,
) -> Result<T, Error> {
    let value = output.peek().and_then(|token| parse(token.text));
    let value = value.ok_or_else(|| output.expected(wanted))?;
    output.token(wanted).map(|_| value)
}

fn read_outcome(output: &mut Reader<'_>) -> Result<Outcome, Error> {
    let decisive = word(output, "`win`, `loss` or `draw`", |text| match text {
        "win" => Some(Some(Outcome::win as fn(u32) -> Outcome)),
        "loss" => Some(Some(Outcome::loss as fn(u32) -> Outcome)),
        "draw" | "draw:" => Some(None),
        _ => None,
    })?;
    let Some(outcome) = decisive else { return Ok(Outcome::DRAW) };
    word(output, "`in`", |text| (text == "in").then_some(()))?;
    let plies = word(output, "a number of plies", |text| text.parse().ok())?;
    let is_unit = |text| ["ply", "ply:", "plies", "plies:"].contains(&text);
    word(output, "`plies:`", |text| is_unit(text).then(|| outcome(plies)))
}

/// What a move is worth to its player, given the outcome for the opponent after it.
fn worth(after: Outcome) -> Outcome {
    match (after.value(), after.plies()) {
        (Value::Win, Some(plies)) => Outcome::loss(plies + 1),
        (_, Some(plies)) => Outcome::win(plies + 1),
        (_, None) => Outcome::DRAW,
    }
}

impl Puzzle for ChessTablebase {
    type Instance = Position;
    type Problem = Ending;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Position>, Error> {
        let plain = if input.is_strict() { None } else { wrappers::unwrapped(input)? };
        let Some(plain) = plain else { return fen::read_all(input) };
        while input.raw_line().is_some() {}
        fen::read_all(&mut Source::new(input.source().name(), plain).reader())
    }

    fn prepare(&self, &start: &Position, search: &Search) -> Result<Ending, Error> {
        Ending::new(start, search)
    }

    fn answer(
        &self,
        ending: &Ending,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let (line, outcome) = solution
            .and_then(|line| Some((line, line.outcome()?)))
            .ok_or_else(|| Error::Model("a game has no outcome".into()))?;
        let moves: String =
            line.steps().map(|step| format!(" {}", ending.label(step.from, step.mv))).collect();
        Ok(if moves.is_empty() { outcome.to_string() } else { format!("{outcome}:{moves}") })
    }

    fn check(
        &self,
        ending: &Ending,
        output: &mut Reader<'_>,
        _: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let (claim, mut names) = (read_outcome(output)?, Vec::new());
        while !output.at_line_end() {
            let parse = |text| match notation::without_number(text) {
                "" => Some(None),
                name => Written::parse(name).map(|written| Some((name, written))),
            };
            names.extend(word(output, "a move such as `Qb2#`", parse)?);
        }
        let table = ending.search.table(ending)?;
        let outcome = |position| {
            let outcome = table.outcome(ending, &position);
            ending.fault().map_or(outcome, Err)
        };
        let wrong = |reason| Err(Rejection::Wrong(reason));
        let Some(mut position) = ending.starts().into_iter().next() else {
            return Err(Rejection::Failure("there is no position to judge".into()));
        };
        if claim != outcome(position)? {
            return wrong(format!("claims a {claim}, but it is a {}", outcome(position)?));
        }
        for (number, (name, written)) in (1..).zip(names) {
            let next = match written.results(ending.shown(position))[..] {
                [next] => ending.shown(next),
                [] => return wrong(format!("move {number}, {name}, is not a legal move")),
                _ => return wrong(format!("move {number}, {name}, does not say which man moves")),
            };
            let (best, got) = (outcome(position)?, worth(outcome(next)?));
            if got != best {
                return wrong(format!("move {number}, {name}, turns a {best} into a {got}"));
            }
            position = next;
        }
        match claim == Outcome::DRAW || position.is_checkmate() {
            true => Ok(()),
            false => wrong("the line stops before checkmate".into()),
        }
    }
}

//! Shortest paths on the grid maps of the Moving AI benchmarks.

mod landmarks;
mod map;
mod model;
mod read;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::fmt::Write;
use std::sync::Arc;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Reader, Token, quote};
use statewave::{Cost, Error, Search};

use self::landmarks::Landmark;
use self::map::{Heading, STRAIGHT};
use self::model::Route;
use super::answer::{AnswerLine, illegal};
use super::if_affordable;

/// The relative difference within which two lengths are the same: the benchmarks give six digits.
const TOLERANCE: f64 = 1e-5;
/// A route whose ends are nearer than this never waits for landmarks.
const SHORT: Cost = 16 * STRAIGHT;

#[derive(Debug)]
pub(crate) struct GridMap {
    /// `from` and `to`.
    ends: Option<[[i64; 2]; 2]>,
    /// Kept to point at `from` or `to` if they do not fit the map.
    params: Params,
    uses_landmarks: bool,
    line: AnswerLine,
}

#[derive(Debug)]
pub(crate) struct Scenario {
    route: Route,
    repays_landmarks: bool,
}

impl Configure for GridMap {
    const ABOUT: &'static str = "Shortest paths on Moving AI maps and scenarios";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        let ends = match (params.integers("from")?, params.integers("to")?) {
            (Some(_), None) => return Err(params.error("from", "`from` needs a `to`")),
            (None, Some(_)) => return Err(params.error("to", "`to` needs a `from`")),
            (from, to) => from.zip(to).map(<[_; 2]>::from),
        };
        let heuristics = [("octile", false), ("landmarks", true)];
        let uses_landmarks = params.choice("heuristic", &heuristics)?.unwrap_or(true);
        let line = AnswerLine::configure(params)?;
        Ok(Self { ends, params: params.clone(), uses_landmarks, line })
    }
}

impl GridMap {
    fn routes(&self, input: &mut Reader<'_>) -> Result<Vec<Route>, Error> {
        let offset = input.offset();
        if !read::is_map(input) {
            let routes = read::scenarios(input)?;
            if self.ends.is_some() {
                input
                    .note(offset, "scenarios have their own ends, so `from` and `to` are not used");
            }
            return Ok(routes);
        }
        let map = Arc::new(read::map(input)?);
        let Some([from, to]) = self.ends else {
            let name = input.source().name().escape_debug();
            let hint = "add `--set from=X,Y --set to=X,Y`, or give a .scen file";
            return Err(Error::input(format!("{name}: a map has no start or goal; {hint}")));
        };
        let cell = |name, at| read::free_cell(&map, at).map_err(|why| self.params.error(name, why));
        Ok(vec![Route::new(&map, cell("from", from)?, cell("to", to)?)])
    }
}

impl Puzzle for GridMap {
    type Instance = Scenario;
    type Problem = Route;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Scenario>, Error> {
        let routes = self.routes(input)?;
        // Among obstacles, a search covers about the square on the line between its ends.
        let mut searched = HashMap::new();
        for Route { map, from, to, .. } in &routes {
            let square = (from.octile(*to) / STRAIGHT).pow(2);
            *searched.entry(Arc::as_ptr(map)).or_insert(0) += square.min(map.len() as u64);
        }
        let scenario = |route: Route| Scenario {
            repays_landmarks: route.from.octile(route.to) >= SHORT
                && Landmark::is_repaid(&route.map, searched[&Arc::as_ptr(&route.map)]),
            route,
        };
        Ok(routes.into_iter().map(scenario).collect())
    }

    fn prepare(&self, scenario: &Scenario, search: &Search) -> Result<Route, Error> {
        let Route { map, from, to, .. } = &scenario.route;
        let mut route = Route::new(map, *from, *to);
        if self.uses_landmarks && search.saves_tables() {
            route.landmarks = Landmark::best_for(&route, search)?;
        } else if self.uses_landmarks && scenario.repays_landmarks {
            route.landmarks =
                if_affordable(Landmark::best_for(&route, search))?.unwrap_or_default();
        }
        Ok(route)
    }

    fn answer(
        &self,
        _: &Route,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        Ok(self
            .line
            .write(solution.map(|found| (decimal(length(found.moves())), runs(found.moves())))))
    }

    /// The moves may be left out, as they are in the benchmarks' own answers.
    fn check(
        &self,
        route: &Route,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        if self.line.claims_unsolvable(output) {
            return expected.unsolvable();
        }
        let claimed = output.peek().and_then(|token| read::length(token.text));
        let claimed = claimed.ok_or_else(|| output.expected("a length"))?;
        let written = output.token("a length")?.text;
        let (rounding, written) = (rounding(written), quote(written));
        let walked = if output.at_line_end() { None } else { Some(walk(route, output)?) };
        output.end_line()?;
        let best = expected.cost().and(expected.answer().split(' ').next().and_then(read::length));
        let same = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * b;
        let is_claimed =
            |length: f64| same(claimed, length) || (claimed - length).abs() <= rounding;
        Err(Rejection::Wrong(match (walked, best) {
            (Some(walked), _) if !is_claimed(walked) => {
                format!("the line says {written}, but its moves have length {}", decimal(walked))
            }
            (_, Some(best)) if walked.map_or(is_claimed(best), |it| same(it, best)) => {
                return Ok(());
            }
            (Some(walked), Some(best)) if walked > best => {
                format!("valid, but of length {} where {} suffices", decimal(walked), decimal(best))
            }
            (Some(walked), _) => {
                let message = format!("a valid path of length {} beats the judge", decimal(walked));
                return Err(Rejection::Failure(message));
            }
            (None, _) => {
                let right = expected.answer().split(' ').next().unwrap_or_default();
                format!("expected {}, found {written}", quote(right))
            }
        }))
    }
}

/// How far rounding may have moved a length that is written with two decimals or more.
fn rounding(written: &str) -> f64 {
    let decimals = written.split_once('.').map_or("", |(_, decimals)| decimals);
    match decimals.len() {
        count @ 2..16 if decimals.bytes().all(|byte| byte.is_ascii_digit()) => {
            0.5 / 10_f64.powi(count as i32)
        }
        _ => 0.0,
    }
}

/// The true length, free of the rounding in fixed-point costs.
fn length(moves: &[Heading]) -> f64 {
    let diagonals = moves.iter().filter(|heading| heading.is_diagonal()).count();
    (moves.len() - diagonals) as f64 + diagonals as f64 * SQRT_2
}

fn decimal(length: f64) -> String {
    format!("{length:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Moves as `3N NE 12E`.
fn runs(moves: &[Heading]) -> String {
    let mut text = String::new();
    for run in moves.chunk_by(|a, b| a == b) {
        if run.len() > 1 {
            let _ = write!(text, "{}", run.len());
        }
        text.extend([run[0].name(), " "]);
    }
    text.pop();
    text
}

fn run(Token { text, .. }: Token<'_>) -> Option<(u32, Heading)> {
    let (count, name) = text.split_at(text.find(|ch: char| !ch.is_ascii_digit())?);
    let (_, heading) =
        Heading::NAMED.into_iter().find(|named| named.0.eq_ignore_ascii_case(name))?;
    Some((if count.is_empty() { 1 } else { count.parse().ok()? }, heading))
}

/// Replays the rest of a line, and returns its length.
fn walk(route: &Route, output: &mut Reader<'_>) -> Result<f64, Rejection> {
    let (mut at, mut walked, mut index) = (route.from, 0.0, 0);
    while !output.at_line_end() {
        let parsed = output.peek().and_then(run);
        let (count, heading) =
            parsed.ok_or_else(|| output.expected("a move such as `N` or `3SE`"))?;
        let written = output.token("a move")?.text;
        for _ in 0..count {
            if !route.map.allows(at, heading) {
                let fault = match route.map.terrain(at.step(heading)) {
                    0 => "meets an obstacle or the edge",
                    _ if heading.is_diagonal() => "cuts a corner or enters closed terrain",
                    _ => "enters terrain that is closed from there",
                };
                return Err(illegal(index, written, format!("{fault} after {at}")));
            }
            at = at.step(heading);
        }
        (walked, index) = (walked + f64::from(count) * length(&[heading]), index + 1);
    }
    if at != route.to {
        return Err(Rejection::Wrong(format!("the moves end at {at}, not at {}", route.to)));
    }
    Ok(walked)
}

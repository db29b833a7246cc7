//! Judging an output that lists moves, by playing them.
//!
//! Labels may hold spaces or have nothing between them, so an output cannot be split into moves
//! beforehand. Instead every move whose label stands next in the text is followed. A reading is
//! accepted if it ends at a goal and fills the template to the very text that was given.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow::Continue;

use statewave::puzzle::{Expected, Rejection};
use statewave::text::{Reader, quote};
use statewave::{Cost, Gain, Measure, Problem, Score, Scoring};
use statewave_task::State;

use super::tolerance::is_within;
use super::{Claim, tidy};
use crate::answer::Line;
use crate::fault::Result;
use crate::model::Model;
use crate::spec::Template;
use crate::tree::{Expr, Needs};
use crate::types::Type;
use crate::value::{decimal_length, overflow};

/// A `found` template that prints the moves, after nothing but fixed text and numbers.
pub(crate) struct Listing<'a> {
    model: &'a Model,
    before: &'a [Expr],
    separator: String,
    is_last: bool,
}

/// A cost, or the opposite of a score.
type Price = i128;

/// The most by which a decimal cost is rounded, unless the spec asks for fewer places.
const ROUNDING: f64 = 1e-9;

/// A state that some moves at the start of the text lead to.
struct Prefix {
    state: State,
    cost: Price,
    /// The reading that it extends, and the label that it adds.
    parent: Option<(usize, String)>,
}

/// Whether a part of a template is the same for every solution.
fn is_fixed(part: &Expr) -> bool {
    part.needs == Needs::default()
}

/// The place after `piece` in a tidy text, if it stands at `at`. Any blanks match any others.
fn skip(text: &str, mut at: usize, piece: &str) -> Option<usize> {
    for ch in piece.chars() {
        let is_at_gap = at == 0 || at == text.len() || text[..at].ends_with(' ');
        match if ch.is_whitespace() { ' ' } else { ch } {
            ' ' if is_at_gap => {}
            ch if text[at..].starts_with(ch) => at += ch.len_utf8(),
            _ => return None,
        }
    }
    Some(at)
}

/// Keeps the least cost in an entry, and tells whether that is a new one.
fn is_cheapest<K: Ord>(entry: Entry<'_, K, Price>, cost: Price) -> bool {
    let least = entry.or_insert(Price::MAX);
    cost < std::mem::replace(least, cost.min(*least))
}

impl<'a> Listing<'a> {
    pub fn of(model: &'a Model) -> Option<Self> {
        let spec = &model.world.spec;
        let (place, separator) =
            spec.output.found.listing().filter(|_| spec.ending.stuck.is_none())?;
        let separator = match separator {
            Some(separator) => model.world.evaluator(&[]).value(separator).ok()?.to_string(),
            None => " ".to_owned(),
        };
        let parts = spec.output.found.parts();
        Some(Self { model, before: &parts[..place], separator, is_last: place + 1 == parts.len() })
    }

    pub fn judge(&self, output: &mut Reader<'_>, expected: &Expected<'_>) -> Result<(), Rejection> {
        let lines = (!self.separator.contains('\n')).then(|| Claim::most_lines(expected));
        let claim = Claim::new(self.model, output.clone(), lines);
        claim.settle(self.verdict(&claim, output, expected), self.model, output)
    }

    /// Where the answer ends, if it is right.
    fn verdict(
        &self,
        claim: &Claim,
        start: &Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<Result<usize, Rejection>> {
        let (spec, search) = (&self.model.world.spec, &self.model.world.search);
        let stated = |template: &Template| {
            template.fill(self.model, &Line::default(), search).map(|text| claim.end_of(&text))
        };
        let replayed = match self.skip_header(&claim.text) {
            Some(at) => self.replay(claim, at)?,
            None => Err(start.expected("the start of an answer").into()),
        };
        let (price, end) = match (replayed, stated(&spec.output.none)?) {
            (Ok((_, 0)), Some(end @ 1..)) | (Err(_), Some(end)) => {
                return Ok(expected.unsolvable().map(|()| end));
            }
            (Err(rejection), None) if expected.score() == Some(Score::Unbounded) => {
                return Ok(stated(&spec.output.unbounded)?.ok_or(rejection));
            }
            (Err(rejection), None) => return Ok(Err(rejection)),
            (Ok(best), _) => best,
        };
        let verdict = match (
            spec.ending.is_scored,
            self.model.costs() == (1..=1) && spec.ending.is_plain_path(),
        ) {
            _ if spec.ending.has_decimals => self.decimal_verdict(price, end, expected)?,
            (true, _) => expected.valid_score(Gain::try_from(-price).map_err(|_| overflow())?),
            (_, is_unit) => {
                let cost = price.try_into().unwrap_or(Cost::MAX);
                expected.valid(cost, if is_unit { "move" } else { "cost unit" })
            }
        };
        Ok(match verdict {
            Err(Rejection::Wrong(_)) if spec.output.accepts_any => Ok(end),
            verdict => verdict.map(|()| end),
        })
    }

    /// Judges the price of a valid solution whose moves take up so many characters.
    fn decimal_verdict(
        &self,
        price: Price,
        len: usize,
        expected: &Expected<'_>,
    ) -> Result<Result<(), Rejection>> {
        let (spec, sign) =
            (&self.model.world.spec, if expected.score().is_some() { -1 } else { 1 });
        let best = match (expected.score().map(Score::finite), expected.cost()) {
            (Some(Some(score)), _) => Price::from(score),
            (None, Some(cost)) => cost.into(),
            (Some(None), _) => return Ok(Err(Rejection::Wrong("the score has no bound".into()))),
            (None, None) => return Ok(Err(Rejection::Failure("it beats the judge".into()))),
        };
        let excess = price - sign * best;
        let [found, best, error] = [sign * price, best, excess].map(|it| spec.ending.amount(it));
        // Rounding each move may part two solutions that are truly as good as each other.
        let is_near = error.float()?.abs() <= len as f64 * ROUNDING
            || is_within(found.float()?, best.float()?, spec.output.tolerance.unwrap_or(0.0));
        Ok(match excess {
            _ if is_near => Ok(()),
            ..0 => Err(Rejection::Failure(format!("a valid total of {found} beats the judge"))),
            _ => Err(Rejection::Wrong(format!(
                "valid, but it totals {found} and the best is {best}"
            ))),
        })
    }

    /// The price of a reading after one more move.
    fn after(&self, price: Price, amount: i64) -> Price {
        match self.model.measure() {
            Measure::GreatestStep => price.max(amount.into()),
            _ if self.model.world.spec.ending.is_scored => price - Price::from(amount),
            _ => price + Price::from(amount),
        }
    }

    fn skip_header(&self, text: &str) -> Option<usize> {
        self.before.iter().try_fold(0, |at, part| {
            if is_fixed(part) {
                return skip(
                    text,
                    at,
                    &self.model.world.evaluator(&[]).value(part).ok()?.to_string(),
                );
            }

            let rest = text[at..].trim_start_matches(|ch: char| ch.is_ascii_digit() || ch == '-');
            let end = match part.ty {
                Type::Int => text.len() - rest.len(),
                _ => at + decimal_length(&text[at..]),
            };
            Some(end).filter(|&end| end > at)
        })
    }

    /// The least price of a reading of the claim, whose moves start at `at`, and where it ends.
    fn replay(&self, claim: &Claim, at: usize) -> Result<Result<(Price, usize), Rejection>> {
        let (text, accepts_any) = (&claim.text, self.model.world.spec.output.accepts_any);
        let (mut readings, mut best, mut farthest) = (Vec::new(), None, (at, 0, false));
        // By place in the text, then by the number of moves, which the text may state.
        let (mut open, mut silent) = (BTreeMap::new(), BTreeMap::new());
        for state in self.model.starts() {
            open.insert((at, 0, state.clone()), readings.len());
            readings.push(Prefix { state, cost: 0, parent: None });
        }
        while let Some(((at, moves, state), index)) = open.pop_first() {
            self.model.world.search.check_limits()?;
            let (so_far, is_goal) = (readings[index].cost, self.model.is_goal(&state));
            farthest = farthest.max((at, moves, is_goal));
            if is_goal
                && (claim.may_end(at) || !self.is_last)
                && let price = so_far - self.worth(&state)
                && let Some(end) = claim.end_of(&self.text(&readings, index, price)?)
            {
                let rank = |&(price, end): &(Price, usize)| {
                    (if accepts_any { 0 } else { price }, Reverse(end), price)
                };
                best = best.into_iter().chain([(price, end)]).min_by_key(rank);
            }
            let Some(from) = skip(text, at, if moves == 0 { "" } else { &self.separator }) else {
                continue;
            };
            self.model.world.moves(&state, &mut |mut step| {
                let label = step.label()?;
                let Some(end) = skip(text, from, &label) else {
                    return Ok(Continue(()));
                };
                let (cost, parent) = (self.after(so_far, step.amount), Some((index, label)));
                let reading = Prefix { state: step.next.clone(), cost, parent };
                // Moves that print nothing could be repeated for ever.
                if end == at && !is_cheapest(silent.entry((at, step.next.clone())), cost) {
                    return Ok(Continue(()));
                }
                match open.entry((end, moves + 1, step.next)) {
                    Entry::Occupied(known) if readings[*known.get()].cost <= cost => {}
                    Entry::Occupied(known) => readings[*known.get()] = reading,
                    Entry::Vacant(new) => {
                        new.insert(readings.len());
                        readings.push(reading);
                    }
                }
                Ok(Continue(()))
            })?;
        }
        self.model.fault().map_or(Ok(()), Err)?;
        let (at, moves, is_goal) = farthest;
        Ok(best.ok_or_else(|| {
            Rejection::Wrong(match text[at..].trim_start() {
                rest if is_goal && (rest.is_empty() || !self.is_last) => {
                    "the moves reach a goal, but the rest of the answer does not fit them".into()
                }
                "" => "the moves do not reach a goal".into(),
                rest => format!("move {}, at {}, cannot be made there", moves + 1, quote(rest)),
            })
        }))
    }

    fn worth(&self, goal: &State) -> Price {
        self.model.as_scoring().map_or(0, |scoring| scoring.worth(goal).into())
    }

    /// What the template makes of a reading.
    fn text(&self, readings: &[Prefix], last: usize, price: Price) -> Result<String> {
        let parent = |reading: &&Prefix| Some(&readings[reading.parent.as_ref()?.0]);
        let mut chain: Vec<_> = std::iter::successors(Some(&readings[last]), parent).collect();
        chain.reverse();
        let states: Vec<_> = chain.iter().map(|reading| reading.state.clone()).collect();
        let labels = chain.iter().filter_map(|reading| Some(reading.parent.clone()?.1)).collect();
        let (cost, score) =
            (price.try_into().unwrap_or(Cost::MAX), (-price).try_into().unwrap_or(0));
        let line = Line { cost, score, states: &states, labels, ..Line::default() };
        let world = &self.model.world;
        Ok(tidy(&world.spec.output.found.fill(self.model, &line, &world.search)?))
    }
}

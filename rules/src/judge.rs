//! Judging an output that lists moves, by playing them.
//!
//! Labels may hold spaces or have nothing between them, so an output cannot be split into moves
//! beforehand. Instead every move whose label stands next in the text is followed. A reading is
//! accepted if it ends at a goal and fills the template to the very text that was given.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow::Continue;

use statewave::puzzle::{Expected, Rejection};
use statewave::text::{Reader, quote};
use statewave::{Cost, Problem};

use crate::answer::Line;
use crate::check::Type;
use crate::fault::Result;
use crate::model::Model;
use crate::spec::Figure;
use crate::state::State;
use crate::tree::{Expr, Kind, Needs};
use crate::value::Op;

/// A `found` template that prints the moves, after nothing but fixed text and numbers.
pub(crate) struct Listing<'a> {
    model: &'a Model,
    before: &'a [Expr],
    separator: String,
    is_last: bool,
}

/// A state that some moves at the start of the text lead to.
struct Reading {
    state: State,
    cost: Cost,
    /// The reading that it extends, and the label that it adds.
    parent: Option<(usize, String)>,
}

/// Whether a part of a template is the same for every solution.
fn is_fixed(part: &Expr) -> bool {
    part.needs == Needs::default()
}

/// A text with single spaces between its tokens.
fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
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
fn is_cheapest<K: Ord>(entry: Entry<'_, K, Cost>, cost: Cost) -> bool {
    let least = entry.or_insert(Cost::MAX);
    cost < std::mem::replace(least, cost.min(*least))
}

impl<'a> Listing<'a> {
    pub fn of(model: &'a Model) -> Option<Self> {
        let spec = &model.world.spec;
        let Kind::Apply(_, parts) = &spec.found.text.kind else { return None };
        let is_moves = |expr: &Expr| matches!(expr.kind, Kind::Local(local) if spec.found.figures[local] == Figure::Moves);
        let is_plain = |part: &Expr| is_fixed(part) || part.ty == Type::Int;
        let place = parts.iter().position(|part| !is_plain(part))?;
        let separator = match &parts[place].kind {
            _ if spec.ending.stuck.is_some() => return None,
            _ if is_moves(&parts[place]) => " ".to_owned(),
            Kind::Apply(Op::Join, both) if is_moves(&both[0]) && is_fixed(&both[1]) => {
                model.world.evaluator(&[]).value(&both[1]).ok()?.to_string()
            }
            _ => return None,
        };
        Some(Self { model, before: &parts[..place], separator, is_last: place + 1 == parts.len() })
    }

    pub fn judge(&self, output: &mut Reader<'_>, expected: &Expected<'_>) -> Result<(), Rejection> {
        let (start, mut tokens) = (output.clone(), Vec::new());
        while output.peek().is_some() {
            tokens.push(output.token("a move")?.text);
        }
        let verdict = self.verdict(&tidy(&tokens.join(" ")), &start, expected);
        verdict.map_err(|fault| {
            Rejection::Failure(fault.into_error(&self.model.world.spec.source).to_string())
        })?
    }

    fn verdict(
        &self,
        text: &str,
        start: &Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<Result<(), Rejection>> {
        let world = &self.model.world;
        let claims_none =
            text == tidy(&world.spec.none.fill(self.model, &Line::default(), &world.search)?);
        let replayed = match self.skip_header(text) {
            Some(at) => self.replay(text, at)?,
            None => Err(start.expected("the start of an answer").into()),
        };
        Ok(match replayed {
            Ok(cost) if self.model.costs() == (1..=1) => expected.valid(cost, "move"),
            Ok(cost) => expected.valid(cost, "cost unit"),
            Err(_) if claims_none => expected.unsolvable(),
            Err(rejection) => Err(rejection),
        })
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
            Some(text.len() - rest.len()).filter(|&end| end > at)
        })
    }

    /// The least cost of a reading of the whole text, whose moves start at `at`.
    fn replay(&self, text: &str, at: usize) -> Result<Result<Cost, Rejection>> {
        let (mut readings, mut best, mut farthest) = (Vec::new(), None, (at, 0, false));
        // By place in the text, then by the number of moves, which the text may state.
        let (mut open, mut silent) = (BTreeMap::new(), BTreeMap::new());
        for state in self.model.starts() {
            open.insert((at, 0, state.clone()), readings.len());
            readings.push(Reading { state, cost: 0, parent: None });
        }
        while let Some(((at, moves, state), index)) = open.pop_first() {
            self.model.world.search.check_limits()?;
            let (so_far, is_goal) = (readings[index].cost, self.model.is_goal(&state));
            farthest = farthest.max((at, moves, is_goal));
            if is_goal
                && (at == text.len() || !self.is_last)
                && self.text(&readings, index)? == text
            {
                best = Some(best.map_or(so_far, |best: Cost| best.min(so_far)));
            }
            let Some(from) = skip(text, at, if moves == 0 { "" } else { &self.separator }) else {
                continue;
            };
            self.model.world.moves(&state, &mut |mut step| {
                let label = step.label()?;
                let Some(end) = skip(text, from, &label) else {
                    return Ok(Continue(()));
                };
                let (cost, parent) = (so_far.saturating_add(step.cost), Some((index, label)));
                let reading = Reading { state: step.next.clone(), cost, parent };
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

    /// What the template makes of a reading.
    fn text(&self, readings: &[Reading], last: usize) -> Result<String> {
        let parent = |reading: &&Reading| Some(&readings[reading.parent.as_ref()?.0]);
        let mut chain: Vec<_> = std::iter::successors(Some(&readings[last]), parent).collect();
        chain.reverse();
        let states: Vec<_> = chain.iter().map(|reading| reading.state.clone()).collect();
        let labels = chain.iter().filter_map(|reading| Some(reading.parent.clone()?.1)).collect();
        let line = Line { cost: readings[last].cost, outcome: None, states: &states, labels };
        let world = &self.model.world;
        Ok(tidy(&world.spec.found.fill(self.model, &line, &world.search)?))
    }
}

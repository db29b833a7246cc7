//! Testing a saved table against a problem that it may not have been made for.
//!
//! Every state that the starts reach must have the entry that its moves give it. That leaves only
//! one table, the true one, unless free moves form a cycle whose states vouch for each other. So
//! where moves can be free, the best ones must also lead to a goal.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::Table;
use super::line::merit;
use super::section::Section;
use crate::limits::Meter;
use crate::model::Generator;
use crate::space::View;
use crate::{Cost, Error, Game, Outcome, Problem};

/// Looks at a state and its moves, and keeps those to follow. Returns whether to go on.
type Visit<'a, S, M> = &'a mut dyn FnMut(&S, &mut Vec<(M, Cost, S)>) -> Result<bool, Error>;

pub(super) struct Proof<'a, P: Problem> {
    pub table: &'a Table<P::State>,
    pub section: &'a Section,
    pub problem: &'a P,
}

impl<P: Problem> Proof<'_, P> {
    /// Whether the table is right for all that the starts reach. It generates each move once.
    #[cold]
    pub fn holds(&self, meter: &mut Meter<'_>) -> Result<bool, Error> {
        let Self { table, problem, .. } = *self;
        let starts = Vec::from_iter(problem.starts());
        match self.walk(starts.clone(), meter, &mut |state, moves| self.agrees(state, moves)) {
            Ok(true) if problem.as_game().is_none() && *problem.costs().start() == 0 => {}
            Err(Error::NotCovered(_)) => return Ok(false),
            verdict => return verdict,
        }
        let distance = |state: &P::State| table.distance(problem, state).ok().flatten();
        let Some(least) = starts.iter().filter_map(distance).min() else { return Ok(true) };
        let nearest = starts.into_iter().filter(|start| distance(start) == Some(least)).collect();
        let finds_no_goal = self.walk(nearest, meter, &mut |state, moves| {
            let left = distance(state);
            moves.retain(|(_, cost, next)| {
                distance(next).and_then(|it| it.checked_add(*cost)) == left
            });
            Ok(!problem.is_goal(state))
        })?;
        Ok(!finds_no_goal)
    }

    /// Whether a state has the entry that its moves give it.
    fn agrees(&self, state: &P::State, moves: &[(P::Move, Cost, P::State)]) -> Result<bool, Error> {
        let Self { table, problem, .. } = *self;
        let Some(game) = problem.as_game() else {
            let mut least = problem.is_goal(state).then_some(0);
            for (_, cost, next) in moves {
                let by_move = table.distance(problem, next)?.map(|rest| rest.saturating_add(*cost));
                least = least.into_iter().chain(by_move).min();
            }
            return Ok(table.distance(problem, state)? == least);
        };
        let mut best = None;
        for (_, _, next) in moves {
            let moves_again = game.turn(state).is_some_and(|turn| game.turn(next) == Some(turn));
            let by_move = table.outcome(problem, next)?.before(moves_again);
            best = best.into_iter().chain([by_move]).max_by_key(|&outcome| merit(outcome));
        }
        Ok(problem.is_goal(state)
            || table.outcome(problem, state)? == best.unwrap_or(Outcome::DRAW))
    }

    /// Visits each state that some reach before a goal. Returns false if `visit` ends that early.
    fn walk(
        &self,
        mut found: Vec<P::State>,
        meter: &mut Meter<'_>,
        visit: Visit<'_, P::State, P::Move>,
    ) -> Result<bool, Error> {
        let Self { section, problem, .. } = *self;
        let (view, mut generator) =
            (View::new(problem, section.info.is_symmetric), Generator::new(problem));
        // A complete table has no entry for a state that reaches no goal.
        let (mut marks, mut unlisted) = (Vec::<u64>::new(), HashSet::default());
        meter.memory.cover(&mut marks, section.info.entries.div_ceil(64) as usize, 0)?;
        let mut open = VecDeque::new();
        let is_whole = loop {
            for state in found.drain(..).map(|state| view.canonical(&state)) {
                let is_new = match section.index(view, &state)? {
                    Some(index) => {
                        let (word, bit) = (&mut marks[(index / 64) as usize], 1 << (index % 64));
                        std::mem::replace(word, *word | bit) & bit == 0
                    }
                    None => unlisted.insert(state.clone()),
                };
                open.extend(is_new.then_some(state));
            }
            let Some(state) = open.pop_front() else { break true };
            meter.tick()?;
            let mut moves =
                if problem.is_goal(&state) { Vec::new() } else { generator.list(&state)? };
            if !visit(&state, &mut moves)? {
                break false;
            }
            found.extend(moves.into_iter().map(|(_, _, next)| next));
        };
        meter.memory.free(marks);
        problem.fault().map_or(Ok(is_whole), Err)
    }
}

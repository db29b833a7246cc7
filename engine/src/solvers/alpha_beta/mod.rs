//! Alpha-beta search of two-player games, for those too large to analyse whole.
//!
//! A value is closed in on by questions of the form "is it at least this?", whose answers pile up in
//! one table. Who wins is settled first. The plies, which take more work, follow only if wanted.

mod history;
mod patterns;
mod prover;
mod scale;
mod table;

use prover::Prover;
use scale::{INFINITE, Range, Scale, WIN, outcome_of};
use table::Transpositions;

use super::cache::Cache;
use crate::limits::Meter;
use crate::model::LONGEST_DRAWN_LINE;
use crate::space::{Direction, Space};
use crate::store::Id;
use crate::{Error, Gain, Outcome};

/// What is asked of a game beyond who wins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Question {
    pub plies: bool,
    pub line: bool,
    /// Whether to use the [images](crate::Game::images) of positions.
    pub images: bool,
    /// The expansions after which to give up on a game that has cycles.
    pub patience: u64,
}

#[derive(Debug)]
pub(crate) enum Verdict {
    NoStart,
    GaveUp,
    /// With a best line, if it was asked for.
    Outcome(Outcome, Vec<Id>),
    Score(Gain, Vec<Id>),
}

pub(crate) async fn alpha_beta(
    space: &mut Space<'_>,
    question: Question,
    meter: &mut Meter<'_>,
) -> Result<Verdict, Error> {
    let scale = if space.abilities().scored { Scale::Score } else { Scale::Plies };
    let table = Transpositions::new(scale, Cache::new(space, meter));
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut prover = Prover::new(space, table);
    prover.uses_images = question.images;
    starts.iter().try_for_each(|&start| prover.table.meet(prover.space, start, meter))?;
    let count = starts.len();
    prover.held = starts;

    let mut best: Option<(i64, usize)> = None;
    for at in 0..count {
        prover.held.push(prover.held[at]);
        if scale == Scale::Plies && !find_winner(&mut prover, question.patience, meter).await? {
            return Ok(Verdict::GaveUp);
        }
        if scale == Scale::Score || question.plies || question.line {
            close_in(&mut prover, meter).await?;
        }
        let Range { least, most } = prover.table.range(prover.root());
        let value = if most < 0 { most } else { least };
        best = best.filter(|&(other, _)| other >= value).or(Some((value, at)));
        prover.held.pop();
    }
    let Some((value, at)) = best else { return Ok(Verdict::NoStart) };
    prover.held = vec![prover.held[at]];
    if question.line {
        play(&mut prover, value, meter).await?;
    }
    Ok(match scale {
        Scale::Score => Verdict::Score(value, prover.held),
        _ if question.plies || question.line => Verdict::Outcome(outcome_of(value)?, prover.held),
        _ => Verdict::Outcome(outcome_of(value.signum() * WIN)?.without_plies(), prover.held),
    })
}

/// Makes the table say whether the root reaches a threshold, unless the work runs out.
async fn ask(
    prover: &mut Prover<'_, '_>,
    threshold: i64,
    stop_at: u64,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    let is_known = prover.table.range(prover.root()).reaches(threshold).is_some();
    Ok(is_known || prover.prove(threshold, stop_at, meter).await?)
}

/// Settles who wins, unless it gives up. A search with no bound on its depth could drown beside a
/// quick win, so it is broken off now and then to look a little further ahead. That loses some of
/// its work, so each turn is much longer than the last.
async fn find_winner(
    prover: &mut Prover<'_, '_>,
    patience: u64,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    let is_settled = |prover: &Prover<'_, '_>| {
        let Range { least, most } = prover.table.range(prover.root());
        least.signum() == most.signum()
    };
    let (mut work, mut plies) = (1u64 << 12, 1);
    while !is_settled(prover) {
        if prover.is_lost && meter.stats.expanded >= patience {
            return Ok(false);
        }
        let stop_at = meter.stats.expanded.saturating_add(work / 32);
        while !is_settled(prover)
            && plies < WIN / 4
            && ask(prover, WIN - plies, stop_at, meter).await?
            && ask(prover, plies - WIN + 1, stop_at, meter).await?
        {
            plies += 1 + plies / 4;
        }
        let stop_at = meter.stats.expanded.saturating_add(work);
        _ = ask(prover, 1, stop_at, meter).await? && ask(prover, 0, stop_at, meter).await?;
        work = work.saturating_mul(16);
    }
    Ok(true)
}

/// Narrows the root's range to one value: by halves, or by leaps while one end is far off.
async fn close_in(prover: &mut Prover<'_, '_>, meter: &mut Meter<'_>) -> Result<(), Error> {
    let mut leap = 1;
    loop {
        let Range { least, most } = prover.table.range(prover.root());
        let middle = least.midpoint(most).max(least + 1);
        let threshold = match prover.table.scale {
            _ if least >= most => return Ok(()),
            // The first win found may be very long, and a deep search for a shorter one is dear.
            Scale::Plies if least > 0 => middle.max(most - (WIN - most)),
            Scale::Plies => middle.min(least + (WIN + least)),
            Scale::Score if least == -INFINITE && most == INFINITE => 0,
            Scale::Score if least == -INFINITE => most - leap + 1,
            Scale::Score if most == INFINITE => least + leap,
            Scale::Score => middle,
        };
        leap = (leap * 2).min(INFINITE / 4);
        ask(prover, threshold, u64::MAX, meter).await?;
    }
}

/// Extends the positions held, from a root of this value, by best moves to the end of the game.
async fn play(
    prover: &mut Prover<'_, '_>,
    mut value: i64,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let scale = prover.table.scale;
    loop {
        let (id, earlier) = (prover.root(), &prover.held[..prover.held.len() - 1]);
        let is_drawn = scale == Scale::Plies && value == 0;
        if is_drawn && (earlier.len() == LONGEST_DRAWN_LINE || earlier.contains(&id)) {
            return Ok(());
        }
        let choice = if !prover.space.is_goal(id) {
            prover.prove(value, u64::MAX, meter).await?;
            prover.choice
        } else if scale == Scale::Plies && !is_drawn && value.abs() < WIN {
            // A goal with plies left goes on through other goals, if the problem gives such moves.
            prover.list(id, meter)?.into_iter().find(|mv| {
                prover.space.is_goal(mv.to)
                    && scale.before(mv.ply, prover.table.range(mv.to)).least == value
            })
        } else {
            None
        };
        let Some(mv) = choice else { return Ok(()) };
        value = scale.after(mv.ply, value);
        meter.memory.push(&mut prover.held, mv.to)?;
    }
}

//! Alpha-beta search with a null window: is a position worth at least some threshold?
//!
//! A threshold that counts plies bounds the depth, so cycles do it no harm. One that asks for a win
//! at any distance does not. There a position met again is assumed to be no win, and whatever rests
//! on an assumption stays out of the table. If an assumption turns out wrong the search is repeated,
//! knowing the wins that it found. If none does, the assumed positions are a trap that the defender
//! never has to leave, and all become facts.

use super::history::{self, History};
use super::patterns::Patterns;
use super::scale::{Ply, Range, Scale, WIN, checked};
use super::table::Transpositions;
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::solvers::dynamic::endless_game;
use crate::space::{Direction, Edges, Graph, Sketch, Space};
use crate::store::Id;
use crate::{Error, Limit};

#[derive(Clone, Copy, Debug)]
pub(super) struct Reply {
    pub to: Id,
    pub ply: Ply,
    signature: u64,
    merit: i32,
    /// The expansions that its search took.
    work: u64,
}

/// A position under search.
#[derive(Debug)]
struct OpenPosition {
    id: Id,
    threshold: i64,
    /// Its undecided moves begin here in the stack of moves; those before `next` have failed.
    first: usize,
    next: usize,
    /// No move that has failed is worth more.
    most: i64,
    /// Whether a failure rests on an assumption.
    is_tentative: bool,
    background: Sketch,
    /// The count of expansions before its own.
    began: u64,
}

pub(super) struct Prover<'a, 'p> {
    pub space: &'a mut Space<'p>,
    pub table: Transpositions,
    /// Positions that its user holds. The last is the one asked about.
    pub held: Vec<Id>,
    /// The move by which that position last reached a threshold.
    pub choice: Option<Reply>,
    /// Whether it has met a cycle, or a line so long that it might as well have.
    pub is_lost: bool,
    history: History,
    patterns: Patterns,
    frames: Vec<OpenPosition>,
    moves: Vec<Reply>,
    edges: Edges,
    sketches: Vec<Sketch>,
    /// Whether an assumption that was relied on has turned out wrong.
    is_flawed: bool,
}

impl<'a, 'p> Prover<'a, 'p> {
    const LONG_LINE: usize = 1 << 16;

    pub fn new(space: &'a mut Space<'p>, table: Transpositions) -> Self {
        let (held, history, patterns, frames, moves, edges, sketches) = Default::default();
        let (choice, is_lost, is_flawed) = (None, false, false);
        Self {
            space,
            table,
            held,
            choice,
            is_lost,
            history,
            patterns,
            frames,
            moves,
            edges,
            sketches,
            is_flawed,
        }
    }

    pub fn root(&self) -> Id {
        self.held[self.held.len() - 1]
    }

    /// Searches the root, which is no goal, until the table says whether it reaches the threshold.
    /// Returns false if the count of expansions gets to `stop_at` first.
    pub async fn prove(
        &mut self,
        threshold: i64,
        stop_at: u64,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Error> {
        loop {
            let purges = self.table.cache.purges;
            (self.is_flawed, self.choice) = (false, None);
            self.enter(self.root(), threshold, meter)?;
            while !self.frames.is_empty() && meter.stats.expanded < stop_at {
                meter.pause().await?;
                self.advance(meter)?;
            }
            let is_finished = self.frames.is_empty();
            self.frames.clear();
            self.moves.clear();
            self.table.settle(is_finished && !self.is_flawed, meter)?;
            if !is_finished || !self.is_flawed {
                return Ok(is_finished);
            }
            // A win rests on no assumption. But a move that saves a draw may.
            let range = self.table.range(self.root());
            if range.least > 0 || range.most < 0 {
                return Ok(true);
            }
            // The wins that make the next pass differ may have been forgotten.
            if self.table.cache.purges > purges {
                self.table.cache.enlarge();
            }
        }
    }

    /// The moves of a position, in the problem's order.
    pub fn list(&mut self, id: Id, meter: &mut Meter<'_>) -> Result<Vec<Reply>, Error> {
        self.generate(id, false, meter).map(|()| self.moves.drain(..).collect())
    }

    /// Stacks the moves of a position. If it `is_hasty`, it stops at one that wins on the spot.
    fn generate(&mut self, id: Id, is_hasty: bool, meter: &mut Meter<'_>) -> Result<(), Error> {
        meter.tick()?;
        // The state limit counts expansions here, since what is stored is bounded anyway.
        if meter.stats.expanded >= meter.state_limit {
            return Err(Limit::States.into());
        }
        self.space.expand(Direction::Forward, &[id], &mut self.edges, meter)?;
        self.table.cover(self.space.bound(), meter)?;
        for edge in self.edges.iter().flatten() {
            self.table.meet(self.space, edge.to, meter)?;
            let is_scored = self.table.scale == Scale::Score;
            let gain = if is_scored { checked(gain_of(edge.cost))? } else { 0 };
            let ply = Ply { gain, keeps_turn: self.table.keeps_turn(id, edge.to) };
            meter.memory.push(
                &mut self.moves,
                Reply { to: edge.to, ply, signature: 0, merit: 0, work: 0 },
            )?;
            if is_scored || !is_hasty {
                continue;
            }
            let wins = self.table.scale.before(ply, self.table.range(edge.to)).least == WIN - 1;
            let expanded = meter.stats.expanded;
            match wins {
                _ if !Patterns::is_studying(expanded) => {}
                true => self.patterns.add_win(&self.space.sketch(edge.to), expanded),
                false => self.patterns.add_unfinished(&self.space.sketch(edge.to)),
            }
            if wins {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn range(&self, mv: &Reply) -> Range {
        self.table.scale.before(mv.ply, self.table.range(mv.to))
    }

    /// The bit under which a position on the stack is assumed, if it is.
    #[inline]
    fn assumption(&self, threshold: i64) -> Option<u8> {
        match self.table.scale {
            Scale::Score => Some(0),
            scale => scale.is_endless(threshold).then_some(threshold as u8),
        }
    }

    fn enter(&mut self, id: Id, threshold: i64, meter: &mut Meter<'_>) -> Result<(), Error> {
        let (first, began) = (self.moves.len(), meter.stats.expanded);
        if let Some(bit) = self.assumption(threshold) {
            self.table.assume(id, bit, meter)?;
        }
        self.generate(id, true, meter)?;
        let (most, background) = (i64::MIN, Sketch::default());
        let frame = OpenPosition {
            id,
            threshold,
            first,
            next: first,
            most,
            is_tentative: false,
            background,
            began,
        };
        meter.memory.push(&mut self.frames, frame)?;
        meter.depth = self.frames.len() as u64;
        self.is_lost |= self.frames.len() > Self::LONG_LINE;
        if self.moves.len() == first {
            self.table.narrow(id, 0, threshold > 0, meter)?;
            return self.leave(0, false, meter);
        }
        let (mut most, mut best, mut undecided) = (most, (i64::MIN, first), 0);
        for at in first..self.moves.len() {
            let range = self.range(&self.moves[at]);
            match range.reaches(threshold) {
                Some(true) if range.least > best.0 => best = (range.least, at),
                Some(true) => {}
                Some(false) => most = most.max(range.most),
                None => undecided += 1,
            }
        }
        if best.0 >= threshold {
            return self.succeed(best.1, best.0, false, meter);
        }
        let background = if undecided > 1 { self.appraise(first) } else { background };
        let (table, moves) = (&self.table, &mut self.moves);
        let is_decided = |mv: &mut Reply| {
            table.scale.before(mv.ply, table.range(mv.to)).reaches(threshold).is_some()
        };
        moves.extract_if(first.., is_decided).for_each(drop);
        moves[first..].sort_by_key(|mv| std::cmp::Reverse((mv.merit, mv.ply.gain)));
        let top = self.frames.len() - 1;
        (self.frames[top].most, self.frames[top].background) = (most, background);
        Ok(())
    }

    /// Gives the moves from `first` on their merits, and returns what they have in common.
    fn appraise(&mut self, first: usize) -> Sketch {
        self.sketches.clear();
        self.sketches.extend(self.moves[first..].iter().map(|mv| self.space.sketch(mv.to)));
        let background = history::background(self.sketches.iter().copied());
        let threats = self.patterns.are_trusted().then(|| self.patterns.threats(&background));
        for (mv, sketch) in self.moves[first..].iter_mut().zip(&self.sketches) {
            mv.signature = history::signature(sketch, &background);
            mv.merit = match &threats {
                Some(threats) => self.patterns.merit(sketch, &background, threats),
                None => self.history.merit(mv.signature, &background),
            };
        }
        background
    }

    /// Decides the next move of the deepest position, or goes down it.
    fn advance(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        if self.table.cache.is_full(meter) {
            let mut in_use: Vec<_> = (self.frames.iter_mut().map(|frame| &mut frame.id))
                .chain(self.moves.iter_mut().map(|mv| &mut mv.to))
                .chain(&mut self.held)
                .collect();
            self.table.forget(self.space, &mut in_use, meter)?;
        }
        let top = self.frames.len() - 1;
        let OpenPosition { threshold, next, most, is_tentative, .. } = self.frames[top];
        let Some(&mv) = self.moves.get(next) else { return self.leave(most, is_tentative, meter) };
        let (mut range, mut is_assumed) = (self.range(&mv), false);
        if range.reaches(threshold).is_none() {
            let later = self.table.scale.threshold_after(mv.ply, threshold);
            match self.assumption(later) {
                Some(bit) if self.table.rely(mv.to, bit, meter)? => {}
                _ => return self.enter(mv.to, later, meter),
            }
            if self.table.scale == Scale::Score {
                return Err(endless_game(self.space, mv.to));
            }
            (range, is_assumed, self.is_lost) = (Range::exactly(0), true, true);
        }
        if range.least >= threshold {
            self.learn(meter)?;
            return self.succeed(next, range.least, is_assumed, meter);
        }
        let frame = &mut self.frames[top];
        (frame.next, frame.most) = (next + 1, most.max(range.most));
        frame.is_tentative |= is_assumed;
        Ok(())
    }

    /// Favours the move that has just succeeded over those that failed before it, unless they were
    /// refuted so quickly that trying them first did no harm.
    fn learn(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let OpenPosition { first, next, ref background, .. } = self.frames[self.frames.len() - 1];
        let harmless = (self.moves[next].work / 4).max(1);
        for failed in self.moves[first..next].iter().filter(|mv| mv.work > harmless) {
            self.history.prepare(meter)?;
            self.history.reward(failed.signature, background, -1);
            self.history.reward(self.moves[next].signature, background, 1);
        }
        Ok(())
    }

    fn succeed(
        &mut self,
        at: usize,
        value: i64,
        is_tentative: bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if self.frames.len() == 1 {
            self.choice = Some(self.moves[at]);
        }
        self.leave(value, is_tentative, meter)
    }

    /// Ends the search of the deepest position. `value` is a bound, on its side of the threshold.
    fn leave(
        &mut self,
        value: i64,
        is_tentative: bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let Some(OpenPosition { id, threshold, first, began, .. }) = self.frames.pop() else {
            return Ok(());
        };
        self.moves.truncate(first);
        self.table.cache.finish(id, began, meter)?;
        if let Some(parent) = self.frames.last() {
            self.moves[parent.next].work = meter.stats.expanded - began;
        }
        if is_tentative {
            return Ok(());
        }
        self.table.narrow(id, value, value >= threshold, meter)?;
        if let Some(bit) = self.assumption(threshold) {
            let was_wrong = (value >= threshold) == (threshold > 0);
            self.is_flawed |= self.table.withdraw(id, bit, meter)? && was_wrong;
        }
        Ok(())
    }
}

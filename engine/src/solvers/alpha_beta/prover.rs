//! Alpha-beta search with a null window: is a position worth at least some threshold?
//!
//! A threshold that counts plies bounds the depth, so cycles do it no harm. One that asks for a win
//! at any distance does not. There a position met again is assumed to be no win, and whatever rests
//! on an assumption stays out of the table. If an assumption turns out wrong the search is repeated,
//! knowing the wins that it found. If none does, the assumed positions are a trap that the defender
//! never has to leave, and all become facts.

use super::history::{self, History};
use super::patterns::Patterns;
use super::scale::{Ply, Range, Scale, WIN, checked, value_of};
use super::table::Transpositions;
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::solvers::dynamic::endless_game;
use crate::space::{Aspect, Graph, Sketch, Space};
use crate::store::Id;
use crate::{Error, Limit};

#[derive(Clone, Copy, Debug)]
pub(super) struct Reply {
    pub to: Id,
    /// Among the moves of its position.
    place: u32,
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
    pub uses_images: bool,
    history: History,
    patterns: Patterns,
    frames: Vec<OpenPosition>,
    moves: Vec<Reply>,
    /// The moves of the position expanded last.
    aspects: Vec<Aspect>,
    /// Whether an assumption that was relied on has turned out wrong.
    is_flawed: bool,
}

impl<'a, 'p> Prover<'a, 'p> {
    const LONG_LINE: usize = 1 << 16;
    /// What took so many expansions to learn is noted for the images of the position too.
    const COSTLY: u64 = 1 << 7;

    pub fn new(space: &'a mut Space<'p>, table: Transpositions) -> Self {
        let (held, history, patterns, frames, moves, aspects) = Default::default();
        let (choice, is_lost, is_flawed) = (None, false, false);
        Self {
            space,
            table,
            held,
            choice,
            is_lost,
            uses_images: false,
            history,
            patterns,
            frames,
            moves,
            aspects,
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
        self.generate(id, false, meter).map(|_| self.moves.drain(..).collect())
    }

    /// Stacks the moves of a position. If it `is_hasty`, it stops at one that wins on the spot. Below the
    /// root it then stacks and stores nothing, and returns true.
    fn generate(&mut self, id: Id, is_hasty: bool, meter: &mut Meter<'_>) -> Result<bool, Error> {
        meter.tick()?;
        // The state limit counts expansions here, since what is stored is bounded anyway.
        if meter.stats.expanded >= meter.state_limit {
            return Err(Limit::States.into());
        }
        let (keeps_turn, is_scored) = (self.table.keeps_turn(id), self.table.scale == Scale::Score);
        let seeks_win = is_hasty && !is_scored;
        let wins = |aspect: &Aspect| {
            let wanted = if keeps_turn(aspect.turn) { WIN } else { -WIN };
            seeks_win && aspect.end.is_some_and(|(outcome, _)| value_of(outcome) == wanted)
        };
        let has_win = self.space.replies(id, &wins, &mut self.aspects, meter)?;
        if seeks_win && Patterns::is_studying(meter.stats.expanded) {
            let (others, win) = self.aspects.split_at(self.aspects.len() - usize::from(has_win));
            others.iter().for_each(|other| self.patterns.add_unfinished(&other.sketch));
            win.iter().for_each(|win| self.patterns.add_win(&win.sketch, meter.stats.expanded));
        }
        if has_win && !self.frames.is_empty() {
            return Ok(true);
        }
        self.space.store_replies(&mut self.aspects, meter)?;
        self.table.cover(self.space.bound(), meter)?;
        meter.memory.reserve(&mut self.moves, self.aspects.len())?;
        for (&Aspect { to, cost, turn, end, .. }, place) in self.aspects.iter().zip(0..) {
            self.table.add(to, turn, end, meter)?;
            let gain = if is_scored { checked(gain_of(cost))? } else { 0 };
            let ply = Ply { gain, keeps_turn: keeps_turn(turn) };
            self.moves.push(Reply { to, place, ply, signature: 0, merit: 0, work: 0 });
        }
        Ok(false)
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
        if self.generate(id, true, meter)? {
            return self.table.narrow(id, WIN - 1, true, meter);
        }
        if let Some(bit) = self.assumption(threshold) {
            self.table.assume(id, bit, meter)?;
        }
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
        // The undecided moves go to the front.
        let (mut most, mut best, mut undecided) = (most, None::<(i64, Reply)>, 0);
        for at in 0..self.aspects.len() {
            let mv = self.moves[first + at];
            let range = self.range(&mv);
            match range.reaches(threshold) {
                Some(true) if best.is_none_or(|best| range.least > best.0) => {
                    best = Some((range.least, mv));
                }
                Some(true) => {}
                Some(false) => most = most.max(range.most),
                None => {
                    self.moves[first + undecided] = mv;
                    undecided += 1;
                }
            }
        }
        if let Some((value, mv)) = best {
            return self.succeed(mv, value, false, meter);
        }
        self.moves.truncate(first + undecided);
        let background = if undecided > 1 { self.appraise(first) } else { background };
        self.moves[first..].sort_by_key(|mv| std::cmp::Reverse((mv.merit, mv.ply.gain)));
        let top = self.frames.len() - 1;
        (self.frames[top].most, self.frames[top].background) = (most, background);
        Ok(())
    }

    /// Gives the moves from `first` on their merits, and returns what they have in common.
    fn appraise(&mut self, first: usize) -> Sketch {
        let background = history::background(self.aspects.iter().map(|aspect| aspect.sketch));
        let threats = self.patterns.are_trusted().then(|| self.patterns.threats(&background));
        for mv in &mut self.moves[first..] {
            let sketch = &self.aspects[mv.place as usize].sketch;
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
            return self.succeed(mv, range.least, is_assumed, meter);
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
        mv: Reply,
        value: i64,
        is_tentative: bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if self.frames.len() == 1 {
            self.choice = Some(mv);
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
        if self.uses_images && meter.stats.expanded - began >= Self::COSTLY {
            for image in self.space.images(id, meter)? {
                self.table.meet(self.space, image, meter)?;
                self.table.narrow(image, value, value >= threshold, meter)?;
                self.table.cache.finish(image, began, meter)?;
            }
        }
        if let Some(bit) = self.assumption(threshold) {
            let was_wrong = (value >= threshold) == (threshold > 0);
            self.is_flawed |= self.table.withdraw(id, bit, meter)? && was_wrong;
        }
        Ok(())
    }
}

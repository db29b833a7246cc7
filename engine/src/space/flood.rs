//! Breadth-first search as one would write it by hand: a queue, and a test of each successor as it
//! is generated.
//!
//! Batches pay once they are long. On a narrow layer, and in a small search, their fixed costs
//! would outweigh the moves, so there this loop is used. It finds the same states in the same order.

use super::keys::Writer;
use super::typed::Typed;
use super::{StrayRank, View};
use crate::limits::Watch;
use crate::model::{Generator, Receiver, can_exist};
use crate::store::{Id, Index, MarksPart, Tail};
use crate::{Cost, Dense, Error, Problem};

/// How far a breadth-first search has come. States have places, in order of discovery.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Front {
    /// The depth of the layer being found, which begins at `end`.
    pub depth: u64,
    /// Where the layer before the one being expanded begins.
    pub previous: u64,
    /// Where the layer being expanded begins, and where it ends.
    pub start: u64,
    pub end: u64,
    /// The next state to expand.
    pub head: u64,
}

impl Front {
    /// Goes on to expand the layer that was being found, which ends at `len`.
    #[inline(always)]
    pub fn turn(&mut self, len: u64) {
        let Self { depth, start, end, .. } = *self;
        *self = Self { depth: depth + 1, previous: start, start: end, end: len, head: end };
    }
}

/// The end of the queue, and the means to tell what has been seen.
pub(crate) enum FloodQueue<'a> {
    /// Ranks from `len` on are room for more.
    Ranks {
        ranks: &'a mut [Id],
        marks: MarksPart<'a>,
    },
    Interned(Tail<'a>),
}

/// One run of the loop.
pub(crate) struct Flood<'a> {
    pub queue: Option<FloodQueue<'a>>,
    /// If they are kept, the place of each state's parent. It is indexed as the queue is.
    pub parents: &'a mut [u32],
    /// The place of the state at index 0 of the queue.
    pub offset: u64,
    /// The number of states in the queue.
    pub len: usize,
    pub front: Front,
    /// It stops at this place,
    pub last_head: u64,
    /// or once there are more states than this,
    pub most_states: u64,
    /// or before a layer this wide.
    pub widest: u64,
    /// If goals are sought, it stops after the state that leads to one. It leaves here a place
    /// before which no new state is a goal.
    pub goal: Option<u64>,
    pub generated: u64,
    /// Whether it stopped for lack of room. The state at the head must be expanded again.
    pub is_full: bool,
}

impl<'a> Flood<'a> {
    /// One that stops at once.
    pub fn new(
        queue: FloodQueue<'a>,
        parents: &'a mut [u32],
        offset: u64,
        len: usize,
        front: Front,
        widest: u64,
    ) -> Self {
        let (queue, last_head, most_states, goal) = (Some(queue), front.head, 0, None);
        Self {
            queue,
            parents,
            offset,
            len,
            front,
            last_head,
            most_states,
            widest,
            goal,
            generated: 0,
            is_full: false,
        }
    }
}

/// What a receiver tells the loop, which must then stop.
#[derive(Default)]
struct Events {
    is_full: bool,
    has_goal: bool,
    stray: Option<StrayRank>,
}

trait Queue<S> {
    fn set_depth(&mut self, depth: u64);

    /// Copies the state at an index into `copy`.
    fn state<'s>(&self, index: usize, copy: &'s mut Option<S>) -> &'s S;

    /// Puts a state at index `len` unless it has been seen, and calls `added` if it does.
    fn offer(&mut self, state: &mut S, len: usize, events: &mut Events, added: impl FnOnce(&S));
}

struct Ranked<'a, D> {
    dense: D,
    bound: u64,
    ranks: &'a mut [Id],
    marks: MarksPart<'a>,
}

impl<S, D: Dense<S>> Queue<S> for Ranked<'_, D> {
    #[inline(always)]
    fn set_depth(&mut self, depth: u64) {
        self.marks.set_depth(depth);
    }

    #[inline(always)]
    fn state<'s>(&self, index: usize, copy: &'s mut Option<S>) -> &'s S {
        copy.insert(self.dense.unrank(self.ranks[index].into()))
    }

    #[inline(always)]
    fn offer(&mut self, state: &mut S, len: usize, events: &mut Events, added: impl FnOnce(&S)) {
        let rank = self.dense.rank(state);
        self.marks.offer(
            rank,
            #[inline(always)]
            || {
                let (Some(slot), true) = (self.ranks.get_mut(len), rank < self.bound) else {
                    std::hint::cold_path();
                    events.is_full = true;
                    events.stray = events.stray.or(StrayRank::check(rank, self.bound).err());
                    return false;
                };
                *slot = rank as Id;
                added(state);
                true
            },
        );
    }
}

struct Interned<'a, 'p, P: Problem> {
    keys: Writer<'a, 'p, P>,
    index: &'a mut Index,
    skipped: usize,
    /// The most states that the index takes.
    full: usize,
}

impl<P: Problem> Queue<P::State> for Interned<'_, '_, P> {
    fn set_depth(&mut self, _: u64) {}

    #[inline(always)]
    fn state<'s>(&self, index: usize, copy: &'s mut Option<P::State>) -> &'s P::State {
        self.keys.reader().copy(index as Id, copy)
    }

    #[inline(always)]
    fn offer(
        &mut self,
        state: &mut P::State,
        len: usize,
        events: &mut Events,
        added: impl FnOnce(&P::State),
    ) {
        if len == self.full {
            events.is_full = true;
            return;
        }
        match self.keys.intern(state, self.index, self.skipped) {
            Ok(true) => added(state),
            Ok(false) => {}
            Err(stray) => (events.is_full, events.stray) = (true, Some(stray)),
        }
    }
}

struct Claimer<'a, P, Q> {
    view: View<'a, P>,
    queue: Q,
    parents: &'a mut [u32],
    len: usize,
    head: u64,
    generated: u64,
    seeks_goal: bool,
    events: Events,
}

impl<P: Problem, Q: Queue<P::State>> Receiver<P::State, P::Move> for Claimer<'_, P, Q> {
    #[inline(always)]
    fn receive(&mut self, _: P::Move, _: Cost, next: &mut P::State) {
        self.generated += 1;
        self.view.canonicalize(next);
        let (len, mut is_goal) = (self.len, false);
        self.queue.offer(
            next,
            len,
            &mut self.events,
            #[inline(always)]
            |next| {
                if let Some(parent) = self.parents.get_mut(len) {
                    *parent = self.head as u32;
                }
                self.len += 1;
                is_goal = self.seeks_goal && self.view.problem.is_goal(next);
            },
        );
        self.events.has_goal |= is_goal;
    }
}

pub(super) fn run<P: Problem>(
    typed: &mut Typed<'_, P>,
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    match flood.queue.take() {
        Some(FloodQueue::Ranks { ranks, marks }) => {
            on_ranks(typed, typed.view.problem.as_dense(), ranks, marks, flood, watch)
        }
        Some(FloodQueue::Interned(tail)) => on_keys(typed, tail, flood, watch),
        None => Ok(()),
    }
}

#[inline(never)]
fn on_ranks<P: Problem, D: Dense<P::State>>(
    typed: &mut Typed<'_, P>,
    dense: Option<D>,
    ranks: &mut [Id],
    marks: MarksPart<'_>,
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    if const { !can_exist::<D>() } {
        return Ok(());
    }
    let Some(dense) = dense else { return Ok(()) };
    spread(typed, Ranked { bound: dense.bound(), dense, ranks, marks }, flood, watch)
}

#[inline(never)]
fn on_keys<P: Problem>(
    typed: &mut Typed<'_, P>,
    Tail { keys, index, skipped, room }: Tail<'_>,
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    let Some(keys) = Writer::new(typed.view, keys) else { return Ok(()) };
    spread(typed, Interned { keys, index, skipped, full: flood.len + room }, flood, watch)
}

#[inline(always)]
fn spread<P: Problem, Q: Queue<P::State>>(
    typed: &mut Typed<'_, P>,
    queue: Q,
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    let (mut generator, mut copy) = (Generator::new(typed.view.problem), typed.scratch.take());
    generator.spare = typed.spare.take();
    let (offset, most_len) = (flood.offset, flood.most_states - flood.offset);
    let mut claimer = Claimer {
        view: typed.view,
        queue,
        parents: &mut *flood.parents,
        len: flood.len,
        head: flood.front.head,
        generated: 0,
        seeks_goal: flood.goal.is_some(),
        events: Events::default(),
    };
    // The place up to which the loop need not look at anything but its own events.
    let (mut last, mut result) = (claimer.head, Ok(()));
    let untested = loop {
        let (len, generated) = (claimer.len, claimer.generated);
        if claimer.head == last {
            if last == flood.last_head {
                break len;
            }
            if last == flood.front.end {
                let width = offset + len as u64 - last;
                if width == 0 || width >= flood.widest {
                    break len;
                }
                flood.front.turn(last + width);
                claimer.queue.set_depth(flood.front.depth);
            }
            match watch.grant((flood.last_head.min(flood.front.end) - last) as usize) {
                Ok(states) => last += states as u64,
                Err(limit) => {
                    result = Err(limit);
                    break len;
                }
            }
        }
        let state = claimer.queue.state((claimer.head - offset) as usize, &mut copy);
        generator.successors(state, &mut claimer);
        if claimer.events.is_full {
            claimer.generated = generated;
            break len;
        }
        claimer.head += 1;
        if claimer.events.has_goal || claimer.len as u64 > most_len {
            break len;
        }
    };
    let Claimer { len, head, generated, events, .. } = claimer;
    (flood.len, flood.front.head, flood.generated) = (len, head, generated);
    flood.goal = flood.goal.map(|_| offset + untested as u64);
    flood.is_full = events.is_full;
    (typed.scratch, typed.spare) = (copy, generator.spare.take());
    generator.check()?;
    events.stray.map_or(Ok(result?), |stray| Err(stray.into()))
}

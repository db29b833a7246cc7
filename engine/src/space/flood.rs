//! Breadth-first search as one would write it by hand: a queue, and a test of each successor as it
//! is generated.
//!
//! Batches pay once they are long. On a narrow layer, and in a small search, their fixed costs
//! would outweigh the moves, so there this loop is used. It finds the same states in the same order.

use std::mem::take;

use super::keys::KeyWriter;
use super::typed::Typed;
use super::{StrayRank, View};
use crate::limits::Watch;
use crate::model::{Generator, Receiver, can_exist};
use crate::store::{BucketsMut, Id, MarksPart, Tail};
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

    /// Cuts the length that the queue has room for, so that it is full just beyond the state limit.
    fn limit(&self, len: usize) -> usize {
        (len as u64).min((self.most_states - self.offset).saturating_add(1)) as usize
    }
}

enum Offer {
    Seen,
    Added,
    Full,
    Stray(StrayRank),
}

trait StateSink<S> {
    /// Goes on to the next layer.
    fn deepen(&mut self);

    /// Copies the state at an index into `copy`.
    fn state<'s>(&self, index: usize, copy: &'s mut Option<S>) -> &'s S;

    /// Puts a state at index `len` unless it has been seen.
    fn offer(&mut self, state: &S, len: usize) -> Offer;
}

struct RankSink<'a, D> {
    dense: D,
    bound: u64,
    ranks: &'a mut [Id],
    marks: MarksPart<'a>,
}

impl<S, D: Dense<S>> StateSink<S> for RankSink<'_, D> {
    #[inline(always)]
    fn deepen(&mut self) {
        self.marks.deepen();
    }

    #[inline(always)]
    fn state<'s>(&self, index: usize, copy: &'s mut Option<S>) -> &'s S {
        copy.insert(self.dense.unrank(self.ranks[index].into()))
    }

    #[inline(always)]
    fn offer(&mut self, state: &S, len: usize) -> Offer {
        let (rank, mut offer) = (self.dense.rank(state), Offer::Seen);
        self.marks.offer(
            rank,
            #[inline(always)]
            || {
                let (Some(slot), true) = (self.ranks.get_mut(len), rank < self.bound) else {
                    std::hint::cold_path();
                    offer = StrayRank::check(rank, self.bound)
                        .map_or_else(Offer::Stray, |_| Offer::Full);
                    return false;
                };
                (*slot, offer) = (rank as Id, Offer::Added);
                true
            },
        );
        offer
    }
}

struct KeySink<'a, 'p, P: Problem> {
    keys: KeyWriter<'a, 'p, P>,
    index: BucketsMut<'a>,
    skipped: usize,
    /// The most states that the index takes.
    full: usize,
}

impl<P: Problem> StateSink<P::State> for KeySink<'_, '_, P> {
    fn deepen(&mut self) {}

    #[inline(always)]
    fn state<'s>(&self, index: usize, copy: &'s mut Option<P::State>) -> &'s P::State {
        self.keys.reader().copy(index as Id, copy)
    }

    #[inline(always)]
    fn offer(&mut self, state: &P::State, len: usize) -> Offer {
        if len >= self.full {
            return Offer::Full;
        }
        match self.keys.intern(state, &mut self.index, self.skipped) {
            Ok(true) => Offer::Added,
            Ok(false) => Offer::Seen,
            Err(stray) => Offer::Stray(stray),
        }
    }
}

/// Why the loop must stop after the present state.
#[derive(Default)]
struct Events {
    is_full: bool,
    /// The index of the first new goal.
    goal: Option<usize>,
    stray: Option<StrayRank>,
}

/// Takes the successors of the state at the head of the queue.
struct Claimer<'a, P, Q> {
    view: View<'a, P>,
    queue: Q,
    parents: &'a mut [u32],
    /// The place of the state at index 0, which parents are counted from.
    offset: u32,
    len: usize,
    head: usize,
    /// The index up to which the loop need look at nothing else. An event makes it 0.
    last: usize,
    generated: u64,
    seeks_goal: bool,
    events: &'a mut Events,
}

impl<P: Problem, Q: StateSink<P::State>> Receiver<P::State, P::Move> for Claimer<'_, P, Q> {
    #[inline(always)]
    fn receive(&mut self, _: P::Move, _: Cost, next: &mut P::State) {
        self.generated += 1;
        self.view.canonicalize(next);
        match self.queue.offer(next, self.len) {
            Offer::Seen => return,
            Offer::Added => {
                if let Some(parent) = self.parents.get_mut(self.len) {
                    *parent = self.offset.wrapping_add(self.head as u32);
                }
                self.len += 1;
                if !(self.seeks_goal && self.view.problem.is_goal(next)) {
                    return;
                }
                self.events.goal.get_or_insert(self.len - 1);
            }
            Offer::Full => self.events.is_full = true,
            Offer::Stray(stray) => self.events.stray = Some(stray),
        }
        std::hint::cold_path();
        self.last = 0;
    }
}

pub(super) fn run<P: Problem>(
    typed: &mut Typed<'_, P>,
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    match flood.queue.take() {
        Some(FloodQueue::Ranks { ranks, marks }) => {
            let (MarksPart { seen, depths, .. }, problem) = (marks, typed.view.problem);
            let parents = take(&mut flood.parents);
            on_ranks(typed, problem, problem.as_dense(), ranks, parents, seen, depths, flood, watch)
        }
        Some(FloodQueue::Interned(tail)) => on_keys(typed, tail, flood, watch),
        None => Ok(()),
    }
}

/// All that the loop writes is an argument of its own, so the compiler knows that it is no part of
/// the problem, and reads the problem's fields only once.
#[inline(never)]
#[expect(clippy::too_many_arguments, reason = "a struct would hide that they do not overlap")]
fn on_ranks<P: Problem, D: Dense<P::State>>(
    typed: &mut Typed<'_, P>,
    problem: &P,
    dense: Option<D>,
    ranks: &mut [Id],
    parents: &mut [u32],
    seen: &mut [[u8; 4]],
    depths: &mut [u8],
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    if const { !can_exist::<D>() } {
        return Ok(());
    }
    let Some(dense) = dense else { return Ok(()) };
    let (view, room) = (View { problem, ..typed.view }, flood.limit(ranks.len()));
    let (ranks, marks) = (&mut ranks[..room], MarksPart::whole(seen, depths, flood.front.depth));
    spread(
        typed,
        view,
        RankSink { bound: dense.bound(), dense, ranks, marks },
        parents,
        flood,
        watch,
    )
}

#[inline(never)]
fn on_keys<P: Problem>(
    typed: &mut Typed<'_, P>,
    Tail { keys, index, skipped, room }: Tail<'_>,
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    let Some(keys) = KeyWriter::new(typed.view, keys) else { return Ok(()) };
    let queue = KeySink { keys, index, skipped, full: flood.limit(flood.len + room) };
    spread(typed, typed.view, queue, take(&mut flood.parents), flood, watch)
}

#[inline(always)]
fn spread<P: Problem, Q: StateSink<P::State>>(
    typed: &mut Typed<'_, P>,
    view: View<'_, P>,
    queue: Q,
    parents: &mut [u32],
    flood: &mut Flood<'_>,
    watch: &mut Watch<'_>,
) -> Result<(), Error> {
    let mut copy = typed.scratch.take();
    let mut generator = Generator::at(view.problem, &mut typed.bench);
    let (offset, events) = (flood.offset, &mut Events::default());
    let head = (flood.front.head - offset) as usize;
    let mut claimer = Claimer {
        view,
        queue,
        parents,
        offset: offset as u32,
        len: flood.len,
        head,
        last: head,
        generated: 0,
        seeks_goal: flood.goal.is_some(),
        events,
    };
    let (mut result, mut generated) = (Ok(()), 0);
    let mut end = (flood.front.end - offset) as usize;
    'flood: while claimer.head == claimer.last {
        // States are granted whatever their layers, which in a corridor are one state each.
        match watch.grant((flood.last_head - offset) as usize - claimer.head) {
            Ok(states @ 1..) => claimer.last += states,
            stop => {
                result = stop.map(drop);
                break;
            }
        }
        while claimer.head < claimer.last {
            if claimer.head == end {
                if !(1..flood.widest).contains(&((claimer.len - end) as u64)) {
                    break 'flood;
                }
                end = claimer.len;
                flood.front.turn(offset + end as u64);
                claimer.queue.deepen();
            }
            generated = claimer.generated;
            let state = claimer.queue.state(claimer.head, &mut copy);
            generator.successors(state, &mut claimer);
            claimer.head += 1;
        }
    }
    (flood.len, flood.is_full) = (claimer.len, claimer.events.is_full);
    flood.front.head = offset + claimer.head as u64 - u64::from(flood.is_full);
    flood.generated = if flood.is_full { generated } else { claimer.generated };
    flood.goal = flood.goal.map(|_| offset + events.goal.unwrap_or(flood.len) as u64);
    typed.scratch = copy;
    generator.check()?;
    events.stray.map_or(Ok(result?), |stray| Err(stray.into()))
}

//! Iterative-deepening A*, with its own stack.
//!
//! Paths never repeat a state, so it ends on a finite space. Raising the bound to the next
//! estimate is quadratic where each round adds few states, as in a corridor or with many distinct
//! costs. There the bound leaps ahead; a round that overshoots the optimum goes on as branch and
//! bound, and one that grows too large is abandoned for a shorter leap.

use std::mem::{needs_drop, swap};

use super::Weight;
use crate::limits::Meter;
use crate::model::{Generator, Receiver};
use crate::space::Watcher;
use crate::store::hash_state;
use crate::{Cost, Error, Heuristic, Limit, Problem, State};

/// Rounds smaller than this are cheap however slowly they grow.
const SMALL_ROUND: u64 = 64;

/// Puts `state` at `at`, recycling the state that was there.
#[inline(always)]
fn put<S: State, T>(slots: &mut Vec<(S, T)>, at: usize, state: &mut S, extra: T) {
    match slots.get_mut(at) {
        Some(slot) if needs_drop::<S>() => {
            swap(&mut slot.0, state);
            slot.1 = extra;
        }
        Some(slot) => *slot = (state.clone(), extra),
        None => slots.push((state.clone(), extra)),
    }
}

/// The states from a start to the current one, in hash chains. Backing up costs nothing: states
/// beyond `len` stay in their chains until they are overwritten, and are passed over.
struct Path<S> {
    /// Each state with its chain, and the next link of that chain.
    states: Vec<(S, (u32, u32))>,
    len: usize,
    /// One more than the place of the first state of each chain, or 0.
    chains: Vec<u32>,
}

impl<S: State> Path<S> {
    #[inline(always)]
    fn chain(&self, state: &S) -> usize {
        (hash_state(state) >> 32) as usize & (self.chains.len() - 1)
    }

    #[inline(always)]
    fn holds(&self, chain: usize, state: &S) -> bool {
        let mut link = self.chains[chain] as usize;
        while link != 0 {
            let (other, (_, next)) = &self.states[link - 1];
            if link <= self.len && other == state {
                return true;
            }
            link = *next as usize;
        }
        false
    }

    /// Adds a state unless it is on the path already.
    #[inline(always)]
    fn push(&mut self, state: &mut S) -> bool {
        let (chain, own_link) = (self.chain(state), self.len as u32 + 1);
        if self.holds(chain, state) {
            return false;
        }
        if let Some(&(_, (old_chain, next))) = self.states.get(self.len) {
            let mut link = &mut self.chains[old_chain as usize];
            while *link != own_link {
                let place = *link as usize - 1;
                link = &mut self.states[place].1.1;
            }
            *link = next;
        }
        put(&mut self.states, self.len, state, (chain as u32, self.chains[chain]));
        self.chains[chain] = own_link;
        self.len += 1;
        true
    }

    #[cold]
    fn enlarge(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let len = self.chains.len() * 2;
        self.chains.clear();
        meter.cover(&mut self.chains, len, 0)?;
        self.states.truncate(self.len);
        meter.reserve(&mut self.states, self.len)?;
        for at in 0..self.len {
            let chain = self.chain(&self.states[at].0);
            self.states[at].1 = (chain as u32, self.chains[chain]);
            self.chains[chain] = at as u32 + 1;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Node {
    cost: Cost,
    estimate: Cost,
    depth: usize,
}

/// One round of depth-first search.
struct Round<S, H> {
    heuristic: H,
    weight: Weight,
    /// States waiting to be expanded; those from `waiting` on are spare.
    stack: Vec<(S, Node)>,
    waiting: usize,
    bound: Cost,
    /// The least estimate beyond the bound.
    beyond: Option<Cost>,
    generated: u64,
}

impl<S: State, H: Heuristic<S>> Round<S, H> {
    #[inline(always)]
    fn offer(&mut self, path: &Path<S>, state: &mut S, node: Node) {
        let total = node.cost.saturating_add(self.weight.inflate(node.estimate));
        if total <= self.bound {
            put(&mut self.stack, self.waiting, state, node);
            self.waiting += 1;
        } else if self.beyond.is_none_or(|least| total < least) {
            self.note_beyond(path, state, total);
        }
    }

    #[cold]
    fn note_beyond(&mut self, path: &Path<S>, state: &S, total: Cost) {
        if !path.holds(path.chain(state), state) {
            self.beyond = Some(total);
        }
    }
}

struct Expansion<'a, S, H> {
    round: &'a mut Round<S, H>,
    path: &'a Path<S>,
    from: &'a S,
    before: &'a S,
    node: Node,
}

impl<S: State, H: Heuristic<S>, M> Receiver<S, M> for Expansion<'_, S, H> {
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut S) {
        if next == self.before {
            return;
        }
        self.round.generated += 1;
        if let Some(estimate) = self.round.heuristic.update(self.from, self.node.estimate, next) {
            let cost = self.node.cost.saturating_add(cost);
            self.round.offer(self.path, next, Node { cost, estimate, depth: self.node.depth + 1 });
        }
    }
}

/// The cost and the states of a solution.
type Best<S> = Option<(Cost, Vec<S>)>;

/// Leaves the best solution so far in `best`, even at a limit. With a weight, the meter's cost limit
/// and lower bound are in terms of weighted estimates.
pub(crate) fn ida_star<P: Problem>(
    problem: &P,
    (heuristic, weight): (impl Heuristic<P::State>, Weight),
    best: &mut Best<P::State>,
    watcher: Option<Watcher<'_, P::State>>,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let mut path = Path { states: Vec::new(), len: 0, chains: Vec::new() };
    meter.cover(&mut path.chains, 2048, 0)?;
    let stack = Vec::new();
    let mut round =
        Round { heuristic, weight, stack, waiting: 0, bound: 0, beyond: None, generated: 0 };
    let (mut leap, mut last_size): (Cost, u64) = (0, 0);
    loop {
        let proved = meter.lower_bound;
        round.bound = proved.saturating_add(leap).min(meter.cost_limit).min(Cost::MAX - 1);
        let (before, allowed) = (meter.stats.expanded, last_size.saturating_mul(8));
        let stop_at = if leap == 0 { u64::MAX } else { before.saturating_add(allowed) };
        let finished = deepen(problem, &mut round, &mut path, stop_at, best, watcher, meter);
        meter.stats.generated = round.generated;
        if !finished? {
            (leap, *best) = (leap / 4, None);
            continue;
        }
        match round.beyond.filter(|_| best.is_none()) {
            None => return Ok(()),
            Some(Cost::MAX) => return Err(Error::Overflow),
            Some(next) => meter.prove(next)?,
        }
        let size = meter.stats.expanded - before;
        let is_slow = size > SMALL_ROUND && size < last_size.saturating_mul(2);
        leap = if is_slow { (meter.lower_bound - proved).saturating_mul(2) } else { 0 };
        last_size = size;
    }
}

/// Runs one round, and returns whether it ended before `stop_at` expansions. Each goal that it
/// finds lowers the bound.
#[inline(never)]
fn deepen<P: Problem, H: Heuristic<P::State>>(
    problem: &P,
    round: &mut Round<P::State, H>,
    path: &mut Path<P::State>,
    stop_at: u64,
    best: &mut Best<P::State>,
    watcher: Option<Watcher<'_, P::State>>,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    let mut generator = Generator::new(problem);
    (round.waiting, round.beyond, path.len) = (0, None, 0);
    for mut start in problem.starts() {
        meter.tick()?;
        if let Some(estimate) = round.heuristic.estimate(&start) {
            round.offer(path, &mut start, Node { cost: 0, estimate, depth: 0 });
        }
    }
    round.stack[..round.waiting].reverse();
    // The state limit counts expansions here, since next to nothing is stored.
    let stop_at = stop_at.min(meter.state_limit);
    while round.waiting > 0 {
        round.waiting -= 1;
        let (state, node) = &mut round.stack[round.waiting];
        let node = *node;
        path.len = node.depth;
        if node.cost + round.weight.inflate(node.estimate) > round.bound || !path.push(state) {
            continue;
        }
        if (path.len + round.waiting) as u64 > meter.stats.stored {
            meter.stats.stored = (path.len + round.waiting) as u64;
            meter.reserve(&mut round.stack, 64)?;
        }
        if path.len * 8 > path.chains.len() {
            path.enlarge(meter)?;
        }
        let from = &path.states[node.depth].0;
        if problem.is_goal(from) {
            *best =
                Some((node.cost, path.states[..path.len].iter().map(|s| s.0.clone()).collect()));
            if node.cost <= meter.lower_bound {
                break;
            }
            round.bound = node.cost - 1;
            continue;
        }
        if meter.stats.expanded >= stop_at {
            return if stop_at == meter.state_limit {
                Err(Limit::States.into())
            } else {
                Ok(false)
            };
        }
        if let Some(watcher) = watcher {
            watcher(from);
        }
        meter.stats.expanded += 1;
        let before = &path.states[node.depth.saturating_sub(1)].0;
        generator.successors(from, &mut Expansion { round, path, from, before, node });
        generator.check()?;
        meter.tick()?;
    }
    Ok(true)
}

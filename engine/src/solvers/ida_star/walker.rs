//! The depth-first search of one thread: the part of IDA* that is compiled for each problem.

use std::mem::needs_drop;

use super::path::{Path, put};
use super::{Goal, Reckoning, Subtree, Walk, Walked, Walker, Weight};
use crate::limits::Watch;
use crate::model::{Generator, Receiver, Workbench, can_exist};
use crate::space::Watcher;
use crate::store::{Selection, States};
use crate::{Cost, Error, Heuristic, Problem, State};

struct TypedWalker<'a, P: Problem, H> {
    problem: &'a P,
    heuristic: H,
    /// States waiting to be expanded, and spare ones.
    stack: Vec<(P::State, Reckoning)>,
    path: Path<P::State>,
    bench: Workbench<P::State>,
}

/// A walker for a problem, if it has a heuristic.
pub(crate) fn walker<'a, P: Problem, H: Heuristic<P::State> + 'a>(
    problem: &'a P,
    heuristic: Option<H>,
) -> Option<Box<dyn Walker + 'a>> {
    if const { !can_exist::<H>() } {
        return None;
    }
    let (stack, path, bench) = (Vec::new(), Path::new(), Workbench::default());
    Some(Box::new(TypedWalker { problem, heuristic: heuristic?, stack, path, bench }))
}

#[cold]
#[inline(never)]
fn show<S: State>(watcher: Watcher<'_>, state: &S) {
    watcher(Selection::of(vec![state.clone()]).batch());
}

/// Whether a state costs next to nothing to copy.
const fn is_small<S>() -> bool {
    !needs_drop::<S>() && size_of::<S>() <= 32
}

/// The top of the stack, and what a walk knows of the states that it has left off.
struct Top<'a, S> {
    stack: &'a mut Vec<(S, Reckoning)>,
    waiting: usize,
    bound: Cost,
    weight: Weight,
    /// The least total beyond the bound.
    beyond: &'a mut Option<Cost>,
    /// How many totals lie between the two.
    gap: Cost,
}

impl<S: State> Top<'_, S> {
    /// Whether a state is within the bound is as good as random, so a small one is written either
    /// way, and only the count depends on it.
    #[inline(always)]
    fn offer(&mut self, path: Option<&Path<S>>, state: &mut S, node: Reckoning) {
        let total = node.cost.saturating_add(self.weight.inflate(node.estimate));
        if total.wrapping_sub(self.bound + 1) < self.gap {
            std::hint::cold_path();
            if path.is_none_or(|path| !path.holds(state)) {
                (*self.beyond, self.gap) = (Some(total), total - self.bound - 1);
            }
        }
        if is_small::<S>() || total <= self.bound {
            match self.stack.get_mut(self.waiting) {
                Some(slot) => {
                    put(&mut slot.0, state);
                    slot.1 = node;
                }
                None => lengthen(self.stack, state.clone(), node.cost, node.estimate, node.depth),
            }
            self.waiting += usize::from(total <= self.bound);
        }
    }
}

/// Were it given a whole node, every node would be built in memory first.
#[cold]
#[inline(never)]
fn lengthen<S>(
    stack: &mut Vec<(S, Reckoning)>,
    state: S,
    cost: Cost,
    estimate: Cost,
    depth: usize,
) {
    stack.push((state, Reckoning { cost, estimate, depth }));
}

struct Expansion<'a, 'b, S, H> {
    top: &'a mut Top<'b, S>,
    heuristic: &'a H,
    path: Option<&'a Path<S>>,
    from: &'a S,
    before: &'a S,
    node: Reckoning,
    generated: &'a mut u64,
}

impl<S: State, H: Heuristic<S>, M> Receiver<S, M> for Expansion<'_, '_, S, H> {
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut S) {
        if next == self.before {
            return;
        }
        *self.generated += 1;
        if let Some(estimate) = self.heuristic.update(self.from, self.node.estimate, next) {
            let cost = self.node.cost.saturating_add(cost);
            self.top.offer(
                self.path,
                next,
                Reckoning { cost, estimate, depth: self.node.depth + 1 },
            );
        }
    }
}

impl<P: Problem, H: Heuristic<P::State>> Walker for TypedWalker<'_, P, H> {
    fn walk(
        &mut self,
        walk: Walk<'_>,
        walked: &mut Walked,
        watcher: Option<Watcher<'_>>,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error> {
        let Self { problem, heuristic, stack, path, bench } = self;
        let (problem, heuristic, mut beyond) = (*problem, &*heuristic, walked.beyond);
        let (bound, gap) = match &walked.goal {
            Some(goal) => (goal.cost - 1, 0),
            None => (walk.bound, beyond.map_or(Cost::MAX, |total| total - 1) - walk.bound),
        };
        let waiting = std::mem::take(&mut walked.waiting);
        let mut top = Top { stack, waiting, bound, weight: walk.weight, beyond: &mut beyond, gap };
        // A true bound is 0 at every goal.
        let (avoids_cycles, is_in_doubt) = (walk.avoids_cycles, !heuristic.is_proved());
        match walk.root {
            _ if waiting > 0 => {}
            Some(Subtree { states, node }) => {
                path.len = 0;
                for mut state in States::<P::State>::of(&states.keys).iter().cloned() {
                    if path.len == node.depth {
                        top.offer(None, &mut state, *node);
                    } else if path.link(&state) {
                        path.push(&mut state);
                    }
                }
            }
            None => {
                for mut start in problem.starts() {
                    watch.tick()?;
                    if let Some(estimate) = heuristic.estimate(&start) {
                        top.offer(None, &mut start, Reckoning { cost: 0, estimate, depth: 0 });
                    }
                }
                top.stack[..top.waiting].reverse();
            }
        }
        let mut generator = Generator::at(problem, bench);
        let (mut expanded, mut generated) = (walked.expanded, walked.generated);
        let (mut granted, mut result) = (expanded, Ok(()));
        while top.waiting > 0 {
            top.waiting -= 1;
            let (state, node) = &mut top.stack[top.waiting];
            let node = *node;
            path.len = node.depth;
            if top.bound < walk.bound && node.cost + top.weight.inflate(node.estimate) > top.bound {
                continue;
            }
            // A copy is known not to change, so it stays in registers, and what the moves work out
            // from it is shared.
            let copy = is_small::<P::State>().then(|| state.clone());
            if avoids_cycles && !path.link(copy.as_ref().unwrap_or(state)) {
                walked.cycles += 1;
                continue;
            }
            path.push(state);
            let from = copy.as_ref().unwrap_or_else(|| &path.states[node.depth]);
            let is_goal = (node.estimate == 0 || is_in_doubt) && problem.is_goal(from);
            if is_goal || node.depth == walk.cut {
                std::hint::cold_path();
                let states = Selection::of(path.states[..path.len].to_vec());
                if !is_goal {
                    walked.subtrees.push(Subtree { states, node });
                    continue;
                }
                walked.goal = Some(Goal { cost: node.cost, states });
                if node.cost <= walk.proved {
                    break;
                }
                (top.bound, top.gap) = (node.cost - 1, 0);
                continue;
            }
            if expanded == granted {
                std::hint::cold_path();
                match generator.check().and_then(|()| walk.grant(expanded, watch)) {
                    Ok(more @ 1..) => granted += more,
                    stop => {
                        // The next call begins with this state.
                        top.stack[top.waiting].0.clone_from(&path.states[node.depth]);
                        (result, walked.waiting) = (stop.map(drop), top.waiting + 1);
                        break;
                    }
                }
            }
            watcher.inspect(|watcher| show(watcher, &path.states[node.depth]));
            expanded += 1;
            let before = &path.states[node.depth.saturating_sub(1)];
            let earlier = is_small::<P::State>().then(|| before.clone());
            let before = earlier.as_ref().unwrap_or(before);
            let mut expansion = Expansion {
                top: &mut top,
                heuristic,
                path: avoids_cycles.then_some(&*path),
                from,
                before,
                node,
                generated: &mut generated,
            };
            generator.successors(from, &mut expansion);
            if path.len + top.waiting > walked.held {
                std::hint::cold_path();
                walked.held = path.len + top.waiting;
                let room = watch.memory.reserve(top.stack, 64).and(path.make_room(watch.memory));
                if let Err(limit) = room {
                    result = Err(limit.into());
                    break;
                }
            }
        }
        (walked.expanded, walked.generated, walked.beyond) = (expanded, generated, beyond);
        generator.check().and(result)
    }
}

//! The explicit graph of every solver that records moves. Whatever else is known of a move lies in
//! a list beside it, by the move's place.

use crate::limits::{Memory, Meter};
use crate::{Error, Limit};

/// The moves of nodes 0, 1, 2 and so on, one after another.
#[derive(Debug, Default)]
pub(crate) struct Adjacency {
    /// The place of each node's first move.
    firsts: Vec<u32>,
    targets: Vec<u32>,
}

/// Is given the members of a component.
type VisitComponent<'a> = &'a mut dyn FnMut(&[u32], &mut Meter<'_>) -> Result<(), Error>;

impl Adjacency {
    /// The number of moves.
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Adds a move from the last node that has any, or from a later one, and returns its place.
    #[inline]
    pub fn add(&mut self, from: usize, to: u32, meter: &mut Meter<'_>) -> Result<u32, Limit> {
        self.close(from, meter)?;
        meter.memory.push(&mut self.targets, to)?;
        u32::try_from(self.len()).map(|len| len - 1).map_err(|_| Limit::States)
    }

    /// Says that the first so many nodes have all their moves.
    #[inline]
    pub fn close(&mut self, nodes: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        while self.firsts.len() <= nodes {
            meter.memory.push(&mut self.firsts, self.targets.len() as u32)?;
        }
        Ok(())
    }

    /// The place and the target of each move of a node.
    #[inline]
    pub fn of(&self, node: u32) -> impl DoubleEndedIterator<Item = (u32, u32)> {
        let places = self.firsts[node as usize]..self.firsts[node as usize + 1];
        places.map(|place| (place, self.targets[place as usize]))
    }

    /// Gives the moves new targets, and drops those that get none. `kept` is told the old and the new
    /// place of each of the others.
    pub fn retarget(
        &mut self,
        target: impl Fn(u32) -> Option<u32>,
        mut kept: impl FnMut(usize, usize),
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let (mut len, mut first) = (0, 0);
        for end in &mut self.firsts[1..] {
            meter.tick()?;
            for place in std::mem::replace(&mut first, *end as usize)..*end as usize {
                if let Some(to) = target(self.targets[place]) {
                    self.targets[len] = to;
                    kept(place, len);
                    len += 1;
                }
            }
            *end = len as u32;
        }
        self.targets.truncate(len);
        Ok(())
    }

    /// The same moves backwards, sorted by counting. `moved` is told the old and the new place of each.
    pub fn reversed(
        &self,
        mut moved: impl FnMut(usize, usize),
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let (mut firsts, mut targets) = (Vec::new(), Vec::new());
        meter.memory.cover(&mut firsts, self.firsts.len(), 0)?;
        meter.memory.cover(&mut targets, self.len(), 0)?;
        for &to in &self.targets {
            meter.tick()?;
            firsts[to as usize] += 1;
        }
        (1..firsts.len()).for_each(|node| firsts[node] += firsts[node - 1]);
        for node in (0..firsts.len() as u32 - 1).rev() {
            meter.tick()?;
            for (place, to) in self.of(node) {
                let first: &mut u32 = &mut firsts[to as usize];
                *first -= 1;
                targets[*first as usize] = node;
                moved(place as usize, *first as usize);
            }
        }
        Ok(Self { firsts, targets })
    }

    pub fn free(self, memory: &Memory) {
        memory.free(self.firsts);
        memory.free(self.targets);
    }

    /// Visits each strongly connected component after all that it leads to, by Tarjan's algorithm.
    pub fn components(
        &self,
        meter: &mut Meter<'_>,
        visit: VisitComponent<'_>,
    ) -> Result<(), Error> {
        const DONE: u32 = u32::MAX;
        struct Descent {
            node: u32,
            /// The place of its next move.
            next: u32,
            /// Its place in `unfinished`, from 1.
            height: u32,
        }
        // The least height that each node is known to reach, or 0 if it is unseen.
        let mut lows = Vec::new();
        meter.memory.cover(&mut lows, self.firsts.len() - 1, 0)?;
        let (mut frames, mut unfinished) = (Vec::<Descent>::new(), Vec::new());
        // Most moves lead to later nodes, so from the last one back few roots need any search.
        for root in (0..lows.len() as u32).rev() {
            let mut entered = Some(root).filter(|&root| lows[root as usize] == 0);
            loop {
                if let Some(node) = entered.take() {
                    meter.tick()?;
                    meter.memory.push(&mut unfinished, node)?;
                    let (next, height) = (self.firsts[node as usize], unfinished.len() as u32);
                    lows[node as usize] = height;
                    meter.memory.push(&mut frames, Descent { node, next, height })?;
                }
                let Some(frame) = frames.last_mut() else { break };
                let node = frame.node as usize;
                while frame.next < self.firsts[node + 1] && entered.is_none() {
                    let to = self.targets[frame.next as usize];
                    match lows[to as usize] {
                        0 => entered = Some(to),
                        low => (lows[node], frame.next) = (lows[node].min(low), frame.next + 1),
                    }
                }
                if entered.is_none() {
                    if lows[node] == frame.height {
                        let first = frame.height as usize - 1;
                        visit(&unfinished[first..], meter)?;
                        unfinished.drain(first..).for_each(|node| lows[node as usize] = DONE);
                    }
                    frames.pop();
                }
            }
        }
        meter.memory.free(lows);
        Ok(())
    }
}

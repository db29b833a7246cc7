//! What follows from the shape of a process alone, whatever its probabilities are.
//!
//! An *end component* is a set of nodes and choices within which play can stay for ever, and get
//! from any node to any other. One that loses nothing lets a player put off the end for free, which
//! sweeps would mistake for a way to end, so its nodes are merged into one.

use super::process::{END, Process};
use crate::limits::{Memory, Meter};
use crate::solvers::adjacency::Adjacency;
use crate::{Error, Limit};

/// A process in which play either ends or loses without bound, and the nodes at which its strongly
/// connected components begin. Each leads only to earlier ones, and the first is [`END`].
pub(super) fn reduce(
    process: Process,
    meter: &mut Meter<'_>,
) -> Result<(Process, Vec<u32>), Error> {
    let index = Inverse::new(&process, meter)?;
    let mut safe = Part::new(&process, &index, |_| true, meter)?;
    safe.keep_certain(meter)?;
    let reached = safe.reached(meter)?;
    safe.drop_if(|choice| !reached[index.owners[choice] as usize], meter)?;
    let gains = |choice: usize| {
        process.losses[choice] < 0.0 && process.outcomes(choice).all(|(to, _)| to != END)
    };
    if safe.has(gains) {
        let mut endless = Part::new(&process, &index, |choice| safe.is_kept[choice], meter)?;
        endless.keep_end_components(meter)?;
        if endless.has(gains) {
            return Err(Error::Unsupported(
                "play can go on for ever by moves of which some gain, so the expected score may \
                 have no bound; count the moves in the state, and stop at some number of them"
                    .to_owned(),
            ));
        }
    }
    let is_free = |choice: usize| safe.is_kept[choice] && process.losses[choice] == 0.0;
    let leaders = Part::new(&process, &index, is_free, meter)?.keep_end_components(meter)?;
    let reduced = safe.merged(&leaders, meter)?;
    process.free(&meter.memory);
    Ok(reduced)
}

fn filled<T: Clone>(len: usize, fill: T, memory: &Memory) -> Result<Vec<T>, Limit> {
    let mut list = Vec::new();
    memory.cover(&mut list, len, fill).map(|()| list)
}

/// A process backwards.
struct Inverse {
    /// The node of each choice.
    owners: Vec<u32>,
    /// The choices that can lead to each node, and where those of each begin.
    entries: Vec<u32>,
    firsts: Vec<u32>,
}

impl Inverse {
    fn new(process: &Process, meter: &mut Meter<'_>) -> Result<Self, Limit> {
        let choices = 0..process.losses.len();
        let mut owners = filled(choices.len(), END, &meter.memory)?;
        let mut entries = filled(process.size(choices.clone()) as usize, 0, &meter.memory)?;
        let mut firsts = filled(process.len() + 1, 0, &meter.memory)?;
        for node in 0..process.len() as u32 {
            meter.tick()?;
            owners[process.choices_of(node)].fill(node);
            let outcomes = process.choices_of(node).flat_map(|choice| process.outcomes(choice));
            outcomes.for_each(|(to, _)| firsts[to as usize] += 1);
        }
        (1..firsts.len()).for_each(|node| firsts[node] += firsts[node - 1]);
        for choice in choices {
            meter.tick()?;
            for (to, _) in process.outcomes(choice) {
                firsts[to as usize] -= 1;
                entries[firsts[to as usize] as usize] = choice as u32;
            }
        }
        Ok(Self { owners, entries, firsts })
    }

    fn entering(&self, node: u32) -> impl Iterator<Item = usize> {
        let places = self.firsts[node as usize] as usize..self.firsts[node as usize + 1] as usize;
        self.entries[places].iter().map(|&choice| choice as usize)
    }
}

/// Some of the choices of a process. None can lead to a node, other than [`END`], that has none.
struct Part<'a> {
    process: &'a Process,
    index: &'a Inverse,
    is_kept: Vec<bool>,
    /// How many each node has.
    counts: Vec<u32>,
}

impl<'a> Part<'a> {
    fn new(
        process: &'a Process,
        index: &'a Inverse,
        is_wanted: impl Fn(usize) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let is_kept = filled(process.losses.len(), true, &meter.memory)?;
        let mut counts = filled(process.len(), 0, &meter.memory)?;
        index.owners.iter().for_each(|&node| counts[node as usize] += 1);
        let mut part = Self { process, index, is_kept, counts };
        let is_stuck = |(to, _): (u32, f64)| to != END && process.choices_of(to).is_empty();
        part.drop_if(|it| !is_wanted(it) || process.outcomes(it).any(is_stuck), meter)?;
        Ok(part)
    }

    fn has(&self, test: impl Fn(usize) -> bool) -> bool {
        (0..self.is_kept.len()).any(|choice| self.is_kept[choice] && test(choice))
    }

    fn choices_of(&self, node: u32) -> impl Iterator<Item = usize> {
        self.process.choices_of(node).filter(|&choice| self.is_kept[choice])
    }

    fn targets(&self, node: u32) -> impl Iterator<Item = u32> {
        self.choices_of(node).flat_map(|choice| self.process.outcomes(choice)).map(|(to, _)| to)
    }

    /// Drops some choices, and those that then can lead to a node with none. Tells if there were any.
    fn drop_if(
        &mut self,
        test: impl Fn(usize) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit> {
        let (mut doomed, mut is_changed) = (Vec::new(), false);
        for choice in 0..self.is_kept.len() {
            meter.tick()?;
            doomed.extend((self.is_kept[choice] && test(choice)).then_some(choice));
            while let Some(choice) = doomed.pop() {
                if std::mem::take(&mut self.is_kept[choice]) {
                    let node = self.index.owners[choice];
                    self.counts[node as usize] -= 1;
                    is_changed = true;
                    if self.counts[node as usize] == 0 {
                        doomed.extend(self.index.entering(node));
                    }
                }
            }
        }
        Ok(is_changed)
    }

    /// Marks some nodes, and all that `next` leads to from them.
    fn flood<I: Iterator<Item = u32>>(
        &self,
        seeds: &[u32],
        next: impl Fn(u32) -> I,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<bool>, Limit> {
        let mut is_marked = filled(self.counts.len(), false, &meter.memory)?;
        let mut open = seeds.to_vec();
        seeds.iter().for_each(|&seed| is_marked[seed as usize] = true);
        while let Some(node) = open.pop() {
            meter.tick()?;
            open.extend(
                next(node).filter(|&to| !std::mem::replace(&mut is_marked[to as usize], true)),
            );
        }
        Ok(is_marked)
    }

    fn reached(&self, meter: &mut Meter<'_>) -> Result<Vec<bool>, Limit> {
        self.flood(&self.process.starts, |node| self.targets(node), meter)
    }

    /// Keeps the choices after which the end can still be made certain.
    fn keep_certain(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let Self { process, index, .. } = *self;
        // A choice that only stays would keep a hopeless node alive for a round.
        let stays = |it: usize| process.outcomes(it).all(|(to, _)| to == index.owners[it]);
        self.drop_if(|it| stays(it) && process.losses[it] >= 0.0, meter)?;
        loop {
            let kept = |node| index.entering(node).filter(|&choice| self.is_kept[choice]);
            let can_end =
                self.flood(&[END], |node| kept(node).map(|it| index.owners[it]), meter)?;
            let is_changed = self.drop_if(|it| !can_end[index.owners[it] as usize], meter)?;
            meter.memory.free(can_end);
            if !is_changed {
                return Ok(());
            }
        }
    }

    /// The nodes in the order of their strongly connected components, and where each of those ends.
    fn components(&self, meter: &mut Meter<'_>) -> Result<(Vec<u32>, Vec<usize>), Error> {
        let (mut moves, mut order, mut ends) = (Adjacency::default(), Vec::new(), Vec::new());
        for node in 0..self.counts.len() {
            self.targets(node as u32).try_for_each(|to| moves.add(node, to, meter).map(drop))?;
        }
        moves.close(self.counts.len(), meter)?;
        meter.memory.reserve(&mut order, self.counts.len())?;
        moves.components(meter, &mut |members, meter| {
            order.extend(members);
            Ok(meter.memory.push(&mut ends, order.len())?)
        })?;
        moves.free(&meter.memory);
        Ok((order, ends))
    }

    /// Keeps the choices of end components. Returns for each node the one that leads its component.
    fn keep_end_components(&mut self, meter: &mut Meter<'_>) -> Result<Vec<u32>, Error> {
        let Self { process, index, .. } = *self;
        let mut leaders = filled(process.len(), END, &meter.memory)?;
        loop {
            let ((order, ends), mut first) = (self.components(meter)?, 0);
            for &end in &ends {
                order[first..end].iter().for_each(|&node| leaders[node as usize] = order[first]);
                first = end;
            }
            meter.memory.free(order);
            meter.memory.free(ends);
            let leaves = |choice: usize| {
                let own = leaders[index.owners[choice] as usize];
                process.outcomes(choice).any(|(to, _)| leaders[to as usize] != own)
            };
            if !self.drop_if(leaves, meter)? {
                return Ok(leaders);
            }
        }
    }

    /// The process with one node for each leader, and its components. A choice that can stay at its
    /// node becomes the choice to repeat it until it leaves.
    fn merged(&self, leaders: &[u32], meter: &mut Meter<'_>) -> Result<(Process, Vec<u32>), Error> {
        let (mut order, ends) = self.components(meter)?;
        let mut numbers = filled(leaders.len(), END, &meter.memory)?;
        let (mut components, mut count, mut first) = (vec![0, 1], 1, 0);
        let leader = |node: &u32| leaders[*node as usize];
        for end in ends {
            let members = &mut order[std::mem::replace(&mut first, end)..end];
            if self.counts[members[0] as usize] > 0 {
                // Sweeps begin far from the starts, where the end is most likely to be.
                members.sort_unstable_by_key(|node| std::cmp::Reverse(leader(node)));
                for group in members.chunk_by(|a, b| leader(a) == leader(b)) {
                    group.iter().for_each(|&node| numbers[node as usize] = count);
                    count += 1;
                }
                meter.memory.push(&mut components, count)?;
            }
        }
        let (number, mut merged) = (|node: &u32| numbers[*node as usize], Process::new());
        order.retain(|node| number(node) != END);
        for group in order.chunk_by(|a, b| number(a) == number(b)) {
            for choice in group.iter().flat_map(|&node| self.choices_of(node)) {
                meter.tick()?;
                let outcomes = self.process.outcomes(choice).map(|(to, odds)| (number(&to), odds));
                let leaving = outcomes.filter(|&(to, _)| to != number(&group[0]));
                merged.add_choice(self.process.losses[choice], leaving, &meter.memory)?;
            }
            merged.close_node(&meter.memory)?;
        }
        merged.starts = self.process.starts.iter().map(number).filter(|&it| it != END).collect();
        Ok((merged, components))
    }
}

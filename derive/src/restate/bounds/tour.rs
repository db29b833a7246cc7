//! A bound for walkers that must fetch things: the way to the nearest, a spanning tree of them all,
//! and the way from one of them to a goal.
//!
//! **Proof condition.** No cost is negative. Each *errand* is a flag that the goal needs spent, and that
//! only operators of one walker spend. In the order in which a path runs them, they form a spanning
//! tree. No operator concerns two walkers, so their bounds add up.

use statewave_task::{Field, State, Var};

use super::Bound;
use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::Machine;
use crate::restate::walks::{Edge, shortest_walks, spent_values};
use crate::work::Derived;

const MOST_ERRANDS: usize = 64;
/// The most places times edges of one walker.
const MOST_WORK: usize = 1 << 22;
/// Stands for no way, and can be added up without overflow.
const FAR: i64 = 1 << 55;

struct Tour {
    place: Field,
    /// The flag of each errand, and its value once it is run.
    errands: Vec<(Field, u64)>,
    /// The least costs: from each place to having run each errand, and to a goal; between two errands
    /// in either order; and from each errand to a goal.
    onward: Vec<(Vec<i64>, i64)>,
    between: Vec<Vec<i64>>,
    home: Vec<i64>,
}

pub(super) struct Tours(Vec<Tour>);

impl Tour {
    fn at(&self, state: &State) -> i64 {
        let (onward, home) = &self.onward[self.place.get(state) as usize];
        // The errands that are not yet in the tree, each with its distance from it.
        let (mut left, mut count) = ([(0, FAR); MOST_ERRANDS], 0);
        let (mut first, mut last, mut longest) = (FAR, FAR, *home);
        for (at, _) in
            self.errands.iter().enumerate().filter(|(_, (flag, run))| flag.get(state) != *run)
        {
            (left[count].0, count) = (at, count + 1);
            (first, last) = (first.min(onward[at]), last.min(self.home[at]));
            longest = longest.max(onward[at] + self.home[at]);
        }
        let Some(mut count) = count.checked_sub(1) else { return longest };
        let (mut newest, mut tree) = (left[count].0, 0);
        while count > 0 {
            let (row, mut nearest) = (&self.between[newest], i64::MAX);
            for (at, (errand, distance)) in left[..count].iter_mut().enumerate() {
                *distance = row[*errand].min(*distance);
                // One number, whose least takes no branch.
                nearest = nearest.min(*distance * MOST_ERRANDS as i64 + at as i64);
            }
            let nearest = (nearest / MOST_ERRANDS as i64, nearest as usize % MOST_ERRANDS);
            (newest, tree, count) = (left[nearest.1].0, tree + nearest.0, count - 1);
            left[nearest.1] = left[count];
        }
        longest.max(first + tree + last)
    }
}

impl Bound for Tours {
    fn at(&self, state: &State) -> Option<i64> {
        let total = self.0.iter().map(|tour| tour.at(state)).fold(0, i64::saturating_add);
        Some(total).filter(|&total| total < FAR)
    }
}

impl Draft<'_, '_> {
    pub(super) fn tours(&mut self, machine: &Machine, walkers: &[Var]) -> Derived<Option<Tours>> {
        if self.task.is_scored {
            return Ok(None);
        }
        let (spent, mut tours, mut names) = (spent_values(self), Vec::new(), Vec::new());
        let mut flags = self.facts(self.task.goal);
        flags.retain(|&(flag, value)| spent[flag] == Some(value));
        let mut spenders = vec![0; spent.len()];
        self.moves().flat_map(|it| &it.effects).for_each(|it| spenders[it.0] += 1);
        for &walker in walkers {
            let (edges, places, task) = (self.edges(walker), self.places(walker), &self.task);
            if places * edges.len() > MOST_WORK {
                continue;
            }
            self.work.spend(places * (8 * places + edges.len()) + flags.len() * edges.len())?;
            // So cheap that no tour comes to `FAR`, even if each of its legs passes every place.
            let dearest = FAR / (2 * MOST_ERRANDS * (places + 1) * walkers.len()) as i64;
            let (mut onward, mut runs) = (vec![Vec::new(); places], vec![Vec::new(); flags.len()]);
            for edge in edges {
                let operator = &task.operators[edge.operator];
                let cost = task.exprs.range(operator.cost, &self.ranges).least.clamp(0, dearest);
                onward[edge.from].push((edge, cost));
                let run = flags
                    .iter()
                    .zip(&mut runs)
                    .filter(|(flag, _)| operator.effect(flag.0).is_some());
                run.for_each(|(_, runs)| runs.push((edge, cost)));
            }
            let errands =
                flags.iter().zip(runs).filter(|(flag, runs)| runs.len() == spenders[flag.0]);
            let (errands, runs): (Vec<(Var, i64)>, Vec<_>) = errands.take(MOST_ERRANDS).unzip();
            let allows = self.goal_allows(walker);
            let goals: Vec<_> = (0..places).filter(|&at| allows(at as i64)).collect();
            drop(allows);
            let from = |place| {
                let tree = shortest_walks(&onward, place);
                let distance = |to: usize| tree[to].map_or(FAR, |it| it.0);
                let run = |runs: &Vec<(_, i64)>| {
                    runs.iter()
                        .map(|(edge, cost): &(Edge, i64)| distance(edge.from) + cost)
                        .fold(FAR, i64::min)
                };
                (
                    runs.iter().map(run).collect::<Vec<_>>(),
                    goals.iter().map(|&it| distance(it)).fold(FAR, i64::min),
                )
            };
            let onward: Vec<_> = (0..places).map(from).collect();
            let after = |a: usize, b: usize| {
                let is_both = |at: usize| task.operators[at].effect(errands[b].0).is_some();
                let costs = runs[a]
                    .iter()
                    .map(|(it, _)| if is_both(it.operator) { 0 } else { onward[it.to].0[b] });
                costs.fold(FAR, i64::min)
            };
            let all = || 0..errands.len();
            let between =
                all().map(|a| all().map(|b| after(a, b).min(after(b, a))).collect()).collect();
            let home = runs
                .iter()
                .map(|runs| runs.iter().map(|it| onward[it.0.to].1).fold(FAR, i64::min))
                .collect();
            names.extend(errands.iter().map(|it| it.0));
            let errands =
                errands.iter().map(|&(flag, run)| (machine.fields[flag], run as u64)).collect();
            tours.push(Tour { place: machine.fields[walker], errands, onward, between, home });
        }
        if names.len() < 2 {
            return Ok(None);
        }
        self.found(Pass::Bounds, format!("the shortest tree that joins {}", self.names(names)));
        Ok(Some(Tours(tours)))
    }
}

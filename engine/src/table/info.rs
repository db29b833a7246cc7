use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{Body, Table, TableData};
use crate::space::{Subject, View};
use crate::store::{Batch, Column, Id};
use crate::{Cost, Outcome, Problem, State, Value};

const MOST_DEPTHS: u64 = 256;

/// What a table holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableInfo {
    /// The [identity](Problem::identity) of the problems that it answers for.
    pub identity: String,
    /// Whether it holds a game's outcomes rather than distances.
    pub is_game: bool,
    /// Whether it covers every state. Those not counted are then draws, or reach no goal.
    pub is_complete: bool,
    /// Whether symmetric states are counted once.
    pub is_symmetric: bool,
    /// The number of entries, empty ones included.
    pub entries: u64,
    /// The bytes of each entry.
    pub entry_bytes: u64,
    /// The states by value and depth, shallowest first. Goals that stand for positions of another
    /// game are left out.
    pub counts: Vec<DepthCount>,
    /// How many depths each count covers, from its own up. It is 1 unless there are over 256.
    pub depths_per_count: u64,
    /// The deepest states, and one of them [described](Problem::describe).
    pub longest: Option<(DepthCount, String)>,
}

/// The number of states of one value and depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DepthCount {
    /// The value, in a game.
    pub value: Option<Value>,
    /// The distance or the plies; `None` for draws, and for states that reach no goal.
    pub depth: Option<Cost>,
    /// How many there are.
    pub states: u64,
}

impl DepthCount {
    /// The states that share a non-zero entry.
    pub(super) fn of_entry(entry: u64, states: u64, is_game: bool, is_complete: bool) -> Self {
        let outcome = is_game.then(|| Outcome::decode(entry));
        let distance = entry.checked_sub(if is_complete { 1 } else { 2 });
        let depth = outcome.map_or(distance, |outcome| outcome.plies().map(Cost::from));
        Self { value: outcome.map(Outcome::value), depth, states }
    }
}

impl<S: State> Table<S> {
    /// Counts what the table holds, in two passes over it.
    pub fn info<P: Problem<State = S>>(&self, problem: &P) -> TableInfo {
        self.0.info(&View::new(problem, self.0.symmetric).subject())
    }
}

impl TableData {
    pub(super) fn info(&self, subject: &Subject<'_>) -> TableInfo {
        let (registry, column) = match &self.body {
            Body::Built(registry, column) => (registry, column),
            #[cfg(feature = "files")]
            Body::Saved(section) => return section.info.clone(),
        };
        let (mut expander, keys) = (subject.view.expander(), registry.keys());
        let mut info = TableInfo {
            identity: subject.view.identity().unwrap_or_default(),
            is_game: subject.abilities.game,
            is_complete: self.complete,
            is_symmetric: self.symmetric,
            entries: registry.bound() as u64,
            entry_bytes: column.width() as u64,
            counts: Vec::new(),
            depths_per_count: 1,
            longest: None,
        };
        let is_goal = &mut |id| expander.find_goal(Batch { keys, ids: &[id] }).is_some();
        if let Some((count, id)) = info.count(column, is_goal) {
            info.longest = Some((count, expander.describe(keys, id)));
        }
        info
    }
}

impl TableInfo {
    /// Fills in the counts, and returns that of the deepest states with one of them.
    fn count(
        &mut self,
        column: &Column,
        is_goal: &mut dyn FnMut(Id) -> bool,
    ) -> Option<(DepthCount, Id)> {
        let Self { is_game, is_complete, entries, .. } = *self;
        let ids = || 0..entries as Id;
        let of_entry = |entry, states| DepthCount::of_entry(entry, states, is_game, is_complete);
        let greatest = ids().map(|id| column.get(id)).max().filter(|&entry| entry > 0);
        let span =
            greatest.and_then(|entry| of_entry(entry, 0).depth).unwrap_or(0) / MOST_DEPTHS + 1;
        let (mut tally, mut deepest) = (BTreeMap::new(), (0, 0, 0));
        for id in ids() {
            let entry = column.get(id);
            let is_counted = match entry {
                0 => false,
                1 => !(is_game && is_complete),
                2 | 3 => true,
                _ => !is_game || !is_goal(id),
            };
            if is_counted {
                let mut count = of_entry(entry, 0);
                count.depth = count.depth.map(|depth| depth / span * span);
                tally
                    .entry((count.depth, count.value == Some(Value::Win)))
                    .or_insert(count)
                    .states += 1;
                match entry.cmp(&deepest.0) {
                    Ordering::Greater => deepest = (entry, 1, id),
                    Ordering::Equal => deepest.1 += 1,
                    Ordering::Less => {}
                }
            }
        }
        (self.counts, self.depths_per_count) = (tally.into_values().collect(), span);
        let (entry, states, id) = deepest;
        Some((of_entry(entry, states), id)).filter(|(count, _)| states > 0 && count.depth.is_some())
    }
}

//! Looking up the states of a problem whose types are hidden.

use std::any::TypeId;

use super::TableData;
use crate::limits::{Memory, Meter};
use crate::space::{AnyView, Direction, Edge, Expander, Subject, View};
use crate::store::{Batch, Id, Keys, Selection, States};
use crate::{Cost, Error, Outcome, Player, Problem};

/// What tables compile for each problem, beside its expander. The `keys` of a look-up hold states as
/// they are.
pub(crate) trait Tabled: AnyView {
    fn as_subject(&self) -> Subject<'_>;

    fn uses_symmetry(&self) -> bool;

    /// The same problem, with its symmetry or without.
    fn with_symmetry(&self, symmetric: bool) -> Box<dyn Tabled + '_>;

    fn state_type(&self) -> TypeId;

    fn entry(&self, table: &TableData, keys: &Keys, at: Id) -> Result<u64, Error>;

    fn outcome(&self, table: &TableData, keys: &Keys, at: Id) -> Result<Outcome, Error>;

    /// A function that [packs](View::pack) the state of an id, in keys of any form.
    #[cfg(feature = "files")]
    fn packer<'a>(&'a self, keys: &'a Keys) -> super::section::Packer<'a>;

    /// The rank of a state, if the problem has ranks.
    #[cfg(feature = "files")]
    fn rank(&self, keys: &Keys, at: Id) -> Option<u64>;
}

impl<P: Problem> Tabled for View<'_, P> {
    fn as_subject(&self) -> Subject<'_> {
        self.subject()
    }

    fn uses_symmetry(&self) -> bool {
        self.symmetric
    }

    fn with_symmetry(&self, symmetric: bool) -> Box<dyn Tabled + '_> {
        Box::new(View::new(self.problem, symmetric))
    }

    fn state_type(&self) -> TypeId {
        TypeId::of::<P::State>()
    }

    fn entry(&self, table: &TableData, keys: &Keys, at: Id) -> Result<u64, Error> {
        table.entry(self.problem, &States::of(keys)[at as usize])
    }

    fn outcome(&self, table: &TableData, keys: &Keys, at: Id) -> Result<Outcome, Error> {
        table.outcome(self.problem, &States::of(keys)[at as usize])
    }

    #[cfg(feature = "files")]
    fn packer<'a>(&'a self, keys: &'a Keys) -> super::section::Packer<'a> {
        let mut state = self.states(keys);
        Box::new(
            move |id, bytes| if self.may_pack() { self.pack(&state(id), bytes) } else { Ok(()) },
        )
    }

    #[cfg(feature = "files")]
    fn rank(&self, keys: &Keys, at: Id) -> Option<u64> {
        use crate::Dense;
        Some(self.problem.as_dense()?.rank(&States::of(keys)[at as usize]))
    }
}

/// A table, and the means to follow its problem's moves from one state at a time.
pub(super) struct Probe<'a> {
    pub table: &'a TableData,
    pub problem: &'a dyn Tabled,
    expander: Box<dyn Expander<'a> + 'a>,
    /// The moves from the state that was last expanded, which lead to places in `next`.
    pub edges: Vec<Edge>,
    pub next: Keys,
}

impl<'a> Probe<'a> {
    pub fn new(table: &'a TableData, problem: &'a dyn Tabled) -> Self {
        let (expander, next) = (problem.expander(), problem.keys());
        Self { table, problem, expander, edges: Vec::new(), next }
    }

    pub fn starts(&mut self, memory: &Memory) -> Result<Selection, Error> {
        let mut starts = Selection::like(&self.next);
        self.expander.seeds(Direction::Forward, &mut starts, &mut |starts| {
            memory.reserve(&mut starts.ids, 1)?;
            Ok(starts.keys.reserve(1, memory)?)
        })?;
        Ok(starts)
    }

    pub fn expand(&mut self, keys: &Keys, at: Id, meter: &mut Meter<'_>) -> Result<(), Error> {
        let Self { expander, edges, next, .. } = self;
        next.clear();
        let batch = Batch { keys, ids: &[at] };
        expander.expand(Direction::Forward, batch, 0..1, edges, next, &mut meter.watch())
    }

    pub fn is_goal(&mut self, keys: &Keys, at: Id) -> bool {
        self.expander.find_goal(Batch { keys, ids: &[at] }).is_some()
    }

    pub fn leads_to_goal(&mut self, edge: Edge) -> bool {
        self.expander.find_goal(Batch { keys: &self.next, ids: &[edge.to] }).is_some()
    }

    pub fn turn(&mut self, keys: &Keys, at: Id) -> Option<Player> {
        self.expander.turn(keys, at)
    }

    pub fn distance(&self, keys: &Keys, at: Id) -> Result<Option<Cost>, Error> {
        Ok(self.table.distance_of(self.problem.entry(self.table, keys, at)?))
    }

    pub fn outcome(&self, keys: &Keys, at: Id) -> Result<Outcome, Error> {
        self.problem.outcome(self.table, keys, at)
    }

    /// What a move comes to for its maker, whose `turn` it was, and the outcome after it.
    pub fn outcomes(&mut self, turn: Option<Player>, edge: Edge) -> Result<[Outcome; 2], Error> {
        let moves_again = turn.is_some() && self.expander.turn(&self.next, edge.to) == turn;
        let after = self.outcome(&self.next, edge.to)?;
        Ok([after.before(moves_again), after])
    }
}

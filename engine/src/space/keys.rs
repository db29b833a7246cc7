//! Between a problem's states and the [`Keys`] of a store.

use super::{Direction, StrayRank, View};
use crate::store::{
    Batch, BucketsMut, Id, Keys, List, Records, Selection, StateRegistry, States, hash_state,
};
use crate::{Dense, Error, Problem};

/// Gives the states in some keys.
pub(super) struct KeyReader<'a, 'p, P: Problem> {
    view: View<'p, P>,
    form: Form<&'a Records, &'a [P::State]>,
}

/// Appends states to some keys.
pub(super) struct KeyWriter<'a, 'p, P: Problem> {
    view: View<'p, P>,
    list: Form<&'a mut Records, &'a mut States<P::State>>,
}

enum Form<R, S> {
    Ranks,
    Packed(R),
    States(S),
}

impl<'a, 'p, P: Problem> KeyReader<'a, 'p, P> {
    #[inline(always)]
    pub fn new(view: View<'p, P>, keys: &'a Keys) -> Self {
        let form = match keys {
            Keys::Ranks => Form::Ranks,
            Keys::Packed(records) => Form::Packed(records),
            Keys::States(_) => Form::States(States::of(keys)),
        };
        Self { view, form }
    }

    /// The state of an id, put into `scratch` unless the keys have it as it is.
    #[inline(always)]
    pub fn get<'s>(&self, id: Id, scratch: &'s mut Option<P::State>) -> &'s P::State
    where
        'a: 's,
    {
        match self.form {
            Form::States(states) => &states[id as usize],
            _ => self.copy(id, scratch),
        }
    }

    #[inline(always)]
    pub fn copy<'s>(&self, id: Id, copy: &'s mut Option<P::State>) -> &'s P::State {
        match (&self.form, self.view.problem.as_dense()) {
            (Form::States(states), _) => match copy {
                Some(copy) => {
                    copy.clone_from(&states[id as usize]);
                    copy
                }
                None => copy.insert(states[id as usize].clone()),
            },
            (Form::Packed(records), _) if self.view.may_pack() => {
                let state = copy.get_or_insert_with(|| self.view.sample());
                self.view.unpack(records.get(id as usize), state);
                state
            }
            (Form::Ranks, Some(dense)) => copy.insert(dense.unrank(id.into())),
            _ => unreachable!("a problem is given only a store that it allows"),
        }
    }
}

impl<'a, 'p, P: Problem> KeyWriter<'a, 'p, P> {
    /// `None` for ranks.
    #[inline(always)]
    pub fn new(view: View<'p, P>, keys: &'a mut Keys) -> Option<Self> {
        let list = match keys {
            Keys::Packed(records) if view.may_pack() => Form::Packed(records),
            Keys::States(states) => Form::States(States::of_mut(&mut **states)),
            _ => return None,
        };
        Some(Self { view, list })
    }

    #[inline(always)]
    pub fn reader(&self) -> KeyReader<'_, 'p, P> {
        let form = match &self.list {
            Form::Packed(records) => Form::Packed(&**records),
            Form::States(states) => Form::States(states.as_slice()),
            Form::Ranks => Form::Ranks,
        };
        KeyReader { view: self.view, form }
    }

    /// Returns the state's place, and may leave another state in `state`.
    #[inline(always)]
    pub fn push(&mut self, state: &mut P::State) -> Result<Id, StrayRank> {
        let len = match &mut self.list {
            Form::Packed(records) if self.view.may_pack() => {
                self.view.pack(state, records.push())?;
                records.len()
            }
            Form::States(states) => {
                states.push(state);
                states.len()
            }
            _ => 1,
        };
        Ok((len - 1) as Id)
    }

    /// Adds a state to the keys and to their index, unless it is there, and tells whether it did.
    /// The index numbers the states from `skipped` on.
    #[inline(always)]
    pub fn intern(
        &mut self,
        state: &P::State,
        index: &mut BucketsMut<'_>,
        skipped: usize,
    ) -> Result<bool, StrayRank> {
        Ok(match &mut self.list {
            Form::Packed(records) if self.view.may_pack() => {
                let last = records.len();
                self.view.pack(state, records.push()).inspect_err(|_| records.pop())?;
                let matches = |number| records.are_equal(skipped + number as usize, last);
                let known =
                    index.find_or_add(records.hash_at(last), (last - skipped) as u32, matches);
                known.inspect(|_| records.pop()).is_none()
            }
            Form::States(states) => {
                let indexed = &states.as_slice()[skipped..];
                let matches = |number| indexed[number as usize] == *state;
                let is_new =
                    index.find_or_add(hash_state(state), indexed.len() as u32, matches).is_none();
                if is_new {
                    states.push_copy(state);
                }
                is_new
            }
            _ => false,
        })
    }
}

impl<P: Problem> View<'_, P> {
    /// The state of an id.
    pub fn state(self, keys: &Keys, id: Id) -> P::State {
        self.states(keys)(id)
    }

    /// A function that gives the states of ids.
    pub fn states(self, keys: &Keys) -> impl FnMut(Id) -> P::State {
        let (reader, mut scratch) = (KeyReader::new(self, keys), None);
        move |id| reader.get(id, &mut scratch).clone()
    }

    /// The states of a batch.
    pub fn list(self, batch: Batch<'_>) -> Vec<P::State> {
        batch.ids.iter().copied().map(self.states(batch.keys)).collect()
    }

    /// The id of a canonical state, if it has one.
    #[inline]
    pub fn find(self, registry: &StateRegistry, state: &P::State) -> Option<Id> {
        if let StateRegistry::Ranks(bound) = *registry {
            let rank = self.problem.as_dense()?.rank(state);
            return (rank < bound as u64).then_some(rank as Id);
        }
        let mut keys = registry.keys().empty();
        let place = KeyWriter::new(self, &mut keys)?.push(&mut state.clone()).ok()?;
        registry.find(&keys, place)
    }

    /// Adds the representative of a state to a selection.
    pub fn select(self, mut state: P::State, selection: &mut Selection) -> Result<(), Error> {
        self.canonicalize(&mut state);
        let id = self.number(&mut state, KeyWriter::new(self, &mut selection.keys).as_mut())?;
        selection.ids.push(id);
        Ok(())
    }

    /// The place of a state that is appended to some keys or, with none, its rank.
    #[inline(always)]
    pub(super) fn number(
        self,
        state: &mut P::State,
        keys: Option<&mut KeyWriter<'_, '_, P>>,
    ) -> Result<Id, StrayRank> {
        match (keys, self.problem.as_dense()) {
            (Some(keys), _) => keys.push(state),
            (None, Some(dense)) => Ok(StrayRank::check(dense.rank(state), dense.bound())? as Id),
            (None, None) => unreachable!("a problem is given only a store that it allows"),
        }
    }

    /// Some state, for unpacking to overwrite.
    #[cold]
    fn sample(self) -> P::State {
        let first = |direction| self.seeds(direction, &mut Err).err();
        let seed = first(Direction::Forward).or_else(|| first(Direction::Backward));
        seed.expect("every state that is stored was reached from a start or a goal")
    }
}

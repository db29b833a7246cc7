//! One table in the form in which it is saved.

use std::cmp::Ordering;

use super::blocks::{Blocks, RECORDS};
use super::{Body, Table, TableInfo};
use crate::limits::Meter;
use crate::space::{Direction, StrayRank, View};
use crate::store::{Column, Id, StateRegistry};
use crate::{Dense, Error, Problem};

#[derive(Debug)]
pub(super) struct Section {
    pub info: TableInfo,
    /// The packed states in order, or `None` if entries are indexed by rank.
    pub keys: Option<Blocks>,
    pub entries: Blocks,
}

#[cold]
fn damaged() -> Error {
    Error::File("the table is damaged: a block of it cannot be read".to_owned())
}

#[cold]
fn unpackable() -> Error {
    let ability = "(in Rust, the `Packed` ability, from `Problem::as_packed`, or the `Dense` one)";
    Error::Unsupported(format!(
        "saving a table needs states of a fixed size {ability}, and the symmetry if they rely on it"
    ))
}

type Pack<'a> = &'a mut dyn FnMut(Id, &mut [u8]) -> Result<(), StrayRank>;

/// How to write the state of an id, in a table that is not indexed by rank.
struct Packing<'a> {
    width: usize,
    pack: Pack<'a>,
}

impl Section {
    pub fn new<P: Problem>(
        identity: &str,
        table: &Table<P::State>,
        problem: &P,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let Body::Built(registry, column) = &table.0.body else { return Err(damaged()) };
        let info = TableInfo { identity: identity.to_owned(), ..table.info(problem) };
        let view = View::new(problem, table.0.symmetric);
        let mut state = view.states(registry.keys());
        let pack = &mut |id, bytes: &mut [u8]| view.pack(&state(id), bytes);
        let packing = match registry {
            StateRegistry::Ranks(_) => None,
            _ => Some(Packing { width: view.abilities().width.ok_or_else(unpackable)?, pack }),
        };
        Self::compress(info, column, packing, meter)
    }

    fn compress(
        info: TableInfo,
        column: &Column,
        packing: Option<Packing<'_>>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let (len, mut order, mut sorted) = (info.entries as usize, Vec::new(), None);
        if let Some(Packing { width, pack }) = packing {
            let mut packed = Vec::new();
            meter.memory.cover(&mut packed, len * width, 0)?;
            for (id, bytes) in (0..).zip(packed.chunks_mut(width)) {
                meter.tick()?;
                pack(id, bytes)?;
                meter.memory.push(&mut order, id)?;
            }
            let key = |id: Id| &packed[id as usize * width..][..width];
            order.sort_unstable_by_key(|&id| key(id));
            sorted = Some(Blocks::compress((width, len), |at, out| {
                out.extend_from_slice(key(order[at]));
                Ok(meter.tick()?)
            })?);
        }
        let entries = Blocks::compress((column.width(), len), |at, out| {
            let entry = column.get(order.get(at).copied().unwrap_or(at as Id));
            out.extend(entry.to_le_bytes().into_iter().take(column.width()));
            Ok(meter.tick()?)
        })?;
        Ok(Self { info, keys: sorted, entries })
    }

    /// Whether the problem numbers or packs its states as the one did that the table was made for.
    pub fn fits<P: Problem>(&self, problem: &P) -> bool {
        let view = View::new(problem, self.info.is_symmetric);
        let abilities = view.abilities();
        let keys_fit = match &self.keys {
            Some(keys) => abilities.width == Some(keys.width),
            None => abilities.ranks == Some(self.info.entries),
        };
        keys_fit && abilities.game == self.info.is_game && view.symmetric == self.info.is_symmetric
    }

    /// The place of a canonical state's entry, if it has one.
    #[inline]
    pub fn index<P: Problem>(
        &self,
        view: View<'_, P>,
        state: &P::State,
    ) -> Result<Option<u64>, Error> {
        let index = match &self.keys {
            None => view.problem.as_dense().map(|dense| dense.rank(state)),
            Some(keys) => {
                let mut key = vec![0; keys.width];
                view.pack(state, &mut key)?;
                self.search(keys, &key)?
            }
        };
        Ok(index.filter(|&index| index < self.info.entries))
    }

    /// The entry of a canonical state.
    #[inline]
    pub fn entry<P: Problem>(&self, view: View<'_, P>, state: &P::State) -> Result<u64, Error> {
        let Some(index) = self.index(view, state)? else { return Ok(0) };
        let bytes = self.entries.get(index as usize).ok_or_else(damaged)?;
        Ok(Column::read(bytes, self.entries.width, 0))
    }

    /// The entries in order. Once this has succeeded, every block can be read.
    pub fn all_entries(&self) -> Result<impl Iterator<Item = u64>, Error> {
        let places = 0..self.info.entries as usize;
        for blocks in self.keys.iter().chain([&self.entries]) {
            for first in places.clone().step_by(RECORDS) {
                blocks.get(first).ok_or_else(damaged)?;
            }
        }
        Ok(places.map_while(|at| Some(Column::read(self.entries.get(at)?, self.entries.width, 0))))
    }

    /// A function that gives the state of each entry.
    pub fn states<P: Problem>(&self, view: View<'_, P>) -> impl FnMut(Id) -> Option<P::State> {
        let seed = |direction| view.seeds(direction, &mut Err).err();
        let mut unpacked = seed(Direction::Forward).or_else(|| seed(Direction::Backward));
        move |id| match &self.keys {
            None => Some(view.problem.as_dense()?.unrank(id.into())),
            Some(keys) => {
                view.unpack(keys.get(id as usize)?, unpacked.as_mut()?);
                unpacked.clone()
            }
        }
    }

    fn search(&self, keys: &Blocks, key: &[u8]) -> Result<Option<u64>, Error> {
        let (mut low, mut high) = (0, self.info.entries);
        while low < high {
            let middle = low.midpoint(high);
            match keys.get(middle as usize).ok_or_else(damaged)?.cmp(key) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(Some(middle)),
                Ordering::Greater => high = middle,
            }
        }
        Ok(None)
    }
}

//! One table in the form in which it is saved.

use std::cmp::Ordering;

use super::blocks::{Blocks, RECORDS};
use super::{Body, TableData, TableInfo, Tabled};
use crate::limits::Meter;
use crate::space::{Direction, StrayRank, View};
use crate::store::{Column, Id};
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

/// Writes the state of an id into zeroed bytes.
pub(crate) type Packer<'a> = Box<dyn FnMut(Id, &mut [u8]) -> Result<(), StrayRank> + 'a>;

/// Writes one state into zeroed bytes.
type Pack<'a> = &'a mut dyn FnMut(&mut [u8]) -> Result<(), StrayRank>;

impl Section {
    /// `problem` is as the table was built from it.
    pub fn new(
        identity: &str,
        table: &TableData,
        problem: &dyn Tabled,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let Body::Built(registry, column) = &table.body else { return Err(damaged()) };
        let subject = problem.as_subject();
        let info = TableInfo { identity: identity.to_owned(), ..table.info(&subject) };
        let (len, mut order, mut sorted) = (info.entries as usize, Vec::new(), None);
        if !registry.keys().is_ranks() {
            let width = subject.abilities.width.ok_or_else(unpackable)?;
            let (mut pack, mut packed) = (problem.packer(registry.keys()), Vec::new());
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
    pub fn fits(&self, problem: &dyn Tabled) -> bool {
        let problem = problem.with_symmetry(self.info.is_symmetric);
        let abilities = problem.as_subject().abilities;
        let keys_fit = match &self.keys {
            Some(keys) => abilities.width == Some(keys.width),
            None => abilities.ranks == Some(self.info.entries),
        };
        keys_fit
            && abilities.game == self.info.is_game
            && abilities.symmetric == self.info.is_symmetric
    }

    /// The place of a canonical state's entry, if it has one, by its rank or its packed form.
    #[inline]
    pub fn index(
        &self,
        rank: impl FnOnce() -> Option<u64>,
        pack: Pack<'_>,
    ) -> Result<Option<u64>, Error> {
        let index = match &self.keys {
            None => rank(),
            Some(keys) => self.search(keys, pack)?,
        };
        Ok(index.filter(|&index| index < self.info.entries))
    }

    /// The entry of a canonical state.
    #[inline]
    pub fn entry<P: Problem>(&self, view: View<'_, P>, state: &P::State) -> Result<u64, Error> {
        let rank = || Some(view.problem.as_dense()?.rank(state));
        self.index(rank, &mut |bytes| view.pack(state, bytes))?.map_or(Ok(0), |it| self.read(it))
    }

    #[inline]
    fn read(&self, index: u64) -> Result<u64, Error> {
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

    fn search(&self, keys: &Blocks, pack: Pack<'_>) -> Result<Option<u64>, Error> {
        let mut key = vec![0; keys.width];
        pack(&mut key)?;
        let (mut low, mut high) = (0, self.info.entries);
        while low < high {
            let middle = low.midpoint(high);
            match keys.get(middle as usize).ok_or_else(damaged)?.cmp(&key) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(Some(middle)),
                Ordering::Greater => high = middle,
            }
        }
        Ok(None)
    }
}

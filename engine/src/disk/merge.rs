//! Finding which of a shard's candidates are new, within a fixed amount of memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::chunks::{Spill, VisitBytes, Writer};
use super::folder::Names;
use crate::limits::Watch;
use crate::store::{Candidates, Id, Interner, Records};
use crate::{Error, Limit};

/// The bytes of a chunk of a layer. A slice of a round reads whole chunks, so they are short.
const CHUNK: usize = 32 << 10;
/// Each level divides a shard by six more bits of the hash.
const LEVELS: u32 = 6;

/// Packed states, which can be read any number of times.
pub(super) type Rereadable<'a> = &'a dyn Fn(VisitBytes<'_>) -> Result<(), Error>;

/// The merging of all the shards of one layer.
pub(super) struct Merge<'a> {
    pub layer: &'a Writer,
    pub names: &'a Names,
    /// The number of the next spill.
    pub spills: AtomicUsize,
    /// The most states that a thread may hold.
    pub capacity: usize,
    /// The bytes of a spill's buffer for one shard.
    pub chunk: usize,
    pub width: usize,
}

/// What a thread merges with.
pub(super) struct Tools<'a, 'w> {
    pub states: &'a mut Interner,
    pub buffer: &'a mut Candidates,
    pub watch: &'a mut Watch<'w>,
}

impl Merge<'_> {
    /// Appends to the layer, once each, those candidates that are neither among the `old` nor in
    /// the interner already. Returns whether the interner now holds them all; if they do not fit,
    /// both are divided and merged in parts.
    pub fn run(
        &self,
        (shard, level): (usize, u32),
        old: Rereadable<'_>,
        candidates: Rereadable<'_>,
        tools: &mut Tools<'_, '_>,
    ) -> Result<bool, Error> {
        let first =
            if tools.states.len() == 0 { self.load(old, tools)? } else { Some(tools.states.len()) };
        if let Some(first) = first
            && let Some(end) = self.load(candidates, tools)?
        {
            let new = Records::bytes(tools.states.keys(), first as usize..end as usize);
            let mut chunks = new.chunks((CHUNK / self.width).max(1) * self.width);
            return chunks.try_for_each(|chunk| self.layer.append(shard, chunk)).map(|()| true);
        }
        if level == LEVELS {
            return Err(Limit::Memory.into());
        }
        let mut spills =
            [self.divide(old, level + 1, tools)?, self.divide(candidates, level + 1, tools)?];
        let [old, candidates] = &spills;
        for part in (0..crate::store::SHARDS).filter(|&part| !candidates.is_empty(part)) {
            tools.states.clear(tools.watch)?;
            self.run(
                (shard, level + 1),
                &|visit| old.read(part, visit),
                &|visit| candidates.read(part, visit),
                tools,
            )?;
        }
        spills.iter_mut().try_for_each(Spill::clear).map(|()| false)
    }

    /// Interns some states, and returns how many the interner then holds, unless that is too many.
    fn load(&self, source: Rereadable<'_>, tools: &mut Tools<'_, '_>) -> Result<Option<Id>, Error> {
        let Tools { states, buffer, watch } = tools;
        let mut is_full = false;
        let loaded = source(&mut |bytes| {
            bytes.chunks(self.width << 10).try_for_each(|bytes| {
                Records::load(&mut buffer.keys, bytes);
                states.intern(&buffer.keys, 0..buffer.keys.len(), watch, &mut |_| Ok(()))?;
                is_full = states.len() as usize > self.capacity;
                if is_full { Err(Limit::Memory.into()) } else { Ok(()) }
            })
        });
        if is_full { Ok(None) } else { loaded.map(|()| Some(states.len())) }
    }

    fn divide(
        &self,
        source: Rereadable<'_>,
        level: u32,
        tools: &mut Tools<'_, '_>,
    ) -> Result<Spill, Error> {
        let mut spill = Spill::new(self.names.spill(self.spills.fetch_add(1, Relaxed)), self.chunk);
        let mut sorted = Candidates::like(&tools.buffer.keys);
        source(&mut |bytes| {
            tools.watch.tick()?;
            tools.buffer.load(bytes);
            sorted.sort_by_hash(tools.buffer, level, tools.watch.memory)?;
            spill
                .shards()
                .try_for_each(|mut it| it.push(Records::bytes(&sorted.keys, sorted.part(it.shard))))
        })?;
        sorted.free(tools.watch.memory);
        spill.close().map(|()| spill)
    }
}

#[test]
fn candidates_that_do_not_fit_are_divided_until_they_do() {
    let bytes = |states: std::ops::Range<u32>| Vec::from_iter(states.flat_map(u32::to_le_bytes));
    let (old, candidates) = (bytes(0..9000), [bytes(5000..20_000), bytes(8000..12_000)].concat());
    let folder = tempfile::tempdir().unwrap();
    let (names, search) = (&Names::new(folder.path(), None), crate::Search::new());
    // Twice, since 20,000 states in 64 parts are still too many.
    let (mut layer, capacity) = (Writer::new(names.layer(1)), 100);
    let merge =
        Merge { layer: &layer, names, spills: 1.into(), capacity, chunk: 1 << 10, width: 4 };
    let (keys, mut meter) = (Records::keys(4), search.meter(None));
    let (buffer, watch) = (&mut Candidates::like(&keys), &mut meter.watch());
    let tools = &mut Tools { states: &mut Interner::new(keys, false), buffer, watch };
    assert!(!merge.run((0, 0), &|visit| visit(&old), &|visit| visit(&candidates), tools).unwrap());
    assert!(merge.spills.into_inner() > 100);
    let (contents, mut new) = (layer.close(true).unwrap(), Vec::new());
    let keep = &mut |states: &[u8]| {
        new.extend(states.as_chunks().0.iter().map(|&state| u32::from_le_bytes(state)));
        Ok(())
    };
    contents.read_shard(&names.layer(1), 0, keep).unwrap();
    new.sort_unstable();
    assert_eq!(new, Vec::from_iter(9000..20_000));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

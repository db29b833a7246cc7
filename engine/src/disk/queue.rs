use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Disk;
use super::chunks::{self, ChunkMap, Spill, Writer};
use super::folder::{self, Folder, LayerRecord, Names, Signature};
use super::merge::{Merge, Tools};
use crate::Error;
use crate::limits::{FilesInMemory, Meter};
use crate::solvers::layered::{Checkpoint, Durable, Exchange, Keep, Queue, VisitBatch};
use crate::space::{Abilities, Front, Workers};
use crate::store::{Candidates, Id, Interner, Records, SHARDS};

/// The memory that is left to the rounds of the search, and the most that merging has use for.
const RESERVED: u64 = 8 << 20;
const MOST_MEMORY: u64 = 2 << 30;

/// A merge of more states than this misses the cache so often that dividing them first is quicker.
const CACHED: usize = 1 << 18;

/// A layer of so many bytes is recorded at once. Smaller ones are recorded together, after a pause
/// of so many times what the last recording took, since syncing each would take most of the time.
const LARGE_LAYER: u64 = 1 << 20;
const PAUSE: u32 = 8;

/// A queue with a file for each layer.
pub(crate) struct OnDisk<'a> {
    disk: &'a Disk,
    folder: Folder,
    /// Layers of the first format that this search is repeating, to see whether they were its own.
    doubtful: Option<Folder>,
    /// When the next layer may be recorded. In a cluster each is, since all go on from the same one.
    next_record: Option<Instant>,
    /// The layers before `oldest` that the journal still needs.
    outdated: Vec<usize>,
    in_memory: Option<FilesInMemory>,
    /// One for each finished layer from `oldest` on.
    layers: Vec<ChunkMap>,
    oldest: usize,
    /// The successors of the layer being expanded.
    spill: Spill,
    /// Where a move can lead to any earlier layer: each shard's states, for as long as they fit.
    cached: Vec<Option<Interner>>,
    /// Interners that no thread is merging with.
    idle: Mutex<Vec<Interner>>,
    /// The bytes that all merges together may take.
    memory: usize,
    width: usize,
    is_undoable: bool,
    keep: Keep,
    /// Whether the files are known to be this search's, and in need of tidying when it stops.
    is_running: bool,
}

impl<'a> OnDisk<'a> {
    /// `signature` tells this search from others.
    pub fn open(
        disk: &'a Disk,
        signature: u64,
        keep: Keep,
        abilities: &Abilities,
        exchange: Option<&dyn Exchange>,
        meter: &Meter<'_>,
    ) -> Result<Self, Error> {
        let processes = exchange.map_or(1, Exchange::processes);
        let sign =
            |name: &str| xxh3_64_with_seed(format!("{processes} {name}").as_bytes(), signature);
        let signature =
            Signature { current: sign(&disk.name), former: disk.former_name.as_deref().map(sign) };
        let names = Names::new(&disk.folder, exchange.map(Exchange::process));
        let (again, has_journal) = (names.again(), names.has_journal());
        let first = (has_journal || !again.has_journal()).then(|| Folder::open(names, signature));
        let (folder, doubtful) = match first.transpose()? {
            Some(own) if !own.is_doubtful => (own, None),
            doubtful => (Folder::open(again, signature)?, doubtful),
        };
        let memory =
            (meter.memory.budget.room().saturating_sub(RESERVED) / 2).min(MOST_MEMORY) as usize;
        Ok(Self {
            disk,
            spill: Spill::new(folder.names.spill(0), Self::chunk(memory)),
            in_memory: folder.names.are_in_memory().then(FilesInMemory::default),
            folder,
            doubtful,
            next_record: exchange.is_none().then(Instant::now),
            outdated: Vec::new(),
            layers: Vec::new(),
            oldest: 0,
            cached: Vec::from_iter((0..SHARDS).map(|_| None)),
            idle: Mutex::default(),
            memory,
            width: abilities.width.unwrap_or(1),
            is_undoable: abilities.undoable && !abilities.game,
            keep,
            is_running: false,
        })
    }

    /// The size of a spill's buffers, if they are to take a quarter of so many bytes.
    fn chunk(memory: usize) -> usize {
        (memory / 4 / SHARDS).clamp(1 << 10, 1 << 20)
    }

    /// The depth of the first layer that is needed once so many are finished.
    fn needed(&self, finished: usize) -> usize {
        if self.is_undoable && self.keep == Keep::Nothing { finished.saturating_sub(2) } else { 0 }
    }

    /// Records the finished layers, and removes those that the journal then needs no longer.
    fn record(&mut self) -> Result<(), Error> {
        let started = Instant::now();
        self.folder.record(self.oldest)?;
        let pause = (started.elapsed() * PAUSE).min(Duration::from_secs(10));
        self.next_record = self.next_record.map(|_| Instant::now() + pause);
        self.outdated
            .drain(..)
            .try_for_each(|depth| folder::remove(&self.folder.names.layer(depth)))
    }

    /// Holds the newest layer against the doubtful journal. Once all of that has been repeated, this
    /// search takes its place.
    fn test_doubtful(&mut self) -> Result<(), Error> {
        let (finished, newest) = (self.finished(), self.folder.entries.last());
        let Some(doubtful) = &mut self.doubtful else { return Ok(()) };
        let theirs = doubtful.entries.get(finished - 1);
        if theirs.zip(newest).is_some_and(|(theirs, ours)| theirs.work.stored != ours.work.stored) {
            return self.remove().and(Err(self.folder.names.foreign()));
        }
        if finished >= doubtful.entries.len() {
            self.folder.record(self.oldest)?;
            doubtful.remove()?;
            self.doubtful = None;
            self.disk.on_resume.iter().for_each(|tell| tell(finished as u64 - 1));
        }
        Ok(())
    }

    /// Counts the files as memory if they are: the layers, the spill, and the layer that it makes.
    fn count_files(&mut self, meter: &Meter<'_>) -> Result<(), Error> {
        let layers = (self.len() - self.start(self.oldest)) * self.width as u64;
        let Some(files) = &mut self.in_memory else { return Ok(()) };
        files.resize(layers + 2 * self.spill.written());
        Ok(meter.memory.budget.afford(0)?)
    }

    /// The place of the first state of a layer.
    fn start(&self, depth: usize) -> u64 {
        depth.checked_sub(1).map_or(0, |before| self.folder.entries[before].work.stored)
    }
}

impl Queue for OnDisk<'_> {
    fn len(&self) -> u64 {
        self.start(self.folder.entries.len())
    }

    /// The places lie in one layer.
    fn read(&self, places: Range<u64>, visit: VisitBatch<'_>) -> Result<(), Error> {
        if places.is_empty() {
            return Ok(());
        }
        let depth = self.folder.entries.partition_point(|entry| entry.work.stored <= places.start);
        let [start, end] =
            [places.start, places.end].map(|it| (it - self.start(depth)) * self.width as u64);
        let (path, mut keys) = (self.folder.names.layer(depth), Records::keys(self.width));
        self.layers[depth - self.oldest].read_bytes(&path, start, end, &mut |states| {
            Records::load(&mut keys, states);
            keys.batches(0..keys.len() as Id, &mut *visit)
        })
    }

    fn begin(&mut self, _: &Front, _: &mut Workers<'_>, _: &mut Meter<'_>) -> Result<(), Error> {
        while self.oldest < self.needed(self.finished()) {
            let recorded = self.folder.recorded;
            match (self.needed(recorded)..recorded).contains(&self.oldest) {
                true => self.outdated.push(self.oldest),
                false => folder::remove(&self.folder.names.layer(self.oldest))?,
            }
            self.layers.remove(0);
            self.oldest += 1;
        }
        Ok(())
    }

    fn is_sharded(&self) -> bool {
        true
    }

    fn add(
        &mut self,
        slices: &[&Candidates],
        _: &Front,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let add = workers.each(slices.len() > 1, self.spill.shards(), meter, &|mut shard, _, _| {
            slices
                .iter()
                .try_for_each(|it| shard.push(Records::bytes(&it.keys, it.part(shard.shard))))
        });
        add?;
        self.count_files(meter)
    }

    fn as_durable(&mut self) -> Option<&mut dyn Durable> {
        Some(self)
    }
}

impl Durable for OnDisk<'_> {
    fn finished(&self) -> usize {
        self.folder.entries.len()
    }

    fn resume(&mut self, layers: usize, meter: &mut Meter<'_>) -> Result<Vec<Checkpoint>, Error> {
        self.oldest = self.needed(layers);
        for depth in self.oldest..layers {
            let path = self.folder.names.layer(depth);
            let len = (self.start(depth + 1) - self.start(depth)) * self.width as u64;
            let checksum = self.folder.entries[depth].checksum;
            self.layers.push(ChunkMap::verify(&path, len, checksum, &mut meter.watch())?);
        }
        self.folder.keep(self.oldest..layers)?;
        self.is_running = true;
        if let (Some(tell), Some(depth)) = (&self.disk.on_resume, layers.checked_sub(1)) {
            tell(depth as u64);
        }
        Ok(self.folder.entries.iter().map(|entry| entry.work).collect())
    }

    fn finish(
        &mut self,
        work: Checkpoint,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.spill.close()?;
        let (depth, stored) = (self.finished(), self.len());
        let is_shared = self.layers.last().is_some_and(|layer| layer.len >= 64 << 10);
        let memory = self.memory / if is_shared { workers.threads() } else { 1 };
        let Self { folder: Folder { names, .. }, layers, oldest, spill, cached, .. } = self;
        let (mut layer, (width, is_undoable)) =
            (Writer::new(names.layer(depth)), (self.width, self.is_undoable));
        // The list of states grows by a quarter, and an index that has just doubled is half empty.
        let state_bytes = width * 5 / 4 + 13;
        let (capacity, chunk) =
            ((memory * 3 / 4 / state_bytes).max(1 << 11), Self::chunk(memory / 2));
        let capacity = if is_undoable { capacity.min(CACHED) } else { capacity };
        let merge =
            Merge { layer: &layer, names, spills: AtomicUsize::new(1), capacity, chunk, width };
        let most_cached = if is_undoable { 0 } else { self.memory / 4 / SHARDS };
        let first_met = if is_undoable { depth.saturating_sub(2) } else { 0 };
        let shards = cached.iter_mut().enumerate().filter(|(shard, _)| !spill.is_empty(*shard));
        workers.each(is_shared, shards, meter, &|(shard, cache), worker, watch| {
            let old = |visit: chunks::VisitBytes<'_>| {
                (first_met..depth).try_for_each(|it| {
                    layers[it - *oldest].read_shard(&names.layer(it), shard, visit)
                })
            };
            let lock = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
            let states = cache.take().or_else(|| lock().pop());
            let mut states =
                states.unwrap_or_else(|| Interner::new(Records::keys(width), false).shard());
            let tools = &mut Tools { states: &mut states, buffer: &mut worker.found, watch };
            let is_whole = merge.run((shard, 0), &old, &|visit| spill.read(shard, visit), tools)?;
            if is_whole && states.size() <= most_cached {
                *cache = Some(states);
            } else if lock().is_empty() || is_undoable {
                states.clear(watch)?;
                lock().push(states);
            } else {
                states.free(watch.memory);
            }
            Ok(())
        })?;
        let contents = layer.close(true)?;
        let work = Checkpoint { stored: stored + contents.len / width as u64, ..work };
        self.spill.clear()?;
        self.folder.entries.push(LayerRecord { work, checksum: contents.checksum });
        let is_due = self.next_record.is_none_or(|next| Instant::now() >= next);
        if is_due || contents.len >= LARGE_LAYER {
            self.record()?;
        }
        self.layers.push(contents);
        self.test_doubtful()
    }

    fn remove(&mut self) -> Result<(), Error> {
        self.is_running = false;
        self.folder.remove()
    }
}

impl Drop for OnDisk<'_> {
    /// Gives back the room of the unfinished layer. What is left here goes when the search resumes.
    fn drop(&mut self) {
        if self.is_running {
            _ = self.record();
            let recorded = self.folder.recorded;
            _ = self.folder.keep(self.needed(recorded).min(self.oldest)..recorded);
        }
    }
}

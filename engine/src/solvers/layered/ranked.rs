//! The queue of the dense store.

use std::ops::Range;

use super::order::Discovery;
use super::{Keep, Queue, VisitBatch};
use crate::limits::{Memory, Meter, Watch};
use crate::space::{Edge, Flood, FloodQueue, Front, Worker, Workers};
use crate::store::{
    Batch, Candidates, GROUP, Id, Keys, Marks, MarksPart, Ranges, SHARDS, Selection,
};
use crate::{Error, Limit};

/// The successors of a layer this wide are sorted into shards.
const WIDE: u64 = 1 << 14;

/// Marks for all ranks, and lists of the recent ones: one for narrow layers, and one for each range
/// of ranks in wide layers.
pub(super) struct RankedQueue {
    marks: Marks,
    ranges: Ranges,
    lists: Vec<RankList>,
    order: Discovery,
    is_sharded: bool,
    keeps_parents: bool,
    /// Whether the lists keep every layer.
    keeps_all: bool,
    /// The states before this place have been retired.
    retired: u64,
}

#[derive(Default)]
#[repr(align(128))]
struct RankList {
    /// Those from `len` on are spare.
    ranks: Vec<Id>,
    len: usize,
    /// If they are kept, the place of each state's parent.
    parents: Vec<u32>,
    /// The id of the first rank.
    first: Id,
    /// The ranks below this id may go.
    retired: Id,
    /// The number of ids that the order has.
    ordered: Id,
}

impl RankList {
    fn reserve(&mut self, more: usize, keeps_parents: bool, memory: &Memory) -> Result<(), Limit> {
        let gone = (self.retired - self.first) as usize;
        if self.ranks.len() - self.len < more && gone > 0 {
            self.ranks.copy_within(gone..self.len, 0);
            (self.first, self.len) = (self.retired, self.len - gone);
            // Room for as many again, so that a rank is seldom moved twice.
            memory.cover(&mut self.ranks, self.len * 2, 0)?;
        }
        memory.cover(&mut self.ranks, self.len + more, 0)?;
        memory.cover(&mut self.parents, if keeps_parents { self.ranks.len() } else { 0 }, 0)
    }

    fn add(
        &mut self,
        part: usize,
        slices: &[&Candidates],
        mut marks: MarksPart<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<(), Limit> {
        for slice in slices {
            let places = slice.part(part);
            watch.tick()?;
            self.reserve(places.len(), !slice.parents.is_empty(), watch.memory)?;
            let (ranks, new) = (&slice.ids[places.clone()], &mut self.ranks[self.len..]);
            let Some(parents) = slice.parents.get(places).filter(|parents| !parents.is_empty())
            else {
                self.len += marks.claim(ranks, ranks, new);
                continue;
            };
            let added = marks.claim(ranks, &Vec::from_iter(0..ranks.len() as u32), new);
            for (new, parent) in new[..added].iter_mut().zip(&mut self.parents[self.len..]) {
                (*new, *parent) = (ranks[*new as usize], parents[*new as usize]);
            }
            self.len += added;
        }
        Ok(())
    }
}

impl RankedQueue {
    pub fn new(
        bound: usize,
        keep: Keep,
        is_undoable: bool,
        memory: &Memory,
    ) -> Result<Self, Limit> {
        let keeps_parents = keep == Keep::Paths && !is_undoable;
        Ok(Self {
            marks: Marks::new(bound, keep == Keep::Paths && is_undoable, memory)?,
            ranges: Ranges::shards(bound),
            lists: vec![RankList::default()],
            order: Discovery::default(),
            is_sharded: false,
            keeps_parents,
            keeps_all: keeps_parents || keep == Keep::Layers,
            retired: 0,
        })
    }

    fn retire(&mut self, front: &Front) {
        if !self.keeps_all {
            for (list, ids) in self.order.locate(self.retired..front.start) {
                self.lists[list].retired = ids.end;
            }
            self.retired = front.start;
            self.order.forget(front.start);
        }
    }

    /// Puts the new states of some lists in the order.
    fn enlist(&mut self, lists: Range<usize>, memory: &Memory) -> Result<(), Limit> {
        lists.into_iter().try_for_each(|number| {
            let list = &mut self.lists[number];
            let first = std::mem::replace(&mut list.ordered, list.first + list.len as Id);
            self.order.extend(number, first..list.ordered, memory)
        })
    }

    /// The rank at a place, and the place of its parent if that is kept.
    fn at(&self, place: u64) -> (Id, Option<u32>) {
        let (list, id) = self.order.at(place);
        let RankList { ranks, parents, first, .. } = &self.lists[list];
        (ranks[(id - first) as usize], parents.get(id as usize).copied())
    }
}

impl Queue for RankedQueue {
    fn len(&self) -> u64 {
        self.order.len()
    }

    fn read(&self, places: Range<u64>, visit: VisitBatch<'_>) -> Result<(), Error> {
        self.order.locate(places).try_for_each(|(list, ids)| {
            let RankList { ranks, first, .. } = &self.lists[list];
            let ranks = &ranks[(ids.start - first) as usize..(ids.end - first) as usize];
            ranks.chunks(4 * GROUP).try_for_each(|ids| visit(Batch { keys: &Keys::Ranks, ids }))
        })
    }

    fn begin(
        &mut self,
        front: &Front,
        _: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.retire(front);
        self.is_sharded = front.end - front.start >= WIDE;
        if self.is_sharded && self.lists.len() == 1 {
            self.lists.resize_with(1 + SHARDS, RankList::default);
            self.marks.expect_dense_use(&meter.memory);
        }
        Ok(())
    }

    fn is_sharded(&self) -> bool {
        self.is_sharded
    }

    fn keeps_parents(&self) -> bool {
        self.keeps_parents
    }

    fn marks(&self) -> Option<&Marks> {
        Some(&self.marks)
    }

    fn sift(&self, edges: &[Edge], first: u64, found: &mut Candidates) {
        self.marks.sift(edges, &mut found.ids, |edge| edge.to, |edge| edge.to);
        if self.keeps_parents {
            self.marks.sift(
                edges,
                &mut found.parents,
                |edge| edge.to,
                |edge| first as u32 + edge.from,
            );
        }
    }

    fn shard(
        &self,
        found: &mut Candidates,
        sorted: &mut Candidates,
        memory: &Memory,
    ) -> Result<(), Limit> {
        sorted.sort_by_id(found, self.ranges, memory)
    }

    fn add(
        &mut self,
        slices: &[&Candidates],
        front: &Front,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if !self.is_sharded {
            self.lists[0].add(0, slices, self.marks.whole(front.depth), &mut meter.watch())?;
            return Ok(self.enlist(0..1, &meter.memory)?);
        }
        let shards = self.lists[1..].iter_mut().zip(self.marks.parts(self.ranges, front.depth));
        workers.each(true, shards.enumerate(), meter, &|(part, (list, marks)), _, watch| {
            Ok(list.add(part, slices, marks, watch)?)
        })?;
        Ok(self.enlist(1..1 + SHARDS, &meter.memory)?)
    }

    fn open(
        &mut self,
        front: &Front,
        room: usize,
        watch: &mut Watch<'_>,
    ) -> Result<Option<Flood<'_>>, Limit> {
        if self.is_sharded || !self.order.is_unsharded_from(front.start) {
            return Ok(None);
        }
        self.retire(front);
        let list = &mut self.lists[0];
        list.reserve(room.max(list.len.min(1 << 10)), self.keeps_parents, watch.memory)?;
        let queue =
            FloodQueue::Ranks { ranks: &mut list.ranks, marks: self.marks.whole(front.depth) };
        let offset = self.order.len() - list.len as u64;
        Ok(Some(Flood::new(queue, &mut list.parents, offset, list.len, *front, WIDE)))
    }

    fn close(&mut self, len: usize, memory: &Memory) -> Result<(), Limit> {
        self.lists[0].len = len;
        self.enlist(0..1, memory)
    }

    fn trace(
        &self,
        place: u64,
        depth: u64,
        worker: &mut Worker<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Selection, Error> {
        let (mut path, (mut rank, mut parent)) = (Selection::default(), self.at(place));
        meter.memory.reserve(&mut path.ids, depth as usize + 1)?;
        path.ids.push(rank);
        let mut watch = meter.watch();
        for depth in (0..depth).rev() {
            if let Some(place) = parent {
                (rank, parent) = self.at(place.into());
            } else {
                worker.successors(Batch { keys: &Keys::Ranks, ids: &[rank] }, &mut watch)?;
                let back = worker.edges.iter().find(|edge| self.marks.is_at(edge.to, depth));
                rank = back.ok_or_else(super::not_undoable)?.to;
            }
            path.ids.push(rank);
        }
        path.ids.reverse();
        Ok(path)
    }
}

//! Expanding a slice of a round by the problem's [`RankMoves`].

use std::ops::Range;

use super::{Queue, RoundSlice};
use crate::limits::Watch;
use crate::space::{Direction, Graph, Space, Worker};
use crate::store::{Id, Marks};
use crate::{Error, RankMoves};

pub(super) struct OnRanks<'a> {
    moves: &'a dyn RankMoves,
    bound: Id,
    queue: &'a dyn Queue,
    marks: &'a Marks,
}

impl<'a> OnRanks<'a> {
    /// `None` unless the search needs to know no more of a move than where it leads.
    pub fn new<'p: 'a>(
        space: &Space<'p>,
        queue: &'a dyn Queue,
        direction: Direction,
    ) -> Option<Self> {
        let needs_more = queue.keeps_parents() || space.abilities().game;
        let moves = space.rank_moves.filter(|_| direction == Direction::Forward && !needs_more)?;
        Some(Self { moves, bound: space.bound() as Id, queue, marks: queue.marks()? })
    }

    /// As [`RoundSlice::expand`]. The moves from the first state are held against its successors.
    pub fn expand(
        &self,
        places: Range<u64>,
        slice: &mut RoundSlice,
        worker: &mut Worker<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error> {
        self.queue.read(places, &mut |batch| {
            if let (0, Some(&first)) = (slice.expanded, batch.ids.first()) {
                let disagreement = |moves: &[u64]| self.moves.disagreement(first, moves);
                worker.check((first, "as_rank_moves"), watch, &disagreement)?;
            }
            let (Worker { ranks, found, .. }, mut rest) = (&mut *worker, batch.ids);
            ranks.clear();
            while !rest.is_empty() {
                self.moves.append(watch.split(&mut rest)?, ranks);
            }
            self.check_bound(ranks)?;
            self.marks.sift(ranks, &mut found.ids, |&rank| rank, |&rank| rank);
            slice.expanded += batch.ids.len() as u64;
            slice.generated += ranks.len() as u64;
            Ok(())
        })
    }

    fn check_bound(&self, ranks: &[Id]) -> Result<(), Error> {
        // With no early exit, this is a few vector instructions.
        if ranks.iter().fold(true, |all, &rank| all & (rank < self.bound)) {
            return Ok(());
        }
        let (rank, bound) = (ranks.iter().max().unwrap_or(&0), self.bound);
        Err(Error::Model(format!("`RankMoves::append` gave {rank}, but `Dense::bound` is {bound}")))
    }
}

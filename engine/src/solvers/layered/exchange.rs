//! What a search in several processes asks of the network.

use xxhash_rust::xxh3::xxh3_64;

use crate::Limit;
use crate::limits::Meter;

/// Where a process stands, sent with each of its parcels.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tally {
    /// A hash of the search that it believes to be running.
    pub(super) signature: u64,
    /// What it has to say in this round, such as how many states it has yet to expand.
    pub(super) number: u64,
    pub(super) expanded: u64,
    pub(super) generated: u64,
    pub(super) stored: u64,
    pub(super) peak_bytes: u64,
}

/// A tally and some packed states, end to end.
pub(crate) type Parcel = (Tally, Vec<u8>);

/// Carries states between the processes of a search.
pub(crate) trait Exchange {
    fn process(&self) -> usize;

    fn processes(&self) -> usize;

    /// Sends each process its states, and returns what each sent here, in their order.
    fn round(
        &mut self,
        tally: Tally,
        shares: Vec<Vec<u8>>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Parcel>, Limit>;
}

/// The process that keeps a state. The hash is the same on every machine, and unrelated to the
/// store's, which would otherwise see only a part of its range.
#[inline]
pub(super) fn owner(state: &[u8], processes: usize) -> usize {
    ((u128::from(xxh3_64(state)) * processes as u128) >> 64) as usize
}

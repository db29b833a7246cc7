//! Look-up tables.

use std::hash::BuildHasher;

use crate::Bounds;

/// Beyond this many entries, truths are packed as bits so that they stay in the cache.
const FEW: usize = 1 << 14;

/// A table with gaps may always have this many entries, and else this many for each key.
const FEW_WITH_GAPS: u64 = 1 << 16;
const ENTRIES_A_KEY: u64 = 8;

/// A function of one number, by look-up. Numbers outside the table take its last entry.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    first: i64,
    /// The index of the last entry.
    last: u64,
    entries: Entries,
    /// Those of its entries.
    pub bounds: Bounds,
}

/// A table over a whole map holds characters or truths, and must stay small.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Entries {
    Bits(Vec<u64>),
    Bytes(Vec<u8>),
    Halves(Vec<i32>),
    Words(Vec<i64>),
    /// Keys that lie far apart, with their places, by open addressing. An empty slot has -1.
    Hashed(Vec<(i64, i64)>),
}

impl Entries {
    fn wide(words: Vec<i64>) -> Self {
        let halves = words.iter().map(|&word| word.try_into().ok()).collect::<Option<_>>();
        halves.map_or(Self::Words(words), Self::Halves)
    }
}

impl Lookup {
    /// The values at `first` and the numbers after it.
    pub fn new(first: i64, values: impl IntoIterator<Item = i64>) -> Self {
        let (mut values, mut bytes) = (values.into_iter(), Vec::new());
        let wide = values.find(|&value| u8::try_from(value).map(|byte| bytes.push(byte)).is_err());
        let Some(wide) = wide else { return Self::of_bytes(first, bytes) };
        let words: Vec<_> = bytes.into_iter().map(i64::from).chain([wide]).chain(values).collect();
        let bounds =
            words.iter().map(|&word| Bounds::of(word)).fold(Bounds::of(wide), Bounds::hull);
        Self { first, last: words.len() as u64 - 1, entries: Entries::wide(words), bounds }
    }

    /// As [`new`](Self::new), for entries that are bytes.
    pub fn of_bytes(first: i64, mut bytes: Vec<u8>) -> Self {
        bytes.resize(bytes.len().max(1), 0);
        let ends =
            bytes.iter().fold((u8::MAX, 0), |(low, high), &byte| (byte.min(low), byte.max(high)));
        let (last, bounds) = (bytes.len() as u64 - 1, Bounds::new(ends.0.into(), ends.1.into()));
        let pack = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 1 | u64::from(byte));
        let entries = match bounds.is_truth() && bytes.len() > FEW {
            true => Entries::Bits(bytes.chunks(64).map(pack).collect()),
            false => Entries::Bytes(bytes),
        };
        Self { first, last, entries, bounds }
    }

    /// Gives the first place of a number among `keys`, or -1.
    pub fn of_places(keys: &[i64]) -> Self {
        let span = keys.iter().map(|&key| Bounds::of(key)).reduce(Bounds::hull);
        let (span, len) = (span.unwrap_or(Bounds::of(0)), keys.len() as u64);
        let places = keys.iter().enumerate().rev().map(|(place, &key)| (key, place as i64));
        let (last, entries) = if span.count() <= FEW_WITH_GAPS.max(len * ENTRIES_A_KEY) {
            let mut words = vec![-1; span.count() as usize + 1];
            places.for_each(|(key, place)| words[key.abs_diff(span.least) as usize] = place);
            (span.count(), Entries::wide(words))
        } else {
            let mut slots = vec![(0, -1); (keys.len() * 2).next_power_of_two()];
            for (key, place) in places {
                let slot = slot_of(&slots, key);
                slots[slot] = (key, place);
            }
            (0, Entries::Hashed(slots))
        };
        Self { first: span.least, last, entries, bounds: Bounds::new(-1, len as i64 - 1) }
    }

    /// How many entries it has, which is never 0.
    pub fn size(&self) -> u64 {
        self.last + 1
    }

    /// The table of a test on its entries, if that takes less room.
    pub fn tested(&self, test: impl Fn(i64) -> bool) -> Option<Self> {
        let Entries::Bytes(bytes) = &self.entries else { return None };
        let truths = || std::array::from_fn::<_, 256, _>(|byte| u8::from(test(byte as i64)));
        let truths = (bytes.len() > FEW).then(truths)?;
        Some(Self::of_bytes(
            self.first,
            bytes.iter().map(|&byte| truths[usize::from(byte)]).collect(),
        ))
    }

    /// The table of another table's entry for each of its own, unless its keys lie far apart.
    pub fn then(&self, next: &Self) -> Option<Self> {
        let numbers = (0..self.size()).map(|index| self.first.wrapping_add_unsigned(index));
        let is_listed = !matches!(self.entries, Entries::Hashed(_));
        is_listed.then(|| Self::new(self.first, numbers.map(|number| next.get(self.get(number)))))
    }

    /// The one number that a large table of truths holds for, if there is just one.
    pub fn only_true(&self) -> Option<i64> {
        let Entries::Bits(words) = &self.entries else { return None };
        let mut set = (0..).zip(words).filter(|&(_, &word)| word != 0);
        let (index, word) = set.next().filter(|(_, word)| word.is_power_of_two())?;
        let place = index * 64 + u64::from(word.trailing_zeros());
        (set.next().is_none() && place != self.last)
            .then(|| self.first.wrapping_add_unsigned(place))
    }

    /// The entry for a number.
    #[inline(always)]
    pub fn get(&self, number: i64) -> i64 {
        let index = (number.wrapping_sub(self.first) as u64).min(self.last) as usize;
        match &self.entries {
            Entries::Bits(words) => (words[index / 64] >> (index % 64) & 1) as i64,
            Entries::Bytes(bytes) => bytes[index].into(),
            Entries::Halves(halves) => halves[index].into(),
            Entries::Words(words) => words[index],
            Entries::Hashed(slots) => slots[slot_of(slots, number)].1,
        }
    }
}

/// The slot that holds a key, or else the empty one where it belongs.
#[inline(never)]
fn slot_of(slots: &[(i64, i64)], key: i64) -> usize {
    let mask = slots.len() - 1;
    let mut slot = foldhash::quality::FixedState::default().hash_one(key) as usize & mask;
    while slots[slot].1 >= 0 && slots[slot].0 != key {
        slot = (slot + 1) & mask;
    }
    slot
}

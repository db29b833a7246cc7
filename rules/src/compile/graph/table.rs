use super::arith::Bounds;

/// Beyond this many entries, truths are packed as bits so that they stay in the cache.
const FEW: usize = 1 << 14;

/// A function of one number, by look-up. Numbers outside the table take its last entry.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    first: i64,
    /// The index of the last entry.
    last: u64,
    entries: Entries,
    pub bounds: Bounds,
}

/// A table over a whole map holds characters or truths, and must stay small.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Entries {
    Bits(Vec<u64>),
    Bytes(Vec<u8>),
    Words(Vec<i64>),
}

impl Table {
    /// The values at `first` and the numbers after it.
    pub fn new(first: i64, values: impl IntoIterator<Item = i64>) -> Self {
        let (mut values, mut bytes) = (values.into_iter(), Vec::new());
        let wide = values.find(|&value| u8::try_from(value).map(|byte| bytes.push(byte)).is_err());
        let Some(wide) = wide else { return Self::of_bytes(first, bytes) };
        let words: Vec<_> = bytes.into_iter().map(i64::from).chain([wide]).chain(values).collect();
        let bounds =
            words.iter().map(|&word| Bounds::of(word)).fold(Bounds::of(wide), Bounds::hull);
        Self { first, last: words.len() as u64 - 1, entries: Entries::Words(words), bounds }
    }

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

    pub fn len(&self) -> u64 {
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

    /// The one number that a large table of truths holds for, if there is just one.
    pub fn only_true(&self) -> Option<i64> {
        let Entries::Bits(words) = &self.entries else { return None };
        let mut set = (0..).zip(words).filter(|&(_, &word)| word != 0);
        let (index, word) = set.next().filter(|(_, word)| word.is_power_of_two())?;
        let place = index * 64 + u64::from(word.trailing_zeros());
        (set.next().is_none() && place != self.last)
            .then(|| self.first.wrapping_add_unsigned(place))
    }

    #[inline(always)]
    pub fn get(&self, number: i64) -> i64 {
        let index = (number.wrapping_sub(self.first) as u64).min(self.last) as usize;
        match &self.entries {
            Entries::Bits(words) => (words[index / 64] >> (index % 64) & 1) as i64,
            Entries::Bytes(bytes) => bytes[index].into(),
            Entries::Words(words) => words[index],
        }
    }
}

use super::arith::Bounds;

/// A function of one number, by look-up. Numbers outside the table take its last entry.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Table {
    first: i64,
    entries: Entries,
    pub bounds: Bounds,
}

/// A table over a whole map holds characters or truths, and must stay small.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Entries {
    Bytes(Vec<u8>),
    Words(Vec<i64>),
}

impl Table {
    /// The values at `first` and the numbers after it.
    pub fn new(first: i64, values: impl IntoIterator<Item = i64>) -> Self {
        let mut values = values.into_iter().peekable();
        let mut bounds = Bounds::of(values.peek().copied().unwrap_or(0));
        let mut values = values.inspect(|&value| bounds = bounds.hull(Bounds::of(value)));
        let mut bytes = Vec::with_capacity(values.size_hint().0);
        let wide = values.find(|&value| u8::try_from(value).map(|byte| bytes.push(byte)).is_err());
        let entries = match wide {
            None => Entries::Bytes(bytes),
            Some(_) => {
                Entries::Words(bytes.into_iter().map(i64::from).chain(wide).chain(values).collect())
            }
        };
        Self { first, entries, bounds }
    }

    #[inline(always)]
    pub fn get(&self, number: i64) -> i64 {
        let index = usize::try_from(number.wrapping_sub(self.first) as u64).unwrap_or(usize::MAX);
        match &self.entries {
            Entries::Bytes(bytes) => {
                bytes.get(index).or(bytes.last()).map_or(0, |&byte| byte.into())
            }
            Entries::Words(words) => words.get(index).or(words.last()).map_or(0, |&word| word),
        }
    }
}

//! The ranks and the bytes of states, derived from their layout.

use statewave::{Dense, Packed};
use statewave_task::{Field, State};

use crate::layout::{Coding, Layout};

/// Up to this many bits, a state is its own rank however many gaps that leaves.
const FEW_BITS: u32 = 24;
/// Beyond, it is while no more ranks than this stand for one combination of values.
const MOST_WASTE: u64 = 3;

/// Numbers the states of one word.
pub(crate) struct Ranks {
    bound: u64,
    /// The fields as digits, from the lowest, each with its weight; none if a state is its rank.
    digits: Vec<(Field, u64)>,
}

impl Ranks {
    pub fn new(layout: &Layout) -> Option<Self> {
        let [bits @ ..64] = layout.used[..] else { return None };
        let fields = layout.slots().flat_map(|slot| &slot.fields).copied();
        let mut fields: Vec<_> = fields.filter(|field| field.most > 0).collect();
        fields.sort_by_key(|field| field.shift);
        let greatest: u64 = fields.iter().map(|field| field.most << field.shift).sum();
        // A field that uses all of its bits makes one digit with the next.
        fields.dedup_by(|high, low| {
            let is_full = low.most == low.mask();
            if is_full {
                low.most |= high.most << low.width();
            }
            is_full
        });
        let (mut digits, mut bound) = (Vec::new(), 1);
        for field in fields {
            digits.push((field, bound));
            bound *= field.most + 1;
        }
        let still_fits = greatest < u32::MAX.into() || bound >= u32::MAX.into();
        if bits <= FEW_BITS || (greatest / MOST_WASTE < bound && still_fits) {
            return Some(Self { bound: greatest + 1, digits: Vec::new() });
        }
        Some(Self { bound, digits })
    }

    /// The words of some ranks.
    pub fn words(&self, ranks: &[u32]) -> Vec<u64> {
        match self.digits.is_empty() {
            true => ranks.iter().map(|&rank| rank.into()).collect(),
            false => ranks.iter().map(|&rank| self.unrank(rank.into()).first).collect(),
        }
    }

    /// Appends the ranks of some words.
    pub fn append(&self, words: &[u64], ranks: &mut Vec<u32>) {
        match self.digits.is_empty() {
            true => ranks.extend(words.iter().map(|&word| word as u32)),
            false => ranks.extend(words.iter().map(|&it| self.rank(&State::of_word(it)) as u32)),
        }
    }
}

impl Dense<State> for Ranks {
    fn bound(&self) -> u64 {
        self.bound
    }

    #[inline(always)]
    fn rank(&self, state: &State) -> u64 {
        if self.digits.is_empty() {
            return state.first;
        }
        let digit = |field: &Field| state.first >> field.shift & field.mask();
        self.digits.iter().map(|(field, weight)| digit(field) * weight).sum()
    }

    #[inline(always)]
    fn unrank(&self, mut rank: u64) -> State {
        if self.digits.is_empty() {
            return State::of_word(rank);
        }
        let mut word = 0;
        for (field, _) in &self.digits {
            word |= (rank % (field.most + 1)) << field.shift;
            rank /= field.most + 1;
        }
        State::of_word(word)
    }
}

/// Writes the words of a state or, where that is shorter, its small subsets as sorted lists.
pub(crate) struct Packing<'a> {
    layout: &'a Layout,
    form: Encoding,
}

#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    bytes: usize,
    has_lists: bool,
}

/// For a subset that is shorter as a list: its most members, and the bits of each.
fn as_list(coding: Coding, domain: u64) -> Option<(u64, u32)> {
    let Coding::Bits(most) = coding else { return None };
    let width = u64::BITS - domain.leading_zeros();
    (most * u64::from(width) < domain).then_some((most, width))
}

impl Encoding {
    pub fn new(layout: &Layout) -> Self {
        let last = layout.words() - 1;
        let plain = last * 8 + layout.used[last].div_ceil(8) as usize;
        let bits = layout.slots().map(|slot| match as_list(slot.coding, slot.domain.len()) {
            Some((most, width)) => most * u64::from(width),
            None => slot.bits(),
        });
        let listed = bits.sum::<u64>().div_ceil(8) as usize;
        // Lists are slower to write, which must be repaid.
        let has_lists = listed * 2 <= plain && last > 0;
        Self { bytes: if has_lists { listed } else { plain }, has_lists }
    }

    #[inline(always)]
    pub fn of(self, layout: &Layout) -> Packing<'_> {
        Packing { layout, form: self }
    }
}

impl Packing<'_> {
    fn pack_lists(&self, state: &State, bytes: &mut [u8]) {
        let (mut bytes, mut pending, mut bits) = (bytes.iter_mut(), 0u128, 0);
        let mut put = |number: u64, width: u32| {
            pending |= u128::from(number) << bits;
            bits += width;
            for byte in bytes.by_ref().take(bits as usize / 8) {
                (*byte, pending, bits) = (pending as u8, pending >> 8, bits - 8);
            }
        };
        for slot in self.layout.slots() {
            let Some((most, width)) = as_list(slot.coding, slot.domain.len()) else {
                slot.fields.iter().for_each(|field| put(field.get(state), field.width()));
                continue;
            };
            let members = slot.places(state).map(|place| place + 1).chain(std::iter::repeat(0));
            members.take(most as usize).for_each(|member| put(member, width));
        }
        put(0, 7);
    }

    fn unpack_lists(&self, bytes: &[u8], state: &mut State) {
        let (mut bytes, mut pending, mut bits) = (bytes.iter(), 0u128, 0u32);
        let mut take = |width: u32| {
            for &byte in bytes.by_ref().take(width.saturating_sub(bits).div_ceil(8) as usize) {
                (pending, bits) = (pending | u128::from(byte) << bits, bits + 8);
            }
            let number = (pending & ((1 << width) - 1)) as u64;
            (pending, bits) = (pending >> width, bits - width);
            number
        };
        state.first = 0;
        state.rest.fill(0);
        for slot in self.layout.slots() {
            let Some((most, width)) = as_list(slot.coding, slot.domain.len()) else {
                slot.fields.iter().for_each(|field| field.set(state, take(field.width())));
                continue;
            };
            let places = (0..most).filter_map(|_| take(width).checked_sub(1));
            places.for_each(|place| slot.insert(state, place));
        }
    }
}

impl Packed<State> for Packing<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.form.bytes
    }

    #[inline(always)]
    fn pack(&self, state: &State, bytes: &mut [u8]) {
        if self.form.has_lists {
            return self.pack_lists(state, bytes);
        }
        let (whole, last) = bytes.as_chunks_mut();
        for (index, chunk) in whole.iter_mut().enumerate() {
            *chunk = state.word(index).to_le_bytes();
        }
        let mut word = *state.rest.last().unwrap_or(&state.first);
        last.iter_mut().for_each(|byte| (*byte, word) = (word as u8, word >> 8));
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8], state: &mut State) {
        if self.form.has_lists {
            return self.unpack_lists(bytes, state);
        }
        let (whole, last) = bytes.as_chunks();
        for (index, chunk) in whole.iter().enumerate() {
            *state.word_mut(index) = u64::from_le_bytes(*chunk);
        }
        if !last.is_empty() {
            let word = last.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            *state.word_mut(whole.len()) = word;
        }
    }
}

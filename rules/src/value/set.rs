//! Sorted sets, which also number their members.

use std::iter::{from_fn, successors};
use std::ops::Range;
use std::sync::Arc;

use super::{Frame, List, Members, Value};
use crate::fault::{Fault, Result};
use crate::meter::Meter;

/// The largest rectangle that is spelled out as bits, to combine it or to cross it.
const MOST_BITS: u64 = 1 << 26;

#[derive(Debug)]
pub(crate) enum Set {
    /// Consecutive integers.
    Span {
        first: i64,
        len: i64,
    },
    /// All the cells of a frame, of which there are some.
    Rectangle(Frame),
    Cells(Cells),
    Sorted(List),
}

/// Positions in a grid, a bit for each.
#[derive(Debug)]
pub(crate) struct Cells {
    frame: Frame,
    words: Vec<u64>,
    /// The members before each word, and then all of them.
    before: Vec<u64>,
}

/// An operation on two sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algebra {
    Union,
    Difference,
    Intersection,
    Toggle,
}

impl Algebra {
    fn on_bits(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Union => a | b,
            Self::Difference => a & !b,
            Self::Intersection => a & b,
            Self::Toggle => a ^ b,
        }
    }
}

/// The ways to choose `size` of the places below `len`, in lexical order.
pub(crate) fn combinations(len: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    successors((size <= len).then(|| Vec::from_iter(0..size)), move |places| {
        let moved = (0..size).rfind(|&at| places[at] < len - size + at)?;
        Some(places[..moved].iter().copied().chain(places[moved] + 1..).take(size).collect())
    })
}

/// The few places at which an integer can be among many sorted ones, if two guesses find them. They do
/// where the members are spread evenly, as are the towns of a map, and spare most misses of the cache.
fn vicinity(members: &[Value], value: &Value) -> Option<Range<usize>> {
    const REACH: usize = 16;
    let (&[Value::Int(first), .., Value::Int(last)], &Value::Int(number), 256..) =
        (members, value, members.len())
    else {
        return None;
    };
    let density = members.len() as f64 / (last as f64 - first as f64);
    let guess = |from: usize| {
        let gap = number as f64 - members[from].code()? as f64;
        Some(((from as f64 + gap * density) as usize).min(members.len() - 1))
    };
    let middle = guess(guess(0)?)?;
    let near = middle.saturating_sub(REACH)..members.len().min(middle + REACH);
    let ends = members[near.start].code()?..=members[near.end - 1].code()?;
    ends.contains(&number).then_some(near)
}

impl Set {
    /// The places of a word's set bits, from the lowest.
    #[inline]
    pub fn ones(mut word: u64) -> impl Iterator<Item = u64> {
        from_fn(move || {
            let place = (word != 0).then(|| word.trailing_zeros())?;
            word &= word - 1;
            Some(place.into())
        })
    }

    pub fn new(mut members: Vec<Value>, meter: &mut Meter<'_>) -> Result<Self> {
        meter.allocate::<()>(members.iter().map(Value::weight).fold(0, u64::saturating_add))?;
        members.sort();
        members.dedup();
        Ok(match members[..] {
            [Value::Int(first), .., Value::Int(last)]
                if last.abs_diff(first) == members.len() as u64 - 1
                    && members.iter().all(|member| member.code().is_some()) =>
            {
                Self::Span { first, len: members.len() as i64 }
            }
            _ => Self::Sorted(List::new(members, meter)?),
        })
    }

    pub fn rectangle(frame: Frame, meter: &mut Meter<'_>) -> Result<Self> {
        match (frame.rows.min(frame.columns), frame.rows.max(frame.columns)) {
            (0, _) => Self::new(Vec::new(), meter),
            (_, ..=0x8000_0000) => Ok(Self::Rectangle(frame)),
            _ => Err(Fault::new("too large: a side of a rectangle is at most 2147483648")),
        }
    }

    /// A frame and a bit for each of its cells, if this is a part of a grid or a modest rectangle.
    pub fn bits(&self, meter: &mut Meter<'_>) -> Result<Option<(Frame, Vec<u64>)>> {
        let frame = match self {
            Self::Cells(cells) => cells.frame,
            Self::Rectangle(frame) if frame.area() <= MOST_BITS => *frame,
            _ => return Ok(None),
        };
        meter.allocate::<u64>(frame.area() / 64)?;
        Ok(self.to_bits(frame).map(|words| (frame, words)))
    }

    /// The bits of a part of a grid, by the cells of its frame.
    pub fn words(&self) -> Option<&[u64]> {
        if let Self::Cells(cells) = self { Some(&cells.words) } else { None }
    }

    /// The members at some places.
    pub fn subset(&self, places: impl Iterator<Item = u64>, meter: &mut Meter<'_>) -> Result<Self> {
        let members = places.filter_map(|place| self.member(place));
        let Some((frame, mut words)) = self.bits(meter)? else {
            return Self::new(members.collect(), meter);
        };
        words.fill(0);
        for place in members.filter_map(|member| frame.place(member.vector()?)) {
            words[place as usize / 64] |= 1 << (place % 64);
        }
        Ok(Self::of_cells(frame, words))
    }

    /// The cells of a frame whose bits are set.
    pub fn of_cells(frame: Frame, words: Vec<u64>) -> Self {
        let mut before = vec![0];
        before.extend(words.iter().scan(0, |sum, word| {
            *sum += u64::from(word.count_ones());
            Some(*sum)
        }));
        Self::Cells(Cells { frame, words, before })
    }

    /// The subsets of each of some sizes, the smallest first.
    pub fn subsets(&self, sizes: &Value, meter: &mut Meter<'_>) -> Result<Value> {
        meter.allocate::<Value>(self.len())?;
        let (members, mut subsets) = (Vec::from_iter(self.members()), Vec::new());
        for size in 0..=members.len() {
            if sizes.position(&Value::Int(size as i64), meter)?.is_none() {
                continue;
            }
            for places in combinations(members.len(), size) {
                let subset =
                    Self::new(places.iter().map(|&at| members[at].clone()).collect(), meter)?;
                meter.allocate::<Value>(size as u64 + 4)?;
                meter.push(&mut subsets, Value::Set(Arc::new(subset)))?;
            }
        }
        Value::list(subsets, meter)
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Span { len, .. } => *len as u64,
            Self::Rectangle(frame) => frame.area(),
            Self::Cells(cells) => cells.before[cells.words.len()],
            Self::Sorted(list) => list.items.len() as u64,
        }
    }

    pub(super) fn weight(&self) -> u64 {
        if let Self::Sorted(list) = self { list.weight } else { 1 + self.len() }
    }

    pub fn span(&self) -> Option<(i64, i64)> {
        if let Self::Span { first, len } = *self { Some((first, len)) } else { None }
    }

    /// A rectangle around the members, if they are vectors and its area can be counted.
    pub fn frame(&self) -> Option<Frame> {
        match self {
            Self::Rectangle(frame) | Self::Cells(Cells { frame, .. }) => Some(*frame),
            _ => Frame::around(self.members()),
        }
    }

    pub fn members(&self) -> Members<'_> {
        match self {
            &Self::Span { first, len } => Box::new((0..len).map(move |i| Value::Int(first + i))),
            Self::Rectangle(frame) => Box::new((0..frame.area()).map(|at| frame.cell(at).into())),
            Self::Cells(cells) => Box::new(
                (0..)
                    .zip(&cells.words)
                    .flat_map(|(index, &word)| Self::ones(word).map(move |bit| index * 64 + bit))
                    .map(|place| cells.frame.cell(place).into()),
            ),
            Self::Sorted(list) => Box::new(list.items.iter().cloned()),
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.place(value).is_some()
    }

    /// How many members come before this one.
    pub fn place(&self, value: &Value) -> Option<u64> {
        match self {
            Self::Span { first, len } => {
                let place = value.code()?.checked_sub(*first)?;
                (0..*len).contains(&place).then_some(place as u64)
            }
            Self::Rectangle(frame) => frame.place(value.vector()?),
            Self::Cells(cells) => {
                let place = cells.frame.place(value.vector()?)? as usize;
                let (word, bit) = (cells.words[place / 64], 1 << (place % 64));
                let earlier = u64::from((word & (bit - 1)).count_ones());
                (word & bit != 0).then(|| cells.before[place / 64] + earlier)
            }
            Self::Sorted(List { items, .. }) => {
                let order = |member: &Value| match (member, value) {
                    (Value::Int(a), Value::Int(b)) => a.cmp(b),
                    _ => member.cmp(value),
                };
                let near = vicinity(items, value).unwrap_or(0..items.len());
                let place = items[near.clone()].binary_search_by(order).ok()?;
                Some((near.start + place) as u64)
            }
        }
    }

    /// The member at a place.
    pub fn member(&self, place: u64) -> Option<Value> {
        match self {
            _ if place >= self.len() => None,
            Self::Span { first, .. } => Some(Value::Int(first + place as i64)),
            Self::Rectangle(frame) => Some(frame.cell(place).into()),
            Self::Cells(cells) => {
                let index = cells.before.partition_point(|&before| before <= place) - 1;
                let bit =
                    Self::ones(cells.words[index]).nth((place - cells.before[index]) as usize)?;
                Some(cells.frame.cell(index as u64 * 64 + bit).into())
            }
            Self::Sorted(list) => Some(list.items[place as usize].clone()),
        }
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        if let Self::Cells(cells) = self {
            match other {
                Self::Rectangle(frame) if *frame == cells.frame => return true,
                Self::Cells(Cells { frame, words, .. }) if *frame == cells.frame => {
                    return cells.words.iter().zip(words).all(|(own, other)| own & !other == 0);
                }
                _ => {}
            }
        }
        match (self.span(), other.span()) {
            _ if std::ptr::eq(self, other) => true,
            _ if self.len() > other.len() => false,
            _ if matches!((self, other), (Self::Rectangle(_), Self::Rectangle(_))) => {
                let mut corners = [0, self.len() - 1].into_iter().filter_map(|at| self.member(at));
                corners.all(|corner| other.contains(&corner))
            }
            (Some((first, len @ 1..)), Some(_)) => {
                [first, first + (len - 1)].iter().all(|&end| other.contains(&Value::Int(end)))
            }
            _ => self.members().all(|member| other.contains(&member)),
        }
    }

    pub fn combine(&self, algebra: Algebra, other: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        if let Some((frame, mut words)) = self.bits(meter)?
            && let Some(others) = other.to_bits(frame)
        {
            words.iter_mut().zip(others).for_each(|(a, b)| *a = algebra.on_bits(*a, b));
            return Ok(Self::of_cells(frame, words));
        }
        if algebra == Algebra::Intersection && self.len() > other.len() {
            return other.combine(algebra, self, meter);
        }
        let takes_new = algebra.on_bits(0, 1) == 1;
        meter.allocate::<Value>(self.len() + if takes_new { other.len() } else { 0 })?;
        let stays = |member: &Value| algebra.on_bits(1, other.contains(member).into()) == 1;
        let mut members: Vec<_> = self.members().filter(stays).collect();
        if takes_new {
            members.extend(other.members().filter(|member| !self.contains(member)));
        }
        Self::new(members, meter)
    }

    /// A bit for each cell of a frame, if it holds every member.
    fn to_bits(&self, frame: Frame) -> Option<Vec<u64>> {
        match self {
            Self::Cells(cells) if cells.frame == frame => return Some(cells.words.clone()),
            Self::Rectangle(whole) if *whole == frame => {
                let word = |first: u64| u64::MAX >> (64 - (frame.area() - first).min(64));
                return Some((0..frame.area()).step_by(64).map(word).collect());
            }
            _ => {}
        }
        let mut words = vec![0; frame.area().div_ceil(64) as usize];
        for member in self.members() {
            let place = frame.place(member.vector()?)? as usize;
            words[place / 64] |= 1 << (place % 64);
        }
        Some(words)
    }
}

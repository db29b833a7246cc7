//! Sorted sets, which also number their members.

use std::iter::successors;

use super::{Frame, List, Members, Value};
use crate::fault::Result;
use crate::meter::Meter;

#[derive(Debug)]
pub(crate) enum Set {
    /// Consecutive integers.
    Span {
        first: i64,
        len: i64,
    },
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

impl Set {
    /// The places of a word's set bits, from the lowest.
    #[inline]
    pub fn ones(word: u64) -> impl Iterator<Item = u64> {
        successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(|rest| rest.trailing_zeros().into())
    }

    pub fn new(mut members: Vec<Value>, meter: &mut Meter<'_>) -> Result<Self> {
        meter.allocate::<()>(members.iter().map(Value::weight).fold(0, u64::saturating_add))?;
        members.sort();
        members.dedup();
        Ok(match members[..] {
            [Value::Int(first), .., Value::Int(last)]
                if last.abs_diff(first) == members.len() as u64 - 1 =>
            {
                Self::Span { first, len: members.len() as i64 }
            }
            _ => Self::Sorted(List::new(members, meter)?),
        })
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

    pub fn len(&self) -> u64 {
        match self {
            Self::Span { len, .. } => *len as u64,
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
        if let Self::Cells(cells) = self {
            Some(cells.frame)
        } else {
            Frame::around(self.members())
        }
    }

    pub fn members(&self) -> Members<'_> {
        match self {
            &Self::Span { first, len } => Box::new((0..len).map(move |i| Value::Int(first + i))),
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
            Self::Cells(cells) => {
                let place = cells.frame.place(value.vector()?)? as usize;
                let (word, bit) = (cells.words[place / 64], 1 << (place % 64));
                let earlier = u64::from((word & (bit - 1)).count_ones());
                (word & bit != 0).then(|| cells.before[place / 64] + earlier)
            }
            Self::Sorted(list) => list.items.binary_search(value).ok().map(|place| place as u64),
        }
    }

    /// The member at a place.
    pub fn member(&self, place: u64) -> Option<Value> {
        match self {
            _ if place >= self.len() => None,
            Self::Span { first, .. } => Some(Value::Int(first + place as i64)),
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
        match (self.span(), other.span()) {
            _ if std::ptr::eq(self, other) => true,
            _ if self.len() > other.len() => false,
            (Some((first, len @ 1..)), Some(_)) => {
                [first, first + (len - 1)].iter().all(|&end| other.contains(&Value::Int(end)))
            }
            _ => self.members().all(|member| other.contains(&member)),
        }
    }

    pub fn combine(&self, algebra: Algebra, other: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        if let Self::Cells(cells) = self
            && let Some(mut words) = other.to_bits(cells.frame)
        {
            meter.spend(words.len() as u64)?;
            words.iter_mut().zip(&cells.words).for_each(|(b, &a)| *b = algebra.on_bits(a, *b));
            return Ok(Self::of_cells(cells.frame, words));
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
        if let Self::Cells(cells) = self
            && cells.frame == frame
        {
            return Some(cells.words.clone());
        }
        let mut words = vec![0; frame.area().div_ceil(64) as usize];
        for member in self.members() {
            let place = frame.place(member.vector()?)? as usize;
            words[place / 64] |= 1 << (place % 64);
        }
        Some(words)
    }
}

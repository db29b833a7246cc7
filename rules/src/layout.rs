//! Where each variable lies in the words of a state, and how its values are numbered there.

use std::sync::Arc;

use statewave_task::{Field, State, sort_by_key};

use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::value::{Frame, Keys, List, Set, Value};

/// The most bits in a state.
const MOST_BITS: u64 = 1 << 24;
/// A domain of more vectors than this is kept by its coordinates, if it fills its frame well: then
/// no move needs a table as large as the map.
pub(crate) const MOST_NUMBERED_CELLS: u64 = 1 << 12;

/// How the values of a domain become numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    /// The value's place in the domain.
    Place,
    /// Its column and its row in a frame.
    Coordinates(Frame),
    /// A subset of at most so many members: a bit for each member of the domain, 64 to a field.
    Bits(u64),
}

/// A variable, or an element of an array.
#[derive(Debug)]
pub(crate) struct Slot {
    pub domain: Arc<Set>,
    pub coding: Coding,
    pub fields: Vec<Field>,
}

impl Slot {
    /// One that is not yet placed. A subset comes with the most members that it may have.
    pub fn new(domain: Arc<Set>, subset: Option<u64>) -> Result<Self> {
        let len = domain.len();
        let is_filled = |frame: &Frame| frame.area() / 8 <= len;
        let frame = (len > MOST_NUMBERED_CELLS).then(|| domain.frame()).flatten().filter(is_filled);
        let (coding, greatest) = match (subset, frame) {
            (Some(_), _) if len > MOST_BITS => return Err(too_large()),
            (Some(most), _) => {
                let bits = (0..len).step_by(64).map(|first| (len - first).min(64));
                (Coding::Bits(most.min(len)), bits.map(|bits| u64::MAX >> (64 - bits)).collect())
            }
            (_, Some(frame)) => {
                (Coding::Coordinates(frame), vec![frame.columns - 1, frame.rows - 1])
            }
            (None, None) => (Coding::Place, vec![len.saturating_sub(1)]),
        };
        let fields = greatest.into_iter().map(|most| Field { most, ..Field::default() }).collect();
        Ok(Self { domain, coding, fields })
    }

    pub fn bits(&self) -> u64 {
        self.fields.iter().map(|field| u64::from(field.width())).sum()
    }

    /// The places in the domain of a subset's members.
    pub fn places(&self, state: &State) -> impl Iterator<Item = u64> {
        let words = (0..).zip(&self.fields);
        words
            .flat_map(|(index, field)| Set::ones(field.get(state)).map(move |bit| index * 64 + bit))
    }

    fn read(&self, state: &State, meter: &mut Meter<'_>) -> Result<Value> {
        let number = |index: usize| self.fields[index].get(state);
        let member = |place| self.domain.member(place).ok_or_else(|| Fault::new("not a state"));
        match self.coding {
            Coding::Place => member(number(0)),
            Coding::Coordinates(frame) => {
                Ok(frame.cell(number(1) * frame.columns + number(0)).into())
            }
            Coding::Bits(_) => {
                let members = self.places(state).map(member).collect::<Result<_>>()?;
                Ok(Value::Set(Arc::new(Set::new(members, meter)?)))
            }
        }
    }

    /// The fault says what is wrong with the value, as the end of a sentence about the slot.
    pub fn write(&self, state: &mut State, value: &Value) -> Result<()> {
        let outside = |verb: &str, member: &Value| {
            let (member, domain) = (member.brief(), Value::Set(Arc::clone(&self.domain)).brief());
            Fault::new(format!("would {verb} {member}, which is outside its domain {domain}"))
        };
        let Coding::Bits(most) = self.coding else {
            let place = self.domain.place(value).ok_or_else(|| outside("be", value))?;
            if let (Coding::Coordinates(frame), Some((row, column))) = (self.coding, value.vector())
            {
                self.fields[0].set(state, column.abs_diff(frame.left));
                self.fields[1].set(state, row.abs_diff(frame.top));
            } else {
                self.fields[0].set(state, place);
            }
            return Ok(());
        };
        self.fields.iter().for_each(|field| field.set(state, 0));
        for member in value.members() {
            self.insert(state, self.domain.place(&member).ok_or_else(|| outside("hold", &member))?);
        }
        match value.len() {
            len if len > most => {
                Err(Fault::new(format!("would have {len} members, over `at_most`")))
            }
            _ => Ok(()),
        }
    }

    /// Adds a member to a subset, by its place in the domain.
    #[inline]
    pub fn insert(&self, state: &mut State, place: u64) {
        let field = self.fields[place as usize / 64];
        *state.word_mut(field.word) |= 1 << (place % 64) << field.shift;
    }
}

fn too_large() -> Fault {
    Fault::new(format!("too large: a state has at most {MOST_BITS} bits"))
}

/// The slots of a variable: one, or one for each key of an array.
#[derive(Debug)]
pub(crate) struct Placed {
    pub keys: Option<Arc<Keys>>,
    pub slots: Vec<Slot>,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub variables: Vec<Placed>,
    /// The bits in use in each word. No field spans two words.
    pub used: Vec<u32>,
}

impl Layout {
    /// Counts the bits of one more slot. Each counts for at least one, which bounds their number.
    pub fn reserve(bits: &mut u64, slot: &Slot) -> Result<()> {
        *bits += slot.bits().max(1);
        if *bits > MOST_BITS { Err(too_large()) } else { Ok(()) }
    }

    pub fn new(mut variables: Vec<Placed>) -> Self {
        // Small variables go lowest, so that a move in a large map stays near in rank.
        let mut order: Vec<_> = variables.iter_mut().collect();
        sort_by_key(&mut order, |variable| variable.slots.first().map(Slot::bits));
        let (mut used, mut shift) = (Vec::new(), 0);
        let slots = order.into_iter().flat_map(|variable| &mut variable.slots);
        for field in slots.flat_map(|slot| &mut slot.fields).filter(|field| field.most > 0) {
            if shift + field.width() > u64::BITS {
                used.push(std::mem::take(&mut shift));
            }
            (field.word, field.shift) = (used.len(), shift);
            shift += field.width();
        }
        used.push(shift);
        Self { variables, used }
    }

    pub fn words(&self) -> usize {
        self.used.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.variables.iter().flat_map(|variable| &variable.slots)
    }

    /// The value of each variable.
    pub fn read(&self, state: &State, meter: &mut Meter<'_>) -> Result<Vec<Value>> {
        let read = |variable: &Placed| {
            let Some(keys) = &variable.keys else { return variable.slots[0].read(state, meter) };
            let elements = variable.slots.iter().map(|slot| slot.read(state, meter));
            let elements = elements.collect::<Result<_>>()?;
            Ok(Value::Array(Arc::clone(keys), Arc::new(List::new(elements, meter)?)))
        };
        self.variables.iter().map(read).collect()
    }
}

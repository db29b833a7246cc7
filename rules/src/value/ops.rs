//! The operators.

use std::sync::Arc;

use statewave_task::{floor_div, floor_mod};

use super::{Algebra, Frame, Math, Set, Value};
use crate::fault::{Fault, Result};
use crate::meter::Meter;

/// An operation that needs all of its operands: an operator, a bracket or a built-in function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Not,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Toggle,
    Intersect,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    /// `..=`
    Through,
    /// `..<`
    Until,
    Index,
    /// A field of a record or a part of a vector, by its place.
    Field(usize),
    Vector,
    List,
    Set,
    Record(Arc<[String]>),
    /// The parts of a template, printed one after another.
    Text,
    Abs,
    Arrow,
    Cells,
    Code,
    Count,
    Digit,
    Dist,
    /// The set of some items, none of which may repeat.
    Distinct,
    Find,
    Gcd,
    Join,
    Keys,
    Lcm,
    Left,
    Len,
    ListOf,
    Lower,
    Math(Math),
    /// `int` of a string.
    Number,
    Numbers,
    Paint,
    Position,
    Pow,
    Reach,
    Require,
    Reversed,
    Right,
    SetOf,
    Size,
    Sorted,
    Split,
    Subsets,
    Upper,
    Values,
}

pub(crate) fn overflow() -> Fault {
    Fault::new("overflow: the result does not fit in 64 bits")
}

impl Op {
    /// What this operator does to two sets.
    pub fn algebra(&self) -> Option<Algebra> {
        match self {
            Self::Add => Some(Algebra::Union),
            Self::Subtract => Some(Algebra::Difference),
            Self::Intersect => Some(Algebra::Intersection),
            Self::Toggle => Some(Algebra::Toggle),
            _ => None,
        }
    }

    /// What [`apply`](Self::apply) gives for two integers, if that is quick to tell and no error.
    #[inline(always)]
    pub fn on_plain_ints(&self, a: i64, b: i64) -> Option<Value> {
        Some(match self {
            Self::Add => Value::Int(a.checked_add(b)?),
            Self::Subtract => Value::Int(a.checked_sub(b)?),
            Self::Multiply => Value::Int(a.checked_mul(b)?),
            Self::Remainder => Value::Int(floor_mod(a, b)?),
            Self::Equal => Value::Bool(a == b),
            Self::Less => Value::Bool(a < b),
            Self::AtMost => Value::Bool(a <= b),
            Self::Greater => Value::Bool(a > b),
            Self::AtLeast => Value::Bool(a >= b),
            Self::Through if a <= b => {
                Value::Range { first: a, len: b.checked_sub(a)?.checked_add(1)? }
            }
            _ => return None,
        })
    }

    /// Applies it to operands of the types that the checker allows.
    pub fn apply(&self, operands: &[Value], meter: &mut Meter<'_>) -> Result<Value> {
        match operands {
            [a] => self.on_one(a, meter),
            [a, b] => self.on_two(a, b, meter),
            _ => self.on_any(operands, meter),
        }
    }

    pub fn on_one(&self, a: &Value, meter: &mut Meter<'_>) -> Result<Value> {
        match (self, a) {
            (Self::Not, _) => Ok(Value::Bool(!a.is_true())),
            (Self::Negate, _) => Self::Multiply.arithmetic(a, &Value::Int(-1), meter),
            (&Self::Field(place), &Value::Vector(row, column)) => {
                Ok(Value::Int([row, column][place]))
            }
            (&Self::Field(place), Value::Record(record)) => Ok(record.fields.items[place].clone()),
            _ => self.on_any(std::slice::from_ref(a), meter),
        }
    }

    pub fn on_two(&self, a: &Value, b: &Value, meter: &mut Meter<'_>) -> Result<Value> {
        match self {
            Self::Add
            | Self::Subtract
            | Self::Multiply
            | Self::Divide
            | Self::Remainder
            | Self::Toggle
            | Self::Intersect => self.arithmetic(a, b, meter),
            Self::Equal
            | Self::Unequal
            | Self::Less
            | Self::AtMost
            | Self::Greater
            | Self::AtLeast => {
                meter.spend(a.weight().min(b.weight()))?;
                Ok(Value::Bool(self.compare(a, b)))
            }
            Self::In => Ok(Value::Bool(b.position(a, meter)?.is_some())),
            Self::Through | Self::Until => self.range(a, b, meter),
            Self::Index => a.index(b, meter),
            Self::Vector => Ok(Value::Vector(a.int()?, b.int()?)),
            _ => self.on_any(&[a.clone(), b.clone()], meter),
        }
    }

    /// Brackets and functions, which take any number of operands.
    fn on_any(&self, operands: &[Value], meter: &mut Meter<'_>) -> Result<Value> {
        match self {
            Self::List => Value::list(operands.to_vec(), meter),
            Self::Set => Ok(Value::Set(Arc::new(Set::new(operands.to_vec(), meter)?))),
            Self::Record(names) => Value::record(names, operands.to_vec(), meter),
            _ => self.call(operands, meter),
        }
    }

    /// The integers or the cells from one end to the other.
    fn range(&self, a: &Value, b: &Value, meter: &mut Meter<'_>) -> Result<Value> {
        let len = |first: i64, end: i64| {
            let len = i128::from(end) - i128::from(first) + i128::from(*self == Self::Through);
            i64::try_from(len.max(0)).map_err(|_| overflow())
        };
        if let (&Value::Vector(top, left), &Value::Vector(row, column)) = (a, b) {
            let (rows, columns) = (len(top, row)? as u64, len(left, column)? as u64);
            let cells = Set::rectangle(Frame { top, left, rows, columns }, meter)?;
            return Ok(Value::Set(Arc::new(cells)));
        }
        let first = a.int()?;
        Ok(Value::Range { first, len: len(first, b.int()?)? })
    }

    fn compare(&self, a: &Value, b: &Value) -> bool {
        match (self, a, b) {
            (Self::Equal, ..) => a == b,
            (Self::Unequal, ..) => a != b,
            (Self::Greater, ..) => Self::Less.compare(b, a),
            (Self::AtLeast, ..) => Self::AtMost.compare(b, a),
            (Self::Less, Value::Set(a), Value::Set(b)) => a.len() < b.len() && a.is_subset(b),
            (_, Value::Set(a), Value::Set(b)) => a.is_subset(b),
            (Self::Less, ..) => a < b,
            _ => a <= b,
        }
    }

    fn arithmetic(&self, a: &Value, b: &Value, meter: &mut Meter<'_>) -> Result<Value> {
        let vector = |a, b, c, d| Ok(Value::Vector(self.on_ints(a, b)?, self.on_ints(c, d)?));
        match (a, b, self.algebra()) {
            (&Value::Int(a), &Value::Int(b), _) => self.on_ints(a, b).map(Value::Int),
            (&Value::Vector(r, c), &Value::Vector(s, d), _) => vector(r, s, c, d),
            (&Value::Vector(r, c), &Value::Int(k), _) => vector(r, k, c, k),
            (&Value::Int(k), &Value::Vector(r, c), _) => vector(k, r, k, c),
            (&Value::Bool(a), &Value::Bool(b), _) => {
                Ok(Value::Bool(self.on_ints(a.into(), b.into())? != 0))
            }
            (Value::Set(a), Value::Set(b), Some(algebra)) => {
                Ok(Value::Set(Arc::new(a.combine(algebra, b, meter)?)))
            }
            (Value::Huge(digits), &Value::Int(modulus @ 1..), None) if *self == Self::Remainder => {
                let rest = digits.chars().try_fold(0, |rest, digit| {
                    Some((rest * 10 + i128::from(digit.to_digit(10)?)) % i128::from(modulus))
                });
                rest.map(|rest| Value::Int(rest as i64)).ok_or_else(|| a.misfit())
            }
            (Value::Huge(_), ..) => Err(a.misfit()),
            (_, Value::Huge(_), _) => Err(b.misfit()),
            (Value::Decimal(_) | Value::Int(_), ..) => self.on_decimals(a.decimal()?, b.decimal()?),
            (Value::Char(_) | Value::Text(_), ..) => {
                Self::Text.call(&[a.clone(), b.clone()], meter)
            }
            _ => {
                meter.allocate::<Value>(a.len() + b.len())?;
                Value::list(a.members().chain(b.members()).collect(), meter)
            }
        }
    }

    pub(super) fn on_ints(&self, a: i64, b: i64) -> Result<i64> {
        let result = match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Toggle => Some(a ^ b),
            Self::Intersect => Some(a & b),
            _ if b == 0 => return Err(Fault::new("division by zero")),
            Self::Divide => floor_div(a, b),
            _ => floor_mod(a, b),
        };
        result.ok_or_else(overflow)
    }
}

impl Value {
    /// The first place of a member in a collection.
    pub fn position(&self, member: &Self, meter: &mut Meter<'_>) -> Result<Option<u64>> {
        Ok(match self {
            &Self::Range { first, len } => Set::Span { first, len }.place(member),
            Self::Set(set) => set.place(member),
            Self::List(list) => list.position(member, meter)?,
            _ => {
                meter.spend(self.weight())?;
                self.members().position(|other| other == *member).map(|place| place as u64)
            }
        })
    }

    fn index(&self, index: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        match (self, index) {
            (Self::Array(keys, list), _) if keys.are_lists() || !index.is_list() => {
                Ok(list.items[keys.place(index)?].clone())
            }
            (Self::Table(table), _) => table.get(index),
            (Self::Grid(grid), _) => {
                let found = index.vector().and_then(|cell| grid.get(cell));
                found.map(Self::Char).ok_or_else(|| grid.outside(index))
            }
            (_, Self::Range { .. } | Self::List(_)) => {
                let places = index.to_vec(meter)?;
                let picked = places.iter().map(|place| self.index(place, meter));
                let picked = picked.collect::<Result<_>>()?;
                self.alike(picked, meter)
            }
            _ => {
                let (place, len) = (index.int()?, self.len());
                if place < 0 || place as u64 >= len {
                    let message = format!("index {place} is out of range for a length of {len}");
                    return Err(Fault::new(message));
                }
                Ok(match self {
                    Self::Range { first, .. } => Self::Int(first + place),
                    Self::List(list) => list.items[place as usize].clone(),
                    _ => Self::Char(self.chars()[place as usize]),
                })
            }
        }
    }

    /// A string of `members` if this is a string, and otherwise a list.
    pub(super) fn alike(&self, members: Vec<Self>, meter: &mut Meter<'_>) -> Result<Self> {
        match self {
            Self::Char(_) | Self::Text(_) => Op::Text.call(&members, meter),
            _ => Self::list(members, meter),
        }
    }
}

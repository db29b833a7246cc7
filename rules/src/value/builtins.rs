//! The built-in functions.

use std::sync::Arc;

use statewave_task::gcd;

use super::{DIRECTIONS, Op, Set, Value, overflow, text};
use crate::fault::{Fault, Result};
use crate::meter::Meter;

impl Op {
    pub(super) fn call(&self, arguments: &[Value], meter: &mut Meter<'_>) -> Result<Value> {
        use Value::{Char, Grid, Int, Vector};
        let checked = |number: Option<i64>| number.map(Int).ok_or_else(overflow);
        Ok(match (self, arguments) {
            (Self::Abs, &[Int(a)]) => checked(a.checked_abs())?,
            (Self::Abs, [Value::Decimal(a)]) => Value::Decimal(a.abs()),
            (Self::Math(math), [first, ..]) => {
                meter.spend(first.weight() + 8)?;
                math.apply(arguments)?
            }
            (Self::Subsets, [Value::Set(set), sizes]) => set.subsets(sizes, meter)?,
            (Self::Gcd, &[Int(a), Int(b)]) => checked(gcd(a, b).try_into().ok())?,
            (Self::Lcm, &[Int(a), Int(b)]) => {
                let lcm = (a.unsigned_abs() / gcd(a, b).max(1)).checked_mul(b.unsigned_abs());
                checked(lcm.and_then(|lcm| lcm.try_into().ok()))?
            }
            (Self::Pow, &[Int(_), Int(..0)]) => return Err(Fault::new("the exponent is negative")),
            (Self::Pow, &[Int(a), Int(b)]) => checked(a.checked_pow(b.min(64 + b % 2) as u32))?,
            (Self::Dist, &[Vector(a, b), Vector(c, d)]) => {
                let sum = a.abs_diff(c).checked_add(b.abs_diff(d));
                checked(sum.and_then(|sum| sum.try_into().ok()))?
            }
            (Self::Left, &[Vector(r, c)]) => Vector(Self::Subtract.on_ints(0, c)?, r),
            (Self::Right, &[Vector(r, c)]) => Vector(c, Self::Subtract.on_ints(0, r)?),
            (Self::Arrow, &[Vector(r, c)]) => match DIRECTIONS.iter().position(|&d| d == (r, c)) {
                Some(place) => Char(['U', 'R', 'D', 'L'][place]),
                None => return Err(Fault::new(format!("({r}, {c}) is not a unit vector"))),
            },
            (Self::Digit, [ch @ Char(digit)]) => match digit.to_digit(10) {
                Some(digit) => Int(digit.into()),
                None => return Err(Fault::new(format!("{} is not a digit", ch.brief()))),
            },
            (Self::Code, &[Char(ch)]) => Int(u32::from(ch).into()),
            (Self::Lower | Self::Upper, [text]) => {
                meter.allocate::<char>(text.len())?;
                let recase = |&ch: &char| match self {
                    Self::Lower => ch.to_lowercase().next().unwrap_or(ch),
                    _ => ch.to_uppercase().next().unwrap_or(ch),
                };
                Value::text(&text.chars().iter().map(recase).collect::<Vec<_>>())
            }
            (Self::Text, _) => join(arguments.iter().cloned(), &[], meter)?,
            (Self::Join, [items, separator]) => join(items.members(), separator.chars(), meter)?,
            (Self::Require, [Value::Bool(true), _]) => Value::Bool(true),
            (Self::Require, [_, message]) => return Err(Fault::new(message)),
            (Self::Number, [string]) => text::number(string.chars())?,
            (Self::Numbers, [string]) => text::numbers(string.chars(), meter)?,
            (Self::Split, [string, separator @ ..]) => {
                text::split(string.chars(), separator.first().map(Value::chars), meter)?
            }
            (Self::Keys, [Value::Table(table)]) => Value::Set(Arc::clone(table.keys())),
            (Self::Values, [Value::Table(table)]) => {
                meter.allocate::<Value>(table.keys().len())?;
                Value::list(table.values().collect(), meter)?
            }
            (Self::Len, [items]) => Int(items.len() as i64),
            (Self::ListOf, [items]) => Value::list(items.to_vec(meter)?, meter)?,
            (Self::Distinct, [items]) => match items.to_set(meter)? {
                set if set.len() == items.len() => Value::Set(set),
                _ => {
                    let advice = "take subsets of their indices, or of `set(items)`";
                    return Err(Fault::new(format!("equal items would count once; {advice}")));
                }
            },
            (Self::SetOf, [items]) => Value::Set(items.to_set(meter)?),
            (Self::Sorted | Self::Reversed, [items]) => {
                meter.spend(items.weight())?;
                let mut members = items.to_vec(meter)?;
                if *self == Self::Sorted {
                    members.sort()
                } else {
                    members.reverse()
                }
                items.alike(members, meter)?
            }
            (Self::Position, [items, member]) => match items.position(member, meter)? {
                Some(place) => Int(place as i64),
                None => return Err(Fault::new(format!("{} is not a member", member.brief()))),
            },
            (Self::Size, [Grid(grid)]) => {
                Vector(grid.frame().rows as i64, grid.frame().columns as i64)
            }
            (Self::Cells, [Grid(grid), chars @ ..]) => {
                Value::Set(Arc::new(grid.select(chars.first().map(Value::chars), meter)?))
            }
            (Self::Find, [Grid(grid), chars]) => grid.find(chars.chars(), meter)?,
            (Self::Paint, [Grid(grid), cells, Char(ch)]) => {
                Grid(Arc::new(grid.painted(cells, *ch, meter)?))
            }
            (Self::Count, &[Grid(ref grid), ref chars, Vector(r, c), Vector(rows, columns)]) => {
                let end = (Self::Add.on_ints(r, rows)?, Self::Add.on_ints(c, columns)?);
                Int(grid.count(chars.chars(), (r, c), end, meter)?)
            }
            (Self::Reach, &[Vector(r, c), ref cells]) => {
                let cells = cells.to_set(meter)?;
                Value::Set(Arc::new(reach((r, c), &cells, meter)?))
            }
            _ => {
                let huge = arguments.iter().find(|value| matches!(value, Value::Huge(_)));
                return Err(huge.or(arguments.first()).map_or_else(overflow, Value::misfit));
            }
        })
    }
}

fn join(
    items: impl Iterator<Item = Value>,
    separator: &[char],
    meter: &mut Meter<'_>,
) -> Result<Value> {
    let mut text = Vec::new();
    for (index, item) in items.enumerate() {
        meter.allocate::<[char; 4]>(item.weight())?;
        let gap = if index == 0 { &[] } else { separator };
        for ch in gap.iter().copied().chain(item.to_string().chars()) {
            meter.push(&mut text, ch)?;
        }
    }
    Ok(Value::text(&text))
}

/// The start, and the cells that unit steps through `cells` lead to from it.
fn reach(start: (i64, i64), cells: &Set, meter: &mut Meter<'_>) -> Result<Set> {
    meter.allocate::<bool>(cells.len())?;
    let (mut seen, mut reached) = (vec![false; cells.len() as usize], vec![Value::from(start)]);
    let mut done = 0;
    while let Some((row, column)) = reached.get(done).and_then(Value::vector) {
        meter.spend(1)?;
        for (down, across) in DIRECTIONS {
            let next = row.checked_add(down).zip(column.checked_add(across)).map(Value::from);
            if let Some(next) = next
                && let Some(place) = cells.place(&next)
                && !std::mem::replace(&mut seen[place as usize], true)
            {
                meter.push(&mut reached, next)?;
            }
        }
        done += 1;
    }
    Set::new(reached, meter)
}

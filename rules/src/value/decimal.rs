//! Decimals: numbers of up to 28 digits, in which sums and products of what people write are exact.
//!
//! A whole one is always a [`Value::Int`], so that equal numbers have one form. What differs from
//! the arithmetic of integers, such as division, is therefore chosen by the types of the operands.

use rust_decimal::prelude::{FromPrimitive, ToPrimitive};
use rust_decimal::{Decimal, RoundingStrategy};

use super::{Op, Value, overflow};
use crate::fault::{Fault, Result};

/// An operation that takes or gives decimals, and has no operator on integers to share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Math {
    Quotient,
    Power,
    Sqrt,
    Ln,
    Exp,
    Floor,
    Ceil,
    /// To a whole number, or to so many places. Halves go away from zero.
    Round,
    /// The text with exactly so many places.
    Fixed,
    /// The number that a string spells.
    Parse,
    /// The sum of a list.
    Total,
    /// A cost or a gain as whole units of the last of some places, rounded up or down.
    Units {
        places: u32,
        rounds_up: bool,
    },
    /// The bits of the nearest float, by which compiled code carries a weight.
    Bits,
}

/// The length of the decimal at the start of a text, as in `-12`, `.5` or `2.5e+02`; or 0.
pub(crate) fn decimal_length(text: &str) -> usize {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let sign = |from: usize| from + usize::from(text[from..].starts_with(['-', '+']));
    let mut end = digits(sign(0));
    if text[end..].starts_with('.') && digits(end + 1) > end + 1 {
        end = digits(end + 1);
    }
    match text[end..].starts_with(['e', 'E']) {
        _ if end == sign(0) => 0,
        true if digits(sign(end + 1)) > sign(end + 1) => digits(sign(end + 1)),
        _ => end,
    }
}

impl Value {
    /// The number that all of a text spells, if it is one that fits.
    pub fn parse_decimal(text: &str) -> Option<Self> {
        let text = text.strip_suffix('.').filter(|whole| !whole.contains('.')).unwrap_or(text);
        let number = match text.contains(['e', 'E']) {
            _ if text.is_empty() || decimal_length(text) != text.len() => return None,
            true => Decimal::from_scientific_lossy(text),
            false => text.parse(),
        };
        Self::number(number.ok()).ok()
    }

    /// A result, which is `None` if it overflowed. Decimals keep to the range of integers.
    pub fn number(number: Option<Decimal>) -> Result<Self> {
        let number = number.ok_or_else(overflow)?.normalize();
        let whole = number.to_i64().ok_or_else(overflow)?;
        Ok(if number.scale() == 0 { Self::Int(whole) } else { Self::Decimal(number) })
    }

    /// So many units of the last of some decimal places.
    pub fn of_units(units: i128, places: u32) -> Result<Self> {
        match i64::try_from(units) {
            Ok(whole) if places == 0 => Ok(Self::Int(whole)),
            _ => Self::number(Decimal::try_from_i128_with_scale(units, places).ok()),
        }
    }

    /// The nearest number of such [units](Self::of_units).
    pub fn units(&self, places: u32) -> Result<i128> {
        if let Self::Int(number) = *self {
            return Ok(i128::from(number) * 10i128.pow(places));
        }
        let rounded = self.decimal()?.round_dp(places);
        Ok(rounded.mantissa() * 10i128.pow(places - rounded.scale()))
    }

    /// The decimal that a float stands for, to its 15 or 16 sure digits.
    pub fn of_float(number: f64) -> Result<Self> {
        Self::number(Decimal::from_f64(number))
    }

    pub fn decimal(&self) -> Result<Decimal> {
        match *self {
            Self::Int(number) => Ok(number.into()),
            Self::Decimal(number) => Ok(number),
            _ => Err(self.misfit()),
        }
    }

    pub fn float(&self) -> Result<f64> {
        self.decimal()?.to_f64().ok_or_else(overflow)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Decimal(_))
    }
}

impl Op {
    pub(super) fn on_decimals(&self, a: Decimal, b: Decimal) -> Result<Value> {
        Value::number(match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            _ if b.is_zero() => return Err(Fault::new("division by zero")),
            Self::Divide => a.checked_div(b),
            _ => a.checked_rem(b).and_then(|rest| {
                let is_opposed = !rest.is_zero() && rest.is_sign_negative() != b.is_sign_negative();
                if is_opposed { rest.checked_add(b) } else { Some(rest) }
            }),
        })
    }
}

impl Math {
    pub(super) fn apply(self, operands: &[Value]) -> Result<Value> {
        let (first, second) = (&operands[0], operands.get(1));
        let undefined = |what: &str| Err(Fault::new(format!("{first} has no {what}")));
        match (self, second) {
            (Self::Parse, _) => Value::parse_decimal(first.to_string().trim())
                .ok_or_else(|| Fault::new(format!("{} is not a number that fits", first.brief()))),
            (Self::Bits, _) => Ok(Value::Int(first.float()?.to_bits().cast_signed())),
            (Self::Units { places, rounds_up }, _) => {
                // The nearer rounding keeps a third times three from becoming one unit more or less.
                let finer = first.units(places + 4)?;
                let units = (finer + if rounds_up { 9999 } else { 0 }).div_euclid(10_000);
                units.try_into().map(Value::Int).map_err(|_| {
                    let advice = "state fewer `places`";
                    Fault::new(format!(
                        "{first} is too large to count to {places} places; {advice}"
                    ))
                })
            }
            (Self::Total, _) => first.members().try_fold(Value::Int(0), |sum, item| {
                Op::Add.on_decimals(sum.decimal()?, item.decimal()?)
            }),
            (Self::Quotient, Some(divisor)) => {
                Op::Divide.on_decimals(first.decimal()?, divisor.decimal()?)
            }
            (Self::Power, Some(&Value::Int(exponent))) => power(first.decimal()?, exponent),
            (Self::Power, _) if *first < Value::Int(0) => undefined("fractional power"),
            (Self::Power, Some(exponent)) => {
                Value::of_float(first.float()?.powf(exponent.float()?))
            }
            (Self::Sqrt, _) if *first < Value::Int(0) => undefined("square root"),
            (Self::Sqrt, _) => square_root(first.decimal()?),
            (Self::Ln, _) if *first <= Value::Int(0) => undefined("logarithm"),
            (Self::Ln, _) => Value::of_float(first.float()?.ln()),
            (Self::Exp, _) => Value::of_float(first.float()?.exp()),
            (Self::Floor, _) => Value::number(Some(first.decimal()?.floor())),
            (Self::Ceil, _) => Value::number(Some(first.decimal()?.ceil())),
            (_, places) => {
                let Ok(places @ 0..=28) = u32::try_from(places.map_or(Ok(0), Value::int)?) else {
                    return Err(Fault::new("a decimal has from 0 to 28 places"));
                };
                let strategy = RoundingStrategy::MidpointAwayFromZero;
                let rounded = first.decimal()?.round_dp_with_strategy(places, strategy);
                let rounded = Value::number(Some(rounded))?;
                Ok(if self == Self::Round { rounded } else { padded(&rounded, places as usize) })
            }
        }
    }
}

/// The text of a number that has at most so many places, with zeros for the rest.
fn padded(number: &Value, places: usize) -> Value {
    let text = number.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    if places == 0 { whole.into() } else { (*format!("{whole}.{fraction:0<places$}")).into() }
}

/// By repeated squaring, so that it is exact while the digits last.
fn power(base: Decimal, exponent: i64) -> Result<Value> {
    let base =
        if exponent < 0 { Op::Divide.on_decimals(Decimal::ONE, base)?.decimal()? } else { base };
    let bits = (0..u64::BITS).rev().map(|bit| exponent.unsigned_abs() >> bit & 1 == 1);
    Value::number(bits.skip_while(|&bit| !bit).try_fold(Decimal::ONE, |power, bit| {
        power.checked_mul(power)?.checked_mul(if bit { base } else { Decimal::ONE })
    }))
}

/// The first 18 digits or more, which are all of them for a square.
fn square_root(number: Decimal) -> Result<Value> {
    let (mut digits, mut places) = (number.mantissa().unsigned_abs(), number.scale());
    if places % 2 == 1 {
        (digits, places) = (digits * 10, places + 1);
    }
    while let Some(longer) = digits.checked_mul(100).filter(|_| places / 2 < Decimal::MAX_SCALE) {
        (digits, places) = (longer, places + 2);
    }
    Value::of_units(digits.isqrt().cast_signed(), places / 2)
}

//! Operations on two machine words. All are total: what a front end calls an error is tested
//! apart, so that any of them may be moved, shared or tabulated.

use crate::Bounds;

/// An operation on two numbers. Sums and products wrap, and division by zero gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "most names say it all")]
pub enum Arith {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Min,
    Max,
    /// The absolute difference.
    Gap,
    Gcd,
    And,
    AndNot,
    Or,
    Xor,
    /// Shifts are logical, and give 0 for an amount outside `0..64`.
    Shl,
    Shr,
    /// The set bits of `a`, plus `b`.
    Ones,
    /// A bit for each `i` at which `a` has all the bits of `b << i`.
    Anchors,
    /// Whether the operation does not overflow.
    AddFits,
    SubFits,
    MulFits,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// Whether `a` has all the bits of `b`, or not.
    Covers,
    Lacks,
    /// Whether they share a bit, or not.
    Meets,
    Misses,
}

impl Arith {
    /// Its result.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => floor_div(a, b).unwrap_or(0),
            Self::Mod => floor_mod(a, b).unwrap_or(0),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Gap => a.abs_diff(b) as i64,
            Self::Gcd => gcd(a, b) as i64,
            Self::And => a & b,
            Self::AndNot => a & !b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => (a << (b & 63)) * i64::from((b as u64) < 64),
            Self::Shr => (a as u64 >> (b & 63)) as i64 * i64::from((b as u64) < 64),
            Self::Ones => b.wrapping_add(a.count_ones().into()),
            Self::Anchors => anchors(a as u64, b as u64) as i64,
            Self::AddFits => a.checked_add(b).is_some().into(),
            Self::SubFits => a.checked_sub(b).is_some().into(),
            Self::MulFits => a.checked_mul(b).is_some().into(),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
            Self::Covers => (a & b == b).into(),
            Self::Lacks => (a & b != b).into(),
            Self::Meets => (a & b != 0).into(),
            Self::Misses => (a & b == 0).into(),
        }
    }

    /// The opposite test, if this is one that code can branch on.
    pub fn negated(self) -> Option<Self> {
        use Arith::{Covers, Eq, Ge, Gt, Lacks, Le, Lt, Meets, Misses, Ne};
        let pairs = [(Eq, Ne), (Lt, Ge), (Le, Gt), (Covers, Lacks), (Meets, Misses)];
        pairs
            .into_iter()
            .flat_map(|(a, b)| [(a, b), (b, a)])
            .find(|pair| pair.0 == self)
            .map(|p| p.1)
    }

    /// The operation that gives the same with its operands swapped.
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Lt => Some(Self::Gt),
            Self::Gt => Some(Self::Lt),
            Self::Le => Some(Self::Ge),
            Self::Ge => Some(Self::Le),
            Self::Sub | Self::Div | Self::Mod | Self::AndNot | Self::Shl | Self::Shr => None,
            Self::Ones | Self::Anchors | Self::SubFits | Self::Covers | Self::Lacks => None,
            _ => Some(self),
        }
    }

    /// Bounds on the result, from bounds on the operands.
    pub fn bounds(self, a: Bounds, b: Bounds) -> Bounds {
        let exact = |operation: fn(i128, i128) -> i128| {
            let corners =
                [(a.least, b.least), (a.least, b.most), (a.most, b.least), (a.most, b.most)];
            let corners = corners.map(|(a, b)| i64::try_from(operation(a.into(), b.into())).ok());
            corners.into_iter().map(|end| end.map(Bounds::of)).reduce(|a, b| Some(a?.hull(b?)))?
        };
        let test = |always: bool, never: bool| Bounds::new(always.into(), (!never).into());
        let natural = a.least >= 0 && b.least >= 0;
        let bounds = match self {
            Self::Add => exact(|a, b| a + b),
            Self::Sub => exact(|a, b| a - b),
            Self::Mul => exact(|a, b| a * b),
            Self::Div if b.least > 0 => exact(i128::div_euclid),
            Self::Mod if b.least >= 0 => Some(Bounds::new(0, (b.most - 1).max(0))),
            Self::Min => exact(Ord::min),
            Self::Max => exact(Ord::max),
            Self::Gap => exact(|a, b| (a - b).abs()).map(|gap| gap.hull(Bounds::of(0))),
            Self::Gcd if natural => Some(Bounds::new(0, a.most.max(b.most))),
            Self::And if natural => Some(Bounds::new(0, a.most.min(b.most))),
            Self::And if b.least >= 0 => Some(Bounds::new(0, b.most)),
            Self::And | Self::AndNot | Self::Shr if a.least >= 0 => Some(Bounds::new(0, a.most)),
            Self::Or | Self::Xor if natural => {
                let bits = u64::MAX.unbounded_shr((a.most | b.most).leading_zeros());
                Some(Bounds::new(0, bits as i64))
            }
            Self::Shl if a.least >= 0 && b.most < a.most.leading_zeros().into() => {
                Some(Bounds::new(0, a.most << b.most.clamp(0, 63)))
            }
            Self::Ones => {
                let width = if a.least < 0 { 64 } else { 64 - a.most.leading_zeros() };
                Some(Self::Add.bounds(Bounds::new(0, width.into()), b))
            }
            Self::AddFits => Some(test(exact(|a, b| a + b).is_some(), false)),
            Self::SubFits => Some(test(exact(|a, b| a - b).is_some(), false)),
            Self::MulFits => Some(test(exact(|a, b| a * b).is_some(), false)),
            Self::Eq => Some(test(false, a.most < b.least || b.most < a.least)),
            Self::Ne => Some(test(a.most < b.least || b.most < a.least, false)),
            Self::Lt => Some(test(a.most < b.least, a.least >= b.most)),
            Self::Le => Some(test(a.most <= b.least, a.least > b.most)),
            Self::Gt => Some(Self::Lt.bounds(b, a)),
            Self::Ge => Some(Self::Le.bounds(b, a)),
            Self::Covers | Self::Lacks | Self::Meets | Self::Misses => Some(Bounds::TRUTH),
            _ => None,
        };
        bounds.unwrap_or(Bounds::ANY)
    }
}

#[inline]
fn anchors(bits: u64, mut shape: u64) -> u64 {
    let mut anchors = u64::MAX;
    while shape != 0 {
        anchors &= bits >> shape.trailing_zeros();
        shape &= shape - 1;
    }
    anchors
}

/// The quotient rounded down, unless it is undefined or overflows.
#[inline]
pub fn floor_div(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

/// The remainder of [`floor_div`], which has the sign of `b`.
#[inline]
pub fn floor_mod(a: i64, b: i64) -> Option<i64> {
    let rest = (b != 0).then(|| a.wrapping_rem(b))?;
    Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
}

/// The greatest common divisor, which is 0 only for two zeros.
pub fn gcd(a: i64, b: i64) -> u64 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

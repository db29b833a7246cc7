/// The least and the greatest that a number can be. It is empty if they cross.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The least.
    pub least: i64,
    /// The greatest.
    pub most: i64,
}

impl Bounds {
    /// Every number.
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    /// No number. Its hull with any other bounds is those.
    pub const EMPTY: Self = Self::new(i64::MAX, i64::MIN);
    /// False and true.
    pub const TRUTH: Self = Self::new(0, 1);

    /// From one number to another, both included.
    pub const fn new(least: i64, most: i64) -> Self {
        Self { least, most }
    }

    /// Just one number.
    pub const fn of(number: i64) -> Self {
        Self::new(number, number)
    }

    /// The numbers from this one up.
    pub const fn at_least(least: i64) -> Self {
        Self::new(least, i64::MAX)
    }

    /// The numbers from this one down.
    pub const fn at_most(most: i64) -> Self {
        Self::new(i64::MIN, most)
    }

    /// The narrowest bounds that hold both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    /// The numbers that lie within both.
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.least.max(other.least), self.most.min(other.most))
    }

    /// How many numbers lie within, up to `u64::MAX`.
    pub fn count(self) -> u64 {
        if self.is_empty() { 0 } else { self.most.abs_diff(self.least).saturating_add(1) }
    }

    /// Whether no number lies within.
    pub fn is_empty(self) -> bool {
        self.most < self.least
    }

    /// The one number within, if there is just one.
    pub fn only(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    /// Whether a number lies within.
    #[inline]
    pub fn contains(self, number: i64) -> bool {
        self.least <= number && number <= self.most
    }

    /// Whether all of `other` lies within.
    pub fn covers(self, other: Self) -> bool {
        self.hull(other) == self
    }

    /// Whether nothing but 0 and 1 lies within.
    pub fn is_truth(self) -> bool {
        Self::TRUTH.covers(self)
    }

    /// The numbers `x` for which `factor * x + constant` lies within. The factor is not 0.
    pub fn solved(self, factor: i64, constant: i64) -> Self {
        let [least, most] = [self.least, self.most].map(|end| end as i128 - constant as i128);
        let (least, most) = if factor < 0 { (-most, -least) } else { (least, most) };
        let factor = i128::from(factor).abs();
        let ends = [-(-least).div_euclid(factor), most.div_euclid(factor)];
        let [least, most] = ends.map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        Self::new(least, most)
    }
}

//! Bounds on a mathematical integer.

use crate::ir::{MAX_WIDTH, Stated};

/// Both ends are included. Operations give None if an end doesn't fit in 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub fn point(value: i128) -> Self {
        Self { min: value, max: value }
    }

    /// Every signed value of a type.
    pub fn signed(width: u32) -> Self {
        let max = i128::MAX >> (MAX_WIDTH - width);
        Self { min: !max, max }
    }

    /// Every unsigned value of a type.
    pub fn unsigned(width: u32) -> Option<Self> {
        (width < MAX_WIDTH).then(|| Self { min: 0, max: Self::signed(width + 1).max })
    }

    pub fn fits(self, width: u32, signed: bool) -> bool {
        match signed {
            true => Self::signed(width).min <= self.min && self.max <= Self::signed(width).max,
            false => self.min >= 0 && Self::unsigned(width).is_none_or(|all| self.max <= all.max),
        }
    }

    pub fn add(self, other: Self) -> Option<Self> {
        Some(Self { min: self.min.checked_add(other.min)?, max: self.max.checked_add(other.max)? })
    }

    pub fn sub(self, other: Self) -> Option<Self> {
        self.add(other.mul(Self::point(-1))?)
    }

    pub fn mul(self, other: Self) -> Option<Self> {
        let times = |factor: i128| {
            Some(
                Self::point(self.min.checked_mul(factor)?)
                    .union(Self::point(self.max.checked_mul(factor)?)),
            )
        };
        Some(times(other.min)?.union(times(other.max)?))
    }

    /// The values that both have. If they have none, nothing is ever in both, and any will do.
    pub fn within(self, other: Self) -> Self {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.min <= both.max { both } else { self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub fn as_point(self) -> Option<i128> {
        (self.min == self.max).then_some(self.min)
    }

    /// The high bits that none of its values has.
    pub fn clear_above(self) -> i128 {
        if self.min >= 0 { -1 << (i128::BITS - self.max.leading_zeros()) } else { 0 }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl From<Stated> for Interval {
    fn from(Stated { min, max, .. }: Stated) -> Self {
        Self { min, max }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_covers_every_sign() {
        let product = Interval { min: -3, max: 2 }.mul(Interval { min: -5, max: 4 });
        assert_eq!(product, Some(Interval { min: -12, max: 15 }));
    }

    #[test]
    fn overflow_gives_no_bounds() {
        assert_eq!(Interval::signed(128).add(Interval::point(1)), None);
    }

    #[test]
    fn fits_is_exact_at_the_edges() {
        assert!(Interval { min: -128, max: 127 }.fits(8, true));
        assert!(!Interval::point(128).fits(8, true));
        assert!(Interval::point(255).fits(8, false));
        assert!(!Interval::point(256).fits(8, false));
        assert!(!Interval::point(-1).fits(8, false));
    }
}

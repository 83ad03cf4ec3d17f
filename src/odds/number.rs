//! One face for exact fractions and for floating point, so that a rough pass and an exact one share their code.

use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};

use super::{Fraction, Weight};

pub trait Number: Clone + PartialOrd {
    const IS_EXACT: bool;

    fn of(fraction: &Fraction) -> Self;
    fn whole(number: u64) -> Self;
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    fn rest_of_one(&self) -> Self;
    /// Whether it is less, by more than rounding could explain.
    fn beats(&self, other: &Self) -> bool;
    /// Roughly the time of a product and a sum, in those of floating point.
    fn work(&self) -> u64;
}

impl Number for f64 {
    const IS_EXACT: bool = false;

    fn of(fraction: &Fraction) -> Self {
        fraction.to_f64().value()
    }

    fn whole(number: u64) -> Self {
        number as Self
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn rest_of_one(&self) -> Self {
        1.0 - self
    }

    fn beats(&self, other: &Self) -> bool {
        const ROUNDING: f64 = 1e-13;
        *self < other * (1.0 - ROUNDING)
    }

    fn work(&self) -> u64 {
        1
    }
}

impl Number for Fraction {
    const IS_EXACT: bool = true;

    fn of(fraction: &Fraction) -> Self {
        fraction.clone()
    }

    fn whole(number: u64) -> Self {
        number.into()
    }

    fn add(&mut self, other: &Self) {
        if self.is_zero() {
            self.clone_from(other);
        } else if !other.is_zero() {
            *self += other;
        }
    }

    fn times(&self, other: &Self) -> Self {
        if self.is_one() { other.clone() } else { self * other }
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn rest_of_one(&self) -> Self {
        Self::ONE - self
    }

    fn beats(&self, other: &Self) -> bool {
        self < other
    }

    fn work(&self) -> u64 {
        let words = self.denominator().bit_len() as u64 / 64 + 1;
        words * (words + 100)
    }
}

/// They must not both be 0.
pub fn gcd(a: &Weight, b: &Weight) -> Weight {
    a.gcd(b)
}

pub fn common_denominator<'f>(fractions: impl IntoIterator<Item = &'f Fraction>) -> Weight {
    let widen = |common: Weight, own: &Weight| if common == *own { common } else { own / gcd(&common, own) * common };
    fractions.into_iter().map(Fraction::denominator).fold(Weight::ONE, widen)
}

/// The numerator of a fraction that is not negative, over a multiple of its denominator.
pub fn scaled(fraction: &Fraction, denominator: &Weight) -> Weight {
    denominator / fraction.denominator() * fraction.numerator().unsigned_abs()
}

//! The one decomposition: a value as `root + sum(coefficient * term) + offset`.
//!
//! Every form that this module gives for a value means:
//!
//! > Wherever the value is not poison, no leaf that the form reads is poison, and the form
//! > equals the value modulo 2^width.
//!
//! A form is computed without flags, so it has a value wherever its leaves do. Two addresses
//! with the same root and terms therefore differ by exactly the difference of their offsets.

mod decompose;
mod form;
mod integer;
mod merge;
mod promise;
mod quotient;
mod recurrence;
mod spell;
mod term;

pub use decompose::{Decomposer, Options};
pub use form::{EXACT, Form};
pub use term::{Term, TermId, Terms};

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

//! Which of `inbounds`, `nusw` and `nuw` survive when GEPs are swapped, merged or split.
//!
//! A GEP walks from its base, one *step* of bytes for each index. It is poison unless:
//!
//! - `nuw`: with every step unsigned, no address on the way wraps;
//! - `nusw`: with every step signed, no address on the way wraps, and each step and each sum of
//!   the GEP's steps so far fits the index type;
//! - `inbounds`: that, and every address on the way is in the base's object.
//!
//! Each rewrite goes from the same first address to the same last one by other steps. A flag is
//! kept if it holds whenever the old last address is not poison. Two facts do most of the work:
//!
//! - **Unsigned.** Steps that are not negative, and whose sum doesn't wrap the address, don't
//!   wrap it in any order or grouping.
//! - **Monotone.** Steps of one sign visit only addresses between the first and the last. If
//!   those two are in an object, or did not wrap, then the same is true of all.

use smallvec::SmallVec;

use crate::facts::Interval;
use crate::ir::Flags;

const SIGNED: Flags = Flags::NSW.union(Flags::INBOUNDS);

/// What is known of a GEP that is not poison.
pub struct Passage {
    /// The index width.
    width: u32,
    /// The flags that it has.
    written: Flags,
    /// Those, and the ones that they imply.
    holds: Flags,
    /// Bounds on the signed steps. They mean nothing without `nusw`, unless they are constant.
    steps: SmallVec<[Interval; 3]>,
}

impl Passage {
    /// A step is None if it has no bounds.
    pub fn new(width: u32, flags: Flags, steps: impl Iterator<Item = Option<Interval>>) -> Self {
        // No address can take a step whose top bit is set without wrapping one way or the other.
        let mut possible = Interval::signed(width);
        if flags.contains(Flags::NSW | Flags::NUW) {
            possible.min = 0;
        }
        let clamp = |step: Interval| {
            let (min, max) = (step.min.max(possible.min), step.max.min(possible.max));
            (min <= max).then_some(Interval { min, max })
        };
        let steps: SmallVec<_> =
            steps.map(|step| step.and_then(clamp).unwrap_or(possible)).collect();
        Self { width, written: flags, holds: with_implied(flags, &steps), steps }
    }
}

/// A step that is not negative is the same signed and unsigned, so `nusw` gives `nuw`.
fn with_implied(flags: Flags, steps: &[Interval]) -> Flags {
    if flags.contains(Flags::NSW) && ascends(steps) { flags | Flags::NUW } else { flags }
}

fn ascends(steps: &[Interval]) -> bool {
    steps.iter().all(|step| step.min >= 0)
}

fn is_monotone(steps: &[Interval]) -> bool {
    ascends(steps) || steps.iter().all(|step| step.max <= 0)
}

fn sum_fits(steps: &[Interval], width: u32) -> bool {
    let sum = steps.iter().try_fold(Interval::point(0), |sum, &step| sum.add(step));
    sum.is_some_and(|sum| sum.fits(width, true))
}

/// The flags of both GEPs after they change places.
pub fn swapped(first: &Passage, second: &Passage) -> Flags {
    // Unsigned: `nuw` stays. Each GEP keeps its steps, so their sums still fit.
    let mut flags = first.holds & second.holds;
    // Monotone, or else +96 then -32 from the start of an object would begin by leaving it.
    if !is_monotone(&[&first.steps[..], &second.steps].concat()) {
        flags -= SIGNED;
    }
    flags & (first.written | second.written)
}

/// The flags of one GEP that does the work of two. It takes the first `kept` steps of `source`
/// and then the constant steps `tail`, which have one sign and absorb the GEP `constant`.
pub fn merged(
    source: &Passage,
    kept: usize,
    tail: &[i128],
    constant: &Passage,
    constant_was_first: bool,
) -> Flags {
    let tail: SmallVec<[_; 3]> = tail.iter().copied().map(Interval::point).collect();
    let steps = [&source.steps[..kept], &tail].concat();
    let mut flags = source.holds & constant.holds;
    // Unsigned: the tail regroups the constant steps. A negative index would overflow when scaled.
    if !ascends(&tail) {
        flags -= Flags::NUW;
    }
    // If the kept steps start where they did, they visit the addresses that they did, and the
    // tail is monotone from there. If they start elsewhere, the whole walk must be monotone.
    if constant_was_first && !is_monotone(&steps) {
        flags -= SIGNED;
    }
    // The tail is the sum of the steps that it stands for only if that sum does not wrap.
    if !sum_fits(&[&source.steps[kept..], &constant.steps].concat(), source.width) {
        flags -= SIGNED;
    }
    // The sum of both GEPs must now fit too. A distance within an object always does.
    if !flags.contains(Flags::INBOUNDS)
        && !sum_fits(&[&source.steps[..], &constant.steps].concat(), source.width)
    {
        flags -= SIGNED;
    }
    with_implied(flags, &steps) & (source.written | constant.written)
}

/// The constant that a split takes out of one step.
pub struct Moved {
    /// Not wrapped. None if that is beyond 128 bits.
    pub bytes: Option<i128>,
    /// The constant is not negative, and no more than the index read as unsigned.
    pub is_unsigned_part: bool,
}

/// The flags of both GEPs after constants move from the steps of one into a second.
pub fn split(whole: &Passage, moved: &[Moved]) -> Flags {
    let steps = || {
        let mut offset = Interval::point(0);
        let mut steps = Vec::new();
        for (step, moved) in whole.steps.iter().zip(moved) {
            let bytes = Interval::point(moved.bytes?);
            steps.push(step.sub(bytes)?);
            offset = offset.add(bytes)?;
        }
        steps.push(offset);
        offset.fits(whole.width, true).then_some(steps)
    };
    // An offset that wraps is not the number that the arguments below are about.
    let Some(steps) = steps() else { return Flags::empty() };
    // Unsigned: each step is cut in two. Together with `nusw`, no step was negative, so no part
    // is, and the walk is monotone as well.
    if whole.holds.contains(Flags::NUW) && moved.iter().all(|moved| moved.is_unsigned_part) {
        return whole.written;
    }
    // The steps before the first that changes visit the addresses that they did, and the rest
    // must be monotone from there.
    let same = moved.iter().take_while(|moved| moved.bytes == Some(0)).count();
    // Each of the rest lies between zero and their old sum. If that fits, then the new indices,
    // though they are computed with wrapping, have not wrapped.
    let rest_fits = same == 0
        || whole.holds.contains(Flags::INBOUNDS)
        || sum_fits(&whole.steps[same..], whole.width);
    if rest_fits && is_monotone(&steps[same..]) {
        return with_implied(whole.holds & SIGNED, &steps) & whole.written;
    }
    Flags::empty()
}

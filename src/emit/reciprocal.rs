//! Divides by a run-time value with a multiplier, which is found with no division.
//!
//! Let words have `w` bits, `2^s <= d < 2^(s+1)`, `k = w + s`, and `t = floor((2^k - 1) / d)`. Then
//! `t` is a word, and `t * d = 2^k - r` with `0 < r <= d`. Write `n = q * d + m` with `0 <= m < d`.
//!
//! - *Down.* `(n + 1) * t / 2^k` is `q + (m + 1 - (n + 1) * r / 2^k) / d`. Its floor is `q` if
//!   `(n + 1) * r <= 2^k`. That holds if `n < 2^(w-1)`, and for every word if `r <= 2^s`.
//! - *Up.* With `e = d - r`, `n * (t + 1) / 2^k` is `q + (m + n * e / 2^k) / d`. Its floor is `q` if
//!   `n * e < 2^k`. That holds for every word if `r > 2^s`, since then `e < 2^s`.
//! - *Signed.* Unless `d` is a power of two, `0 < e < 2^(s+1)`. So for `|n| <= 2^(w-1)`, going up
//!   moves `n / d` away from zero by more than nothing and at most `1 / d`, and by less if `n > 0`.
//!   Its floor is the truncated quotient, or one less if `n < 0`. For a power of two the same is true
//!   of `2^(w-1) + 1` with `k - 1`, and for 1 of `2^w + 1`.
//!
//! `t` comes from Newton's steps on the divisor shifted up to the top bit, in integers alone, which
//! AMD's scalar unit can run. That they end on `t` is checked for every such divisor of 8, 16 and
//! 32 bits by the tests below. A divisor of zero gives poison, and nothing worse.
//!
//! A *rough* multiplier is `m = floor((2^w - 1) / d)`, so `m * d` is short of `2^w` by at most `d`. Then
//! `n * m / 2^w` is at most `n / d`, and short of that by at most `n / 2^w`, which is under 1. Its floor is `q` or
//! `q - 1`, and what that leaves of `n` tells which.

use crate::ir::Binary::{self, *};

/// Words of `WIDTH` bits: instructions to emit, or numbers in a test.
pub trait Words {
    type Word: Copy;
    const WIDTH: u32;

    fn constant(&mut self, value: u32) -> Self::Word;
    fn binary(&mut self, op: Binary, a: Self::Word, b: Self::Word) -> Self::Word;
    fn leading_zeros(&mut self, a: Self::Word) -> Self::Word;
    /// `then` if `a <= b` as unsigned.
    fn choose(
        &mut self,
        a: Self::Word,
        b: Self::Word,
        then: Self::Word,
        otherwise: Self::Word,
    ) -> Self::Word;
    /// The word from bit `from` of `a * b + addend`, which has two.
    fn product(
        &mut self,
        factors: [Self::Word; 2],
        addend: Option<Self::Word>,
        from: u32,
        signed: bool,
    ) -> Self::Word;

    fn with(&mut self, op: Binary, a: Self::Word, constant: u32) -> Self::Word {
        let constant = self.constant(constant);
        self.binary(op, a, constant)
    }

    fn high(&mut self, a: Self::Word, b: Self::Word) -> Self::Word {
        self.product([a, b], None, Self::WIDTH, false)
    }
}

/// What is known of a dividend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dividend {
    /// Its top bit is clear.
    Small,
    Unsigned,
    /// The divisor must then be at most 2^(w-1).
    Signed,
}

pub struct Reciprocal<W: Words> {
    /// The divisor, shifted up to the top bit.
    top: W::Word,
    s: W::Word,
    t: W::Word,
}

/// `sqrt(1/2) - 1/4`, times 2^32. Less the shifted divisor, it is within 9% of `t`.
const FIRST_GUESS: u32 = 0x7504_f333;
/// Each squares the relative error.
const STEPS: usize = 3;
/// After them, the guess is under 2^5 short.
const SHORT_BITS: u32 = 5;

impl<W: Words> Reciprocal<W> {
    pub fn new(words: &mut W, divisor: W::Word) -> Self {
        let zeros = words.leading_zeros(divisor);
        let top = words.binary(Shl, divisor, zeros);
        let first = words.constant(FIRST_GUESS >> (32 - W::WIDTH));
        let mut guess = words.binary(Sub, first, top);
        for _ in 0..STEPS {
            let half = words.high(top, guess);
            let rest = words.with(Xor, half, u32::MAX);
            let next = words.high(guess, rest);
            guess = words.with(Shl, next, 1);
        }
        // The last step needs the product's low bits. Its complement is what is missing.
        let reached = words.product([top, guess], None, SHORT_BITS, false);
        let missing = words.with(Xor, reached, u32::MAX);
        let scaled = words.high(missing, guess);
        let step = words.with(LShr, scaled, W::WIDTH - 1 - SHORT_BITS);
        guess = words.binary(Add, guess, step);
        // Now it is `t`, unless one more still stays below 2^(2w-1).
        let is_over = words.product([top, guess], Some(top), 2 * W::WIDTH - 1, false);
        let next = words.with(Add, guess, 1);
        Self { top, s: words.with(Xor, zeros, W::WIDTH - 1), t: words.binary(Sub, next, is_over) }
    }

    pub fn multiplier(&self, words: &mut W, kind: Dividend) -> Multiplier<W> {
        let Self { top, s, t } = *self;
        let (half, up) = (words.constant(1 << (W::WIDTH - 1)), words.with(Add, t, 1));
        match kind {
            Dividend::Small => Multiplier { kind, factor: t, addend: None, shift: s },
            Dividend::Unsigned => {
                let (zero, product) = (words.constant(0), words.binary(Mul, t, top));
                let r = words.binary(Sub, zero, product);
                let addend = Some(words.choose(r, half, t, zero));
                Multiplier { kind, factor: words.choose(r, half, t, up), addend, shift: s }
            }
            Dividend::Signed => {
                let one = words.with(UMin, s, 1);
                let (top_bit, less) =
                    (words.with(Shl, one, W::WIDTH - 1), words.binary(Sub, s, one));
                let for_power = words.with(Or, top_bit, 1);
                let shift = words.choose(top, half, less, s);
                Multiplier {
                    kind,
                    factor: words.choose(top, half, for_power, up),
                    addend: None,
                    shift,
                }
            }
        }
    }
}

pub struct Multiplier<W: Words> {
    kind: Dividend,
    factor: W::Word,
    addend: Option<W::Word>,
    shift: W::Word,
}

impl<W: Words> Multiplier<W> {
    pub fn quotient(&self, words: &mut W, n: W::Word) -> W::Word {
        let Self { kind, factor, addend, shift } = *self;
        let raised = if kind == Dividend::Small { words.with(Add, n, 1) } else { n };
        let high = words.product([raised, factor], addend, W::WIDTH, kind == Dividend::Signed);
        if kind != Dividend::Signed {
            return words.binary(LShr, high, shift);
        }
        // As signed, the factor is 2^w too small.
        let whole = words.binary(Add, high, n);
        let (floor, sign) = (words.binary(AShr, whole, shift), words.with(LShr, n, W::WIDTH - 1));
        words.binary(Add, floor, sign)
    }
}

/// The unsigned quotient and remainder.
pub fn by_rough_multiplier<W: Words>(
    words: &mut W,
    n: W::Word,
    d: W::Word,
    m: W::Word,
) -> [W::Word; 2] {
    let guess = words.high(n, m);
    let product = words.binary(Mul, guess, d);
    let rest = words.binary(Sub, n, product);
    let (more, less) = (words.with(Add, guess, 1), words.binary(Sub, rest, d));
    [words.choose(d, rest, more, guess), words.choose(d, rest, less, rest)]
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Numbers<const WIDTH: u32>;

    fn signed<const WIDTH: u32>(word: u32) -> i32 {
        (word << (32 - WIDTH)).cast_signed() >> (32 - WIDTH)
    }

    impl<const WIDTH: u32> Words for Numbers<WIDTH> {
        type Word = u32;
        const WIDTH: u32 = WIDTH;

        fn constant(&mut self, value: u32) -> u32 {
            value & u32::MAX >> (32 - WIDTH)
        }

        #[inline(always)]
        fn binary(&mut self, op: Binary, a: u32, b: u32) -> u32 {
            self.constant(match op {
                Add => a.wrapping_add(b),
                Sub => a.wrapping_sub(b),
                Mul => a.wrapping_mul(b),
                Shl => a << b,
                LShr => a >> b,
                AShr => (signed::<WIDTH>(a) >> b).cast_unsigned(),
                Or => a | b,
                Xor => a ^ b,
                UMin => a.min(b),
                _ => unreachable!("{op:?} is not used"),
            })
        }

        fn leading_zeros(&mut self, a: u32) -> u32 {
            a.leading_zeros() - (32 - WIDTH)
        }

        fn choose(&mut self, a: u32, b: u32, then: u32, otherwise: u32) -> u32 {
            if a <= b { then } else { otherwise }
        }

        #[inline(always)]
        fn product(
            &mut self,
            factors: [u32; 2],
            addend: Option<u32>,
            from: u32,
            is_signed: bool,
        ) -> u32 {
            let [a, b] =
                factors.map(|it| if is_signed { signed::<WIDTH>(it) as u64 } else { it.into() });
            self.constant(
                (a.wrapping_mul(b).wrapping_add(addend.unwrap_or(0).into()) >> from) as u32,
            )
        }
    }

    fn assert_reciprocals<const WIDTH: u32>(tops: impl Iterator<Item = u32>) {
        for top in tops {
            let product = u64::from(Reciprocal::new(&mut Numbers::<WIDTH>, top).t) * u64::from(top);
            let limit = 1 << (2 * WIDTH - 1);
            assert!(product < limit && product + u64::from(top) >= limit, "{top}");
        }
    }

    /// With a quotient `q`, `n - q * d` has the sign of `n`, and is smaller than `d`.
    fn assert_quotients<const WIDTH: u32>(d: u32, dividends: impl Iterator<Item = u32> + Clone) {
        let (words, half) = (&mut Numbers::<WIDTH>, 1 << (WIDTH - 1));
        let reciprocal = Reciprocal::new(words, d);
        let [small, unsigned, either] = [Dividend::Small, Dividend::Unsigned, Dividend::Signed]
            .map(|kind| reciprocal.multiplier(words, kind));
        let is_rest = |rest: i64| (0..i64::from(d)).contains(&rest);
        let rest = |n: i64, q: i64| n.wrapping_sub(q.wrapping_mul(d.into()));
        let rough = words.constant(u32::MAX) / d;
        for n in dividends {
            let [q, m] = by_rough_multiplier(words, n, d, rough);
            assert!(m < d && rest(n.into(), q.into()) == i64::from(m), "{n} / {d}");
            assert!(is_rest(rest(n.into(), unsigned.quotient(words, n).into())), "{n} / {d}");
            assert!(
                n >= half || is_rest(rest(n.into(), small.quotient(words, n).into())),
                "{n} / {d}"
            );
            let [n, q] = [n, either.quotient(words, n)].map(|it| i64::from(signed::<WIDTH>(it)));
            assert!(d > half || is_rest(if n < 0 { -rest(n, q) } else { rest(n, q) }), "{n} / {d}");
        }
    }

    #[test]
    fn every_reciprocal_of_32_bits_is_exact() {
        assert_reciprocals::<32>((1 << 31..u32::MAX).chain([u32::MAX]));
    }

    #[test]
    fn every_quotient_of_8_bits_is_exact() {
        (1..1 << 8).for_each(|d| assert_quotients::<8>(d, 0..1 << 8));
    }

    #[test]
    fn every_quotient_of_16_bits_is_exact() {
        (1..1 << 16).for_each(|d| assert_quotients::<16>(d, 0..1 << 16));
    }

    #[test]
    fn quotients_of_32_bits_are_exact_beside_the_largest_multiples() {
        let near = |value: u32| (0..7).map(move |step| value.wrapping_add(step).wrapping_sub(3));
        let powers = (0..32).flat_map(|bits| near(1 << bits)).chain(near(0));
        for d in powers.chain((1..u32::MAX).step_by(65_521)).filter(|&d| d > 0) {
            let multiples =
                [u32::MAX / d * d, (1 << 31) / d * d, ((1 << 31) / d * d).wrapping_neg()];
            assert_quotients::<32>(d, multiples.into_iter().chain([0, d, 1 << 31]).flat_map(near));
        }
    }
}

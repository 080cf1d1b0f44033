//! Generated data, for a buffer of which nothing is known.

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Generator {
    Floats,
    PositiveFloats,
    LargeFloats,
    Fractions,
    Doubles,
    Zeros,
    Flags,
    SmallBytes,
    SmallInts,
    Ramp,
    SteepRamp,
    SmallLongs,
    LongRamp,
}

/// SplitMix64's finalizer.
pub fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// Finite as fp16, as bf16 and as the top of an fp32, where it is 1/128 to 1.
fn finite_half(noise: u64) -> u64 {
    (0x3c00 + (noise >> 1 & 0xffff) % 0x380) | (noise & 1) << 15
}

impl Generator {
    /// The 32-bit word at an index, which has this address.
    pub fn word(self, index: i64, address: u64) -> u32 {
        let (noise, is_high) = (scramble(address), index & 1 == 1);
        let floats = || finite_half(noise) | finite_half(noise >> 32) << 16;
        let word = match self {
            Self::Floats => floats(),
            Self::PositiveFloats => floats() & 0x7fff_7fff,
            Self::LargeFloats => (1.0 + (noise % 4096) as f32 / 128.0).to_bits().into(),
            Self::Fractions => (0.5 + index.rem_euclid(61) as f32 / 128.0).to_bits().into(),
            Self::Doubles if is_high => 0x3fd0_0000 + noise % 0x30_0000,
            Self::Doubles => noise,
            Self::Zeros => 0,
            Self::Flags => (noise & 3 != 0).into(),
            Self::SmallBytes => noise & 0x0303_0303,
            Self::SmallLongs | Self::LongRamp if is_high => 0,
            Self::SmallInts | Self::SmallLongs => 1 + noise % 31,
            Self::Ramp => index as u64 & 0xffff,
            Self::SteepRamp => (24 * index) as u64 & 0xf_ffff,
            Self::LongRamp => (12 * index) as u64 & 0xf_ffff,
        };
        word as u32
    }
}

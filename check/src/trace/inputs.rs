//! The arguments, thread ids and stub results of one run. Both versions get the same.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use fastrand::Rng;

use super::lane::Lane;
use super::launch::Launch;
use crate::ir::{Bounds, Function, Kind, Op, Source, Value};
use crate::number::{mask, sign_bit, signed};

/// A number that a run may set, to reach a guard's boundary.
#[derive(Clone, PartialEq, Eq)]
pub enum Knob {
    Argument(usize),
    /// How many there are on this axis. The thread is in the last.
    Blocks(usize),
    Field(Source),
    /// What the load of this name gives.
    Load(String),
}

#[derive(Clone)]
pub struct Inputs<'a> {
    pub launch: &'a Launch,
    pub seed: u64,
    pub hints: &'a Hints<'a>,
    pub knobs: Vec<(Knob, u128)>,
}

/// What the original says of its inputs.
pub struct Hints<'a> {
    /// Arithmetic wraps near the end of a type, and within a constant's reach of it.
    widths: Vec<u32>,
    constants: Vec<u128>,
    /// The instructions that have a source, and a range for it.
    pub readers: Vec<&'a Value>,
    pub bounds: Bounds,
    pub is_amdgpu: bool,
}

impl<'a> Hints<'a> {
    pub fn of(function: &'a Function) -> Self {
        let (mut widths, mut constants) = (BTreeSet::from([32]), BTreeSet::from([1]));
        for value in
            function.values.iter().filter(|value| value.ty.is_scalar() && value.ty.width > 1)
        {
            widths.insert(value.ty.width);
            if let Op::Constant(bits) = value.op {
                constants.insert(signed(bits, value.ty.width).unsigned_abs());
            }
        }
        let is_reader = |value: &&Value| value.source.is_some() && !value.ranges.is_empty();
        Self {
            widths: Vec::from_iter(widths),
            constants: Vec::from_iter(constants),
            readers: function.values.iter().filter(is_reader).collect(),
            bounds: function.bounds,
            is_amdgpu: function.is_amdgpu,
        }
    }
}

fn within(bits: u128, (low, high): (u128, u128), width: u32) -> bool {
    bits.wrapping_sub(low) & mask(width) < high.wrapping_sub(low) & mask(width)
}

pub fn is_in_range(value: &Value, bits: u128) -> bool {
    value.ranges.iter().all(|list| list.iter().any(|&range| within(bits, range, value.ty.width)))
}

/// The bits, or others that the value's ranges allow.
pub fn into_range(value: &Value, mut bits: u128) -> u128 {
    let width = value.ty.width;
    for list in &value.ranges {
        if !list.iter().any(|&range| within(bits, range, width)) {
            let (low, high) = list[0];
            let size = high.wrapping_sub(low) & mask(width);
            bits = low.wrapping_add(bits % size.max(1)) & mask(width);
        }
    }
    bits
}

impl Inputs<'_> {
    pub fn turned(&self, knob: &Knob) -> Option<u128> {
        self.knobs.iter().find(|turned| turned.0 == *knob).map(|turned| turned.1)
    }

    pub fn random(&self, key: impl Hash) -> Rng {
        let mut hasher = rustc_hash::FxHasher::default();
        (self.seed, key).hash(&mut hasher);
        Rng::with_seed(hasher.finish())
    }

    /// Even seeds are like a real launch. Odd ones put some numbers at the edges of their types.
    pub fn is_wild(&self) -> bool {
        self.seed % 2 == 1 && self.launch.arguments.is_empty()
    }

    pub fn integer(&self, random: &mut Rng, width: u32, is_size: bool) -> u128 {
        let small = random.u128(..9);
        let bits = match random.u8(..8) {
            _ if width == 1 => random.bool().into(),
            0..3 if self.is_wild() => {
                let narrower =
                    random.choice(&self.hints.widths).map_or(width, |&other| other.min(width));
                let edge = match random.u8(..8) {
                    0 => 1 << random.u32(..width),
                    1..4 => mask(narrower).wrapping_add(1),
                    _ => sign_bit(narrower),
                };
                let distance = match random.bool() {
                    true => small,
                    false => *random.choice(&self.hints.constants).expect("there is one"),
                };
                if random.u8(..4) > 0 {
                    edge.wrapping_sub(distance)
                } else {
                    edge.wrapping_add(distance)
                }
            }
            4 if self.is_wild() => random.u128(..) >> random.u32(..128),
            // A test against a constant is decided here.
            5 if self.is_wild() => {
                let constant = *random.choice(&self.hints.constants).expect("there is one");
                let constant = if random.u8(..4) == 0 { constant.wrapping_neg() } else { constant };
                constant.wrapping_add_signed(random.i128(-1..=1))
            }
            0..3 => small,
            3 => 1,
            _ if is_size => 1 << random.u32(4..11),
            _ => random.u128(..40),
        };
        bits & mask(width)
    }

    /// Any value of the type that its ranges allow.
    pub fn lane(&self, value: &Value, key: impl Hash) -> Lane {
        let (mut random, width) = (self.random(key), value.ty.width);
        let bits = match (value.ty.kind, &value.op) {
            (Kind::Pointer { .. }, _) => return self.pointer(&mut random, width, 256),
            (Kind::Integer, Op::Argument(position)) => {
                let is_meant = |name: &String| *name == value.name || *name == position.to_string();
                match self.launch.arguments.iter().find(|(name, _)| is_meant(name)) {
                    Some((_, given)) => return Lane::new(given.cast_unsigned() & mask(width)),
                    None => (self.turned(&Knob::Argument(*position)))
                        .unwrap_or_else(|| self.integer(&mut random, width, true)),
                }
            }
            // LLVM may know that an intrinsic's result is small.
            (Kind::Integer, Op::Call(name)) if name.starts_with("llvm.") => random.u128(..32),
            (Kind::Integer, _) => {
                let is_it =
                    |it: &&(Knob, u128)| matches!(&it.0, Knob::Load(name) if *name == value.name);
                self.knobs
                    .iter()
                    .find(is_it)
                    .map_or_else(|| self.integer(&mut random, width, false), |it| it.1)
            }
            _ => random.u128(..),
        };
        Lane::new(into_range(value, bits & mask(width)))
    }

    fn pointer(&self, random: &mut Rng, width: u32, alignment: u128) -> Lane {
        let near = random.u128(1..4) * alignment;
        let bits = match random.u8(..6) {
            0 if self.is_wild() => near,
            1 if self.is_wild() => near.wrapping_neg(),
            2 if self.is_wild() => sign_bit(width).wrapping_sub(near),
            _ => (sign_bit(width) >> 1) + near,
        };
        Lane { object: random.u64(..) | 1, ..Lane::new(bits & mask(width)) }
    }

    /// Its address is aligned as stated, and no better.
    pub fn global(&self, name: &str, width: u32, alignment: u64) -> Lane {
        let alignment = u128::from(alignment);
        let lane = self.pointer(&mut self.random(name), width, 2 * alignment);
        Lane { bits: (lane.bits | alignment) & mask(width), object: lane.object - 1, ..lane }
    }
}

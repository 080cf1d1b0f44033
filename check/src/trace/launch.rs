//! The shape of one run's launch, and the thread's place in it.

use super::inputs::{Inputs, Knob, into_range};
use super::lane::Lane;
use crate::ir::{Source, Value};
use crate::number::mask;

/// What the user fixed.
#[derive(Clone, Default)]
pub struct Launch {
    /// By name or position.
    pub arguments: Vec<(String, i128)>,
    pub block: Vec<u32>,
    pub grid: Vec<u32>,
}

fn extent(given: &[u32], axis: usize) -> Option<u128> {
    (!given.is_empty()).then(|| given.get(axis).map_or(1, |&size| size.into()))
}

impl Inputs<'_> {
    /// What an instruction with a source reads.
    pub fn read(&self, value: &Value, source: &Source) -> Lane {
        let bits = match *source {
            Source::ThreadId(axis) => self.id(source, self.threads(axis)),
            Source::BlockId(axis) => match self.turned(&Knob::Blocks(axis)) {
                Some(_) => self.as_promised(source, self.blocks(axis) - 1),
                None => self.id(source, self.blocks(axis)),
            },
            Source::BlockSize(axis) => self.threads(axis),
            Source::GridBlocks(axis) => self.blocks(axis),
            Source::GridThreads(axis) => self.blocks(axis) * self.threads(axis),
            Source::Segment(_) | Source::Variable(_) | Source::Policy(_) => {
                return self.lane(value, source);
            }
            Source::Field { width, .. } => {
                let mut random = self.random(source);
                let turned = self.turned(&Knob::Field(source.clone()));
                let bits = turned.unwrap_or_else(|| self.integer(&mut random, width, true));
                // The range on a load holds only where that load runs.
                if self.is_wild() && random.u8(..8) == 0 {
                    bits
                } else {
                    self.as_promised(source, bits)
                }
            }
        };
        Lane::new(bits & mask(value.ty.width))
    }

    /// The bits, or others that are in the ranges of the original's reads.
    fn as_promised(&self, source: &Source, bits: u128) -> u128 {
        let readers = self.hints.readers.iter().filter(|it| it.source.as_ref() == Some(source));
        readers.fold(bits, |bits, reader| into_range(reader, bits))
    }

    fn id(&self, source: &Source, count: u128) -> u128 {
        let mut random = self.random(source);
        let bits = match random.u8(..4) {
            0 => 0,
            1 => count - 1,
            _ => random.u128(..count),
        };
        self.as_promised(source, bits)
    }

    fn threads(&self, axis: usize) -> u128 {
        let (bounds, source) = (self.hints.bounds, Source::BlockSize(axis));
        let most = u128::from(bounds.most_threads(axis));
        let mut random = self.random(&source);
        let count = match extent(&self.launch.block, axis) {
            _ if bounds.block.is_some() => most,
            Some(given) => given,
            None if self.is_wild() && random.u8(..4) == 0 => random.u128(1..=most),
            None if self.is_wild() || !self.knobs.is_empty() && random.bool() => most,
            None => [64, 4, 1][axis],
        };
        self.as_promised(&source, count.min(most)).max(1)
    }

    fn blocks(&self, axis: usize) -> u128 {
        let source = Source::GridBlocks(axis);
        let mut random = self.random(&source);
        let count = match extent(&self.launch.grid, axis).or(self.turned(&Knob::Blocks(axis))) {
            Some(given) => given,
            None if self.is_wild() && random.bool() => (1 << random.u32(..33)) + random.u128(..3),
            None => 2,
        };
        // A dispatch packet counts a grid's threads in 32 bits.
        let most = match self.hints.is_amdgpu {
            true => mask(32) / self.threads(axis),
            false => [mask(31), mask(16), mask(16)][axis],
        };
        self.as_promised(&source, count.clamp(1, most)).max(1)
    }
}

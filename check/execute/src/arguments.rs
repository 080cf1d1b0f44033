//! Turns a launch's arguments into bytes, and gives their buffers a place in memory.

use anyhow::{Context, Result, ensure};

use crate::kernel::{Description, put};
use crate::launch::{Buffer, Contents, Launch, Members, Value};
use crate::memory::{Memory, Source, buffer_address};

const SHARED_ALIGNMENT: u32 = 256;

/// A workgroup's shared memory, in bytes.
#[derive(Clone, Copy)]
pub struct Shared {
    pub fixed: u32,
    /// With the dynamic part. None if the launch leaves that open.
    pub total: Option<u32>,
    pub limit: u32,
}

impl Shared {
    pub fn size(self) -> u32 {
        self.total.unwrap_or(self.limit)
    }

    pub fn dynamic(self) -> u32 {
        self.size().saturating_sub(self.fixed)
    }
}

struct Placed<'a> {
    name: String,
    address: u64,
    buffer: &'a Buffer,
}

/// The values in a value that are no structs, with their offsets.
fn leaves(value: &Value, offset: usize) -> Vec<(usize, &Value)> {
    match value {
        Value::Struct(members) => members_leaves(members, offset),
        _ => vec![(offset, value)],
    }
}

fn members_leaves(members: &Members, offset: usize) -> Vec<(usize, &Value)> {
    members.iter().flat_map(|(&at, member)| leaves(member, offset + at as usize)).collect()
}

struct Encoder<'a> {
    buffers: Vec<Placed<'a>>,
    next_shared: u32,
    /// For each pointer to shared memory that gives no size.
    even_share: u32,
}

impl<'a> Encoder<'a> {
    /// Each value among the arguments has a region's number, and buffers in buffers have the next.
    fn place_buffers(arguments: &'a [Value]) -> Result<Vec<Placed<'a>>> {
        let mut values = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            values.extend(leaves(argument, 0).into_iter().map(|(_, value)| (position, value)));
        }
        let (mut placed, mut number) = (Vec::new(), 0);
        while let Some(&(position, value)) = values.get(number) {
            if let Value::Buffer(buffer) = value {
                let name = buffer.name.clone().unwrap_or_else(|| format!("argument {position}"));
                placed.push(Placed { name, address: buffer_address(number as u64)?, buffer });
                if let Contents::Struct(members) = &buffer.contents {
                    let inner = members_leaves(members, 0).into_iter();
                    let inner = inner.filter(|(_, value)| matches!(value, Value::Buffer(_)));
                    values.extend(inner.map(|(_, value)| (position, value)));
                }
            }
            number += 1;
        }
        Ok(placed)
    }

    fn address(&self, is_it: impl Fn(&Placed) -> bool) -> Option<u64> {
        self.buffers.iter().find(|placed| is_it(placed)).map(|placed| placed.address)
    }

    fn bytes(&mut self, value: &Value) -> Result<Vec<u8>> {
        let integer = |number: i128, size: usize| {
            let fits = (-1 << (8 * size - 1)..1 << (8 * size)).contains(&number);
            ensure!(fits, "{number} does not fit in {size} bytes");
            Ok(number.to_le_bytes()[..size].to_vec())
        };
        Ok(match value {
            Value::I8(number) => integer(*number, 1)?,
            Value::I16(number) => integer(*number, 2)?,
            Value::I32(number) => integer(*number, 4)?,
            Value::I64(number) => integer(*number, 8)?,
            Value::F32(number) => (*number as f32).to_le_bytes().into(),
            Value::F64(number) => number.to_le_bytes().into(),
            Value::Buffer(buffer) => {
                let address = self.address(|placed| std::ptr::eq(placed.buffer, buffer));
                address.expect("every buffer is placed").to_le_bytes().into()
            }
            Value::Pointer { to, offset } => {
                let address = self.address(|placed| placed.name == *to);
                let address = address.with_context(|| format!("there is no buffer {to}"))?;
                address.wrapping_add_signed(*offset).to_le_bytes().into()
            }
            Value::Shared(size) => {
                let start = self.next_shared.next_multiple_of(SHARED_ALIGNMENT);
                self.next_shared = start + size.unwrap_or(self.even_share).min(1 << 20);
                start.to_le_bytes().into()
            }
            Value::Struct(_) => unreachable!("structs are taken apart first"),
        })
    }

    fn write(&mut self, leaves: Vec<(usize, &Value)>, to: &mut [u8]) -> Result<()> {
        for (offset, value) in leaves {
            let room = to.len();
            put(to, offset, &self.bytes(value)?).with_context(|| {
                format!("the value at offset {offset} ends past its {room} bytes")
            })?;
        }
        Ok(())
    }

    fn source(&mut self, buffer: &Buffer) -> Result<Source> {
        let Contents::Struct(members) = &buffer.contents else {
            return Source::of(&buffer.contents);
        };
        let leaves = members_leaves(members, 0);
        let mut bytes = vec![0; leaves.iter().map(|(offset, _)| offset + 8).max().unwrap_or(0)];
        self.write(leaves, &mut bytes)?;
        Ok(Source::Bytes(bytes))
    }
}

/// Writes the explicit arguments into `segment`. The kernel has `fixed` bytes of shared memory of
/// its own, and a workgroup may have `limit`.
pub fn pass(
    launch: &Launch,
    kernel: &Description,
    segment: &mut [u8],
    [fixed, limit]: [u32; 2],
) -> Result<(Memory, Shared)> {
    let too_much = || format!("a workgroup has at most {limit} bytes of shared memory");
    let next_shared = fixed.saturating_add(launch.shared_bytes.unwrap_or(0));
    ensure!(next_shared <= limit, too_much());
    let values = launch.arguments.iter().flat_map(|argument| leaves(argument, 0));
    let sharers = values.filter(|(_, value)| matches!(value, Value::Shared(None))).count() as u32;
    let free = limit - next_shared.next_multiple_of(SHARED_ALIGNMENT);
    let even_share = free / sharers.max(1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
    let buffers = Encoder::place_buffers(&launch.arguments)?;
    let mut encoder = Encoder { buffers, next_shared, even_share };

    for (position, (argument, place)) in launch.arguments.iter().zip(&kernel.parameters).enumerate()
    {
        let to = segment.get_mut(place.clone()).context("a parameter is outside its segment")?;
        encoder.write(leaves(argument, 0), to).with_context(|| format!("argument {position}"))?;
        ensure!(encoder.next_shared <= limit, too_much());
    }
    let mut memory = Memory::default();
    for index in 0..encoder.buffers.len() {
        let Placed { ref name, address, buffer } = encoder.buffers[index];
        let (name, reach) = (name.clone(), buffer.size.map_or(launch.reach, |size| [0, size]));
        let source = encoder.source(buffer).with_context(|| name.clone())?;
        memory.add_buffer(name, address, reach, source)?;
    }
    let total = launch.shared_bytes.map(|_| encoder.next_shared);
    Ok((memory, Shared { fixed, total, limit }))
}

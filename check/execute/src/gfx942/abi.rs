//! The bytes and registers through which a kernel sees its launch, as ROCm fills them.

use anyhow::Result;

use super::{CodeObject, LDS_BYTES};
use crate::arguments::{self, Shared};
use crate::kernel::{put, words_to_bytes};
use crate::launch::Launch;
use crate::memory::{ARGUMENTS, IMAGE, Memory, PACKET, fill_variables};

/// Scalar loads may be widened past the last argument.
const SEGMENT_SLACK: usize = 64;
const PACKET_SIZE: usize = 64;

fn hidden_value(kind: &str, launch: &Launch, shared: Shared) -> u32 {
    let axis = ["_x", "_y", "_z"].iter().position(|axis| kind.ends_with(axis));
    match (kind, axis) {
        ("hidden_grid_dims", _) => 3,
        ("hidden_dynamic_lds_size", _) => shared.dynamic(),
        (_, Some(axis)) if kind.starts_with("hidden_block_count") => launch.grid[axis],
        (_, Some(axis)) if kind.starts_with("hidden_group_size") => launch.block[axis],
        _ => 0,
    }
}

fn write_hidden_arguments(code: &CodeObject, launch: &Launch, shared: Shared, segment: &mut [u8]) {
    if !code.description.is_opencl {
        for argument in &code.hidden_arguments {
            let (value, place) = (hidden_value(&argument.kind, launch, shared), argument.place());
            put(segment, place.start, &value.to_le_bytes()[..place.len().min(4)]);
        }
    } else if let Some(first) = code.hidden_arguments.first() {
        // libclc takes sizes from the dispatch packet. It takes only the global offsets from here,
        // and from where Mesa puts them.
        put(segment, first.place().start + 4, &words_to_bytes(&launch.global_offset));
    }
}

fn dispatch_packet(Launch { block, grid, .. }: &Launch) -> Vec<u8> {
    let threads = [0, 1, 2].map(|axis| grid[axis].saturating_mul(block[axis]));
    let mut packet = words_to_bytes(&[3 << 16, block[0] | block[1] << 16, block[2]]);
    packet.extend(words_to_bytes(&threads));
    packet.resize(PACKET_SIZE, 0);
    packet
}

pub fn prepare(code: &CodeObject, launch: &Launch) -> Result<(Memory, Shared)> {
    let mut segment = vec![0; code.segment_size as usize + SEGMENT_SLACK];
    let (mut memory, shared) =
        arguments::pass(launch, &code.description, &mut segment, [code.lds_bytes, LDS_BYTES])?;
    write_hidden_arguments(code, launch, shared, &mut segment);
    let mut image = code.image.clone();
    fill_variables(&mut image, &code.description, &launch.variables)?;
    memory.add_bytes("global variables", IMAGE, image, code.writable_from);
    memory.add_bytes("the arguments", ARGUMENTS, segment, 0);
    memory.add_bytes("the dispatch packet", PACKET, dispatch_packet(launch), 0);
    Ok((memory, shared))
}

/// The scalar registers with which every wave starts, before its workgroup's ids.
pub fn user_scalars(code: &CodeObject) -> Vec<u32> {
    let pointer = |address: u64| vec![address as u32, (address >> 32) as u32];
    let by_property = [
        vec![0; 4], // private segment buffer
        pointer(PACKET),
        pointer(0), // queue
        pointer(ARGUMENTS),
        pointer(0), // dispatch id
        pointer(0), // flat scratch
        vec![code.scratch_bytes],
    ];
    let enabled = (0..).zip(by_property).filter(|(bit, _)| code.properties >> bit & 1 == 1);
    let mut scalars: Vec<_> = enabled.flat_map(|(_, words)| words).collect();
    // The rest are preloaded arguments, which the code at the entry loads itself.
    scalars.resize(scalars.len().max(code.user_scalar_count), 0);
    scalars
}

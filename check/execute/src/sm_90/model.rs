//! The time of a launch on an H100 SXM. docs/checking.md gives each constant's source.

use std::collections::BTreeMap;

use super::{Cubin, MAX_SHARED, RESERVED_SHARED, WARP_SIZE};
use crate::arguments::Shared;
use crate::interpreter::Report;
use crate::launch::Launch;
use crate::outcome::Time;

// These are a multiprocessor's.
const SCHEDULERS: u32 = 4;
const MAX_BLOCKS: u32 = 32;
// These are a scheduler's, and its registers are those of a lane.
const MAX_WARPS: u32 = 16;
const REGISTERS: u32 = 512;
const REGISTER_GRANULE: u32 = 8;

const SCHEDULER_CYCLES_A_SECOND: f64 = 132.0 * SCHEDULERS as f64 * 1.75e9;
const MEMORY_BYTES_A_SECOND: f64 = 3.0e12;
/// A scheduler's share of the bandwidth moves a sector of 32 bytes in about ten of its cycles.
const SECTOR_CYCLES: f64 = 32.0 * SCHEDULER_CYCLES_A_SECOND / MEMORY_BYTES_A_SECOND;

/// As in `interpreter/sm_90/program.h`.
#[repr(C)]
pub struct Traffic {
    alu_cycles: u64,
    imad_cycles: u64,
    lone_cycles: u64,
    sectors: u64,
    accesses: u64,
    sector_requests: u64,
}

impl Traffic {
    pub fn scatter(&self) -> f64 {
        self.sector_requests as f64 / self.accesses.max(1) as f64
    }
}

/// Warps a scheduler, when a multiprocessor holds as many whole blocks as fit.
fn resident_warps(registers: u32, threads: u32, shared_bytes: u32) -> f64 {
    let warps = MAX_WARPS.min(REGISTERS / registers.max(1).next_multiple_of(REGISTER_GRANULE));
    let block_warps = threads.div_ceil(WARP_SIZE);
    let blocks = MAX_BLOCKS.min(warps * SCHEDULERS / block_warps).min(MAX_SHARED / shared_bytes);
    f64::from(blocks.max(1) * block_warps) / f64::from(SCHEDULERS)
}

pub fn time(code: &Cubin, launch: &Launch, shared: Shared, report: &Report<Traffic>) -> Time {
    let Report { traffic, counts, .. } = report;
    let written = RESERVED_SHARED + counts.shared_written as u32;
    let shared_bytes = shared.total.unwrap_or(shared.fixed.max(written));
    let resident_waves = resident_warps(code.description.registers, launch.threads(), shared_bytes);
    let mut bounds = BTreeMap::from([
        ("issue", counts.instructions as f64),
        ("alu", traffic.alu_cycles as f64),
        ("imad", traffic.imad_cycles as f64),
        ("latency", traffic.lone_cycles as f64 / resident_waves),
    ]);
    let warm = bounds.values().copied().fold(0.0, f64::max);
    let memory = traffic.sectors as f64 * SECTOR_CYCLES;
    bounds.insert("memory", memory);
    Time { warm, streamed: warm.max(memory), resident_waves, own_share: 1.0, bounds }
}

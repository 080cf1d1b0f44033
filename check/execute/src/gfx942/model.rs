//! The time of a launch on an MI300X. docs/checking.md gives each constant's source.

use std::collections::BTreeMap;

use super::{CodeObject, LDS_BYTES, WAVE_SIZE};
use crate::arguments::Shared;
use crate::interpreter::{Report, Slice};
use crate::kernel::Description;
use crate::launch::Launch;
use crate::outcome::Time;

/// In a compute unit.
const SIMDS: u32 = 4;
// These are a SIMD's.
const MAX_WAVES: u32 = 8;
const VECTOR_REGISTERS: u32 = 512;
const REGISTER_GRANULE: u32 = 8;
const SCALAR_REGISTERS: u32 = 800;

// Rates are those of one compute unit, whose cycle all its SIMDs spend.
const UNIT_CYCLES_A_SECOND: f64 = 304.0 * 2.1e9;
const MEMORY_BYTES_A_CYCLE: f64 = 4.3e12 / UNIT_CYCLES_A_SECOND;
const L2_BYTES_A_CYCLE: f64 = 15.4e12 / UNIT_CYCLES_A_SECOND;
const GROUP_DISPATCH_CYCLES: u64 = 233;
const WAVE_DISPATCH_CYCLES: u64 = 41;
const L2_LATENCY: f64 = 213.0;
const MEMORY_LATENCY: f64 = 880.0;
/// Bounds combine as a norm of this order, since no GPU overlaps them perfectly.
const SOFTNESS: f64 = 3.0;

const PROBE_STEPS: f64 = 300_000.0;
const PROBE_GROUPS: f64 = 256.0;

/// As in `interpreter/gfx942/meter.h`.
#[repr(C)]
struct Footprint {
    bytes: u64,
    new_bytes: u64,
    line_bytes: u64,
}

/// The same. Its footprints last only as long as the report that holds it.
#[repr(C)]
pub struct Traffic {
    alu_cycles: u64,
    scalar_cycles: u64,
    lone_cycles: u64,
    lds_cycles: u64,
    l1_cycles: u64,
    coalesced_l1_cycles: u64,
    scratch_bytes: u64,
    footprints: Slice<'static, Footprint>,
}

/// A block of adjacent workgroups, from which `own_share` is found. The launch's own took `steps`.
pub fn neighbours(kernel: &Description, launch: &Launch, steps: u64) -> Launch {
    let axes = [0, 1, 2].map(|axis| kernel.group_axes[axis] && launch.grid[axis] > 1);
    let dimensions = axes.iter().filter(|&&used| used).count().max(1);
    let count = PROBE_GROUPS.min(PROBE_STEPS * launch.groups.len() as f64 / steps as f64);
    let side = (count.powf(1.0 / dimensions as f64) as u32).max(2);
    let sides = axes.map(|used| if used { side } else { 1 });
    let [width, height, depth] = sides;
    let groups =
        (0..width * height * depth).map(|n| [n % width, n / width % height, n / width / height]);
    let grid = [0, 1, 2].map(|axis| launch.grid[axis].max(sides[axis]));
    Launch { grid, groups: groups.collect(), ..launch.clone() }
}

/// Of the last quarter of the workgroups that have work, the share of bytes that were new.
pub fn own_share(traffic: &Traffic) -> f64 {
    let busy: Vec<_> = traffic.footprints.get().iter().filter(|group| group.bytes > 0).collect();
    let last = &busy[busy.len() * 3 / 4..];
    let sum = |part: fn(&Footprint) -> u64| last.iter().map(|it| part(it)).sum::<u64>() as f64;
    if last.is_empty() { 1.0 } else { sum(|it| it.new_bytes) / sum(|it| it.bytes) }
}

pub fn miss_latency(own_share: f64) -> u32 {
    (L2_LATENCY + own_share * (MEMORY_LATENCY - L2_LATENCY)).round_ties_even() as u32
}

/// Waves a SIMD, when a compute unit holds as many whole workgroups as fit.
fn resident_waves(code: &CodeObject, threads: u32, lds_bytes: u32) -> f64 {
    let registers = code.description.registers.max(1).next_multiple_of(REGISTER_GRANULE);
    let by_scalars = SCALAR_REGISTERS / code.scalar_registers.max(1);
    let waves = MAX_WAVES.min(VECTOR_REGISTERS / registers).min(by_scalars);
    let group_waves = threads.div_ceil(WAVE_SIZE);
    let groups = (waves * SIMDS / group_waves).min(LDS_BYTES / lds_bytes.max(1));
    f64::from(groups.max(1) * group_waves) / f64::from(SIMDS)
}

pub fn time(
    code: &CodeObject,
    launch: &Launch,
    shared: Shared,
    report: &Report<Traffic>,
    own_share: f64,
) -> Time {
    let Report { traffic, counts, .. } = report;
    let lds_bytes = shared.total.unwrap_or(shared.fixed.max(counts.shared_written as u32));
    let resident_waves = resident_waves(code, launch.threads(), lds_bytes);
    let groups = traffic.footprints.get();
    let bytes = groups.iter().map(|group| group.bytes).sum::<u64>();
    // Invented strides scatter accesses that a real problem would not.
    let (l1_cycles, fetched) = match launch.invented {
        true => (traffic.coalesced_l1_cycles, bytes),
        false => (traffic.l1_cycles, groups.iter().map(|group| group.line_bytes).sum()),
    };
    let dispatch =
        (GROUP_DISPATCH_CYCLES * groups.len() as u64).max(WAVE_DISPATCH_CYCLES * counts.waves);
    let in_all_simds = |cycles: u64| f64::from(SIMDS) * cycles as f64;
    let mut bounds = BTreeMap::from([
        ("vector", traffic.alu_cycles as f64),
        ("scalar", traffic.scalar_cycles as f64),
        ("lds", in_all_simds(traffic.lds_cycles)),
        ("l1", in_all_simds(l1_cycles)),
        ("l2", in_all_simds(fetched + traffic.scratch_bytes) / L2_BYTES_A_CYCLE),
        ("dispatch", in_all_simds(dispatch)),
        ("latency", traffic.lone_cycles as f64 / resident_waves),
    ]);
    let blend = |bounds: &BTreeMap<_, f64>| {
        bounds.values().map(|bound| bound.powf(SOFTNESS)).sum::<f64>().powf(1.0 / SOFTNESS)
    };
    let warm = blend(&bounds);
    bounds.insert("memory", own_share * in_all_simds(bytes) / MEMORY_BYTES_A_CYCLE);
    Time { warm, streamed: blend(&bounds), resident_waves, own_share, bounds }
}

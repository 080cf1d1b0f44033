//! Reads figures from the AMDGPU back end's assembly and its comments.

use super::{Figures, number_after};

const SIMDS: u32 = 4;
/// What the metadata gives as the largest block when the source sets no bound.
const UNBOUNDED_BLOCK: u32 = 1024;

fn is_counted(line: &str) -> bool {
    let opcode =
        line.strip_prefix('\t').and_then(|text| text.split_whitespace().next()).unwrap_or("");
    let is_instruction = opcode.split_once('_').is_some_and(|(unit, _)| {
        !unit.is_empty() && unit.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    is_instruction && !["s_nop", "v_nop", "s_wait"].iter().any(|idle| opcode.starts_with(idle))
}

/// None if a figure is missing, or is symbolic because the function calls an unknown one.
pub fn figures(assembly: &str) -> Option<Figures> {
    // The function comes after its callees.
    let info_start = ["; Kernel info:", "; Function info:"]
        .iter()
        .filter_map(|title| assembly.rfind(title))
        .max()?;
    let (code, info) = assembly.split_at(info_start);
    let mut figures = Figures {
        registers: number_after(info, "; TotalNumVgprs: ")
            .or_else(|| number_after(info, "; NumVgprs: "))?,
        spill_bytes: number_after(info, "; ScratchSize: ")?,
        ..Figures::default()
    };
    if info.starts_with("; Kernel info:") {
        figures.occupancy = number_after(info, "; Occupancy: ")?;
        let threads = number_after(info, ".max_flat_workgroup_size:")
            .filter(|&threads| threads < UNBOUNDED_BLOCK || info.contains(".reqd_workgroup_size"));
        let block = threads
            .zip(number_after(info, ".wavefront_size:"))
            .map_or(1, |(threads, lanes)| threads.div_ceil(lanes));
        figures.resident_waves = figures.occupancy * SIMDS / block * block;
    }
    let mut in_loop = false;
    for line in code.lines() {
        in_loop &= !line.starts_with(".LBB") && !line.starts_with("; %bb.");
        in_loop |= line
            .split_once(';')
            .and_then(|(_, comment)| comment.split_once(" Loop"))
            .is_some_and(|(_, rest)| rest.contains("Depth"));
        if is_counted(line) {
            figures.instructions += 1;
            figures.loop_instructions += u32::from(in_loop);
        }
    }
    Some(figures)
}

/// A kernel's figures, with as many waves as fit when it is launched so.
#[cfg(feature = "program")]
pub fn launched(
    figures: Figures,
    assembly: &str,
    processor: &str,
    launch: super::Launch,
) -> Figures {
    // For the four SIMDs of a compute unit, or of an RDNA work-group processor.
    let lds_kib = match processor.trim_start_matches("gfx") {
        "950" => 160,
        model if model.starts_with("125") => 320,
        model if model.starts_with('9') => 64,
        _ => 128,
    };
    let fixed = number_after(assembly, "; LDSByteSize: ").unwrap_or(0);
    let lanes = number_after(assembly, ".wavefront_size:").unwrap_or(64);
    let block = launch.threads.div_ceil(lanes).max(1);
    let by_lds = (lds_kib * 1024 / launch.shared_bytes.saturating_add(fixed).max(1)).max(1);
    Figures { resident_waves: by_lds.min(figures.occupancy * SIMDS / block) * block, ..figures }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KERNEL: &str = "k:\n; %bb.0:\n\ts_mov_b32 s0, 0\n\t.p2align 6\n.LBB0_1: ; =>This Inner Loop Header: Depth=1\n\
        \tds_read_b32 v1, v0\n\ts_waitcnt lgkmcnt(0)\n\t;;#ASMSTART\n\ts_cbranch_scc1 .LBB0_1\n; %bb.2:\n\ts_endpgm\n\
        \t.amdhsa_kernel k\n; Kernel info:\n; TotalNumVgprs: 90\n; ScratchSize: 12\n; Occupancy: 5\n\
        .max_flat_workgroup_size: 512\n.wavefront_size: 64\n";

    #[test]
    fn waits_and_directives_are_not_counted_and_blocks_are_whole() {
        let expected = Figures {
            registers: 90,
            spill_bytes: 12,
            occupancy: 5,
            resident_waves: 16,
            instructions: 4,
            loop_instructions: 2,
        };
        assert_eq!(figures(KERNEL), Some(expected));
    }

    #[test]
    fn symbolic_figures_are_refused() {
        assert_eq!(figures(&KERNEL.replace("Size: 12", "Size: 12+max(f.private_seg_size)")), None);
    }
}

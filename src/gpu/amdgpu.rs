//! Reads figures from the AMDGPU back end's assembly and its comments.

use super::{Figures, Launch, Processor, number_after};

fn is_counted(line: &str) -> bool {
    let opcode =
        line.strip_prefix('\t').and_then(|text| text.split_whitespace().next()).unwrap_or("");
    let is_instruction = opcode.split_once('_').is_some_and(|(unit, _)| {
        !unit.is_empty() && unit.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    is_instruction && !["s_nop", "v_nop", "s_wait"].iter().any(|idle| opcode.starts_with(idle))
}

/// None if a figure is missing, or is symbolic because the function calls an unknown one.
pub fn figures(assembly: &str, processor: &Processor, launch: Option<Launch>) -> Option<Figures> {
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
        // LLVM's figure allows for the static LDS.
        figures.wave_limit = number_after(info, "; Occupancy: ")?;
        // The metadata gives the largest block there is when the source sets no bound.
        let bound = number_after(info, ".max_flat_workgroup_size:").filter(|&threads| {
            threads < processor.threads || info.contains(".reqd_workgroup_size")
        });
        let lanes = number_after(info, ".wavefront_size:").unwrap_or(processor.lanes);
        let threads = launch.map(|launch| launch.threads).or(bound).unwrap_or(1);
        let fixed = number_after(info, "; LDSByteSize: ").unwrap_or(0);
        let blocks = launch.map_or(processor.blocks, |launch| {
            processor.block_limit(launch.shared_bytes.saturating_add(fixed))
        });
        figures.occupancy =
            processor.occupancy(figures.wave_limit, threads.div_ceil(lanes), blocks);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Vendor;

    fn figures(assembly: &str) -> Option<Figures> {
        super::figures(assembly, Processor::new(Vendor::Amd, "gfx942"), None)
    }

    const KERNEL: &str = "k:\n; %bb.0:\n\ts_mov_b32 s0, 0\n\t.p2align 6\n.LBB0_1: ; =>This Inner Loop Header: Depth=1\n\
        \tds_read_b32 v1, v0\n\ts_waitcnt lgkmcnt(0)\n\t;;#ASMSTART\n\ts_cbranch_scc1 .LBB0_1\n; %bb.2:\n\ts_endpgm\n\
        \t.amdhsa_kernel k\n; Kernel info:\n; TotalNumVgprs: 90\n; ScratchSize: 12\n; Occupancy: 5\n\
        .max_flat_workgroup_size: 512\n.wavefront_size: 64\n";

    #[test]
    fn waits_and_directives_are_not_counted_and_blocks_are_whole() {
        let expected = Figures {
            registers: 90,
            spill_bytes: 12,
            wave_limit: 5,
            occupancy: 4.0.into(),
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

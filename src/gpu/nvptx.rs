//! Reads figures from PTX, and from what ptxas and nvdisasm made of it.

use super::{Figures, Launch, MachineCode, Occupancy, Processor, number_after, sass};

pub fn is_kernel(ptx: &str) -> bool {
    ptx.lines().any(|line| line.starts_with(".visible .entry "))
}

/// Each number that stands just before `label`.
fn numbers_before<'a>(text: &'a str, label: &'a str) -> impl Iterator<Item = u32> {
    text.match_indices(label).filter_map(|(at, _)| text[..at].rsplit(' ').next()?.parse().ok())
}

pub fn figures(
    code: &MachineCode,
    processor: &Processor,
    launch: Option<Launch>,
) -> Result<Figures, String> {
    let MachineCode { assembly: ptx, ptxas: report, nvdisasm: listing } = code;
    let counts = sass::count(listing);
    let mut figures = Figures {
        registers: counts.registers,
        spill_bytes: numbers_before(report, " bytes spill stores").sum(),
        instructions: counts.instructions,
        loop_instructions: counts.loop_instructions,
        ..Figures::default()
    };
    if is_kernel(ptx) {
        figures.registers = number_after(report, "Used ").ok_or("ptxas reported no registers")?;
        figures.wave_limit = processor.wave_limit(figures.registers);
        let fixed = numbers_before(report, " bytes smem").next().unwrap_or(0);
        let shared = fixed.saturating_add(launch.map_or(0, |launch| launch.shared_bytes));
        let threads = launch.map(|launch| launch.threads).or_else(|| block_size(ptx));
        let block = threads.unwrap_or(processor.usual_threads).div_ceil(processor.lanes);
        let blocks = processor.block_limit(shared);
        figures.occupancy = match threads {
            Some(_) => processor.occupancy(figures.wave_limit, block, blocks),
            // A launch may pick a size that wastes no register.
            None => Occupancy::new(figures.wave_limit, 1)
                .min(Occupancy::new(blocks * block, processor.simds)),
        };
    }
    Ok(figures)
}

fn block_size(ptx: &str) -> Option<u32> {
    let bound = ptx
        .lines()
        .find_map(|line| line.strip_prefix(".reqntid ").or(line.strip_prefix(".maxntid ")))?;
    bound
        .split(',')
        .try_fold(1u32, |threads, extent| threads.checked_mul(extent.trim().parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Vendor;

    fn occupancy(bound: &str, report: &str) -> f64 {
        let code = MachineCode {
            assembly: format!(".visible .entry k()\n{bound}\n{{"),
            ptxas: report.to_owned(),
            nvdisasm: "/*0000*/ EXIT ;".to_owned(),
        };
        figures(&code, Processor::new(Vendor::Nvidia, "sm_90"), None).unwrap().occupancy.into()
    }

    #[test]
    fn occupancy_follows_the_bounds_and_the_shared_memory() {
        assert_eq!(occupancy(".reqntid 32, 8, 1", "Used 168 registers"), 2.0);
        assert_eq!(occupancy("", "Used 168 registers"), 3.0);
        assert_eq!(occupancy(".maxntid 64", "Used 32 registers, 49152 bytes smem"), 2.0);
    }
}

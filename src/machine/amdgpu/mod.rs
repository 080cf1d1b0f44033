//! Reads the AMDGPU back end's assembly and its comments.

mod costs;
mod divisions;
mod symbols;

use super::flow::Flow;
use super::{Figures, KernelCode, ParsedCode, number_after};
use crate::gpu::{Footprint, Processor};
use costs::Decoder;
use symbols::{Symbols, split_name, unquoted};

/// How the opcodes begin that only wait, pad or advise the scheduler.
const IDLE: &[&str] = &[
    "s_clause",
    "s_code_end",
    "s_delay_alu",
    "s_inst_prefetch",
    "s_nop",
    "s_set_inst_prefetch_distance",
    "s_singleuse_vdst",
    "s_wait",
    "v_nop",
];

/// Its unit, as the `s` of `s_nop`, its opcode, its operands and its comment.
fn instruction(line: &str) -> Option<(&str, &str, &str, &str)> {
    let text = line.strip_prefix('\t')?;
    let (text, comment) = text.split_once(" ; ").unwrap_or((text, ""));
    let (opcode, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let (unit, _) = opcode.split_once('_')?;
    let is_unit = !unit.is_empty() && unit.bytes().all(|byte| byte.is_ascii_lowercase());
    is_unit.then_some((unit, opcode, operands, comment))
}

#[derive(Default)]
struct AsmFunction<'a> {
    /// As the assembly spells it.
    name: &'a str,
    is_kernel: bool,
    is_cu_mode: bool,
    /// The comments that follow its code, each split at its colon.
    info: Vec<(&'a str, &'a str)>,
}

impl AsmFunction<'_> {
    fn get(&self, label: &str) -> Result<&str, String> {
        let found = self.info.iter().find(|(each, _)| *each == label).map(|&(_, value)| value);
        found.ok_or_else(|| format!("the back end's assembly has no '{label}'"))
    }

    /// For a kernel, with its record of the metadata. Of `counts`, only the instructions are read.
    fn code(
        &self,
        record: &str,
        processor: &Processor,
        flow: &Flow,
        counts: Figures,
        symbols: &mut Symbols,
    ) -> Result<KernelCode, String> {
        let stated = |key: &str| number_after(record, &format!(" {key}:"));
        let lanes = stated(".wavefront_size").filter(|&lanes| lanes > 0);
        let processor = processor.in_mode(lanes.unwrap_or(processor.lanes), self.is_cu_mode);

        let registers =
            symbols.evaluate(self.get("TotalNumVgprs").or_else(|_| self.get("NumVgprs"))?)?;
        let spill_bytes = symbols.evaluate(self.get("ScratchSize")?)?;
        // LLVM's figure allows for the static LDS, at the best block size. It pads the registers so
        // that no more waves fit, and so they can stand in for a figure that is an expression.
        let wave_limit = match self.get("Occupancy")?.parse::<u8>() {
            Ok(waves) => waves.into(),
            Err(_) => processor
                .wave_limit(symbols.evaluate(self.get("NumVGPRsForWavesPerEU")?)?)
                .min(processor.scalar_wave_limit(stated(".sgpr_count").unwrap_or(0))),
        };
        // The metadata gives the largest block there is when the source sets no bound.
        let threads = stated(".max_flat_workgroup_size").filter(|&threads| {
            threads < processor.threads || record.contains(".reqd_workgroup_size")
        });
        let lds = self.get("LDSByteSize").ok().and_then(|text| number_after(text, ""));
        Ok(KernelCode {
            name: unquoted(self.name),
            entry: flow.find(self.name).unwrap_or(0),
            processor,
            figures: Figures { registers, spill_bytes, wave_limit, ..counts },
            threads,
            fixed: Footprint { shared_bytes: lds.unwrap_or(0), ..Footprint::default() },
        })
    }
}

pub fn parse<'a>(text: &'a str, processor: &'a Processor) -> Result<ParsedCode<'a>, String> {
    let (code, metadata) = text.split_once("\t.amdgpu_metadata\n").unwrap_or((text, ""));
    let mut decoder = Decoder::new(code, &processor.timing);
    let (mut functions, mut sets) = (Vec::<AsmFunction>::new(), Vec::new());
    let (mut next, mut counts) = (AsmFunction::default(), Figures::default());
    let (mut is_hsa, mut in_loop, mut in_info) = (false, false, false);
    for line in code.lines() {
        in_info &= line.starts_with("; ");
        if let Some(function) = functions.last_mut().filter(|_| in_info) {
            function.info.extend(line[2..].split_once(": "));
        } else if let title @ ("; Kernel info:" | "; Function info:") = line {
            next.is_kernel = title == "; Kernel info:";
            functions.push(std::mem::take(&mut next));
            in_info = true;
        } else if let Some((name, ",@function")) = line.strip_prefix("\t.type\t").map(split_name) {
            next.name = name;
            decoder.flow.function(name);
        } else if let Some((unit, opcode, operands, comment)) = instruction(line) {
            decoder.add(unit, opcode, operands, comment);
            if !IDLE.iter().any(|idle| opcode.starts_with(idle)) {
                counts.instructions += 1;
                counts.loop_instructions += u32::from(in_loop);
            }
        } else {
            if line.starts_with(".LBB") || line.starts_with("; %bb.") {
                decoder.flow.marked_label(line);
                in_loop = false;
            }
            in_loop |= line
                .split_once(';')
                .and_then(|(_, comment)| comment.split_once(" Loop"))
                .is_some_and(|(_, rest)| rest.contains("Depth"));
            is_hsa |= line.starts_with("\t.amdgcn_target") && line.contains("-amdhsa-");
            next.is_cu_mode |= line.trim_start() == ".amdhsa_workgroup_processor_mode 0";
            sets.extend(line.trim_start().strip_prefix(".set "));
        }
    }
    if functions.is_empty() {
        return Err("the back end's assembly has no function with its figures".to_owned());
    }
    let ends_in_a_figure = in_info && !code.ends_with('\n');
    if ends_in_a_figure || is_hsa && !metadata.contains(".end_amdgpu_metadata") {
        return Err("the back end's assembly is cut short".to_owned());
    }
    let mut flow = decoder.flow.finish();
    divisions::skip_long_ways(&mut flow, processor.timing.pass);

    // One record for each kernel, in their order. Only code for HSA has any.
    let records = metadata.split("\namdhsa.").find(|part| part.starts_with("kernels:"));
    let mut records = records.unwrap_or("").split("\n  - ").skip(1);
    let mut symbols = Symbols::new(&sets, processor);
    let kernels = functions.iter().filter(|function| function.is_kernel).map(|kernel| {
        kernel.code(records.next().unwrap_or(""), processor, &flow, counts, &mut symbols)
    });
    Ok(ParsedCode { kernels: kernels.collect::<Result<_, _>>()?, flow, source: None, processor })
}

#[cfg(test)]
mod tests {
    use crate::gpu::{Processor, Vendor};
    use crate::machine::{DEFINED_ELSEWHERE, Figures, MachineCode};

    const CODE: &str = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n\
        \t.type\tk,@function\nk:\n; %bb.0:\n\ts_mov_b32 s0, 0\n\t.p2align 6\n\
        .LBB0_1: ; =>This Inner Loop Header: Depth=1\n\t.loc 1 2 3\n\ts_clause 0x1\n\tds_read_b32 v1, v0\n\
        \ts_waitcnt lgkmcnt(0)\n\ts_delay_alu instid0(VALU_DEP_1)\n\t;;#ASMSTART\n\ts_cbranch_scc1 .LBB0_1\n\
        ; %bb.2:\n\ts_endpgm\n\
        ; Kernel info:\n; TotalNumVgprs: 90\n; ScratchSize: 12\n; Occupancy: 5\n\
        \t.type\t\"a \\\"b\\\\\",@function\n; %bb.0:\n\ts_endpgm\n\
        ; Kernel info:\n; NumVgprs: max(2, f.num_vgpr)\n; ScratchSize: 4+max(f.private_seg_size)\n\
        ; LDSByteSize: 20000 bytes/workgroup\n; NumVGPRsForWavesPerEU: max(f.num_vgpr, 1)\n\
        ; Occupancy: occupancy(8, 8, 512, 8, 8, 6, f.num_vgpr)\n\
        \t.type\tf,@function\n; %bb.0:\n\ts_setpc_b64 s[30:31]\n\
        \t.set f.num_vgpr, 70\n\t.set f.private_seg_size, 16\n\
        ; Function info:\n; NumVgprs: 70\n; ScratchSize: 16\n\
        \t.amdgpu_metadata\n---\namdhsa.kernels:\n\
        \x20 - .args: []\n    .max_flat_workgroup_size: 512\n    .wavefront_size: 64\n\
        \x20 - .args: []\n    .max_flat_workgroup_size: 1024\n    .wavefront_size: 64\n\
        amdhsa.version:\n  - 1\n...\n\t.end_amdgpu_metadata";

    fn kernels(assembly: &str) -> Result<Vec<(String, Figures)>, String> {
        let code = MachineCode { assembly: assembly.to_owned(), ..MachineCode::default() };
        let kernels = code.parse(Processor::new(Vendor::Amd, "gfx942"))?.kernels;
        Ok(kernels.iter().map(|it| (it.name.clone(), it.figures(None))).collect())
    }

    #[test]
    fn each_kernel_has_its_own_figures_and_all_the_instructions() {
        let figures = |registers, spill_bytes, wave_limit, occupancy: f64| Figures {
            registers,
            spill_bytes,
            wave_limit,
            occupancy: occupancy.into(),
            instructions: 6,
            loop_instructions: 2,
        };
        // The first has no bounds, so its LDS holds three blocks of 256 threads.
        let expected = [("a \"b\\", figures(70, 20, 7, 3.0)), ("k", figures(90, 12, 5, 4.0))];
        assert_eq!(kernels(CODE), Ok(expected.map(|(name, it)| (name.to_owned(), it)).to_vec()));
    }

    #[test]
    fn a_callee_that_is_not_there_is_elsewhere() {
        assert_eq!(kernels(&CODE.replace(".set f.", ".set g.")).unwrap_err(), DEFINED_ELSEWHERE);
    }

    #[test]
    fn assembly_that_is_cut_short_is_refused() {
        for end in 0..CODE.len() {
            assert!(kernels(&CODE[..end]).unwrap_err().contains("back end"), "{}", &CODE[..end]);
        }
    }
}

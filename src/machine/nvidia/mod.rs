//! Runs NVIDIA's tools, and makes one whole of the PTX and of what ptxas and nvdisasm made of it.

mod costs;
mod cubin;
mod guard;
mod nvdisasm;
mod ptx;
mod ptxas;
mod report;
mod sass;
mod tool;

use super::{CALLBACK, DEFINED_ELSEWHERE, Figures, KernelCode, MachineCode, ParsedCode};
use crate::gpu::{Footprint, Processor};
use ptx::{Ptx, PtxFunction};
use report::{Reported, Usage};
use sass::Listing;

pub use guard::ptx_limit;
#[cfg(feature = "program")]
pub use nvdisasm::can_list;
pub use nvdisasm::listings;
pub use ptxas::{Assembled, Ptxas, ptx_processor};

struct Outputs<'a> {
    ptx: Ptx<'a>,
    report: Vec<Reported<'a>>,
    listing: Listing<'a>,
}

fn unreported(name: &str) -> String {
    format!("ptxas reported no figures for {name}")
}

impl<'a> Outputs<'a> {
    /// The report and the listing vouch for each other: each must have the other's functions.
    fn read(code: &'a MachineCode, processor: &Processor) -> Result<Self, String> {
        let (ptx, report) = (Ptx::read(&code.assembly)?, report::entries(&code.ptxas));
        let divides_long =
            ptx.flow.blocks.iter().any(|it| it.mark.is_some_and(|it| it.divides_long));
        let listing = Listing::read(&code.nvdisasm, &processor.timing, divides_long)?;
        if report.is_empty() {
            return Err(unreported("any function"));
        }
        for &PtxFunction { name, .. } in &ptx.functions {
            let mut entries = report.iter().filter(|entry| entry.name == name);
            let is_apart = listing.sections.contains_key(name);
            if is_apart && entries.next().is_none() {
                return Err(unreported(name));
            }
            let is_raw = listing.sections.is_empty();
            if !is_apart && !is_raw && entries.any(|entry| !listing.has_copy(entry.kernel, name)) {
                return Err(sass::CUT_SHORT.to_owned());
            }
        }
        Ok(Self { ptx, report, listing })
    }

    /// Those of `function`, when `kernel` runs it.
    fn spill_bytes(&self, kernel: &str, function: &str) -> Result<u32, String> {
        let mut entries = self.report.iter().filter(|entry| entry.name == function);
        let entry = if self.listing.has_copy(kernel, function) {
            entries.find(|entry| entry.kernel == kernel)
        } else if function == kernel || self.listing.sections.contains_key(function) {
            entries.next()
        } else {
            // ptxas inlined it, or the driver supplies it.
            return Ok(0);
        };
        entry.map(|entry| entry.spill_bytes).ok_or_else(|| unreported(function))
    }

    /// What the kernel takes in the linked program. Before the link, ptxas reports only its own part.
    fn usage(&self, kernel: &str, reach: &[&PtxFunction]) -> Result<Usage, String> {
        let reported = self.report.iter().find(|entry| entry.name == kernel);
        let usage = reported.and_then(|entry| entry.usage);
        let usage = usage.or((kernel == CALLBACK).then(Usage::default));
        let mut usage = usage.ok_or_else(|| unreported(kernel))?;
        if self.listing.is_relocatable {
            if reach.iter().any(|function| function.needs_a_link()) {
                return Err(DEFINED_ELSEWHERE.to_owned());
            }
            for part in reach.iter().filter_map(|it| self.listing.sections.get(it.name)) {
                usage.registers = usage.registers.max(part.registers);
                usage.barriers = usage.barriers.max(part.barriers);
            }
            usage.shared_bytes = usage.shared_bytes.max(self.ptx.shared_bytes(reach));
        }
        Ok(usage)
    }

    fn kernel(
        &self,
        kernel: &PtxFunction<'a>,
        processor: &Processor,
    ) -> Result<KernelCode, String> {
        let reach = self.ptx.reach(kernel);
        let Usage { registers, barriers, shared_bytes } = self.usage(kernel.name, &reach)?;
        let (mut spill_bytes, mut tensor_columns) = (0u32, 0u32);
        for function in &reach {
            spill_bytes = spill_bytes.saturating_add(self.spill_bytes(kernel.name, function.name)?);
            tensor_columns = tensor_columns.saturating_add(function.tensor_columns());
        }
        let wave_limit = processor.wave_limit(registers);
        Ok(KernelCode {
            name: kernel.name.to_owned(),
            // A listing of raw code has no names, and one kernel.
            entry: self.listing.flow.find(kernel.name).unwrap_or(0),
            processor: *processor,
            figures: Figures { registers, spill_bytes, wave_limit, ..self.listing.counts },
            threads: kernel.threads(),
            fixed: Footprint { threads: 0, shared_bytes, barriers, tensor_columns },
        })
    }
}

pub fn parse<'a>(
    code: &'a MachineCode,
    processor: &'a Processor,
) -> Result<ParsedCode<'a>, String> {
    let outputs = Outputs::read(code, processor)?;
    let kernels = outputs.ptx.kernels().map(|it| outputs.kernel(it, processor));
    let kernels = kernels.collect::<Result<_, _>>()?;
    Ok(ParsedCode {
        kernels,
        flow: outputs.listing.flow,
        source: Some(outputs.ptx.flow),
        processor,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Vendor;

    fn kernel_report(name: &str, spill_bytes: u32, usage: &str) -> String {
        let properties = function_report(name, spill_bytes);
        format!(
            "info : Compiling entry function '{name}' for 'sm_90'\n{properties}info : Used {usage}\n"
        )
    }

    fn function_report(name: &str, spill_bytes: u32) -> String {
        format!(
            "info : Function properties for {name}\n 0 bytes stack frame, {spill_bytes} bytes spill stores\n"
        )
    }

    fn section(name: &str, code: &str) -> String {
        format!(
            "\t.section\t.text.{name},\"ax\"\n{name}:\n{code}/*0010*/ EXIT ;\n.L_x_0:\n/*0020*/ BRA `(.L_x_0);\n"
        )
    }

    fn kernels(code: &MachineCode) -> Result<Vec<(String, u32, u32, f64)>, String> {
        let kernels = code.parse(Processor::new(Vendor::Nvidia, "sm_90"))?.kernels;
        let shown = |kernel: KernelCode| {
            let it = kernel.figures(None);
            (kernel.name, it.registers, it.spill_bytes, it.occupancy.into())
        };
        Ok(kernels.into_iter().map(shown).collect())
    }

    #[test]
    fn occupancy_follows_the_bounds_and_the_shared_memory() {
        let occupancy = |bound: &str, usage: &str| {
            let code = MachineCode {
                assembly: format!(".visible .entry k()\n{bound}\n{{\n}}"),
                ptxas: kernel_report("k", 0, usage),
                nvdisasm: section("k", ""),
            };
            kernels(&code).unwrap()[0].3
        };
        assert_eq!(occupancy(".reqntid 32, 8, 1 // @k", "168 registers"), 2.0);
        assert_eq!(occupancy("", "168 registers"), 3.0);
        assert_eq!(occupancy(".maxntid 64", "32 registers, 49152 bytes smem"), 2.0);
    }

    /// `b` calls `f`, which has shared memory. `a` doesn't.
    const PTX: &str = ".func (.param .b32 r) f\n()\n;\n.visible .shared .align 4 .b8 tile[60000];\n\
        .weak .entry b()\n.maxntid 128\n{\ncall.uni (r), f, ();\n}\n\
        .func (.param .b32 r) f()\n{\nst.shared.b32 [tile+4], 1;\n}\n.entry a() // f\n{\n}\n";

    fn whole_program() -> MachineCode {
        let b = kernel_report("b", 4, "64 registers, used 1 barriers, 60000 bytes smem");
        MachineCode {
            assembly: PTX.to_owned(),
            ptxas: kernel_report("a", 0, "8 registers") + &b + &function_report("f", 16),
            nvdisasm: section("a", "") + &section("b", "$b$f:\n"),
        }
    }

    fn relocatable() -> MachineCode {
        let kernels = kernel_report("b", 4, "24 registers") + &kernel_report("a", 0, "8 registers");
        let sections =
            [section("a", ""), section("b", ""), section("f", "/*0000*/ MOV R61, RZ ;\n")];
        MachineCode {
            assembly: PTX.to_owned(),
            ptxas: kernels + &function_report("f", 16),
            nvdisasm: format!("\t.elftype\t@\"ET_REL\"\n{}", sections.concat()),
        }
    }

    #[test]
    fn a_kernel_pays_only_for_its_own_callees() {
        for code in [whole_program(), relocatable()] {
            let expected = vec![("a".to_owned(), 8, 0, 16.0), ("b".to_owned(), 64, 20, 3.0)];
            assert_eq!(kernels(&code), Ok(expected));
        }
    }

    #[test]
    fn only_a_callee_that_the_link_supplies_is_elsewhere() {
        let calling = |name| {
            let ptx = PTX.replace("st.shared", &format!("call.uni {name}, ();\nst.shared"));
            let assembly = format!(".extern .func {name}\n()\n;\n{ptx}");
            kernels(&MachineCode { assembly, ..relocatable() })
        };
        assert_eq!(calling("other").unwrap_err(), DEFINED_ELSEWHERE);
        assert!(calling("vprintf").is_ok());
    }

    #[test]
    fn output_that_is_cut_short_is_refused_with_the_name_of_its_tool() {
        for code in [whole_program(), relocatable()] {
            for end in 0..code.ptxas.len() {
                let cut = MachineCode { ptxas: code.ptxas[..end].to_owned(), ..code.clone() };
                assert!(kernels(&cut).unwrap_err().contains("ptxas"), "{}", cut.ptxas);
            }
            for end in 0..code.nvdisasm.rfind(')').unwrap() {
                let cut = MachineCode { nvdisasm: code.nvdisasm[..end].to_owned(), ..code.clone() };
                assert!(kernels(&cut).unwrap_err().contains("nvdisasm"), "{}", cut.nvdisasm);
            }
        }
    }
}

//! Names the blocks of a trial, for [the model of time](crate::machine::with_divisions).

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::context::AsContextRef;
use inkwell::llvm_sys::core::LLVMContextSetDiscardValueNames;
use inkwell::values::{BasicValueEnum, InstructionOpcode::*, InstructionValue};

use super::value::RawValue;
use super::{Mirror, write};
use crate::ir::{Body, Oracle, Trips};
use crate::machine::{LONG_BLOCK, MANY_TRIPS, NARROW_BLOCK, loop_block_name, with_divisions};

/// Both back ends give each of these a second, short way, for operands that fit in 32 bits.
fn long_divisions(instruction: InstructionValue) -> u32 {
    let divides = matches!(RawValue::from(instruction).opcode(), Some(UDiv | SDiv | URem | SRem));
    match divides.then(|| instruction.get_operand(1)?.value()).flatten() {
        Some(BasicValueEnum::IntValue(it)) if !it.is_const() => {
            u32::from(it.get_type().get_bit_width() == 64)
        }
        Some(BasicValueEnum::VectorValue(it)) if !it.is_const() => {
            let bits = it.get_type().get_element_type().into_int_type().get_bit_width();
            if bits == 64 { it.get_type().get_size() } else { 0 }
        }
        _ => 0,
    }
}

fn divisions_of(block: &BasicBlock) -> u32 {
    block.get_instructions().map(long_divisions).sum()
}

impl Mirror<'_> {
    /// A name for each block of a loop that states its trips. There are none if no trips are known.
    pub fn loop_names(&self) -> Vec<(usize, String)> {
        let blocks = self.body.cfg.blocks.iter().enumerate();
        let trips = blocks.filter_map(|(number, it)| Some((number, self.trips(it.innermost?))));
        let is_low = |most| most < MANY_TRIPS;
        let tells = |(_, it): (_, Trips)| it.exact.is_some() || it.most.is_some_and(is_low);
        match trips.clone().any(tells) {
            true => trips.map(|(number, trips)| (number, loop_block_name(number, trips))).collect(),
            false => Vec::new(),
        }
    }

    /// Whether the trial of the untouched function has any mark.
    #[cfg(feature = "program")]
    pub fn has_marks(&self) -> bool {
        !self.loop_names().is_empty() || self.originals.blocks.iter().any(|it| divisions_of(it) > 0)
    }

    /// Only for a child process: the host may want its own names, or none. All other blocks of the
    /// module lose theirs, so that the model reads the same whether or not the host keeps names.
    pub(super) fn apply_with_marks(&self, edited: &Body, loop_names: &[(usize, String)]) {
        unsafe { LLVMContextSetDiscardValueNames(self.function.context().as_ctx_ref(), 0) };
        let module = self.function.module();
        module.get_functions().flat_map(|it| it.get_basic_blocks()).for_each(|it| it.set_name(""));
        loop_names.iter().for_each(|(number, name)| self.originals.blocks[*number].set_name(name));
        if let Some(guard) = &edited.guard {
            self.originals.blocks[guard.place.block.index()].set_name(NARROW_BLOCK);
        }
        write::apply(self, edited);
        if let Some(threads) = edited.trial_threads {
            self.function.set_attribute("amdgpu-flat-work-group-size", &format!("1,{threads}"));
            // LLVM 21 has written down the waves that the largest block needs.
            if cfg!(llvm = "21") {
                let function = self.function.value;
                function.remove_string_attribute(AttributeLoc::Function, "amdgpu-waves-per-eu");
            }
        }

        let function = self.originals.blocks[0].get_parent().expect("it is in the function");
        let blocks = function.get_basic_blocks();
        if self.body.divides_only_hashes() {
            let unnamed =
                blocks.iter().filter(|it| !it.get_name().to_bytes().starts_with(b"gepsink."));
            unnamed.for_each(|it| it.set_name(LONG_BLOCK));
        } else if blocks.iter().any(|it| divisions_of(it) > 0) {
            for (number, block) in blocks.iter().enumerate() {
                let name = block.get_name().to_string_lossy();
                block.set_name(&with_divisions(&name, number, divisions_of(block)));
            }
        }
    }
}

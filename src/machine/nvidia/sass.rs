//! Reads the listing of `nvdisasm -hex`. That of raw code has only instructions and the labels of
//! branches.

use rustc_hash::FxHashMap;

use super::costs::{self, Control};
use super::guard::Predicates;
use crate::gpu::Timing;
use crate::machine::flow::{Flow, components};
use crate::machine::{Figures, number_after};

pub const CUT_SHORT: &str = "the output of nvdisasm is cut short";

/// ptxas allots so many registers beyond those that the code names.
const UNNAMED_REGISTERS: u32 = 2;

/// An instruction of 128 bits has its control from this bit of its second word.
const CONTROL_SHIFT: u32 = 41;
/// Before sm_70, one word has the control of the three instructions after it.
const CONTROL_BITS: u32 = 21;

#[derive(Default)]
pub struct Listing<'a> {
    pub flow: Flow<'a>,
    /// Only its instructions are filled in.
    pub counts: Figures,
    /// The code has yet to be linked.
    pub is_relocatable: bool,
    /// The functions that were compiled apart. Any other is copied into each kernel that calls it.
    pub sections: FxHashMap<&'a str, Section>,
    /// Its last function has its end.
    is_complete: bool,
}

/// What a function needs, less its callees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Section {
    /// From sm_90 on, nvdisasm's own listing of a cubin doesn't state them. Then they are counted, which
    /// misses any that only a wide operand covers.
    pub registers: u32,
    pub barriers: u32,
}

/// The word on a line that has nothing else.
fn lone_word(line: &str) -> Option<u64> {
    u64::from_str_radix(line.trim().strip_prefix("/* 0x")?.strip_suffix(" */")?, 16).ok()
}

/// The address and what follows it, if the line begins with one.
pub fn split_address(line: &str) -> Option<(u64, &str)> {
    let (address, rest) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    Some((u64::from_str_radix(address, 16).ok()?, rest))
}

/// Whether it is guarded, its opcode and its operands.
pub fn instruction(text: &str) -> Option<(bool, &str, &str)> {
    // Before sm_70, braces hold a pair that issues together, and the second has no semicolon.
    let text = text.rsplit_once(';').map_or(text, |(text, _)| text);
    let text = text.trim_matches([' ', '\t', '{', '}']);
    let unguarded = if text.starts_with('@') { text.split_once(' ')?.1.trim_start() } else { text };
    let (opcode, operands) = unguarded.split_once(' ').unwrap_or((unguarded, ""));
    let is_opcode = opcode.starts_with(|letter: char| letter.is_ascii_uppercase());
    is_opcode.then_some((text.starts_with('@'), opcode, operands))
}

/// One more than the highest register named.
fn registers_named(operands: &str) -> u32 {
    let words = operands
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_' && letter != '.');
    let named =
        words.filter_map(|word| word.strip_prefix('R')?.split('.').next()?.parse::<u8>().ok());
    named.max().map_or(0, |highest| u32::from(highest) + 1)
}

/// All the instructions, and those on a cycle. A branch whose targets are unknown is taken to go on.
fn count(flow: &Flow) -> Figures {
    let successors = |number: usize| {
        let block = &flow.blocks[number];
        let goes_on = block.is_indirect && number + 1 < flow.blocks.len();
        flow.successors(number).chain(goes_on.then_some(number + 1))
    };
    let mut counts = Figures::default();
    for (members, has_cycle) in components(flow.blocks.len(), successors) {
        let size: u32 = members.iter().map(|&block| flow.blocks[block].instructions).sum();
        counts.instructions += size;
        counts.loop_instructions += if has_cycle { size } else { 0 };
    }
    counts
}

impl<'a> Listing<'a> {
    pub fn read(text: &'a str, timing: &Timing, divides_long: bool) -> Result<Self, String> {
        let mut listing = Self::default();
        let lines: Vec<_> = text.lines().collect();
        let is_narrow = lines.iter().any(|line| line.trim_start().starts_with("/*0008*/"));
        // The label is that of the next instruction, if it has one.
        let (mut section, mut label, mut bundle) = (None, None, None);
        let mut predicates = Predicates::default();
        for (number, line) in lines.iter().enumerate() {
            if let Some((_, text)) = split_address(line) {
                let parts @ (is_guarded, opcode, operands) = instruction(text)
                    .ok_or_else(|| format!("cannot read this line of nvdisasm: {}", line.trim()))?;
                let own = || Some(lone_word(lines.get(number + 1)?)? >> CONTROL_SHIFT);
                let control =
                    if is_narrow { bundle } else { own() }.map_or(Control::PLAIN, Control);
                bundle = bundle.map(|rest| rest >> CONTROL_BITS);
                if !opcode.starts_with("NOP") && !opcode.contains("DEPBAR") {
                    if let Some(section) = section.and_then(|name| listing.sections.get_mut(name)) {
                        section.registers =
                            section.registers.max(registers_named(operands) + UNNAMED_REGISTERS);
                    }
                    // ptxas ends every function with a branch to itself, and pads it with NOPs.
                    let is_own = |label| operands.split(['(', ')']).nth(1) == Some(label);
                    let is_jump =
                        opcode.starts_with("BRA") && !is_guarded && !operands.contains(',');
                    listing.is_complete = label.take().is_some_and(|it| is_jump && is_own(it));
                    listing.flow.last().instructions += u32::from(!listing.is_complete);
                    if listing.is_complete {
                        continue;
                    }
                } else if opcode == "NOP" && listing.flow.last().events.is_empty() {
                    continue;
                }
                let condition =
                    text.trim_start().strip_prefix('@').and_then(|it| it.split(' ').next());
                listing.flow.last().jumps_to = predicates.see(condition, opcode, operands);
                costs::add(&mut listing.flow, parts, control, timing, divides_long);
            } else if let Some(word) = lone_word(line) {
                // The second of a pair has its own encoding on the next line.
                if number == 0 || !lines[number - 1].trim_end().ends_with('}') {
                    bundle = Some(word);
                }
            } else if let Some(name) =
                line.strip_suffix(':').filter(|it| !it.contains(char::is_whitespace))
            {
                label = Some(name);
                if name.starts_with('.') {
                    listing.flow.label(name)
                } else {
                    listing.flow.function(name)
                }
            } else {
                listing.read_directive(line, &mut section);
            }
        }
        let counts = count(&listing.flow);
        match counts.instructions {
            0 => Err("nvdisasm listed no instructions".to_owned()),
            _ if !listing.is_complete => Err(CUT_SHORT.to_owned()),
            _ => Ok(Self { counts, flow: listing.flow.finish(), ..listing }),
        }
    }

    fn read_directive(&mut self, line: &'a str, section: &mut Option<&'a str>) {
        let Some((directive, value)) = line.trim_start().split_once(['\t', ' ']) else { return };
        let stated = |label| number_after(&value.replace('"', " "), label).unwrap_or(0);
        match directive {
            ".elftype" => self.is_relocatable = value.contains("ET_REL"),
            ".section" => {
                let name = value.trim_start().strip_prefix(".text.");
                *section = name.and_then(|name| name.split(',').next());
                self.sections.extend(section.map(|name| (name, Section::default())));
                self.is_complete &= section.is_none();
            }
            ".sectioninfo" | ".sectionflags" => {
                if let Some(section) = section.and_then(|name| self.sections.get_mut(name)) {
                    section.registers = section.registers.max(stated("SHI_REGISTERS="));
                    section.barriers = section.barriers.max(stated("SHF_BARRIERS="));
                }
            }
            _ => {}
        }
    }

    /// Whether `kernel` has its own copy of `function`.
    pub fn has_copy(&self, kernel: &str, function: &str) -> bool {
        self.flow.find(&format!("${kernel}${function}")).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Processor, Vendor};

    const RAW: &str = "  /*0000*/  MOV R1, UR40 ;\n.L_x_0:\n  /*0010*/  LDS R6, [R2.X4+0x10] ;\n  /*0020*/  NOP ;\n\
        /*0030*/  @P0 BRA `(.L_x_0) ;\n  /*0040*/  EXIT ;\n.L_x_1:\n  /*0050*/  BRA `(.L_x_1);\n";

    /// The instructions, those in loops, and the registers that are named.
    fn read(code: &str) -> Result<(u32, u32, u32), String> {
        let text = format!(".section .text.k,\n{code}");
        let timing = &Processor::new(Vendor::Nvidia, "sm_90").timing;
        let Listing { counts, sections, .. } = Listing::read(&text, timing, false)?;
        Ok((
            counts.instructions,
            counts.loop_instructions,
            sections["k"].registers - UNNAMED_REGISTERS,
        ))
    }

    #[test]
    fn only_instructions_on_a_cycle_are_in_a_loop() {
        assert_eq!(read(RAW), Ok((4, 2, 7)));
    }

    #[test]
    fn both_of_a_pair_are_counted() {
        let pair = "/*0008*/ { IADD R0, R0, R1 ;\n/*0010*/ LDG.E R9, [R2] }\n";
        assert_eq!(read(&format!("{pair}{RAW}")), Ok((6, 2, 10)));
    }

    #[test]
    fn the_encoding_of_a_pairs_second_is_no_control() {
        let timing = &Processor::new(Vendor::Nvidia, "sm_50").timing;
        let plain = Control::PLAIN.0;
        let control = plain | (plain + 2) << CONTROL_BITS | (plain + 6) << (2 * CONTROL_BITS);
        let text = format!(
            "/* {control:#x} */\n/*0008*/ {{ IADD R0, R0, R1 ;\n/*0010*/ MOV R9, R2 }}\n/* 0x7ef */\n\
             /*0018*/ EXIT ;\n.L_x_1:\n/*0028*/ BRA `(.L_x_1);\n"
        );
        let flow = Listing::read(&text, timing, false).unwrap().flow;
        assert_eq!(flow.blocks[0].events, [crate::machine::flow::Event::Issue(1 + 3 + 7)]);
    }

    #[test]
    fn a_damaged_listing_is_refused() {
        let cuts = (0..RAW.rfind(')').unwrap()).map(|end| RAW[..end].to_owned());
        for text in cuts.chain(["usage: nvdisasm".to_owned(), RAW.replace("LDS", "???")]) {
            assert!(read(&text).unwrap_err().contains("nvdisasm"), "{text}");
        }
    }
}

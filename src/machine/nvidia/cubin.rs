//! Takes the code out of cubins, and gives a listing of their raw code what only a cubin knows: its
//! functions' names, and labels in place of addresses.

use std::collections::BTreeSet;
use std::fmt::Write;

use object::elf::FileHeader64;
use object::read::elf::{ElfFile, SectionHeader};
use object::{LittleEndian, Object, ObjectKind, ObjectSection, ObjectSymbol};
use object::{RelocationTarget, SectionKind, SymbolKind};

use super::sass::{instruction, split_address};

/// Their last operand is an address in the code.
const JUMPS: [&str; 4] = ["BRA", "BSSY", "CALL", "WARPSYNC.COLLECTIVE"];
/// Only a cubin's tables say where these go.
const INDIRECT: [&str; 2] = ["BRX", "JM"];

/// Before sm_90, a section's header has its registers and its barriers from these bits on.
const REGISTERS_SHIFT: u32 = 24;
const BARRIERS_SHIFT: u32 = 20;

/// An entry of `.nv.info` has a format, a kind and two bytes more. In this format they are a size.
const SIZED: u8 = 4;
/// `EIATTR_REGCOUNT`, as nvdisasm shows it. It holds a function's symbol, and its registers.
const REGISTER_COUNT: u8 = 0x2f;

fn stated_registers(mut info: &[u8], symbol: usize) -> Option<u32> {
    loop {
        let (&[format, kind, low, high], rest) = info.split_first_chunk()?;
        let size = if format == SIZED { u16::from_le_bytes([low, high]) } else { 0 };
        let value;
        (value, info) = rest.split_at_checked(size.into())?;
        if let (REGISTER_COUNT, &[function, count]) = (kind, value.as_chunks().0)
            && u32::from_le_bytes(function) as usize == symbol
        {
            return Some(u32::from_le_bytes(count));
        }
    }
}

/// One section of a cubin.
#[derive(Default)]
pub struct TextSection<'a> {
    pub bytes: &'a [u8],
    /// The directives that open its listing.
    heading: String,
    /// With their offsets.
    functions: Vec<(u64, &'a str)>,
    /// The offset of each instruction that a link completes, and the symbol for it.
    relocations: Vec<(u64, &'a str)>,
}

fn name_at<'a>(names: &[(u64, &'a str)], offset: u64) -> Option<&'a str> {
    names.iter().find(|it| it.0 == offset).map(|it| it.1)
}

impl<'a> TextSection<'a> {
    pub fn read(cubin: &'a [u8]) -> Option<Vec<Self>> {
        let file = ElfFile::<FileHeader64<LittleEndian>>::parse(cubin).ok()?;
        let kind = if file.kind() == ObjectKind::Relocatable { "ET_REL" } else { "ET_EXEC" };
        let info = file.section_by_name(".nv.info").and_then(|it| it.data().ok()).unwrap_or(&[]);
        let sections = file.sections().filter(|it| it.kind() == SectionKind::Text).map(|section| {
            let functions = || file.symbols().filter(|symbol| {
                symbol.kind() == SymbolKind::Text && symbol.section_index() == Some(section.index())
            });
            let relocations = section.relocations().filter_map(|(offset, it)| match it.target() {
                RelocationTarget::Symbol(index) => Some((offset, file.symbol_by_index(index).ok()?.name().ok()?)),
                _ => None,
            });
            let (name, header) = (section.name().ok()?, section.elf_section_header());
            let stated = functions().filter_map(|it| stated_registers(info, it.index().0));
            let registers = stated.fold(header.sh_info(LittleEndian) >> REGISTERS_SHIFT, u32::max);
            let barriers = header.sh_flags(LittleEndian) >> BARRIERS_SHIFT & 31;
            Some(Self {
                bytes: section.data().ok()?,
                heading: format!(
                    ".elftype {kind}\n.section {name},\n.sectioninfo SHI_REGISTERS={registers} SHF_BARRIERS={barriers}\n"
                ),
                functions: functions().map(|it| Some((it.address(), it.name().ok()?))).collect::<Option<_>>()?,
                relocations: relocations.collect(),
            })
        });
        sections.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    /// `lines` are its own, and `start` is their first address.
    fn listing(&self, lines: &[&str], start: u64) -> Option<String> {
        let opcodes = lines.iter().filter_map(|line| Some(instruction(split_address(line)?.1)?.1));
        if lines.is_empty() || { opcodes }
            .any(|it| INDIRECT.iter().any(|name| it.starts_with(name)))
        {
            return None;
        }
        let targets: BTreeSet<_> = lines.iter().filter_map(|line| Some(jump(line)?.1)).collect();
        let mut text = self.heading.clone();
        for line in lines {
            if let Some(address) = address(line) {
                match name_at(&self.functions, address - start) {
                    Some(name) => writeln!(text, "{name}:\n.L_x_{address:x}:").ok()?,
                    None if targets.contains(&address) => {
                        writeln!(text, ".L_x_{address:x}:").ok()?
                    }
                    None => {}
                }
            }
            match jump(line) {
                Some((before, to, after)) => {
                    let callee = if before.contains("CALL.ABS") {
                        Some(name_at(&self.relocations, address(line)? - start)?)
                    } else {
                        name_at(&self.functions, to.checked_sub(start)?)
                            .filter(|_| before.contains("CALL"))
                    };
                    let label = callee.map_or_else(|| format!(".L_x_{to:x}"), str::to_owned);
                    writeln!(text, "{before}`({label}) ;{after}").ok()?
                }
                None => writeln!(text, "{line}").ok()?,
            }
        }
        Some(text)
    }
}

fn address(line: &str) -> Option<u64> {
    Some(split_address(line)?.0)
}

/// The text before the address that an instruction goes to, the address, and the rest of the line.
fn jump(line: &str) -> Option<(&str, u64, &str)> {
    let (_, opcode, _) = instruction(split_address(line)?.1)?;
    JUMPS.iter().find(|name| opcode.starts_with(*name))?;
    let (text, after) = line.split_once(';')?;
    let (before, digits) = text.trim_end().rsplit_once("0x")?;
    Some((before, u64::from_str_radix(digits, 16).ok()?, after))
}

/// For each of the codes that were listed together, its listing, if this is enough to make one.
pub fn cut_apart(listing: &str, codes: &[&TextSection]) -> Vec<Option<String>> {
    let lines: Vec<_> = listing.lines().collect();
    let (mut rest, mut start) = (&lines[..], 0);
    let cut = |code: &&TextSection| {
        let end = start + code.bytes.len() as u64;
        let count = rest.iter().position(|line| address(line).is_some_and(|at| at >= end));
        let own;
        (own, rest) = rest.split_at(count.unwrap_or(rest.len()));
        code.listing(own, std::mem::replace(&mut start, end))
    };
    codes.iter().map(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(functions: Vec<(u64, &str)>) -> TextSection<'_> {
        TextSection { bytes: &[0; 32], functions, ..TextSection::default() }
    }

    #[test]
    fn each_part_gets_its_own_labels_and_names() {
        let listing = "/*0000*/ BRX R2 ;\n/*0010*/ EXIT ;\n\
                       /*0020*/ CALL.REL.NOINC 0x30 ; /* 0x1 */\n/*0030*/ @P0 BRA !P1, 0x20 ;\n";
        let parts = cut_apart(listing, &[&code(vec![(0, "k")]), &code(vec![(0, "k"), (16, "f")])]);
        let second = "k:\n.L_x_20:\n\
                      /*0020*/ CALL.REL.NOINC `(f) ; /* 0x1 */\nf:\n.L_x_30:\n\
                      /*0030*/ @P0 BRA !P1, `(.L_x_20) ;\n";
        assert_eq!(parts, [None, Some(second.to_owned())]);
    }
}

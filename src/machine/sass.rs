//! Reads nvdisasm's listing. That of raw code has only instructions and the labels of branches.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::number_after;

pub const CUT_SHORT: &str = "the output of nvdisasm is cut short";

/// ptxas allots so many registers beyond those that the code names.
const UNNAMED_REGISTERS: u32 = 2;

#[derive(Debug, Default)]
pub struct Listing<'a> {
    pub instructions: u32,
    /// Those on a cycle of the control-flow graph.
    pub loop_instructions: u32,
    /// One more than the highest register named.
    pub registers: u32,
    /// The code has yet to be linked.
    pub is_relocatable: bool,
    /// The functions that were compiled apart. Any other is copied into each kernel that calls it.
    pub sections: FxHashMap<&'a str, Section>,
    /// The block that each begins.
    labels: FxHashMap<&'a str, usize>,
}

/// What a function needs, less its callees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Section {
    /// From sm_90 on, the listing doesn't state them. Then they are counted, which misses any that
    /// only a wide operand covers.
    pub registers: u32,
    pub barriers: u32,
}

#[derive(Default)]
struct Block<'a> {
    size: u32,
    targets: Vec<&'a str>,
    /// Control never goes on to the next block.
    stops: bool,
}

/// What follows the address, if the line begins with one.
pub fn after_address(line: &str) -> Option<&str> {
    let (address, rest) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    u64::from_str_radix(address, 16).ok().map(|_| rest)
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

impl<'a> Listing<'a> {
    pub fn read(text: &'a str) -> Result<Self, String> {
        let mut listing = Self::default();
        let mut blocks = vec![Block::default()];
        let mut section = None;
        let mut is_complete = false;
        for line in text.lines() {
            let Some(text) = after_address(line) else {
                if let Some(label) =
                    line.strip_suffix(':').filter(|label| !label.contains(char::is_whitespace))
                {
                    listing.labels.insert(label, blocks.len());
                    blocks.push(Block::default());
                }
                let before = section;
                listing.read_directive(line, &mut section);
                is_complete &= section == before || section.is_none();
                continue;
            };
            let (is_guarded, opcode, operands) = instruction(text)
                .ok_or_else(|| format!("cannot read this line of nvdisasm: {}", line.trim()))?;
            if opcode.starts_with("NOP") || opcode.contains("DEPBAR") {
                continue;
            }
            let words = || {
                operands.split(|letter: char| {
                    !letter.is_ascii_alphanumeric() && letter != '_' && letter != '.'
                })
            };
            let named = words()
                .filter_map(|word| word.strip_prefix('R')?.split('.').next()?.parse::<u8>().ok());
            let registers = named.max().map_or(0, |highest| u32::from(highest) + 1);
            listing.registers = listing.registers.max(registers);
            if let Some(section) = section.and_then(|name| listing.sections.get_mut(name)) {
                section.registers = section.registers.max(registers + UNNAMED_REGISTERS);
            }

            is_complete = false;
            let number = blocks.len() - 1;
            let block = &mut blocks[number];
            block.size += 1;
            let may_go_on = match opcode.split('.').next() {
                Some("BRX" | "CALL") => true,
                Some("BRA") => operands.contains(','),
                Some("EXIT" | "RET") => false,
                _ => continue,
            };
            block.stops = !is_guarded && !may_go_on;
            block.targets = words().filter(|word| word.starts_with(".L_x_")).collect();
            // ptxas ends every function with a branch to itself.
            if block.size == 1
                && block.stops
                && block.targets.iter().any(|target| listing.labels.get(target) == Some(&number))
            {
                block.size = 0;
                is_complete = true;
            }
            blocks.push(Block::default());
        }
        listing.count(&blocks);
        match listing.instructions {
            0 => Err("nvdisasm listed no instructions".to_owned()),
            _ if !is_complete => Err(CUT_SHORT.to_owned()),
            _ => Ok(listing),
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

    fn count(&mut self, blocks: &[Block]) {
        let mut graph = DiGraph::<u32, ()>::new();
        blocks.iter().for_each(|block| _ = graph.add_node(block.size));
        for (number, block) in blocks.iter().enumerate() {
            let next = (!block.stops && number + 1 < blocks.len()).then_some(number + 1);
            for to in block
                .targets
                .iter()
                .filter_map(|target| self.labels.get(target).copied())
                .chain(next)
            {
                graph.add_edge(NodeIndex::new(number), NodeIndex::new(to), ());
            }
        }
        for component in kosaraju_scc(&graph) {
            let size: u32 = component.iter().map(|&block| graph[block]).sum();
            self.instructions += size;
            if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
                self.loop_instructions += size;
            }
        }
    }

    /// Whether `kernel` has its own copy of `function`.
    pub fn has_copy(&self, kernel: &str, function: &str) -> bool {
        self.labels.contains_key(format!("${kernel}${function}").as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RAW: &str = "  /*0000*/  MOV R1, UR40 ;\n.L_x_0:\n  /*0010*/  LDS R6, [R2.X4+0x10] ;\n  /*0020*/  NOP ;\n\
        /*0030*/  @P0 BRA `(.L_x_0) ;\n  /*0040*/  EXIT ;\n.L_x_1:\n  /*0050*/  BRA `(.L_x_1);\n";

    #[test]
    fn only_instructions_on_a_cycle_are_in_a_loop() {
        let listing = Listing::read(RAW).unwrap();
        assert_eq!((listing.instructions, listing.loop_instructions, listing.registers), (4, 2, 7));
    }

    #[test]
    fn both_of_a_pair_are_counted() {
        let pair = "/*0008*/ { IADD R0, R0, R1 ;\n/*0010*/ LDG.E R9, [R2] }\n";
        let text = format!("{pair}{RAW}");
        let listing = Listing::read(&text).unwrap();
        assert_eq!((listing.instructions, listing.registers), (6, 10));
    }

    #[test]
    fn a_damaged_listing_is_refused() {
        let cuts = (0..RAW.rfind(')').unwrap()).map(|end| RAW[..end].to_owned());
        for text in cuts.chain(["usage: nvdisasm".to_owned(), RAW.replace("LDS", "???")]) {
            assert!(Listing::read(&text).unwrap_err().contains("nvdisasm"), "{text}");
        }
    }
}

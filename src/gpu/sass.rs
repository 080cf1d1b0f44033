//! Counts the instructions in nvdisasm's listing.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: u32,
    /// Those on a cycle of the control-flow graph.
    pub loop_instructions: u32,
    /// One more than the highest register named.
    pub registers: u32,
}

#[derive(Default)]
struct Block<'a> {
    size: u32,
    targets: Vec<&'a str>,
    /// Control never goes on to the next block.
    stops: bool,
}

/// Whether it is guarded, its opcode and its operands.
fn instruction(line: &str) -> Option<(bool, &str, &str)> {
    let (address, rest) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    u64::from_str_radix(address, 16).ok()?;
    let text = rest.rsplit_once(';')?.0.trim();
    let unguarded = if text.starts_with('@') { text.split_once(' ')?.1.trim_start() } else { text };
    let (opcode, operands) = unguarded.split_once(' ').unwrap_or((unguarded, ""));
    Some((text.starts_with('@'), opcode, operands))
}

pub fn count(listing: &str) -> Counts {
    let mut counts = Counts::default();
    let mut blocks = vec![Block::default()];
    let mut labels = FxHashMap::default();
    for line in listing.lines() {
        if let Some(label) =
            line.strip_suffix(':').filter(|label| !label.contains(char::is_whitespace))
        {
            labels.insert(label, blocks.len());
            blocks.push(Block::default());
        }
        let Some((is_guarded, opcode, operands)) = instruction(line) else { continue };
        if opcode.starts_with("NOP") || opcode.contains("DEPBAR") {
            continue;
        }
        let words = || {
            operands.split(|letter: char| {
                !letter.is_ascii_alphanumeric() && letter != '_' && letter != '.'
            })
        };
        let registers = words()
            .filter_map(|word| word.strip_prefix('R')?.split('.').next()?.parse::<u32>().ok());
        counts.registers = registers.map(|number| number + 1).fold(counts.registers, u32::max);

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
            && block.targets.iter().any(|target| labels.get(target) == Some(&number))
        {
            block.size = 0;
        }
        blocks.push(Block::default());
    }

    let mut graph = DiGraph::<u32, ()>::new();
    blocks.iter().for_each(|block| _ = graph.add_node(block.size));
    for (number, block) in blocks.iter().enumerate() {
        let next = (!block.stops && number + 1 < blocks.len()).then_some(number + 1);
        for to in block.targets.iter().filter_map(|target| labels.get(target).copied()).chain(next)
        {
            graph.add_edge(NodeIndex::new(number), NodeIndex::new(to), ());
        }
    }
    for component in kosaraju_scc(&graph) {
        let size: u32 = component.iter().map(|&block| graph[block]).sum();
        counts.instructions += size;
        if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
            counts.loop_instructions += size;
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_instructions_on_a_cycle_are_in_a_loop() {
        let listing = "k:\n  /*0000*/  MOV R1, UR40 ;\n.L_x_0:\n  /*0010*/  LDS R6, [R2.X4+0x10] ;\n  /*0020*/  NOP ;\n\
            /*0030*/  @P0 BRA `(.L_x_0) ;\n  /*0040*/  EXIT ;\n.L_x_1:\n  /*0050*/  BRA `(.L_x_1);\n";
        assert_eq!(count(listing), Counts { instructions: 4, loop_instructions: 2, registers: 7 });
    }
}

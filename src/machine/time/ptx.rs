//! Reads the loops of PTX, with their trips and payloads, for those of the SASS to be matched with.

use super::code::{Code, Work};
use crate::machine::ptx::opening;

/// How many words of four bytes an access moves for each lane.
fn words_moved(opcode: &str) -> f64 {
    let factor = |suffix: &str| match suffix.split_at_checked(1)? {
        ("v" | "x", count) => count.parse().ok(),
        ("b" | "u" | "s" | "f", bits) if !opcode.contains("matrix") => {
            bits.parse::<f64>().ok().map(|bits| bits / 32.0)
        }
        _ => None,
    };
    opcode.split('.').skip(1).filter_map(factor).product()
}

fn payload(opcode: &str, operands: &str) -> Option<(Work, f64)> {
    let has = |suffix| opcode.split(['.', ':']).any(|each| each == suffix);
    match opcode.split('.').next()? {
        _ if has("param") || has("local") || has("const") => None,
        "ld" | "ldmatrix" if has("shared") => Some((Work::SharedLoad, words_moved(opcode))),
        "ld" => Some((Work::GlobalLoad, words_moved(opcode))),
        "st" | "stmatrix" => Some((Work::Store, words_moved(opcode))),
        "cp" if has("ca") || has("cg") => {
            let bytes = operands.split(',').nth(2)?.trim();
            Some((Work::GlobalLoad, if bytes == "0x10" { 4.0 } else { size(bytes)? / 4.0 }))
        }
        "mul" if !opcode.contains(".f") => None,
        "fma" | "mul" | "dp4a" | "dp2a" | "mma" => Some((Work::Product, 1.0)),
        "wgmma" if has("mma_async") => Some((Work::Product, 1.0)),
        _ => None,
    }
}

fn size(text: &str) -> Option<f64> {
    text.trim_start_matches("0x").parse().ok()
}

/// The code, and the first block of each function. It has no costs.
pub fn read(ptx: &str) -> (Code<'_>, Vec<usize>) {
    let (mut code, mut entries) = (Code::new(), Vec::new());
    for line in ptx.lines() {
        if opening(line).is_some() {
            code.function(line);
            entries.push(code.blocks.len() - 1);
        } else if line.starts_with("$L__BB") || line.starts_with("// %bb.") {
            code.marked_label(line);
            continue;
        }
        for statement in line.split("//").next().unwrap_or("").split(';') {
            let text = statement.trim_matches([' ', '\t', '{']);
            let is_guarded = text.starts_with('@');
            let mut parts = text.splitn(2 + usize::from(is_guarded), char::is_whitespace);
            let Some(opcode) = parts.nth(is_guarded.into()).filter(|it| !it.is_empty()) else {
                continue;
            };
            let operands = parts.next().unwrap_or("").trim();
            code.last().issue(1);
            match opcode {
                ".pragma" => code.last().is_rolled |= operands == "\"nounroll\"",
                "bra" | "bra.uni" if operands.starts_with("$L__BB") => {
                    code.branch([operands], is_guarded)
                }
                "brx.idx" | "brx.idx.uni" => {
                    code.last().is_indirect = true;
                    code.branch([], is_guarded)
                }
                "ret" | "exit" if !is_guarded => code.branch([], false),
                _ => {
                    if let Some((work, amount)) = payload(opcode, operands) {
                        code.last().payload.add(work, amount);
                    }
                }
            }
        }
    }
    (code.finish(), entries)
}

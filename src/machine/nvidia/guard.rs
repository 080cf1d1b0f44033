//! Finds a guard's branch in the SASS, which has no names.
//!
//! On NVPTX a guard compares with a limit that is a little below its power of two, and that other code
//! has no reason to use. The predicate of that compare is followed to the branch. If ptxas has made
//! something else of it, both versions count, and the plan looks worse than it is.

use rustc_hash::FxHashMap;

use crate::machine::marks::Version;

const SHORT_BY: u32 = 0x5a;

/// A union of bits from here on fails the guard.
pub fn ptx_limit(bits: u32) -> u32 {
    (1 << bits) - SHORT_BY
}

/// A compare may also have the largest number that passes.
fn is_limit(operand: &str) -> bool {
    let number = operand.strip_prefix("0x").and_then(|it| u64::from_str_radix(it, 16).ok());
    let is_short_by =
        |by| number.is_some_and(|it| it >> 20 > 0 && (it + u64::from(by)).is_power_of_two());
    is_short_by(SHORT_BY) || is_short_by(SHORT_BY + 1)
}

/// For each predicate that rests on the test: its truth where the guard fails.
#[derive(Default)]
pub struct Predicates<'a>(FxHashMap<&'a str, bool>);

impl<'a> Predicates<'a> {
    fn get(&self, operand: &str) -> Option<bool> {
        let name = operand.trim_start_matches('!');
        self.0.get(name).map(|&truth| truth == (name == operand))
    }

    /// Takes in each instruction in turn. For the guard's branch, it gives the version that that jumps to.
    pub fn see(
        &mut self,
        condition: Option<&str>,
        opcode: &str,
        operands: &'a str,
    ) -> Option<Version> {
        if self.0.is_empty() && !opcode.contains("ISETP") {
            return None;
        }
        let operands: Vec<_> = operands.split(',').map(str::trim).collect();
        let verb = opcode.split('.').next().unwrap_or(opcode);
        let read = || operands.iter().skip(1).find_map(|it| self.get(it));
        let truth = match verb {
            "BRA" => {
                let truth = self.get(condition.unwrap_or(operands[0]))?;
                self.0.clear();
                return Some(if truth { Version::General } else { Version::Narrow });
            }
            "ISETP" | "UISETP" if operands.iter().any(|it| is_limit(it)) => {
                Some(opcode.contains(".G"))
            }
            "ISETP" | "UISETP" | "VOTE" | "VOTEU" => read(),
            "PLOP3" | "UPLOP3" => self.through_table(&operands),
            _ => None,
        };
        // A vote may first name a register for its lanes.
        let written =
            operands.iter().take(2).find(|it| it.trim_start_matches('U').starts_with('P'))?;
        match truth {
            Some(truth) => self.0.insert(written, truth),
            None => self.0.remove(written),
        };
        None
    }

    /// The table has a bit for each truth of three inputs, the first of which counts most.
    fn through_table(&self, operands: &[&str]) -> Option<bool> {
        let table = u8::from_str_radix(operands.get(5)?.strip_prefix("0x")?, 16).ok()?;
        let mut inputs = operands[2..5].iter().zip([0xf0, 0xcc, 0xaa]);
        let (truth, rows) = inputs.find_map(|(it, rows)| Some((self.get(it)?, rows)))?;
        Some(truth == ((table & rows).count_ones() > (table & !rows).count_ones()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(code: &str) -> Option<Version> {
        let mut predicates = Predicates::default();
        code.split(" | ").find_map(|line| {
            let condition = line.strip_prefix('@').and_then(|it| it.split(' ').next());
            let (_, opcode, operands) = super::super::sass::instruction(line).unwrap();
            predicates.see(condition, opcode, operands)
        })
    }

    #[test]
    fn the_test_is_followed_to_its_branch() {
        use Version::*;
        let large = "ISETP.GT.U32.AND P0, PT, R1, 0x3fffffa5, PT";
        let uniform = "UISETP.LT.U32.AND UP0, UPT, UR4, 0x3ffffa6, UPT";
        for (code, version) in [
            (format!("{large} | @P0 BRA `(.L_x_0)"), Some(General)),
            (
                format!(
                    "{large} | ISETP.GT.U32.AND.EX P1, PT, R2, RZ, PT, P0 | @!P1 BRA `(.L_x_0)"
                ),
                Some(Narrow),
            ),
            (
                format!("{large} | VOTE.ANY R1, PT, PT | VOTE.ANY P2, !P0 | @P2 BRA `(.L_x_0)"),
                Some(Narrow),
            ),
            (
                format!("{uniform} | PLOP3.LUT P0, PT, PT, PT, UP0, 0x80, 0x0 | @P0 BRA `(.L_x_0)"),
                Some(Narrow),
            ),
            (
                format!("{uniform} | PLOP3.LUT P0, PT, PT, PT, UP0, 0x40, 0x0 | @P0 BRA `(.L_x_0)"),
                Some(General),
            ),
            (format!("{uniform} | BRA.U !UP0, `(.L_x_0)"), Some(General)),
            (format!("{large} | @P1 BRA `(.L_x_0)"), None),
            (format!("{large} | FSETP.GT.AND P0, PT, R1, R2, PT | @P0 BRA `(.L_x_0)"), None),
            (format!("{} | @P0 BRA `(.L_x_0)", large.replace("a5", "ff")), None),
        ] {
            assert_eq!(target(&code), version, "{code}");
        }
    }
}

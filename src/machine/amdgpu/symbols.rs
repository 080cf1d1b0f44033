//! Evaluates the expressions that LLVM 20 and later print for an AMDGPU figure that depends on a
//! function which comes later.

use rustc_hash::FxHashMap;

use crate::gpu::Processor;
use crate::machine::DEFINED_ELSEWHERE;

/// The most registers that an instruction can name, of either kind.
const ONE_FILE: u32 = 256;
/// Accumulators that share a file start at a multiple of this.
const ACCUMULATOR_ALIGNMENT: u32 = 4;

#[derive(Clone, Copy)]
enum Symbol<'a> {
    Expression(&'a str),
    BeingEvaluated,
    Value(u32),
}

/// What the `.set` lines define.
pub struct Symbols<'a> {
    symbols: FxHashMap<&'a str, Symbol<'a>>,
    has_one_file: bool,
}

/// Splits off a name or a number, with its quotes if it has any.
pub fn split_name(text: &str) -> (&str, &str) {
    let end = if text.starts_with('"') {
        let mut is_escaped = true;
        let is_last = |letter| {
            let is_last = letter == '"' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            is_last
        };
        text.find(is_last).map(|at| at + 1)
    } else {
        text.find([',', '(', ')', '+', ' '])
    };
    text.split_at(end.unwrap_or(text.len()))
}

/// A name as the IR has it.
pub fn unquoted(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let parts = quoted.split(r"\\").map(|part| part.replace("\\\"", "\"").replace(r"\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

impl<'a> Symbols<'a> {
    /// Each of `sets` is what follows a `.set`.
    pub fn new(sets: &[&'a str], processor: &Processor) -> Self {
        let definitions = sets.iter().filter_map(|set| {
            let (name, rest) = split_name(set);
            Some((name, Symbol::Expression(rest.strip_prefix(", ")?)))
        });
        let mut symbols: FxHashMap<_, _> = definitions.collect();
        // For a callee that it can't see, LLVM takes the most that any function in the module needs,
        // and the final module has other functions.
        let calls_unseen = symbols.iter().any(|(name, symbol)| {
            name.trim_end_matches('"').ends_with(".has_indirect_call")
                && matches!(symbol, Symbol::Expression(text) if *text == "1" || text.starts_with("or(1,"))
        });
        symbols.retain(|name, _| !(calls_unseen && name.starts_with("amdgpu.max_num_")));
        Self { symbols, has_one_file: processor.wave_registers > ONE_FILE }
    }

    pub fn evaluate(&mut self, expression: &str) -> Result<u32, String> {
        let mut rest = expression.trim();
        match self.sum(&mut rest)? {
            Some(value) if rest.is_empty() => Ok(value),
            _ => Err(format!("cannot read this figure in the back end's assembly: {expression}")),
        }
    }

    /// Reads from the front of `text`. None if that is no expression.
    fn sum(&mut self, text: &mut &str) -> Result<Option<u32>, String> {
        let mut sum = self.term(text)?;
        while skip(text, "+") {
            sum = sum.zip(self.term(text)?).and_then(|(sum, term)| sum.checked_add(term));
        }
        Ok(sum)
    }

    fn term(&mut self, text: &mut &str) -> Result<Option<u32>, String> {
        let name;
        (name, *text) = split_name(text);
        if !skip(text, "(") {
            return self.value(name);
        }
        let mut arguments = vec![self.sum(text)?];
        while skip(text, ", ") {
            arguments.push(self.sum(text)?);
        }
        let arguments: Option<Vec<_>> = arguments.into_iter().collect();
        Ok(arguments.filter(|_| skip(text, ")")).and_then(|all| match (name, &all[..]) {
            ("", &[only]) => Some(only),
            ("max", _) => all.iter().copied().max(),
            ("totalnumvgprs", &[accumulators, vectors])
                if self.has_one_file && accumulators > 0 =>
            {
                vectors.checked_next_multiple_of(ACCUMULATOR_ALIGNMENT)?.checked_add(accumulators)
            }
            ("totalnumvgprs", &[accumulators, vectors]) => Some(accumulators.max(vectors)),
            _ => None,
        }))
    }

    fn value(&mut self, name: &str) -> Result<Option<u32>, String> {
        let Some((&name, &symbol)) = self.symbols.get_key_value(name) else {
            // Each symbol is a function's name, a dot and a resource.
            return if name.contains('.') {
                Err(DEFINED_ELSEWHERE.to_owned())
            } else {
                Ok(name.parse().ok())
            };
        };
        match symbol {
            Symbol::Value(value) => Ok(Some(value)),
            Symbol::BeingEvaluated => Ok(None),
            Symbol::Expression(expression) => {
                self.symbols.insert(name, Symbol::BeingEvaluated);
                let value = self.evaluate(expression)?;
                self.symbols.insert(name, Symbol::Value(value));
                Ok(Some(value))
            }
        }
    }
}

fn skip(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Vendor;

    const SETS: &str = "\t.set f.num_vgpr, max(41, \".Lg, \\\"(.num_vgpr\")\n\t.set f.num_agpr, 3\n\
        \t.set \".Lg, \\\"(.num_vgpr\", max(9, amdgpu.max_num_vgpr)\n\t.set f.has_indirect_call, 0\n\
        \t.set amdgpu.max_num_vgpr, 50\n\t.set h.num_vgpr, 1+h.num_vgpr\n";

    fn evaluate(sets: &str, processor: &str, expression: &str) -> Result<u32, String> {
        let sets: Vec<_> = sets.split("\t.set ").map(str::trim_end).collect();
        Symbols::new(&sets, Processor::new(Vendor::Amd, processor)).evaluate(expression)
    }

    #[test]
    fn symbols_are_followed() {
        assert_eq!(evaluate(SETS, "gfx942", "16+(max(f.num_agpr, 2))"), Ok(19));
        let total = "totalnumvgprs(f.num_agpr, f.num_vgpr)";
        assert_eq!(evaluate(SETS, "gfx942", total), Ok(55));
        assert_eq!(evaluate(SETS, "gfx908", total), Ok(50));
    }

    #[test]
    fn only_an_unseen_callee_is_said_to_be_elsewhere() {
        let elsewhere = Err(DEFINED_ELSEWHERE.to_owned());
        assert_eq!(
            evaluate(&SETS.replace("call, 0", "call, 1"), "gfx942", "f.num_vgpr"),
            elsewhere
        );
        assert_eq!(evaluate(SETS, "gfx942", "unseen.num_vgpr"), elsewhere);
        for damaged in ["", "many", "max(1", "1 2", "least(1)", "h.num_vgpr"] {
            assert!(evaluate(SETS, "gfx942", damaged).unwrap_err().contains("back end"));
        }
    }
}

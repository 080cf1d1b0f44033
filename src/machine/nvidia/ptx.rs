//! Reads from PTX what ptxas doesn't report: kernels, their bounds and what they refer to, and the
//! trips and payloads of loops, for those of the SASS to be matched with.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::CALLBACK;
use crate::machine::flow::{Flow, Work};

const CUT_SHORT: &str = "the back end's PTX is cut short";
const LINKAGES: &[&str] = &[".visible ", ".weak ", ".extern ", ".common "];
/// The driver supplies these, and they add nothing to a kernel's figures.
const SYSTEM_CALLS: &[&str] = &["vprintf", "malloc", "free", "__assertfail"];

/// The lines hold no comments.
pub struct PtxFunction<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    header: Vec<&'a str>,
    /// Empty for a declaration.
    body: Vec<&'a str>,
}

pub struct Ptx<'a> {
    /// Each is here once, as its definition if it has one.
    pub functions: Vec<PtxFunction<'a>>,
    /// The name, alignment and size of each static variable in shared memory.
    shared: Vec<(&'a str, u32, u32)>,
    /// It has no costs.
    pub flow: Flow<'a>,
}

fn without_linkage(line: &str) -> &str {
    LINKAGES.iter().find_map(|linkage| line.strip_prefix(linkage)).unwrap_or(line)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|letter: char| letter.is_whitespace() || ",;()[]{}+".contains(letter));
    words.filter(|word| !word.is_empty())
}

/// Whether the function that this line opens is a kernel, and its name.
fn opening(line: &str) -> Option<(bool, &str)> {
    let (kind, mut rest) = without_linkage(line).split_once(' ')?;
    if kind != ".entry" && kind != ".func" {
        return None;
    }
    // Attributes and the result stand before the name.
    while rest.trim_start().starts_with(['(', '.', ')']) {
        rest = rest.split_once(')')?.1;
    }
    let name = words(rest).next()?;
    Some((kind == ".entry" || name == CALLBACK, name))
}

/// As in `.shared .align 4 .b8 tile[400];`.
fn shared_variable(line: &str) -> Option<(&str, u32, u32)> {
    let mut words = words(without_linkage(line.trim_start()).strip_prefix(".shared .align ")?);
    let (alignment, kind, name) = (words.next()?.parse().ok()?, words.next()?, words.next()?);
    let bits: u32 = kind.get(2..)?.parse().ok()?;
    let count = if line.contains('[') { words.next()?.parse().ok()? } else { 1 };
    Some((name, alignment, (bits / 8).checked_mul(count)?))
}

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
            Some((
                Work::GlobalLoad,
                if bytes == "0x10" {
                    4.0
                } else {
                    bytes.trim_start_matches("0x").parse::<f64>().ok()? / 4.0
                },
            ))
        }
        "mul" if !opcode.contains(".f") => None,
        "fma" | "mul" | "dp4a" | "dp2a" | "mma" => Some((Work::Product, 1.0)),
        "wgmma" if has("mma_async") => Some((Work::Product, 1.0)),
        _ => None,
    }
}

fn add_statement<'a>(flow: &mut Flow<'a>, statement: &'a str) {
    let text = statement.trim_matches([' ', '\t', '{']);
    let is_guarded = text.starts_with('@');
    let mut parts = text.splitn(2 + usize::from(is_guarded), char::is_whitespace);
    let Some(opcode) = parts.nth(is_guarded.into()).filter(|it| !it.is_empty()) else { return };
    let operands = parts.next().unwrap_or("").trim();
    flow.last().issue(1);
    match opcode {
        ".pragma" => flow.last().is_rolled |= operands == "\"nounroll\"",
        "bra" | "bra.uni" if operands.starts_with("$L__BB") => flow.branch([operands], is_guarded),
        "brx.idx" | "brx.idx.uni" => {
            flow.last().is_indirect = true;
            flow.branch([], is_guarded)
        }
        "ret" | "exit" if !is_guarded => flow.branch([], false),
        _ => {
            if let Some((work, amount)) = payload(opcode, operands) {
                flow.last().payload.add(work, amount);
            }
        }
    }
}

impl<'a> Ptx<'a> {
    pub fn read(text: &'a str) -> Result<Self, String> {
        let (mut flow, mut shared) = (Flow::default(), Vec::new());
        // The opening of each function, and the lines from there to the next.
        let mut parts: Vec<(_, Vec<_>)> = Vec::new();
        for whole in text.lines() {
            let line = whole.split_once("//").map_or(whole, |(code, _)| code).trim_end();
            if let Some((is_kernel, name)) = opening(line) {
                flow.function(name);
                parts.push(((is_kernel, name), Vec::new()));
            }
            if whole.starts_with("$L__BB") || whole.starts_with("// %bb.") {
                flow.marked_label(whole);
            } else {
                line.split(';').for_each(|statement| add_statement(&mut flow, statement));
            }
            shared.extend(shared_variable(line));
            if let Some((_, lines)) = parts.last_mut() {
                lines.push(line);
            }
        }
        let mut functions = Vec::new();
        for ((is_kernel, name), part) in parts {
            let is_last = |line: &&str| line.starts_with('{') || line.ends_with(';');
            let (header, rest) = part.split_at(part.iter().position(is_last).ok_or(CUT_SHORT)?);
            // Inline asm may put a brace in the first column too.
            let end = match rest[0].starts_with('{') {
                true => rest.iter().rposition(|line| *line == "}"),
                false => Some(0),
            };
            let body = rest[..end.ok_or(CUT_SHORT)?].to_vec();
            functions.push(PtxFunction { name, is_kernel, header: header.to_vec(), body });
        }
        let defined: FxHashSet<_> =
            functions.iter().filter(|it| !it.body.is_empty()).map(|it| it.name).collect();
        if defined.is_empty() {
            return Err("the back end's PTX defines no function".to_owned());
        }
        functions.retain(|it| !it.body.is_empty() || !defined.contains(it.name));
        Ok(Self { functions, shared, flow: flow.finish() })
    }

    pub fn kernels(&self) -> impl Iterator<Item = &PtxFunction<'a>> {
        self.functions.iter().filter(|it| it.is_kernel && !it.body.is_empty())
    }

    /// The kernel, and then each function that it may call.
    pub fn reach<'s>(&'s self, kernel: &'s PtxFunction<'a>) -> Vec<&'s PtxFunction<'a>> {
        let mut others: Vec<_> = self.functions.iter().filter(|other| !other.is_kernel).collect();
        let mut reached = vec![kernel];
        let mut next = 0;
        while let Some(caller) = reached.get(next).filter(|_| !others.is_empty()) {
            let named: FxHashSet<_> = caller.words().collect();
            let may_call_any = named.contains(".callprototype");
            reached.extend(others.extract_if(.., |it| may_call_any || named.contains(it.name)));
            next += 1;
        }
        reached
    }

    /// The static shared memory that a link gives to these functions.
    pub fn shared_bytes(&self, functions: &[&PtxFunction]) -> u32 {
        let named: FxHashSet<_> = functions.iter().flat_map(|function| function.words()).collect();
        let used = self.shared.iter().filter(|(name, ..)| named.contains(name));
        used.fold(0, |end: u32, &(_, alignment, size)| {
            end.checked_next_multiple_of(alignment).unwrap_or(end).saturating_add(size)
        })
    }
}

impl PtxFunction<'_> {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.body.iter().flat_map(|line| words(line))
    }

    /// Whether only a link can supply it, or something that it calls through a pointer.
    pub fn needs_a_link(&self) -> bool {
        let is_missing = self.body.is_empty() && !SYSTEM_CALLS.contains(&self.name);
        is_missing || self.body.iter().any(|line| line.contains(".callprototype"))
    }

    /// The most threads in a block, if the source says.
    pub fn threads(&self) -> Option<u32> {
        let find = |directive| self.header.iter().find_map(|line| line.strip_prefix(directive));
        words(find(".reqntid ").or_else(|| find(".maxntid "))?)
            .try_fold(1u32, |threads, extent| threads.checked_mul(extent.parse().ok()?))
    }

    /// The columns of tensor memory that it allocates. Any count that is no constant takes them all.
    pub fn tensor_columns(&self) -> u32 {
        let statements = || self.body.iter().flat_map(|line| line.split(';'));
        let allocations = statements().filter(|statement| statement.contains("tcgen05.alloc"));
        let counts: Vec<_> = allocations.filter_map(|statement| words(statement).last()).collect();
        if counts.is_empty() {
            return 0;
        }
        // LLVM moves a constant to a register first.
        let mut constants = FxHashMap::default();
        for statement in statements() {
            if let [opcode, register, value] = words(statement).collect::<Vec<_>>()[..]
                && opcode.starts_with("mov.")
            {
                let constant = constants.entry(register);
                constant.and_modify(|twice| *twice = None).or_insert(value.parse().ok());
            } else if let Some(written) = words(statement).find(|word| word.starts_with("%r")) {
                constants.insert(written, None);
            }
        }
        let columns = |count: &str| count.parse().ok().or_else(|| *constants.get(count)?);
        counts
            .into_iter()
            .map(|count| columns(count).unwrap_or(u32::MAX))
            .fold(0, u32::saturating_add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tensor_memory_is_all_taken_unless_the_count_is_a_constant() {
        let columns = |before: &str, count: &str| {
            let text = format!(
                ".entry k()\n{{\n{before}\n@%p1 tcgen05.alloc.cta_group::1.sync.aligned.b32 [%rd1], {count};\n}}"
            );
            Ptx::read(&text).unwrap().functions[0].tensor_columns()
        };
        assert_eq!(columns("", "128"), 128);
        assert_eq!(columns("mov.b32 %r1, 64;", "%r1"), 64);
        assert_eq!(columns("tcgen05.alloc.cta_group::1.sync.aligned.b32 [%rd2], 32;", "64"), 96);
        assert_eq!(columns("ld.param.b32 %r1, [n];", "%r1"), u32::MAX);
        assert_eq!(columns("mov.b32 %r1, 64;\nshl.b32 %r1, %r1, 1;", "%r1"), u32::MAX);
    }
}

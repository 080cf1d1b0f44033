//! What each AMDGPU instruction costs, what it waits for, and where it goes.

use rustc_hash::FxHashMap;

use crate::gpu::Timing;
use crate::machine::Pipe;
use crate::machine::flow::{Event, Flow, Latency, Work};

/// The counters, as gfx12 has them. Earlier processors have fewer, and share them.
const LOADS: usize = 0;
const LDS: usize = 1;
const STORES: usize = 2;
const SCALAR_LOADS: usize = 3;

const TRANSCENDENTAL: &[&str] = &["exp", "log", "rcp", "rsq", "sqrt", "sin", "cos"];
const WIDE_MULTIPLIES: &[&str] =
    &["v_mul_lo_u32", "v_mul_hi_u32", "v_mul_hi_i32", "v_mad_u64", "v_mad_i64", "v_mad_co_"];

/// The floats that only the back end's integer divisions multiply by.
const DIVISION_SCALES: &[&str] =
    &["0x4f7ffffe", "0x5f7ffffc", "0x2f800000", "0x4f800000", "0xcf800000"];

fn number(text: &str) -> Option<usize> {
    match text.strip_prefix("0x") {
        Some(digits) => usize::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// The counter and the count of each wait of an instruction.
fn waits(opcode: &str, operands: &str) -> Vec<(usize, usize)> {
    let counter = |name| match name {
        "vmcnt" | "loadcnt" | "samplecnt" => Some(LOADS),
        "lgkmcnt" | "dscnt" => Some(LDS),
        "vscnt" | "storecnt" => Some(STORES),
        "kmcnt" => Some(SCALAR_LOADS),
        _ => None,
    };
    if opcode == "s_waitcnt" {
        let wait = |(name, count): (_, &str)| counter(name).zip(number(count.strip_suffix(')')?));
        return operands.split_whitespace().filter_map(|it| wait(it.split_once('(')?)).collect();
    }
    // As in `s_wait_loadcnt_dscnt 0x102`, which has a byte for each.
    let counts = operands.split_whitespace().last().and_then(number).unwrap_or(0).to_le_bytes();
    let names = opcode.rsplit('_').map_while(counter);
    names.zip(counts).map(|(counter, count)| (counter, count.into())).collect()
}

/// How many words of four bytes an access moves for each lane.
fn words_moved(opcode: &str) -> u32 {
    let ending = |endings: &[&str]| endings.iter().any(|ending| opcode.ends_with(ending));
    let each = match () {
        () if ending(&["x4", "128"]) => 4,
        () if ending(&["x3", "96"]) => 3,
        () if ending(&["x2", "64"]) => 2,
        () => 1,
    };
    let is_pair = ["read2", "write2", "_2addr"].iter().any(|mark| opcode.contains(mark));
    if is_pair { 2 * each } else { each }
}

/// Less than 1 for an access of a byte or two.
fn part_of_word(opcode: &str) -> f64 {
    let has = |sizes: &[&str]| sizes.iter().any(|size| opcode.contains(size));
    match () {
        () if has(&["byte", "_b8", "_u8", "_i8"]) => 0.25,
        () if has(&["short", "_b16", "_u16", "_i16"]) => 0.5,
        () => 1.0,
    }
}

fn vector_passes(opcode: &str, timing: &Timing) -> u32 {
    let verb = opcode.split('_').nth(1).unwrap_or("");
    match verb {
        "mfma" | "smfmac" | "wmma" | "swmmac" => {
            let doublings =
                u32::from(opcode.contains("32x32")) + u32::from(opcode.ends_with("_f32"));
            timing.matrix << doublings
        }
        _ if TRANSCENDENTAL.contains(&verb) => timing.transcendental,
        _ if opcode.contains("_f64") => timing.double,
        _ if WIDE_MULTIPLIES.iter().any(|it| opcode.starts_with(it)) => timing.multiply,
        _ if opcode.contains("64") && verb.contains("sh") => timing.wide_shift,
        _ => 1,
    }
}

pub struct Decoder<'a> {
    pub flow: Flow<'a>,
    timing: &'a Timing,
    scalar_counter: usize,
    /// The function or label whose address each scalar register was last given, and the last of
    /// all. A call goes through a register.
    addresses: FxHashMap<&'a str, &'a str>,
    last_address: Option<&'a str>,
}

/// The number of the first scalar register in `s4` or `s[4:5]`.
fn first_register(operand: &str) -> &str {
    operand.trim_start_matches([' ', 's', '[']).split([':', ',', ' ']).next().unwrap_or("")
}

impl<'a> Decoder<'a> {
    pub fn new(assembly: &str, timing: &'a Timing) -> Self {
        Self {
            flow: Flow::default(),
            timing,
            scalar_counter: if assembly.contains("\ts_wait_kmcnt") { SCALAR_LOADS } else { LDS },
            addresses: FxHashMap::default(),
            last_address: None,
        }
    }

    pub fn add(&mut self, unit: &str, opcode: &str, operands: &'a str, comment: &str) {
        match unit {
            "s" => self.scalar(opcode, operands),
            "v" => self.vector(opcode, operands),
            "ds" | "global" | "flat" | "buffer" | "tbuffer" | "image" | "scratch" => {
                self.access(opcode, comment.contains("Spill") || comment.contains("Reload"))
            }
            _ => {}
        }
    }

    fn vector(&mut self, opcode: &str, operands: &str) {
        let (block, cycles) =
            (self.flow.last(), vector_passes(opcode, self.timing) * self.timing.pass);
        block.issue(cycles);
        block.hold(Pipe::Vector, cycles);
        let is_float = ["_f16", "_f32", "_f64"].iter().any(|kind| opcode.contains(kind));
        let multiplies = ["mul", "ma"].iter().any(|verb| opcode.contains(verb));
        if DIVISION_SCALES.iter().any(|scale| operands.contains(scale)) {
            return;
        }
        if is_float && multiplies || opcode.contains("dot") || opcode.contains("fma") {
            block.payload.add(Work::Product, if opcode.contains("_pk_") { 2.0 } else { 1.0 });
        }
    }

    fn access(&mut self, opcode: &str, is_spill: bool) {
        let (words, timing, block) = (words_moved(opcode), self.timing, self.flow.last());
        let is_store = opcode.contains("store") || opcode.contains("write");
        let counter = if is_store && timing.has_store_counter { STORES } else { LOADS };
        let cached = Latency::Cycles(timing.cache_latency);
        let (counter, latency, work) = if opcode.starts_with("ds_") {
            block.hold(Pipe::Lds, words * timing.lds_word);
            (LDS, Latency::Cycles(timing.shared_latency), Work::SharedLoad)
        } else if is_spill || opcode.starts_with("scratch_") {
            // Lanes' words are interleaved, so they coalesce. L1 is too small to keep them.
            block.hold(Pipe::Access, words * timing.access_word);
            block.hold(Pipe::Cache, words * timing.cache_word);
            block.busy.spills += f64::from(words * timing.access_word);
            (counter, cached, Work::GlobalLoad)
        } else {
            // L1 looks at 16 lanes in a cycle if each asks for one word, and otherwise at 4.
            block.hold(Pipe::Access, if words > 1 { 4 } else { 1 } * timing.access_word);
            block.hold(Pipe::Memory, part_of_word(opcode) * f64::from(words * timing.memory_word));
            (counter, if is_store { cached } else { Latency::Load }, Work::GlobalLoad)
        };
        block.issue(words * timing.pass);
        block.events.push(Event::Start { counter, latency });
        if !is_spill {
            block.payload.add(work, words.into());
        }
    }

    fn scalar(&mut self, opcode: &str, operands: &'a str) {
        let (block, pass) = (self.flow.last(), self.timing.pass);
        if opcode.starts_with("s_wait") {
            let wait = |(counter, left)| Event::Wait { counter, left };
            return block.events.extend(waits(opcode, operands).into_iter().map(wait));
        } else if opcode == "s_nop" {
            return block.issue(pass * (1 + number(operands.trim()).unwrap_or(0).min(127) as u32));
        } else if opcode == "s_delay_alu" || opcode == "s_clause" {
            return;
        }
        block.issue(pass);
        if opcode.contains("_load_") {
            let latency = Latency::Cycles(self.timing.scalar_latency);
            block.events.push(Event::Start { counter: self.scalar_counter, latency });
        } else {
            block.hold(Pipe::Scalar, pass);
        }
        self.control(opcode, operands);
    }

    fn control(&mut self, opcode: &str, operands: &'a str) {
        let last = operands.rsplit(", ").next().unwrap_or("").trim();
        let held = self.addresses.get(first_register(last)).copied();
        match opcode.replace("_pc_i64", "pc_b64").as_str() {
            "s_branch" => self.flow.branch([last], false),
            "s_trap" => self.flow.last().traps = true,
            "s_endpgm" => self.flow.branch([], false),
            "s_swappc_b64" => {
                self.flow.last().events.extend(held.or(self.last_address).map(Event::Call))
            }
            // A branch that is too long for an offset, a tail call, or a return.
            "s_setpc_b64" => {
                self.addresses.remove(first_register(last));
                let label = held.filter(|name| name.starts_with(".LBB"));
                self.flow.last().events.extend(held.filter(|_| label.is_none()).map(Event::Call));
                self.flow.branch(label, false);
            }
            other if other.starts_with("s_cbranch") => self.flow.branch([last], true),
            other if other.starts_with("s_add") => {
                let source = operands.splitn(3, ", ").nth(2).unwrap_or("");
                let function = source.rsplit_once("@rel").or(source.rsplit_once("@gotpcrel"));
                let label = source.trim_start_matches('(').split_once("-.Lpost_getpc");
                if let Some((name, _)) = function.or(label) {
                    self.addresses.insert(first_register(operands), name);
                    self.last_address = function.map(|_| name).or(self.last_address);
                }
            }
            _ => {}
        }
    }
}

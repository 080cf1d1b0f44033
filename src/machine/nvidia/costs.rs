//! What each instruction of SASS costs, what it waits for, and where it goes.
//!
//! ptxas gives each instruction 17 bits of control: how long to stall after it, the scoreboards
//! that count its result and the reading of its operands, and those to wait for before it. The
//! layout is that of Jia and others, "Dissecting the NVIDIA Volta GPU Architecture", section 2.1.

use crate::gpu::Timing;
use crate::machine::Pipe;
use crate::machine::flow::{COUNTERS, Event, Flow, Latency, MachineBlock, Work};

/// The pipes are those by which ptxas schedules sm_90: it leaves two cycles between two of one list.
const INTEGER: &[&str] = &[
    "BMSK",
    "CS2R",
    "F2FP",
    "FMNMX",
    "FSEL",
    "FSET",
    "FSETP",
    "I2FP",
    "IABS",
    "IADD",
    "IADD3",
    "IMNMX",
    "ISETP",
    "LEA",
    "LOP3",
    "MOV",
    "P2R",
    "PLOP3",
    "PRMT",
    "R2P",
    "SEL",
    "SGXT",
    "SHF",
    "VIADDMNMX",
    "VIMNMX",
    "VIMNMX3",
];
const INTEGER_PRODUCTS: &[&str] = &["IDP", "IMAD", "VIADD"];
const DOUBLES: &[&str] = &["DADD", "DFMA", "DMUL", "DSETP"];
const SPECIAL: &[&str] = &["BREV", "F2F", "F2I", "FLO", "FRND", "I2F", "MUFU", "POPC"];
const PRODUCTS: &[&str] =
    &["FFMA", "FMUL", "DFMA", "DMUL", "HMUL2", "IDP", "HMMA", "IMMA", "DMMA", "HGMMA"];
const FAR_ACCESSES: &[&str] =
    &["LD", "LDG", "ST", "STG", "ATOM", "ATOMG", "RED", "REDG", "LDGSTS", "TEX"];
/// Local memory stays in L1.
const NEAR_ACCESSES: &[&str] = &["LDS", "LDSM", "STS", "STSM", "ATOMS", "SHFL", "LDL", "STL"];
/// How the names of ptxas's own functions for them end.
const LONG_DIVISIONS: &[&str] = &["_div_u64", "_div_s64", "_rem_u64", "_rem_s64"];

#[derive(Clone, Copy)]
pub struct Control(pub u64);

impl Control {
    /// One cycle, and no scoreboard.
    pub const PLAIN: Self = Self(0x7e1);

    fn stall(self) -> u32 {
        self.0 as u32 & 15
    }

    fn scoreboard(self, shift: u32) -> Option<usize> {
        Some((self.0 >> shift) as usize & 7).filter(|&number| number < COUNTERS)
    }

    fn waits(self) -> impl Iterator<Item = usize> {
        (0..COUNTERS).filter(move |number| self.0 >> (11 + number) & 1 == 1)
    }
}

/// How many words of four bytes an access moves for each lane.
fn words_moved(opcode: &str) -> f64 {
    let width = |suffix| match suffix {
        "U8" | "S8" => Some(0.25),
        "U16" | "S16" => Some(0.5),
        "64" | "2" => Some(2.0),
        "128" | "4" => Some(4.0),
        _ => None,
    };
    opcode.split('.').find_map(width).unwrap_or(1.0)
}

fn payload(verb: &str, opcode: &str) -> Option<(Work, f64)> {
    let words = words_moved(opcode);
    match verb {
        "LD" | "LDG" | "LDGSTS" => Some((Work::GlobalLoad, words)),
        "LDS" | "LDSM" => Some((Work::SharedLoad, words)),
        "ST" | "STG" | "STS" | "STSM" => Some((Work::Store, words)),
        // With `.MMA`, it mostly loads a constant.
        _ if PRODUCTS.contains(&verb) || opcode == "HFMA2" => Some((Work::Product, 1.0)),
        _ => None,
    }
}

fn hold_pipes(block: &mut MachineBlock, verb: &str, opcode: &str, timing: &Timing) {
    let is_among = |verbs: &[&str]| verbs.contains(&verb);
    block.hold(Pipe::Vector, timing.pass);
    if is_among(FAR_ACCESSES) || is_among(NEAR_ACCESSES) {
        let words = words_moved(opcode);
        let cycles = words.max(1.0) * f64::from(timing.access_word);
        block.hold(Pipe::Access, cycles);
        if is_among(&["LDL", "STL"]) {
            block.busy.spills += cycles;
        }
        if is_among(FAR_ACCESSES) {
            block.hold(Pipe::Memory, words * f64::from(timing.memory_word));
        }
    } else if is_among(INTEGER) {
        block.hold(Pipe::Integer, timing.integer);
    } else if is_among(INTEGER_PRODUCTS) {
        let is_wide = opcode.contains(".WIDE") || opcode.contains(".HI");
        block.hold(Pipe::IntegerProduct, timing.integer << u32::from(is_wide));
    } else if is_among(DOUBLES) {
        block.hold(Pipe::Double, timing.double);
    } else if is_among(SPECIAL) {
        block.hold(Pipe::Special, timing.transcendental);
    } else if verb.starts_with('U') {
        block.hold(Pipe::Scalar, timing.integer);
    }
}

pub fn add<'a>(
    flow: &mut Flow<'a>,
    (is_guarded, opcode, operands): (bool, &str, &'a str),
    control: Control,
    timing: &Timing,
    divides_long: bool,
) {
    let (verb, block) = (opcode.split('.').next().unwrap_or(opcode), flow.last());
    block.events.extend(control.waits().map(|counter| Event::Wait { counter, left: 0 }));
    if let Some((counter, left)) = operands.strip_prefix("SB").and_then(|it| it.split_once(", 0x"))
        && let Ok(counter @ ..COUNTERS) = counter.parse()
        && let Ok(left) = usize::from_str_radix(left.split([',', ' ']).next().unwrap_or(""), 16)
    {
        block.events.push(Event::Wait { counter, left });
    }
    // `LDGDEPBAR` counts the copies before it.
    let is_far = FAR_ACCESSES.contains(&verb) || verb == "LDGDEPBAR";
    let result = if is_far { Latency::Load } else { Latency::Cycles(timing.shared_latency) };
    let start =
        |shift, latency| Some(Event::Start { counter: control.scoreboard(shift)?, latency });
    let operands_read = start(8, Latency::Cycles(timing.scalar_latency));
    block.events.extend([operands_read, start(5, result)].into_iter().flatten());
    block.issue(control.stall());
    hold_pipes(block, verb, opcode, timing);
    if let Some((work, amount)) = payload(verb, opcode) {
        block.payload.add(work, amount);
    }

    let names = operands.split(['(', ')', ',', '"', ' ']);
    let mut labels = names.filter(|word| word.starts_with(".L_x_")).peekable();
    match verb {
        // ptxas's own functions are slow paths, as of a division.
        "CALL" | "CAL" if labels.peek().is_none() => {
            let callee = operands.split(['(', ')']).nth(1);
            // It branches round a division of 64 bits if both operands fit in 32, as indices mostly do.
            let divides = |name: &str| LONG_DIVISIONS.iter().any(|ending| name.ends_with(ending));
            if callee.is_some_and(divides) && !divides_long && block.payload.total() == 0.0 {
                block.skip();
            }
            let callee = callee.filter(|it| !it.contains("$__") || divides_long && divides(it));
            block.events.extend(callee.map(Event::Call));
        }
        // Before sm_70, `BRK` and `SYNC` go to a label that an earlier instruction has named.
        "BRX" | "BRXU" | "BRK" | "SYNC" => {
            block.is_indirect = true;
            flow.branch(labels, is_guarded || verb == "SYNC")
        }
        "BRA" | "CALL" | "CAL" => flow.branch(labels, is_guarded || operands.contains(',')),
        "BPT" => block.traps |= !is_guarded,
        "EXIT" | "RET" if !is_guarded => flow.branch([], false),
        _ => {}
    }
}

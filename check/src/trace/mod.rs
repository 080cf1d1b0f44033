//! The trace test: runs both versions on the same inputs, and compares what they do.

mod boundary;
mod inputs;
mod lane;
mod launch;
mod machine;
mod variables;

use rustc_hash::FxHashMap;

pub use inputs::into_range;
use inputs::{Hints, Inputs};
use lane::{Lane, Span};
pub use launch::Launch;
use machine::{End, Event, Program};
pub use variables::has_dropped_accesses;

use crate::ir::{Function, Op, Source};
use crate::number::{mask, signed};

/// With `assume-small-buffers`, every byte of an access is nearer than this to its pointer.
const SMALL_BUFFER: i128 = 1 << 31;

/// A rewrite may trap early, if the original does nothing with an effect before it traps too.
/// The original gets so many more events to do either.
const EVENTS_TO_A_TRAP: usize = 2000;

#[derive(Clone, Copy)]
pub struct Effort {
    pub runs: u64,
    pub events_a_run: usize,
}

#[derive(Default)]
pub struct Outcome {
    /// The first, if there is one.
    pub mismatch: Option<String>,
    /// The first access of the original that breaks the promise of small buffers.
    pub far_access: Option<String>,
    pub events: usize,
    /// For each of the original's instructions, whether it was compared.
    pub reached: Vec<bool>,
    /// If there is a guard, whether an event was compared where it fails, and where it passes.
    pub sides: Option<[bool; 2]>,
    /// Whether that was done on inputs that differ by 1 in one number.
    pub is_straddled: bool,
}

#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    pub launch: &'a Launch,
    pub effort: Effort,
    /// Whether a run ends where it breaks the promise of small buffers.
    pub keeps_promise: bool,
}

impl Tracer<'_> {
    pub fn compare(&self, before: &Function, after: &Function) -> Outcome {
        let after = &crate::source::as_in_original(before, after);
        let (hints, programs) = (&Hints::of(before), Program::both(before, after));
        let mut outcome = Outcome {
            reached: vec![false; before.length()],
            sides: programs[1].guard.map(|_| [false; 2]),
            ..Outcome::default()
        };
        if let Some(name) = before.misaligned_global(after) {
            outcome.mismatch = Some(format!("@{name} can't be given its new alignment"));
        }
        if let Some(id) = programs[1].guard.and_then(|guard| guard.split_collective(after)) {
            outcome.mismatch =
                Some(format!("threads may run different versions of {}", after.describe(id)));
        }
        let inputs = |seed| Inputs { launch: self.launch, seed, hints, knobs: Vec::new() };
        for seed in 0..self.effort.runs {
            self.run(&programs, &inputs(seed), &mut outcome);
        }
        // With the user's arguments, the other numbers stay ordinary.
        if programs[1].guard.is_some() && self.launch.arguments.is_empty() {
            for seed in (0..self.effort.runs).step_by(2) {
                if let Some(pair) = boundary::straddle(&programs[1], inputs(seed)) {
                    let sides = pair.map(|inputs| self.run(&programs, &inputs, &mut outcome));
                    outcome.is_straddled |= sides == [Some(true), Some(false)];
                }
            }
        }
        outcome
    }

    /// Gives the side of a guard on which it compared an event.
    fn run(&self, programs: &[Program; 2], inputs: &Inputs, outcome: &mut Outcome) -> Option<bool> {
        if outcome.mismatch.is_some() {
            return None;
        }
        let [before, after] = programs.each_ref().map(|program| program.function);
        let mut old = programs[0].run(inputs, self.effort.events_a_run);
        let new = programs[1].run(inputs, old.events.len());
        if (old.end, new.end) == (End::OutOfEvents, End::TrappedEarly) {
            old = programs[0].run(inputs, self.effort.events_a_run + EVENTS_TO_A_TRAP);
        }
        let (mut objects, mut side) = (Objects::default(), None);
        let with_inputs = |text: String| {
            format!("{text}, in run {} with {}", inputs.seed, describe_inputs(before, inputs))
        };
        for (number, event) in old.events.iter().enumerate() {
            if !objects.admit(before, event) {
                break;
            }
            let is_far = far_offset(before, event);
            if let (Some(offset), None) = (is_far, &outcome.far_access) {
                let access = before.describe(event.at);
                let text = format!("{access} is {offset} bytes from its pointer");
                outcome.far_access = Some(with_inputs(text));
            }
            if self.keeps_promise && is_far.is_some() {
                break;
            }
            let difference = match (new.events.get(number), new.end) {
                (Some(other), _) => objects.difference([before, after], [event, other]),
                (None, End::TrappedEarly) => match &before.values[event.at] {
                    value if value.is_trap() => break,
                    value if value.has_effect => Some(format!(
                        "the rewritten function traps before {}",
                        before.describe(event.at)
                    )),
                    _ => continue,
                },
                (None, End::Undefined(at)) => {
                    Some(format!("the rewritten {} is undefined behaviour", after.describe(at)))
                }
                (None, _) => Some("the rewritten function returns early".to_owned()),
            };
            if let Some(difference) = difference {
                outcome.mismatch = Some(with_inputs(difference));
                break;
            }
            outcome.events += 1;
            outcome.reached[event.at] = true;
            side = new.passes;
        }
        if let Some((sides, passes)) = outcome.sides.as_mut().zip(side) {
            sides[usize::from(passes)] = true;
        }
        side
    }
}

/// The offset of an access that has a byte 2 GiB or more from its pointer.
fn far_offset(function: &Function, event: &Event) -> Option<i128> {
    let Op::Access { pointer, bytes, volatile: false, .. } = function.values[event.at].op else {
        return None;
    };
    let offset = event.operands[pointer][0].offset;
    (offset <= -SMALL_BUFFER || offset > SMALL_BUFFER - i128::from(bytes)).then_some(offset)
}

fn describe_inputs(function: &Function, inputs: &Inputs) -> String {
    let described = function.values.iter().filter_map(|value| {
        let lane = match (&value.op, &value.source) {
            (op @ Op::Argument(_), _) if value.ty.is_scalar() => inputs.lane(value, (op, 0usize)),
            (_, None | Some(Source::Segment(_) | Source::Variable(_) | Source::Policy(_))) => {
                return None;
            }
            (_, Some(source)) => inputs.read(value, source),
        };
        Some(format!("%{} = {}", value.name, signed(lane.bits, value.ty.width.max(2))))
    });
    described.collect::<Vec<_>>().join(", ")
}

/// Each object is taken to be as small as the original's accesses so far allow. So a rewrite
/// may say `inbounds` only of addresses between those, or of those that the original did.
#[derive(Default)]
struct Objects(FxHashMap<u64, Span>);

impl Objects {
    /// False if the original's access is undefined for any object.
    fn admit(&mut self, function: &Function, event: &Event) -> bool {
        let value = &function.values[event.at];
        let Op::Access { pointer, bytes, volatile, .. } = value.op else { return true };
        let (lane, width) =
            (event.operands[pointer][0], function.values[value.operands[pointer]].ty.width);
        if lane.is_arbitrary {
            return true;
        }
        let span = self.0.entry(lane.object).or_insert(Span::EMPTY);
        *span = span.join(lane.needs);
        if !volatile && bytes > 0 && lane.is_variable() {
            *span = span.join(Span(lane.bits, lane.bits.saturating_add(bytes.into())));
        }
        span.fits_an_object(width) && span.1 < mask(width)
    }

    fn refines(&self, old: &Lane, new: &Lane) -> bool {
        let object = old.needs.join(*self.0.get(&old.object).unwrap_or(&Span::EMPTY));
        old.poison
            || old.is_arbitrary && !new.poison
            || (new.poison, new.bits, new.object) == (false, old.bits, old.object)
                && object.join(new.needs) == object
    }

    fn difference(
        &self,
        [before, after]: [&Function; 2],
        [old, new]: [&Event; 2],
    ) -> Option<String> {
        let (was, is) = (&before.values[old.at], &after.values[new.at]);
        if was.op != is.op || old.operands.len() != new.operands.len() {
            return Some(format!(
                "{} has become {}",
                before.describe(old.at),
                after.describe(new.at)
            ));
        }
        if let Op::Access { pointer, .. } = was.op {
            let is_aligned =
                |bytes: u64| old.operands[pointer][0].bits.is_multiple_of(bytes.into());
            let is_known = old.operands[pointer][0].is_known();
            if is_known && is_aligned(was.alignment) && !is_aligned(is.alignment) {
                return Some(format!("{} lacks its new alignment", before.describe(old.at)));
            }
        }
        let is_lost = |function: &Function, event: &Event| {
            let (position, folded) = function.instruction_offset(&function.values[event.at])?;
            let lane = event.operands[position][0];
            lane.is_known().then_some(lane.bits < folded)
        };
        if (is_lost(before, old), is_lost(after, new)) == (Some(false), Some(true)) {
            let what = before.describe(old.at);
            return Some(format!("{what} has a negative lane offset beside its constant"));
        }
        let mut same_offsets = 0..0;
        if let Some((buffer, size)) = before.buffer(was).zip(old.buffer_size) {
            let offsets = buffer.offsets..buffer.offsets + 2;
            let sum = |event: &Event| {
                let parts = event.operands[offsets.clone()].iter();
                parts.map(|part| part[0].is_known().then_some(part[0].bits)).sum::<Option<u128>>()
            };
            let place = |event| sum(event).map(|sum| sum.min(size & mask(32)));
            if place(old).is_none() || place(old) == place(new) {
                same_offsets = offsets;
            }
        }
        let mut operands = old.operands.iter().zip(&new.operands).enumerate();
        operands.find_map(|(position, (old_lanes, new_lanes))| {
            let differs =
                |(a, b): &(&Lane, &Lane)| !same_offsets.contains(&position) && !self.refines(a, b);
            let (a, b) = old_lanes.iter().zip(new_lanes).find(differs)?;
            let now = match b {
                Lane { poison: true, .. } => "poison".to_owned(),
                _ if a.bits != b.bits => format!("{:#x}", b.bits),
                _ if a.object != b.object => "based on another object".to_owned(),
                _ => "poison unless its object is larger".to_owned(),
            };
            Some(format!(
                "operand {position} of {} was {:#x} and is {now}",
                before.describe(old.at),
                a.bits
            ))
        })
    }
}

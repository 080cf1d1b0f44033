//! Finds inputs that just pass a guard, and others that just fail it.
//!
//! It knows nothing of what the guard computes. From inputs that pass, it raises one number after
//! another by bisection: the first ones part of the way, and the last as far as it goes.

use fastrand::Rng;

use super::inputs::{Inputs, Knob};
use super::machine::Program;
use crate::ir::{Kind, Op, Source, Value};
use crate::number::mask;

/// What the guard reads that the user has left open, with the widths.
fn knobs(program: &Program, inputs: &Inputs) -> Vec<(Knob, u32)> {
    let (function, mut knobs) = (program.function, Vec::new());
    let knob = |value: &Value| match (&value.op, &value.source) {
        _ if value.ty.kind != Kind::Integer => None,
        (&Op::Argument(position), _) => Some(Knob::Argument(position)),
        (_, Some(Source::BlockId(axis) | Source::GridBlocks(axis) | Source::GridThreads(axis))) => {
            inputs.launch.grid.is_empty().then_some(Knob::Blocks(*axis))
        }
        (_, Some(field @ Source::Field { .. })) => Some(Knob::Field(field.clone())),
        (Op::Access { .. }, None) => Some(Knob::Load(value.name.clone())),
        _ => None,
    };
    for id in program.guard.iter().flat_map(|guard| guard.inputs(function)) {
        let value = &function.values[id];
        let found = knob(value).map(|knob| (knob, value.ty.width));
        knobs.extend(found.filter(|found| !knobs.contains(found)));
    }
    knobs
}

/// Two sets of inputs that differ by 1 in one number. The first passes, and the second fails.
pub fn straddle<'a>(program: &Program, mut inputs: Inputs<'a>) -> Option<[Inputs<'a>; 2]> {
    let (mut knobs, mut random) = (knobs(program, &inputs), Rng::with_seed(inputs.seed));
    random.shuffle(&mut knobs);
    knobs.truncate(random.usize(1..=4));
    let mut found = None;
    for (knob, width) in knobs {
        let turned = |bits: u128| {
            let mut turned = inputs.clone();
            turned.knobs.push((knob.clone(), bits));
            turned
        };
        let passes = |bits| program.passes_guard(&turned(bits)) == Some(true);
        // A product may wrap back into range, so go up from below.
        let mut powers = (0..=width).map(|power| mask(width).min(1 << power.min(127)));
        let Some(mut high) = powers.find(|&bits| !passes(bits)).filter(|&high| high > 1) else {
            continue;
        };
        let mut low = high.div_ceil(2);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if passes(middle) { &mut low } else { &mut high }) = middle;
        }
        found = Some([turned(low), turned(high)]);
        inputs = turned(if random.bool() { low } else { low >> random.u32(..=low.ilog2()) });
    }
    found
}

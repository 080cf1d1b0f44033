//! `sink-gep-const-offset`, `merge-gep-const-offset` and `split-gep-const-offset`.

use crate::address::{Decomposer, Options};
use crate::emit::cross_lane::Exposed;
use crate::facts::Facts;
use crate::ir::{Body, Flags, Target};
use crate::llvm::{Function, Mirror, sink_is_disabled};
use crate::plan::{protect, refused};
use crate::simple;

pub fn sink(function: &Function) -> bool {
    !sink_is_disabled() && run(function, simple::sink)
}

pub fn merge(function: &Function) -> bool {
    run(function, simple::merge)
}

pub fn split(function: &Function) -> bool {
    run(function, simple::split)
}

/// These passes ask where lanes differ only on AMDGPU, whose faults depend on it, or if a lane may
/// read one that is turned off.
fn mirror<'a>(function: &'a Function) -> Option<Mirror<'a>> {
    if function.target() == Target::Amdgpu {
        return Mirror::new(function, true);
    }
    let plain = Mirror::new(function, false)?;
    let has_readers = plain.body.ids().any(|id| plain.body[id].flags.contains(Flags::CROSS_LANE));
    let with_lanes = has_readers.then(|| Mirror::new(function, true)).flatten();
    with_lanes.filter(|it| !Exposed::new(&it.body, it).is_empty()).or(Some(plain))
}

fn run(function: &Function, rewrite: fn(&mut Decomposer) -> Body) -> bool {
    let Some(mirror) = mirror(function) else { return false };
    let facts = &Facts::of_indices(&mirror.body, &mirror);
    let body = rewrite(&mut Decomposer::new(facts, Options::default()));
    match protect(facts, body.into(), false) {
        Ok(safe) => {
            safe.remarks.iter().for_each(|remark| mirror.remark(remark));
            mirror.apply(&safe.body)
        }
        Err(cause) => {
            mirror.remark(&refused("the rewrite", cause));
            false
        }
    }
}

//! `sink-gep-const-offset`, `merge-gep-const-offset` and `split-gep-const-offset`.

use crate::address::{Decomposer, Options};
use crate::ir::Body;
use crate::llvm::{Function, Mirror, sink_is_disabled};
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

fn run(function: &Function, rewrite: fn(&mut Decomposer) -> Body) -> bool {
    let Some(mirror) = Mirror::new(function, false) else { return false };
    let edited = rewrite(&mut Decomposer::new(&mirror.body, &mirror, Options::default()));
    mirror.apply(&edited)
}

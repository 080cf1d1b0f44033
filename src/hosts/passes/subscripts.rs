//! `print<gep-subscripts>`.

use std::fmt::Write;

use crate::address::{Decomposer, Options};
use crate::facts::Facts;
use crate::llvm::{Function, Mirror};
use crate::plan::references;
use crate::subscripts::Recovery;

pub fn print(function: &Function) {
    let Some(mirror) = Mirror::new(function, true) else { return };
    let references = references(&mirror.body, &mirror);
    let facts = &Facts::new(&mirror.body, &mirror);
    let mut decomposer = Decomposer::new(facts, Options::default());
    let found = Recovery::new(&mut decomposer).subscripts(&references);
    let mut text = format!("gep-subscripts for {}:\n", function.name());
    for (reference, subscripts) in references.iter().zip(found) {
        let instruction = mirror.text(reference.place.before);
        writeln!(text, "{}\n{}", instruction.trim_start(), subscripts.spell(&mut decomposer))
            .expect("a string takes any text");
    }
    eprint!("{text}");
}

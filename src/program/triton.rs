//! Plans for a back end that is not this program's: the caller compiles them, and brings back what
//! the compiler printed.

use serde::{Deserialize, Serialize};

use super::Shown;
use crate::llvm::{Function, Mirror, Module};
use crate::passes::Parameters;
use crate::plan::Planner;
use crate::trial::{Launch, Rule, amdgpu, nvptx};

/// For each declaration, the name under which this LLVM knows the intrinsic with that very type.
pub fn intrinsics(declarations: Vec<String>) -> Vec<Option<String>> {
    let name = |text: String| {
        let plain = Module::read("", text.replace("@llvm.", "@plain.").into()).ok()?;
        let upgraded = Module::read("", text.into()).ok()?;
        upgraded.only_intrinsic().filter(|_| upgraded.first_signature() == plain.first_signature())
    };
    declarations.into_iter().map(name).collect()
}

#[derive(Deserialize)]
pub struct Plans {
    module: String,
    kernel: String,
    processor: String,
    parameters: String,
}

#[derive(Default, Serialize)]
pub struct Offer {
    /// How many plans there are, besides stock.
    count: usize,
    /// The number and the module of each that is worth compiling.
    candidates: Vec<(usize, String)>,
    /// Whether an index that may wrap was in the way.
    may_wrap: bool,
}

fn offer(function: &Function, parameters: &Parameters) -> Result<Offer, String> {
    let mirror = Mirror::new(function, true).ok_or("it handles exceptions")?;
    let mut planner = Planner::new(&mirror.body, &mirror, parameters.assume_no_wrap);
    let plans: Vec<_> = planner.plans().collect();
    let numbers = match parameters.plan {
        Some(number) => Vec::from_iter((number <= plans.len()).then_some(number)),
        None if parameters.trials() == 0 => {
            Vec::from_iter(planner.guess().and_then(|guess| guess.number_among(&plans)))
        }
        // They are compiled side by side, so no trial can steer the next. Estimates pass over
        // none, because they are made for LLVM 22's back ends.
        None => (1..=plans.len()).take(parameters.trials()).collect(),
    };
    let candidate = |number: usize| {
        let body = number.checked_sub(1).map_or(&mirror.body, |index| &plans[index].body);
        let text = mirror.module_text(body, parameters.timeout()).ok();
        let text = text.filter(|text| !text.is_empty());
        Ok((number, text.ok_or_else(|| format!("plan {number} could not be applied"))?))
    };
    Ok(Offer {
        count: plans.len(),
        candidates: numbers.into_iter().map(candidate).collect::<Result<_, String>>()?,
        may_wrap: planner.obstacles().iter().any(|remark| remark.name == "MayWrap"),
    })
}

pub fn plans(request: Plans) -> Result<Offer, String> {
    let parameters = Parameters::parse(&request.parameters)?;
    let mut result = Err(format!("there is no function {}", request.kernel));
    Module::read("llir", request.module.into())?.visit(&request.processor, |function| {
        if function.name() == request.kernel {
            result = offer(function, &parameters);
        }
    })?;
    result
}

/// What one compilation printed. The last two are NVIDIA's.
#[derive(Deserialize)]
struct Output {
    assembly: String,
    ptxas: String,
    nvdisasm: String,
}

#[derive(Deserialize)]
pub struct Judge {
    processor: String,
    threads: u32,
    shared_bytes: u32,
    /// Stock's comes first.
    outputs: Vec<Output>,
}

#[derive(Serialize)]
pub struct Verdict {
    figures: Vec<Shown>,
    /// An index into the outputs.
    best: usize,
}

pub fn judge(request: &Judge) -> Result<Verdict, String> {
    let Judge { processor, threads, shared_bytes, outputs } = request;
    let launch = Launch { threads: *threads, shared_bytes: *shared_bytes };
    let read = |output: &Output| match processor.starts_with("sm_") {
        true => nvptx::figures(&output.assembly, &output.ptxas, &output.nvdisasm, Some(launch)),
        false => amdgpu::figures(&output.assembly)
            .map(|figures| amdgpu::launched(figures, &output.assembly, processor, launch))
            .ok_or_else(|| "the assembly does not give its figures".to_owned()),
    };
    let figures = outputs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    // The launch's shared memory is in the figures, so none is left to take occupancy away.
    let rule = Rule { stock: figures[0], dynamic_shared_memory: false };
    let better = |best: usize, index: usize| {
        if rule.prefers(&figures[index], &figures[best]) { index } else { best }
    };
    let best = (1..figures.len()).fold(0, better);
    Ok(Verdict { figures: figures.into_iter().map(Shown::from).collect(), best })
}

//! Chooses for a back end that is not this program's.
//!
//! The caller asks with the machine code that it has so far. It gets either the modules to compile
//! next, or the decision. The chooser is deterministic, so each request starts it afresh.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::choose::{Backend, Chooser, Decision, Failure, Method, Reason, Subject};
use crate::hosts::memory::{self, Locks, Outcome, Settled, Slot};
use crate::hosts::planning::{locked, setting, subject};
use crate::hosts::record::Record;
use crate::hosts::warnings::how_to_refresh;
use crate::hosts::{Parameters, obstacles};
use crate::llvm::{Function, Mirror, Module};
use crate::machine::MachineCode;
use crate::plan::{Plan, Planner, Plans, Promises, Wanted};
use crate::target::Launch;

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
pub struct Request {
    module: String,
    kernel: String,
    processor: String,
    parameters: Vec<String>,
    /// What the module's copy hides of the function.
    #[serde(default)]
    hidden: String,
    /// Changes whenever the caller would compile the module differently.
    #[serde(default)]
    compiler: String,
    /// Why the caller can run no trial, if it can't.
    obstacle: Option<String>,
    /// What the trials have taken so far.
    #[serde(default)]
    seconds: f64,
    launch: Launch,
    /// The positions of the arguments that point into buffers of less than 2 GiB.
    small_arguments: Vec<u32>,
    /// With the number of each plan.
    compiled: Vec<(usize, MachineCode)>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// The number and the module of each plan. If `is_named`, their blocks state trip counts for
    /// the model of time, and the caller's own text can't stand in for stock.
    Compile { compile: Vec<(usize, String)>, is_named: bool },
    /// `count` is how many plans there are, besides stock. There is a `module` if a plan was chosen that
    /// the caller has not compiled.
    Decided { row: Box<Record>, count: usize, module: Option<String>, warning: Option<String> },
}

/// The caller's compiler.
struct Caller<'a> {
    compiled: BTreeMap<usize, &'a MachineCode>,
    /// The first plans that were wanted and that it has not compiled.
    missing: Vec<Plan>,
    obstacle: Option<String>,
}

impl Backend for Caller<'_> {
    fn prepare(&mut self) -> Result<(), Reason> {
        self.obstacle.clone().map_or(Ok(()), |cause| Err(Reason::NoTrial { cause }))
    }

    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>> {
        if self.missing.is_empty() {
            let is_missing = |plan: &&Plan| !self.compiled.contains_key(&plan.number);
            self.missing = plans.iter().filter(is_missing).cloned().collect();
        }
        let code = |plan: &Plan| self.compiled.get(&plan.number).map(|&code| code.clone());
        plans.iter().map(|plan| code(plan).ok_or(Failure::Hung)).collect()
    }
}

fn choose_for(function: &Function, request: &Request) -> Result<Answer, String> {
    let parameters = Parameters::from_items(request.parameters.iter().map(String::as_str))?;
    let mut mirror = Mirror::new(function, true).ok_or("it handles exceptions")?;
    mirror.state_small_buffers(&request.small_arguments);
    let small_arguments = !request.small_arguments.is_empty();
    let promises = Promises { small_arguments, ..parameters.promises() };
    let mut planner = Planner::new(&mirror.body, &mirror, promises, parameters.rewrites.clone());
    let compiled = request.compiled.iter().map(|(number, code)| (*number, code)).collect();
    let mut caller = Caller { compiled, missing: Vec::new(), obstacle: request.obstacle.clone() };
    // The launch's shared memory is in the figures, so none is left to take occupancy away.
    let launched = Subject {
        launch: Some(request.launch),
        dynamic_shared_memory: false,
        ..subject(&mirror, &parameters)
    };
    let known =
        format!("{}{:?}", request.hidden, (request.launch.threads, &request.small_arguments));
    let entry = memory::entry(function, &parameters, &known);
    let module = |plan: &Plan| {
        let text = mirror.module_text(&plan.draft.body, parameters.timeout()).ok().flatten();
        text.ok_or(format!("plan {} could not be applied", plan.number))
    };

    let host = || {
        [
            setting(&mirror, &launched),
            known.clone(),
            format!("{:?}", (&request.compiler, &request.obstacle)),
        ]
        .concat()
    };
    let (slot, mut warning) = (Slot::new(function, &parameters, host), None);
    let settled = Locks::default().settle(function, &parameters, || entry.clone())?;
    let pinned = settled.as_ref().and_then(Settled::pinned);
    let decided = settled.and_then(|settled| match settled {
        Settled::Stock(reason) => Some(Decision::stock(reason)),
        Settled::Pinned(plan) => {
            locked(Chooser::new(&mut planner, &mut caller, launched.clone()), plan, &parameters)
        }
    });
    let outcome = match decided {
        Some(decision) => decision.into(),
        None => 'choice: {
            if let Some(outcome) = slot.as_ref().and_then(|slot| slot.get(&mut planner)) {
                break 'choice outcome;
            }
            let method = parameters.plan.map_or(Method::Trials(parameters.trials()), Method::Given);
            let decision = Chooser::new(&mut planner, &mut caller, launched)
                .choose_and_measure(method, |reason| *reason != Reason::NoPromise);
            if !caller.missing.is_empty() {
                let compile = caller.missing.iter().map(|plan| Ok((plan.number, module(plan)?)));
                let is_named = mirror.has_marks();
                return Ok(Answer::Compile {
                    compile: compile.collect::<Result<_, String>>()?,
                    is_named,
                });
            }
            if let Some((_, failure)) = decision.failures().next() {
                return Err(failure.to_string());
            }
            let obstacles = obstacles::find(&mut planner, &mirror);
            let outcome =
                Outcome { decision, obstacles, seconds: request.seconds, is_remembered: false };
            warning = slot.and_then(|slot| slot.put(&outcome).err());
            outcome
        }
    };

    let Decision { plan, reason, .. } = &outcome.decision;
    let mut record = Record::new(function, Some(&mirror), &parameters, entry, pinned, &outcome);
    match (reason, &parameters.lock) {
        (Reason::NoPromise | Reason::StockIsBest, _)
            if outcome.obstacles.iter().any(|it| it.kind == "MayWrap") =>
        {
            record.row.reason += "; some indices may wrap"
        }
        (_, Some(lock)) if reason.needs_refresh() => {
            record.row.reason +=
                &format!(". To refresh the file, {}", how_to_refresh(lock, &parameters))
        }
        _ => {}
    }
    let is_new = plan.number > 0 && !caller.compiled.contains_key(&plan.number);
    let new = planner.find(Wanted::Number(plan.number)).filter(|_| is_new);
    let (module, count) = (new.as_ref().map(module).transpose()?, planner.first(usize::MAX).len());
    Ok(Answer::Decided { row: Box::new(record), count, module, warning })
}

pub fn choose(request: &Request) -> Result<Answer, String> {
    let mut result = Err(format!("there is no function {}", request.kernel));
    Module::read("llir", request.module.clone().into())?.visit(&request.processor, |function| {
        if function.name() == request.kernel {
            result = choose_for(function, request);
        }
    })?;
    result
}

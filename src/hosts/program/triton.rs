//! Chooses for a back end that is not this program's.
//!
//! Each batch of trials goes out as the modules to compile, and the next line of the input has their
//! machine code. The last answer is the decision. If a module does not compile, the caller ends this
//! program.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{answer, receive};
use crate::choose::{Chooser, Decision, Failure, Method, Reason};
use crate::driver::{Caller, Compiler, Decided, Driver, Host, Made, Parameter, Parameters};
use crate::driver::{Record, Store, Task, Toolset, how_to_refresh};
use crate::llvm::{Function, Mirror, Module};
use crate::machine::Assembled;
use crate::plan::{Plan, Plans, Wanted};
use crate::project::stamp;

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
pub struct KernelRequest {
    module: String,
    kernel: String,
    processor: String,
    parameters: Vec<String>,
    caller: Caller,
    /// For NVPTX.
    nvdisasm: Option<PathBuf>,
    /// Why the caller can run no trial, if it can't.
    obstacle: Option<String>,
}

impl Host for KernelRequest {
    /// Each function has a request of its own.
    fn foresee(&self, _: &Function) -> Option<Parameters> {
        None
    }

    /// A kernel is compiled anyway, so even the plan that the estimates favour gets a trial.
    fn choose(&self, chooser: Chooser, method: Method) -> Decision {
        let method = if let Method::Guess = method { Method::Trials(0) } else { method };
        chooser.choose_and_measure(method, |reason| *reason != Reason::NoPromise)
    }

    fn compiler<'a>(
        &'a self,
        mirror: &'a Mirror<'a>,
        parameters: &'a Parameters,
    ) -> Box<dyn Compiler + 'a> {
        Box::new(Piped { request: self, mirror, limit: parameters.timeout() })
    }

    fn caller(&self) -> Option<&Caller> {
        Some(&self.caller)
    }
}

fn module_of(plan: &Plan, mirror: &Mirror, limit: Duration) -> Result<String, String> {
    let text = mirror.module_text(&plan.draft.body, limit).ok().flatten();
    text.ok_or(format!("plan {} could not be applied", plan.number))
}

/// The caller's compiler.
struct Piped<'a> {
    request: &'a KernelRequest,
    mirror: &'a Mirror<'a>,
    limit: Duration,
}

impl Piped<'_> {
    fn batch(&self, plans: &[&Plan], store: Option<&Store>) -> Result<Vec<Made>, String> {
        let (mut known, mut wanted) = (Vec::new(), Vec::new());
        for plan in plans {
            let module = module_of(plan, self.mirror, self.limit)?;
            let key = store.map(|store| store.key(module.as_bytes()));
            let stored = Made::stored(store, &key);
            wanted.extend(stored.is_none().then_some((plan.number, module)));
            known.push((stored, key));
        }
        let mut compiled = Vec::<Assembled>::new().into_iter();
        if !wanted.is_empty() {
            // Named blocks state trip counts for the model of time. The caller's own text then can't
            // stand in for stock.
            answer(&json!({ "compile": wanted, "is_named": self.mirror.has_marks() }));
            compiled = receive::<Vec<_>>()?.unwrap_or_default().into_iter();
        }
        let made = known
            .into_iter()
            .map(|(stored, key)| stored.or_else(|| Some(Made::New(compiled.next()?, key))));
        made.collect::<Option<_>>().ok_or_else(|| "a module was not compiled".to_owned())
    }
}

impl Compiler for Piped<'_> {
    fn prepare(&mut self) -> Result<Toolset, Reason> {
        let KernelRequest { caller, processor, nvdisasm, obstacle, .. } = self.request;
        if let Some(cause) = obstacle.clone() {
            return Err(Reason::NoTrial { cause });
        }
        let stamps = format!("{:?}", nvdisasm.as_deref().map(stamp));
        let store = Store::new(|| Some([caller.compiler.clone(), processor.clone()]), &stamps);
        Ok(Toolset { nvdisasm: nvdisasm.clone(), stamps, store })
    }

    fn run(&self, plans: &[&Plan], store: Option<&Store>) -> Vec<Result<Made, Failure>> {
        match self.batch(plans, store) {
            Ok(all) => all.into_iter().map(Ok).collect(),
            Err(cause) => plans.iter().map(|_| Err(Failure::Failed(cause.clone()))).collect(),
        }
    }
}

fn choose_for(function: &Function, request: &KernelRequest) -> Result<(), String> {
    let task = Task::new(function, Parameters::from_items(&request.parameters)?, request);
    let parameters = &task.parameters;
    let Decided { outcome, planned } = Driver::default().decide(&task)?;
    let mut record = Record::new(&task, &outcome);
    match (&outcome.decision.reason, parameters.text(Parameter::Lock)) {
        (Reason::NoPromise | Reason::StockIsBest, _)
            if outcome.obstacles.iter().any(|it| it.kind == "MayWrap") =>
        {
            record.row.reason += "; some indices may wrap"
        }
        (reason, Some(lock)) if reason.needs_refresh() => {
            record.row.reason +=
                &format!(". To refresh the file, {}", how_to_refresh(lock, parameters))
        }
        _ => {}
    }
    let (mut module, mut plans) = (None, Vec::new());
    match planned {
        Some((planning, plan)) if plan.number > 0 => {
            module = Some(module_of(&plan, planning.mirror, parameters.timeout())?)
        }
        // That is how the autotuner asks which plans there are.
        Some((mut planning, _)) if parameters.plan() == Some(Wanted::Number(0)) => {
            plans = planning.planner.all().iter().map(|it| it.number).collect()
        }
        _ => {}
    }
    answer(&json!({
        "failure": outcome.decision.failures().next().map(|it| it.1.to_string()),
        "row": record,
        "module": module,
        "plans": plans,
        "warning": outcome.cache_error,
    }));
    Ok(())
}

pub fn choose(request: &KernelRequest) -> Result<(), String> {
    let mut result = Err(format!("there is no function {}", request.kernel));
    Module::read("llir", request.module.clone().into())?.visit(&request.processor, |function| {
        if function.name() == request.kernel {
            result = choose_for(function, request);
        }
    })?;
    result
}

//! The named passes.

mod phase;
mod planner;
mod remarks;
mod simple;
mod subscripts;

use std::fmt;

use crate::driver::{Driver, Host, Parameter, Settings, Task};
use crate::ir::Target;
use crate::llvm::Function;
use crate::remark::Remark;
pub use phase::Phase;

pub enum Pass {
    Planner(Settings, Driver),
    Sink,
    Merge,
    Split,
    PrintPlans(Settings),
    PrintSubscripts,
    Record(Settings),
}

const PLANNER: &str = "gepsink";
const RECORD: &str = "record-gepsink-options";
const SINK: &str = "sink-gep-const-offset";
const MERGE: &str = "merge-gep-const-offset";
const SUBSCRIPTS: &str = "print<gep-subscripts>";
const SPLIT: &str = "split-gep-const-offset";

impl Pass {
    /// None if the name is not one of ours.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        let (name, parameters) = match text.strip_suffix('>').and_then(|text| text.split_once('<'))
        {
            Some((name, parameters)) => (name, parameters),
            None => (text, ""),
        };
        let simple = |pass| match parameters {
            "" => Ok(pass),
            _ => Err(format!("{name}: unknown parameter '{parameters}'; this pass takes none")),
        };
        Some(match name {
            PLANNER => Settings::new(parameters).map(|it| Pass::Planner(it, Driver::default())),
            RECORD => Settings::new(parameters).map(Pass::Record),
            SINK => simple(Pass::Sink),
            MERGE => simple(Pass::Merge),
            SPLIT => simple(Pass::Split),
            "print" => match parameters.split_once(';').unwrap_or((parameters, "")) {
                (PLANNER, parameters) => Settings::new(parameters).map(Pass::PrintPlans),
                ("gep-subscripts", "") => Ok(Pass::PrintSubscripts),
                ("gep-subscripts", parameters) => Err(format!(
                    "{SUBSCRIPTS}: unknown parameter '{parameters}'; this pass takes none"
                )),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The pass that runs at the end of a default pipeline.
    pub fn automatic(phase: Phase) -> Result<Self, String> {
        let settings = Settings::new("")?;
        let defers = phase.link_follows() && !settings.general().has(Parameter::Early);
        Ok(if defers { Pass::Record(settings) } else { Pass::Planner(settings, Driver::default()) })
    }

    /// Its index in the shim's list of names.
    pub fn kind(&self) -> u32 {
        match self {
            Pass::Planner(..) => 0,
            Pass::Sink => 1,
            Pass::Merge => 2,
            Pass::Split => 3,
            Pass::PrintPlans(_) => 4,
            Pass::PrintSubscripts => 5,
            Pass::Record(_) => 6,
        }
    }

    /// For a function that the pass manager has kept from the planner.
    pub fn skipped(function: &Function) {
        let message = format!("{} is left unchanged: it is not to be optimized", function.name());
        if function.target() != Target::Other {
            function.remark(&Remark::missed("NotOptimized", None, message));
        }
    }

    /// Returns whether the function changed.
    pub fn run(&self, function: &Function) -> bool {
        if function.is_optnone() {
            return false;
        }
        match self {
            Pass::Planner(settings, _) | Pass::Record(settings)
                if settings.refuse_foreign_key(function) =>
            {
                false
            }
            Pass::Planner(settings, driver) => {
                function.silence_link_marker();
                let task = settings.foresee(function).map(|it| Task::new(function, it, settings));
                let has_changed = task.is_some_and(|task| planner::run(driver, &task));
                driver.finish(function);
                has_changed | settings.record_if_early(function)
            }
            Pass::Record(settings) => phase::defer(function, settings),
            Pass::Sink => simple::sink(function),
            Pass::Merge => simple::merge(function),
            Pass::Split => simple::split(function),
            Pass::PrintPlans(settings) => {
                let task = settings.of(function).map(|it| Task::new(function, it, settings));
                task.inspect(planner::print);
                false
            }
            Pass::PrintSubscripts => {
                subscripts::print(function);
                false
            }
        }
    }
}

/// As it is written in a pipeline.
impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |settings: &Settings| settings.general().without_defaults().list();
        let mut with_list = |name, settings| match list(settings).join(";") {
            list if list.is_empty() => f.write_str(name),
            list => write!(f, "{name}<{list}>"),
        };
        match self {
            Pass::Planner(settings, _) => with_list(PLANNER, settings),
            Pass::Record(settings) => with_list(RECORD, settings),
            Pass::Sink => f.write_str(SINK),
            Pass::Merge => f.write_str(MERGE),
            Pass::PrintSubscripts => f.write_str(SUBSCRIPTS),
            Pass::Split => f.write_str(SPLIT),
            Pass::PrintPlans(settings) => {
                write!(
                    f,
                    "print<{}>",
                    [vec![PLANNER.to_owned()], list(settings)].concat().join(";")
                )
            }
        }
    }
}

//! A function's outcome as a record of the report. `docs/reference.md` describes the fields.

use serde::Serialize;

use super::memory::Obstacle;
use super::row::Row;
use super::{Outcome, Parameter, Task};
use crate::ir::NodeId;
use crate::llvm::{signature, stable_symbol};
use crate::project::{LockKey, RECORD_VERSION};
use crate::remark::Location;

#[derive(Serialize)]
struct Placed {
    kind: String,
    message: String,
    shape: Option<String>,
    #[serde(flatten)]
    location: Location,
}

#[derive(Serialize)]
pub struct Record {
    version: u32,
    #[serde(flatten)]
    pub row: Row,
    name: String,
    short_name: String,
    signature: String,
    #[serde(flatten)]
    location: Location,
    lock_symbol: String,
    fingerprint: String,
    promises: Vec<String>,
    /// What the lock file named, unless that was stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pinned: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    former: Vec<LockKey>,
    /// The kernels whose time its plan changes, as the lock file spells symbols.
    kernels: Vec<String>,
    obstacles: Vec<Placed>,
    trial_seconds: f64,
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ir: Option<String>,
}

impl Record {
    /// The plan must not have been applied yet.
    pub fn new(task: &Task, outcome: &Outcome) -> Self {
        let (Task { function, parameters, .. }, key) = (task, task.lock_key());
        let Outcome { decision, obstacles, seconds, is_remembered, pinned, .. } = outcome;
        let place = |it: &Obstacle| {
            let (kind, message, shape) = (it.kind.clone(), it.message.clone(), it.shape.clone());
            let location = task.mirror()?.location(it.at.map(NodeId::new));
            Some(Placed { kind, message, shape, location })
        };
        let wants_ir = parameters.has(Parameter::KeepIr) && decision.plan.number > 0;
        Self {
            version: RECORD_VERSION,
            row: Row::new(function.name(), key.processor, decision),
            name: function.plain_name(),
            short_name: function.short_name(),
            signature: signature(&function.name()),
            location: function.location(),
            lock_symbol: key.symbol,
            fingerprint: key.fingerprint,
            promises: parameters.without(|it| !it.name().starts_with("assume-")).list(),
            pinned: pinned.map(|plan| plan.to_string()),
            former: outcome.former.clone(),
            kernels: function.kernels().iter().map(|it| stable_symbol(it)).collect(),
            obstacles: obstacles.iter().filter_map(place).collect(),
            trial_seconds: if decision.trials.is_empty() {
                0.0
            } else {
                (seconds * 1e3).round() / 1e3
            },
            cached: *is_remembered,
            ir: wants_ir.then(|| function.extract(parameters.timeout())).flatten(),
        }
    }
}

//! What a launch did, as the executor prints it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::interpreter::{Counts, Report};
use crate::launch::Launch;
use crate::memory::{Memory, Output};

/// Executions a wave from which an instruction counts as fully repeated.
const ENOUGH_TRIPS: f64 = 32.0;

#[derive(Serialize)]
pub struct Outcome {
    pub fault: String,
    outputs: BTreeMap<String, Output>,
    /// Instructions, waits and no-ops.
    pub steps: u64,
    #[serde(flatten)]
    pub counts: Counts,
    /// The share of the code that ran.
    coverage: f64,
    /// The same, weighted by how near it came to tens of trips.
    repetition: f64,
    lane_use: f64,
    /// The share of the waves that ran the code that ran.
    wave_use: f64,
    /// Sectors that an access asks for, where the model of time counts them as they fall.
    pub scatter: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    words: BTreeMap<String, Vec<u32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    listing: Vec<(u64, String)>,
}

/// In cycles of one SIMD or warp scheduler, summed over the waves that ran.
#[derive(Serialize)]
pub struct Time {
    pub warm: f64,
    pub streamed: f64,
    pub resident_waves: f64,
    /// The share of a workgroup's bytes that its neighbours have not brought in.
    pub own_share: f64,
    pub bounds: BTreeMap<&'static str, f64>,
}

impl Outcome {
    pub fn of<Traffic>(
        report: &Report<Traffic>,
        launch: &Launch,
        memory: &Memory,
        wave_size: u32,
    ) -> Result<Outcome> {
        let (counts, profile) = (report.counts, report.steps.get());
        let written: Vec<_> = report.written.get().iter().map(|it| (it.address, it.data)).collect();
        let steps = profile.iter().map(|step| step.executions).sum::<u64>();
        let work = profile.iter().filter(|step| step.is_work);
        let trips = work.map(|step| step.useful as f64 / counts.waves.max(1) as f64);
        let size = trips.clone().count().max(1) as f64;
        let ran: Vec<_> = trips.filter(|&trips| trips > 0.0).collect();
        let repeated = ran.iter().map(|trips| trips.clamp(1.0, ENOUGH_TRIPS).log(ENOUGH_TRIPS));
        let words = (launch.read.iter())
            .map(|(name, &count)| Ok((name.clone(), memory.words(name, count, &written)?)));
        let listed = profile.iter().filter(|_| launch.listing);
        Ok(Outcome {
            fault: report.fault.text(),
            outputs: memory.outputs(&written),
            steps,
            counts,
            coverage: ran.len() as f64 / size,
            repetition: repeated.sum::<f64>() / size,
            lane_use: counts.active_lanes as f64 / f64::from(wave_size) / steps.max(1) as f64,
            wave_use: ran.iter().map(|trips| trips.min(1.0)).sum::<f64>() / ran.len().max(1) as f64,
            scatter: 0.0,
            time: None,
            words: words.collect::<Result<_>>()?,
            listing: listed.map(|step| (step.executions, step.text.text())).collect(),
        })
    }
}

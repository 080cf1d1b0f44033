//! Where parameters come from. From the strongest source to the weakest:
//!
//! 1. the function's `annotate("gepsink<...>")`, or its IR attribute `"gepsink"="..."`
//! 2. the pipeline's `gepsink<...>`
//! 3. at a device link, what the function's file was compiled with
//! 4. the host's `-gepsink-...` options
//! 5. the variable `GEPSINK_OPTIONS`

use std::env;

use super::Parameters;
use crate::ir::Target;
use crate::llvm::{Function, host};

const VARIABLE: &str = "GEPSINK_OPTIONS";
const ATTRIBUTE: &str = "gepsink";
const RECORD: &str = "gepsink-compiled-with";

/// What a pass knows before it sees a function.
pub struct Settings {
    pipeline: Parameters,
    host: Parameters,
}

/// Reads a list that came with the code. Code must not choose a program to run, or its options.
fn parse_from_code(list: &str) -> Result<Parameters, String> {
    match Parameters::parse(list)? {
        Parameters { ptxas: Some(_), .. } => Err("ptxas can't be set for one function".to_owned()),
        Parameters { ptxas_options: Some(_), .. } => {
            Err("ptxas-options can't be set for one function".to_owned())
        }
        Parameters { early: true, .. } => Err("early can't be set for one function".to_owned()),
        parameters => Ok(parameters),
    }
}

fn parse_annotation(text: &str) -> Result<Parameters, String> {
    let list = text.strip_prefix("gepsink<").and_then(|rest| rest.strip_suffix('>'));
    parse_from_code(list.ok_or_else(|| format!("'{text}' is not of the form gepsink<...>"))?)
}

impl Settings {
    pub fn new(pipeline: &str) -> Result<Self, String> {
        Self::from_items(pipeline.split(';'))
    }

    pub fn from_items<'a>(pipeline: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let variable = env::var_os(VARIABLE).unwrap_or_default();
        let variable = Parameters::parse(&variable.to_string_lossy())
            .map_err(|cause| format!("gepsink: in {VARIABLE}: {cause}"))?;
        let error = |cause| format!("gepsink: {cause}");
        let options = Parameters::from_items(host::given_options().iter().map(String::as_str));
        Ok(Self {
            pipeline: Parameters::from_items(pipeline).map_err(error)?,
            host: options.map_err(error)?.over(&variable),
        })
    }

    /// Those that hold for a function that has none of its own.
    pub fn general(&self) -> Parameters {
        self.pipeline.clone().over(&self.host)
    }

    /// None, after an error, if the function's own are malformed.
    pub fn of(&self, function: &Function) -> Option<Parameters> {
        let combined = || {
            let recorded = parse_from_code(&function.attribute(RECORD))?.over(&self.host);
            let mut all = self.pipeline.clone().over(&recorded);
            all = parse_from_code(&function.attribute(ATTRIBUTE))?.over(&all);
            for text in function.annotations().iter().filter(|text| text.starts_with("gepsink")) {
                all = parse_annotation(text)?.over(&all);
            }
            Ok(all)
        };
        let report = |cause: String| {
            function.error(&format!("gepsink: in an attribute of {}: {cause}", function.name()))
        };
        combined().map_err(report).ok()
    }

    /// Whether the build has turned the planner off, or has run it already. It then says nothing.
    pub fn is_off_for_build(&self, function: &Function) -> bool {
        self.general().off || parse_from_code(&function.attribute(RECORD)).is_ok_and(|it| it.off)
    }

    /// Keeps a device link from planning what was planned early. Returns whether it had to.
    pub fn record_if_early(&self, function: &Function) -> bool {
        let is_early = self.general().early && function.target() != Target::Other;
        if is_early {
            function.set_attribute(RECORD, "off");
        }
        is_early
    }

    /// Leaves the parameters on the function for the device link. Returns whether there were any.
    pub fn record(&self, function: &Function) -> bool {
        let mut parameters = self.general();
        (parameters.ptxas, parameters.ptxas_options, parameters.early) = (None, None, false);
        let list = parameters.list().join(";");
        if !list.is_empty() {
            function.set_attribute(RECORD, &list);
        }
        !list.is_empty()
    }
}

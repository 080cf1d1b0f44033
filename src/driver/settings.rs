//! Where parameters come from. From the strongest source to the weakest:
//!
//! 1. the function's `annotate("gepsink<...>")`, or its IR attribute `"gepsink"="..."`
//! 2. the pipeline's `gepsink<...>`
//! 3. at a device link, what the function's file was compiled with
//! 4. the host's `-gepsink-...` options
//! 5. the variable `GEPSINK_OPTIONS`
//!
//! `gepsink tune` and `gepsink bisect` steer a build that they know nothing of. So their variable
//! `GEPSINK_OVERRIDE`, with a parameter on each line, is stronger than all of these.

use std::cell::OnceCell;
use std::{env, path};

use super::compiler_cache::{self, Unseen};
use super::{Host, Parameter, Parameters, toolkit};
use crate::ir::Target;
use crate::llvm::{Function, host};
use crate::project::digest;

pub const VARIABLE: &str = "GEPSINK_OPTIONS";
pub const OVERRIDE: &str = "GEPSINK_OVERRIDE";
const ATTRIBUTE: &str = "gepsink";
const RECORD: &str = "gepsink-compiled-with";
const UNIT: &str = "gepsink-unit";

/// What a pass knows before it sees a function.
pub struct Settings {
    pipeline: Parameters,
    host: Parameters,
    forced: Parameters,
    /// Those that the command line shows.
    shown: Parameters,
    /// Whether a compiler cache would store the object under too weak a key, once that is known.
    is_refused: OnceCell<bool>,
}

/// Reads a list that came with the code.
fn parse_from_code(list: &str) -> Result<Parameters, String> {
    let parameters = Parameters::parse(list)?;
    match Parameter::all().find(|&it| it.is_for_host_alone() && parameters.has(it)) {
        Some(refused) => Err(format!("{} can't be set for one function", refused.name())),
        None => Ok(parameters),
    }
}

/// Each parameter that is a path, with the attribute that takes it to the device link.
fn recorded_paths() -> impl Iterator<Item = (Parameter, String)> {
    Parameter::all().filter(|it| it.is_path()).map(|it| (it, format!("{RECORD}-{}", it.name())))
}

fn parse_annotation(text: &str) -> Result<Parameters, String> {
    let list = text.strip_prefix("gepsink<").and_then(|rest| rest.strip_suffix('>'));
    parse_from_code(list.ok_or_else(|| format!("'{text}' is not of the form gepsink<...>"))?)
}

/// Names the compilation that a function is from, so that the next one can replace its records. None if
/// nothing tells it from other compilations.
pub fn unit(function: &Function) -> Option<String> {
    let recorded = Some(function.attribute(UNIT)).filter(|unit| !unit.is_empty());
    recorded.or_else(|| {
        // A link's output is often a temporary file, and its module has no name of its own.
        let input = path::Path::new(&function.module_name()).canonicalize().ok()?;
        Some(digest(format!("{input:?} {:?}", path::absolute(toolkit::output()?).ok()?)))
    })
}

impl Settings {
    pub fn new(pipeline: &str) -> Result<Self, String> {
        Self::from_items(pipeline.split(';'))
    }

    pub fn from_items(pipeline: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, String> {
        let variable = env::var_os(VARIABLE).unwrap_or_default();
        let variable = Parameters::parse(&variable.to_string_lossy())
            .map_err(|cause| format!("gepsink: in {VARIABLE}: {cause}"))?;
        let forced = env::var_os(OVERRIDE).unwrap_or_default();
        let forced = Parameters::from_items(forced.to_string_lossy().lines())
            .map_err(|cause| format!("gepsink: in {OVERRIDE}: {cause}"))?;
        let error = |cause| format!("gepsink: {cause}");
        let pipeline = Parameters::from_items(pipeline).map_err(error)?;
        let options = Parameters::from_items(host::given_options()).map_err(error)?;
        Ok(Self {
            shown: pipeline.over(&options),
            pipeline,
            host: options.over(&variable),
            forced,
            is_refused: OnceCell::new(),
        })
    }

    /// Those that hold for a function that has none of its own.
    pub fn general(&self) -> Parameters {
        self.pipeline.over(&self.host)
    }

    fn unseen(&self) -> Unseen {
        let (general, shown) = (self.general(), self.shown.for_code().list());
        let mut parameters = general.for_code().list();
        parameters.retain(|item| !shown.contains(item));
        parameters.extend(self.forced.for_code().list());
        let all = general.forced_by(&self.forced);
        let files = [Parameter::Lock, Parameter::Profile].map(|it| all.text(it).map(str::to_owned));
        Unseen { parameters, files: files.into_iter().flatten().collect() }
    }

    /// Fails the compilation if ccache or sccache would serve its object to builds with other parameters.
    /// Returns whether it has.
    pub fn refuse_foreign_key(&self, function: &Function) -> bool {
        let refuse = || {
            let objection = compiler_cache::objection(self.unseen());
            objection.inspect(|cause| function.error(&format!("gepsink: {cause}"))).is_some()
        };
        // No source can turn on what the command line has turned off.
        !self.shown.has(Parameter::Off)
            && (function.target() != Target::Other || self.general().has(Parameter::AnyTarget))
            && *self.is_refused.get_or_init(refuse)
    }

    /// None, after an error, if the function's own are malformed.
    pub fn of(&self, function: &Function) -> Option<Parameters> {
        let combined = || {
            let mut recorded = parse_from_code(&function.attribute(RECORD))?;
            // A library may have been compiled on another machine, so the link's own paths come first.
            for (parameter, attribute) in recorded_paths().filter(|it| !self.host.has(it.0)) {
                let path = Some(function.attribute(&attribute)).filter(|it| !it.is_empty());
                path.into_iter().for_each(|path| recorded.set_path(parameter, path));
            }
            let mut all = self.pipeline.over(&recorded.over(&self.host));
            all = parse_from_code(&function.attribute(ATTRIBUTE))?.over(&all);
            for text in function.annotations().iter().filter(|text| text.starts_with("gepsink")) {
                all = parse_annotation(text)?.over(&all);
            }
            Ok(all.forced_by(&self.forced))
        };
        let report = |cause: String| {
            function.error(&format!("gepsink: in an attribute of {}: {cause}", function.name()))
        };
        combined().map_err(report).ok()
    }

    /// Whether the build has turned the planner off, or has run it already. It then says nothing.
    pub fn is_off_for_build(&self, function: &Function) -> bool {
        let recorded = parse_from_code(&function.attribute(RECORD)).unwrap_or_default();
        self.general().has(Parameter::Off) || recorded.has(Parameter::Off)
    }

    /// Keeps a device link from planning what was planned early. Returns whether it had to.
    pub fn record_if_early(&self, function: &Function) -> bool {
        let is_early = self.general().has(Parameter::Early) && function.target() != Target::Other;
        if is_early {
            function.set_attribute(RECORD, "off");
        }
        is_early
    }

    /// Leaves the parameters on the function for the device link. Returns whether there were any.
    pub fn record(&self, function: &Function) -> bool {
        let parameters = self.general();
        let has_report = parameters.has(Parameter::Report);
        if has_report {
            function.record_source();
        }
        let unit = has_report.then(|| unit(function)).flatten();
        let mut attributes = Vec::from_iter(unit.map(|unit| (UNIT.to_owned(), unit)));
        // The link may run in another folder, and a path may hold a semicolon.
        attributes.extend(recorded_paths().filter_map(|(parameter, attribute)| {
            Some((
                attribute,
                path::absolute(parameters.text(parameter)?).ok()?.display().to_string(),
            ))
        }));
        let others = parameters.without(Parameter::is_for_host_alone);
        attributes.push((RECORD.to_owned(), others.list().join(";")));
        attributes.retain(|(_, value)| !value.is_empty());
        attributes.iter().for_each(|(name, value)| function.set_attribute(name, value));
        !attributes.is_empty()
    }
}

impl Host for Settings {
    fn foresee(&self, later: &Function) -> Option<Parameters> {
        self.of(later).filter(|_| !self.is_off_for_build(later))
    }
}

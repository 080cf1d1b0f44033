//! The one table of parameters. `gepsink<...>`, the host's `-gepsink-...` options, the variables and
//! the wheel's program all follow from it.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::time::Duration;

use glob::Pattern;

use crate::choose::DEFAULT_TRIALS;
use crate::plan::{Promises, Recipe, Wanted};

/// What a parameter takes. A number comes with its default.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Count(usize),
    Seconds(usize),
    Mebibytes(usize),
    PlanName,
    RewriteList,
    Program,
    /// Separated by spaces.
    Words,
    Folder,
    File,
    /// It may be given more than once.
    Glob,
}

impl Takes {
    /// What stands for the value in an error, and in the host's `-help`.
    fn placeholders(self) -> (&'static str, &'static str) {
        match self {
            Self::Nothing => ("", ""),
            Self::Count(_) => ("=N", "N"),
            Self::Seconds(_) => ("=SECONDS", "seconds"),
            Self::Mebibytes(_) => ("=MIB", "MiB"),
            Self::PlanName => ("=K", "K"),
            Self::RewriteList => ("=LIST", "list"),
            Self::Program => ("=PATH", "path"),
            Self::Words => ("=OPTIONS", "options"),
            Self::Folder => ("=DIR", "folder"),
            Self::File => ("=FILE", "file"),
            Self::Glob => ("=GLOB", "glob"),
        }
    }

    /// The value in its usual spelling. None if it is malformed.
    fn read(self, value: Option<&str>) -> Option<String> {
        let number = || value?.parse::<usize>().ok();
        Some(match self {
            Self::Nothing => value.is_none().then(String::new)?,
            Self::Count(_) => number()?.to_string(),
            Self::Seconds(_) => number().filter(|&it| it > 0)?.to_string(),
            Self::Mebibytes(_) => u32::try_from(number()?).ok().filter(|&it| it > 0)?.to_string(),
            Self::PlanName => Wanted::parse(value?)?.to_string(),
            Self::RewriteList => Recipe::parse(value?)?.name,
            _ => value.filter(|it| !it.is_empty())?.to_owned(),
        })
    }
}

macro_rules! table {
    ($($parameter:ident $name:literal $takes:expr, $help:literal;)*) => {
        /// In the order in which lists have them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Parameter {
            $(#[doc = $help] $parameter),*
        }

        const TABLE: &[(Parameter, &str, Takes, &str)] = {
            use Takes::*;
            &[$((Parameter::$parameter, $name, $takes, $help)),*]
        };
    };
}

table! {
    Trials "trials" Count(DEFAULT_TRIALS), "Compile at most N plans besides stock";
    Plan "plan" PlanName, "Apply the plan of this number or name, with no trial";
    AssumeNoWrap "assume-no-wrap" Nothing, "Promise that index arithmetic does not wrap";
    Ptxas "ptxas" Program, "The ptxas for NVPTX trials";
    Timeout "timeout" Seconds(300), "Stop a trial that takes longer";
    AnyTarget "any-target" Nothing, "Plan for targets that are no GPU too";
    Early "early" Nothing, "Plan now, even if a device link follows";
    Off "off" Nothing, "Turn the gepsink pass off";
    Rewrites "rewrites" RewriteList, "Have one plan, of these rewrites";
    AnyProcessor "any-processor" Nothing,
        "Plan for processors whose addressing rules are not checked";
    PtxasOptions "ptxas-options" Words, "Further options that the real ptxas gets";
    AssumeSmallBuffers "assume-small-buffers" Nothing,
        "Promise that no access is 2 GiB or more from its pointer";

    // From here on, they are for a whole project.
    Cache "cache" Folder, "Remember decisions there";
    CacheSize "cache-size" Mebibytes(64), "The most that the cache may hold";
    Report "report" Folder, "Write each decision there";
    Lock "lock" File, "Apply its plans, with no trial";
    Refresh "refresh" Nothing, "Run trials for what the lock file lacks";
    Unlocked "unlocked" Nothing, "For `gepsink tune`: pass over the lock file of any weaker source";
    Known "known" File, "For `gepsink tune`: the lock file in which to find renamed functions";
    KeepIr "keep-ir" Nothing, "For `gepsink bisect`: put each planned function's IR into its record";
    Profile "profile" File, "Plan only the kernels that take 95% of its time";
    Only "only" Glob, "Plan only functions of such a name";
    Skip "skip" Glob, "Leave functions of such a name alone";
}

impl Parameter {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    /// Those that users are told of.
    pub fn public() -> impl Iterator<Item = Self> {
        Self::all().filter(|it| !matches!(it, Self::Unlocked | Self::Known | Self::KeepIr))
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    fn takes(self) -> Takes {
        TABLE[self as usize].2
    }

    /// What the host's `-help` calls its value, which is empty for a switch, and what it says of it.
    pub fn help(self) -> (&'static str, &'static str) {
        (self.takes().placeholders().1, TABLE[self as usize].3)
    }

    /// Whether it names a file or a folder to use.
    pub fn is_path(self) -> bool {
        matches!(self.takes(), Takes::Folder | Takes::File)
    }

    /// Code must not choose a program to run, its options, a file, or when it is planned.
    pub fn is_for_host_alone(self) -> bool {
        self.is_path()
            || matches!(self.takes(), Takes::Program | Takes::Words)
            || self == Self::Early
    }

    fn changes_code(self) -> bool {
        !matches!(self, Self::Cache | Self::CacheSize | Self::Report | Self::Known | Self::KeepIr)
    }

    /// The default of one that bounds trials.
    fn usual(self) -> Option<Vec<String>> {
        let (Takes::Count(usual) | Takes::Seconds(usual)) = self.takes() else { return None };
        Some(vec![usual.to_string()])
    }
}

fn refuse(problem: &str, item: &str) -> String {
    let list = |is_for_project| {
        let part = Parameter::public().filter(|&it| (it >= Parameter::Cache) == is_for_project);
        let all = Vec::from_iter(part.map(|it| [it.name(), it.takes().placeholders().0].concat()));
        format!("{} and {}", all[..all.len() - 1].join(", "), all[all.len() - 1])
    };
    let (own, project) = (list(false), list(true));
    format!("{problem} '{item}'; the valid ones are {own}, and for a whole project {project}")
}

fn read(item: &str) -> Result<(Parameter, String), String> {
    let (name, value) = item.split_once('=').map_or((item, None), |it| (it.0, Some(it.1)));
    let parameter = Parameter::all().find(|it| it.name() == name);
    let parameter = parameter.ok_or_else(|| refuse("unknown parameter", item))?;
    let malformed = || refuse("malformed parameter", item);
    match (parameter.takes(), parameter.takes().read(value)) {
        (Takes::PlanName, None) => {
            let names = Vec::from_iter(Wanted::names()).join(", ");
            Err(format!("{}. K is a number, or one of {names}", malformed()))
        }
        (Takes::Glob, Some(glob)) => match Pattern::new(&glob) {
            Ok(_) => Ok((parameter, glob)),
            Err(error) => Err(format!("malformed glob in '{item}': {}", error.msg)),
        },
        (_, value) => Ok((parameter, value.ok_or_else(malformed)?)),
    }
}

/// `tiles::copy<float>` is also called `tiles::copy`.
fn without_template_arguments(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |letter: &char| {
        depth += i32::from(*letter == '<');
        let is_outside = depth == 0;
        depth -= i32::from(*letter == '>');
        is_outside
    };
    name.chars().filter(is_outside).collect()
}

/// Those that are given, with their values, which are well-formed.
#[derive(Clone, Debug, Default)]
pub struct Parameters(BTreeMap<Parameter, Vec<String>>);

impl Parameters {
    /// Reads a list like `trials=2;assume-no-wrap`.
    pub fn parse(list: &str) -> Result<Self, String> {
        Self::from_items(list.split(';'))
    }

    pub fn from_items(items: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, String> {
        let mut parameters = Self::default();
        for item in items.into_iter().filter(|item| !item.as_ref().is_empty()) {
            let (parameter, value) = read(item.as_ref())?;
            let values = parameters.0.entry(parameter).or_default();
            values.retain(|_| parameter.takes() == Takes::Glob);
            values.push(value);
        }
        Ok(parameters)
    }

    pub fn has(&self, parameter: Parameter) -> bool {
        self.0.contains_key(&parameter)
    }

    pub fn text(&self, parameter: Parameter) -> Option<&str> {
        Some(self.0.get(&parameter)?.first()?)
    }

    pub fn set_path(&mut self, parameter: Parameter, path: String) {
        self.0.insert(parameter, vec![path]);
    }

    pub fn without(&self, is_dropped: impl Fn(Parameter) -> bool) -> Self {
        let mut rest = self.clone();
        rest.0.retain(|&parameter, _| !is_dropped(parameter));
        rest
    }

    /// These, and those of `weaker` that they leave open. No source can clear another's switch.
    pub fn over(&self, weaker: &Self) -> Self {
        let mut all = weaker.without(|parameter| match parameter {
            // All three say how a plan is chosen, so they come from one source.
            Parameter::Plan => self.has(Parameter::Trials) || self.has(Parameter::Lock),
            Parameter::Lock => self.has(Parameter::Unlocked),
            _ => false,
        });
        for (&parameter, own) in &self.0 {
            let added = all.0.remove(&parameter).filter(|_| parameter == Parameter::Skip);
            all.0.insert(parameter, [own.clone(), added.unwrap_or_default()].concat());
        }
        all.0.remove(&Parameter::Unlocked);
        all
    }

    /// `forced` are those of `GEPSINK_OVERRIDE`. Their lock file is to be taken as it is.
    pub fn forced_by(&self, forced: &Self) -> Self {
        forced.over(&self.without(|it| it == Parameter::Refresh && forced.has(Parameter::Lock)))
    }

    /// Whether `only` and `skip` let the function of this symbol, plain name and short name be planned.
    pub fn selects(&self, names: impl FnOnce() -> [String; 3]) -> bool {
        let names = LazyCell::new(|| {
            let [symbol, plain, short] = names();
            [symbol, without_template_arguments(&plain), plain, short]
        });
        let fits = |glob: &String| {
            let pattern = Pattern::new(glob).expect("it was read before");
            names.iter().any(|name| glob == name || pattern.matches(name))
        };
        let any_fits = |parameter| Some(self.0.get(&parameter)?.iter().any(fits));
        any_fits(Parameter::Only).unwrap_or(true) && !any_fits(Parameter::Skip).unwrap_or(false)
    }

    fn number(&self, parameter: Parameter) -> usize {
        let (Takes::Count(usual) | Takes::Seconds(usual) | Takes::Mebibytes(usual)) =
            parameter.takes()
        else {
            unreachable!("{parameter:?} takes no number")
        };
        self.text(parameter).map_or(usual, |digits| digits.parse().expect("it was read before"))
    }

    pub fn trials(&self) -> usize {
        self.number(Parameter::Trials)
    }

    /// How long one trial may take.
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.number(Parameter::Timeout) as u64)
    }

    pub fn cache_bytes(&self) -> u64 {
        (self.number(Parameter::CacheSize) as u64) << 20
    }

    pub fn plan(&self) -> Option<Wanted> {
        Wanted::parse(self.text(Parameter::Plan)?)
    }

    pub fn rewrites(&self) -> Option<Recipe> {
        Recipe::parse(self.text(Parameter::Rewrites)?)
    }

    pub fn promises(&self) -> Promises {
        Promises {
            no_wrap: self.has(Parameter::AssumeNoWrap),
            small_buffers: self.has(Parameter::AssumeSmallBuffers),
            small_arguments: false,
        }
    }

    #[cfg(feature = "program")]
    pub fn with_defaults(&self) -> Self {
        self.over(&Self(Parameter::all().filter_map(|it| Some((it, it.usual()?))).collect()))
    }

    pub fn without_defaults(&self) -> Self {
        self.without(|it| it.usual().as_ref() == self.0.get(&it))
    }

    /// Those that can change the code.
    pub fn for_code(&self) -> Self {
        self.without_defaults().without(|it| !it.changes_code())
    }

    /// As they are written.
    pub fn list(&self) -> Vec<String> {
        let all = self.0.iter().flat_map(|(it, values)| values.iter().map(move |each| (it, each)));
        let spell = |(parameter, value): (&Parameter, &String)| match parameter.takes() {
            Takes::Nothing => parameter.name().to_owned(),
            _ => format!("{}={value}", parameter.name()),
        };
        all.map(spell).collect()
    }
}

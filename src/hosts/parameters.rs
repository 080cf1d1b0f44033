//! The parameters of `gepsink<...>`, as one source gives them.

use std::time::Duration;

use glob::Pattern;

use crate::choose::DEFAULT_TRIALS;
use crate::plan::{Promises, Recipe, Wanted};

const VALID: &str = "trials=N, plan=K, assume-no-wrap, ptxas=PATH, timeout=SECONDS, any-target, early, off, rewrites=LIST, any-processor, ptxas-options=OPTIONS and assume-small-buffers, and for a whole project cache=DIR, cache-size=MIB, report=DIR, lock=FILE, refresh, only=GLOB and skip=GLOB";
const DEFAULT_TIMEOUT_SECONDS: usize = 300;
const DEFAULT_CACHE_MIB: u64 = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameters {
    trials: Option<usize>,
    pub plan: Option<Wanted>,
    /// The one plan there is, in place of the listed ones.
    pub rewrites: Option<Recipe>,
    pub assume_no_wrap: bool,
    pub assume_small_buffers: bool,
    pub ptxas: Option<String>,
    /// Separated by spaces.
    pub ptxas_options: Option<String>,
    pub any_processor: bool,
    timeout_seconds: Option<usize>,
    pub any_target: bool,
    /// Plan at compile time even if a device link follows.
    pub early: bool,
    pub off: bool,
    pub cache: Option<String>,
    cache_mib: Option<u32>,
    pub report: Option<String>,
    pub lock: Option<String>,
    /// Run trials for what the lock file lacks.
    pub refresh: bool,
    only: Vec<Pattern>,
    skip: Vec<Pattern>,
    /// For `gepsink tune`: pass over the lock file of any weaker source.
    unlocked: bool,
    /// For `gepsink bisect`: put the IR of each function that gets a plan into its record.
    pub keep_ir: bool,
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

impl Parameters {
    /// Reads a list like `trials=2;assume-no-wrap`.
    pub fn parse(list: &str) -> Result<Self, String> {
        Self::from_items(list.split(';'))
    }

    pub fn from_items<'a>(items: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let mut parameters = Self::default();
        for item in items.filter(|item| !item.is_empty()) {
            let error = |problem: &str| format!("{problem} '{item}'; the valid ones are {VALID}");
            let malformed = || error("malformed parameter");
            let (name, value) =
                item.split_once('=').map_or((item, None), |(name, value)| (name, Some(value)));
            let number = || value.and_then(|digits| digits.parse().ok()).ok_or_else(malformed);
            let flag = || value.is_none().then_some(true).ok_or_else(malformed);
            let text =
                || value.filter(|it| !it.is_empty()).map(str::to_owned).ok_or_else(malformed);
            let glob = || {
                let explain = |error: glob::PatternError| {
                    format!("malformed glob in '{item}': {}", error.msg)
                };
                Pattern::new(&text()?).map_err(explain)
            };
            match name {
                "trials" => parameters.trials = Some(number()?),
                "plan" => {
                    let names = || Wanted::names().collect::<Vec<_>>().join(", ");
                    let unknown =
                        || format!("{}. K is a number, or one of {}", malformed(), names());
                    parameters.plan = Some(value.and_then(Wanted::parse).ok_or_else(unknown)?)
                }
                "rewrites" => {
                    parameters.rewrites = Some(value.and_then(Recipe::parse).ok_or_else(malformed)?)
                }
                "assume-no-wrap" => parameters.assume_no_wrap = flag()?,
                "assume-small-buffers" => parameters.assume_small_buffers = flag()?,
                "ptxas" => parameters.ptxas = Some(text()?),
                "ptxas-options" => parameters.ptxas_options = Some(text()?),
                "any-processor" => parameters.any_processor = flag()?,
                "timeout" => match number()? {
                    0 => return Err(malformed()),
                    seconds => parameters.timeout_seconds = Some(seconds),
                },
                "any-target" => parameters.any_target = flag()?,
                "early" => parameters.early = flag()?,
                "off" => parameters.off = flag()?,
                "cache" => parameters.cache = Some(text()?),
                "cache-size" => match u32::try_from(number()?) {
                    Ok(size @ 1..) => parameters.cache_mib = Some(size),
                    _ => return Err(malformed()),
                },
                "report" => parameters.report = Some(text()?),
                "lock" => parameters.lock = Some(text()?),
                "refresh" => parameters.refresh = flag()?,
                "only" => parameters.only.push(glob()?),
                "skip" => parameters.skip.push(glob()?),
                "unlocked" => parameters.unlocked = flag()?,
                "keep-ir" => parameters.keep_ir = flag()?,
                _ => return Err(error("unknown parameter")),
            }
        }
        Ok(parameters)
    }

    /// These, and those of `weaker` that they leave open. No source can clear another's switch.
    pub fn over(self, weaker: &Self) -> Self {
        Self {
            trials: self.trials.or(weaker.trials),
            // All three say how a plan is chosen, so they come from one source.
            plan: self
                .plan
                .or(weaker.plan.filter(|_| self.trials.is_none() && self.lock.is_none())),
            rewrites: self.rewrites.or_else(|| weaker.rewrites.clone()),
            assume_no_wrap: self.assume_no_wrap || weaker.assume_no_wrap,
            assume_small_buffers: self.assume_small_buffers || weaker.assume_small_buffers,
            ptxas: self.ptxas.or_else(|| weaker.ptxas.clone()),
            timeout_seconds: self.timeout_seconds.or(weaker.timeout_seconds),
            ptxas_options: self.ptxas_options.or_else(|| weaker.ptxas_options.clone()),
            any_processor: self.any_processor || weaker.any_processor,
            any_target: self.any_target || weaker.any_target,
            early: self.early || weaker.early,
            off: self.off || weaker.off,
            cache: self.cache.or_else(|| weaker.cache.clone()),
            cache_mib: self.cache_mib.or(weaker.cache_mib),
            report: self.report.or_else(|| weaker.report.clone()),
            lock: self.lock.or_else(|| weaker.lock.clone().filter(|_| !self.unlocked)),
            refresh: self.refresh || weaker.refresh,
            only: if self.only.is_empty() { weaker.only.clone() } else { self.only },
            skip: [self.skip, weaker.skip.clone()].concat(),
            unlocked: false,
            keep_ir: self.keep_ir || weaker.keep_ir,
        }
    }

    /// `forced` are those of `GEPSINK_OVERRIDE`. Their lock file is to be taken as it is.
    pub fn forced_by(mut self, forced: &Self) -> Self {
        self.refresh &= forced.lock.is_none();
        forced.clone().over(&self)
    }

    /// Whether `only` and `skip` let the function of this symbol and plain name be planned.
    pub fn selects(&self, symbol: &str, plain: &str) -> bool {
        let names = [symbol, plain, &without_template_arguments(plain)];
        let fits =
            |glob: &Pattern| names.iter().any(|&name| glob.as_str() == name || glob.matches(name));
        (self.only.is_empty() || self.only.iter().any(fits)) && !self.skip.iter().any(fits)
    }

    /// Those that name a file or a folder to use, by their names.
    pub fn paths(&mut self) -> [(&'static str, &mut Option<String>); 3] {
        [("cache", &mut self.cache), ("report", &mut self.report), ("lock", &mut self.lock)]
    }

    pub fn cache_bytes(&self) -> u64 {
        self.cache_mib.map_or(DEFAULT_CACHE_MIB, u64::from) << 20
    }

    pub fn promises(&self) -> Promises {
        let (no_wrap, small_buffers) = (self.assume_no_wrap, self.assume_small_buffers);
        Promises { no_wrap, small_buffers, small_arguments: false }
    }

    pub fn trials(&self) -> usize {
        self.trials.unwrap_or(DEFAULT_TRIALS)
    }

    /// How long one trial may take.
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS) as u64)
    }

    pub fn without_defaults(&self) -> Self {
        Self {
            trials: self.trials.filter(|&trials| trials != DEFAULT_TRIALS),
            timeout_seconds: self.timeout_seconds.filter(|&limit| limit != DEFAULT_TIMEOUT_SECONDS),
            ..self.clone()
        }
    }

    /// Those that can change the code.
    pub fn for_code(&self) -> Self {
        Self {
            cache: None,
            cache_mib: None,
            report: None,
            keep_ir: false,
            ..self.without_defaults()
        }
    }

    /// Those that are given, as they are written.
    pub fn list(&self) -> Vec<String> {
        let items = [
            self.trials.map(|trials| format!("trials={trials}")),
            self.plan.map(|plan| format!("plan={plan}")),
            self.assume_no_wrap.then(|| "assume-no-wrap".to_owned()),
            self.ptxas.as_ref().map(|path| format!("ptxas={path}")),
            self.timeout_seconds.map(|seconds| format!("timeout={seconds}")),
            self.any_target.then(|| "any-target".to_owned()),
            self.early.then(|| "early".to_owned()),
            self.off.then(|| "off".to_owned()),
            self.rewrites.as_ref().map(|recipe| format!("rewrites={}", recipe.name)),
            self.any_processor.then(|| "any-processor".to_owned()),
            self.ptxas_options.as_ref().map(|options| format!("ptxas-options={options}")),
            self.assume_small_buffers.then(|| "assume-small-buffers".to_owned()),
            self.cache.as_ref().map(|folder| format!("cache={folder}")),
            self.cache_mib.map(|size| format!("cache-size={size}")),
            self.report.as_ref().map(|folder| format!("report={folder}")),
            self.lock.as_ref().map(|file| format!("lock={file}")),
            self.refresh.then(|| "refresh".to_owned()),
            self.unlocked.then(|| "unlocked".to_owned()),
            self.keep_ir.then(|| "keep-ir".to_owned()),
        ];
        let only = self.only.iter().map(|glob| format!("only={glob}"));
        let skip = self.skip.iter().map(|glob| format!("skip={glob}"));
        items.into_iter().flatten().chain(only).chain(skip).collect()
    }
}

//! What was chosen for a function, and why. Every report is a view of this.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Binds;
use crate::machine::Figures;
use crate::plan::{Plan, STOCK};

/// A plan, as users name it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// 0 is stock.
    pub number: usize,
    pub name: String,
}

impl From<&Plan> for Label {
    fn from(plan: &Plan) -> Self {
        Self { number: plan.number, name: plan.recipe.name.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Reason {
    /// The user named the plan.
    Asked {
        plan: String,
    },
    /// The user named a plan that the function doesn't have.
    NoSuchPlan {
        plan: String,
    },
    /// No trial was wanted, and the estimates favour the plan.
    Guessed,
    /// No plan is worth a trial or, without trials, none has an estimate that is good enough.
    NoPromise,
    /// Trials were wanted and can't run.
    NoTrial {
        cause: String,
    },
    /// No trial could see all the code that shares registers with the function.
    UnseenCalls {
        cause: String,
    },
    /// Its addressing rules may differ from those that the rewrites rest on.
    UncheckedProcessor {
        processor: String,
    },
    /// The trial of stock failed, so nothing can be compared with it.
    StockUnmeasured,
    /// The plan was the best of those tried.
    Won,
    StockIsBest,
    /// The function is `optnone`, or the planner is off for it.
    NotOptimized,
    /// `only` or `skip` leaves it out.
    Skipped,
    /// The profile gives its kernels too little of the time.
    Cold,
    /// The lock file names the plan.
    Locked,
    /// The lock file has the function only as it was before.
    Changed,
    NotInLock,
    /// The lock file names a plan that the function doesn't have, or that equals stock.
    NoEdits {
        plan: String,
    },
}

impl Reason {
    /// Whether the lock file has no line that serves the function.
    pub fn needs_refresh(&self) -> bool {
        matches!(self, Self::Changed | Self::NotInLock | Self::NoEdits { .. })
    }

    /// As every report puts it, after so many trials of plans.
    pub fn words(&self, trials: usize) -> String {
        match self {
            Self::Asked { plan } if plan == "0" || plan == STOCK => {
                "stock was asked for".to_owned()
            }
            Self::Asked { plan } => format!("plan {plan} was asked for"),
            Self::NoSuchPlan { plan } => format!("there is no plan {plan}"),
            Self::Guessed => "the estimates favour it".to_owned(),
            Self::NoPromise => "no plan promised a gain, so none was tried".to_owned(),
            Self::NoTrial { cause } => format!("trials can't run: {cause}"),
            Self::UnseenCalls { cause } => cause.clone(),
            Self::UncheckedProcessor { processor } if processor.starts_with("generic") => {
                "it names no processor, so its addressing rules are not checked; give one with -mcpu, \
                 or any-processor plans for it all the same"
                    .to_owned()
            }
            Self::UncheckedProcessor { processor } => format!(
                "the addressing rules of {processor} are not checked; any-processor plans for it all the same"
            ),
            Self::StockUnmeasured => "it could not be measured".to_owned(),
            Self::Won => format!("it was the best (trials: {trials})"),
            Self::StockIsBest => format!("no plan beat it (trials: {trials})"),
            Self::NotOptimized => "it is not to be optimized".to_owned(),
            Self::Skipped => "only or skip leaves it out".to_owned(),
            Self::Cold => "the profile leaves it out".to_owned(),
            Self::Locked => "the lock file says so".to_owned(),
            Self::Changed => "it has changed since the lock file was written".to_owned(),
            Self::NotInLock => "it is not in the lock file".to_owned(),
            Self::NoEdits { plan } => format!("the lock file's plan {plan} makes no edits in it"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    /// It was stopped when its time was up.
    Hung,
    Failed(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hung => f.write_str("it did not finish"),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

/// A kernel's name in the machine code, and its figures.
pub type Kernel = (String, Figures);

/// Why a plan can't replace stock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objection {
    MoreSpills,
    FewerWaves,
    /// By the model, in one of the scenarios.
    MayLose,
    NoMargin,
    /// One of the first three holds for another kernel of the trial.
    HarmsAnother,
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::MoreSpills => "spills more",
            Self::FewerWaves => "holds fewer waves",
            Self::MayLose => "loses at some trip counts, branches or launches",
            Self::NoMargin => "gains too little",
            Self::HarmsAnother => "harms another kernel",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Over stock's.
    pub modelled_time: f64,
    pub objection: Option<Objection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub plan: Label,
    /// For each kernel that was compiled: the function itself first, and the others by name.
    pub outcome: Result<Vec<Kernel>, Failure>,
    /// None if this trial or stock's has failed.
    pub verdict: Option<Verdict>,
}

impl Trial {
    /// The one that ranks plans, and that reports show.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.outcome.as_ref().ok()?.first()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub plan: Label,
    pub reason: Reason,
    /// In the order in which they ran. Stock's is the first, if there are any.
    pub trials: Vec<Trial>,
    /// Why there are no trials, where a report wanted figures.
    pub no_figures: Option<Reason>,
    /// With the plan: by its trial, or else by its estimate.
    pub binds: Option<Binds>,
}

impl Decision {
    /// For a function that was not looked at.
    pub fn stock(reason: Reason) -> Self {
        let plan = Label { number: 0, name: STOCK.to_owned() };
        Self { plan, reason, trials: Vec::new(), no_figures: None, binds: None }
    }

    fn trial(&self, number: usize) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.plan.number == number)
    }

    pub fn kernel(&self, number: usize) -> Option<&Kernel> {
        self.trial(number)?.kernel()
    }

    /// The chosen plan's over stock's, if both were measured.
    pub fn modelled_time(&self) -> Option<f64> {
        Some(self.trial(self.plan.number)?.verdict?.modelled_time)
    }

    /// Those of the plans that were measured beside stock.
    pub fn verdicts(&self) -> impl Iterator<Item = (&Label, Verdict)> {
        self.trials.iter().skip(1).filter_map(|trial| Some((&trial.plan, trial.verdict?)))
    }

    pub fn before(&self) -> Option<Figures> {
        Some(self.kernel(0)?.1)
    }

    pub fn after(&self) -> Option<Figures> {
        Some(self.kernel(self.plan.number)?.1)
    }

    /// How many plans were compiled besides stock.
    pub fn plans_tried(&self) -> usize {
        self.trials.len().saturating_sub(1)
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Label, &Failure)> {
        self.trials.iter().filter_map(|trial| Some((&trial.plan, trial.outcome.as_ref().err()?)))
    }
}

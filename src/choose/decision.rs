//! What was chosen for a function, and why. Every report is a view of this.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::gpu::Figures;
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
    /// No plan's estimate was good enough.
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
}

impl Reason {
    /// As every report puts it, after so many trials of plans.
    pub fn words(&self, trials: usize) -> String {
        match self {
            Self::Asked { plan } if plan == "0" || plan == STOCK => {
                "stock was asked for".to_owned()
            }
            Self::Asked { plan } => format!("plan {plan} was asked for"),
            Self::NoSuchPlan { plan } => format!("there is no plan {plan}"),
            Self::Guessed => "the estimates favour it".to_owned(),
            Self::NoPromise => "no plan promised a gain".to_owned(),
            Self::NoTrial { cause } => format!("trials can't run: {cause}"),
            Self::UnseenCalls { cause } => cause.clone(),
            Self::UncheckedProcessor { processor } => format!(
                "the addressing rules of {processor} are not checked; any-processor plans for it all the same"
            ),
            Self::StockUnmeasured => "it could not be measured".to_owned(),
            Self::Won => format!("it was the best (trials: {trials})"),
            Self::StockIsBest => format!("no plan beat it (trials: {trials})"),
            Self::NotOptimized => "it is not to be optimized".to_owned(),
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub plan: Label,
    /// For each kernel that was compiled: the function itself first, and the others by name.
    pub outcome: Result<Vec<Kernel>, Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub plan: Label,
    pub reason: Reason,
    /// In the order in which they ran. Stock's is the first, if there are any.
    pub trials: Vec<Trial>,
    /// Why there are no trials, where a report wanted figures.
    pub no_figures: Option<Reason>,
}

impl Decision {
    /// For a function that was not looked at.
    #[cfg(feature = "program")]
    pub fn stock(reason: Reason) -> Self {
        let plan = Label { number: 0, name: STOCK.to_owned() };
        Self { plan, reason, trials: Vec::new(), no_figures: None }
    }

    /// The one that reports show.
    pub fn kernel(&self, number: usize) -> Option<&Kernel> {
        self.trials.iter().find(|trial| trial.plan.number == number)?.outcome.as_ref().ok()?.first()
    }

    #[cfg(any(test, feature = "program"))]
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

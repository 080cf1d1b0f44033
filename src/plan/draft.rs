//! Runs rewrites, each on the result of those before it.
//!
//! A rewrite takes any body, with an oracle that answers for it, and gives one that refines it.
//! So every sequence of rewrites refines the function. Only the untouched function is covered by
//! `assume-no-wrap`: the arithmetic that a rewrite adds may wrap on purpose.

use super::analysis::Analysis;
use super::bases::{Layout, Sharer};
use crate::address::Derived;
use crate::ir::{Body, Oracle};
use crate::remark::Remark;

/// A function with some rewrites carried out, and what they did.
#[derive(Clone)]
pub struct Draft {
    pub body: Body,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Has a say in how groups get their bases. Such rewrites that follow each other share one
    /// sweep over the groups.
    Bases(fn(&mut Layout)),
    Edit(fn(&Body, &dyn Oracle) -> Draft),
    /// An edit that is graded by the number that ends its name.
    Priced(fn(&Body, &dyn Oracle, u32) -> Draft),
}

#[derive(Debug)]
pub struct Rewrite {
    pub name: &'static str,
    /// For `print<gepsink>`. Empty for one that is too small to mention.
    pub does: &'static str,
    pub action: Action,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub rewrite: &'static Rewrite,
    /// 0 unless the rewrite is priced.
    pub price: u32,
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        (self.rewrite.name, self.price) == (other.rewrite.name, other.price)
    }
}

impl Eq for Step {}

/// Runs `steps` on `start`, or else on the untouched function, which `original` describes.
pub fn run(original: &mut Analysis, start: Option<&Draft>, steps: &[Step]) -> Draft {
    let (untouched, llvm) = (original.decomposer.body, original.decomposer.oracle);
    let mut remarks = start.map_or_else(Vec::new, |draft| draft.remarks.clone());
    let mut latest = None;
    let is_bases = |step: &Step| matches!(step.rewrite.action, Action::Bases(_));
    for stage in steps.chunk_by(|a, b| is_bases(a) && is_bases(b)) {
        let edited = latest.as_ref().or(start.map(|draft| &draft.body));
        let body = edited.unwrap_or(untouched);
        let oracle = Derived::new(untouched, llvm, body);
        let done = match stage[0].rewrite.action {
            Action::Edit(edit) => edit(body, &oracle),
            Action::Priced(edit) => edit(body, &oracle, stage[0].price),
            Action::Bases(_) if edited.is_none() => sweep(original, stage),
            Action::Bases(_) => sweep(&mut Analysis::new(body, &oracle, false), stage),
        };
        remarks.extend(done.remarks);
        latest = Some(done.body);
    }
    Draft { body: latest.expect("there are steps"), remarks }
}

fn sweep(analysis: &mut Analysis, stage: &[Step]) -> Draft {
    let mut layout = Layout::default();
    for step in stage {
        if let Action::Bases(join) = step.rewrite.action {
            join(&mut layout);
        }
    }
    let Analysis { decomposer, groups, assume_no_wrap, .. } = analysis;
    let (body, remarks) = Sharer::new(decomposer, &layout, *assume_no_wrap).run(groups);
    Draft { body, remarks }
}

//! Runs rewrites, each on the result of those before it.
//!
//! A rewrite takes any body, with an oracle that answers for it, and gives one that refines it.
//! So every sequence of rewrites refines the function. Only the untouched function is covered by
//! `assume-no-wrap`: the arithmetic that a rewrite adds may wrap on purpose.

use super::analysis::Analysis;
use super::bases::{Layout, Sharer};
use crate::address::Derived;
use crate::emit::Builder;
use crate::ir::{Body, Limit, NodeId, Oracle};
use crate::range::Ranges;
use crate::remark::Remark;

/// A function with some rewrites carried out, and what they did.
#[derive(Clone)]
pub struct Draft {
    pub body: Body,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Promises {
    pub no_wrap: bool,
    /// It is about the addresses that are accessed, which no rewrite changes. So it covers any body.
    pub small_buffers: bool,
    /// The same, of the arguments that have `Flags::SMALL_BUFFER`.
    pub small_arguments: bool,
}

/// A body with its ranges.
pub struct Stage<'a> {
    pub body: &'a Body,
    /// Its facts include the ranges.
    pub oracle: &'a dyn Oracle,
    pub ranges: &'a Ranges<'a>,
    /// The instructions that may run and are needed, in their order.
    pub order: Vec<NodeId>,
    pub promises: Promises,
    pub original: &'a Body,
    /// It answers for `original`.
    pub llvm: &'a dyn Oracle,
}

impl<'a> Stage<'a> {
    fn enter<T>(
        original: &Body,
        llvm: &dyn Oracle,
        promises: Promises,
        body: &Body,
        work: impl FnOnce(&Stage) -> T,
    ) -> T {
        let derived = Derived::new(original, llvm, body);
        let ranges = &Ranges::new(body, &derived);
        let mut order = body.schedule(&body.needed());
        order.retain(|&id| ranges.is_live(body.place(id).block));
        let oracle = &derived.within(ranges.all());
        work(&Stage { body, oracle, ranges, order, promises, original, llvm })
    }

    /// Works on another edit of the same function.
    pub fn again<T>(&self, body: &Body, work: impl FnOnce(&Stage) -> T) -> T {
        Self::enter(self.original, self.llvm, self.promises, body, work)
    }

    pub fn builder(&self) -> Builder<'a> {
        Builder::new(self.body, self.oracle)
    }

    pub fn width(&self, id: NodeId) -> u32 {
        self.body.width(id).expect("an integer or a pointer")
    }

    /// Says how many of something there are, at the first of them. There is no remark for none.
    pub fn remark(&self, name: &'static str, about: &[NodeId], what: &str) -> Vec<Remark> {
        let first = about.iter().map(|&id| self.body.place(id).before).min();
        Vec::from_iter(
            first.map(|at| Remark::passed(name, Some(at), format!("{what}: {}", about.len()))),
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Has a say in how groups get their bases. Such rewrites that follow each other share one
    /// sweep over the groups.
    Bases(fn(&mut Layout)),
    Edit(fn(&Body, &dyn Oracle) -> Draft),
    /// An edit that needs ranges. The rewrites after one have them in their facts too.
    Ranged(fn(&Stage) -> Draft),
    /// An edit that is graded by the number that ends its name.
    Priced(fn(&Body, &dyn Oracle, u32) -> Draft),
    /// Changes nothing, and keeps the plan's other rewrites from using `assume-small-buffers`.
    Waive,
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

impl Step {
    pub fn needs_ranges(&self) -> bool {
        matches!(self.rewrite.action, Action::Ranged(_))
    }

    pub fn waives(&self) -> bool {
        matches!(self.rewrite.action, Action::Waive)
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        (self.rewrite.name, self.price) == (other.rewrite.name, other.price)
    }
}

impl Eq for Step {}

/// Runs `steps` on the untouched function, which `original` describes. `done` has the result of
/// some first ones, with their count.
pub fn run(
    original: &mut Analysis,
    mut promises: Promises,
    steps: &[Step],
    done: Option<(&Draft, usize)>,
) -> Draft {
    let (untouched, llvm) = (original.decomposer.body, original.decomposer.oracle);
    if steps.iter().any(Step::waives) {
        promises = Promises { no_wrap: promises.no_wrap, ..Promises::default() };
    }
    let (start, count) = done.unzip();
    let (before, steps) = steps.split_at(count.unwrap_or(0));
    let mut remarks = start.map_or_else(Vec::new, |draft| draft.remarks.clone());
    let (mut latest, mut has_ranges) = (None, before.iter().any(Step::needs_ranges));
    let is_bases = |step: &Step| matches!(step.rewrite.action, Action::Bases(_));
    for stage in steps.chunk_by(|a, b| is_bases(a) && is_bases(b)) {
        let edited = latest.as_ref().or(start.map(|draft| &draft.body));
        let body = edited.unwrap_or(untouched);
        let mut plain = |oracle: &dyn Oracle| match stage[0].rewrite.action {
            Action::Edit(edit) => edit(body, oracle),
            Action::Priced(edit) => edit(body, oracle, stage[0].price),
            Action::Bases(_) if edited.is_none() => sweep(original, stage),
            Action::Bases(_) => sweep(&mut Analysis::new(body, oracle, false), stage),
            Action::Ranged(_) | Action::Waive => Draft { body: body.clone(), remarks: Vec::new() },
        };
        has_ranges |= stage[0].needs_ranges();
        let done = match has_ranges && llvm.allows(Limit::Ranged, untouched.len()) {
            true => {
                Stage::enter(untouched, llvm, promises, body, |it| match stage[0].rewrite.action {
                    Action::Ranged(edit) => edit(it),
                    _ => plain(it.oracle),
                })
            }
            false => plain(&Derived::new(untouched, llvm, body)),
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

//! Chooses for a module's later functions ahead of their turn, so that they share each run of nvdisasm.
//!
//! nvdisasm takes longer to start than a small kernel takes to compile. So when a function's trials wait
//! for it, the later functions make their trials too, and all are listed together, batch by batch.
//!
//! Those functions are not changed or spoken of until the pass reaches them. Each then takes its answer
//! only if its question is still the same, by the cache's own key. So the choices are those that one
//! function after another would get, and a wrong guess here only wastes time.

use std::cell::{OnceCell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Outcome;
use super::planning::{Choose, Planning, mirror};
use super::{Parameters, trials};
use crate::llvm::{Function, FunctionId, Mirror};

/// No more functions are taken once they have so many values. That bounds the memory for their plans
/// and listings, and their trials outweigh another start of nvdisasm a hundred times.
const MOST_VALUES: usize = 100_000;

/// What the pass will do with a later function.
pub enum Later {
    Stays,
    /// It gets a plan that needs no choosing.
    MayChange,
    Chooses(Box<Parameters>),
}

/// An outcome, and whether the cache could be told of it.
type Answer = (Outcome, Result<(), String>);

/// For each function that was taken ahead, its question and the answer. There is none after a panic.
#[derive(Default)]
pub struct Ahead(RefCell<FxHashMap<FunctionId, Option<(String, Answer)>>>);

/// None if its trials wait.
fn attempt(planning: &mut Planning, choose: Choose) -> Option<Answer> {
    let outcome = planning.attempt(choose)?;
    let kept = planning.remember(&outcome);
    Some((outcome, kept))
}

fn begin(planning: &mut Planning, choose: Choose) -> Option<Answer> {
    planning.recall().map(|outcome| (outcome, Ok(()))).or_else(|| attempt(planning, choose))
}

impl Ahead {
    pub fn forget(&self) {
        self.0.take();
    }

    /// For the function whose turn it is.
    pub fn answer(
        &self,
        planning: &mut Planning,
        choose: Choose,
        foresee: &dyn Fn(&Function) -> Later,
    ) -> Answer {
        let function = planning.mirror.function;
        let early = self.0.borrow_mut().remove(&function.id()).flatten();
        let early = early.filter(|it| planning.question().as_ref() == Some(&it.0)).map(|it| it.1);
        early.or_else(|| begin(planning, choose)).unwrap_or_else(|| {
            function.with_later(|later| {
                let parameters: Vec<_> = later.iter().map(|_| OnceCell::new()).collect();
                let mirrors: Vec<_> = later.iter().map(|_| OnceCell::new()).collect();
                let places = parameters.iter().zip(&mirrors);
                let others = self.gather(function, later.iter().zip(places), choose, foresee);
                self.finish(planning, others, choose)
            })
        })
    }

    /// Runs a step for a later function, and keeps its answer. Returns its planning if that has to wait.
    fn advance<'a>(
        &self,
        id: FunctionId,
        step: impl FnOnce() -> Option<(Option<Answer>, Planning<'a>)>,
    ) -> Option<Planning<'a>> {
        let mut waiting = None;
        let step = || match step()? {
            (Some(answer), planning) => Some((planning.question()?, answer)),
            (None, planning) => {
                waiting = Some(planning);
                None
            }
        };
        // A panic will come again in the function's own turn, under its own name.
        let answer = panic::catch_unwind(AssertUnwindSafe(step)).unwrap_or(None);
        self.0.borrow_mut().insert(id, answer);
        waiting
    }

    /// Begins to choose for the later functions, and returns those that wait. It leaves out one whose trial
    /// holds a function that may change before its turn.
    fn gather<'a, 'f: 'a>(
        &self,
        first: &Function,
        later: impl Iterator<Item = (&'f Function<'f>, Place<'a, 'f>)>,
        choose: Choose,
        foresee: &dyn Fn(&Function) -> Later,
    ) -> Vec<Planning<'a>> {
        let (mut waiting, mut values) = (Vec::new(), 0);
        let mut may_change = FxHashSet::from_iter([first.id()]);
        for (function, (own_parameters, own_mirror)) in later {
            let id = function.id();
            if !self.0.borrow().contains_key(&id) {
                let is_free = || function.compiled_with().iter().all(|it| !may_change.contains(it));
                match foresee(function) {
                    Later::Stays => continue,
                    Later::Chooses(it)
                        if function.processor() == first.processor() && is_free() =>
                    {
                        let parameters = own_parameters.get_or_init(|| *it);
                        waiting.extend(self.advance(id, || {
                            let mirror = own_mirror.get_or_init(|| mirror(function, parameters));
                            let mut planning = Planning::new(mirror.as_ref()?, parameters);
                            values += planning.mirror.body.len();
                            Some((begin(&mut planning, choose), planning))
                        }));
                    }
                    Later::Chooses(_) | Later::MayChange => {}
                }
            }
            if !self.stays_stock(id) {
                may_change.insert(id);
            }
            if values >= MOST_VALUES {
                break;
            }
        }
        waiting
    }

    fn stays_stock(&self, id: FunctionId) -> bool {
        let answers = self.0.borrow();
        matches!(answers.get(&id), Some(Some((_, (outcome, _)))) if outcome.decision.plan.number == 0)
    }

    /// Lists one batch of each function that waits, until none does.
    fn finish(&self, first: &mut Planning, mut others: Vec<Planning>, choose: Choose) -> Answer {
        let mut answer = None;
        loop {
            let own = answer.is_none().then_some((&mut first.trials.compiled, &mut first.spent));
            let all = others.iter_mut().map(|it| (&mut it.trials.compiled, &mut it.spent));
            let (mut batches, spent): (Vec<_>, Vec<_>) = own.into_iter().chain(all).unzip();
            let start = Instant::now();
            trials::list(&mut batches);
            let share = start.elapsed().div_f64(spent.len() as f64);
            spent.into_iter().for_each(|spent| *spent += share);

            answer = answer.or_else(|| attempt(first, choose));
            let waiting = others.into_iter().filter_map(|mut planning| {
                let id = planning.mirror.function.id();
                self.advance(id, || Some((attempt(&mut planning, choose), planning)))
            });
            others = waiting.collect();
            if let Some(answer) = answer.take_if(|_| others.is_empty()) {
                return answer;
            }
        }
    }
}

/// Where a later function's parameters and mirror lie while its planning borrows them.
type Place<'a, 'f> = (&'a OnceCell<Parameters>, &'a OnceCell<Option<Mirror<'f>>>);

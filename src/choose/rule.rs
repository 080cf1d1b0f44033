//! The one rule that chooses between compilations. It sees their machine code, and nothing of how they
//! were made.

use super::{Objection, Verdict};
use crate::gpu::Occupancy;
use crate::machine::{Cycles, Figures, Pipe, Scenario};

/// A plan replaces stock only if it takes at most this share of its time, in the mean of the usual
/// scenarios.
pub const MARGIN: f64 = 0.98;
/// The share that it may take in the worst of all scenarios.
const LIMIT: f64 = 1.05;

/// What a trial tells of one kernel.
#[derive(Clone, Debug)]
pub struct Measured {
    pub figures: Figures,
    /// In each of [`Scenario::all`].
    pub cycles: Vec<Cycles>,
    pub small_block_occupancy: Occupancy,
}

/// What holds whatever the model says: no more spilling, and no fewer resident waves.
pub fn failed_gate(stock: &Figures, plan: &Figures) -> Option<Objection> {
    if plan.spill_bytes > stock.spill_bytes {
        Some(Objection::MoreSpills)
    } else if plan.occupancy < stock.occupancy || plan.wave_limit < stock.wave_limit {
        Some(Objection::FewerWaves)
    } else {
        None
    }
}

/// Judges plans against one untouched kernel.
#[derive(Clone, Debug)]
pub struct Rule {
    pub stock: Measured,
    /// What starting a wave takes, in usual blocks and in small ones.
    pub dispatch: [f64; 2],
    /// If so, a launch may hold occupancy down whatever the registers allow.
    pub dynamic_shared_memory: bool,
}

impl Rule {
    pub fn waves(&self, kernel: &Measured, scenario: Scenario) -> f64 {
        match (self.dynamic_shared_memory, scenario.has_small_blocks) {
            (false, false) => kernel.figures.occupancy.into(),
            (false, true) => kernel.small_block_occupancy.into(),
            (true, false) => self.stock.figures.occupancy.into(),
            (true, true) => 1.0,
        }
    }

    /// The plan's time over stock's.
    fn ratios(&self, plan: &Measured) -> impl Iterator<Item = (Scenario, f64)> {
        Scenario::all().enumerate().map(move |(index, scenario)| {
            let dispatch = self.dispatch[usize::from(scenario.has_small_blocks)];
            let time = |it: &Measured| {
                // No plan changes which words a kernel reads and writes.
                let mut cycles = it.cycles[index];
                cycles[Pipe::Memory] = self.stock.cycles[index][Pipe::Memory];
                cycles.time(self.waves(it, scenario), dispatch)
            };
            (scenario, time(plan) / time(&self.stock))
        })
    }

    /// Why the plan might harm the kernel.
    pub fn harm(&self, plan: &Measured) -> Option<Objection> {
        let may_lose = || self.ratios(plan).any(|(_, ratio)| ratio > LIMIT);
        failed_gate(&self.stock.figures, &plan.figures)
            .or_else(|| may_lose().then_some(Objection::MayLose))
    }

    pub fn verdict(&self, plan: &Measured) -> Verdict {
        let usual = self.ratios(plan).filter(|(scenario, _)| scenario.is_usual());
        let logarithms: Vec<_> = usual.map(|(_, ratio)| ratio.ln()).collect();
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        // Finer differences mean nothing, and C libraries differ in a logarithm's last bit.
        let modelled_time = (mean * 1e3).round() / 1e3;
        let lacks_margin = (modelled_time > MARGIN).then_some(Objection::NoMargin);
        Verdict { modelled_time, objection: self.harm(plan).or(lacks_margin) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same in every scenario.
    fn kernel(waves: u32, vector: f64, lone: f64) -> Measured {
        let occupancy = Occupancy::new(waves, 1);
        let mut cycles = Cycles { lone, ..Cycles::default() };
        cycles[Pipe::Vector] = vector;
        Measured {
            figures: Figures { occupancy, wave_limit: waves, ..Figures::default() },
            cycles: Scenario::all().map(|_| cycles).collect(),
            small_block_occupancy: occupancy,
        }
    }

    fn rule(stock: Measured) -> Rule {
        Rule { stock, dispatch: [0.0; 2], dynamic_shared_memory: false }
    }

    fn judge(stock: Measured, plan: &Measured) -> (f64, Option<Objection>) {
        let verdict = rule(stock).verdict(plan);
        (verdict.modelled_time, verdict.objection)
    }

    #[test]
    fn a_plan_needs_two_percent() {
        let with = |vector| judge(kernel(2, 1e4, 0.0), &kernel(2, vector, 0.0));
        assert_eq!([9800.0, 9850.0].map(with), [(0.98, None), (0.985, Some(Objection::NoMargin))]);
    }

    #[test]
    fn no_gain_pays_for_five_percent_in_any_one_scenario() {
        for index in 0..Scenario::all().count() {
            let with = |vector| {
                let mut plan = kernel(2, 1e3, 0.0);
                plan.cycles[index][Pipe::Vector] = vector;
                judge(kernel(2, 1e4, 0.0), &plan).1
            };
            assert_eq!([10490.0, 10510.0].map(with), [None, Some(Objection::MayLose)]);
        }
    }

    #[test]
    fn a_gain_in_unusual_scenarios_alone_is_none() {
        let mut plan = kernel(2, 1e3, 0.0);
        let usual = Scenario::all().zip(&mut plan.cycles).filter(|it| it.0.is_usual());
        usual.for_each(|(_, cycles)| cycles[Pipe::Vector] = 1e4);
        assert_eq!(judge(kernel(2, 1e4, 0.0), &plan), (1.0, Some(Objection::NoMargin)));
    }

    #[test]
    fn no_time_pays_for_a_spill_or_for_a_wave() {
        let (stock, quick) = (|| kernel(2, 1e4, 0.0), kernel(2, 1e3, 0.0));
        let with = |figures| judge(stock(), &Measured { figures, ..quick.clone() }).1;
        assert_eq!(with(Figures { spill_bytes: 4, ..quick.figures }), Some(Objection::MoreSpills));
        assert_eq!(with(Figures { wave_limit: 1, ..quick.figures }), Some(Objection::FewerWaves));
        assert_eq!(judge(stock(), &kernel(1, 1e3, 0.0)).1, Some(Objection::FewerWaves));
    }

    #[test]
    fn waves_pay_only_while_waits_are_what_binds() {
        assert_eq!(judge(kernel(1, 1e3, 1e5), &kernel(2, 1e3, 1e5)), (0.5, None));
        let bound_by_issue = judge(kernel(4, 1e4, 1e4), &kernel(8, 1e4, 1e4));
        assert_eq!(bound_by_issue, (0.995, Some(Objection::NoMargin)));
    }

    #[test]
    fn dispatch_hides_what_a_short_wave_saves() {
        let with = |dispatch| {
            let rule = Rule { dispatch: [dispatch; 2], ..rule(kernel(8, 60.0, 0.0)) };
            rule.verdict(&kernel(8, 30.0, 0.0)).objection
        };
        assert_eq!([0.0, 233.0].map(with), [None, Some(Objection::NoMargin)]);
    }

    #[test]
    fn a_plan_has_the_memory_traffic_of_stock() {
        let mut stock = kernel(8, 100.0, 0.0);
        stock.cycles.iter_mut().for_each(|cycles| cycles[Pipe::Memory] = 1e4);
        assert_eq!(judge(stock, &kernel(8, 50.0, 0.0)), (1.0, Some(Objection::NoMargin)));
    }

    #[test]
    fn a_plan_must_not_lose_if_smaller_blocks_take_its_new_waves() {
        let (stock, plan) = (|| kernel(1, 0.0, 1e5), kernel(2, 0.0, 1.1e5));
        assert_eq!(judge(stock(), &plan), (0.55, None));
        let held = Measured { small_block_occupancy: Occupancy::new(1, 1), ..plan };
        assert_eq!(judge(stock(), &held), (0.55, Some(Objection::MayLose)));
    }

    #[test]
    fn dynamic_shared_memory_may_take_any_wave_away() {
        let rule = Rule { dynamic_shared_memory: true, ..rule(kernel(8, 1e4, 2e4)) };
        assert_eq!(rule.verdict(&kernel(16, 1e4, 2e4)).modelled_time, 1.0);
        let waits_more = kernel(8, 9e3, 3e4);
        assert_eq!(rule.harm(&waits_more), Some(Objection::MayLose));
        assert_eq!(Rule { dynamic_shared_memory: false, ..rule }.harm(&waits_more), None);
    }

    #[test]
    fn code_with_no_instruction_takes_as_long_as_itself() {
        let idle = || kernel(1, 0.0, 0.0);
        assert_eq!(judge(idle(), &idle()), (1.0, Some(Objection::NoMargin)));
    }
}

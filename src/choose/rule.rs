//! The one rule that chooses between compilations.

use std::cmp::Reverse;

use crate::gpu::Figures;

/// The extra instructions, in percent, that a plan may pay for what it gains.
const ALLOWED_FOR_NOTHING: u64 = 2;
const ALLOWED_FOR_A_GAIN: u64 = 10;
const ALLOWED_FOR_DOUBLED_OCCUPANCY: u64 = 25;

/// Judges plans against the untouched function.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub stock: Figures,
    /// If so, a launch may hold occupancy down whatever the registers allow.
    pub dynamic_shared_memory: bool,
    /// An instruction in a loop weighs as much as this many outside. It only ranks.
    pub loop_weight: u64,
}

impl Rule {
    fn pays_at_most(&self, plan: &Figures, percent: u64) -> bool {
        let within =
            |after: u32, before: u32| 100 * u64::from(after) <= (100 + percent) * u64::from(before);
        within(plan.instructions, self.stock.instructions)
            && within(plan.loop_instructions, self.stock.loop_instructions)
    }

    /// Whether a gain could justify so many instructions.
    pub fn could_afford(&self, plan: &Figures) -> bool {
        self.pays_at_most(plan, ALLOWED_FOR_A_GAIN)
    }

    fn gains_occupancy(&self, plan: &Figures) -> bool {
        !self.dynamic_shared_memory
            && plan.wave_limit > self.stock.wave_limit
            && plan.occupancy > self.stock.occupancy
    }

    pub fn is_worse(&self, plan: &Figures) -> bool {
        let stock = &self.stock;
        let is_doubled =
            plan.wave_limit >= 2 * stock.wave_limit && plan.occupancy >= stock.occupancy.doubled();
        let allowance = match self.gains_occupancy(plan) {
            true if is_doubled => ALLOWED_FOR_DOUBLED_OCCUPANCY,
            true => ALLOWED_FOR_A_GAIN,
            false if plan.spill_bytes < stock.spill_bytes => ALLOWED_FOR_A_GAIN,
            false => ALLOWED_FOR_NOTHING,
        };
        let loses_occupancy =
            plan.occupancy < stock.occupancy || plan.wave_limit < stock.wave_limit;
        plan.spill_bytes > stock.spill_bytes
            || loses_occupancy
            || !self.pays_at_most(plan, allowance)
    }

    /// Lower is better. Occupancy that may be taken away counts only when it is free.
    fn rank(&self, plan: &Figures) -> impl Ord {
        let counts = !self.dynamic_shared_memory || self.pays_at_most(plan, 0);
        let waves = if counts { plan.occupancy } else { self.stock.occupancy };
        let work = u64::from(plan.instructions)
            + (self.loop_weight - 1) * u64::from(plan.loop_instructions);
        (plan.spill_bytes, Reverse(waves), work, plan.registers)
    }

    /// Whether `plan` should replace `best`, which starts as stock. A tie keeps `best`.
    pub fn prefers(&self, plan: &Figures, best: &Figures) -> bool {
        !self.is_worse(plan) && self.rank(plan) < self.rank(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Occupancy;

    const STOCK: Figures = Figures {
        registers: 200,
        spill_bytes: 0,
        wave_limit: 2,
        occupancy: Occupancy::new(8, 4),
        instructions: 1000,
        loop_instructions: 500,
    };
    const RULE: Rule = Rule { stock: STOCK, dynamic_shared_memory: false, loop_weight: 4 };

    fn with(wave_limit: u32, resident_waves: u32, loop_instructions: u32) -> Figures {
        Figures {
            wave_limit,
            occupancy: Occupancy::new(resident_waves, 4),
            loop_instructions,
            ..STOCK
        }
    }

    #[test]
    fn each_gain_has_its_allowance() {
        for (occupancy, most) in [(2, 510), (3, 550), (4, 625)] {
            assert!(!RULE.is_worse(&with(occupancy, 4 * occupancy, most)));
            assert!(RULE.is_worse(&with(occupancy, 4 * occupancy, most + 1)));
        }
        let spilling = Rule { stock: Figures { spill_bytes: 8, ..STOCK }, ..RULE };
        assert!(!spilling.is_worse(&with(2, 8, 550)));
        assert!(spilling.is_worse(&with(2, 8, 551)));
    }

    #[test]
    fn nothing_pays_for_a_spill_or_for_lost_occupancy() {
        assert!(RULE.is_worse(&Figures { spill_bytes: 4, ..with(8, 32, 100) }));
        assert!(RULE.is_worse(&with(1, 8, 100)));
        assert!(RULE.is_worse(&with(2, 4, 100)));
    }

    #[test]
    fn occupancy_that_is_taken_away_buys_nothing() {
        assert!(RULE.prefers(&with(3, 12, 505), &STOCK));
        assert!(!RULE.prefers(&with(3, 8, 505), &STOCK));
        assert!(!Rule { dynamic_shared_memory: true, ..RULE }.prefers(&with(3, 12, 505), &STOCK));
    }

    #[test]
    fn loops_weigh_more_and_a_tie_goes_to_stock() {
        assert!(RULE.prefers(&Figures { instructions: 1010, ..with(2, 8, 495) }, &STOCK));
        let longer = Figures { instructions: 1015, ..with(2, 8, 499) };
        assert!(!RULE.prefers(&longer, &STOCK));
        assert!(Rule { loop_weight: 64, ..RULE }.prefers(&longer, &STOCK));
        assert!(RULE.prefers(&Figures { registers: 199, ..STOCK }, &STOCK));
        assert!(!RULE.prefers(&STOCK, &STOCK));
    }
}

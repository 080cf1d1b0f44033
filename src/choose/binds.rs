//! What limits a kernel, by the model. It tells a user what is left to gain, and no choice depends on it.

use serde::{Deserialize, Serialize};

use super::Subject;
use super::rule::{Measured, Rule};
use crate::machine::{Cycles, Pipe, Scenario};
use crate::plan::Estimate;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Binds {
    Memory,
    Arithmetic,
    /// It waits, and more waves would hide that.
    Waves,
    Spills,
}

/// The bound that has the largest share of the times, by the norm of [`Cycles::time`]. Each of the cycles
/// comes with the resident waves.
fn largest(scenarios: impl Iterator<Item = (Cycles, f64)>, most_waves: f64) -> Binds {
    use Binds::*;
    let mut sums = [Spills, Waves, Arithmetic, Memory].map(|it| (it, 0.0));
    for (cycles, waves) in scenarios {
        let arithmetic = cycles.issue().max(cycles[Pipe::Scalar]);
        let accesses = if 2.0 * cycles.spills > cycles[Pipe::Access] { Spills } else { Memory };
        let waits = if waves < most_waves && accesses == Memory { Waves } else { accesses };
        let bounds = [
            (Arithmetic, arithmetic),
            (accesses, cycles[Pipe::Access]),
            (Memory, cycles[Pipe::Lds]),
            (Memory, cycles[Pipe::Memory]),
            (Spills, cycles[Pipe::Cache]),
            (waits, (cycles.lone - arithmetic).max(0.0) / waves),
        ];
        let time = cycles.time(waves, 0.0);
        for (kind, sum) in &mut sums {
            let own = bounds.iter().filter(|it| it.0 == *kind);
            *sum += own.map(|it| (it.1 / time).powi(3)).sum::<f64>();
        }
    }
    sums.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are four").0
}

pub fn of_trial(rule: &Rule, kernel: &Measured, subject: &Subject) -> Binds {
    let usual = Scenario::all().zip(&kernel.cycles).filter(|it| it.0.is_usual());
    let usual = usual.map(|(scenario, &cycles)| (cycles, rule.waves(kernel, scenario)));
    largest(usual, subject.processor.waves.into())
}

/// An estimate sees neither waits nor spills.
pub fn of_estimate(estimate: &Estimate, subject: &Subject) -> Binds {
    let warm = estimate.cycles(&subject.processor.timing);
    let mut streamed = warm;
    streamed[Pipe::Memory] =
        estimate.accesses as f64 * f64::from(subject.processor.timing.memory_word);
    largest([(warm, 1.0), (streamed, 1.0)].into_iter(), 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_are_for_want_of_waves_only_while_there_could_be_more() {
        let binds = |vector, access, spills, waves| {
            let mut cycles = Cycles { lone: 4000.0, spills, ..Cycles::default() };
            (cycles[Pipe::Vector], cycles[Pipe::Access]) = (vector, access);
            largest([(cycles, waves)].into_iter(), 8.0)
        };
        assert_eq!(binds(100.0, 100.0, 0.0, 2.0), Binds::Waves);
        assert_eq!(binds(100.0, 100.0, 0.0, 8.0), Binds::Memory);
        assert_eq!(binds(3000.0, 100.0, 0.0, 1.0), Binds::Arithmetic);
        assert_eq!(binds(100.0, 3000.0, 0.0, 2.0), Binds::Memory);
        assert_eq!(binds(100.0, 3000.0, 2000.0, 2.0), Binds::Spills);
    }
}

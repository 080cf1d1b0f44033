//! What a lone wave has in flight, and how long it must wait for that.

use std::collections::VecDeque;

use crate::machine::flow::COUNTERS;

#[derive(Clone, Default)]
pub struct Clock {
    now: f64,
    /// When each counter's operations complete, the oldest first.
    pending: [VecDeque<f64>; COUNTERS],
}

impl Clock {
    pub fn pass(&mut self, cycles: f64) {
        self.now += cycles;
    }

    pub fn start(&mut self, counter: usize, latency: u32) {
        let queue = &mut self.pending[counter];
        queue.push_back((self.now + f64::from(latency)).max(queue.back().copied().unwrap_or(0.0)));
    }

    pub fn wait(&mut self, counter: usize, left: usize) {
        let queue = &mut self.pending[counter];
        self.now = queue.drain(..queue.len().saturating_sub(left)).fold(self.now, f64::max);
    }

    /// Until all that is in flight is complete.
    pub fn wait_for_all(&mut self) {
        (0..COUNTERS).for_each(|counter| self.wait(counter, 0));
    }

    /// The time since the last lap. The clock starts again at zero.
    pub fn lap(&mut self) -> f64 {
        let elapsed = std::mem::take(&mut self.now);
        for queue in &mut self.pending {
            queue.iter_mut().for_each(|end| *end -= elapsed);
            queue.retain(|&end| end >= 1.0);
        }
        elapsed
    }

    /// Where paths join: the mean of two clocks at zero, of which `other` has this share. A wait
    /// counts from the newest operation, so that is where the queues are lined up.
    pub fn blend(&mut self, other: &Self, share: f64) {
        for (ours, theirs) in self.pending.iter_mut().zip(&other.pending) {
            (ours.len()..theirs.len()).for_each(|_| ours.push_front(0.0));
            let theirs = theirs.iter().rev().chain(std::iter::repeat(&0.0));
            ours.iter_mut().rev().zip(theirs).for_each(|(end, it)| *end += share * (it - *end));
        }
    }
}

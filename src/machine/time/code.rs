//! Machine code as the model sees it, whatever the vendor: blocks of costs and waits.

use std::ops::AddAssign;

use rustc_hash::FxHashMap;

use super::marks::{Mark, Version};
use super::{Cycles, Pipe};
use crate::machine::symbols::unquoted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Latency {
    Cycles(u32),
    /// That of a load from global memory, which depends on where its data is.
    Load,
}

/// What a wave does that takes time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    Issue(u32),
    /// An operation that completes later. Those of one counter complete in their order.
    Start {
        counter: usize,
        latency: Latency,
    },
    /// Until so many of the counter's operations are left.
    Wait {
        counter: usize,
        left: usize,
    },
    Call(&'a str),
}

/// The work that a kernel is there to do, which no plan changes. Spills are no part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Payload(pub [f64; 4]);

#[derive(Clone, Copy)]
pub enum Work {
    /// The first three are in words of four bytes.
    GlobalLoad,
    SharedLoad,
    Store,
    /// Floating-point, dot and matrix products.
    Product,
}

impl Payload {
    pub fn add(&mut self, work: Work, amount: f64) {
        self.0[work as usize] += amount;
    }

    pub fn total(self) -> f64 {
        self.0.iter().sum()
    }

    pub fn times(self, factor: f64) -> Self {
        Self(self.0.map(|amount| amount * factor))
    }
}

impl AddAssign for Payload {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, amount)| *sum += amount);
    }
}

#[derive(Default)]
pub struct Block<'a> {
    pub events: Vec<Event<'a>>,
    /// What it takes of each pipe. A lone wave's time is in the events.
    pub busy: Cycles,
    pub payload: Payload,
    pub mark: Option<Mark>,
    /// ptxas was told not to unroll its loop.
    pub is_rolled: bool,
    /// No launch that matters gets here.
    pub traps: bool,
    targets: Vec<&'a str>,
    /// Control never goes on to the next block.
    stops: bool,
    /// It may also go where its text doesn't say, as through a jump table.
    pub is_indirect: bool,
    /// The blocks that were taken to be those places.
    guessed: Vec<usize>,
    begins_function: bool,
}

impl Block<'_> {
    pub fn issue(&mut self, cycles: u32) {
        match self.events.last_mut() {
            Some(Event::Issue(before)) => *before = before.saturating_add(cycles),
            _ => self.events.push(Event::Issue(cycles)),
        }
    }

    pub fn hold(&mut self, pipe: Pipe, cycles: impl Into<f64>) {
        self.busy[pipe] += cycles.into();
    }

    /// A measure of its length.
    pub fn issued(&self) -> f64 {
        self.busy[Pipe::Vector] + self.busy[Pipe::Scalar]
    }

    /// For a block that waves go round. It only loses its costs, so what follows it still counts.
    pub fn skip(&mut self) {
        (self.busy, self.payload) = Default::default();
        self.events = vec![Event::Issue(0)];
    }
}

/// All the functions of a listing. A reader adds to its last block.
pub struct Code<'a> {
    pub blocks: Vec<Block<'a>>,
    labels: FxHashMap<&'a str, usize>,
}

impl<'a> Code<'a> {
    pub fn new() -> Self {
        Self { blocks: vec![Block::default()], labels: FxHashMap::default() }
    }

    pub fn last(&mut self) -> &mut Block<'a> {
        self.blocks.last_mut().expect("there is always one")
    }

    pub fn label(&mut self, name: &'a str) {
        if !self.last().events.is_empty() {
            self.blocks.push(Block::default());
        }
        self.labels.insert(name, self.blocks.len() - 1);
    }

    /// A label, and whatever the comment on its line says.
    pub fn marked_label(&mut self, line: &'a str) {
        self.label(line.split(':').next().unwrap_or(line));
        let (block, new) = (self.last(), Mark::of_label(line));
        let begins = block.mark.and_then(|it| it.begins);
        block.mark = new.map(|it| Mark { begins: it.begins.or(begins), ..it }).or(block.mark);
    }

    pub fn function(&mut self, name: &'a str) {
        self.branch([], false);
        self.label(name);
        self.last().begins_function = true;
    }

    /// Ends the last block.
    pub fn branch(&mut self, targets: impl IntoIterator<Item = &'a str>, may_go_on: bool) {
        self.last().targets.extend(targets);
        self.last().stops = !may_go_on;
        self.blocks.push(Block::default());
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.labels.get(label).copied()
    }

    /// The first block of the kernel that the IR calls so.
    pub fn find_kernel(&self, name: &str) -> Option<usize> {
        self.labels.iter().find(|(label, _)| unquoted(label) == name).map(|(_, &block)| block)
    }

    /// The first block of each function that is called.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| &block.events).filter_map(|event| match event {
            Event::Call(name) => self.find(name),
            _ => None,
        })
    }

    pub fn successors(&self, number: usize) -> impl Iterator<Item = usize> {
        let block = &self.blocks[number];
        let next = (!block.stops && number + 1 < self.blocks.len()).then_some(number + 1);
        let named = block.targets.iter().filter_map(|target| self.find(target));
        next.into_iter().chain(named).chain(block.guessed.iter().copied())
    }

    fn begins(&self, number: usize) -> Option<Version> {
        self.blocks[number].mark?.begins
    }

    pub fn has_guard(&self) -> bool {
        (0..self.blocks.len()).any(|number| self.begins(number).is_some())
    }

    /// Those of a wave that runs this version: it enters that where it can, and never the other.
    /// Nor does it trap.
    pub fn successors_in(&self, number: usize, version: Version) -> impl Iterator<Item = usize> {
        let liking = move |to: usize| match self.begins(to) {
            Some(begun) => {
                if begun == version {
                    1
                } else {
                    -1
                }
            }
            None => -i32::from(self.blocks[to].traps),
        };
        let most = self.successors(number).map(liking).max();
        self.successors(number).filter(move |&to| Some(liking(to)) == most)
    }

    /// Gives each block that nothing reaches to the last branch before it with unknown targets.
    pub fn finish(mut self) -> Self {
        let (mut is_reached, mut indirect) = (vec![false; self.blocks.len()], None);
        for number in 0..self.blocks.len() {
            let block = &self.blocks[number];
            let is_indirect =
                block.is_indirect || block.targets.iter().any(|it| self.find(it).is_none());
            if block.begins_function {
                indirect = None;
            } else if !is_reached[number] && block.events.is_empty() {
                continue;
            } else if let Some(from) = indirect.filter(|_| !is_reached[number]) {
                let from: &mut Block = &mut self.blocks[from];
                from.guessed.push(number);
            }
            let mut pending = vec![number];
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut is_reached[next], true) {
                    pending.extend(self.successors(next));
                }
            }
            indirect = is_indirect.then_some(number).or(indirect);
        }
        self
    }
}

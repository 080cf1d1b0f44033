//! Machine code as the model sees it, whatever the vendor: blocks of costs and waits.

use std::ops::AddAssign;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::marks::{Mark, Version};
use super::{Cycles, Pipe};

/// NVIDIA's scoreboards. AMD's counters are fewer.
pub const COUNTERS: usize = 6;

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
pub struct MachineBlock<'a> {
    pub events: Vec<Event<'a>>,
    /// Those that the figures count. Only the reader of SASS needs them block by block.
    pub instructions: u32,
    /// What it takes of each pipe. A lone wave's time is in the events.
    pub busy: Cycles,
    pub payload: Payload,
    pub mark: Option<Mark>,
    /// It ends in a guard's branch, which jumps to this version or goes on to the other.
    pub jumps_to: Option<Version>,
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

impl MachineBlock<'_> {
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
pub struct Flow<'a> {
    pub blocks: Vec<MachineBlock<'a>>,
    labels: FxHashMap<&'a str, usize>,
}

impl Default for Flow<'_> {
    fn default() -> Self {
        Self { blocks: vec![MachineBlock::default()], labels: FxHashMap::default() }
    }
}

impl<'a> Flow<'a> {
    pub fn last(&mut self) -> &mut MachineBlock<'a> {
        self.blocks.last_mut().expect("there is always one")
    }

    pub fn label(&mut self, name: &'a str) {
        if !self.last().events.is_empty() {
            self.blocks.push(MachineBlock::default());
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
        self.blocks.push(MachineBlock::default());
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.labels.get(label).copied()
    }

    /// The first block of each function.
    pub fn functions(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks.len()).filter(|&number| self.blocks[number].begins_function)
    }

    /// The first block of each function that is called.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| &block.events).filter_map(|event| match event {
            Event::Call(name) => self.find(name),
            _ => None,
        })
    }

    pub fn successors(&self, number: usize) -> impl DoubleEndedIterator<Item = usize> {
        let block = &self.blocks[number];
        let next = (!block.stops && number + 1 < self.blocks.len()).then_some(number + 1);
        let named = block.targets.iter().filter_map(|target| self.find(target));
        next.into_iter().chain(named).chain(block.guessed.iter().copied())
    }

    fn begins(&self, number: usize) -> Option<Version> {
        self.blocks[number].mark?.begins
    }

    pub fn has_guard(&self) -> bool {
        (0..self.blocks.len()).any(|it| self.begins(it).or(self.blocks[it].jumps_to).is_some())
    }

    /// Those of a wave that runs this version: it enters that where it can, and never the other.
    /// Nor does it trap.
    pub fn successors_in(
        &self,
        number: usize,
        version: Version,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let entered = move |to: usize| match self.blocks[number].jumps_to {
            Some(it) => Some(if to == number + 1 { it.other() } else { it }),
            None => self.begins(to),
        };
        let liking = move |to: usize| match entered(to) {
            Some(begun) if begun == version => 1,
            Some(_) => -1,
            None => -i32::from(self.blocks[to].traps),
        };
        let most = self.successors(number).map(liking).max();
        self.successors(number).filter(move |&to| Some(liking(to)) == most)
    }

    /// Gives each block that nothing reaches to the last branch before it with unknown targets.
    pub fn finish(mut self) -> Self {
        let (mut is_reached, mut indirect) = (vec![false; self.blocks.len()], None::<usize>);
        for number in 0..self.blocks.len() {
            let block = &self.blocks[number];
            let is_indirect =
                block.is_indirect || block.targets.iter().any(|it| self.find(it).is_none());
            if block.begins_function {
                indirect = None;
            } else if !is_reached[number] && block.events.is_empty() {
                continue;
            } else if let Some(from) = indirect.filter(|_| !is_reached[number]) {
                self.blocks[from].guessed.push(number);
            }
            reverse_postorder(number, &mut is_reached, |block| self.successors(block));
            indirect = is_indirect.then_some(number).or(indirect);
        }
        self
    }
}

/// The blocks that `first` reaches and that were not yet seen. The search takes the last of a
/// block's successors first.
pub fn reverse_postorder<I: Iterator<Item = usize>>(
    first: usize,
    is_seen: &mut [bool],
    successors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), vec![(first, false)]);
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            pending.push((block, true));
            pending.extend(successors(block).map(|to| (to, false)));
        }
    }
    order.reverse();
    order
}

/// The strongly connected components of a graph on `0..count`, and whether each has a cycle. They
/// and their members are sorted.
pub fn components<I: Iterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<(Vec<usize>, bool)> {
    let mut graph = DiGraph::<(), ()>::new();
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges((0..count).flat_map(|from| {
        successors(from).map(move |to| (NodeIndex::new(from), NodeIndex::new(to)))
    }));
    let component = |mut members: Vec<NodeIndex>| {
        members.sort();
        let has_cycle = members.len() > 1 || graph.contains_edge(members[0], members[0]);
        (members.into_iter().map(NodeIndex::index).collect(), has_cycle)
    };
    let mut all: Vec<_> = kosaraju_scc(&graph).into_iter().map(component).collect();
    all.sort();
    all
}

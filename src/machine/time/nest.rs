//! A function's control flow as nested loops, each with a body that has no cycle.

use rustc_hash::FxHashMap;

use crate::ir::Trips;
use crate::machine::flow::{Flow, Payload, components, reverse_postorder};
use crate::machine::marks::Version;

/// Loops that lie deeper are taken to run once.
const MAX_DEPTH: usize = 12;

/// A function, or one trip of a loop.
pub struct Nest {
    /// The first is the entry, and each comes before its successors.
    pub nodes: Vec<NestNode>,
    /// Those of the source loop.
    pub trips: Trips,
    /// How many trips of the source loop make one of this.
    pub unrolled: f64,
    /// 0 for a function.
    depth: usize,
}

pub struct NestNode {
    pub part: Part,
    /// The number after the last node stands for the end of the function, or of the trip. Edges
    /// that leave a loop are left out, so every trip is whole.
    pub successors: Vec<usize>,
}

pub enum Part {
    Block(usize),
    Loop(Nest),
    /// It does work that is counted elsewhere.
    Nothing,
}

impl Nest {
    pub fn function(flow: &Flow, entry: usize, version: Version) -> Self {
        let successors = |block| flow.successors_in(block, version).rev();
        let blocks = reverse_postorder(entry, &mut vec![false; flow.blocks.len()], successors);
        Self::new(flow, &blocks, version, 0)
    }

    /// `blocks` are in reverse postorder. Below depth 0 they are a loop, and the first its header.
    fn new(flow: &Flow, blocks: &[usize], version: Version, depth: usize) -> Self {
        let places: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let within = |place: usize| {
            flow.successors_in(blocks[place], version).filter_map(|to| places.get(&to).copied())
        };
        let ends_trip = |from, to| depth > 0 && to == 0 || depth == MAX_DEPTH && to <= from;

        // In reverse postorder, a component's first block comes before those of its successors.
        let components =
            components(blocks.len(), |from| within(from).filter(move |&to| !ends_trip(from, to)));
        let mut owners = vec![0; blocks.len()];
        for (owner, (members, _)) in components.iter().enumerate() {
            members.iter().for_each(|&member| owners[member] = owner);
        }

        let end = components.len();
        let node = |(number, (members, has_cycle)): (usize, &(Vec<usize>, bool))| {
            let edges = members.iter().flat_map(|&from| within(from).map(move |to| (from, to)));
            let target = |(from, to)| if ends_trip(from, to) { end } else { owners[to] };
            let mut successors: Vec<_> = edges.map(target).filter(|&to| to != number).collect();
            successors.extend(successors.is_empty().then_some(end));
            successors.sort();
            successors.dedup();
            let own: Vec<_> = members.iter().map(|&member| blocks[member]).collect();
            let part = match has_cycle {
                true => Part::Loop(Self::new(flow, &own, version, depth + 1)),
                false => Part::Block(own[0]),
            };
            NestNode { part, successors }
        };
        let nodes = components.iter().enumerate().map(node).collect();
        let mut nest = Self { nodes, trips: Trips::default(), unrolled: 1.0, depth };
        let named = nest.blocks().find_map(|block| flow.blocks[block].mark?.trips);
        nest.trips = named.unwrap_or_default();
        nest
    }

    /// Those that are in no loop of it.
    pub fn blocks(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().filter_map(|node| match node.part {
            Part::Block(block) => Some(block),
            _ => None,
        })
    }

    pub fn loops(&self) -> impl Iterator<Item = &Self> {
        self.nodes.iter().filter_map(|node| match &node.part {
            Part::Loop(inner) => Some(inner),
            _ => None,
        })
    }

    /// That of its blocks, without its loops.
    pub fn payload(&self, flow: &Flow) -> Payload {
        let mut sum = Payload::default();
        self.blocks().for_each(|block| sum += flow.blocks[block].payload);
        sum
    }

    /// Whether each of its loops, at any depth, runs as often with either of these assumed trips.
    pub fn runs_alike(&self, one: (u32, u32), other: (u32, u32)) -> bool {
        self.loops().all(|it| it.runs(one) == it.runs(other) && it.runs_alike(one, other))
    }

    /// How often the machine's loop runs, with these assumed trips.
    pub fn runs(&self, (outer, inner): (u32, u32)) -> f64 {
        let assumed = if self.depth == 1 { outer } else { inner };
        let Trips { exact, most } = self.trips;
        f64::from(exact.unwrap_or(most.map_or(assumed, |most| most.min(assumed)))) / self.unrolled
    }
}

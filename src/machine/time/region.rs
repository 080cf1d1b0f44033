//! A function's control flow as nested loops, each with a body that has no cycle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use super::Scenario;
use super::code::{Code, Payload};
use super::marks::Version;
use crate::ir::Trips;

/// Loops that lie deeper are taken to run once.
const MAX_DEPTH: usize = 12;

/// A function, or one trip of a loop.
pub struct Region {
    /// The first is the entry, and each comes before its successors.
    pub nodes: Vec<Node>,
    /// Those of the source loop.
    pub trips: Trips,
    /// How many trips of the source loop make one of this.
    pub unrolled: f64,
    /// 0 for a function.
    depth: usize,
}

pub struct Node {
    pub part: Part,
    /// The number after the last node stands for the end of the function, or of the trip. Edges
    /// that leave a loop are left out, so every trip is whole.
    pub successors: Vec<usize>,
}

pub enum Part {
    Block(usize),
    Loop(Region),
    /// It does work that is counted elsewhere.
    Nothing,
}

/// The blocks that `entry` reaches, in reverse postorder.
fn in_order(code: &Code, entry: usize, version: Version) -> Vec<usize> {
    let mut graph = DiGraph::<usize, ()>::new();
    let mut indices = FxHashMap::from_iter([(entry, graph.add_node(entry))]);
    let mut next = 0;
    while let Some(&block) = graph.node_weight(NodeIndex::new(next)) {
        for to in code.successors_in(block, version) {
            let to = *indices.entry(to).or_insert_with(|| graph.add_node(to));
            graph.add_edge(NodeIndex::new(next), to, ());
        }
        next += 1;
    }
    let search = DfsPostOrder::new(&graph, NodeIndex::new(0));
    let mut order: Vec<_> = search.iter(&graph).collect();
    order.reverse();
    order.into_iter().map(|index| graph[index]).collect()
}

impl Region {
    pub fn function(code: &Code, entry: usize, version: Version) -> Self {
        Self::new(code, &in_order(code, entry, version), version, 0)
    }

    /// `blocks` are in reverse postorder. Below depth 0 they are a loop, and the first its header.
    fn new(code: &Code, blocks: &[usize], version: Version, depth: usize) -> Self {
        let places: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let within = |place: usize| {
            code.successors_in(blocks[place], version).filter_map(|to| places.get(&to))
        };
        let ends_trip = |from, to| depth > 0 && to == 0 || depth == MAX_DEPTH && to <= from;

        let mut graph = DiGraph::<(), ()>::new();
        blocks.iter().for_each(|_| _ = graph.add_node(()));
        for from in 0..blocks.len() {
            for &to in within(from).filter(|&&to| !ends_trip(from, to)) {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            }
        }
        let mut components = kosaraju_scc(&graph);
        components.iter_mut().for_each(|component| component.sort());
        // In reverse postorder, a component's first block comes before those of its successors.
        components.sort();
        let mut owners = vec![0; blocks.len()];
        for (owner, component) in components.iter().enumerate() {
            component.iter().for_each(|member| owners[member.index()] = owner);
        }

        let end = components.len();
        let node = |(number, members): (usize, &Vec<NodeIndex>)| {
            let edges = members.iter().flat_map(|from| within(from.index()).map(|to| (*from, *to)));
            let target = |(from, to): (NodeIndex, usize)| match ends_trip(from.index(), to) {
                true => end,
                false => owners[to],
            };
            let mut successors: Vec<_> = edges.map(target).filter(|&to| to != number).collect();
            successors.extend(successors.is_empty().then_some(end));
            successors.sort();
            successors.dedup();
            let own: Vec<_> = members.iter().map(|member| blocks[member.index()]).collect();
            let part = match own.len() > 1 || graph.contains_edge(members[0], members[0]) {
                true => Part::Loop(Self::new(code, &own, version, depth + 1)),
                false => Part::Block(own[0]),
            };
            Node { part, successors }
        };
        let nodes = components.iter().enumerate().map(node).collect();
        let mut region = Self { nodes, trips: Trips::default(), unrolled: 1.0, depth };
        let named = region.blocks().find_map(|block| code.blocks[block].mark?.trips);
        region.trips = named.unwrap_or_default();
        region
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
    pub fn payload(&self, code: &Code) -> Payload {
        let mut sum = Payload::default();
        self.blocks().for_each(|block| sum += code.blocks[block].payload);
        sum
    }

    /// How often the machine's loop runs.
    pub fn runs(&self, scenario: Scenario) -> f64 {
        let assumed = if self.depth == 1 { scenario.trips.0 } else { scenario.trips.1 };
        let Trips { exact, most } = self.trips;
        f64::from(exact.unwrap_or(most.map_or(assumed, |most| most.min(assumed)))) / self.unrolled
    }
}

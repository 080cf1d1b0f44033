//! The nodes of one function, and the edits that can be made to them.

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{
    Binary, BlockId, Cfg, Flags, Guard, Lanes, LoopId, Node, NodeId, Op, Shape, TypeId, Types, wrap,
};

/// The point just before an original instruction.
///
/// New nodes with the same place have no order but that of their operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub before: NodeId,
    pub block: BlockId,
}

/// What one index of a GEP adds.
#[derive(Clone, Copy)]
pub enum Stride {
    /// For each that it counts.
    Element {
        bytes: u64,
    },
    Member {
        offset: u64,
    },
}

/// Edits add nodes, change operands and drop flags. Nodes that nothing needs any more are deleted
/// when the edits are applied. Its CFG never changes. A [`Guard`] or an `Op::TrapUnless` adds blocks only
/// then.
#[derive(Clone, Debug)]
pub struct Body {
    pub cfg: Rc<Cfg>,
    pub lanes: Rc<Lanes>,
    pub types: Types,
    /// Raised alignments of original loads, stores and global variables.
    pub alignments: BTreeMap<NodeId, u64>,
    pub guard: Option<Guard>,
    /// A launch bound that a trial is to have. No function is ever given it.
    pub trial_threads: Option<u32>,
    nodes: Vec<Node>,
    /// How many nodes were read from LLVM.
    originals: usize,
    constants: FxHashMap<(TypeId, i128), NodeId>,
    /// The original instruction that a new one was made from.
    origins: FxHashMap<NodeId, NodeId>,
    /// What stands in for an original instruction, everywhere.
    replacements: FxHashMap<NodeId, NodeId>,
}

impl Body {
    pub fn new(cfg: Cfg, types: Types, nodes: Vec<Node>) -> Self {
        let constants = (nodes.iter().enumerate())
            .filter_map(|(index, node)| match node.op {
                Op::Constant(value) => Some(((node.ty, value), NodeId::new(index))),
                _ => None,
            })
            .collect();
        Self {
            lanes: Rc::new(Lanes::new(&cfg, &nodes)),
            cfg: Rc::new(cfg),
            types,
            alignments: BTreeMap::new(),
            guard: None,
            trial_threads: None,
            originals: nodes.len(),
            nodes,
            constants,
            origins: FxHashMap::default(),
            replacements: FxHashMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub fn is_original(&self, id: NodeId) -> bool {
        id.index() < self.originals
    }

    pub fn width(&self, id: NodeId) -> Option<u32> {
        self.types.width(self[id].ty)
    }

    /// The address space, if the node is a pointer that we understand.
    pub fn space(&self, id: NodeId) -> Option<u32> {
        self.types.space(self[id].ty)
    }

    pub fn constant_value(&self, id: NodeId) -> Option<i128> {
        match self[id].op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether lanes may disagree on a value when a block uses it.
    pub fn is_divergent_at(&self, id: NodeId, block: BlockId) -> bool {
        self.lanes.is_divergent_at(&self.cfg, &self[id], block)
    }

    /// The uniform operand of two, and then the divergent one. None unless there is one of each.
    pub fn sides(&self, id: NodeId) -> Option<[NodeId; 2]> {
        let [a, b] = self[id].operands[..].try_into().ok()?;
        [[a, b], [b, a]]
            .into_iter()
            .find(|&[one, other]| !self[one].divergent && self[other].divergent)
    }

    /// Each index of a GEP.
    pub fn strides(&self, gep: NodeId) -> impl Iterator<Item = (NodeId, Stride)> {
        let Op::Gep(mut ty) = self[gep].op else { unreachable!("not a GEP") };
        self[gep].operands[1..].iter().enumerate().map(move |(position, &index)| {
            match &self.types[ty].shape {
                Shape::Struct(members) if position > 0 => {
                    let member =
                        self.constant_value(index).expect("a member is chosen by a constant");
                    let offset;
                    (offset, ty) = members[member as usize];
                    return (index, Stride::Member { offset });
                }
                Shape::Array { element, .. } if position > 0 => ty = *element,
                _ => {}
            }
            let bytes = self.types[ty].bytes.expect("the reader accepts only fixed sizes");
            (index, Stride::Element { bytes })
        })
    }

    /// The place of an instruction.
    pub fn place(&self, id: NodeId) -> Place {
        self[id].place.expect("an instruction has a place")
    }

    pub fn start_of(&self, block: BlockId) -> Place {
        Place { before: NodeId::new(self.cfg[block].nodes.start), block }
    }

    pub fn end_of(&self, block: BlockId) -> Place {
        Place { before: self.cfg[block].terminator(), block }
    }

    /// None for a block that may have to start with a landing pad.
    pub fn after_phis(&self, block: BlockId) -> Option<Place> {
        let first =
            self.cfg[block].nodes.clone().map(NodeId::new).find(|&id| self[id].op != Op::Phi)?;
        let may_be_pad = self[first].op == Op::Other
            && self.cfg[block].predecessors.iter().any(|&from| {
                let last = &self[self.cfg[from].terminator()];
                last.op == Op::Other && last.operands.len() > 1
            });
        (!may_be_pad).then_some(Place { before: first, block })
    }

    /// The first place at which a new node may read a value. None for the result of a terminator.
    pub fn after(&self, id: NodeId) -> Option<Place> {
        match self[id].place {
            None => Some(self.start_of(BlockId::new(0))),
            Some(place) if self[id].op == Op::Phi => self.after_phis(place.block),
            Some(place) if !self.is_original(id) => Some(place),
            Some(place) => (place != self.end_of(place.block))
                .then(|| Place { before: NodeId::new(place.before.index() + 1), ..place }),
        }
    }

    /// Whether it is a phi of one value, besides itself and undef. LLVM takes that to be uniform if the
    /// value is, and a phi with a copy of the value on each edge not to be.
    pub fn is_trivial_phi(&self, id: NodeId) -> bool {
        let is_unknown = |value: NodeId| self[value].op == Op::Other && self[value].place.is_none();
        let mut known =
            self[id].operands.iter().filter(|&&value| value != id && !is_unknown(value));
        self[id].op == Op::Phi && known.next().is_none_or(|first| known.all(|other| other == first))
    }

    /// Whether it is an integer instruction that only its flags and its operands can make poison.
    pub fn is_total(&self, id: NodeId) -> bool {
        let node = &self[id];
        let is_short = |bits| (0..self.width(id).unwrap_or(0).into()).contains(&bits);
        let is_plain = match node.op {
            Op::Binary(Binary::Shl | Binary::LShr | Binary::AShr) => {
                self.constant_value(node.operands[1]).is_some_and(is_short)
            }
            Op::Binary(_) | Op::Cast(_) | Op::Compare(_) | Op::Select => true,
            _ => false,
        };
        is_plain
            && node.place.is_some()
            && self.space(id).is_none()
            && !node.flags.contains(Flags::ANNOTATED)
    }

    /// The last place that every entry into the loop passes.
    pub fn before_loop(&self, id: LoopId) -> Place {
        let above = self.cfg[self.cfg[id].header].dominator;
        self.end_of(above.expect("the entry block heads no loop"))
    }

    /// Where an operand is read: for a phi, at the end of the matching predecessor.
    pub fn place_of_use(&self, user: NodeId, operand: usize) -> Place {
        let place = self.place(user);
        match self[user].op {
            Op::Phi => self.end_of(self.cfg[place.block].predecessors[operand]),
            _ => place,
        }
    }

    /// Whether every path to `below` passes `above`, or they are the same.
    pub fn dominates(&self, above: Place, below: Place) -> bool {
        above <= below && self.cfg.dominates(above.block, below.block)
    }

    pub fn common_dominator(&self, a: Place, b: Place) -> Place {
        let first = a.min(b);
        match self.cfg.common_dominator(a.block, b.block) {
            block if block == first.block => first,
            block => self.end_of(block),
        }
    }

    /// Whether a new node at `place` may use this one.
    pub fn is_available(&self, id: NodeId, place: Place) -> bool {
        self[id].place.is_none_or(|own| self.dominates(own, place) && id != place.before)
    }

    pub fn constant(&mut self, width: u32, value: i128) -> NodeId {
        let (ty, value) = (self.types.integer(width), wrap(value, width));
        *self.constants.entry((ty, value)).or_insert_with(|| {
            self.nodes.push(Node {
                op: Op::Constant(value),
                ty,
                operands: [].into_iter().collect(),
                flags: Flags::empty(),
                place: None,
                divergent: false,
            });
            NodeId::new(self.nodes.len() - 1)
        })
    }

    pub fn null(&mut self, ty: TypeId) -> NodeId {
        if let Shape::Integer(width) = self.types[ty].shape {
            return self.constant(width, 0);
        }
        let (operands, flags) = Default::default();
        self.nodes.push(Node { op: Op::Null, ty, operands, flags, place: None, divergent: false });
        NodeId::new(self.nodes.len() - 1)
    }

    /// Adds an instruction with no flags.
    pub fn add(&mut self, op: Op, ty: TypeId, operands: &[NodeId], place: Place) -> NodeId {
        let divergent = operands.iter().any(|&operand| self.is_divergent_at(operand, place.block));
        self.nodes.push(Node {
            op,
            ty,
            operands: operands.into(),
            flags: Flags::empty(),
            place: Some(place),
            divergent,
        });
        NodeId::new(self.nodes.len() - 1)
    }

    /// Adds a phi in the block of another, on which lanes disagree as they do on that. Its
    /// operands are still to be set.
    pub fn add_phi_beside(&mut self, other: NodeId, width: u32) -> NodeId {
        let (zero, place) = (self.constant(width, 0), self.start_of(self.place(other).block));
        let phi = self.add(Op::Phi, self[zero].ty, &vec![zero; self[other].operands.len()], place);
        self.nodes[phi.index()].divergent = self[other].divergent;
        phi
    }

    pub fn set_divergent(&mut self, id: NodeId, divergent: bool) {
        self.nodes[id.index()].divergent = divergent;
    }

    #[cfg(feature = "program")]
    pub fn set_small_buffer(&mut self, id: NodeId) {
        self.nodes[id.index()].flags |= Flags::SMALL_BUFFER;
    }

    pub fn set_lanewise(&mut self, id: NodeId) {
        self.nodes[id.index()].flags -= Flags::CROSS_LANE;
    }

    /// Whether it has lost poison flags that it has in another body.
    pub fn is_weaker(&self, id: NodeId, other: &Self) -> bool {
        (other[id].flags - self[id].flags).intersects(Flags::POISON)
    }

    /// Whether this edit of a body does more than add nodes that nothing uses.
    pub fn differs_from(&self, before: &Self) -> bool {
        self.nodes[..before.len()] != before.nodes
            || (&self.alignments, &self.guard) != (&before.alignments, &before.guard)
    }

    /// That is always sound: it only gives a value where there was poison.
    pub fn drop_flags(&mut self, id: NodeId) {
        self.nodes[id.index()].flags -= Flags::POISON;
    }

    /// Lets an instruction go once nothing uses it.
    pub fn drop_instruction(&mut self, id: NodeId) {
        let node = &mut self.nodes[id.index()];
        (node.op, node.flags) = (Op::Dropped, node.flags & Flags::POISON);
    }

    pub fn has_dropped(&self) -> bool {
        self.nodes.iter().any(|it| it.op == Op::Dropped)
    }

    /// Only a new node's flags can be set.
    pub fn set_flags(&mut self, id: NodeId, flags: Flags) {
        assert!(!self.is_original(id));
        self.nodes[id.index()].flags = flags;
    }

    pub fn set_operand(&mut self, user: NodeId, index: usize, value: NodeId) {
        if !self.is_original(user) {
            self.nodes[user.index()].divergent |= self[value].divergent;
        }
        self.nodes[user.index()].operands[index] = value;
    }

    /// Gives a new instruction the location and the metadata of an original one, and a name
    /// like its name. A node that is original, or has an origin, stays as it is.
    pub fn set_origin(&mut self, id: NodeId, origin: NodeId) {
        assert!(self.is_original(origin) && self[origin].place.is_some());
        if !self.is_original(id) && self[id].place.is_some() {
            self.origins.entry(id).or_insert(origin);
        }
    }

    pub fn origin(&self, id: NodeId) -> Option<NodeId> {
        self.origins.get(&id).copied()
    }

    /// For each pair, makes all users of an original instruction use another value, debug
    /// records too. A new value takes the instruction's name. If the value is itself replaced,
    /// its pair must come first.
    pub fn replace_all(&mut self, pairs: impl IntoIterator<Item = (NodeId, NodeId)>) {
        for (old, new) in pairs {
            assert!(self.is_original(old) && self[old].place.is_some());
            self.replacements.insert(old, self.replacement(new));
        }
        for operand in self.nodes.iter_mut().flat_map(|node| &mut node.operands) {
            *operand = self.replacements.get(operand).copied().unwrap_or(*operand);
        }
    }

    /// The node itself, unless it was replaced.
    pub fn replacement(&self, id: NodeId) -> NodeId {
        self.replacements.get(&id).copied().unwrap_or(id)
    }

    /// For each node, whether something other than arithmetic and phis depends on it.
    pub fn needed(&self) -> Vec<bool> {
        let stays = |&id: &NodeId| {
            self[id].place.is_some() && !self[id].op.is_pure() && !self.has_moved(id)
        };
        let kept = self.guard.iter().flat_map(|guard| guard.kept.iter().copied());
        self.ancestors(self.ids().filter(stays).chain(kept))
    }

    /// For each node, whether it is one of `roots` or an operand of one, however indirect.
    pub fn ancestors(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        self.ancestors_while(roots, |_| true)
    }

    /// The same, but not through a load or a call.
    pub fn indices(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        self.ancestors_while(roots, |id| {
            self[id].op.is_pure() || matches!(self[id].op, Op::Tested { .. })
        })
    }

    /// The same, but only through the nodes that pass.
    pub fn ancestors_while(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        passes: impl Fn(NodeId) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.len()];
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) && passes(id) {
                pending.extend(&self[id].operands);
            }
        }
        reached
    }

    /// The instructions of reachable blocks for which `keep` holds, in an order in which they
    /// can run.
    pub fn schedule(&self, keep: &[bool]) -> Vec<NodeId> {
        let mut by_place: Vec<_> = (self.ids().filter(|id| keep[id.index()]))
            .filter_map(|id| {
                Some((self[id].place?, self[id].op != Op::Phi, self.is_original(id), id))
            })
            .filter(|(place, ..)| self.cfg[place.block].is_reachable())
            .collect();
        by_place.sort_unstable();
        let mut done = vec![false; self.len()];
        let mut order = Vec::with_capacity(by_place.len());
        let mut pending = Vec::new();
        for (.., first) in by_place {
            pending.push(first);
            while let Some(&id) = pending.last() {
                assert!(pending.len() <= self.len(), "an instruction depends on itself");
                let node = &self[id];
                let waits_for = |&operand: &NodeId| {
                    !done[operand.index()]
                        && !self.is_original(operand)
                        && self[operand].place == node.place
                };
                match node.operands.iter().copied().find(waits_for) {
                    Some(operand) if node.op != Op::Phi => pending.push(operand),
                    _ => {
                        pending.pop();
                        if !std::mem::replace(&mut done[id.index()], true) {
                            order.push(id);
                        }
                    }
                }
            }
        }
        order
    }
}

impl Index<NodeId> for Body {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

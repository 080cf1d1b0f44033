//! Small functions for tests that run without LLVM.

use super::{
    Binary, Block, BlockId, Body, Cfg, Flags, Loop, LoopId, Node, NodeId, Op, Oracle, Place, Shape,
    Stated, Target, Type, TypeId, Types, low_bits,
};
use crate::gpu::{Processor, Vendor};

/// The fixture's machine folds offsets from 0 up to this.
pub const MAX_OFFSET: i128 = 4095;

/// Instructions are numbered before all else, so this many ids are kept for them.
const MAX_INSTRUCTIONS: usize = 256;
const GLOBAL_SPACE: u32 = 1;

/// Builds a function whose blocks run one after the other, some of them repeatedly.
#[derive(Default)]
pub struct Fixture {
    types: Types,
    instructions: Vec<Node>,
    /// Arguments and constants.
    outside: Vec<Node>,
    blocks: Vec<Block>,
    loops: Vec<Loop>,
}

impl Fixture {
    fn outside(&mut self, op: Op, ty: TypeId, divergent: bool) -> NodeId {
        let (operands, flags) = (Default::default(), Flags::empty());
        self.outside.push(Node { op, ty, operands, flags, place: None, divergent });
        NodeId::new(MAX_INSTRUCTIONS + self.outside.len() - 1)
    }

    fn node(&self, id: NodeId) -> &Node {
        match id.index().checked_sub(MAX_INSTRUCTIONS) {
            Some(index) => &self.outside[index],
            None => &self.instructions[id.index()],
        }
    }

    fn instruction(&mut self, op: Op, ty: TypeId, operands: &[NodeId]) -> NodeId {
        let id = NodeId::new(self.instructions.len());
        let place = Some(Place { before: id, block: BlockId::new(self.blocks.len()) });
        let divergent = operands.iter().any(|&operand| self.node(operand).divergent);
        let (operands, flags) = (operands.into(), Flags::empty());
        self.instructions.push(Node { op, ty, operands, flags, place, divergent });
        id
    }

    /// A uniform pointer argument.
    pub fn pointer(&mut self) -> NodeId {
        let shape = Shape::Pointer { space: GLOBAL_SPACE, index_width: 64 };
        let ty = self.types.add(Type { shape, bytes: Some(8) });
        self.outside(Op::Argument, ty, false)
    }

    /// An integer argument in which lanes differ.
    pub fn lane(&mut self, width: u32) -> NodeId {
        let ty = self.types.integer(width);
        self.outside(Op::Argument, ty, true)
    }

    pub fn binary(&mut self, op: Binary, flags: Flags, value: NodeId, constant: i128) -> NodeId {
        let ty = self.node(value).ty;
        let constant = self.outside(Op::Constant(constant), ty, false);
        let id = self.instruction(Op::Binary(op), ty, &[value, constant]);
        self.instructions[id.index()].flags = flags;
        id
    }

    /// The address `index` bytes from `pointer`.
    pub fn gep(&mut self, pointer: NodeId, index: NodeId) -> NodeId {
        let byte = self.types.integer(8);
        self.instruction(Op::Gep(byte), self.node(pointer).ty, &[pointer, index])
    }

    pub fn load(&mut self, address: NodeId) -> NodeId {
        let byte = self.types.integer(8);
        self.instruction(Op::Load, byte, &[address])
    }

    fn terminate(&mut self) {
        let void = self.types.add(Type { shape: Shape::Other, bytes: None });
        self.instruction(Op::Other, void, &[]);
    }

    fn end_block(&mut self, innermost: Option<LoopId>) {
        self.terminate();
        let index = self.blocks.len();
        let above = index.checked_sub(1).map(BlockId::new);
        self.blocks.push(Block {
            nodes: self.blocks.last().map_or(0, |block| block.nodes.end)..self.instructions.len(),
            predecessors: above.into_iter().chain(innermost.map(|_| BlockId::new(index))).collect(),
            dominator: above,
            post_dominator: None,
            subtree: index as u32..u32::MAX,
            innermost,
        });
    }

    /// Adds a loop of one block, which `fill` writes.
    pub fn repeat<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.end_block(None);
        let (header, filled) = (BlockId::new(self.blocks.len()), fill(self));
        self.end_block(Some(LoopId::new(self.loops.len())));
        self.loops.push(Loop { header, last: header, parent: None, depth: 1 });
        filled
    }

    pub fn finish(mut self) -> Machine {
        self.end_block(None);
        assert!(self.instructions.len() <= MAX_INSTRUCTIONS);
        let unused =
            Node { place: None, ..self.instructions.last().expect("a terminator").clone() };
        self.instructions.resize(MAX_INSTRUCTIONS, unused);
        self.instructions.extend(self.outside);
        Machine {
            body: Body::new(Cfg::new(self.blocks, self.loops), self.types, self.instructions),
            trips: super::Trips::default(),
        }
    }
}

/// An oracle that knows the values of a body's constants, and nothing of its other integers.
pub struct Machine {
    pub body: Body,
    /// Of every loop.
    pub trips: super::Trips,
}

impl Oracle for Machine {
    fn target(&self) -> Target {
        Target::Amdgpu
    }

    fn declaration(&self, _: NodeId) -> Option<super::Declaration> {
        None
    }

    fn report(&self, _: super::Limit) {}

    fn is_kernel(&self) -> bool {
        true
    }

    fn processor(&self) -> &'static Processor {
        Processor::new(Vendor::Amd, "gfx942")
    }

    fn stated(&self, integer: NodeId) -> Stated {
        let width = self.body.width(integer).expect("an integer");
        match self.body.constant_value(integer) {
            Some(value) => Stated { zeros: low_bits(!value, width), min: value, max: value },
            None => Stated { zeros: 0, min: -1 << (width - 1), max: !(-1 << (width - 1)) },
        }
    }

    fn back_end(&self) -> super::BackEnd {
        super::BackEnd { llvm: 22, minimizes_size: false }
    }

    fn threads(&self) -> Option<u32> {
        None
    }

    fn is_defined(&self, _: NodeId, _: NodeId) -> bool {
        false
    }

    fn is_launch_constant(&self, _: NodeId) -> bool {
        false
    }

    fn elements(&self, _: NodeId) -> Option<Vec<Option<i128>>> {
        None
    }

    fn role(&self, _: NodeId) -> Option<super::Role> {
        None
    }

    fn can_be_copied(&self) -> bool {
        false
    }

    fn can_merge_calls(&self, [a, b]: [NodeId; 2]) -> bool {
        a == b
    }

    fn trips(&self, _: LoopId) -> super::Trips {
        self.trips
    }

    fn is_legal_offset(&self, _: TypeId, _: u32, offset: i128) -> bool {
        (0..=MAX_OFFSET).contains(&offset)
    }

    fn alignment(&self, _: NodeId) -> u64 {
        1
    }

    fn can_raise_alignment(&self, _: NodeId) -> bool {
        false
    }

    fn is_noop_cast(&self, _: u32, _: u32) -> bool {
        false
    }

    fn name(&self, node: NodeId) -> String {
        format!("%{}", node.index())
    }
}

//! A GEP as a list of steps, which can be changed before it becomes an instruction.

use smallvec::SmallVec;

use crate::address::Decomposer;
use crate::emit::flags::Passage;
use crate::facts::Interval;
use crate::ir::{Body, Flags, NodeId, Op, Shape, TypeId, wrap};

/// One index, and the bytes that it adds: `count * stride`.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub index: NodeId,
    /// Bounds on the signed index. A struct's member counts as one stride of its offset.
    pub count: Interval,
    pub stride: i128,
    pub is_member: bool,
    /// The type that it arrives at.
    pub ty: TypeId,
}

impl Step {
    pub fn element(index: NodeId, count: Interval, stride: u64, ty: TypeId) -> Self {
        Self { index, count, stride: stride.into(), is_member: false, ty }
    }

    pub fn member(index: NodeId, (offset, ty): (u64, TypeId)) -> Self {
        Self { index, count: Interval::point(1), stride: offset.into(), is_member: true, ty }
    }

    pub fn is_constant(&self) -> bool {
        self.count.min == self.count.max
    }

    /// The bytes of a constant step, modulo 2^128.
    pub fn bytes(&self) -> i128 {
        self.count.min.wrapping_mul(self.stride)
    }

    /// Bounds on its bytes. They exclude negative numbers only if the index is not negative:
    /// `nuw` forbids truncating a negative index, even one over a type of no size.
    fn bounds(&self) -> Option<Interval> {
        match self.stride {
            0 if self.count.min < 0 => Some(Interval { min: -1, max: 0 }),
            stride => self.count.mul(Interval::point(stride)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Gep {
    pub base: NodeId,
    /// The source element type.
    pub ty: TypeId,
    pub steps: SmallVec<[Step; 2]>,
    pub flags: Flags,
    /// The index width.
    pub width: u32,
}

impl Gep {
    /// The function's GEPs, constant expressions too, each after the one that is its base.
    pub fn all(decomposer: &mut Decomposer) -> Vec<(NodeId, Self)> {
        let body = decomposer.body;
        let mut seen = vec![false; body.len()];
        let mut geps = Vec::new();
        for mut id in body.ids() {
            let start = geps.len();
            while matches!(body[id].op, Op::Gep(_))
                && !std::mem::replace(&mut seen[id.index()], true)
            {
                geps.extend(Self::read(decomposer, id).map(|gep| (id, gep)));
                id = body[id].operands[0];
            }
            geps[start..].reverse();
        }
        geps
    }

    /// None if the size of its type does not fit the index width.
    fn read(decomposer: &mut Decomposer, id: NodeId) -> Option<Self> {
        let (body, node) = (decomposer.body, &decomposer.body[id]);
        let (Op::Gep(source), width) = (node.op, body.width(id)?) else { return None };
        let mut steps: SmallVec<[Step; 2]> = SmallVec::new();
        for &index in &node.operands[1..] {
            let mut element = |ty| {
                let count = bounds(decomposer, index);
                Some(Step::element(index, count, body.types[ty].bytes?, ty))
            };
            steps.push(match steps.last().map(|outer| &body.types[outer.ty].shape) {
                None => element(source)?,
                Some(Shape::Array { element: ty, .. }) => element(*ty)?,
                Some(Shape::Struct(members)) => {
                    Step::member(index, members[usize::try_from(body.constant_value(index)?).ok()?])
                }
                Some(_) => return None,
            });
        }
        let fits = steps.iter().all(|step| wrap(step.stride, width) == step.stride);
        fits.then_some(Self { base: node.operands[0], ty: source, steps, flags: node.flags, width })
    }

    /// How many steps come before the constant ones at the end.
    pub fn variable_steps(&self) -> usize {
        self.steps.iter().rposition(|step| !step.is_constant()).map_or(0, |last| last + 1)
    }

    /// The sum of the constant steps at the end.
    pub fn trailing_bytes(&self) -> i128 {
        let trailing = self.steps[self.variable_steps()..].iter().map(Step::bytes);
        wrap(trailing.fold(0, i128::wrapping_add), self.width)
    }

    pub fn is_constant(&self) -> bool {
        self.variable_steps() == 0
    }

    pub fn is_zero(&self) -> bool {
        self.is_constant() && self.trailing_bytes() == 0
    }

    pub fn passage(&self) -> Passage {
        Passage::new(self.width, self.flags, self.steps.iter().map(Step::bounds))
    }

    /// The pointer, computed just before the GEP `origin`.
    pub fn emit(&self, body: &mut Body, origin: NodeId) -> NodeId {
        if self.is_zero() {
            return self.base;
        }
        let indices = self.steps.iter().map(|step| step.index);
        let operands: Vec<_> = std::iter::once(self.base).chain(indices).collect();
        let id = body.add(Op::Gep(self.ty), body[origin].ty, &operands, body.place(origin));
        body.set_flags(id, self.flags);
        body.set_origin(id, origin);
        id
    }
}

/// Bounds on an index's signed value: the tighter of its form's and its range. They are one point
/// only if the form is constant.
fn bounds(decomposer: &mut Decomposer, index: NodeId) -> Interval {
    if let Some(value) = decomposer.form(index).as_constant() {
        return Interval::point(value);
    }
    let known = decomposer.facts.of(index);
    let form = decomposer.exact(index, true);
    let own = decomposer.terms.bounds(&form).unwrap_or(known);
    let both = Interval { min: known.min.max(own.min), max: known.max.min(own.max) };
    let width = decomposer.body.width(index).expect("an index is an integer");
    if both.min < both.max { both } else { Interval::signed(width) }
}

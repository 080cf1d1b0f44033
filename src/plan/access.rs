//! Finds the operands through which a function addresses memory.

use super::buffer::Buffer;
use crate::emit::cross_lane::Exposed;
use crate::ir::{Body, Callee, Flags, NodeId, Op, Oracle, Place, Target, TypeId};
use crate::subscripts::Reference;

/// AMDGPU address spaces.
pub mod space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LDS: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const SCRATCH: u32 = 5;
    pub const BUFFER: u32 = 7;
    pub const RESOURCE: u32 = 8;
    pub const STRIDED_BUFFER: u32 = 9;
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Pointer {
        space: u32,
        accessed: TypeId,
        /// It is undefined behaviour unless the pointer is to a live object, and not poison.
        dereferences: bool,
    },
    Buffer(Buffer),
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub user: NodeId,
    pub operand: usize,
    /// The pointer, or a buffer's lane offset before any mask.
    pub address: NodeId,
    pub place: Place,
    pub kind: Kind,
}

impl Access {
    pub fn reference(&self, body: &Body) -> Reference {
        let Self { user, operand, address, place, kind } = *self;
        let (buffer, accessed) = match kind {
            Kind::Pointer { accessed, .. } => (None, accessed),
            Kind::Buffer(_) => {
                let data = if operand > 1 { body[user].operands[0] } else { user };
                (Some(body[user].operands[operand - 1]), body[data].ty)
            }
        };
        Reference { address, buffer, place, bytes: body.types[accessed].bytes }
    }

    pub fn dereferences(&self) -> bool {
        matches!(self.kind, Kind::Pointer { dereferences: true, .. })
    }

    /// Whether the instruction has room for this offset.
    pub fn can_fold(&self, oracle: &dyn Oracle, offset: i128) -> bool {
        offset == 0
            || match self.kind {
                Kind::Pointer { space, accessed, .. } => {
                    oracle.is_legal_offset(accessed, space, offset)
                }
                Kind::Buffer(_) => Buffer::can_fold(offset),
            }
    }

    /// Whether the back end folds an offset only out of an `inbounds` GEP. A flat base alone picks the
    /// aperture (llvm-project pull request 165427), and a scratch base can't be negative (70634).
    pub fn needs_in_bounds(&self, oracle: &dyn Oracle) -> bool {
        oracle.target() == Target::Amdgpu
            && matches!(self.kind, Kind::Pointer { space: space::FLAT | space::SCRATCH, .. })
    }
}

/// The accesses that a plan may change, in the order of their places.
pub fn accesses(body: &Body, oracle: &dyn Oracle) -> Vec<Access> {
    // A call's operand may have to be in a scalar register, where it costs no lane anything.
    let must_stay = |access: &Access| {
        oracle.target() == Target::Amdgpu
            && body[access.user].op == Op::Call(Callee::Accessor)
            && !body[access.address].divergent
    };
    let (mut found, exposed) = (all_accesses(body, oracle), Exposed::new(body, oracle));
    found.retain(|access| {
        body[access.address].place.is_some()
            && !must_stay(access)
            && !exposed.contains(access.user)
            && !exposed.holds(body[access.user].operands[access.operand])
    });
    found
}

/// Every access, for the recovery of its subscripts.
pub fn references(body: &Body, oracle: &dyn Oracle) -> Vec<Reference> {
    all_accesses(body, oracle).iter().map(|access| access.reference(body)).collect()
}

fn all_accesses(body: &Body, oracle: &dyn Oracle) -> Vec<Access> {
    let mut found = Vec::new();
    for user in body.ids() {
        let (node, Some(place)) = (&body[user], body[user].place) else { continue };
        let (operands, accessed) = match node.op {
            // An address that a guard reads must not come to rest on its test.
            _ if body.has_moved(user) || body.moved_from(user).is_some() => continue,
            Op::Load => (0..1, node.ty),
            Op::Store => (1..2, body[node.operands[0]].ty),
            Op::Atomic => (0..1, body[node.operands[1]].ty),
            Op::Call(Callee::Accessor) => (0..node.operands.len(), node.ty),
            Op::Call(Callee::Buffer) => {
                let (buffer, operand, address) = Buffer::read(body, oracle, user);
                found.push(Access { user, operand, address, place, kind: Kind::Buffer(buffer) });
                continue;
            }
            _ => continue,
        };
        // A volatile access may be to memory that is in no object.
        let dereferences = !matches!(node.op, Op::Call(_))
            && !node.flags.contains(Flags::VOLATILE)
            && body.types[accessed].bytes > Some(0);
        for operand in operands {
            let address = node.operands[operand];
            match body.space(address) {
                Some(space::RESOURCE) if oracle.target() == Target::Amdgpu => {}
                Some(space) => found.push(Access {
                    user,
                    operand,
                    address,
                    place,
                    kind: Kind::Pointer { space, accessed, dereferences },
                }),
                None => {}
            }
        }
    }
    found
}

//! Finds the instructions that read a constant of the launch.
//!
//! Such a read gives the same wherever it stands, so a pass may move, copy or delete it.

use crate::guard::original_name;
use crate::ir::{Bounds, Function, Id, Kind, Op, Source, Step, Value};
use crate::number::{mask, signed};

const IMPLICIT_ARGUMENTS: &str = "llvm.amdgcn.implicitarg.ptr";
const DISPATCH_PACKET: &str = "llvm.amdgcn.dispatch.ptr";

/// Gives each such instruction its source, and the range that the launch bounds allow it.
/// `in_memory` has the positions of a kernel's `byref` and `byval` arguments.
pub fn annotate(function: &mut Function, in_memory: &[usize]) {
    let is_constant = |id: Id| match function.values[id].op {
        Op::Argument(position) => in_memory.contains(&position) && is_only_read(function, id),
        _ => false,
    };
    let arguments: Vec<_> =
        (function.length()..function.values.len()).filter(|&id| is_constant(id)).collect();
    let mut variables = 0..;
    for id in 0..function.length() {
        let value = &function.values[id];
        let source = match &value.op {
            Op::Call(name) => of_call(name),
            Op::Alloca if is_static(function, id) => variables.next().map(Source::Variable),
            _ if is_load(value) && value.ty.kind == Kind::Integer && value.ty.is_scalar() => {
                of_load(function, value, &arguments)
            }
            _ => None,
        };
        let range = source.as_ref().and_then(|source| range(function.bounds, source));
        let value = &mut function.values[id];
        let fit = |end: u32| u128::from(end) & mask(value.ty.width);
        value.ranges.extend(range.map(|(low, high)| vec![(fit(low), fit(high))]));
        value.source = source;
    }
}

/// The rewritten function, in which a load has no source if it had none in the original. Its
/// address has then become a constant, and must be compared as any other.
pub fn as_in_original(before: &Function, after: &Function) -> Function {
    let mut after = after.clone();
    for new in after.values.iter_mut().filter(|new| new.source.is_some() && is_load(new)) {
        let is_it = |old: &Value| old.name == original_name(&new.name) && old.op == new.op;
        if before.values.iter().any(|old| is_it(old) && old.source.is_none())
            && new.source.take().is_some_and(|source| range(after.bounds, &source).is_some())
        {
            new.ranges.pop();
        }
    }
    after
}

fn range(bounds: Bounds, source: &Source) -> Option<(u32, u32)> {
    match *source {
        Source::ThreadId(axis) => Some((0, bounds.most_threads(axis))),
        Source::BlockSize(axis) => {
            let most = bounds.most_threads(axis);
            Some((if bounds.block.is_some() { most } else { 1 }, most + 1))
        }
        _ => None,
    }
}

fn is_static(function: &Function, alloca: Id) -> bool {
    let count = function.values[alloca].operands[0];
    function.block_of(alloca) == 0 && function.constant(count).is_some()
}

fn is_load(value: &Value) -> bool {
    matches!(value.op, Op::Access { volatile: false, .. }) && value.operands.len() == 1
}

fn is_only_read(function: &Function, argument: Id) -> bool {
    if function.values[argument].ty.kind == (Kind::Pointer { space: 4 }) {
        return true;
    }
    let (mut pointers, mut next) = (vec![argument], 0);
    while let Some(&pointer) = pointers.get(next) {
        next += 1;
        let instructions = function.values[..function.length()].iter().enumerate();
        for (id, user) in instructions.filter(|user| user.1.operands.contains(&pointer)) {
            match &user.op {
                Op::Gep(_) | Op::SpaceCast { .. } | Op::Barrier | Op::Select | Op::Phi(_) => {
                    pointers.extend((!pointers.contains(&id)).then_some(id));
                }
                Op::Call(name) if name.starts_with("llvm.memcpy.") => {
                    if user.operands[0] == pointer {
                        return false;
                    }
                }
                Op::Access { .. } if user.operands.len() == 1 => {}
                _ => return false,
            }
        }
    }
    true
}

/// Whether an asm does no more than clear its output and write a policy there (PTX ISA, `createpolicy`).
fn makes_a_policy(code: &str) -> bool {
    let mut statements =
        code.split_terminator(';').map(str::trim).filter(|&it| it != "mov.u64 $0, 0x0");
    let is_one = |it: &str| it.starts_with("createpolicy.") && it.matches('$').count() == 1;
    statements.next().is_some_and(is_one) && statements.next().is_none()
}

fn of_call(name: &str) -> Option<Source> {
    if [IMPLICIT_ARGUMENTS, DISPATCH_PACKET].contains(&name) {
        return Some(Source::Segment(name.to_owned()));
    }
    if makes_a_policy(name) {
        return Some(Source::Policy(name.to_owned()));
    }
    let (stem, axis) = name.strip_prefix("llvm.")?.rsplit_once('.')?;
    let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
    Some(match stem {
        "amdgcn.workitem.id" | "nvvm.read.ptx.sreg.tid" => Source::ThreadId(axis),
        "amdgcn.workgroup.id" | "nvvm.read.ptx.sreg.ctaid" => Source::BlockId(axis),
        "nvvm.read.ptx.sreg.ntid" => Source::BlockSize(axis),
        "nvvm.read.ptx.sreg.nctaid" => Source::GridBlocks(axis),
        _ => return None,
    })
}

fn of_load(function: &Function, load: &Value, arguments: &[Id]) -> Option<Source> {
    let (root, offset) = constant_address(function, load.operands[0])?;
    let (op, width) = (&function.values[root].op, load.ty.width);
    let segment = match op {
        Op::Call(name) if matches!(of_call(name), Some(Source::Segment(_))) => name.as_str(),
        _ if arguments.contains(&root) => "",
        _ => return None,
    };
    let axis = |first: i128| ((offset - first) * 8 / i128::from(width)) as usize;
    Some(match (segment, width, offset) {
        (IMPLICIT_ARGUMENTS, 32, 0 | 4 | 8) => Source::GridBlocks(axis(0)),
        (IMPLICIT_ARGUMENTS, 16, 12 | 14 | 16) => Source::BlockSize(axis(12)),
        (DISPATCH_PACKET, 16, 4 | 6 | 8) => Source::BlockSize(axis(4)),
        (DISPATCH_PACKET, 32, 12 | 16 | 20) => Source::GridThreads(axis(12)),
        _ => Source::Field { root: op.clone(), offset, width },
    })
}

/// The pointer that an address is computed from, and its distance from that.
fn constant_address(function: &Function, mut address: Id) -> Option<(Id, i128)> {
    let mut offset = 0i128;
    // In unreachable code, an instruction may be its own operand.
    for _ in 0..function.values.len() {
        let value = &function.values[address];
        match &value.op {
            Op::Gep(steps) => {
                for (step, &index) in steps.iter().zip(&value.operands[1..]) {
                    let count = signed(function.constant(index)?, function.values[index].ty.width);
                    offset = offset.wrapping_add(match *step {
                        Step::Elements { bytes } => count.wrapping_mul(bytes.into()),
                        Step::Member { offset } => offset.into(),
                    });
                }
                offset = signed(offset.cast_unsigned(), value.ty.width);
            }
            Op::SpaceCast { .. } | Op::Barrier => {}
            _ => return Some((address, offset)),
        }
        address = value.operands[0];
    }
    None
}

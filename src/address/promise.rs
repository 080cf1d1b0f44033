//! The arithmetic that doesn't wrap by `assume-no-wrap`.

use crate::ir::{Binary, Body, Cast, Flags, NodeId, Op};

/// For each node, whether it is a sum or a product with something negative in it. LLVM turns
/// `n - t - 1` into `n + ~t` and `n - 3 * s` into `n + s * -3`, which wrap as unsigned where
/// the source does not.
fn subtractions(body: &Body) -> Vec<bool> {
    let mut found: Vec<_> =
        body.ids().map(|id| body.constant_value(id).is_some_and(|value| value < 0)).collect();
    for id in body.ids() {
        let operands = &body[id].operands;
        found[id.index()] |= match body[id].op {
            Op::Binary(Binary::Sub) => true,
            Op::Binary(Binary::Add | Binary::Mul | Binary::Shl | Binary::Or | Binary::Xor) => {
                operands.iter().any(|operand| found[operand.index()])
            }
            _ => false,
        };
    }
    found
}

/// Whether an unsigned index says how it is to be computed without wrapping: it subtracts
/// nothing, or only as its last step. `i + -1` is how LLVM spells `i - 1`.
fn is_plain_unsigned(body: &Body, subtracts: &[bool], id: NodeId) -> bool {
    /// A constant further below zero may as well be a large positive one.
    const SMALL: i128 = 1 << 24;
    let is_small = |constant: i128| constant >= -SMALL && body.width(id) >= Some(32);
    match (body[id].op, &body[id].operands[..]) {
        _ if !subtracts[id.index()] => true,
        (Op::Binary(Binary::Sub), [a, b]) => !subtracts[a.index()] && !subtracts[b.index()],
        (Op::Binary(Binary::Add), &[a, b]) => {
            !subtracts[a.index()] && body.constant_value(b).is_some_and(is_small)
        }
        _ => false,
    }
}

/// What `assume-no-wrap` promises of each node, given the addresses that are accessed.
///
/// The promise covers the add, sub, mul and shl whose result goes, through more of the same,
/// into an extension that is part of an address: `NSW` under a sign extension, `NUW` under a
/// zero extension. Unlike the flag, the promise reads a negative constant addend as a
/// subtraction.
pub fn promises(body: &Body, addresses: impl Iterator<Item = NodeId>) -> Vec<Flags> {
    let mut promised = vec![Flags::empty(); body.len()];
    let mut seen = vec![false; body.len()];
    let mut pending: Vec<_> = addresses.map(|id| (id, Flags::empty())).collect();
    let subtracts = if pending.is_empty() { Vec::new() } else { subtractions(body) };
    while let Some((id, mut promise)) = pending.pop() {
        if !is_plain_unsigned(body, &subtracts, id) {
            promise -= Flags::NUW;
        }
        if std::mem::replace(&mut seen[id.index()], true) && promised[id.index()].contains(promise)
        {
            continue;
        }
        promised[id.index()] |= promise;
        let node = &body[id];
        let passed = |operand: NodeId| match node.op {
            Op::Cast(Cast::SExt) => Flags::NSW,
            // This may have been either extension. A sum that subtracts nothing, and is below
            // the sign bit without wrapping as unsigned, doesn't wrap as signed.
            Op::Cast(Cast::ZExt) if node.flags.contains(Flags::NNEG) => {
                if subtracts[operand.index()] { Flags::empty() } else { Flags::NSW }
            }
            Op::Cast(Cast::ZExt) => Flags::NUW,
            Op::Gep(_) if body.width(operand) < body.width(id) => Flags::NSW,
            Op::Binary(Binary::Shl) if operand != node.operands[0] => Flags::empty(),
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl) | Op::Phi => promise,
            Op::Binary(Binary::Or) if node.flags.contains(Flags::DISJOINT) => promise,
            _ => Flags::empty(),
        };
        if node.op.is_arithmetic() && !matches!(node.op, Op::Compare(_)) || node.op == Op::Phi {
            pending.extend(node.operands.iter().map(|&operand| (operand, passed(operand))));
        }
    }
    promised
}

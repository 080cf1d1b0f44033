//! The contents of a thread's own variables and arguments, for a rewrite that has dropped accesses to them.
//!
//! Elsewhere a load's result is a stub, and every access is compared. Here an access is no event, and only what
//! becomes of its value counts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::Inputs;
use super::lane::Lane;
use super::machine::{Lanes, bit_cast};
use crate::ir::{Function, Id, Kind, Op, Type, Value};

const BYTE: Type = Type { kind: Kind::Integer, width: 8, lanes: None };

/// A byte of a value that was stored.
#[derive(Clone)]
struct Byte {
    whole: Lanes,
    ty: Type,
    index: u64,
}

struct Variable {
    start: u128,
    size: u64,
    /// If it is an argument, which has contents from the start.
    position: Option<usize>,
    bytes: FxHashMap<u64, Byte>,
}

/// By their objects.
#[derive(Default)]
pub struct Variables(FxHashMap<u64, Variable>);

/// Whether the rewritten function writes less often than the original, or lacks one of its loads.
pub fn has_dropped_accesses(before: &Function, after: &Function) -> bool {
    let writes = |it: &&Value| {
        matches!(it.op, Op::Access { .. } | Op::Call(_)) && it.has_effect && !it.is_trap()
    };
    let [was, is] = [before, after].map(|it| it.values.iter().filter(writes).count());
    let names: FxHashSet<_> = after.values.iter().map(|it| &it.name).collect();
    let is_gone = |it: &Value| {
        matches!(it.op, Op::Access { .. }) && it.source.is_none() && !names.contains(&it.name)
    };
    before.values.iter().any(|it| it.extent > 0) && (is < was || before.values.iter().any(is_gone))
}

/// The names of the variables and arguments whose addresses go nowhere.
pub fn closed(function: &Function) -> Vec<String> {
    let mut roots: Vec<_> = (0..function.values.len())
        .map(|id| (function.values[id].extent > 0).then_some(id))
        .collect();
    let is_step = |id: Id| matches!(function.values[id].op, Op::Gep(_) | Op::SpaceCast { .. });
    for id in (0..function.length()).filter(|&id| is_step(id)) {
        let way = std::iter::successors(Some(id), |&id| {
            is_step(id).then(|| function.values[id].operands[0])
        });
        roots[id] =
            way.take(function.length() + 1).last().filter(|&root| function.values[root].extent > 0);
    }
    let escapes = |root: Id| {
        function.values.iter().any(|user| {
            let mut uses =
                (0..user.operands.len()).filter(|&at| roots[user.operands[at]] == Some(root));
            uses.any(|at| match &user.op {
                Op::Gep(_) | Op::SpaceCast { .. } => false,
                &Op::Access { pointer, volatile, .. } => {
                    volatile || at != pointer || user.operands.len() > pointer + 1
                }
                Op::Call(name) => !["llvm.lifetime.", "llvm.memcpy.", "llvm.memset."]
                    .iter()
                    .any(|it| name.starts_with(it)),
                _ => true,
            })
        })
    };
    let all = (0..roots.len()).filter(|&id| roots[id] == Some(id) && !escapes(id));
    all.map(|id| function.values[id].name.clone()).collect()
}

impl Variables {
    pub fn declare(&mut self, pointer: Lane, size: u64, position: Option<usize>) {
        self.0.insert(
            pointer.object,
            Variable { start: pointer.bits, size, position, bytes: FxHashMap::default() },
        );
    }

    pub fn holds(&self, pointer: Lane) -> bool {
        self.0.contains_key(&pointer.object)
    }

    /// None if so many bytes are not all in the variable.
    fn offset(&self, pointer: Lane, count: u64) -> Option<u64> {
        let variable = &self.0[&pointer.object];
        let offset = u64::try_from(pointer.bits.checked_sub(variable.start)?).ok()?;
        (pointer.is_known() && offset.checked_add(count)? <= variable.size).then_some(offset)
    }

    pub fn store(&mut self, pointer: Lane, count: u64, whole: &Lanes, ty: Type) -> Option<()> {
        let (first, variable) = (self.offset(pointer, count)?, self.0.get_mut(&pointer.object)?);
        variable.bytes.extend(
            (0..count).map(|index| (first + index, Byte { whole: whole.clone(), ty, index })),
        );
        Some(())
    }

    pub fn load(&self, pointer: Lane, count: u64, ty: Type, inputs: &Inputs) -> Option<Lanes> {
        let (first, variable) = (self.offset(pointer, count)?, &self.0[&pointer.object]);
        let byte = |at: u64| match (variable.bytes.get(&at), variable.position) {
            (Some(Byte { whole, .. }), _) if whole.iter().any(|it| it.is_arbitrary) => {
                Lane::ARBITRARY
            }
            (Some(it), _) => {
                *bit_cast(&it.whole, it.ty, Type { lanes: Some(it.ty.bytes()), ..BYTE })
                    .get(it.index as usize)
                    .unwrap_or(&Lane::ARBITRARY)
            }
            (None, Some(position)) => {
                let word = inputs.integer(&mut inputs.random((position, at / 4)), 32, true);
                Lane::new(word >> (8 * (at % 4)) & 0xff)
            }
            (None, None) => Lane::ARBITRARY,
        };
        let bytes: Lanes = (first..first + count).map(byte).collect();
        let mut value = bit_cast(&bytes, BYTE, ty);
        if bytes.iter().any(|it| it.is_arbitrary) && !bytes.iter().any(|it| it.poison) {
            value.fill(Lane::ARBITRARY);
        }
        // A pointer that comes back as it was stored keeps its object.
        let stored = variable
            .bytes
            .get(&first)
            .filter(|it| it.index == 0 && it.ty == ty && it.whole[0].bits == value[0].bits);
        Some(
            stored
                .filter(|_| ty.is_pointer() && value[0].is_known())
                .map_or(value, |it| it.whole.clone()),
        )
    }

    /// Copies so many bytes, or else sets each to the second operand.
    pub fn set(
        &mut self,
        [to, from]: [Lane; 2],
        count: u64,
        copies: bool,
        inputs: &Inputs,
    ) -> Option<()> {
        self.offset(to, count)?;
        (0..count).try_for_each(|index| {
            let [to, source] =
                [to, from].map(|it| Lane { bits: it.bits + u128::from(index), ..it });
            let byte = match copies {
                true if self.holds(from) => self.load(source, 1, BYTE, inputs)?,
                true => Lanes::from_elem(Lane::new(inputs.random(source.bits).u128(..4)), 1),
                false => Lanes::from_elem(from, 1),
            };
            self.store(to, 1, &byte, BYTE)
        })
    }
}

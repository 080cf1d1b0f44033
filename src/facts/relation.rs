//! How one integer relates to another, which no range can say.
//!
//! As with a range, what is said of a value holds wherever that is not poison.

use smallvec::SmallVec;

use super::Facts;
use crate::ir::{Binary, Flags, NodeId, Op, Place, Relation, Test, wrap};

/// How many operations of a sum are looked into.
const MAX_STEPS: usize = 8;
/// How many phis and selects.
const MAX_CHOICES: u32 = 3;
/// Of how many inputs each.
const MAX_INPUTS: usize = 4;

/// Sorted values, each with whether it is subtracted.
pub type Atoms = SmallVec<[(NodeId, bool); 4]>;

/// A value as a sum, modulo 2^width. If the value is not poison, no atom is. Unlike a form it goes no deeper
/// than its additions, so the atoms are values that the function has.
pub struct Sum {
    pub atoms: Atoms,
    pub offset: i128,
    /// The operations that it has looked into.
    pub steps: SmallVec<[NodeId; 4]>,
}

impl Facts<'_> {
    pub fn sum(&self, value: NodeId) -> Sum {
        self.sum_until(value, |_| false)
    }

    /// The same with some values that are not looked into.
    pub fn sum_until(&self, value: NodeId, is_atom: impl Fn(NodeId) -> bool) -> Sum {
        let (body, (mut atoms, mut offset, mut steps)) =
            (&self.body, <(Atoms, i128, SmallVec<_>)>::default());
        let mut pending = vec![(value, false)];
        while let Some((id, is_negated)) = pending.pop() {
            let node = &body[id];
            let constant = || body.constant_value(node.operands[1]);
            let is_disjoint = || (node.flags | self.proved_flags(id)).contains(Flags::DISJOINT);
            // Whether each operand is subtracted. ~x is -1 - x.
            let signs = match node.op {
                Op::Constant(value) => {
                    offset += if is_negated { -value } else { value };
                    continue;
                }
                _ if steps.len() == MAX_STEPS || is_atom(id) => None,
                Op::Binary(Binary::Add) => Some([false, false]),
                Op::Binary(Binary::Or) if constant().is_some() && is_disjoint() => {
                    Some([false, false])
                }
                Op::Binary(Binary::Sub) => Some([false, true]),
                Op::Binary(Binary::Xor) if constant() == Some(-1) => Some([true, false]),
                _ => None,
            };
            match signs {
                Some(signs) => {
                    pending.extend([0, 1].map(|it| (node.operands[it], is_negated != signs[it])))
                }
                None => atoms.push((id, is_negated)),
            }
            steps.extend(signs.map(|_| id));
        }
        atoms.sort_unstable();
        Sum { atoms, offset: wrap(offset, self.width(value)), steps }
    }

    /// Whether two values are the same number, if neither is poison.
    pub fn is_same(&self, one: NodeId, other: NodeId) -> bool {
        let body = &self.body;
        let [one, other] = [one, other].map(|it| body.written(it));
        let freezes = |id: NodeId, value| {
            body[id].op == Op::Freeze && body.written(body[id].operands[0]) == value
        };
        one == other || freezes(one, other) || freezes(other, one)
    }

    /// Whether a value is less than a limit as unsigned, if that is neither zero nor poison.
    pub fn is_below(&self, value: NodeId, limit: NodeId, place: Place) -> bool {
        self.is_below_after(value, limit, place, &[], MAX_CHOICES)
    }

    fn is_below_after(
        &self,
        id: NodeId,
        limit: NodeId,
        place: Place,
        tests: &[Test],
        depth: u32,
    ) -> bool {
        let (body, node, range) = (&self.body, &self.body[id], self.at(id, place));
        let says_so = |test: &Test| {
            matches!(test.relation, Relation::Less { signed } if !signed || range.min >= 0)
                && test.left == id
                && self.is_same(test.right, limit)
        };
        let passed = self.scopes.of(body, id, self.scopes.at(place)).map(|it| &it.1);
        let division = Some(id).filter(|_| node.op.division().is_some_and(Binary::is_remainder));
        let is_remainder = division.or(body.quotient_behind(id)).is_some_and(|it| {
            body[it].op.division().is_some_and(|op| !op.is_signed())
                && self.is_same(body[it].operands[1], limit)
        });
        let input = |index: usize, place, tests: &[Test]| {
            self.is_below_after(node.operands[index], limit, place, tests, depth - 1)
        };
        // The limit comes before the phi's block, so it is the same on every edge and after it.
        let is_fixed = || {
            body[limit].place.is_none_or(|own| {
                own.block != body.place(id).block && body.dominates(own, body.place(id))
            })
        };
        range.as_point() == Some(0)
            || is_remainder
            || passed.chain(tests).any(says_so)
            || depth > 0
                && match node.op {
                    Op::Select => [1, 2]
                        .into_iter()
                        .all(|arm| input(arm, place, &body.tests(node.operands[0], arm == 1))),
                    Op::Phi if node.operands.len() <= MAX_INPUTS && is_fixed() => {
                        (0..node.operands.len()).all(|it| {
                            let end = body.place_of_use(id, it);
                            body.cfg[end.block].is_reachable()
                                && input(it, end, &self.tests_on_way(id, it))
                        })
                    }
                    _ => false,
                }
    }
}

//! An address as a root and a number of bytes that is not reduced modulo anything.
//!
//! GEPs, sums and constant factors are all taken apart alike, so their types and their grouping
//! don't matter. Each that might wrap is noted, to be judged once the shape is known.

use super::proof::MAX_WIDTH;
use super::variation::Varies;
use super::{ArrayShape, Recovery, Reference, constant};
use crate::address::{EXACT, Form, Term, TermId};
use crate::facts::Interval;
use crate::facts::counter::{Counter, ends, tests_to_go_on};
use crate::ir::{Binary, BlockId, Body, Cast, Flags, Limit, NodeId, Op, Place, Stride, low_bits};

/// The largest constant that may be added to the outermost subscript with no flag.
const MAX_ROWS: u128 = 1024;

pub struct Flat {
    pub root: NodeId,
    pub bytes: Form,
    width: u32,
    risks: Vec<Risk>,
    /// How many values were taken apart.
    steps: usize,
}

/// Arithmetic with no flag. The forms are in bytes; `unit` is how many its result counts as.
enum Risk {
    Product {
        bytes: Form,
        unit: i128,
    },
    Sum {
        sides: [Form; 2],
        unit: i128,
    },
    /// The inside of an extension was taken for its value.
    Extension {
        inside: Form,
        width: u32,
        signed: bool,
    },
}

fn exact(form: &Form) -> Form {
    Form { width: EXACT, root: None, ..form.clone() }
}

impl Recovery<'_, '_> {
    pub(super) fn flatten(&mut self, reference: &Reference) -> Flat {
        let width = self.decomposer.body.width(reference.address).expect("an address has a width");
        let root = reference.buffer.unwrap_or(reference.address);
        let mut flat = Flat { root, bytes: constant(0), width, risks: Vec::new(), steps: 0 };
        flat.bytes = match reference.buffer {
            Some(_) => self.integer(&mut flat, reference.address, 1, 0),
            None => self.pointer(&mut flat, true),
        };
        flat
    }

    fn may_go_on(&self, flat: &mut Flat) -> bool {
        flat.steps += 1;
        self.decomposer.oracle.allows(Limit::Ancestors, flat.steps)
    }

    /// Moves the root up its chain, and gives the bytes that the links add.
    fn pointer(&mut self, flat: &mut Flat, through_phis: bool) -> Form {
        let (body, mut links) = (self.decomposer.body, Vec::new());
        while self.may_go_on(flat) {
            let (id, node) = (flat.root, &body[flat.root]);
            flat.root = match node.op {
                Op::Gep(_) => {
                    let is_exact = node.flags.contains(Flags::NSW);
                    for (index, stride) in body.strides(id).collect::<Vec<_>>().into_iter().rev() {
                        let bytes = match stride {
                            Stride::Member { offset } => constant(offset.into()),
                            Stride::Element { bytes } => {
                                self.scaled(flat, index, bytes.into(), 1, is_exact, 0)
                            }
                        };
                        links.push((bytes, is_exact));
                    }
                    node.operands[0]
                }
                // A cast maps an object to itself.
                Op::Cast(Cast::AddressSpace) => node.operands[0],
                Op::Phi if through_phis => {
                    let Some((start, bytes, is_exact)) = self.stepped_pointer(flat, id) else {
                        break;
                    };
                    flat.risks.extend(
                        (!is_exact)
                            .then(|| Risk::Product { bytes: bytes.clone(), unit: i128::MAX }),
                    );
                    links.push((bytes, is_exact));
                    start
                }
                _ => break,
            };
            flat.width = flat.width.min(body.width(flat.root).expect("a pointer"));
        }
        let sum = |total, (bytes, is_exact)| sum(flat, [total, bytes], 1, is_exact);
        links.into_iter().rev().fold(constant(0), sum)
    }

    /// A pointer that adds the same on each trip: its start, the bytes so far, and whether
    /// they can't have wrapped.
    fn stepped_pointer(&mut self, flat: &mut Flat, phi: NodeId) -> Option<(NodeId, Form, bool)> {
        let (body, header) = (self.decomposer.body, self.decomposer.body.place(phi).block);
        let cycle =
            Some(&body.cfg[body.cfg[header].innermost?]).filter(|cycle| cycle.header == header)?;
        let [start, next] = ends(body, phi, cycle)?;
        let mut trip = Flat { root: next, bytes: constant(0), risks: Vec::new(), ..*flat };
        let step = self.pointer(&mut trip, false);
        let bytes = self.times_trips(&step, header).filter(|_| trip.root == phi)?;
        flat.risks.append(&mut trip.risks);
        flat.steps = trip.steps;
        Some((start, bytes, self.decomposer.is_in_bounds(next)))
    }

    pub(super) fn is_fixed_in(&self, form: &Form, header: BlockId) -> bool {
        form.variables()
            .all(|term| self.decomposer.terms.info(term).block.is_none_or(|block| block < header))
    }

    /// The trips are spelled by a counter that steps by one, if the loop has one.
    fn times_trips(&mut self, step: &Form, header: BlockId) -> Option<Form> {
        let body = self.decomposer.body;
        self.is_fixed_in(step, header).then_some(())?;
        // One that the loop does not test may be poison.
        let counters = Counter::all(body, header).take(Limit::Terms.most());
        let counted = counters.filter(|it| is_tested(body, header, it.next)).find_map(|counter| {
            let sign =
                self.exact_step(&counter)?.as_constant().filter(|step| matches!(step, 1 | -1))?;
            Some(
                self.decomposer
                    .exact(counter.phi, true)
                    .plus(-1, &self.decomposer.exact(counter.start, true))
                    .scaled(sign),
            )
        });
        let trips = counted.unwrap_or_else(|| self.decomposer.terms.trips(header));
        self.decomposer.terms.multiply(step, &trips).ok()
    }

    /// What a counter's signed value grows by, if it doesn't wrap.
    pub(super) fn exact_step(&mut self, counter: &Counter) -> Option<Form> {
        let [phi, next, step] =
            [counter.phi, counter.next, counter.step].map(|id| self.decomposer.exact(id, true));
        Some(step.scaled(if counter.subtracts { -1 } else { 1 }))
            .filter(|step| next == phi.plus(1, step))
    }

    fn scaled(
        &mut self,
        flat: &mut Flat,
        id: NodeId,
        factor: i128,
        unit: i128,
        is_exact: bool,
        depth: usize,
    ) -> Form {
        let unit = unit * factor;
        let bytes = self.integer(flat, id, unit, depth);
        flat.risks.extend((!is_exact).then(|| Risk::Product { bytes: bytes.clone(), unit }));
        bytes
    }

    /// `unit` times the integer, as a GEP extends or truncates it.
    fn integer(&mut self, flat: &mut Flat, id: NodeId, unit: i128, depth: usize) -> Form {
        let (body, depth) = (self.decomposer.body, depth + 1);
        let (node, width) = (&body[id], body.width(id).expect("an index is an integer"));
        let is_exact = node.flags.intersects(Flags::NSW | Flags::DISJOINT);
        let is_open = width == flat.width && depth < Limit::Nesting.most() && self.may_go_on(flat);
        let factor =
            node.operands.get(1).and_then(|&by| body.constant_value(by)).and_then(
                |by| match node.op {
                    Op::Binary(Binary::Shl) => {
                        (0..width.min(64).into()).contains(&by).then(|| 1 << by)
                    }
                    _ => Some(by),
                },
            );
        let factor = factor.filter(|factor| {
            factor.checked_mul(unit).is_some_and(|bytes| i64::try_from(bytes).is_ok())
        });
        match (node.op, &node.operands[..]) {
            (Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Or)), &[a, b])
                if is_open && (op != Binary::Or || is_exact) =>
            {
                let signed_unit = if op == Binary::Sub { unit.saturating_neg() } else { unit };
                let sides =
                    [self.integer(flat, a, unit, depth), self.integer(flat, b, signed_unit, depth)];
                sum(flat, sides, unit, is_exact)
            }
            (Op::Binary(Binary::Mul | Binary::Shl), &[a, _]) if is_open && factor.is_some() => {
                self.scaled(flat, a, factor.expect("it was tested"), unit, is_exact, depth)
            }
            _ => {
                let value = match width > flat.width {
                    true => {
                        let low = self.decomposer.resized(id, flat.width, true);
                        self.decomposer.terms.extend(&low, true)
                    }
                    false => self.decomposer.exact(id, true),
                };
                self.expanded(&value, Some(flat)).scaled(unit)
            }
        }
    }

    /// An equal form that shows the strides hidden in its terms. Only for a `flat` does it look
    /// into extensions of what may have wrapped.
    pub(super) fn expanded(&mut self, form: &Form, mut flat: Option<&mut Flat>) -> Form {
        let mut total = constant(form.offset);
        for &(term, coefficient) in &form.terms {
            let mut product = Ok(constant(1));
            for factor in self.decomposer.terms.factors(term) {
                let value =
                    self.opened(factor, flat.as_deref_mut()).unwrap_or(Form::term(EXACT, factor));
                product =
                    product.and_then(|product| self.decomposer.terms.multiply(&product, &value));
            }
            total = total.plus(coefficient, &product.unwrap_or(Form::term(EXACT, term)));
        }
        total
    }

    fn opened(&mut self, id: TermId, flat: Option<&mut Flat>) -> Option<Form> {
        let body = self.decomposer.body;
        match self.decomposer.terms[id].clone() {
            // x & (M << k) is ((x >> k) & M) << k.
            Term::Binary(Binary::And, value, mask) => {
                let bits =
                    mask.as_constant().filter(|mask| *mask > 0 && mask % 2 == 0)?.trailing_zeros();
                let terms = &mut self.decomposer.terms;
                let by = Form::constant(value.width, bits.into());
                let high = value.divided(1 << bits).unwrap_or_else(|| {
                    Form::term(value.width, terms.intern(Term::Binary(Binary::LShr, value, by)))
                });
                let masked = Term::Binary(Binary::And, high, mask.with_offset(mask.offset >> bits));
                Some(Form::term(EXACT, terms.intern(masked)).scaled(1 << bits))
            }
            Term::Extend { signed, form } if self.has_strides(&form) => {
                let flat = flat.and_then(|flat| self.may_go_on(flat).then_some(flat))?;
                // Unsigned, a constant far below zero is likelier to be a large one.
                let is_large = !signed && form.offset < Interval::signed(form.width).min / 2;
                let offset = if is_large { low_bits(form.offset, form.width) } else { form.offset };
                let inside = self.expanded(&exact(&form).with_offset(offset), Some(flat));
                flat.risks.push(Risk::Extension {
                    inside: inside.clone(),
                    width: form.width,
                    signed,
                });
                Some(inside)
            }
            Term::Leaf(phi) => {
                let (counter, flat) = Counter::of(body, phi).zip(flat)?;
                // One that the loop tests is a subscript itself.
                let header = body.place(phi).block;
                (!is_tested(body, header, phi) && !is_tested(body, header, counter.next))
                    .then_some(())?;
                let step = self
                    .exact_step(&counter)
                    .filter(|step| !step.terms.is_empty() && self.may_go_on(flat))?;
                let value = self
                    .times_trips(&step, header)?
                    .plus(1, &self.decomposer.exact(counter.start, true));
                Some(self.expanded(&value, Some(flat)))
            }
            _ => None,
        }
    }

    /// A sum such as `block * size + thread` is one subscript, and tests are about it as a whole.
    fn has_strides(&mut self, form: &Form) -> bool {
        form.terms.iter().any(|&(term, coefficient)| {
            let factors = self.decomposer.terms.factors(term);
            let is_scaled = factors.len() > 1 || !matches!(coefficient, 1 | -1);
            let kinds: Vec<_> = factors.into_iter().map(|factor| self.varies(factor)).collect();
            is_scaled && kinds.iter().any(|&kind| kind != Varies::ByBlock)
        })
    }

    /// Whether the index of the element is computed without wrapping.
    ///
    /// Turning it into bytes is no part of that, and neither is adding an inner subscript or a few
    /// rows: LLVM drops those flags when it splits a GEP.
    pub(super) fn cannot_wrap(&mut self, flat: &Flat, shape: &ArrayShape, place: Place) -> bool {
        let most = Interval::signed(flat.width).max;
        let limit = Interval { min: -most, max: most }.mul(Interval::point(shape.element));
        let is_small = |this: &mut Self, bytes: &Form| {
            limit.is_some_and(|limit| this.is_within(bytes, limit, place))
        };
        let is_harmless = |this: &mut Self, risk: &Risk| match risk {
            Risk::Extension { .. } => true,
            Risk::Product { bytes, unit } => {
                unit.saturating_abs() <= shape.element || is_small(this, bytes)
            }
            Risk::Sum { sides, unit } => {
                let mut is_minor = |side| this.is_inner(side, shape);
                unit.saturating_abs() <= shape.element && sides.iter().any(&mut is_minor)
                    || is_small(this, &sides[0].plus(1, &sides[1]))
            }
        };
        let is_faithful = |risk: &Risk| {
            let Risk::Extension { inside, width, signed } = risk else { return true };
            let all =
                if *signed { Some(Interval::signed(*width)) } else { Interval::unsigned(*width) };
            all.is_some_and(|all| self.is_within(inside, all, place))
        };
        flat.width <= MAX_WIDTH
            && flat.risks.iter().all(is_faithful)
            && (flat.risks.iter().all(|risk| is_harmless(self, risk))
                || is_small(self, &flat.bytes))
    }

    /// Whether some bytes add at most a small constant to the outermost subscript.
    fn is_inner(&mut self, bytes: &Form, shape: &ArrayShape) -> bool {
        let mut rest = self.divide(bytes, &constant(shape.element), false).quotient;
        for extent in shape.extents.iter().rev() {
            rest = self.divide(&rest, extent, false).quotient;
        }
        let row = shape
            .extents
            .iter()
            .filter_map(Form::as_constant)
            .fold(shape.element, i128::saturating_mul);
        rest.terms.is_empty() && (bytes.offset / row).unsigned_abs() <= MAX_ROWS
    }
}

fn sum(flat: &mut Flat, sides: [Form; 2], unit: i128, is_exact: bool) -> Form {
    let total = sides[0].plus(1, &sides[1]);
    if !is_exact && sides.iter().all(|side| *side != constant(0)) {
        flat.risks.push(Risk::Sum { sides, unit });
    }
    total
}

fn is_tested(body: &Body, header: BlockId, value: NodeId) -> bool {
    let tests = body.cfg[header].innermost.map(|cycle| tests_to_go_on(body, cycle));
    tests.into_iter().flatten().any(|test| [test.left, test.right].contains(&value))
}

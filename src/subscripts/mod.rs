//! An address as an array's shape and subscripts, from its arithmetic alone.
//!
//! ```text
//!   %a + 4 * %i * %m + 4 * %j + 4    is    [%i][%j + 1] of [?][%m] x 4 bytes
//! ```
//!
//! Subscripts are the quotients and remainders of the address by the extents, so they multiply
//! out to it whatever the shape is. The shape is a guess, and only `proof` proves anything.

mod declared;
mod divide;
mod flat;
mod infer;
mod proof;
mod variation;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::address::{Decomposer, EXACT, Form, gcd};
use crate::ir::{NodeId, Place};
use flat::Flat;
use proof::Known;
use variation::Variation;

/// An access, as far as its subscripts depend on it.
#[derive(Clone, Copy)]
pub struct Reference {
    /// A pointer, or an offset into `buffer`.
    pub address: NodeId,
    pub buffer: Option<NodeId>,
    pub place: Place,
    pub bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayShape {
    pub outermost: Option<u64>,
    /// The other extents, outermost first.
    pub extents: Vec<Form>,
    pub element: i128,
}

/// The address is `root + start`, plus the subscripts multiplied out, in elements.
#[derive(Clone)]
pub struct Subscripts {
    pub root: NodeId,
    pub start: Form,
    pub shape: ArrayShape,
    pub indices: Vec<Form>,
    pub is_proved: bool,
}

pub struct Recovery<'a, 'b> {
    decomposer: &'a mut Decomposer<'b>,
    variation: Variation,
    known: Known,
    proves: bool,
}

fn constant(value: i128) -> Form {
    Form::constant(EXACT, value)
}

fn coefficients(form: &Form) -> impl Iterator<Item = i128> {
    form.terms.iter().map(|entry| entry.1)
}

impl<'a, 'b> Recovery<'a, 'b> {
    /// The decomposer must leave the phis of loops as leaves.
    pub fn new(decomposer: &'a mut Decomposer<'b>) -> Self {
        let (variation, known) = (Variation::new(decomposer.body), Known::new(decomposer.body));
        Self { decomposer, variation, known, proves: true }
    }

    /// It is quicker, and calls everything unproved.
    pub fn without_proofs(decomposer: &'a mut Decomposer<'b>) -> Self {
        Self { proves: false, ..Self::new(decomposer) }
    }

    /// Accesses to one array get one shape.
    pub fn subscripts(&mut self, references: &[Reference]) -> Vec<Subscripts> {
        let flats: Vec<_> = references.iter().map(|reference| self.flatten(reference)).collect();
        let mut by_root: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
        flats
            .iter()
            .enumerate()
            .for_each(|(index, flat)| by_root.entry(flat.root).or_default().push(index));
        let mut found = vec![None; flats.len()];
        for (root, members) in by_root {
            let declaration = self.decomposer.oracle.declaration(root);
            let mut arrays: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
            for index in members {
                let (bytes, size) = (&flats[index].bytes, references[index].bytes);
                let declared = declaration
                    .as_ref()
                    .and_then(|it| declared::find(self.decomposer, it, bytes, size));
                let (key, start) = declared.map_or((None, constant(0)), |it| {
                    (Some((it.shape, it.start.offset)), it.start)
                });
                arrays.entry(key).or_default().push((index, bytes.plus(-1, &start), start));
            }
            for (declared, members) in arrays {
                let forms: Vec<_> = members.iter().map(|member| &member.1).collect();
                let sizes = members.iter().filter_map(|member| references[member.0].bytes);
                let shape = match declared {
                    Some((shape, _)) => declared::refined(shape, &forms),
                    None => self.infer(&forms, sizes),
                };
                for (index, bytes, start) in members {
                    found[index] = Some(self.split(
                        &flats[index],
                        &bytes,
                        &start,
                        &shape,
                        references[index].place,
                    ));
                }
            }
        }
        found.into_iter().flatten().collect()
    }

    fn split(
        &mut self,
        flat: &Flat,
        bytes: &Form,
        start: &Form,
        shape: &ArrayShape,
        place: Place,
    ) -> Subscripts {
        let within = bytes.offset.rem_euclid(shape.element);
        let mut rest =
            bytes.shifted(-within).divided(shape.element).expect("the element divides every step");
        let (mut indices, mut is_proved) = (Vec::new(), self.proves);
        for extent in shape.extents.iter().rev() {
            let mut ways = self.divisions(&rest, extent);
            let proved = ways
                .iter()
                .position(|way| self.proves && self.is_below(&way.remainder, extent, place));
            is_proved &= proved.is_some();
            let way = ways.swap_remove(proved.unwrap_or(0));
            indices.push(way.remainder);
            rest = way.quotient;
        }
        indices.push(rest);
        indices.reverse();
        let is_proved = is_proved && self.cannot_wrap(flat, shape, place);
        Subscripts {
            root: flat.root,
            start: start.shifted(within),
            shape: shape.clone(),
            indices,
            is_proved,
        }
    }
}

impl ArrayShape {
    /// For example `[?][%m] x 4 bytes`.
    pub fn spell(&self, decomposer: &Decomposer) -> String {
        let outermost = self.outermost.map_or("?".to_owned(), |extent| extent.to_string());
        format!("[{outermost}]{} x {} bytes", spell_all(decomposer, &self.extents), self.element)
    }
}

fn spell_all(decomposer: &Decomposer, forms: &[Form]) -> String {
    forms.iter().map(|form| format!("[{}]", decomposer.spell(form))).collect()
}

impl Subscripts {
    pub fn spell(&self, decomposer: &mut Decomposer) -> String {
        let root = decomposer.terms.leaf(decomposer.body, self.root, None);
        format!(
            "  base: {}\n  shape: {}\n  subscripts: {}\n  in range: {}",
            decomposer.spell(&Form { root: Some(root), ..self.start.clone() }),
            self.shape.spell(decomposer),
            spell_all(decomposer, &self.indices),
            if self.is_proved { "proved" } else { "unproved" }
        )
    }
}

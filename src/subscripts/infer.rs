//! Guesses the shape of an array that has no declaration, from the strides of its accesses.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::variation::Varies;
use super::{ArrayShape, Recovery, coefficients, constant, gcd};
use crate::address::{EXACT, Form, TermId};

/// The size taken for an element that only inline asm accesses.
const WIDEST_ACCESS: i128 = 16;
const MAX_RUNTIME_EXTENTS: usize = 6;
/// Only so many strides, the commonest, are tried as an extent.
const MAX_CANDIDATES: usize = 8;

type Factors = SmallVec<[TermId; 2]>;

impl Recovery<'_, '_> {
    pub(super) fn infer(
        &mut self,
        bytes: &[&Form],
        sizes: impl Iterator<Item = u64>,
    ) -> ArrayShape {
        let size = Some(sizes.map(i128::from).fold(0, gcd))
            .filter(|&size| size > 0)
            .unwrap_or(WIDEST_ACCESS);
        let element = bytes.iter().flat_map(|form| coefficients(form)).fold(size, gcd);
        let indices =
            bytes.iter().map(|form| form.with_offset(0).divided(element).expect("it is a divisor"));
        let mut indices: Vec<_> =
            indices.collect::<indexmap::IndexSet<_, FxBuildHasher>>().into_iter().collect();
        let mut extents = Vec::new();
        for _ in 0..MAX_RUNTIME_EXTENTS {
            let Some(extent) = self.innermost_extent(&indices) else { break };
            let divisions: Vec<_> =
                indices.iter().map(|index| self.divide(index, &extent, false)).collect();
            let (rows, columns): (Vec<_>, Vec<_>) =
                divisions.into_iter().map(|it| (it.quotient, it.remainder)).unzip();
            // In `(i * m + j) * 3 + c`, the 3 is in the steps of both `i` and `j`.
            let common =
                rows.iter().flat_map(|row| coefficients(row).chain([row.offset])).fold(0, gcd);
            let steps = columns.iter().flat_map(coefficients).map(i128::wrapping_abs);
            let cell =
                steps.filter(|step| common % step == 0).max().filter(|_| common > 0).unwrap_or(1);
            extents.extend((cell > 1).then(|| constant(cell)));
            extents.push(extent);
            indices = rows.iter().map(|row| row.divided(cell).expect("it is a divisor")).collect();
        }
        if extents.is_empty() {
            extents = self.constant_extents(&indices);
        }
        extents.reverse();
        ArrayShape { outermost: None, extents, element }
    }

    /// Innermost first. A stride divides every larger step, and some access steps on both sides of it.
    fn constant_extents(&mut self, indices: &[Form]) -> Vec<Form> {
        let mut steps = Vec::new();
        for &(term, coefficient) in indices.iter().flat_map(|index| &index.terms) {
            steps.push((coefficient.saturating_abs(), self.varies(term) == Varies::ByBlock));
        }
        steps.sort_unstable();
        let (mut strides, mut common) = (Vec::new(), 0);
        for pair in steps.windows(2).rev() {
            common = gcd(common, pair[1].0);
            strides.extend((common > pair[0].0).then_some((common, pair[1].1)));
        }
        // Blocks tile the dimensions that threads and loops give.
        if strides.iter().any(|stride| !stride.1) {
            strides.retain(|stride| !stride.1);
        }
        let (mut extents, mut below) = (Vec::new(), 1);
        while let Some((stride, _)) = strides.pop() {
            let above = strides.last().map_or(i128::MAX, |next| next.0);
            let has = |index, steps: std::ops::Range<i128>| {
                coefficients(index).any(|step| steps.contains(&step.saturating_abs()))
            };
            if indices.iter().any(|index| has(index, below..stride) && has(index, stride..above)) {
                extents.push(constant(stride / std::mem::replace(&mut below, stride)));
            }
        }
        extents
    }

    /// Splits a product into the factors that index, and those that may be extents.
    fn roles(
        &mut self,
        term: TermId,
        counts: &IndexMap<TermId, usize, FxBuildHasher>,
    ) -> (Factors, Factors) {
        let factors = self.decomposer.terms.factors(term);
        let (mut fixed, mut varying): (Factors, Factors) =
            factors.into_iter().partition(|&factor| self.varies(factor) == Varies::Never);
        if varying.is_empty() {
            // Of two arguments, the extent is the one that tests use as a limit, or that more terms have.
            let likeness: Vec<_> =
                fixed.iter().map(|factor| (self.use_as_limit(*factor), counts[factor])).collect();
            varying.push(
                fixed.remove((0..fixed.len()).min_by_key(|&at| likeness[at]).expect("a factor")),
            );
        }
        (varying, fixed)
    }

    fn innermost_extent(&mut self, indices: &[Form]) -> Option<Form> {
        let mut counts = IndexMap::default();
        for factor in indices
            .iter()
            .flat_map(Form::variables)
            .flat_map(|term| self.decomposer.terms.factors(term))
        {
            *counts.entry(factor).or_default() += 1;
        }
        // What each subscript is multiplied by. Products of arguments alone only break ties.
        let mut strides: IndexMap<Form, (bool, usize), FxBuildHasher> = IndexMap::default();
        for index in indices {
            let mut own: IndexMap<Factors, Form, FxBuildHasher> = IndexMap::default();
            for &(term, coefficient) in &index.terms {
                let (subscript, rest) = self.roles(term, &counts);
                let stride = own.entry(subscript).or_insert(constant(0));
                *stride = stride.plus(coefficient, &self.decomposer.terms.product(EXACT, rest));
            }
            for (subscript, stride) in own {
                let Some((lead, scale)) = self.leading(&stride) else { continue };
                let common =
                    coefficients(&stride).fold(stride.offset, gcd).wrapping_mul(scale.signum());
                // `i * m + i` is a diagonal, unless the function computes `m + 1`.
                let whole = stride.divided(common).filter(|whole| self.is_computed(whole));
                let is_certain = self.varies(subscript[0]) != Varies::Never || subscript.len() > 1;
                let entry = strides.entry(whole.unwrap_or(Form::term(EXACT, lead))).or_default();
                *entry = (entry.0 || is_certain, entry.1 + 1);
            }
        }
        strides.sort_by_cached_key(|_, weight| Reverse(*weight));
        strides.truncate(MAX_CANDIDATES);
        let rank = |(extent, weight): (&Form, &(bool, usize))| {
            let divides =
                |stride: &&Form| self.divide(stride, extent, false).remainder == constant(0);
            let divided = strides.keys().filter(divides).count();
            let degree =
                self.leading(extent).map(|lead| self.decomposer.terms.factors(lead.0).len());
            (weight.0, divided, Reverse(degree), weight.1)
        };
        let ranks: Vec<_> = strides.iter().map(rank).collect();
        let best = (0..ranks.len()).rev().max_by_key(|&at| ranks[at])?;
        strides.swap_remove_index(best).map(|entry| entry.0)
    }
}

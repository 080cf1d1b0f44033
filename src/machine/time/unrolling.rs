//! Finds how often each loop of the SASS runs.
//!
//! ptxas keeps no names, and unrolls loops as it sees fit, differently for two plans. But a loop
//! that is unrolled four times has four times the payload of its loop in the PTX. So each is matched
//! with the PTX's loop of which it is most nearly a multiple, and runs that many times less often.
//! It then does all the work, so the copies that ptxas makes for left-over trips are left out.

use super::nest::{Nest, Part};
use crate::ir::Trips;
use crate::machine::flow::{Flow, Payload};
use crate::machine::marks::Version;

/// ptxas drops some accesses, and expands a division into products. A match may be off by this
/// much, as a mean over the kinds of work.
const TOLERANCE: f64 = 0.35;
/// Between two matches that are as good, this favours the one that is not unrolled.
const DOUBT: f64 = 0.02;
const MAX_FACTOR: f64 = 64.0;

/// A loop of the PTX, as ptxas may have left it.
struct Source {
    /// The same for each form of one loop.
    number: usize,
    payload: Payload,
    trips: Trips,
    may_unroll: bool,
}

pub struct Sources(Vec<Source>);

/// How far apart two payloads are, from 0 to 1.
fn distance(one: Payload, other: Payload) -> f64 {
    let kinds = || one.0.into_iter().zip(other.0).filter(|&(one, other)| one + other > 0.0);
    let sum: f64 = kinds().map(|(one, other)| (one - other).abs() / one.max(other)).sum();
    sum / kinds().count().max(1) as f64
}

impl Source {
    /// How many of its trips make this payload, and how far off that is. Accesses say it best.
    fn fit(&self, payload: Payload) -> (f64, f64) {
        let kinds = payload.0.into_iter().zip(self.payload.0);
        let factors = kinds.filter(|&(_, own)| self.may_unroll && own > 0.0);
        let factors = factors.map(|(whole, own)| (whole / own).round().clamp(1.0, MAX_FACTOR));
        let fit = |factor| (factor, distance(payload, self.payload.times(factor)));
        let doubted = factors.map(fit).map(|(factor, off)| (factor, off + DOUBT));
        doubted.fold(fit(1.0), |best, other| if other.1 < best.1 { other } else { best })
    }
}

impl Sources {
    pub fn new(ptx: &Flow) -> Self {
        let mut sources = Self(Vec::new());
        for entry in ptx.functions() {
            Nest::function(ptx, entry, Version::Narrow)
                .loops()
                .for_each(|it| _ = sources.add(it, ptx));
        }
        sources
    }

    /// Returns the payload of all its trips, if ptxas could unroll it wholly.
    fn add(&mut self, cycle: &Nest, flow: &Flow) -> Option<Payload> {
        let inner: Vec<_> = cycle.loops().map(|inner| self.add(inner, flow)).collect();
        let (number, own, trips) = (self.0.len(), cycle.payload(flow), cycle.trips);
        let is_rolled = cycle.blocks().any(|block| flow.blocks[block].is_rolled);
        self.0.push(Source {
            number,
            payload: own,
            trips,
            may_unroll: !is_rolled && inner.is_empty(),
        });

        let (mut payload, is_flat) = (own, inner.iter().all(Option::is_some));
        inner.into_iter().flatten().for_each(|whole| payload += whole);
        if payload != own {
            self.0.push(Source { number, payload, trips, may_unroll: !is_rolled && is_flat });
        }
        trips.exact.filter(|_| is_flat && !is_rolled).map(|trips| payload.times(trips.into()))
    }

    /// The source, how often it is unrolled, and its trips unless one that fits as well has others.
    fn best(&self, payload: Payload) -> Option<(&Source, f64, Trips)> {
        let fits = self.0.iter().map(|source| (source, source.fit(payload)));
        let (best, (factor, least)) = fits.clone().min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        let mut rivals = fits.filter(|(_, (_, off))| *off < least + DOUBT / 2.0);
        let is_clear = rivals.all(|(rival, _)| rival.trips == best.trips);
        (least <= TOLERANCE).then_some((
            best,
            factor,
            if is_clear { best.trips } else { Trips::default() },
        ))
    }

    /// Gives the loops of the SASS their trips.
    pub fn assign(&self, nest: &mut Nest, flow: &Flow) {
        let mut matched = Vec::new();
        for (place, node) in nest.nodes.iter_mut().enumerate() {
            let Part::Loop(inner) = &mut node.part else { continue };
            self.assign(inner, flow);
            if let Some((source, factor, trips)) = self.best(inner.payload(flow)) {
                (inner.trips, inner.unrolled) = (trips, factor);
                matched.push((place, source, factor));
            }
        }
        for &(main, source, factor) in matched.iter().filter(|it| it.2 > 1.0) {
            let is_copy = |payload| {
                let (trips, off) = source.fit(payload);
                trips < factor && off <= TOLERANCE / 2.0
            };
            // The copies come next, or just before, with at most blocks of no payload between.
            let is_next = |place: &usize| match &nest.nodes[*place].part {
                Part::Block(block) if flow.blocks[*block].payload.total() == 0.0 => Some(None),
                Part::Block(block) => is_copy(flow.blocks[*block].payload).then_some(Some(*place)),
                Part::Loop(_) => {
                    let other = matched.iter().find(|other| other.0 == *place)?;
                    (other.1.number == source.number && other.2 < factor).then_some(Some(*place))
                }
                Part::Nothing => Some(None),
            };
            let after = (main + 1..nest.nodes.len()).map_while(|place| is_next(&place));
            let before = (0..main).rev().map_while(|place| is_next(&place));
            let copies: Vec<_> = after.chain(before).flatten().collect();
            copies.into_iter().for_each(|place| nest.nodes[place].part = Part::Nothing);
        }
    }
}

//! Groups: accesses whose addresses differ only by constants.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::address::{Decomposer, Form, Options, Terms};
use crate::facts::Facts;
use crate::ir::{BlockId, Body, NodeId, Op, Oracle, Place, wrap};
use crate::plan::access::Access;

/// AMDGPU splits a large global offset at a multiple of this. A base that is elsewhere would be
/// split again, into a second register.
const PAGE: i128 = 4096;

/// The part of a function within which a base may be kept live: one outermost loop, or the
/// code between two. A base that served both sides of a loop would cost a register all through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(usize);

pub struct Regions(Vec<Region>);

impl Regions {
    pub fn new(body: &Body) -> Self {
        let mut regions = vec![Region(0); body.cfg.blocks.len()];
        for outer in body.cfg.loops.iter().filter(|cycle| cycle.parent.is_none()) {
            regions[outer.header.index()].0 += 1;
            if let Some(after) = regions.get_mut(outer.last.index() + 1) {
                after.0 += 1;
            }
        }
        for index in 1..regions.len() {
            regions[index].0 += regions[index - 1].0;
        }
        Self(regions)
    }

    pub fn of(&self, block: BlockId) -> Region {
        self.0[block.index()]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub access: Access,
    pub offset: i128,
}

#[derive(Clone, Debug)]
pub struct Group {
    /// What the addresses have in common. Its offset is zero.
    pub form: Form,
    pub region: Region,
    /// In the order of their places.
    pub members: Vec<Member>,
    pub position: Option<Position>,
}

/// Groups of one class are neighbours: their subscripts differ by constants.
#[derive(Clone, Debug)]
pub struct Position {
    pub class: usize,
    /// The constants of all subscripts but the innermost.
    pub row: Vec<i128>,
}

/// Members that one base can serve.
pub struct Window {
    /// The base's own offset.
    pub anchor: i128,
    pub members: Vec<Member>,
}

/// Also gives the decomposer that knows the terms of their forms.
pub fn grouped<'a>(
    facts: &'a Facts,
    accesses: &[Access],
    no_wrap: bool,
) -> (Decomposer<'a>, Vec<Group>) {
    let promised: Vec<_> =
        accesses.iter().filter(|_| no_wrap).map(|access| access.address).collect();
    let mut decomposer = Decomposer::new(facts, Options { recurrences: true, promised: &promised });
    let regions = Regions::new(decomposer.body);
    let mut by_form: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
    for &access in accesses {
        let form = decomposer.form(access.address);
        if form.as_constant().is_none() {
            let key = (form.with_offset(0), regions.of(access.place.block));
            by_form.entry(key).or_default().push(Member { access, offset: form.offset });
        }
    }
    let group = |((form, region), members)| Group { form, region, members, position: None };
    (decomposer, by_form.into_iter().map(group).collect())
}

/// The terms in which lanes differ.
pub fn lane_part(terms: &Terms, form: &Form) -> Form {
    form.part(|term| terms.info(term).divergent)
}

/// A *family* is the groups with the same root and the same per-lane terms. They come in the order of their first members.
pub fn families<'g>(terms: &Terms, groups: &'g [Group]) -> Vec<Vec<&'g Group>> {
    let mut found: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
    for group in groups {
        found
            .entry((group.form.root, lane_part(terms, &group.form), group.region))
            .or_default()
            .push(group);
    }
    found.into_values().collect()
}

/// The value that is left when constant GEPs are taken off the end of an address.
pub fn without_constant_steps(body: &Body, address: NodeId) -> NodeId {
    /// Longer runs are worth rewriting anyway.
    const MAX_STEPS: usize = 4;
    let base_of = |&id: &NodeId| {
        let node = &body[id];
        let is_constant =
            || node.operands[1..].iter().all(|&index| body.constant_value(index).is_some());
        (matches!(node.op, Op::Gep(_)) && is_constant()).then(|| node.operands[0])
    };
    std::iter::successors(Some(address), base_of).take(MAX_STEPS + 1).last().unwrap_or(address)
}

/// The last place that comes before every member.
pub fn common_place(body: &Body, members: &[Member]) -> Place {
    let places = members.iter().map(|member| member.access.place);
    places.reduce(|a, b| body.common_dominator(a, b)).expect("there are members")
}

/// For each link of a chain of bases, the last place that comes before its members and those
/// of every later link.
pub fn common_places<'m>(body: &Body, links: impl Iterator<Item = &'m [Member]>) -> Vec<Place> {
    let mut places: Vec<_> = links.map(|members| common_place(body, members)).collect();
    for link in (1..places.len()).rev() {
        places[link - 1] = body.common_dominator(places[link - 1], places[link]);
    }
    places
}

impl Group {
    pub fn place(&self, body: &Body) -> Place {
        common_place(body, &self.members)
    }

    /// How many different values the members add their constants to.
    pub fn bases_before(&self, body: &Body) -> usize {
        let mut bases: Vec<_> = self
            .members
            .iter()
            .map(|member| without_constant_steps(body, member.access.address))
            .collect();
        bases.sort_unstable();
        bases.dedup();
        bases.len()
    }

    /// For neighbours: in how many dimensions the two differ, and by how many rows in all.
    pub fn distance(&self, other: &Self) -> Option<(usize, u128)> {
        let (own, other) = (self.position.as_ref()?, other.position.as_ref()?);
        let gaps =
            own.row.iter().zip(&other.row).map(|(a, b)| a.abs_diff(*b)).filter(|&gap| gap > 0);
        (own.class == other.class)
            .then(|| (gaps.clone().count(), gaps.fold(0, u128::saturating_add)))
    }

    pub fn least_offset(&self) -> i128 {
        self.members.iter().map(|member| member.offset).min().expect("a group has members")
    }

    fn is_paged(&self, oracle: &dyn Oracle) -> bool {
        self.members[0].access.can_fold(oracle, -PAGE / 2)
    }

    /// Whether the back end would take a base with this constant in it apart.
    pub fn would_split(&self, oracle: &dyn Oracle, offset: i128) -> bool {
        self.is_paged(oracle)
            && !self.members[0].access.can_fold(oracle, offset)
            && offset % PAGE != 0
    }

    /// Splits the members among few bases. The first is at `ready`, which costs no instruction,
    /// unless that would take a base more.
    pub fn windows(&self, oracle: &dyn Oracle, ready: i128) -> Vec<Window> {
        let reaches = |anchor: i128, member: &Member| {
            member
                .access
                .can_fold(oracle, wrap(member.offset.wrapping_sub(anchor), self.form.width))
        };
        let cover = |mut rest: &[Member]| {
            let mut windows = Vec::new();
            while let Some(least) = rest.first() {
                // Where offsets may be negative, the base goes as high as the least member allows.
                let above = rest
                    .iter()
                    .take_while(|member| reaches(member.offset, least))
                    .last()
                    .unwrap_or(least);
                let count =
                    |anchor| rest.iter().take_while(|member| reaches(anchor, member)).count();
                let page = least.offset & !(PAGE - 1);
                let pages =
                    [page, page.wrapping_add(PAGE)].into_iter().filter(|_| self.is_paged(oracle));
                let anchors = pages.chain([least.offset, above.offset]);
                let anchor = anchors
                    .min_by_key(|&anchor| Reverse(count(anchor)))
                    .expect("there are anchors");
                let (members, later) = rest.split_at(count(anchor));
                windows.push(Window { anchor, members: members.to_vec() });
                rest = later;
            }
            windows
        };
        let mut sorted = self.members.clone();
        sorted.sort_by_key(|member| member.offset);
        let (near, far): (Vec<_>, Vec<_>) =
            sorted.iter().partition(|member| reaches(ready, member));
        let (mut with_ready, without) = (cover(&far), cover(&sorted));
        with_ready.insert(0, Window { anchor: ready, members: near });
        if !with_ready[0].members.is_empty() && with_ready.len() <= without.len() {
            with_ready
        } else {
            without
        }
    }
}

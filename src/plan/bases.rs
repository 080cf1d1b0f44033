//! One sweep over a body's groups, in which the rewrites of a [`Layout`] give them their bases.
//!
//! Each group is served by at most one rewrite, which changes only the addresses of that group's
//! members. So their arguments don't depend on each other.

use std::cell::OnceCell;

use super::access::{Access, Kind};
use super::group::{Group, Member, common_place, common_places, families};
use super::widen::Widener;
use crate::address::Decomposer;
use crate::emit::{Builder, Defined};
use crate::ir::{Body, NodeId, Op, Place, wrap};
use crate::remark::Remark;

/// Members that one base serves, and the offset at which they start.
pub type Stretch = (i128, Vec<Member>);
type Gather = for<'g> fn(&Decomposer, &[&'g Group]) -> Vec<Rows<'g>>;
type Stretches = fn(&Sharer, &Group) -> Option<Vec<Stretch>>;

/// What the rewrites of one sweep have asked for.
#[derive(Default)]
pub struct Layout {
    /// These see every group before any gets a base.
    pub preparers: Vec<fn(&mut Sharer, &Group)>,
    /// Splits a family. Without it, each group stands alone.
    pub gather: Option<Gather>,
    /// Each returns false, having done nothing, for rows that it can't serve. The last to join is
    /// asked first.
    pub makers: Vec<fn(&mut Sharer, &Rows) -> bool>,
    /// Splits a group among bases that the back end must not join again.
    pub stretches: Option<Stretches>,
    /// Build each base with no constant in it, instead of reusing a member's address.
    pub rebuilds: bool,
}

/// Groups of one family whose bases can be made from one another, or a single group.
pub struct Rows<'g> {
    pub groups: Vec<&'g Group>,
    /// Comes before every member.
    pub place: Place,
    defined: OnceCell<Defined>,
}

impl<'g> Rows<'g> {
    pub fn new(body: &Body, groups: &[&'g Group]) -> Self {
        let place = common_places(body, groups.iter().map(|group| &group.members[..]))[0];
        Self { groups: groups.to_vec(), place, defined: OnceCell::new() }
    }

    pub fn singly(body: &Body, groups: &[&'g Group]) -> Vec<Self> {
        groups.chunks(1).map(|group| Self::new(body, group)).collect()
    }

    /// Only some of the groups. What is defined for all of them is defined for these.
    pub fn narrowed(self, body: &Body, groups: &[&'g Group]) -> Self {
        Self { defined: self.defined, ..Self::new(body, groups) }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    /// The first member, if it must be a valid address whenever any other is reached.
    pub fn witness(&self) -> Option<&Member> {
        self.members().find(|it| it.access.place == self.place && it.access.dereferences())
    }

    /// What may be reused for them at their place.
    pub fn defined(&self, decomposer: &Decomposer) -> &Defined {
        self.defined.get_or_init(|| match self.witness() {
            Some(first) => Defined::after_access(decomposer, first.access.address),
            None => Defined::under(decomposer, self.members().map(|member| member.access.address)),
        })
    }
}

pub struct Sharer<'a, 'b> {
    pub builder: Builder<'b>,
    pub decomposer: &'a mut Decomposer<'b>,
    pub layout: &'a Layout,
    pub assume_no_wrap: bool,
    pub remarks: Vec<Remark>,
    pub widener: Widener,
}

impl<'a, 'b> Sharer<'a, 'b> {
    pub fn new(
        decomposer: &'a mut Decomposer<'b>,
        layout: &'a Layout,
        assume_no_wrap: bool,
    ) -> Self {
        let builder = Builder::new(decomposer.body, decomposer.oracle);
        let (remarks, widener) = Default::default();
        Self { builder, decomposer, layout, assume_no_wrap, remarks, widener }
    }

    pub fn run(mut self, groups: &[Group]) -> (Body, Vec<Remark>) {
        let layout = self.layout;
        for prepare in &layout.preparers {
            groups.iter().for_each(|group| prepare(&mut self, group));
        }
        for family in families(&self.decomposer.terms, groups) {
            let gathered = match layout.gather {
                Some(gather) => gather(self.decomposer, &family),
                None => Rows::singly(self.decomposer.body, &family),
            };
            for rows in gathered {
                layout.makers.iter().rev().any(|make| make(&mut self, &rows));
            }
        }
        (self.builder.body, self.remarks)
    }

    pub fn stretches(&self, group: &Group) -> Option<Vec<Stretch>> {
        self.layout.stretches?(self, group)
    }

    /// Points the members at `value`, which is the group's form plus `ready`. Returns the
    /// number of bases.
    pub fn serve(&mut self, group: &Group, value: NodeId, ready: i128) -> usize {
        let body = self.decomposer.body;
        if let Some(stretches) = self.stretches(group) {
            self.serve_stretches(&stretches, value, ready);
            return stretches.len();
        }
        let windows = group.windows(self.decomposer.oracle, ready);
        for window in &windows {
            let place = common_place(body, &window.members);
            let base = self.builder.shift(value, window.anchor.wrapping_sub(ready), place);
            for member in &window.members {
                self.redirect(
                    &member.access,
                    base,
                    wrap(member.offset.wrapping_sub(window.anchor), group.form.width),
                );
            }
        }
        windows.len()
    }

    /// Makes an access use `base + offset`, which equals its address. The offset can be folded.
    pub fn redirect(&mut self, access: &Access, base: NodeId, offset: i128) {
        let (builder, place) = (&mut self.builder, access.place);
        let operand = match access.kind {
            Kind::Buffer(buffer) if buffer.mask.is_some() => {
                let mask = buffer.mask.expect("there is a mask");
                let outside = if buffer.stays_masked { offset } else { 0 };
                let mut operands = builder.body[mask.select].operands.clone();
                operands[mask.arm] = builder.offset(base, offset - outside, place);
                let masked = builder.make(Op::Select, builder.body[base].ty, &operands, place);
                builder.offset(masked, outside, place)
            }
            _ => builder.offset(base, offset, place),
        };
        builder.body.set_operand(access.user, access.operand, operand);
    }

    /// The step to each base is a constant behind a barrier, or the back end would fold it into
    /// the offsets again.
    fn serve_stretches(&mut self, stretches: &[Stretch], value: NodeId, ready: i128) {
        let body = self.decomposer.body;
        let width = self.builder.body.width(value).expect("a pointer");
        let places = common_places(body, stretches.iter().map(|stretch| &stretch.1[..]));
        let (mut base, mut anchor) = (value, ready);
        for ((start, members), place) in stretches.iter().zip(places) {
            let step = self.builder.opaque_constant(width, start.wrapping_sub(anchor), place);
            (base, anchor) = (self.builder.add(base, step, place), *start);
            for member in members {
                self.redirect(&member.access, base, member.offset - anchor);
            }
        }
    }
}

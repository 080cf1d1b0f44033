//! What both rounds work with, and how a group's members are pointed at a base.

use std::cell::OnceCell;

use super::Layout;
use super::anchor::Anchor;
use super::group::{Group, Member, common_place, common_places};
use super::pairs::{Stretch, stretches};
use super::widen::Widener;
use crate::address::Decomposer;
use crate::emit::{Builder, Defined};
use crate::ir::{Body, NodeId, Op, Place, wrap};
use crate::plan::access::{Access, Kind};
use crate::plan::stage::Stage;
use crate::remark::Remark;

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

pub struct Lowering<'a> {
    pub stage: &'a Stage<'a>,
    pub layout: Layout,
    pub builder: Builder<'a>,
    pub decomposer: Decomposer<'a>,
    pub widener: Widener,
    pub anchors: Vec<Anchor>,
    pub remarks: Vec<Remark>,
}

impl<'a> Lowering<'a> {
    pub fn new(stage: &'a Stage<'a>, decomposer: Decomposer<'a>, layout: Layout) -> Self {
        let (widener, anchors, remarks) = Default::default();
        Self { stage, layout, builder: stage.builder(), decomposer, widener, anchors, remarks }
    }

    /// Points the members at `value`, which is the group's form plus `ready`. Returns the
    /// number of bases.
    pub fn serve(&mut self, group: &Group, value: NodeId, ready: i128) -> usize {
        let body = self.decomposer.body;
        if let Some(stretches) = stretches(self, group) {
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

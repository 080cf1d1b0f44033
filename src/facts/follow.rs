//! Keeps the facts that an edit leaves true, and finds the others.
//!
//! An edit refines the function: on every run without undefined behaviour it leaves each branch, and each
//! value that was not poison, as they were. But it may give a value where there was poison, as by dropping a
//! flag, and a range says nothing of that. So a node is *touched* if it is new, or if anything that it is
//! computed from has changed. Any other is poison on the same runs as before, and so keeps its range, even
//! where that rests on a test of something touched.

use super::Facts;
use crate::ir::{Body, Callee, NodeId, Op};

impl Facts<'_> {
    /// Those of an edit of this body.
    pub fn follow(&self, edited: Body) -> Self {
        // Through branches, a guard tells of values that no edit has touched.
        let (was_early, is_early) = (self.body.before_guard(), edited.before_guard());
        // What was known of a node may rest on the guard that it now runs before.
        let keeps = edited.guard == self.body.guard
            && was_early.iter().zip(&is_early).all(|(was, is)| was >= is);
        self.of_edit(edited, keeps)
    }

    /// The same with every range found again, so that none misses what the edit has shown.
    pub fn anew(&self, edited: Body) -> Self {
        self.of_edit(edited, false)
    }

    /// Whether a node is new, or computed from something that differs from the untouched function.
    pub fn is_touched(&self, id: NodeId) -> bool {
        self.is_touched[id.index()]
    }

    fn of_edit(&self, edited: Body, keeps: bool) -> Self {
        let (mut is_touched, mut own) = (touched(&self.body, &edited), vec![None; edited.len()]);
        for index in 0..self.body.len() {
            own[index] = self.own[index].filter(|_| keeps && !is_touched[index]);
            is_touched[index] |= self.is_touched[index];
        }
        Self::complete(
            [self.untouched.clone(), edited.into()],
            self.oracle,
            is_touched,
            own,
            |_| true,
        )
    }
}

fn touched(before: &Body, body: &Body) -> Vec<bool> {
    let mut is_touched: Vec<_> = body.ids().map(|id| id.index() >= before.len()).collect();
    let (mut users, mut pending) = (vec![Vec::new(); body.len()], Vec::new());
    for user in before.ids() {
        pending.extend(body.is_weaker(user, before).then_some(user));
        let operands = body[user].operands.iter().zip(&before[user].operands);
        // What is known of a value that comes from memory doesn't rest on its address.
        let counts = |operand: NodeId| match body[user].op {
            Op::Load | Op::Atomic | Op::Call(Callee::Buffer) => false,
            Op::Call(_) => body.space(operand).is_none(),
            _ => true,
        };
        for (&now, old) in operands.filter(|pair| counts(*pair.0)) {
            if now == *old { users[now.index()].push(user) } else { pending.push(user) }
        }
    }
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_touched[id.index()], true) {
            pending.append(&mut users[id.index()]);
        }
    }
    is_touched
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::Interval;
    use crate::ir::fixture::Fixture;
    use crate::ir::{Binary, Flags};

    #[test]
    fn an_edit_changes_the_facts_of_its_users_and_no_others() {
        let mut function = Fixture::default();
        let (pointer, lane) = (function.pointer(), function.lane(32));
        let half = function.binary(Binary::LShr, Flags::empty(), lane, 1);
        let sums = [1, 2].map(|by| function.binary(Binary::Add, Flags::NSW, half, by));
        let doubled = sums.map(|sum| function.binary(Binary::Shl, Flags::NSW, sum, 1));
        for index in doubled {
            let address = function.gep(pointer, index);
            function.load(address);
        }
        let machine = function.finish();
        let before = Facts::new(&machine.body, &machine);
        assert_eq!(doubled.map(|id| before.of(id).min), [2, 4]);
        let mut body = machine.body.clone();
        body.drop_flags(sums[0]);
        let after = before.follow(body);
        assert_eq!(doubled.map(|id| after.is_touched(id)), [true, false]);
        assert_eq!(doubled.map(|id| after.of(id)), [Interval::signed(32), before.of(doubled[1])]);
    }
}

//! The planner on plain data.

use std::collections::BTreeSet;

use super::addresses::without_constant_steps;
use super::stage::Stage;
use super::{Plan, Planner, Plans, Promises, Recipe, Wanted};
use crate::facts::Facts;
use crate::ir::fixture::{Fixture, MAX_OFFSET, Machine};
use crate::ir::{Binary, Body, Flags, NodeId, Op, Trips};

/// Loads `pointer[lane + offset]` for each offset, with an index of this width and these flags.
fn siblings(width: u32, flags: Flags, offsets: &[i128]) -> Machine {
    let mut function = Fixture::default();
    let (pointer, lane) = (function.pointer(), function.lane(width));
    for &offset in offsets {
        let index = function.binary(Binary::Add, flags, lane, offset);
        let address = function.gep(pointer, index);
        function.load(address);
    }
    function.finish()
}

fn planner(machine: &Machine, assume_no_wrap: bool) -> Planner<'_> {
    Planner::new(
        &machine.body,
        machine,
        Promises { no_wrap: assume_no_wrap, ..Promises::default() },
        None,
    )
}

fn named(planner: &mut Planner, name: &'static str) -> Plan {
    planner.find(Wanted::Name(name)).unwrap()
}

fn addresses(body: &Body) -> impl Iterator<Item = NodeId> {
    body.ids().filter(|&id| body[id].op == Op::Load).map(|load| body[load].operands[0])
}

fn bases(body: &Body) -> usize {
    let bases = addresses(body).map(|address| without_constant_steps(body, address));
    bases.collect::<BTreeSet<_>>().len()
}

#[test]
fn siblings_share_one_base() {
    let machine = siblings(64, Flags::empty(), &[8, 16, 24]);
    let mut planner = planner(&machine, false);
    let plan = named(&mut planner, "share+rows");
    assert_eq!((bases(&machine.body), bases(&plan.draft.body)), (3, 1));
    assert!(plan.estimate.instructions < planner.stock().estimate.instructions);
}

#[test]
fn a_narrow_index_needs_a_flag_or_the_promise() {
    let groups = |flags, promised| {
        planner(&siblings(32, flags, &[8, 16]), promised).analysis.groups().1.len()
    };
    assert_eq!(groups(Flags::empty(), false), 2);
    assert_eq!(groups(Flags::NUW, false), 2);
    assert_eq!(groups(Flags::NSW, false), 1);
    assert_eq!(groups(Flags::empty(), true), 1);
}

#[test]
fn an_index_that_may_wrap_is_reported() {
    let obstacles = |flags| -> Vec<_> {
        let remarks = planner(&siblings(32, flags, &[8, 16]), false).analysis.obstacles();
        remarks.iter().map(|remark| remark.name).collect()
    };
    assert_eq!(obstacles(Flags::empty()), ["MayWrap"]);
    assert!(obstacles(Flags::NSW).is_empty());
}

#[test]
fn a_window_ends_at_the_largest_offset() {
    let windows = |last| {
        let machine = siblings(64, Flags::empty(), &[0, 8, last]);
        planner(&machine, false).analysis.groups().1[0].windows(&machine, 0).len()
    };
    assert_eq!(windows(MAX_OFFSET), 1);
    assert_eq!(windows(MAX_OFFSET + 1), 2);
}

#[test]
fn no_group_spans_a_loop() {
    let mut function = Fixture::default();
    let (pointer, lane) = (function.pointer(), function.lane(64));
    let address = function.gep(pointer, lane);
    function.load(address);
    function.load(address);
    function.repeat(|_| ());
    function.load(address);
    let machine = function.finish();
    let groups = planner(&machine, false).analysis.groups().1;
    assert_eq!(groups.iter().map(|group| group.members.len()).collect::<Vec<_>>(), [2, 1]);
}

/// A loop that loads from addresses which are computed before it.
fn hoisted_addresses() -> Machine {
    let mut function = Fixture::default();
    let (pointer, lane) = (function.pointer(), function.lane(64));
    let hoisted = [16, 32, 48, 64].map(|bits| {
        let index = function.binary(Binary::Xor, Flags::empty(), lane, bits);
        function.gep(pointer, index)
    });
    function.repeat(|function| hoisted.map(|address| function.load(address)));
    function.finish()
}

#[test]
fn recomputing_trades_loop_instructions_for_registers() {
    let machine = hoisted_addresses();
    let mut planner = planner(&machine, false);
    let plan = named(&mut planner, "share+rows+recompute16");
    assert!(plan.estimate.registers < planner.stock().estimate.registers);
    assert!(plan.estimate.loop_instructions > planner.stock().estimate.loop_instructions);
    let depth = |address| plan.draft.body.cfg.depth(plan.draft.body.place(address).block);
    assert!(addresses(&plan.draft.body).all(|address| depth(address) == 1));
}

#[test]
fn a_function_without_accesses_has_no_plan() {
    assert!(planner(&siblings(64, Flags::empty(), &[]), false).all().is_empty());
}

#[test]
fn names_keep_their_order() {
    let released = "stock share+rows share+rows+recompute2 share+rows+recompute4 share+rows+recompute16 \
        rebuild+rows share share+rows+scalar rebuild+rows+recompute2 share+rows+scalar+recompute4 \
        narrow narrow+rows narrow+scalar narrow+guard once+rows flags narrow+guard+unpromised \
        narrow+rows+recompute4";
    let released: Vec<_> = released.split(' ').collect();
    assert_eq!(Wanted::names().take(released.len()).collect::<Vec<_>>(), released);
}

#[test]
fn a_plan_keeps_its_number_and_only_distinct_ones_are_listed() {
    let machine = siblings(64, Flags::empty(), &[8, 16, 24]);
    let mut planner = planner(&machine, false);
    let names = ["share+rows+recompute4", "rebuild+rows", "flags", "stock"];
    assert_eq!(names.map(|name| named(&mut planner, name).number), [3, 5, 0, 0]);
    assert_eq!(planner.all().iter().map(|plan| plan.number).collect::<Vec<_>>(), [1, 5]);
}

#[test]
fn a_plan_is_the_same_alone_and_after_the_others() {
    let machine = hoisted_addresses();
    let mut together = planner(&machine, false);
    assert!(!together.all().is_empty());
    for name in Wanted::names() {
        let [alone, after] =
            [&mut planner(&machine, false), &mut together].map(|it| named(it, name));
        assert_eq!((alone.number, alone.edits), (after.number, after.edits), "{name}");
    }
}

#[test]
fn rewrites_run_in_the_order_of_the_pipeline() {
    let described = |list| Recipe::parse(list).unwrap().to_string();
    assert_eq!(described("narrow+share+guard"), "test the sizes, share bases, narrow indices");
    assert_eq!(
        ["shear", "share2", "recompute", "recompute0", "share+"].map(Recipe::parse),
        [const { None }; 5]
    );
}

#[test]
fn the_promise_covers_only_the_untouched_function() {
    let machine = siblings(32, Flags::NUW, &[8, 16]);
    let facts = Facts::new(&machine.body, &machine);
    let stage = Stage::new(&facts, Promises { no_wrap: true, ..Promises::default() });
    let mut edited = machine.body.clone();
    assert!(stage.after(edited.clone(), |stage| stage.promises.no_wrap));
    edited.drop_flags(NodeId::new(0));
    assert!(!stage.after(edited, |stage| stage.promises.no_wrap));
}

#[test]
fn a_loop_weighs_as_much_as_it_has_trips() {
    let mut function = Fixture::default();
    let pointer = function.pointer();
    function.repeat(|function| function.load(pointer));
    let mut machine = function.finish();
    let mut weight = |exact, most| {
        machine.trips = Trips { exact, most };
        let it = planner(&machine, false).stock().estimate;
        (it.executed as u32 - it.instructions) / it.loop_instructions + 1
    };
    assert_eq!(weight(Some(100), Some(100)), 100);
    assert_eq!([Some(2), Some(1 << 31), None].map(|most| weight(None, most)), [2, 4, 4]);
}

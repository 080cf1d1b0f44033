//! The chooser on a fake back end.

use std::rc::Rc;

use super::*;
use crate::gpu::Vendor;
use crate::ir::fixture::Fixture;
use crate::ir::{Body, Guard, NodeId, Target};
use crate::plan::{Estimate, Recipe};

/// A plan's registers and instructions.
type Cost = (u32, u32);

/// Stock and the first of the listed plans, with these estimates.
struct Offer(Vec<Plan>);

impl Offer {
    fn new(estimates: &[Cost]) -> Self {
        let draft = Rc::new(Fixture::default().finish().body.into());
        let recipes = std::iter::once((0, Recipe::stock())).chain(Recipe::all(Target::Amdgpu));
        let plan = |((number, recipe), &(registers, instructions))| {
            let lane_work = u64::from(instructions);
            let estimate = Estimate { registers, instructions, lane_work, ..Estimate::default() };
            Plan { number, recipe, estimate, draft: Rc::clone(&draft), edits: number as u64 }
        };
        Self(recipes.zip(estimates).map(plan).collect())
    }
}

impl Plans for Offer {
    fn stock(&self) -> Plan {
        self.0[0].clone()
    }

    fn find(&mut self, wanted: Wanted) -> Option<Plan> {
        let is_it = |plan: &&Plan| match wanted {
            Wanted::Number(number) => plan.number == number,
            Wanted::Name(name) => plan.recipe.name == name,
        };
        self.0.iter().find(is_it).cloned()
    }
}

/// Gives each plan assembly of its cost. One with no registers crashes.
#[derive(Default)]
struct Fake {
    costs: Vec<Cost>,
    /// Those of a second kernel, if there is one.
    second: Vec<Cost>,
    /// The plans of each call.
    batches: Vec<Vec<usize>>,
}

fn kernel(name: &str, (registers, instructions): Cost) -> String {
    let code = "\tv_mov_b32 v0, 0\n".repeat(instructions as usize);
    let waves = (512 / registers).min(8);
    format!(
        "\t.type\t{name},@function\n{code}; Kernel info:\n; NumVgprs: {registers}\n; ScratchSize: 0\n\
         ; Occupancy: {waves}\n"
    )
}

impl Backend for Fake {
    fn prepare(&mut self) -> Result<(), Reason> {
        if self.costs.is_empty() {
            Err(Reason::NoTrial { cause: "no tools".to_owned() })
        } else {
            Ok(())
        }
    }

    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>> {
        self.batches.push(plans.iter().map(|plan| plan.number).collect());
        let compile = |plan: &Plan| match self.costs[plan.number] {
            (0, _) => Err(Failure::Failed("it crashed".to_owned())),
            cost => Ok(MachineCode {
                assembly: kernel("a", cost)
                    + &self.second.get(plan.number).map_or(String::new(), |&it| kernel("b", it)),
                ..MachineCode::default()
            }),
        };
        plans.iter().map(compile).collect()
    }
}

fn run(
    estimates: &[Cost],
    costs: &[Cost],
    choose: impl FnOnce(Chooser) -> Decision,
) -> (Decision, Vec<Vec<usize>>) {
    let mut fake = Fake { costs: costs.to_vec(), ..Fake::default() };
    (choose(Chooser::new(&mut Offer::new(estimates), &mut fake, subject())), fake.batches)
}

fn subject() -> Subject {
    Subject {
        name: "a".to_owned(),
        unchecked: None,
        processor: Processor::new(Vendor::Amd, "gfx942"),
        bounds: Bounds { threads: Some(256), blocks: None },
        launch: None,
        dynamic_shared_memory: false,
    }
}

/// The plan's number, the reason, and what was compiled.
fn choose(estimates: &[Cost], costs: &[Cost], method: Method) -> (usize, Reason, Vec<Vec<usize>>) {
    let (decision, batches) = run(estimates, costs, |chooser| chooser.choose(method));
    (decision.plan.number, decision.reason, batches)
}

const DEFAULT: Method = Method::Trials(DEFAULT_TRIALS);
const FALLING: &[Cost] = &[(200, 100), (150, 90), (120, 90), (100, 90), (80, 90)];

#[test]
fn the_machine_code_decides_and_not_the_estimate() {
    let costs = [(200, 100), (200, 90), (200, 95), (200, 95), (200, 95)];
    let (number, reason, _) = choose(FALLING, &costs, DEFAULT);
    assert_eq!((number, reason), (1, Reason::Won));
    let (number, reason, _) = choose(&FALLING[..2], &[(200, 100), (200, 100)], DEFAULT);
    assert_eq!((number, reason), (0, Reason::StockIsBest));
}

/// The names in each batch but stock's. All plans have stock's estimate, but for `others`.
fn batches(stock: Cost, real: Cost, others: &[(&str, Cost)], trials: usize) -> Vec<Vec<String>> {
    let names: Vec<_> = Wanted::names().collect();
    let estimate = |name| others.iter().find(|it| it.0 == name).map_or(stock, |it| it.1);
    let estimates: Vec<_> = names.iter().copied().map(estimate).collect();
    let (_, _, batches) = choose(&estimates, &vec![real; names.len()], Method::Trials(trials));
    let named =
        |batch: Vec<usize>| batch.into_iter().filter(|&it| it > 0).map(|it| names[it].into());
    batches.into_iter().map(|batch| named(batch).collect()).collect()
}

const LIGHT: Cost = (40, 1000);
const HEAVY: Cost = (200, 1000);

#[test]
fn nothing_is_compiled_unless_an_estimate_has_the_margin() {
    let with = |stock, work| batches(stock, stock, &[("narrow", (40, work))], 4).len();
    assert_eq!([985, 975].map(|work| with(LIGHT, work)), [0, 1]);
    let heavy = |work| batches(HEAVY, HEAVY, &[("narrow", (200, work))], 4).len();
    assert_eq!([995, 985].map(heavy), [0, 1]);
    // Dispatch binds this one.
    assert_eq!(with((40, 15), 5), 0);
}

#[test]
fn the_first_batch_has_two_plans_in_a_fixed_order() {
    let savers = [("share", (40, 10)), ("narrow", (40, 900)), ("narrow+guard", (40, 950))];
    assert_eq!(batches(LIGHT, LIGHT, &savers, 4), [["narrow+guard", "narrow"]]);
    assert_eq!(batches(LIGHT, LIGHT, &savers, 1), [["narrow+guard"]]);
}

#[test]
fn a_second_batch_saves_registers_if_stock_lacks_them() {
    let plans = [
        ("narrow", (200, 900)),
        ("share+rows+recompute2", (150, 1000)),
        ("share+rows+recompute4", (180, 1000)),
        ("share+rows+recompute16", (100, 1000)),
        ("share+rows+scalar+recompute4", (110, 1000)),
    ];
    let second = vec!["share+rows+recompute16", "share+rows+recompute2"];
    assert_eq!(batches(HEAVY, HEAVY, &plans, 4), [vec!["narrow"], second.clone()]);
    assert_eq!(batches(HEAVY, LIGHT, &plans, 4), [["narrow"]]);
    assert_eq!(batches(HEAVY, HEAVY, &plans[1..], 4), [second, vec![plans[4].0]]);
}

#[test]
fn a_winner_that_lacks_no_registers_needs_no_second_batch() {
    let estimates = [HEAVY, (150, 900), HEAVY, HEAVY, (100, 1000)];
    let with = |first| choose(&estimates, &[HEAVY, first, HEAVY, HEAVY, HEAVY], DEFAULT).2.len();
    // The last one loses.
    assert_eq!([(64, 900), (72, 900), (64, 2000)].map(with), [1, 2, 2]);
}

#[test]
fn a_plan_stands_for_one_whose_estimate_is_alike() {
    let with = |other| batches(LIGHT, LIGHT, &[("narrow+rows", (40, 900)), ("narrow", other)], 4);
    for alike in [(40, 890), (40, 910), (32, 900), (48, 900)] {
        assert_eq!(with(alike), [["narrow+rows"]]);
    }
    for other in [(40, 889), (40, 911), (31, 900), (49, 900)] {
        assert_eq!(with(other), [["narrow+rows", "narrow"]]);
    }
}

#[test]
fn a_plan_stands_for_one_with_twice_its_registers_and_no_less_work() {
    let with = |other| batches(LIGHT, LIGHT, &[("narrow+rows", (40, 900)), ("narrow", other)], 4);
    assert_eq!(with((20, 910)), [["narrow"]]);
    assert_eq!(with((80, 890)), [["narrow+rows"]]);
    for other in [(21, 900), (20, 911), (80, 889)] {
        assert_eq!(with(other), [["narrow+rows", "narrow"]]);
    }
}

#[test]
fn a_plan_of_the_first_batch_stands_for_one_of_the_second() {
    let with = |it| {
        batches(HEAVY, HEAVY, &[("narrow", (100, 900)), ("share+rows+recompute16", it)], 4).len()
    };
    assert_eq!([(92, 900), (91, 900), (40, 900)].map(with), [1, 2, 2]);
}

/// How many of two plans with these estimates get a trial, once the second has this edit.
fn trials_of_two(processor: (Vendor, &str), both: [Cost; 2], edit: fn(&mut Body)) -> usize {
    let mut estimates = [LIGHT; 12];
    estimates[10..].copy_from_slice(&both);
    let (mut offer, mut body) = (Offer::new(&estimates), Fixture::default().finish().body);
    edit(&mut body);
    offer.0[11].draft = Rc::new(body.into());
    let subject = Subject { processor: Processor::new(processor.0, processor.1), ..subject() };
    order::batches(&mut offer, &subject, DEFAULT_TRIALS).first.len()
}

const PROCESSORS: [(Vendor, &str); 2] = [(Vendor::Amd, "gfx942"), (Vendor::Nvidia, "sm_90")];
const ALIKE: [Cost; 2] = [(40, 500), (40, 500)];
const LEANER: [Cost; 2] = [(20, 500), (40, 500)];

#[test]
fn on_nvptx_only_a_leaner_plan_stands_for_another() {
    let tried = |both| PROCESSORS.map(|it| trials_of_two(it, both, |_| ()));
    assert_eq!([ALIKE, LEANER].map(tried), [[1, 2], [1, 1]]);
}

#[test]
fn no_plan_stands_for_one_that_differs_in_what_estimates_omit() {
    let guard = |body: &mut Body| {
        let place = body[NodeId::new(0)].place.unwrap();
        body.guard = Some(Guard { place, bits: 31, kept: vec![], moved: vec![], is_lean: false });
    };
    let free_scratch = |body: &mut Body| body.drop_instruction(NodeId::new(0));
    for edit in [guard, free_scratch] {
        for both in [ALIKE, LEANER] {
            assert_eq!(PROCESSORS.map(|it| trials_of_two(it, both, edit)), [2, 2]);
        }
    }
}

#[test]
fn plans_with_the_same_edits_get_one_trial_under_the_first_name() {
    let mut estimates = [LIGHT; 17];
    estimates[10..=12].copy_from_slice(&[(40, 900), (40, 800), (40, 900)]);
    let mut offer = Offer::new(&estimates);
    offer.0[12].edits = offer.0[10].edits;
    let mut fake = Fake { costs: vec![LIGHT; 17], ..Fake::default() };
    Chooser::new(&mut offer, &mut fake, subject()).choose(DEFAULT);
    assert_eq!(fake.batches, [[0, 10, 11]]);
}

#[test]
fn few_registers_are_not_worth_saving() {
    assert!(batches(LIGHT, LIGHT, &[("share+rows+recompute16", (20, 1000))], 4).is_empty());
}

#[test]
fn with_more_trials_than_the_default_no_estimate_keeps_a_plan_out() {
    let tried = |trials| batches(LIGHT, LIGHT, &[("flags", (40, 900))], trials);
    assert_eq!(tried(5)[0][..2], ["flags", "narrow+guard"]);
    assert_eq!(
        [5, 16, 99].map(|it| tried(it).iter().map(Vec::len).collect::<Vec<_>>()),
        [[5], [16], [21]]
    );
}

#[test]
fn a_guess_that_is_tried_must_pass() {
    let expected = (0, Reason::StockIsBest, vec![vec![0, 1]]);
    assert_eq!(choose(FALLING, &[(50, 100), (50, 120)], Method::Trials(0)), expected);
    assert_eq!(choose(FALLING, &[], Method::Guess), (1, Reason::Guessed, vec![]));
}

#[test]
fn a_failed_trial_drops_its_plan_and_a_failed_stock_all() {
    let tried = |costs: &[Cost]| run(&FALLING[..3], costs, |it| it.choose(DEFAULT));
    let (decision, _) = tried(&[(200, 100), (0, 0), (200, 90)]);
    assert_eq!(decision.plan.name, "share+rows+recompute2");
    assert_eq!(decision.failures().map(|(plan, _)| plan.number).collect::<Vec<_>>(), [1]);
    let (decision, batches) = tried(&[(0, 0), (200, 90), (200, 90)]);
    assert_eq!(
        (decision.plan.number, decision.reason, batches.len()),
        (0, Reason::StockUnmeasured, 1)
    );
}

#[test]
fn without_tools_the_function_stays_stock() {
    let expected = (0, Reason::NoTrial { cause: "no tools".to_owned() }, vec![]);
    assert_eq!(choose(FALLING, &[], DEFAULT), expected);
}

#[test]
fn no_method_plans_for_an_unchecked_processor() {
    for method in [Method::Given(Wanted::Number(1)), Method::Guess, DEFAULT] {
        let subject = Subject { unchecked: Some("gfx1250".to_owned()), ..subject() };
        let mut fake = Fake { costs: FALLING.to_vec(), ..Fake::default() };
        let decision = Chooser::new(&mut Offer::new(FALLING), &mut fake, subject).choose(method);
        let reason = Reason::UncheckedProcessor { processor: "gfx1250".to_owned() };
        assert_eq!((decision.plan.number, decision.reason), (0, reason));
    }
}

#[test]
fn a_plan_must_harm_no_kernel_that_reaches_the_function() {
    let chosen = |second: [Cost; 2]| {
        let mut fake = Fake { costs: FALLING.to_vec(), second: second.to_vec(), batches: vec![] };
        let mut offer = Offer::new(&FALLING[..2]);
        Chooser::new(&mut offer, &mut fake, subject()).choose(DEFAULT).plan.number
    };
    assert_eq!([(128, 50), (136, 50), (128, 70)].map(|it| chosen([(128, 50), it])), [1, 0, 0]);
}

#[test]
fn a_given_plan_is_taken_whatever_its_figures() {
    let given = |wanted| {
        run(FALLING, &[(50, 100), (99, 900)], |it| {
            it.choose_and_measure(Method::Given(wanted), |_| true)
        })
        .0
    };
    let decision = given(Wanted::Name("share+rows"));
    let registers = [decision.before(), decision.after()].map(|it| it.unwrap().registers);
    assert_eq!((decision.plan.number, registers), (1, [50, 99]));
    assert_eq!(decision.modelled_time().map(f64::round), Some(8.0));
    assert_eq!(given(Wanted::Number(9)).reason, Reason::NoSuchPlan { plan: "9".to_owned() });
}

#[test]
fn a_decision_survives_being_written_down() {
    let costs = [(200, 100), (150, 90), (0, 0)];
    let (decision, _) = run(&FALLING[..3], &costs, |it| it.choose(DEFAULT));
    let text = serde_json::to_string(&decision).unwrap();
    assert!(text.contains(r#""reason":{"kind":"won"}"#), "{text}");
    assert_eq!(serde_json::from_str::<Decision>(&text).unwrap(), decision);
}

//! The model on small listings, whose cycles can be worked out by hand.

use super::scenario::{STREAMED, WARM};
use super::*;
use crate::gpu::{Processor, Vendor};
use crate::ir::Trips;
use crate::machine::MachineCode;
use crate::machine::marks::*;
use Pipe::*;

/// A kernel's cycles in one kind of launch, at each of [`TRIPS`].
type ByTrips = [Cycles; TRIPS.len()];

fn in_launch(all: &[Cycles], launch: Scenario) -> ByTrips {
    let place = |trips| Scenario::all().position(|it| it == Scenario { trips, ..launch });
    TRIPS.map(|trips| all[place(trips).expect("the table has it")])
}

/// It makes a kernel of the function before it.
const INFO: &str = "; Kernel info:\n; NumVgprs: 1\n; ScratchSize: 0\n; Occupancy: 8\n";

/// One instruction or label for each part between bars. A wave's start is left out.
fn amd_in(processor: &str, launch: Scenario, code: &str) -> ByTrips {
    let line = |it: &str| {
        if it.starts_with(['.', '\t']) { format!("{it}\n") } else { format!("\t{it}\n") }
    };
    let text: String = code.split('|').map(|it| line(it.trim_matches([' ', '\n']))).collect();
    let assembly = format!("\t.type\tk,@function\n{INFO}{text}");
    let code = MachineCode { assembly, ..MachineCode::default() };
    let processor = Processor::new(Vendor::Amd, processor);
    let start = f64::from(processor.timing.start);
    in_launch(&code.parse(processor).unwrap().times()[0], launch)
        .map(|it| Cycles { lone: it.lone - start, ..it })
}

fn amd_on(processor: &str, code: &str) -> ByTrips {
    amd_in(processor, WARM, code)
}

fn amd(code: &str) -> ByTrips {
    amd_on("gfx942", code)
}

const LOAD: &str = "global_load_dword v0, v1, s[0:1]";
const ADD: &str = "v_add_u32_e32 v0, v0, v0";

#[test]
fn each_pipe_has_its_own_cycles() {
    let [cycles, ..] = amd(&format!(
        "{ADD} | v_exp_f32_e32 v0, v0 | v_cvt_f32_u32_e32 v0, v0 | global_store_dwordx2 v1, v[4:5], s[0:1] \
         | ds_read2_b32 v[0:1], v2 | scratch_load_dword v0, off, off | s_nop 1 | s_load_dword s0, s[0:1] | s_endpgm"
    ));
    let pipes = [Vector, Scalar, Access, Lds, Cache, Memory].map(|it| cycles[it]);
    assert_eq!(pipes, [4.0 + 16.0 + 4.0, 4.0, 64.0 + 16.0, 16.0, 42.0, 0.0]);
}

#[test]
fn only_streamed_words_take_bandwidth() {
    let memory = |launch, code| amd_in("gfx942", launch, code)[0][Memory];
    let far = Scenario { data: Data::Far, ..WARM };
    assert_eq!([WARM, far, STREAMED].map(|it| memory(it, LOAD)), [0.0, 0.0, 152.0]);
    let others =
        ["global_load_ubyte v0, v1, off", "ds_read_b32 v0, v0", "scratch_load_dword v0, off, off"];
    assert_eq!(others.map(|it| memory(STREAMED, it)), [38.0, 0.0, 0.0]);
}

#[test]
fn costs_are_those_of_the_processor() {
    let cycles = |code| move |processor| amd_on(processor, code)[0][Vector];
    let product = cycles("v_mul_lo_u32 v0, v0, v0");
    assert_eq!(["gfx906", "gfx942", "gfx1100"].map(product), [16.0, 4.0, 4.0]);
    let double = cycles("v_add_f64 v[0:1], v[0:1], v[0:1]");
    assert_eq!(["gfx908", "gfx1030", "gfx1102", "gfx1201"].map(double), [8.0, 18.0, 34.0, 34.0]);
}

#[test]
fn a_load_waits_as_long_as_its_data_is_far() {
    let lone = |data| amd_in("gfx942", Scenario { data, ..WARM }, LOAD)[0].lone - 4.0;
    assert_eq!([Data::InL1, Data::InL2, Data::Far].map(lone), [120.0, 213.0, 880.0]);
}

#[test]
fn loads_that_overlap_are_waited_for_once() {
    let lone = |wait| amd(&format!("{LOAD} | {wait} | {LOAD}"))[0].lone;
    let waits = ["s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(1)", "s_waitcnt lgkmcnt(0)"];
    assert_eq!(waits.map(lone), [2.0 * 217.0, 221.0, 221.0]);
}

#[test]
fn one_instruction_of_gfx12_waits_for_two_counters() {
    let lone =
        |wait| amd_on("gfx1200", &format!("{LOAD} | ds_load_b32 v2, v2 | {wait} | {LOAD}"))[0].lone;
    let waits = ["s_wait_loadcnt_dscnt 0x100", "s_wait_loadcnt_dscnt 0x1"];
    assert_eq!(waits.map(lone), [22.0 + 222.0, 2.0 * 222.0]);
}

#[test]
fn a_wave_runs_one_version_alone() {
    let code = format!(
        "s_cbranch_scc1 .LBB0_2 | .LBB0_1: ; %{NARROW_BLOCK} | {LOAD} | {ADD} | .LBB0_2: ; %Flow | s_cbranch_vccnz .LBB0_4 \
         | .LBB0_3: ; %{GENERAL_BLOCK}.d1 | {LOAD} | {ADD} | {ADD} | .LBB0_4: | s_endpgm"
    );
    for launch in Scenario::all() {
        let expected = if launch.version == Version::General { 8.0 } else { 4.0 };
        assert_eq!(amd_in("gfx942", launch, &code)[0][Vector], expected, "{launch:?}");
    }
}

#[test]
fn the_general_version_keeps_the_trips_of_its_loops() {
    let trips = Trips { exact: Some(9), most: None };
    let name = with_divisions(&(loop_block_name(3, trips) + GENERAL_SUFFIX), 8, 2);
    let mark = |name: &str| Mark::of_label(&format!(".LBB0_1: ; %{name}"));
    assert_eq!(mark(&name).map(|it| (it.trips, it.divisions)), Some((Some(trips), 2)));
    assert_eq!(["gepsink.3.9.0.preheader", "gepsink.guard", "Flow"].map(mark), [None; 3]);
}

#[test]
fn a_wave_goes_round_the_long_way_of_a_marked_division() {
    let (long, short) = (format!("{ADD} | ").repeat(110), format!("{ADD} | ").repeat(20));
    let passes = |first: &str, second: &str, way: &str| {
        let code = format!(
            ".LBB0_0: ; %gepsink.b0{first} | s_cbranch_execz .LBB0_2 | .LBB0_1: {second} | {way} .LBB0_2: ; %Flow \
             | s_cbranch_execz .LBB0_4 | .LBB0_3: | {short} .LBB0_4: {second} | {long} .LBB0_5: ; %gepsink.b2 | s_endpgm"
        );
        [WARM, Scenario { busy: 0.5, ..WARM }]
            .map(|it| amd_in("gfx942", it, &code)[0][Vector] / 4.0)
    };
    assert_eq!(passes(".d2", "", &long), [130.0; 2]);
    // A second short way, a block of the IR, and one that follows no division.
    assert_eq!(passes(".d2", "", &short), [150.0; 2]);
    assert_eq!(passes(".d2", "; %gepsink.b1", &long), [240.0; 2]);
    assert_eq!(passes("", "", &long), [240.0; 2]);
}

#[test]
fn no_wave_traps() {
    let code = format!("s_cbranch_scc1 .LBB0_1 | {LOAD} | {ADD} | s_endpgm | .LBB0_1: | s_trap 2");
    assert_eq!(chance_of_the_only_addition(&code), [100.0; 3]);
}

#[test]
fn the_products_of_a_division_are_no_payload() {
    let guarded = |factor| {
        format!("s_cbranch_execz .LBB0_1 | v_mul_f32_e32 v0, {factor}, v0 | {ADD} | .LBB0_1:")
    };
    let chances =
        ["0x4f7ffffe", "0x40490fdb"].map(|it| chance_of_the_only_addition(&guarded(it))[1]);
    assert_eq!(chances, [100.0, 50.0]);
}

fn amd_loop(trips: Trips, body: &str) -> ByTrips {
    amd(&format!(
        ".LBB0_1: ; %{} | {body} | s_cbranch_scc1 .LBB0_1 | s_endpgm",
        loop_block_name(1, trips)
    ))
}

#[test]
fn a_loop_runs_for_its_trips_or_for_each_assumed_number() {
    let trips = |exact, most| amd_loop(Trips { exact, most }, ADD).map(|it| it[Vector] as u32 / 4);
    assert_eq!(trips(None, None), TRIPS.map(|(outer, _)| outer));
    assert_eq!(trips(None, Some(10)), TRIPS.map(|(outer, _)| outer.min(10)));
    assert_eq!(trips(Some(10), Some(10)), TRIPS.map(|_| 10));
}

#[test]
fn a_spill_costs_on_each_trip() {
    let reload = "scratch_load_dword v0, off, off ; 4-byte Folded Reload | s_waitcnt vmcnt(0)";
    let [cycles, ..] = amd_loop(Trips { exact: Some(10), most: None }, reload);
    assert_eq!((cycles[Access], cycles.lone), (160.0, 10.0 * 221.0 + 4.0));
}

#[test]
fn a_trip_waits_for_the_load_of_the_trip_before() {
    let body = format!("s_waitcnt vmcnt(0) | {LOAD}");
    assert_eq!(amd_loop(Trips { exact: Some(3), most: None }, &body)[0].lone, 3.0 * 217.0);
}

#[test]
fn nested_loops_multiply() {
    let time = amd(&format!(
        ".LBB0_1: | s_mov_b32 s0, 0 | .LBB0_2: | {ADD} | s_cbranch_scc1 .LBB0_2 | s_cbranch_scc1 .LBB0_1"
    ));
    assert_eq!(time.map(|it| it[Vector]), TRIPS.map(|(outer, inner)| f64::from(4 * outer * inner)));
}

/// In percent: if waves are busy, if each branch goes either way, and if most waves are idle.
fn chance_of_the_only_addition(code: &str) -> [f64; 3] {
    let launches = [WARM, Scenario { busy: 0.5, ..WARM }, Scenario { idle_waves: 0.75, ..WARM }];
    launches.map(|launch| {
        let vector = |code: &str| amd_in("gfx942", launch, code)[0][Vector];
        (25.0 * (vector(code) - vector(&code.replace(ADD, "s_mov_b32 s0, 0")))).round()
    })
}

#[test]
fn guarded_code_is_entered_by_a_busy_wave() {
    let guard = format!("s_cbranch_execz .LBB0_1 | {LOAD} | {ADD} | .LBB0_1: | s_endpgm");
    assert_eq!(chance_of_the_only_addition(&guard), [100.0, 50.0, 25.0]);
    let exit = format!("s_cbranch_scc1 .LBB0_1 | s_endpgm | .LBB0_1: | {LOAD} | {ADD} | s_endpgm");
    assert_eq!(chance_of_the_only_addition(&exit), [100.0, 50.0, 25.0]);
}

#[test]
fn a_loop_with_no_payload_is_entered_at_any_trips() {
    let code = format!(
        "s_cbranch_execz .LBB0_2 | .LBB0_1: | {ADD} | s_cbranch_scc1 .LBB0_1 | .LBB0_2: | s_endpgm"
    );
    let time = amd_in("gfx942", Scenario { busy: 0.5, ..WARM }, &code);
    let chances = time.iter().zip(TRIPS).map(|(it, trips)| it[Vector] / f64::from(4 * trips.0));
    assert!(chances.clone().all(|it| it > 0.99), "{:?}", Vec::from_iter(chances));
}

#[test]
fn two_sides_share_a_busy_wave_by_their_payloads() {
    let sides = format!(
        "s_cbranch_scc1 .LBB0_1 | {LOAD} | {ADD} | s_endpgm | .LBB0_1: | {LOAD} | {LOAD} | {LOAD} | s_endpgm"
    );
    assert_eq!(chance_of_the_only_addition(&sides), [25.0, 50.0, 62.0]);
}

#[test]
fn a_call_costs_what_its_callee_does_and_recursion_ends() {
    let call = "s_add_u32 s4, s4, f@rel32@lo+4 | s_swappc_b64 s[30:31], s[4:5]";
    let callee = format!("\t.type\tf,@function | {ADD} | {call} | s_setpc_b64 s[30:31]");
    assert_eq!(amd(&format!("{call} | {call} | s_endpgm | {callee}"))[0][Vector], 8.0);
}

#[test]
fn a_kernel_with_a_quoted_name_is_found() {
    let assembly = format!(
        "\t.type\tc,@function\n\t{ADD}\n{INFO}\t.type\t\"a b\",@function\n\t{ADD}\n\t{ADD}\n{INFO}"
    );
    let code = MachineCode { assembly, ..MachineCode::default() };
    let times = code.parse(Processor::new(Vendor::Amd, "gfx942")).unwrap().times();
    assert_eq!([times[0][0][Vector], times[1][0][Vector]], [8.0, 4.0]);
}

#[test]
fn a_deep_nest_and_a_loop_with_two_entries_have_finite_times() {
    let heads: String = (0..40).map(|n| format!(".LBB0_{n}: | {ADD} | ")).collect();
    let latches: String = (0..40).rev().map(|n| format!("s_cbranch_scc1 .LBB0_{n} | ")).collect();
    let tangled =
        format!("s_cbranch_scc1 .LBB0_2 | .LBB0_1: | {ADD} | .LBB0_2: | s_cbranch_scc1 .LBB0_1");
    for time in [amd(&(heads + &latches)), amd(&tangled)] {
        assert!(time.iter().all(|it| it.lone.is_finite() && it[Vector] > 0.0), "{time:?}");
    }
}

#[test]
fn long_loops_around_calls_do_not_overflow() {
    let name = loop_block_name(1, Trips { exact: Some(u32::MAX), most: None });
    let function = |f: usize| {
        let heads: String = (0..4).map(|n| format!(".LBB{f}_{n}: ; %{name} | {ADD} | ")).collect();
        let latches: String =
            (0..4).rev().map(|n| format!("s_cbranch_scc1 .LBB{f}_{n} | ")).collect();
        let call =
            format!("s_add_u32 s4, s4, f{}@rel32@lo+4 | s_swappc_b64 s[30:31], s[4:5]", f + 1);
        format!("{heads}{call} | {latches}s_endpgm | \t.type\tf{},@function | ", f + 1)
    };
    let time = amd(&(0..12).map(function).collect::<String>())[0].time(1.0, 0.0);
    assert!(time.is_finite() && time > 1e90, "{time}");
}

/// An instruction of sm_90, with its stall, the scoreboard of its result and those to wait for.
fn sass(text: &str, stall: u64, result: Option<u64>, waits: u64) -> String {
    let control = stall | result.unwrap_or(7) << 5 | 7 << 8 | waits << 11;
    format!("  /*0010*/  {text} ;  /* 0x0000000000000000 */\n  /* {:#018x} */\n", control << 41)
}

fn nvidia(ptx: &str, listing: String) -> ByTrips {
    let code = MachineCode {
        assembly: format!(".visible .entry k(\n)\n{{\n{ptx}\n}}\n"),
        ptxas: "Compiling entry function 'k'\nFunction properties for k\n\
                0 bytes spill stores\ninfo : Used 8 registers\n"
            .to_owned(),
        nvdisasm: listing + ".L_x_99:\n/*0ff0*/ BRA `(.L_x_99);\n",
    };
    in_launch(&code.parse(Processor::new(Vendor::Nvidia, "sm_90")).unwrap().times()[0], WARM)
}

#[test]
fn sass_has_its_stalls_and_waits_for_its_scoreboards() {
    let time = |waits| {
        let load = sass("LDG.E R0, desc[UR4][R2.64]", 2, Some(3), 0);
        nvidia("", load + &sass("IADD3 R0, R0, 0x1, RZ", 5, None, waits))[0].lone
    };
    assert_eq!([1 << 2, 1 << 3].map(time), [280.0, 280.0 + 5.0]);
}

#[test]
fn sass_holds_the_pipe_of_each_instruction() {
    let cycles = plain_sass(
        "IADD3 R0, R0 | IMAD R0, R0 | IMAD.WIDE R0, R0 | IMAD.HI.U32 R0, R0 | DFMA R0, R0 | MUFU.RCP R0, R0 \
         | UIADD3 UR4, UR4 | LDG.E.128 R0, [R2] | LDS R0, [R2]",
    );
    let pipes = [Vector, Integer, IntegerProduct, Double, Special, Scalar, Access];
    assert_eq!(pipes.map(|it| cycles[it]), [9.0, 2.0, 10.0, 2.0, 8.0, 2.0, 20.0]);
}

#[test]
fn a_warp_branches_round_the_call_of_a_long_division() {
    let issued = |callee| {
        let call = format!("CALL.REL.NOINC `($__internal_0_$__cuda_sm20_{callee})");
        let [branch, call, exit] =
            ["@P0 BRA `(.L_x_1)", &call, "EXIT"].map(|it| sass(it, 1, None, 0));
        nvidia("", format!("{branch}{call}.L_x_1:\n{exit}"))[0][Vector]
    };
    assert_eq!(["div_u64", "rcp_rn_f32_slowpath"].map(issued), [2.0, 3.0]);
}

#[test]
fn a_loop_that_ptxas_unrolls_runs_less_often() {
    let name = loop_block_name(1, Trips { exact: Some(32), most: None });
    let ptx = format!(
        "$L__BB0_1: // %{name}\n\tld.global.b32 %r1, [%rd1];\n\t@%p1 bra $L__BB0_1;\n\tret;"
    );
    let sass_loop = |label: &str, loads| {
        format!("{label}:\n")
            + &sass("LDG.E R0, desc[UR4][R2.64]", 1, None, 0).repeat(loads)
            + &sass(&format!("@P0 BRA `({label})"), 1, None, 0)
    };
    let issued = |listing| nvidia(&ptx, listing)[0][Vector];
    assert_eq!(issued(sass_loop(".L_x_0", 1)), 32.0 * 2.0);
    assert_eq!(issued(sass_loop(".L_x_0", 4)), 8.0 * 5.0);
    // The loop for left-over trips adds no work.
    assert_eq!(issued(sass_loop(".L_x_0", 4) + &sass_loop(".L_x_1", 1)), 8.0 * 5.0);
}

#[test]
fn a_loop_that_fits_two_sources_takes_the_trips_of_neither() {
    let source = |n, trips| {
        let name = loop_block_name(n, Trips { exact: Some(trips), most: None });
        format!("$L__BB0_{n}: // %{name}\n\tld.global.b32 %r1, [%rd1];\n\t@%p1 bra $L__BB0_{n};\n")
    };
    let body =
        sass("LDG.E R0, desc[UR4][R2.64]", 1, None, 0) + &sass("@P0 BRA `(.L_x_0)", 1, None, 0);
    let loads = |second| {
        nvidia(&(source(1, 2) + &source(2, second)), format!(".L_x_0:\n{body}"))[4][Access] / 4.0
    };
    assert_eq!([2, 5000].map(loads), [2.0, MANY_TRIPS.into()]);
}

fn plain_sass(code: &str) -> Cycles {
    let line = |it: &str| if it.ends_with(':') { format!("{it}\n") } else { sass(it, 1, None, 0) };
    nvidia("", code.split(" | ").map(line).collect())[4]
}

#[test]
fn a_jump_table_leads_to_the_code_that_nothing_else_does() {
    let cases = "LDG.E R0, [R2] | EXIT | LDG.E R0, [R2] | EXIT";
    let padding = ".L_x_9: | BRA `(.L_x_9) | NOP | NOP";
    for jump in ["BRX R4 -0x260", "BRXU UR4 -0x260"] {
        let cycles =
            plain_sass(&format!("k: | {jump} | {cases} | {padding} | f: | STG.E [R2], R0"));
        assert_eq!((cycles[Access], cycles[Vector]), (4.0, 3.0));
    }
}

#[test]
fn a_branch_in_inline_asm_does_not_end_the_kernel() {
    assert_eq!(amd(&format!("s_branch .Lskip | .Lskip: | {LOAD}"))[0][Access], 16.0);
}

#[test]
fn a_busy_wave_takes_the_side_with_a_call() {
    for call in ["CALL.REL.NOINC `(f)", "CAL `(f)"] {
        let sides = format!("@P0 BRA `(.L_x_0) | {call} | EXIT | .L_x_0: | STG.E [R2], R0 | EXIT");
        let cycles = plain_sass(&format!("k: | {sides} | f: | LOP3.LUT R0, R0 | RET"));
        assert!(cycles[Integer] > 1.8, "{cycles:?}");
    }
}

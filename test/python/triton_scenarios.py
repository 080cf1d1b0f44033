"""gepsink.triton as a user drives it. test_triton.py runs this beside each Triton."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import triton
from triton import knobs
from triton.backends.compiler import GPUTarget

import gepsink.triton
from gepsink._elf import machine_code
from gepsink._program import Conversation, ask
from gepsink.triton import _children, _hooks, _kernel, _nvdisasm
from triton_driver import ARGUMENTS, DRIVER
from triton_kernels import (
    AMD,
    NVIDIA,
    calls,
    columns,
    compile,
    divides,
    gathers,
    product,
    rows,
)


def row_of(kernel):
    return kernel.metadata.gepsink_report


class Scenarios(unittest.TestCase):
    def setUp(self):
        cache = tempfile.TemporaryDirectory()
        self.addCleanup(cache.cleanup)
        self.addCleanup(gepsink.triton.disable)
        os.environ["TRITON_CACHE_DIR"] = cache.name
        _hooks.rows.clear()
        _kernel.warned.clear()

    def test_both_back_ends_gain_and_the_report_says_so(self):
        for target in (AMD, NVIDIA):
            stock = compile(target=target)
            with gepsink.triton.enable(assume_no_wrap=True):
                planned = compile(target=target)
            self.assertNotEqual(planned.kernel, stock.kernel)
            before, after = row_of(planned)["before"], row_of(planned)["after"]
            self.assertLess(after["loop_instructions"], before["loop_instructions"])
            change = f"{before['instructions']} -> {after['instructions']}"
            self.assertIn(change, gepsink.triton.report())
        targets = [row["target"] for row in gepsink.triton.report().rows]
        self.assertEqual(targets, ["gfx942", "sm_90"])

    def test_the_binary_that_is_kept_is_the_one_that_its_ir_compiles_to(self):
        with gepsink.triton.enable(assume_no_wrap=True):
            kept = compile()
            with (
                knobs.amd.scope(),
                knobs.compilation.scope(),
                mock.patch("builtins.print"),
            ):
                knobs.amd.dump_amdgcn = knobs.compilation.always_compile = True
                self.assertEqual(compile().kernel, kept.kernel)

    def test_a_plan_can_be_named(self):
        with gepsink.triton.enable(assume_no_wrap=True, plan="share+rows"):
            named = compile()
        with gepsink.triton.enable(assume_no_wrap=True):
            self.assertEqual(compile(gepsink_plan=1).kernel, named.kernel)
            self.assertEqual(row_of(compile(gepsink_plan="stock"))["plan"], 0)
        self.assertEqual(row_of(named)["why"], {"kind": "asked", "plan": "share+rows"})
        self.assertRegex(gepsink.triton.report(), r"(?m) share\+rows +0\.\d{3}$")

    def test_rewrites_make_the_only_plan_and_are_in_the_key(self):
        for rewrites in ("share", "rows+share"):
            with gepsink.triton.enable(assume_no_wrap=True, rewrites=rewrites):
                tried = row_of(compile())["tried"]
            names = [each["plan_name"] for each in tried if each["plan"]]
            self.assertEqual(names, [rewrites])
        with self.assertRaisesRegex(ValueError, "rewrites=shear"):
            gepsink.triton.enable(rewrites="shear")

    def test_an_unchecked_processor_stays_stock_with_one_warning(self):
        target = GPUTarget("hip", "gfx1250", 32)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            with gepsink.triton.enable(plan=1, assume_no_wrap=True):
                kernels = [compile(f, target) for f in (rows, calls)]
        (warning,) = [str(w.message) for w in caught if "gepsink" in str(w.message)]
        self.assertIn("rules of gfx1250 are not checked", warning)
        self.assertEqual(kernels[0].kernel, compile(target=target).kernel)
        with gepsink.triton.enable(plan=1, assume_no_wrap=True, any_processor=True):
            self.assertEqual(row_of(compile(target=target))["plan"], 1)

    def test_occupancy_counts_shared_memory(self):
        with gepsink.triton.enable(plan=0):
            kernel = compile(product, num_warps=1)
        blocks = 65536 // kernel.metadata.shared
        self.assertLessEqual(row_of(kernel)["before"]["occupancy"], blocks / 4)
        self.assertIn("stock was asked for", gepsink.triton.report())

    def test_a_warm_cache_keeps_each_setting_apart(self):
        stock = compile().kernel
        with gepsink.triton.enable(assume_no_wrap=True):
            planned = compile().kernel
            with gepsink.triton.enable(plan=0):
                self.assertEqual(compile().kernel, stock)
            _hooks.rows.clear()
            with mock.patch.object(_kernel, "conversation") as program:
                self.assertEqual(compile().kernel, planned)
            program.assert_not_called()
            self.assertEqual(len(gepsink.triton.report().rows), 1)
        self.assertNotEqual(planned, stock)
        self.assertEqual(compile().kernel, stock)

    def test_a_kernel_gets_a_plan_for_arithmetic(self):
        for target in (AMD, NVIDIA):
            with gepsink.triton.enable():
                row = row_of(compile(divides, target))
            self.assertRegex(row["plan_name"], "^narrow")
            self.assertLess(row["modelled_time"], 1)

    def test_a_plan_with_a_guard_reaches_the_binary(self):
        with gepsink.triton.enable(plan="narrow+guard"):
            kernel = compile(columns)
        self.assertEqual(row_of(kernel)["plan_name"], "narrow+guard")
        self.assertIn("gepsink.general:", kernel.asm["llir"])
        self.assertEqual(kernel.asm["amdgcn"].count("global_store"), 2)

    def test_a_warm_cache_never_lends_the_promise_of_small_buffers(self):
        kernel, keys, binaries = triton.jit(columns), [], []
        for promise in (True, False, True):
            with gepsink.triton.enable(plan="narrow", assume_small_buffers=promise):
                keys.append(kernel[(1,)](*ARGUMENTS, ROWS=12).hash)
                binaries.append(compile(columns).kernel)
        for promised, plain, again in (keys, binaries):
            self.assertNotEqual(promised, plain)
            self.assertEqual(promised, again)

    def test_a_function_that_has_run_follows_the_switch(self):
        kernel = triton.jit(rows)
        for is_on in (False, True, False):
            gepsink.triton.disable()
            if is_on:
                gepsink.triton.enable()
            launched = kernel[(1,)](*ARGUMENTS, ROWS=12)
            self.assertEqual(hasattr(launched.metadata, "gepsink_report"), is_on)

    def test_a_compilation_that_starts_later_keeps_the_state_of_its_launch(self):
        kernel, is_released = triton.jit(rows), threading.Event()
        with ThreadPoolExecutor(1) as pool, triton.AsyncCompileMode(pool):
            pool.submit(is_released.wait)
            kernel.warmup(*ARGUMENTS, ROWS=12, grid=(1,))
            gepsink.triton.enable(assume_no_wrap=True)
            is_released.set()
        gepsink.triton.disable()
        self.assertFalse(hasattr(kernel[(1,)](*ARGUMENTS, ROWS=12).metadata, "gepsink"))

    def test_a_failure_is_not_cached(self):
        with gepsink.triton.enable(assume_no_wrap=True):
            with (
                mock.patch("os.fork", side_effect=OSError),
                self.assertWarns(RuntimeWarning),
            ):
                compile()
            self.assertGreater(row_of(compile())["plan"], 0)

    def test_the_arch_option_names_the_processor(self):
        with gepsink.triton.enable(plan=0):
            self.assertEqual(row_of(compile(arch="gfx950"))["target"], "gfx950")

    def test_a_plan_may_not_change_a_global(self):
        module = "@lds = internal addrspace(3) global [8 x i32] poison, align 4\n"
        module += "define amdgpu_kernel void @k() {\n  ret void\n}\n"
        translation = _kernel.Translation(module, "gfx942", lambda declarations: [])
        with self.assertRaisesRegex(Exception, "alignment of a global"):
            translation.restore(module.replace("align 4", "align 16"))

    def test_an_intrinsic_that_would_be_upgraded_is_hidden(self):
        old = "declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)"
        same = "declare i32 @llvm.smax.i32(i32, i32)"
        names = ask("intrinsics", declarations=[old, same])
        self.assertEqual(names, [None, "llvm.smax.i32"])

    def test_the_users_hooks_run_once_whenever_they_were_set(self):
        seen, listener = [], mock.Mock()

        def hook(*arguments):
            if arguments:
                stages, make = arguments[1], arguments[1]["amdgcn"]
                stages["amdgcn"] = lambda ir, data: seen.append(ir) or make(ir, data)
            return "key", "1"

        with knobs.runtime.scope(), knobs.compilation.scope():
            knobs.compilation.listener = listener
            with gepsink.triton.enable(assume_no_wrap=True):
                knobs.runtime.add_stages_inspection_hook = hook
                kernel = compile()
            self.assertIs(knobs.runtime.add_stages_inspection_hook, hook)
            self.assertIs(knobs.compilation.listener, listener)
        self.assertEqual(seen, [kernel.asm["llir"]])
        self.assertGreater(row_of(kernel)["plan"], 0)
        listener.assert_called_once()

    def assert_falls_back(self, cause, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            with gepsink.triton.enable(assume_no_wrap=True, **options):
                kernel = compile()
                compile(num_warps=2)
        (warning,) = [str(w.message) for w in caught if "gepsink" in str(w.message)]
        self.assertRegex(warning, f"gepsink left rows as it was: {cause}")
        self.assertRegex(gepsink.triton.report(), f"error: {cause}")
        return kernel.kernel

    def test_unreadable_ir_gives_one_warning_and_stock(self):
        with mock.patch.object(_kernel.Translation, "hide", return_value="nonsense"):
            kernel = self.assert_falls_back("its IR could not be read: .*expected")
            _kernel.warned.clear()
            with warnings.catch_warnings(), gepsink.triton.enable():
                warnings.filterwarnings("error", "gepsink")
                self.assertEqual(compile().kernel, kernel)
        self.assertEqual(kernel, compile().kernel)

    def test_a_candidate_that_crashes_the_back_end_gives_stock(self):
        broken = "define amdgpu_kernel void @rows() { nonsense }"
        with mock.patch.object(_kernel.Translation, "restore", return_value=broken):
            kernel = self.assert_falls_back(r"plan \d did not compile: ")
        self.assertEqual(kernel, compile().kernel)

    def test_a_candidate_that_hangs_gives_stock(self):
        with mock.patch.object(
            _kernel.Compilation, "trial", lambda *_: time.sleep(600)
        ):
            kernel = self.assert_falls_back(".* in 1 s", timeout=1)
        self.assertEqual(kernel, compile().kernel)
        self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)

    def test_other_gpus_and_calls_are_measured(self):
        others = [GPUTarget("cuda", 80, 32), GPUTarget("cuda", 100, 32)]
        others += [GPUTarget("hip", "gfx950", 64), GPUTarget("hip", "gfx1100", 32)]
        with gepsink.triton.enable(plan=1, assume_no_wrap=True):
            kernels = [compile(rows, target) for target in others]
            kernels += [compile(calls, target) for target in (AMD, NVIDIA)]
        for kernel in kernels:
            self.assertIsNotNone(row_of(kernel)["after"], row_of(kernel))

    def test_every_target_that_triton_accepts_is_measured_or_says_what_it_lacks(self):
        numbers = [75, 80, 86, 87, 89, 90, 100, 101, 103, 107, 110, 120, 121]
        targets = [GPUTarget("cuda", number, 32) for number in numbers]
        targets += [GPUTarget("hip", f"gfx{n}", 64) for n in (908, "90a", 942, 950)]
        rdna = (1030, 1100, 1101, 1150, 1151, 1200, 1201)
        targets += [GPUTarget("hip", f"gfx{n}", 32) for n in rdna]
        measured = set()
        for target in targets:
            # A back end may end the process on a target that it does not know.
            try:
                _children.run_all({"": lambda t=target: compile(target=t).hash}, 60)
            except gepsink.GepsinkError:
                continue
            with gepsink.triton.enable(plan=1, assume_no_wrap=True):
                row = row_of(compile(target=target))
            if row["after"]:
                measured.add(target.arch)
            else:
                self.assertEqual(target.arch, 107, row)
                self.assertIn("install the package nvidia-cuda-nvdisasm", row["reason"])
        self.assertLessEqual({80, 103, 121, "gfx950", "gfx1201"}, measured)

    def test_a_missing_nvdisasm_is_one_warning_and_is_not_cached_for_good(self):
        with gepsink.triton.enable(assume_no_wrap=True):
            with (
                mock.patch.object(_nvdisasm, "find", return_value=None),
                self.assertWarnsRegex(RuntimeWarning, "no nvdisasm .* reads sm_90"),
            ):
                first = compile(target=NVIDIA)
                with mock.patch.object(_kernel.Compilation, "plan") as planning:
                    compile(target=NVIDIA)
                planning.assert_not_called()
            self.assertEqual(row_of(first)["why"]["kind"], "no-trial")
            self.assertGreater(row_of(compile(target=NVIDIA))["plan"], 0)

    def test_a_function_that_is_not_inlined_is_planned(self):
        with gepsink.triton.enable(assume_no_wrap=True):
            planned = compile(gathers)
        kernel, callee = gepsink.triton.report().rows
        self.assertEqual(kernel["kernel"], "gathers")
        self.assertGreater(callee["plan"], 0, callee)
        self.assertNotEqual(planned.kernel, compile(gathers).kernel)

    def test_a_tensor_that_is_known_to_be_small_needs_no_promise(self):
        small = {(position,): [["tt.pointer_range", 32]] for position in (0, 1)}
        with gepsink.triton.enable(plan="narrow"), knobs.amd.scope():
            knobs.amd.use_buffer_ops = False
            known, unknown = compile(columns, AMD, small), compile(columns)
            with gepsink.triton.enable(plan="narrow", assume_small_buffers=True):
                promised = compile(columns)
        self.assertEqual(known.kernel, promised.kernel)
        self.assertNotEqual(known.kernel, unknown.kernel)

    def test_a_plan_means_nothing_while_gepsink_is_off(self):
        kernel = triton.jit(rows)
        launched = kernel[(1,)](*ARGUMENTS, ROWS=12, gepsink_plan=1)
        self.assertEqual(launched.kernel, kernel[(1,)](*ARGUMENTS, ROWS=12).kernel)

    def test_the_timeout_is_not_in_the_key(self):
        with gepsink.triton.enable(plan=0, timeout=50):
            first = compile().hash
        with gepsink.triton.enable(plan=0, timeout=60):
            self.assertEqual(compile().hash, first)

    def test_stored_timings_are_not_shared_between_on_and_off(self):
        clock = mock.Mock(return_value=[1, 1, 1])

        def timings():
            """As a new process would, which has only the stored ones."""
            clock.reset_mock()
            configs = [triton.Config({"ROWS": count}) for count in (2, 3)]
            tune = triton.autotune(configs, [], do_bench=clock, cache_results=True)
            tune(triton.jit(rows))[(1,)](*ARGUMENTS)
            return clock.call_count

        self.assertEqual([timings(), timings()], [2, 0])
        with gepsink.triton.enable(plan=0):
            self.assertEqual([timings(), timings()], [2, 0])
        self.assertEqual(timings(), 0)

    def test_a_report_locks_plans_that_then_need_no_trial(self):
        folder = Path(os.environ["TRITON_CACHE_DIR"])
        report, lock = folder / "a; report", folder / "a.lock"
        command = [sys.executable, "-c", "import gepsink.cli as c; exit(c.main())"]
        cases = [(rows, AMD), (rows, NVIDIA), (gathers, AMD)]
        with gepsink.triton.enable(assume_no_wrap=True, report=report):
            planned = [machine_code(compile(*case).kernel) for case in cases]
        table = subprocess.check_output([*command, "report", report], text=True)
        self.assertRegex(table, r"rows +\S*triton_kernels.py:\d+ +sm_90")
        subprocess.run([*command, "lock", report, "-o", lock], check=True)
        with (
            gepsink.triton.enable(assume_no_wrap=True, lock=lock),
            mock.patch.object(_kernel.Compilation, "trial", side_effect=OSError),
        ):
            self.assertEqual(
                [machine_code(compile(*it).kernel) for it in cases], planned
            )
            with self.assertWarnsRegex(RuntimeWarning, "has changed .* gepsink lock"):
                self.assertEqual(row_of(compile(num_warps=2))["plan"], 0)
        lock.write_text(re.sub(r"(gfx942) \S+", r"\1 stock", lock.read_text()))
        with gepsink.triton.enable(assume_no_wrap=True, lock=lock):
            self.assertEqual(row_of(compile())["plan"], 0)
        lock.write_text(re.sub(r"(sm_90) \S+", r"\1 narrow+scalar", lock.read_text()))
        for refresh, kind in [(False, "no-edits"), (True, "won")]:
            with gepsink.triton.enable(assume_no_wrap=True, lock=lock, refresh=refresh):
                row = row_of(compile(rows, NVIDIA))
            self.assertEqual(
                (row["why"]["kind"], row["pinned"]), (kind, "narrow+scalar")
            )
        lock.write_text("gepsink-lock 9")
        with self.assertRaisesRegex(ValueError, "a.lock:1: it is of version 9"):
            gepsink.triton.enable(lock=lock)

    def test_the_cache_outlasts_tritons_own(self):
        cache = Path(os.environ["TRITON_CACHE_DIR"], "gepsink")
        with (
            gepsink.triton.enable(assume_no_wrap=True, cache=cache),
            knobs.compilation.scope(),
        ):
            knobs.compilation.always_compile = True
            cold = compile()
            with mock.patch.object(_kernel.Compilation, "trial", side_effect=OSError):
                warm = compile()
            self.assertFalse(row_of(compile(enable_fp_fusion=False))["cached"])
        self.assertEqual((warm.kernel, row_of(warm)["cached"]), (cold.kernel, True))

    def test_one_program_serves_a_kernel(self):
        compile(target=NVIDIA)
        _nvdisasm.find("sm90")
        with (
            gepsink.triton.enable(assume_no_wrap=True),
            mock.patch("subprocess.Popen", wraps=subprocess.Popen) as start,
        ):
            self.assertGreater(row_of(compile(target=NVIDIA))["plan"], 0)
        commands = [str(call.args[0]) for call in start.call_args_list]
        self.assertEqual(sum("gepsink-plan" in each for each in commands), 1)

    def test_stored_trials_are_not_compiled_again_but_the_winner_is(self):
        store = {"GEPSINK_TRIAL_STORE": os.environ["TRITON_CACHE_DIR"] + "/store"}
        with (
            gepsink.triton.enable(assume_no_wrap=True),
            mock.patch.dict(os.environ, store),
            knobs.compilation.scope(),
        ):
            knobs.compilation.always_compile = True
            for target in (AMD, NVIDIA):
                cold = compile(target=target)
                with mock.patch.object(
                    _kernel.Compilation, "trial", side_effect=OSError
                ):
                    warm = compile(target=target)
                    with self.assertWarns(RuntimeWarning):
                        compile(target=target, enable_fp_fusion=False)
                _kernel.warned.clear()
                self.assertGreater(row_of(warm)["plan"], 0)
                self.assertEqual(row_of(warm)["tried"], row_of(cold)["tried"])
                self.assertEqual(machine_code(warm.kernel), machine_code(cold.kernel))

    def test_a_program_that_dies_between_batches_gives_stock(self):
        send = Conversation.send

        def kill_at_the_code(program, value, is_last):
            if isinstance(value, list):
                program.process.kill()
                program.process.wait()
            send(program, value, is_last)

        with mock.patch.object(Conversation, "send", kill_at_the_code):
            kernel = self.assert_falls_back("gepsink-plan ended with status -9")
        self.assertEqual(kernel, compile().kernel)

    def test_this_tritons_own_ir_is_read_as_it_is(self):
        for target, processor in [(AMD, "gfx942"), (NVIDIA, "sm_90")]:
            for function in (rows, product):
                ir = compile(function, target).asm["llir"]
                planned = gepsink.plan_ir(ir, processor, plan=0)
                self.assertIn(function.__name__, planned.report)

    def test_globs_pick_kernels(self):
        for options, is_planned in [
            ({"only": "ro*"}, True),
            ({"skip": ["a", "rows"]}, False),
        ]:
            with gepsink.triton.enable(assume_no_wrap=True, plan=1, **options):
                self.assertEqual(row_of(compile())["plan"], is_planned)

    def test_threads_compile_side_by_side(self):
        jobs = [(target, warps) for target in (AMD, NVIDIA) for warps in (1, 2, 4)]
        with (
            gepsink.triton.enable(assume_no_wrap=True, trials=2),
            ThreadPoolExecutor(6) as pool,
        ):
            kernels = pool.map(lambda j: compile(rows, j[0], num_warps=j[1]), jobs)
            for kernel in kernels:
                self.assertIsNotNone(row_of(kernel)["after"], row_of(kernel))

    def test_each_config_compiles_to_its_plan(self):
        def build(config):
            return compile(**config.all_kwargs())

        with gepsink.triton.enable(assume_no_wrap=True):
            configs = gepsink.triton.expand_configs([triton.Config({}, 2)], build)
            kernels = [build(config) for config in configs]
        plans = [config.kwargs["gepsink_plan"] for config in configs]
        self.assertEqual([row_of(kernel)["plan"] for kernel in kernels], plans)
        self.assertEqual(len({kernel.kernel for kernel in kernels}), len(plans))
        self.assertGreater(len(plans), 1)
        stock = compile(num_warps=2).kernel
        self.assertEqual([kernels[0].kernel, build(configs[1]).kernel], [stock, stock])

    def test_the_autotuner_launches_the_plan_that_was_fastest(self):
        timed = []

        def clock(launch, quantiles):
            launch()
            timed.append(DRIVER.launched)
            return [1 if len(timed) == 2 else 2] * 3

        tune = triton.autotune([triton.Config({"ROWS": 12})], ["count"], do_bench=clock)
        kernel = gepsink.triton.tune_plans(tune(triton.jit(rows)))
        with gepsink.triton.enable(assume_no_wrap=True):
            kernel[(1,)](*ARGUMENTS)
        self.assertEqual(len(set(timed)), len(timed))
        self.assertEqual(DRIVER.launched, timed[1])
        count = len(timed)
        kernel[(1,)](*ARGUMENTS)
        self.assertEqual((DRIVER.launched, len(timed)), (timed[0], count))
        with gepsink.triton.enable():
            kernel[(1,)](*ARGUMENTS)
        self.assertGreater(len(timed), count)

    def test_a_bad_option_is_refused_and_changes_nothing(self):
        promises = [("assume_no_wrap", "no"), ("assume_small_buffers", "no")]
        for name, value in [("trials", -1), ("plan", "one"), *promises]:
            item = f"{name}={value}".replace("_", "-")
            with self.assertRaisesRegex(ValueError, f"malformed parameter '{item}'"):
                gepsink.triton.enable(**{name: value})
        self.assertFalse(hasattr(compile().metadata, "gepsink_report"))


if __name__ == "__main__":
    triton.runtime.driver.set_active(DRIVER)
    # Triton 3.6 imports PyTorch to ask whether an argument is one of its tensors.
    sys.modules["torch"] = SimpleNamespace(Tensor=type("Tensor", (), {}))
    unittest.main()

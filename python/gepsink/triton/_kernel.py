"""One compilation of one kernel: Triton's back end, for each plan that is asked for."""

import contextlib
import io
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from triton import knobs
from triton._C.libtriton import get_cache_invalidating_env_vars
from triton.runtime.cache import triton_key

from gepsink._options import Options
from gepsink._program import Conversation, GepsinkError, conversation
from gepsink._project.records import VERSION, Record
from gepsink._report import Row
from gepsink._warnings import warn_once, warned
from gepsink.triton import _facts, _nvdisasm
from gepsink.triton._children import run_all
from gepsink.triton._text import KERNEL, Translation

__all__ = ["Compilation", "warned"]

Metadata = dict[str, Any]
Stage = Callable[[Any, Metadata], Any]
BACK_ENDS = {"cuda": ("ptx", "cubin"), "hip": ("amdgcn", "hsaco")}


def failed(kernel: str, target: str, cause: str) -> Row:
    return Record(
        version=VERSION,
        kernel=kernel,
        target=target,
        plan=0,
        before=None,
        after=None,
        reason=f"error: {cause}",
        plan_name="stock",
        why={"kind": "error", "cause": cause},
        modelled_time=None,
        tried=[],
        name=kernel,
        file="",
        line=None,
        lock_symbol=kernel,
        fingerprint="",
        promises=[],
        kernels=[],
        obstacles=[],
        trial_seconds=0.0,
        cached=False,
    )


@dataclass
class Compiled:
    """What the back end made of one module."""

    # For each stage: its input, its output, and what it added to the metadata.
    stages: dict[str, tuple[Any, Any, Metadata]]
    assembly: str
    binary: bytes
    # What the last stage printed, which is the log of ptxas.
    log: str

    def for_program(self, needs_listing: bool) -> dict[str, Any]:
        code = {"assembly": self.assembly, "ptxas": self.log, "nvdisasm": ""}
        return {"code": code, "cubin": list(self.binary) if needs_listing else []}


class Compilation(dict[str, Stage]):
    """The stages of one compilation. A back end fills it, and then the user's hook.

    Trials use the back end's own stages, so the user's hook sees none of them.
    """

    def __init__(self, backend: Any, theirs: Any, options: Options) -> None:
        self.backend, self.theirs = backend, theirs
        self.options, self.warp_size = options, theirs.warp_size
        self.timeout = int(options.get("timeout"))
        self.processor = theirs.arch.replace("sm", "sm_")
        self.nvdisasm = self.obstacle = None
        if hasattr(theirs, "gepsink_lacks"):
            self.obstacle = _nvdisasm.MISSING.format(self.processor)
        elif backend.target.backend == "cuda":
            self.nvdisasm = _nvdisasm.find(theirs.arch)
        self.later_stages = BACK_ENDS[backend.target.backend]
        self.back_end: dict[str, Stage] = {}
        self.winner: Compiled | None = None
        # What is read of Triton is read apart from planning, so that a Triton that has
        # changed is not taken for a kernel that has failed.
        self.build = self.describe_build()
        self.launch: dict[str, int] = {}

    def __setitem__(self, name: str, stage: Stage) -> None:
        if name in self.later_stages and name not in self.back_end:
            self.back_end[name] = stage
            stage = partial(self.run_back_end, name)
        super().__setitem__(name, stage)

    def run_back_end(self, name: str, *arguments: Any, **named: Any) -> Any:
        """A stage after LLVM IR, which need not repeat the winner's trial."""
        nvidia = knobs.nvidia
        prints = nvidia.dump_nvptx or nvidia.dump_ptxas_log or knobs.amd.dump_amdgcn
        if self.winner and not prints:
            source, metadata = arguments
            tried, output, added = self.winner.stages[name]
            if source == tried:
                metadata.update(added)
                return output
        return self.back_end[name](*arguments, **named)

    def trial(self, module: str, metadata: Metadata) -> Compiled:
        """This runs in a child, so it may change anything."""
        knobs.nvidia.dump_ptxas_log = True
        stages: dict[str, tuple[Any, Any, Metadata]] = {}
        source: Any = module
        for name, stage in self.back_end.items():
            before = dict(metadata)
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                output = stage(source, metadata)
            added = {
                k: v for k, v in metadata.items() if k not in before or before[k] != v
            }
            stages[name], source = (source, output, added), output
        assembly, binary = (output for _, output, _ in stages.values())
        return Compiled(stages, assembly, binary, printed.getvalue())

    def compile_all(
        self, modules: dict[int, str], metadata: Metadata
    ) -> list[Compiled]:
        jobs = {
            f"plan {number}" if number else "stock": partial(self.trial, ir, metadata)
            for number, ir in modules.items()
        }
        return list(run_all(jobs, self.timeout).values())

    def describe_build(self) -> str:
        """All but the module that the back end's output depends on."""
        options = {k: v for k, v in vars(self.theirs).items() if "gepsink" not in k}
        settings = (self.backend.hash(), options, get_cache_invalidating_env_vars())
        return f"{triton_key()}{settings}"

    def request(self, translation: Translation, small: list[int]) -> dict[str, Any]:
        caller = {
            "hidden": translation.hidden,
            "compiler": self.build + _facts.without_source(translation.original),
            "launch": self.launch,
            "small_arguments": small,
        }
        return {
            "request": "choose",
            "module": translation.copy,
            "kernel": translation.name,
            "processor": self.processor,
            "parameters": self.options.parameters,
            "caller": caller,
            "nvdisasm": self.nvdisasm,
            "obstacle": self.obstacle,
        }

    def choose(
        self,
        program: Conversation,
        stock: str,
        callee: str | None,
        small: list[int],
        metadata: Metadata,
    ) -> tuple[str, Row]:
        """Compile what the chooser asks for, until it has decided on one function."""
        exchange = partial(program.exchange, timeout=self.timeout)
        try:
            translation = Translation(
                stock,
                self.processor,
                lambda texts: exchange(
                    {"request": "intrinsics", "declarations": texts}
                ),
                callee,
            )
            answer = exchange(self.request(translation, small))
        except GepsinkError as error:
            raise GepsinkError(f"its IR could not be read: {error}") from None
        tried: dict[int, Compiled] = {}
        while "compile" in answer:
            modules = {
                number: translation.restore(text)
                if number or answer["is_named"]
                else stock
                for number, text in answer["compile"]
            }
            compiled = self.compile_all(modules, metadata)
            tried.update(zip(modules, compiled, strict=True))
            answer = exchange([it.for_program(bool(self.nvdisasm)) for it in compiled])
        if answer["failure"]:
            raise GepsinkError(answer["failure"])
        plans = {*metadata["gepsink_plans"], *answer["plans"]}
        metadata["gepsink_plans"] = sorted(plans)
        if warning := answer["warning"]:
            warn_once(warning, warning)
        row = answer["row"]
        for placed in (row, *row["obstacles"]):
            placed.update(_facts.location(stock, translation.name))
        self.winner = tried.get(row["plan"], self.winner)
        return translation.restore(answer["module"]) if row["plan"] else stock, row

    def plan_function(
        self, module: str, callee: str | None, small: list[int], metadata: Metadata
    ) -> tuple[str, Row]:
        """The kernel, or a function that it calls. If gepsink fails, it stays."""
        found = KERNEL.search(module)
        name = callee or (found[1] if found else str(metadata.get("name", "a kernel")))
        try:
            # As with the trials, a Ctrl-C that the user's program survives spares it.
            with conversation(start_new_session=True) as program:
                return self.choose(program, module, callee, small, metadata)
        except Exception as error:
            cause = str(error) if isinstance(error, GepsinkError) else repr(error)
            return module, failed(name, self.processor, cause.partition("\n")[0])

    def plan(self, make_llvm_ir: Stage, source: Any, metadata: Metadata) -> Any:
        """The stage that makes LLVM IR. Triton lowers `source` in place."""
        described = str(source)
        module = make_llvm_ir(source, metadata)
        self.launch = {
            "threads": metadata["num_warps"] * self.warp_size,
            "shared_bytes": metadata["shared"],
        }
        # Their numbers, if stock was asked for.
        metadata["gepsink_plans"] = []
        small = _facts.small_arguments(described)
        module, row = self.plan_function(module, None, small, metadata)
        metadata["gepsink_report"], metadata["gepsink_callees"] = row, []
        if row["why"]["kind"] not in ("error", "no-trial", "unchecked-processor"):
            for callee in _facts.callees(described, module):
                module, row = self.plan_function(module, callee, [], metadata)
                metadata["gepsink_callees"].append(row)
        metadata["gepsink_time"] = time.time()
        return module

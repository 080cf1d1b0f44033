"""One compilation of one kernel: its plans, Triton's back end, and the choice."""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from triton import knobs

from gepsink._program import GepsinkError, ask
from gepsink._report import Row, printable
from gepsink.triton import _sass
from gepsink.triton._children import run_all
from gepsink.triton._options import Options
from gepsink.triton._text import KERNEL, Translation

Metadata = dict[str, Any]
Stage = Callable[[Any, Metadata], Any]
BACK_ENDS = {"cuda": ("ptx", "cubin"), "hip": ("amdgcn", "hsaco")}
ERROR = "error: "

warned: set[str] = set()


def warn_once(kernel: str, cause: str) -> None:
    if kernel not in warned:
        warned.add(kernel)
        message = printable(f"gepsink left {kernel} as it was: {cause}")
        try:
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        except RuntimeWarning:  # -W error must not fail the program.
            print(message, file=sys.stderr)


@dataclass
class Compiled:
    """What the back end made of one module."""

    # For each stage: its input, its output, and what it added to the metadata.
    stages: dict[str, tuple[Any, Any, Metadata]]
    assembly: str
    binary: bytes
    # What the last stage printed, which is the log of ptxas.
    log: str


class Compilation(dict[str, Stage]):
    """The stages of one compilation. A back end fills it, and then the user's hook.

    Trials use the back end's own stages, so the user's hook sees none of them.
    """

    def __init__(self, backend: str, theirs: Any, options: Options) -> None:
        self.options, self.warp_size = options, theirs.warp_size
        self.is_nvidia = backend == "cuda"
        self.processor = theirs.arch.replace("sm", "sm_")
        self.later_stages = BACK_ENDS[backend]
        self.back_end: dict[str, Stage] = {}
        self.winner: Compiled | None = None

    def __setitem__(self, name: str, stage: Stage) -> None:
        if name in self.later_stages and name not in self.back_end:
            self.back_end[name] = stage
            stage = partial(self.run_back_end, name)
        super().__setitem__(name, stage)

    def run_back_end(self, name: str, source: Any, metadata: Metadata) -> Any:
        """A stage after LLVM IR, which need not repeat the winner's trial."""
        nvidia = knobs.nvidia
        prints = nvidia.dump_nvptx or nvidia.dump_ptxas_log or knobs.amd.dump_amdgcn
        if self.winner and not prints:
            tried, output, added = self.winner.stages[name]
            if source == tried:
                metadata.update(added)
                return output
        return self.back_end[name](source, metadata)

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

    def texts_to_judge(self, compiled: list[Compiled]) -> list[dict[str, str]]:
        listings = [""] * len(compiled)
        if self.is_nvidia:
            cubins = [each.binary for each in compiled]
            listings = _sass.listings(
                cubins, compiled[0].assembly, self.options.timeout
            )
        return [
            {"assembly": each.assembly, "ptxas": each.log, "nvdisasm": listing}
            for each, listing in zip(compiled, listings, strict=True)
        ]

    def choose(self, stock: str, metadata: Metadata, row: Row) -> str:
        options = self.options
        request = partial(ask, timeout=options.timeout, processor=self.processor)
        try:
            translation = Translation(
                stock,
                self.processor,
                lambda declarations: request("intrinsics", declarations=declarations),
            )
            offer = request(
                "plans",
                module=translation.copy,
                kernel=translation.name,
                parameters=options.parameters,
            )
        except GepsinkError as error:
            raise GepsinkError(f"its IR could not be read: {error}") from None
        metadata["gepsink_plans"] = offer["count"]
        candidates = [
            (k, translation.restore(text)) for k, text in offer["candidates"] if k
        ]
        modules = {"stock": (0, stock)} | {f"plan {k}": (k, ir) for k, ir in candidates}

        jobs = {
            name: partial(self.trial, ir, metadata) for name, (_, ir) in modules.items()
        }
        compiled = list(run_all(jobs, options.timeout).values())
        verdict = request(
            "judge",
            threads=metadata["num_warps"] * self.warp_size,
            shared_bytes=metadata["shared"],
            outputs=self.texts_to_judge(compiled),
        )
        best = verdict["best"] if options.plan is None else len(candidates)
        number, module = list(modules.values())[best]
        self.winner = compiled[best]
        row["plan"] = number
        row["before"], row["after"] = verdict["figures"][0], verdict["figures"][best]
        if number == 0:
            row["reason"] = self.reason(len(candidates), offer["may_wrap"])
        return module

    def reason(self, trials: int, may_wrap: bool) -> str:
        if self.options.plan is not None:
            missing = f"there is no plan {self.options.plan}"
            return missing if self.options.plan else "stock was asked for"
        reason = (
            f"no plan beat it (trials: {trials})"
            if trials
            else "no plan promised a gain"
        )
        return reason + "; some indices may wrap" * may_wrap

    def plan(self, make_llvm_ir: Stage, source: Any, metadata: Metadata) -> Any:
        """The stage that makes LLVM IR. If gepsink fails, it gives stock."""
        stock = make_llvm_ir(source, metadata)
        found = KERNEL.search(str(stock))
        name = found[1] if found else str(metadata.get("name", "a kernel"))
        row = Row(
            kernel=name,
            target=self.processor,
            plan=0,
            before=None,
            after=None,
            reason="",
        )
        metadata["gepsink_plans"] = 0
        try:
            module = self.choose(stock, metadata, row)
        except Exception as error:
            cause = str(error) if isinstance(error, GepsinkError) else repr(error)
            row["reason"] = ERROR + cause.partition("\n")[0]
            warn_once(name, cause.partition("\n")[0])
            module = stock
        metadata["gepsink_report"] = row
        return module

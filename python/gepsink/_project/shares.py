"""What a profile of the stock program says of a build's functions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from gepsink._program import GepsinkError
from gepsink._project import profile
from gepsink._project.naming import full_name
from gepsink._project.records import Record
from gepsink._project.rounds import running


class Shares:
    def __init__(self, path: Path, records: Sequence[Record]) -> None:
        try:
            self.gpu, kernels = profile.read_given(path)
        except profile.ProfileError as error:
            raise GepsinkError(str(error)) from None
        built, vendor = {it["target"] for it in records}, self.gpu.processor
        self.processors = (
            {it for it in built if it.startswith(vendor)}
            if self.gpu in (profile.AMD, profile.NVIDIA)
            else running(built, vendor)
        )
        self.records = [it for it in records if it["target"] in self.processors]
        index = profile.Index((it["lock_symbol"], full_name(it)) for it in self.records)
        self.nanoseconds = sum(time for _, time in kernels.values())
        # By the symbols of kernels.
        self.shares: dict[str, float] = defaultdict(float)
        for name, (_, time) in kernels.items():
            for symbol in (symbols := index.symbols(name)):
                self.shares[symbol] += time / self.nanoseconds / len(symbols)
        if not self.shares:
            raise GepsinkError(
                f"no kernel of {path} is in the report: profile the program that"
                " this build makes"
            )

    def of(self, record: Record) -> float | None:
        """That of its kernels. None if the GPU does not run its code."""
        if record["target"] not in self.processors:
            return None
        return sum(self.shares.get(it, 0) for it in record["kernels"])

    def modelled_time(self, processor: str) -> float:
        """That of the whole run.

        A function's ratio is its kernel's, so those of several multiply. But that of
        an OpenMP loop is its own, and namesakes share their time, so these give a mean.
        """
        ratios: dict[str, dict[str, list[float]]] = defaultdict(dict)
        for it in self.records:
            if it["target"] != processor:
                continue
            is_loop = it["lock_symbol"].startswith("__omp_offloading_")
            for kernel in it["kernels"] if it["after"] or not is_loop else ():
                ratio = it["plan"] and it["modelled_time"] or 1
                name = kernel if is_loop else it["lock_symbol"]
                ratios[kernel].setdefault(name, []).append(ratio)
        return 1 - sum(
            share * (1 - math.prod(map(mean, ratios[symbol].values())))
            for symbol, share in self.shares.items()
        )

    def totals(self) -> Iterator[str]:
        yield (
            f"The profile has {self.nanoseconds / 1e6:,.1f} ms of kernels' time,"
            f" of which {sum(self.shares.values()):.1%} is in this report."
        )
        for processor in sorted(self.processors):
            ratio = self.modelled_time(processor)
            yield (
                f"Modelled time of the whole run's kernels on {processor}:"
                f" {ratio:.3f}, a gain of {1 - ratio:.1%}."
            )

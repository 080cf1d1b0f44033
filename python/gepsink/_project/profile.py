"""Reads the profiles of rocprofv3 and nsys, and finds gepsink's functions in them.

The plugin carries this file and runs it for `profile=FILE`, so it imports nothing of
the package. The formats are those of the rocprofv3 manual of ROCm 7, and of the manual
of Nsight Systems.
"""

import contextlib
import csv
import json
import re
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

HOT_SHARE = 0.95
SQLITE = b"SQLite format 3\0"
# What a folder's profiles are called. Its other files would count launches again.
IN_FOLDER = ("*kernel_trace.csv", "*_results.db", "*.sqlite")


class ProfileError(Exception):
    """The message is a cause that a user can read."""


class Gpu(NamedTuple):
    name: str
    # Such as gfx942 or sm_90. If the profile doesn't say, it is gfx or sm_.
    processor: str


AMD, NVIDIA = Gpu("an unnamed GPU", "gfx"), Gpu("an unnamed GPU", "sm_")
# A kernel's name, and some of its launches with their nanoseconds.
Launches = tuple[Gpu, str, int, int]


class Profile(NamedTuple):
    gpu: Gpu
    # For each kernel's name, its launches and their nanoseconds in all.
    kernels: dict[str, tuple[int, int]]


def table(file: Path) -> Iterator[dict[str, str]]:
    """With its titles in lower case. nsys prints messages before them."""
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        rows = (row for row in csv.reader(stream) if any(map(str.strip, row)))
        lower = ([cell.strip().lower() for cell in row] for row in rows)
        titles = next((row for row in lower if {"name", "kernel_name"} & {*row}), [])
        yield from (dict(zip(titles, row, strict=False)) for row in rows)


def read_table(file: Path) -> Iterator[Launches]:
    agents = file.with_name(file.name.replace("kernel_trace", "agent_info"))
    listed = table(agents) if agents != file and agents.exists() else ()
    gpus = {it["logical_node_id"]: Gpu(it["product_name"], it["name"]) for it in listed}
    for it in table(file):
        if "kernel_name" in it:
            # Older versions write 4 where newer ones write "Agent 4".
            gpu = gpus[it["agent_id"].removeprefix("Agent ")] if gpus else AMD
            time = int(it["end_timestamp"]) - int(it["start_timestamp"])
            yield gpu, it["kernel_name"], 1, time
        elif "calls" in it:
            yield AMD, it["name"], int(it["calls"]), int(it["totaldurationns"])
        else:
            time = round(float(it["total time (ns)"]))
            yield NVIDIA, it["name"], int(it["instances"]), time


NSYS_QUERY = """
SELECT gpu.name, gpu.computeMajor, gpu.computeMinor, text.value,
  COUNT(*), SUM(kernel."end" - kernel.start)
FROM CUPTI_ACTIVITY_KIND_KERNEL AS kernel
JOIN StringIds AS text ON text.id = COALESCE(kernel.mangledName, kernel.shortName)
LEFT JOIN TARGET_INFO_GPU AS gpu ON gpu.id = kernel.deviceId
GROUP BY kernel.deviceId, text.value
"""
ROCPD_QUERY = """
SELECT symbol.display_name, COUNT(*), SUM(launch."end" - launch.start)
FROM rocpd_kernel_dispatch AS launch
JOIN rocpd_info_kernel_symbol AS symbol
  ON symbol.id = launch.kernel_id AND symbol.guid = launch.guid
GROUP BY symbol.display_name
"""


def read_database(file: Path) -> Iterator[Launches]:
    with contextlib.closing(sqlite3.connect(file)) as database:
        tables = {it[0] for it in database.execute("SELECT name FROM sqlite_master")}
        if "rocpd_kernel_dispatch" in tables:
            for name, count, time in database.execute(ROCPD_QUERY):
                yield AMD, name, count, time
        # With no launch there is no such table.
        elif "CUPTI_ACTIVITY_KIND_KERNEL" in tables:
            for name, major, minor, symbol, count, time in database.execute(NSYS_QUERY):
                gpu = Gpu(name, f"sm_{major}{minor}") if name else NVIDIA
                yield gpu, symbol, count, time


def read_file(file: Path) -> Iterator[Launches]:
    if file.suffix.lower() == ".nsys-rep":
        raise ProfileError(f"only nsys reads {file}: run nsys export -t sqlite on it")
    try:
        with file.open("rb") as stream:
            is_database = stream.read(len(SQLITE)) == SQLITE
        yield from read_database(file) if is_database else read_table(file)
    except OSError as error:
        raise ProfileError(
            f"cannot read the profile {file}: {error.strerror}"
        ) from None
    except (KeyError, OverflowError, ValueError, csv.Error, sqlite3.Error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ProfileError(
            f"{file} is damaged, or no profile of rocprofv3 or nsys: {cause}"
        ) from None


def read(path: Path) -> Profile | None:
    """A file, or a folder with those of many processes. None if no kernel ran."""
    found = (sorted(path.rglob(name)) for name in IN_FOLDER)
    gpus: set[Gpu] = set()
    kernels: dict[str, tuple[int, int]] = {}
    for file in next(filter(None, found), []) if path.is_dir() else [path]:
        for gpu, name, count, time in read_file(file):
            gpus.add(gpu)
            launches, total = kernels.get(name := name.removesuffix(".kd"), (0, 0))
            kernels[name] = launches + count, total + time
    if len(gpus) > 1:
        kinds = ", ".join(sorted(it.name for it in gpus))
        raise ProfileError(f"the run uses GPUs of several kinds: {kinds}")
    return Profile(gpus.pop(), kernels) if gpus else None


def read_given(path: Path) -> Profile:
    profile = read(path)
    if not profile and path.is_dir():
        raise ProfileError(f"{path} has no launch in any {' or '.join(IN_FOLDER)}")
    times = [time for _, time in profile.kernels.values()] if profile else []
    if not profile or min(times) < 0 or not any(times):
        raise ProfileError(
            f"{path} has no kernel's time, as rocprofv3 or nsys writes it"
        )
    return profile


def stable(name: str) -> str:
    """As `stable_symbol` in the plugin. It differs between stock's build and ours."""
    name = re.sub(r"^(__omp_offloading_)[^_]*_[^_]*_", r"\1", name)
    name = re.sub(r" (\[clone [^]]*\]|\(\.[^)]*\))", "", name)
    return re.sub(r"(\.|__|_\$_)(intern|static|llvm)\1[0-9a-fA-F]+$", "", name)


# Takes what LLVM's, GCC's and NVIDIA's demanglers write to one spelling.
RESPELLINGS = {
    r"'lambda(\d*)'": lambda it: f"lambda{int(it[1] or -1) + 2}",
    r"\{lambda(\(.*?\))#(\d+)\}": lambda it: f"lambda{it[2]}{it[1]}",
    r"\[lambda(\(.*?\)) \(instance (\d+)\)\]": lambda it: f"lambda{it[2]}{it[1]}",
    r"\(anonymous namespace\)|<unnamed>|\b(void|const)\b": lambda _: "",
    r"\([\w: ]+\)(?=-?\d)|(?<=\d)[ul]+\b": lambda _: "",
    r"\b(true|false)\b": lambda it: str(int(it[1] == "true")),
}


class Name:
    """A demangled name, as far as demanglers agree on it."""

    def __init__(self, text: str) -> None:
        for pattern, replacement in RESPELLINGS.items():
            count = 1
            while count:
                text, count = re.subn(pattern, replacement, text)
        self.all_words = Counter(re.findall(r"[\w$]+|[*&-]", text))
        self.is_bare = not re.search("[<(]", text)
        # NVIDIA's writes T1 for a parameter's type.
        while "(" in text and text != (shorter := re.sub(r"\([^()]*\)", " ", text)):
            text = shorter
        self.words: list[str] = re.findall(r"[\w$]+", text)
        self.last = "".join(re.findall(r"[\w$]+", text.partition("<")[0])[-1:])
        lambdas = frozenset(it for it in self.words if re.fullmatch(r"lambda\d+", it))
        # Only LLVM's gives the result of a template that holds a lambda.
        self.key: Hashable = (self.last, lambdas) if lambdas else tuple(self.words)

    def distance(self, other: "Name") -> int:
        return (self.all_words - other.all_words).total() + (
            other.all_words - self.all_words
        ).total()


class Index:
    """Finds functions by what a profile calls them."""

    def __init__(self, functions: Iterable[tuple[str, str]]) -> None:
        """Each has its stable symbol and its signature."""
        self.names = {symbol: Name(signature) for symbol, signature in functions}
        self.by_key: dict[Hashable, list[str]] = defaultdict(list)
        for symbol, name in self.names.items():
            self.by_key[name.key].append(symbol)
            self.by_key[name.last].append(symbol)

    def symbols(self, profiled: str) -> list[str]:
        """There are several if the name can't tell them apart."""
        if (text := stable(profiled)) in self.names:
            return [text]
        if (name := Name(text)).is_bare:
            return self.by_key[name.last]
        distances = {
            it: name.distance(self.names[it])
            for it in self.by_key[name.key]
            if {*name.words} <= {*self.names[it].words}
        }
        least = min(distances.values(), default=0)
        return [it for it, distance in distances.items() if distance == least]


def hot(profile: Profile) -> Iterator[str]:
    """The fewest kernels that have that share of the time."""
    times = Counter({name: time for name, (_, time) in profile.kernels.items()})
    left = HOT_SHARE * times.total()
    for name, time in times.most_common():
        if left > 0:
            yield name
        left -= time


def answer_plugin() -> None:
    index = Index(json.load(sys.stdin.buffer))
    try:
        names = hot(read_given(Path(sys.argv[1])))
    except ProfileError as error:
        sys.exit(str(error))
    json.dump([symbol for name in names for symbol in index.symbols(name)], sys.stdout)


if __name__ == "__main__":
    answer_plugin()

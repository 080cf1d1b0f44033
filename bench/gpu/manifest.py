"""A kit on disk: manifest.json, and a folder of binaries that kernels may share."""

import argparse
import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gepsink._harness.job import Job, Variant
from launches import json_form

FOLDER = Path(__file__).resolve().parents[2] / "target/gpu"
FILE, BINARIES = "manifest.json", "binaries"


@dataclass(frozen=True)
class Kit:
    target: str
    tools: str
    jobs: list[Job]  # in the order in which they are timed


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=FOLDER, help="default: target/gpu"
    )


def save(kit: Kit, folder: Path) -> None:
    """An earlier kit in the folder is replaced."""
    (folder / FILE).unlink(missing_ok=True)
    for stale in (folder / BINARIES).glob("*.elf"):
        stale.unlink()
    (folder / BINARIES).mkdir(parents=True, exist_ok=True)

    def stored(variant: Variant) -> dict[str, object]:
        file = f"{BINARIES}/{hashlib.sha256(variant.binary).hexdigest()[:16]}.elf"
        (folder / file).write_bytes(variant.binary)
        return {**vars(variant), "binary": file}

    jobs = [
        {
            **vars(job),
            "launch": json_form.to_json(job.launch),
            "variants": [stored(variant) for variant in job.variants],
        }
        for job in kit.jobs
    ]
    (folder / FILE).write_text(json.dumps({**vars(kit), "jobs": jobs}) + "\n")


def load(folder: Path) -> Kit:
    fields = json.loads((folder / FILE).read_text())
    read = cache(lambda file: (folder / file).read_bytes())
    jobs = [
        Job(
            job["name"],
            job["symbol"],
            json_form.from_json(job["launch"]),
            [Variant(**v | {"binary": read(v["binary"])}) for v in job["variants"]],
        )
        for job in fields["jobs"]
    ]
    return Kit(fields["target"], fields["tools"], jobs)

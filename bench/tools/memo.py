"""Remembers results on disk, by a hash of all that they depend on."""

import gzip
import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any

from tools.toolchain import CACHE, write_atomically


def recalled(kind: str, inputs: Sequence[str], compute: Callable[[], Any]) -> Any:
    """Return what `compute` gives, as JSON holds it. An exception is not remembered."""
    key = hashlib.sha256(json.dumps(list(inputs)).encode()).hexdigest()
    entry = CACHE / kind / f"{key}.json.gz"
    if not entry.exists():
        text = json.dumps(compute())
        write_atomically(entry, gzip.compress(text.encode(), compresslevel=3))
    return json.loads(gzip.decompress(entry.read_bytes()))

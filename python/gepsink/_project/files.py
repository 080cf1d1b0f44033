"""Reads and writes the files that users keep."""

import contextlib
import fcntl
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not empty, after its place as errors name it."""
    lines = path.read_text("utf-8-sig", "replace").split("\n")
    return ((f"{path}:{n}", it.strip()) for n, it in enumerate(lines, 1) if it.strip())


def digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def replace(path: Path, text: str) -> None:
    """Others see the old file or the new one, and never a part.

    A link stays a link, and the file keeps its mode and, if it may, its owner.
    """
    path = Path(os.path.realpath(path))
    partial = path.with_name(f".gepsink-partial-{secrets.token_hex(8)}")
    try:
        with partial.open("xb") as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = path.stat()
                shutil.copymode(path, partial)
                os.chown(partial, -1, old.st_gid)
                os.chown(partial, old.st_uid, -1)
            file.write(text.encode("utf-8", "surrogateescape"))
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


@contextlib.contextmanager
def in_turn(path: Path) -> Iterator[None]:
    """Keeps commands that edit one file, as in a parallel build, from overlapping."""
    with contextlib.ExitStack() as stack:
        # The file itself is replaced. Some file systems can't lock a folder.
        with contextlib.suppress(OSError):
            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield

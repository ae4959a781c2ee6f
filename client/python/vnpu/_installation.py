"""Where the command, the runtime and the cache are."""
from __future__ import annotations

import contextlib
import fcntl
import functools
import os
from pathlib import Path
from typing import Iterator

from ._errors import UsageError

_PACKAGE = Path(os.path.abspath(__file__)).parent  # Not resolved: a build tree links to the source.
_RUNTIME = "lib/libvnpu_ascendc.so.1"


@functools.cache
def root() -> Path:
    """The prefix or the build tree that this package belongs to."""
    for folder in _PACKAGE.parents:
        if (folder / _RUNTIME).exists():
            return folder
    raise UsageError(f"{_PACKAGE} is not part of a built vnpu; run Python under `vnpu exec`, or "
                     "install vnpu with pip")


def command() -> Path:
    installed = root() / "bin/vnpu"
    return installed if installed.exists() else root() / "vnpu"


def runtime_library() -> Path:
    return root() / _RUNTIME


def cache_folder() -> Path:
    users = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("VNPU_CACHE") or Path(users, "vnpu")).absolute()


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes `folder`, and keeps other threads and processes out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield

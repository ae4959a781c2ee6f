"""Where the command, the runtime and the cache are."""
from __future__ import annotations

import contextlib
import fcntl
import functools
import os
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from ._errors import UsageError

_PACKAGE = Path(os.path.abspath(__file__)).parent  # Not resolved: a build tree links to the source.
_RUNTIME = "lib/libvnpu_ascendc.so.1"


@functools.lru_cache(maxsize=None)
def root() -> Path:
    """The prefix or the build tree that this package belongs to."""
    for archive in _PACKAGE.glob("prefix-*.tar.gz"):
        return _unpacked(archive)
    for folder in _PACKAGE.parents:
        if (folder / _RUNTIME).exists():
            return folder
    raise UsageError(f"{_PACKAGE} is not part of a built vnpu; run Python under `vnpu exec`, or "
                     "install vnpu with pip")


def _unpacked(archive: Path) -> Path:
    """A wheel cannot hold the prefix's links, so it holds an archive, named by its contents."""
    folder = cache_folder() / archive.name.removesuffix(".tar.gz")
    with locked(folder):
        if not (folder / "vnpu").exists():
            unfinished = folder / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            subprocess.run(["tar", "--no-same-owner", "-xzf", archive], cwd=unfinished, check=True)
            unfinished.rename(folder / "vnpu")
    return folder / "vnpu"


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

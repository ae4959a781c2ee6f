"""Runs clang-tidy in parallel, and remembers which inputs it has passed.

A unit's key covers its flags, the settings, and the text of every file of this tree that it may
include. No key holds the tree's own path, so one cache serves every checkout.
"""
import concurrent.futures
import dataclasses
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vnpu" / "tidy"
TIDY = "clang-tidy-19"
# The stable algorithms of g++ 12's library call a function that the library itself deprecates.
FLAGS = ["--quiet", "-p", str(BUILD), "--extra-arg=-Wno-deprecated-declarations"]


@functools.cache
def included_names(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text(errors="replace"), re.M)


@functools.cache
def tidy_version() -> str:
    text = subprocess.run([TIDY, "--version"], capture_output=True, text=True, check=True).stdout
    return text.partition("Host CPU")[0]


@dataclasses.dataclass
class Unit:
    source: Path
    command: str

    def sources(self) -> set[Path]:
        """A unity build's unit is a generated file that includes several."""
        if self.source.parent.name == "Unity":
            return set(map(Path, included_names(self.source)))
        return {self.source}

    def include_folders(self) -> list[Path]:
        words = shlex.split(self.command)
        named = [word[2:] for word in words if word.startswith("-I")]
        named += [word for flag, word in zip(words, words[1:]) if flag in ("-isystem", "-iquote")]
        return [folder for folder in map(Path, named) if folder.is_relative_to(ROOT)]

    @functools.cached_property
    def inputs(self) -> set[Path]:
        folders = self.include_folders()
        found, unread = {self.source}, [self.source]
        while unread:
            path = unread.pop()
            for name in included_names(path):
                for folder in (path.parent, *folders):
                    header = Path(os.path.normpath(folder / name))
                    if header not in found and header.is_file():
                        found.add(header)
                        unread.append(header)
        settings = {folder / ".clang-tidy" for path in found for folder in path.parents}
        return found | {path for path in settings if path.is_relative_to(ROOT) and path.is_file()}

    def key(self) -> str:
        digest = hashlib.sha256((tidy_version() + self.command.replace(str(ROOT), "")).encode())
        for path in sorted(self.inputs):
            digest.update(os.path.relpath(path, ROOT).encode() + b"\0")
            digest.update(path.read_bytes().replace(bytes(ROOT), b"") + b"\0")
        return digest.hexdigest()

    def passes(self) -> bool:
        stamp = CACHE / self.key()
        if stamp.exists():
            return True
        result = subprocess.run([TIDY, *FLAGS, self.source], text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        if result.returncode != 0:
            print(result.stdout, flush=True)
        elif stamp.name == self.key():  # Not if someone saved a file meanwhile.
            stamp.touch()
        return result.returncode == 0


def check(files: list[Path]) -> bool:
    """Checks the units that compile any of `files`; headers are checked where included."""
    database = json.loads((BUILD / "compile_commands.json").read_text())
    every_unit = (Unit(Path(entry["file"]), entry["command"]) for entry in database)
    units = [unit for unit in every_unit if not unit.sources().isdisjoint(files)]
    CACHE.mkdir(parents=True, exist_ok=True)
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(Unit.passes, units)))

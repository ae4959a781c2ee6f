"""Runs `vnpu cc`, and keeps what it builds until an input changes."""
from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, Iterable, Mapping, Sequence

from . import _installation
from ._errors import CompileError

_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_HAS_NO_RELATIVE_PATH = re.compile(r"(-[IL]|--[\w-]+=)?/|-[DUOg]|-std=|--npu-|--cce-|-x"
                                   r"|-(c|w|fPIC|include|idirafter)$")


def cc(*arguments: str | Path) -> str:
    """Returns the standard output of `vnpu cc`."""
    done = subprocess.run([_installation.command(), "cc", *arguments], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise CompileError(done.stderr.rstrip() or f"vnpu cc ended with status {done.returncode}")
    return done.stdout


def define_options(defines: Mapping[str, object]) -> list[str]:
    """None defines a macro without giving it a value."""
    return [f"-D{name}" if value is None else
            f"-D{name}={int(value) if isinstance(value, bool) else value}"
            for name, value in sorted(defines.items())]


def generated_file(name: str, text: str) -> Path:
    """A file with this text, whose path is the same each time."""
    folder = _installation.cache_folder() / "generated" / _digest([name, text])
    with _installation.locked(folder):
        if not (folder / name).exists():
            (folder / "unfinished").write_text(text, encoding="utf-8")
            (folder / "unfinished").rename(folder / name)
    return folder / name


def shared_library(sources: Sequence[Path], options: Sequence[str] = (),
                   inputs: Iterable[Path] = ()) -> Path:
    """Builds a library, unless the cache has it. `inputs` are further files that it depends on."""
    sources = [source.absolute() for source in sources]
    inputs = [*sorted(path.absolute() for path in inputs), _installation.command()]

    def build(library: Path) -> list[str]:
        files = [*map(str, inputs)]
        objects = [library.with_name(f"{index}.o") for index in range(len(sources))]
        rule = library.with_name("rule.d")
        for source, output in zip(sources, objects):
            cc("-fPIC", *options, "-MD", "-MT", "rule", "-MF", rule, "-c", "-xasc", source,
               "-o", output)
            files += prerequisites(rule)
        # A kernel may have the name of a function that the process has already, such as `select`.
        cc("-shared", "-Wl,-Bsymbolic-functions", *objects, *options, "-o", library)
        return files

    return cached([sources, inputs], options, ".so", build)


def cached(key: object, options: Sequence[str], suffix: str,
           build: Callable[[Path], Iterable[str]]) -> Path:
    """The file that `build` writes, in a scratch folder. It returns the files that it read.

    The path changes with the contents, since a process cannot load one path afresh.
    """
    place = _digest([key, suffix, options, _surroundings(options)])
    folder = _installation.cache_folder() / "kernels" / place
    with _installation.locked(folder):
        return _current(folder, suffix) or _rebuild(folder, suffix, build)


def _surroundings(options: Sequence[str]) -> list[object]:
    """What else decides the files that the compiler finds."""
    toolkit = str(_installation.root() / "lib/vnpu/toolkit")  # `vnpu cc` finds that in any case.
    searched = [folder for name in _SEARCH_PATHS for folder in os.environ.get(name, "").split(":")
                if folder and not folder.startswith(toolkit)]
    may_be_relative = not all(map(_HAS_NO_RELATIVE_PATH.match, [*options, *searched]))
    return [searched, may_be_relative and os.getcwd()]


def _current(folder: Path, suffix: str) -> Path | None:
    try:
        stamps = json.loads((folder / "inputs.json").read_text())
        product = folder / f"{_digest(stamps)}{suffix}"
        return product if product.exists() and stamps == _stamps(stamps) else None
    except (OSError, ValueError):
        return None


def _rebuild(folder: Path, suffix: str, build: Callable[[Path], Iterable[str]]) -> Path:
    with tempfile.TemporaryDirectory(dir=folder) as work:
        started = os.stat(work).st_mtime_ns
        product = Path(work, f"new{suffix}")
        files = set(build(product))
        stamps = _stamps(files)
        for file in files:
            if started < os.stat(file).st_mtime_ns <= os.stat(work).st_mtime_ns:
                stamps[file] = f"edited during the build of {started}"
        for outdated in folder.glob(f"*{suffix}"):
            outdated.unlink()
        (folder / "inputs.json").write_text(json.dumps(stamps))
        return product.rename(folder / f"{_digest(stamps)}{suffix}")


def prerequisites(rule_file: Path) -> list[str]:
    rules = os.fsdecode(rule_file.read_bytes())
    words = re.findall(r"(?:\\[ #]|\S)+", rules.replace("\\\n", " "))
    return [os.path.join(os.getcwd(), re.sub(r"\\([ #])", r"\1", word).replace("$$", "$"))
            for word in words if not word.endswith(":")]


def _stamps(files: Iterable[str]) -> dict[str, str]:
    return {file: _stamp(Path(file)) for file in sorted(files)}


def _stamp(file: Path) -> str:
    if file == _installation.command():  # Too large to read each time.
        return str(file.stat().st_mtime_ns)
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:32]

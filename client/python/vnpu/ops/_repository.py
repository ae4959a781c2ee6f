"""The repository around an operator, in which its shared headers and sources are found.

A repository's own build lists include folders, and copies all kernels side by side. Neither is run
here: an #include that leads nowhere is matched against the ends of the repository's paths.
"""
from __future__ import annotations

import functools
import json
import os
import re
from pathlib import Path, PurePath
from typing import Container, NamedTuple

from .. import _compile, _installation

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc")
_CODE_SUFFIXES = (*SOURCE_SUFFIXES, ".h", ".hh", ".hpp", ".inc", ".inl")
_NOT_THE_PRODUCT = re.compile(r"\..*|tests?|stubs?|build|build_out|docs")
_OPERATOR_PARTS = ("op_host", "op_kernel")
_INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+\.\w+)[">]', re.MULTILINE)
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//.*|/\*[\s\S]*?\*/')


def code_of(file: Path) -> str:
    """Its text without comments."""
    return _COMMENT.sub(lambda found: found[1] or " ", file.read_text("utf-8", errors="replace"))


def files_under(folder: Path, keeping: Container[Path] = ()) -> list[Path]:
    """Leaves out tests, build trees and the like, except for the folders in `keeping`."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _NOT_THE_PRODUCT.fullmatch(name)
                            or Path(parent, name) in keeping)
        files += [Path(parent, name) for name in sorted(names) if name.endswith(_CODE_SUFFIXES)]
    return files


def our_include_folders() -> list[Path]:
    include = _installation.root() / "include"
    return [include / "vnpu-op-host", include / "vnpu-ascendc", include]


class Includes(NamedTuple):
    files: set[Path]  # All that a source may reach, under any macros.
    options: list[str]  # With which a compiler finds them.


class Repository:
    def __init__(self, operator: Path) -> None:
        self._operator = operator
        self.root = _root_above(operator)

    @functools.cached_property
    def files(self) -> list[Path]:
        return files_under(self.root, [self._operator, *self._operator.parents])

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for file in self.files:
            by_name.setdefault(file.name, []).append(file)
        return by_name

    def operator_named(self, name: str, near: Path) -> Path | None:
        ending = f"/{name}/op_host/"
        folders = {Path(path[:path.index(ending)], name)
                   for path in map(str, self.files) if ending in path}
        return min(folders, key=lambda folder: distance(near, folder)) if folders else None

    def includes_of(self, source: Path, ours: list[Path]) -> Includes:
        """Headers that are in `ours` are not looked for."""
        reached, pending = {source}, [source]
        forwards: dict[str, Path] = {}
        while pending:
            file = pending.pop()
            for opening, spelling in _INCLUDE.findall(code_of(file)):
                header: Path | None = Path(os.path.normpath(file.parent / spelling))
                if opening == "<" or not (file.parent / spelling).is_file():
                    if any((folder / spelling).is_file() for folder in ours):
                        continue
                    header = forwards.get(spelling) or self._match(spelling, file)
                    if header:
                        forwards[spelling] = header
                if header and header not in reached:
                    reached.add(header)
                    pending.append(header)
        return Includes(reached, _forwarding_options(forwards))

    def _match(self, spelling: str, includer: Path) -> Path | None:
        def steps(path: PurePath) -> list[str]:
            return [step for step in path.parts if step not in ("..", "op_kernel")]

        wanted = steps(PurePath(spelling))
        fitting = [file for file in self._by_name.get(wanted[-1], [])
                   if steps(file)[-len(wanted):] == wanted and file != includer]

        def is_anothers(file: Path) -> bool:
            """Whether it is in another operator, of which the spelling says nothing."""
            owners = [above.parent for above in file.parents if above.name in _OPERATOR_PARTS]
            return any(owner not in includer.parents
                       and owner.name not in ("common", "inc", *wanted) for owner in owners)

        fitting.sort(key=lambda file: (is_anothers(file), distance(includer, file)))
        return fitting[0] if fitting else None


def distance(start: Path, end: Path) -> tuple[int, bool, int, Path]:
    """Orders by how far up the way goes, and then puts shared folders before other operators."""
    steps = PurePath(os.path.relpath(end, start)).parts
    return steps.count(".."), "common" not in steps, len(steps), end


def _root_above(operator: Path) -> Path:
    """The last of a chain of CMake folders, which may skip two levels at a time."""
    root = operator
    for folder in operator.parents:
        if (root / ".git").exists() or len(root.parts) - len(folder.parts) > 3:
            break
        if (folder / "CMakeLists.txt").exists() or (folder / ".git").exists():
            root = folder
    return root


def _forwarding_options(forwards: dict[str, Path]) -> list[str]:
    """Each spelling gets a header that includes the real one, so that findings name that."""
    if not forwards:
        return []
    texts = {os.path.normpath(spelling): f'#include "{header}"\n'
             for spelling, header in sorted(forwards.items())}
    depth = max(PurePath(spelling).parts.count("..") for spelling in texts)
    listing = _compile.generated_file("forwards.json", json.dumps(texts))
    start = listing.parent.joinpath(*["_"] * (depth + 1))
    with _installation.locked(listing.parent):
        start.mkdir(parents=True, exist_ok=True)
        for spelling, text in texts.items():
            forward = Path(os.path.normpath(start / spelling))
            if not forward.exists():
                forward.parent.mkdir(parents=True, exist_ok=True)
                forward.write_text(text, encoding="utf-8")
    return ["-idirafter", str(start)]

"""Which files of a folder, and of its neighbours, make up one operator."""
from __future__ import annotations

import functools
import re
from pathlib import Path

from .._errors import UsageError
from . import _build_files
from ._repository import (SOURCE_SUFFIXES, Repository, code_of, distance, files_under,
                          our_include_folders)
from ._types import Chip

# How such symbols begin once they are demangled.
CLASS_TABLES = ("vtable for ", "typeinfo for ")


def folded(name: str) -> str:
    """So that the operator AddCustom matches the kernel add_custom."""
    return name.replace("_", "").lower()


class OperatorFolder:
    def __init__(self, path: Path, name: str | None, chip: Chip) -> None:
        self.path = path
        self.chip = chip
        self.repository = Repository(path)
        self._host_sources = _host_sources_of(path)
        defined = [found for source in self._host_sources
                   for found in re.findall(r"\bOP_ADD\s*\(\s*(\w+)", code_of(source))]
        self._shares_folder = len(set(defined)) > 1
        self.name = self._choose(name, sorted(set(defined)))

    def _choose(self, name: str | None, defined: list[str]) -> str:
        if not defined:
            raise UsageError(f"{self.path} has no operator: no host source there says OP_ADD")
        if name is None and len(defined) == 1:
            return defined[0]
        for each in defined:
            if folded(each) == folded(name or self.path.name):
                return each
        lack = "several operators" if name is None else f"no operator '{name}'"
        raise UsageError(f"{self.path} has {lack}; name one of {', '.join(defined)}")

    def host_sources(self) -> list[Path]:
        """Those that define the operator or register something for it, on this chip."""
        registers = re.compile(rf'\b(OP_ADD|\w*IMPL_OP\w*|REGISTER_\w+)\s*\(\s*"?{self.name}\b')
        sources = [source for source in self._host_sources + self._neighbours_sources
                   if (source in self._host_sources and not self._shares_folder)
                   or registers.search(code_of(source))]
        # Some operators keep their only tiling function among another chip's sources.
        tiles = re.compile(rf"\bIMPL_OP(_OPTILING)?\s*\(\s*{self.name}\s*\)|\bSetTiling\s*\(")
        suitable = [source for source in sources if self.suits_chip(source)]
        if any(tiles.search(code_of(source)) for source in suitable):
            return suitable
        return suitable + [source for source in sources if tiles.search(code_of(source))][:1]

    def sources_defining(self, symbol: str) -> list[Path]:
        """Those that seem to define a C++ function or table of this name, the likeliest first."""
        *scopes, name = re.sub(r"\[abi:\w+\]", "", symbol.split("(")[0]).split()[-1].split("::")
        if symbol.startswith(CLASS_TABLES):
            pattern = rf"\b{re.escape(name)}::~?\w+\s*\([^;]*\)[^;]*\{{"
        else:
            scope = rf"(\b{re.escape(scopes[-1])}::|(?<![:.\w]))" if scopes else r"\b"
            pattern = rf"{scope}{re.escape(name)}\s*(\([^;{{]*\)[\s\w]*(:[^;{{]*)?\{{|=[^=])"
        shared = [file for file in self.repository.files
                  if file.suffix in SOURCE_SUFFIXES and _is_host_code(file)
                  and "common" in file.relative_to(self.repository.root).parts]
        shared.sort(key=lambda file: distance(self.path, file))
        nearest = dict.fromkeys(self._host_sources + self._neighbours_sources + shared)
        return [source for source in nearest if re.search(pattern, code_of(source))]

    def kernel_source(self, listed: str, stem: str, entry: str) -> Path:
        """By the build file's word, or else by the file's name or its function's."""
        top = self.path / "op_kernel" if (self.path / "op_kernel").is_dir() else self.path
        if listed and (top / listed).is_file():
            return top / listed
        sources = [file for file in files_under(top) if file.suffix in SOURCE_SUFFIXES
                   and file not in self._host_sources]
        sources.sort(key=lambda file: (not self.suits_chip(file), len(file.parts)))
        for source in sources:
            if folded(source.stem) == folded(stem):
                return source
        for source in sources:
            if folded(entry) in map(folded, re.findall(r"\bvoid\s+(\w+)\s*\(", code_of(source))):
                return source
        raise UsageError(f"no source in {top} has the kernel of {self.name}")

    def suits_chip(self, source: Path) -> bool:
        path = str(source.relative_to(self.repository.root))
        marks = re.findall(r"arch\d\d|regbase", path)
        return not marks or any(mark in self.chip.marks for mark in marks)

    @functools.cached_property
    def _neighbours_sources(self) -> list[Path]:
        """Of the operators whose host headers it includes, or that its build files depend on."""
        folders = [self.path]
        for source in self._host_sources:
            for file in sorted(self.repository.includes_of(source, our_include_folders()).files):
                folders += [above.parent for above in file.parents if above.name == "op_host"]
        folders = list(dict.fromkeys(folders))
        for folder in folders:
            for name in _build_files.dependencies_of(folder):
                dependency = self.repository.operator_named(name, folder)
                if dependency and dependency not in folders:
                    folders.append(dependency)
        return [source for folder in folders[1:] for source in _host_sources_of(folder)]


def _host_sources_of(folder: Path) -> list[Path]:
    """A small project may keep host and kernel side by side, without op_host."""
    has_op_host = (folder / "op_host").is_dir()
    return [file for file in files_under(folder / "op_host" if has_op_host else folder)
            if file.suffix in SOURCE_SUFFIXES and _is_host_code(file.relative_to(folder))
            and (has_op_host or re.search(r"\b(gert::|OP_ADD)", code_of(file)))]


def _is_host_code(file: Path) -> bool:
    """The aclnn interface, graph passes and kernels are not."""
    return not file.name.startswith("aclnn_") and not {
        "op_api", "op_graph", "op_kernel", "framework"}.intersection(file.parts)

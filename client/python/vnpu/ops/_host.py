"""Builds an operator's host code, and runs it through client/op_host."""
from __future__ import annotations

import concurrent.futures
import contextlib
import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

from .. import _compile, _installation
from .._errors import CompileError, UsageError
from .._runtime import runtime
from ._call import Call, Tensor, blob, number
from ._definition import Operand
from ._folder import CLASS_TABLES, OperatorFolder
from ._repository import our_include_folders
from ._types import BY_NAME, UNDEFINED, type_name

# The vendor builds host code with g++ too.
_COMPILER = "g++"
_STEPS = {"describe": "its OpDef", "types": "InferDataType", "shapes": "InferShape",
          "tiling": "tiling"}


@dataclass(frozen=True)
class Tiling:
    """What the tiling function chose."""

    blocks: int
    key: int
    workspace: int  # In bytes, with the system's part.
    data: bytes = field(repr=False)
    capacity: int = field(repr=False)
    needs_atomic: bool = field(repr=False)


class Host:
    def __init__(self, folder: OperatorFolder, options: Sequence[str], deterministic: bool) -> None:
        self._folder = folder
        self._deterministic = deterministic
        common = ["-std=gnu++17", "-fPIC", "-w", *(f"-I{each}" for each in our_include_folders())]
        self._options = ["-include", str(_precompiled_prelude(common)), *options, *common]
        self._objects: dict[Path, Path] = {}
        self._link_options = ["-shared", "-Wl,-z,lazy"]
        self._library = self._link_with(folder.host_sources())

    def describe(self) -> Any:
        return self._ask("describe", b"")

    def infer_types(self, call: Call) -> list[str]:
        """One for each output tensor; empty where the host does not say."""
        return ["" if each == UNDEFINED else type_name(each)
                for each in self._ask("types", self._request(call))]

    def infer_shapes(self, call: Call) -> list[tuple[int, ...]]:
        """One for each output tensor, or none at all."""
        return [tuple(each) for each in self._ask("shapes", self._request(call))]

    def tile(self, call: Call) -> Tiling:
        reply = self._ask("tiling", self._request(call))
        reply["data"] = bytes.fromhex(reply["data"])
        return Tiling(**reply)

    def _request(self, call: Call) -> bytes:
        parts = [number(self._deterministic)]
        for side in call.definition.inputs, call.definition.outputs:
            parts.append(number(len(side)))
            for operand in side:
                parts.append(number(len(call.tensors[operand])))
                parts += [_encode(operand, tensor) for tensor in call.tensors[operand]]
        return b"".join([*parts, number(len(call.attributes)), *call.attributes])

    def _ask(self, question: str, request: bytes) -> Any:
        name = self._folder.name
        while True:
            done = subprocess.run(
                [_installation.root() / "lib/vnpu/op-host", self._library, name, question],
                input=request, capture_output=True, env=self._environment())
            log = done.stderr.decode(errors="replace")
            if done.returncode == 0 and done.stdout:
                sys.stderr.write(log)
                return json.loads(done.stdout)
            missing = re.search(r"undefined symbol: (\w+)", log)
            if not missing:
                break
            self._supply(missing[1])
        if done.returncode < 0:
            log += f"the host code died of {signal.Signals(-done.returncode).name}"
        raise UsageError(f"{name} failed in {_STEPS[question]}:\n"
                         f"{log.rstrip() or f'the host code exited with {done.returncode}'}")

    def _environment(self) -> dict[str, str]:
        """Without the settings for reports, which belong to this process."""
        kept = {name: value for name, value in os.environ.items()
                if name == "VNPU_CORES" or not name.startswith("VNPU_")}
        return {**kept, "VNPU_CHIP": self._folder.chip.name}

    def _supply(self, mangled: str) -> None:
        """Sources that register nothing are compiled only once something calls into them."""
        symbol = _tool("c++filt", mangled).strip()
        for source in self._folder.sources_defining(symbol):
            if source in self._objects:
                continue
            try:
                self._library = self._link_with([source])
            except CompileError:
                # Loading needs every vtable, even those of classes that only another chip uses.
                if self._folder.suits_chip(source) or not symbol.startswith(CLASS_TABLES):
                    raise
                self._link_options.append(f"-Wl,--defsym={mangled}=0")
                self._library = self._link_with([])
            return
        raise CompileError(f"the host code of {self._folder.name} needs {symbol}, which is neither "
                           "in vnpu nor in the operator's sources or those that it depends on")

    def _link_with(self, sources: Sequence[Path]) -> Path:
        def compile_one(source: Path) -> Path:
            includes = self._folder.repository.includes_of(source, our_include_folders())
            return _compiled(["-c", "-xc++", *self._options, *includes.options, str(source)], ".o")

        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            # Later ones go first, so that what they register gives way to the operator's own.
            self._objects = {**dict(zip(sources, pool.map(compile_one, sources))), **self._objects}
        objects = [*self._objects.values()]

        def link(library: Path) -> list[str]:
            _tool(_COMPILER, *self._link_options, *objects, "-o", library)
            return []  # An object's path stands for its contents.

        return _compile.cached([objects, self._link_options], [], ".so", link)


def _precompiled_prelude(options: Sequence[str]) -> Path:
    prelude = our_include_folders()[0] / "vnpu/op_host/prelude.h"
    header = _compiled(["-xc++-header", *options, str(prelude)], ".h.gch").with_suffix("")
    # The compiler takes the text where an operator's macros rule out the precompiled form.
    with contextlib.suppress(FileExistsError):
        header.symlink_to(prelude)
    return header


def _compiled(arguments: Sequence[str], suffix: str) -> Path:
    def build(output: Path) -> list[str]:
        rule = output.with_name("rule.d")
        _tool(_COMPILER, *arguments, "-MD", "-MT", "rule", "-MF", rule, "-o", output)
        return [*_compile.prerequisites(rule), str(shutil.which(_COMPILER))]

    return _compile.cached(_COMPILER, arguments, suffix, build)


def _tool(*command: str | Path) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace")
    if done.returncode != 0:
        raise CompileError(done.stderr.rstrip())
    return done.stdout


def _encode(operand: Operand, tensor: Tensor) -> bytes:
    values = b""
    if operand.read_by_host and tensor.array:
        buffer = ctypes.create_string_buffer(tensor.array.size)
        copy = runtime().copy if tensor.array.on_device else ctypes.memmove
        copy(ctypes.addressof(buffer), tensor.array.address, tensor.array.size)
        values = buffer.raw
    return b"".join([number(BY_NAME[tensor.dtype].number if tensor.dtype else UNDEFINED),
                     blob(tensor.format.encode()), blob(values), number(len(tensor.shape)),
                     *map(number, tensor.shape)])

"""Loads kernels and launches them."""
from __future__ import annotations

import ctypes
import functools
import operator
import os
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Mapping, Protocol, Sequence

from . import _compile
from ._arrays import Array, on_device
from ._findings import Finding
from ._parameters import Parameter, pointer_bytes
from ._runtime import library, require, runtime, users_call


class _CParameter(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("is_pointer", c_int), ("is_const", c_int),
                ("family", c_char_p), ("bytes", c_size_t)]


class _CKernel(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("parameters", POINTER(_CParameter)),
                ("parameter_count", c_size_t), ("code", c_void_p)]


class _CLaunchRequest(ctypes.Structure):
    _fields_ = [("code", c_void_p), ("blocks", ctypes.c_int64), ("tiling_key", ctypes.c_uint64),
                ("values", POINTER(c_void_p)), ("file", c_char_p), ("line", ctypes.c_uint32)]


class Launcher(Protocol):
    def __call__(self, *arguments: object, tiling_key: int = 0) -> list[Finding]:
        """Returns the launch's warnings. Raises KernelError if it has an error finding."""


class Kernel:
    """`kernel[blocks](arguments...)` launches it, and returns when it is done."""

    def __init__(self, name: str, parameters: Sequence[Parameter], code: int) -> None:
        self.name = name
        self._parameters = parameters
        self._code = code

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(str, self._parameters))})"

    def __getitem__(self, blocks: int) -> Launcher:
        if not 1 <= operator.index(blocks) < 1 << 31:
            raise ValueError(f"a launch cannot have {blocks} blocks")
        return functools.partial(self._launch, blocks)

    def _launch(self, blocks: int, *arguments: object, tiling_key: int = 0) -> list[Finding]:
        __tracebackhide__ = True
        if not 0 <= operator.index(tiling_key) < 1 << 64:
            raise ValueError(f"the tiling key {tiling_key} does not fit in uint64")
        if len(arguments) != len(self._parameters):
            raise TypeError(f"{self} takes {len(self._parameters)} arguments, not {len(arguments)}")
        converted = [self._convert(index, value) for index, value in enumerate(arguments)]
        arrays = {index: each for index, each in enumerate(converted) if isinstance(each, Array)}

        with on_device(list(arrays.values())) as places:
            addresses = dict(zip(arrays, places))
            values = [each if isinstance(each, bytes) else pointer_bytes(addresses[index])
                      for index, each in enumerate(converted)]
            findings = self._run(blocks, tiling_key, values)
            results = {index: _read(addresses[index], array.size)
                       for index, array in arrays.items() if not array.writable}
        # Only now, since a writable view may have brought the same bytes back.
        for index, result in results.items():
            if result != ctypes.string_at(arrays[index].address, len(result)):
                raise ValueError(self._about(index, "it is read-only, but was written"))
        return findings

    def _convert(self, index: int, value: object) -> Array | bytes:
        __tracebackhide__ = True
        try:
            return self._parameters[index].convert(value)
        except (TypeError, ValueError) as error:
            raise type(error)(self._about(index, str(error))) from None

    def _about(self, index: int, complaint: str) -> str:
        name = self._parameters[index].name
        return f"argument {repr(name) if name else index + 1} of {self}: {complaint}"

    def _run(self, blocks: int, tiling_key: int, values: Sequence[bytes]) -> list[Finding]:
        __tracebackhide__ = True
        buffers = [ctypes.create_string_buffer(value) for value in values]
        pointers = (c_void_p * len(buffers))(*map(ctypes.addressof, buffers))
        call = users_call()
        request = _CLaunchRequest(self._code, blocks, tiling_key, pointers, os.fsencode(call.file),
                                  call.line)
        return runtime().call(library().vnpu_launch, byref(request))


def _read(address: int, size: int) -> bytes:
    copy = ctypes.create_string_buffer(size)
    runtime().copy(ctypes.addressof(copy), address, size)
    return copy.raw


def kernels_in(path: Path) -> dict[str, Kernel]:
    """Loads a library that `vnpu cc` built."""
    kernels, count = POINTER(_CKernel)(), c_size_t()
    require(library().vnpu_load(os.fsencode(path), byref(kernels), byref(count)))
    found = {}
    for kernel in kernels[:count.value]:
        parameters = [Parameter(each.name.decode(), bool(each.is_pointer), bool(each.is_const),
                                each.family.decode(), each.bytes)
                      for each in kernel.parameters[:kernel.parameter_count]]
        found[kernel.name.decode()] = Kernel(kernel.name.decode(), parameters, kernel.code)
    return found


class Kernels:
    """What `load` gives. `kernels.add` is a kernel, and so is `kernels["add<half>"]`."""

    def __init__(self, sources: Sequence[Path], options: Sequence[str]) -> None:
        __tracebackhide__ = True
        self._sources = sources
        self._options = options
        self._kernels = kernels_in(_compile.shared_library(sources, options))

    def __repr__(self) -> str:
        return f"<kernels of {self._sources[0]}: {', '.join(map(repr, self._kernels.values()))}>"

    def __dir__(self) -> list[str]:
        return list(self._kernels)

    def __getattr__(self, name: str) -> Kernel:
        __tracebackhide__ = True
        if "_kernels" not in vars(self):  # As while it is being copied.
            raise AttributeError(name)
        if name not in self._kernels:
            raise AttributeError(
                f"{self._sources[0].name} has no kernel '{name}'; it has "
                f"{', '.join(self._kernels) or 'none that a plain name picks'}. Name a template's "
                f'instance, or a namespace, as in kernels["{name}<half>"]')
        return self._kernels[name]

    def __getitem__(self, name: str) -> Kernel:
        """The kernel that this C++ names at the end of the first source. It may have to compile."""
        __tracebackhide__ = True
        if not isinstance(name, str):
            raise TypeError('name a kernel first, as in kernels.add[8] or kernels["add<half>"][8]')
        if name not in self._kernels:
            first, *others = self._sources
            source = _compile.generated_file(first.name, _INSTANCE.format(source=first, name=name))
            kernel = kernels_in(_compile.shared_library([source, *others], self._options))[""]
            kernel.name = name
            self._kernels[name] = kernel
        return self._kernels[name]


_INSTANCE = """#include "{source}"
static const ::vnpu::ascendc::Startup vnpu_instance([] {{
  ::vnpu::ascendc::KernelRegistrar{{""}}({name});
}});
"""


def load(source: str | os.PathLike[str], *more_sources: str | os.PathLike[str],
         defines: Mapping[str, object] | None = None, options: Sequence[str] = ()) -> Kernels:
    """Compiles Ascend C, unless the cache has it, and gives its kernels.

    `defines` are macros, and `options` are further arguments of `vnpu cc`.
    """
    __tracebackhide__ = True
    if isinstance(options, str):
        raise TypeError(f"options is a list of arguments, such as {options.split()}")
    sources = [Path(os.path.abspath(each)) for each in (source, *more_sources)]
    for each in sources:
        each.open("rb").close()  # Python's own error names the cause best.
    chip = os.environ.get("VNPU_CHIP", "").strip()
    return Kernels(sources, [*([f"--npu-arch={chip}"] if chip else []),
                             *_compile.define_options(defines or {}), *map(os.fspath, options)])

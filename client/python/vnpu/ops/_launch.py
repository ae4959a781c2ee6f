"""Puts a call's tensors, workspace and tiling data in GM, and launches the kernel on them."""
from __future__ import annotations

import contextlib
import ctypes
import math
import struct
from typing import Sequence

from .._arrays import as_array, on_device
from .._errors import UsageError
from .._kernels import Kernel
from .._parameters import pointer_bytes
from .._runtime import runtime
from ._call import Call, Tensor
from ._definition import Operand
from ._host import Tiling

# A kernel reports an output's shape as its rank and up to eight sizes.
_SHAPE_WORDS = 9
_WIDE_SIZES = 1 << 31
_NO_SIZES = 0xffffffff


class Launch:
    def __init__(self, call: Call, row: int, tiling: Tiling) -> None:
        self._call = call
        self._row = row
        self._tiling = tiling
        self._afterwards = contextlib.ExitStack()
        self._addresses: dict[int, int] = {}  # By the tensor's id.

    def run(self, kernel: Kernel) -> None:
        __tracebackhide__ = True
        tiling = self._tiling
        unshaped = [each for each in self._call.definition.outputs if each.shaped_by_kernel]
        with self._afterwards:
            self._place_tensors()
            arguments = [*map(self._argument, self._call.tensors)]
            shapes = bytearray(8 * _SHAPE_WORDS * len(unshaped))
            if unshaped:
                arguments.append(self._place(shapes))
            # A kernel may read a larger struct than the host wrote, as it may on the device.
            arguments += [self._allocate(tiling.workspace),
                          self._place(bytearray(tiling.data.ljust(tiling.capacity, b"\0")))]
            if len(arguments) != len(kernel._parameters):
                raise UsageError(
                    f"the kernel {kernel} does not fit {self._call.definition}, whose inputs and "
                    f"outputs make {len(arguments)} arguments with workspace and tiling")
            kernel._run(tiling.blocks, tiling.key, [*map(pointer_bytes, arguments)])
        for operand, words in zip(unshaped, struct.iter_unpack(f"={_SHAPE_WORDS}Q", shapes)):
            for tensor in self._call.tensors[operand]:
                _cut(operand, tensor, words)

    def _place_tensors(self) -> None:
        tensors = {id(each): each for group in self._call.tensors.values() for each in group}
        copied = {}
        for key, tensor in tensors.items():
            assert tensor.array
            if tensor.fresh and not tensor.array.on_device:
                self._addresses[key] = self._allocate(tensor.array.size)
                self._afterwards.callback(runtime().copy, tensor.array.address,
                                          self._addresses[key], tensor.array.size)
            else:
                copied[key] = tensor.array
        places = self._afterwards.enter_context(on_device([*copied.values()]))
        self._addresses.update(zip(copied, places))
        for operand in self._call.definition.outputs:
            if operand.initial_values and self._tiling.needs_atomic:
                self._initialise(operand)

    def _initialise(self, operand: Operand) -> None:
        value = operand.initial_values[min(self._row, len(operand.initial_values) - 1)]
        for tensor in self._call.tensors[operand]:
            assert tensor.array
            size = tensor.array.size
            filling = ctypes.create_string_buffer(value * (size // len(value) + 1))
            runtime().copy(self._addresses[id(tensor)], ctypes.addressof(filling), size)

    def _argument(self, operand: Operand) -> int:
        tensors = self._call.tensors[operand]
        addresses = [self._addresses[id(tensor)] for tensor in tensors]
        if operand.presence != "dynamic":
            return addresses[0] if addresses else 0
        # As ListTensorDesc reads it.
        words = []
        for index, tensor in enumerate(tensors):
            words += [index << 32 | len(tensor.shape), *(tensor.shape or [_NO_SIZES])]
        words = [8 * (1 + len(words)), *words, *addresses]
        return self._place(bytearray(struct.pack(f"={len(words)}Q", *words)))

    def _allocate(self, size: int) -> int:
        address = runtime().allocate(size)
        self._afterwards.callback(runtime().free, address)
        return address

    def _place(self, data: bytearray) -> int:
        array = as_array(data)
        assert array
        return self._afterwards.enter_context(on_device([array]))[0]


def _cut(operand: Operand, tensor: Tensor, words: Sequence[int]) -> None:
    """To the shape that the kernel reported."""
    rank = words[0] % _WIDE_SIZES
    shape = [size if words[0] & _WIDE_SIZES else size & 0xffffffff for size in words[1:1 + rank]]
    if rank >= _SHAPE_WORDS or math.prod(shape) > math.prod(tensor.shape):
        raise UsageError(f"the kernel gives '{operand.name}' {rank} dimensions {shape}, which its "
                         f"tensor of {list(tensor.shape)} cannot hold")
    tensor.value = tensor.value.reshape(-1)[:math.prod(shape)].reshape(shape)

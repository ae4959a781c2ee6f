"""NumPy arrays, torch tensors and structs as bytes, and their copies in GM.

Neither library is imported here: whoever has an array has done so.
"""
from __future__ import annotations

import contextlib
import ctypes
import sys
from dataclasses import dataclass
from typing import Any, Iterator, Sequence

from ._runtime import runtime


@dataclass(frozen=True)
class Array:
    owner: object  # Keeps the bytes alive.
    address: int
    size: int  # In bytes.
    dtype: str  # As NumPy and PyTorch name it, such as "bfloat16". Empty for bytes and structs.
    shape: tuple[int, ...]
    writable: bool = True
    on_device: bool = False


def as_array(value: Any) -> Array | None:
    """None for what is no array, struct or bytes. ValueError for one that a kernel cannot take."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return _from_torch(value)
    if numpy is not None and isinstance(value, (numpy.ndarray, numpy.void)):
        return _from_numpy(numpy.asarray(value))
    if isinstance(value, (ctypes.Structure, ctypes.Union, ctypes.Array)):
        size = ctypes.sizeof(value)
        return Array(value, ctypes.addressof(value), size, "", (size,))
    if isinstance(value, bytearray):
        return as_array((ctypes.c_char * len(value)).from_buffer(value))
    if isinstance(value, bytes):
        return Array(value, ctypes.cast(ctypes.c_char_p(value), ctypes.c_void_p).value or 0,
                     len(value), "", (len(value),), writable=False)
    return None


def _from_torch(tensor: Any) -> Array:
    if tensor.device.type not in ("cpu", "npu"):
        raise ValueError(f"the tensor is on the device '{tensor.device}'")
    if tensor.is_conj() or tensor.is_neg():
        raise ValueError("the tensor is a lazy view of other values; pass tensor.clone()")
    if str(tensor.layout) != "torch.strided" or not tensor.is_contiguous():
        raise ValueError("the tensor is not contiguous; pass tensor.contiguous()")
    return Array(tensor, tensor.data_ptr(), tensor.numel() * tensor.element_size(),
                 str(tensor.dtype).removeprefix("torch."), tuple(tensor.shape),
                 on_device=tensor.device.type == "npu")


def _from_numpy(array: Any) -> Array:
    if array.dtype.hasobject or not array.dtype.isnative:
        raise ValueError(f"the device has no type like the array's '{array.dtype}'")
    if not array.flags.c_contiguous:
        raise ValueError("the array is not contiguous; pass numpy.ascontiguousarray(array)")
    return Array(array, array.ctypes.data, array.nbytes,
                 "" if array.dtype.names else array.dtype.name, array.shape, array.flags.writeable)


@contextlib.contextmanager
def on_device(arrays: Sequence[Array]) -> Iterator[list[int]]:
    """Gives each array's address in GM, and afterwards copies back those that are writable.

    Arrays that overlap share an allocation, so a kernel sees them overlap too.
    """
    device = runtime()
    addresses = [array.address for array in arrays]
    with contextlib.ExitStack() as afterwards:
        for group in _overlapping(arrays):
            start = arrays[group[0]].address
            size = max(arrays[index].address + arrays[index].size for index in group) - start
            allocation = device.allocate(size)
            afterwards.callback(device.free, allocation)
            device.copy(allocation, start, size)
            for index in group:
                array = arrays[index]
                addresses[index] = allocation + array.address - start
                if array.writable:
                    afterwards.callback(device.copy, array.address, addresses[index], array.size)
        yield addresses


def _overlapping(arrays: Sequence[Array]) -> list[list[int]]:
    """The indices of the host's arrays, in groups and by address."""
    groups: list[list[int]] = []
    end = 0
    for index, array in sorted(enumerate(arrays), key=lambda entry: entry[1].address):
        if array.on_device:
            continue
        if array.address >= end:
            groups.append([])
        groups[-1].append(index)
        end = max(end, array.address + array.size)
    return groups

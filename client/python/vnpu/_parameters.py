"""A kernel's parameters, and which Python values fit them."""
from __future__ import annotations

import ctypes
import operator
import struct
import sys
from dataclasses import dataclass
from typing import Any

from ._arrays import Array, as_array

_FLOAT_FORMATS = {2: "e", 4: "f", 8: "d"}


@dataclass(frozen=True)
class Parameter:
    """As vnpu_parameter in c_interface.h."""

    name: str
    is_pointer: bool
    is_const: bool
    family: str
    size: int

    @property
    def dtype(self) -> str:
        """Empty for what is no number."""
        return self.family if self.family in ("", "bool") else f"{self.family}{8 * self.size}"

    def __str__(self) -> str:
        value = self.dtype or (f"struct[{self.size} bytes]" if self.size else "void")
        return f"{value}{'*' if self.is_pointer else ''} {self.name}".rstrip()

    def convert(self, value: object) -> Array | bytes:
        """What a pointer is to point to, or else the parameter's own bytes."""
        if self.is_pointer:
            return pointer_bytes(0) if value is None else self._pointee(value)
        if self.family in ("int", "uint", "bool"):
            return self._integer(value)
        return self._real(value) if self.family else self._struct(value)

    def _pointee(self, value: object) -> Array:
        array = as_array(value)
        if array is None:
            raise _mismatch("an array, a tensor, a struct or None", value)
        # GM_ADDR is a pointer to bytes, and says nothing of what they hold.
        is_typed = self.family == "bool" or (self.family and self.size > 1)
        if is_typed and array.dtype not in ("", self.dtype):
            raise TypeError(f"it points to {self.dtype}, but the array holds {array.dtype}")
        is_record = not self.family and not array.dtype
        if is_record and 0 < array.size < self.size:
            raise TypeError(f"it points to a struct of {self.size} bytes, but was given "
                            f"{array.size}")
        return array

    def _integer(self, value: Any) -> bytes:
        try:
            is_numpy_bool = str(getattr(value, "dtype", "")) == "bool" and value.ndim == 0
            number = int(value) if is_numpy_bool else operator.index(value)
        except TypeError:
            raise _mismatch("an integer", value) from None
        bits = 1 if self.family == "bool" else 8 * self.size
        least = -(1 << (bits - 1)) if self.family == "int" else 0
        if not least <= number < least + (1 << bits):
            raise ValueError(f"{number} does not fit in {self.dtype}")
        return number.to_bytes(self.size, sys.byteorder, signed=number < 0)

    def _real(self, value: Any) -> bytes:
        if not hasattr(value, "__float__") or getattr(value, "ndim", 0) != 0:
            raise _mismatch("a number", value)
        if self.size not in _FLOAT_FORMATS:
            raise TypeError(f"Python cannot pass a {self.dtype}")
        try:
            if self.family == "bfloat":
                return _bfloat16(float(value))
            return struct.pack("=" + _FLOAT_FORMATS[self.size], float(value))
        except OverflowError:
            raise ValueError(f"{value} does not fit in {self.dtype}") from None

    def _struct(self, value: object) -> bytes:
        array = as_array(value)
        if array is None or array.on_device:
            raise _mismatch("a ctypes.Structure, a NumPy record or bytes", value)
        if array.size != self.size:
            raise TypeError(f"it is a struct of {self.size} bytes, but was given {array.size}")
        return ctypes.string_at(array.address, array.size)


def pointer_bytes(address: int) -> bytes:
    return struct.pack("P", address)


def _bfloat16(number: float) -> bytes:
    """Rounds a float32 to the nearest, and ties to even."""
    bits, = struct.unpack("=I", struct.pack("=f", number))
    return struct.pack("=H", (bits + 0x7fff + (bits >> 16 & 1)) >> 16 & 0xffff)


def _mismatch(wanted: str, value: object) -> TypeError:
    return TypeError(f"it takes {wanted}, not {type(value).__name__}")

"""Element types and chips, by each of their names."""
from __future__ import annotations

import os
from typing import NamedTuple

from .._errors import UsageError


class ElementType(NamedTuple):
    number: int  # Of ge::DataType.
    macro: str
    name: str  # As NumPy and PyTorch have it.
    in_kernel: str


TYPES = [
    ElementType(0, "DT_FLOAT", "float32", "float"),
    ElementType(1, "DT_FLOAT16", "float16", "half"),
    ElementType(2, "DT_INT8", "int8", "int8_t"),
    ElementType(3, "DT_INT32", "int32", "int32_t"),
    ElementType(4, "DT_UINT8", "uint8", "uint8_t"),
    ElementType(6, "DT_INT16", "int16", "int16_t"),
    ElementType(7, "DT_UINT16", "uint16", "uint16_t"),
    ElementType(8, "DT_UINT32", "uint32", "uint32_t"),
    ElementType(9, "DT_INT64", "int64", "int64_t"),
    ElementType(10, "DT_UINT64", "uint64", "uint64_t"),
    ElementType(11, "DT_DOUBLE", "float64", "double"),
    ElementType(12, "DT_BOOL", "bool", "bool"),
    ElementType(16, "DT_COMPLEX64", "complex64", "complex64"),
    ElementType(27, "DT_BF16", "bfloat16", "bfloat16_t"),
    ElementType(29, "DT_INT4", "int4", "int4b_t"),
    ElementType(30, "DT_UINT1", "uint1", "uint1b_t"),
    ElementType(33, "DT_COMPLEX32", "complex32", "complex32"),
    ElementType(34, "DT_HIFLOAT8", "hifloat8", "hifloat8_t"),
    ElementType(35, "DT_FLOAT8_E5M2", "float8_e5m2", "fp8_e5m2_t"),
    ElementType(36, "DT_FLOAT8_E4M3FN", "float8_e4m3fn", "fp8_e4m3fn_t"),
    ElementType(37, "DT_FLOAT8_E8M0", "float8_e8m0fnu", "fp8_e8m0_t"),
    ElementType(40, "DT_FLOAT4_E2M1", "float4_e2m1", "fp4x2_e2m1_t"),
    ElementType(41, "DT_FLOAT4_E1M2", "float4_e1m2", "fp4x2_e1m2_t"),
]
BY_NAME = {each.name: each for each in TYPES}
UNDEFINED = 28


def type_name(number: int) -> str:
    return next((each.name for each in TYPES if each.number == number), f"type {number}")


class Chip(NamedTuple):
    name: str
    socs: tuple[str, ...]  # As AddConfig and build files name it.
    marks: tuple[str, ...]  # In the paths of sources that are for it alone.


_CHIPS = [
    Chip("a2", ("ascend910b",), ("arch22", "arch32")),
    Chip("a3", ("ascend910_93",), ("arch22", "arch32")),
    Chip("950", ("ascend950", "ascend910_95"), ("arch35", "regbase")),
    Chip("310p", ("ascend310p",), ("arch20",)),
    Chip("310p-vec", ("ascend310p",), ("arch20",)),
    Chip("310b", ("ascend310b",), ("arch30",)),
    Chip("910", ("ascend910",), ("arch10",)),
    Chip("kirin-x90", ("kirinx90",), ("arch22",)),
    Chip("kirin-9030", ("kirin9030",), ("arch22",)),
]


def chosen_chip() -> Chip:
    name = os.environ.get("VNPU_CHIP", "").strip().lower() or "a2"
    for chip in _CHIPS:
        if chip.name == name:
            return chip
    raise UsageError(f"VNPU_CHIP is '{name}', and the chips are "
                     f"{', '.join(chip.name for chip in _CHIPS)}")

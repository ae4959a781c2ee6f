"""An operator's OpDef on one chip, from what client/op_host/describe.cc says."""
from __future__ import annotations

import struct
from dataclasses import dataclass
from itertools import starmap
from typing import Any, Mapping

from .._errors import UsageError
from ._types import Chip, type_name

# By ops::ScalarType.
_SCALAR_CODES = "QqIiHhBbfe"


@dataclass(frozen=True)
class Operand:
    """An input or output. Its lists of types and formats are columns of the OpDef's table."""

    name: str
    is_output: bool
    presence: str  # "required", "optional", or "dynamic" for a list of tensors.
    types: tuple[str, ...]
    formats: tuple[str, ...]
    any_type: bool  # Whether each goes with every row.
    any_format: bool
    type_of: str  # The inputs that it follows.
    format_of: str
    shape_of: str
    read_by_host: bool
    shaped_by_kernel: bool
    initial_values: tuple[bytes, ...]


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str  # Such as "list[int]".
    required: bool
    default: object


class Definition:
    def __init__(self, name: str, described: Mapping[str, Any], chip: Chip) -> None:
        config = next((described["chips"][soc] for soc in chip.socs if soc in described["chips"]),
                      None)
        if config is None:
            raise UsageError(
                f"{name} is not for {chip.socs[0]}, which is the chip '{chip.name}' of VNPU_CHIP; "
                f"its OpDef adds {', '.join(described['chips']) or 'no chip'}")
        if not described["has_tiling"]:
            raise UsageError(f"{name} has no tiling function: none of its sources calls SetTiling "
                             f"or IMPL_OP_OPTILING({name})")
        self.name = name
        self.inputs = _operands(described, config, "inputs")
        self.outputs = _operands(described, config, "outputs")
        self.attributes = [*map(_attribute, described["attributes"])]
        self.settings: dict[str, str] = config["settings"]
        self.launches_when_empty: bool = described["launches_when_empty"]
        self.tiling_fields: dict[str, list[tuple[str, str, int]]] = described["tiling_fields"]
        self.tiling_structs: dict[str, str] = described["tiling_structs"]

    def __str__(self) -> str:
        forms = {"required": "{}", "optional": "{}=None", "dynamic": "{}: list"}
        parameters = [forms[each.presence].format(each.name) for each in self.inputs]
        parameters += [each.name if each.required else f"{each.name}={_shown(each.default)}"
                       for each in self.attributes]
        results = ", ".join(each.name for each in self.outputs)
        return f"{self.name}({', '.join(parameters)}) -> {results or None}"


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else repr(value)


def _operands(described: Mapping[str, Any], config: Mapping[str, Any], side: str) -> list[Operand]:
    merged = {each["name"]: each for each in described["common"][side]}
    for each in config[side]:
        stated = {key: value for key, value in each.items() if value}
        merged[each["name"]] = {**merged.get(each["name"], each), **stated}
    read = described["value_inputs"] if side == "inputs" else []
    return [_operand(each, side == "outputs", index in read)
            for index, each in enumerate(merged.values())]


def _operand(described: Mapping[str, Any], is_output: bool, is_read: bool) -> Operand:
    fields = dict(described, is_output=is_output)
    fields.update(presence=described["presence"] or "required",
                  types=tuple(map(type_name, described["types"])),
                  formats=tuple(described["formats"]),
                  read_by_host=described["read_by_host"] or is_read,
                  initial_values=tuple(starmap(_packed, described["initial_values"])))
    return Operand(**fields)


def _packed(scalar_type: int, number: str) -> bytes:
    code = _SCALAR_CODES[scalar_type]
    if code in "fe":
        return struct.pack(f"={code}", float(number))
    bits = 8 * struct.calcsize(f"={code}")
    return struct.pack(f"={code.upper()}", int(number.split(".")[0]) % (1 << bits))


def _attribute(described: Mapping[str, Any]) -> Attribute:
    kind = described["type"]
    default: object
    if kind == "str":
        default = described["text"]
    elif kind == "list[list[int]]":
        default = described["lists"]
    else:
        numbers = [float(text) if "float" in kind else bool(int(text)) if "bool" in kind
                   else int(text) for text in described["numbers"]]
        default = numbers if kind.startswith("list") else numbers[0] if numbers else 0
    required = described["required"] and not described["has_default"]
    return Attribute(described["name"], kind, required, default)

"""Picks the row of an OpDef's table of types and formats that a call's tensors fit."""
from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from ._definition import Definition, Operand

# In the others, a tensor is stored under another shape than its own.
PLAIN_FORMATS = ("ND", "NC", "NCL", "NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN",
                 "DHWNC")


class Combination(NamedTuple):
    row: int
    types: dict[Operand, str]
    formats: dict[Operand, str]


def choose(definition: Definition, types: Mapping[Operand, str],
           formats: Mapping[Operand, str]) -> Combination:
    """Fills in what is not given. Of the rows that fit, takes the one with most in ND."""
    operands = definition.inputs + definition.outputs
    lengths = [len(each.types) for each in operands if not each.any_type]
    lengths += [len(each.formats) for each in operands if not each.any_format]
    rows = range(max([1, *lengths]))
    fitting = [found for row in rows if (found := _fit(operands, row, types, formats))]
    if not fitting:
        raise TypeError(_refusal(definition, rows, types, formats))
    return max(fitting, key=lambda found: sum(found.formats[each] == "ND" for each in types))


def _fit(operands: Sequence[Operand], row: int, types: Mapping[Operand, str],
         formats: Mapping[Operand, str]) -> Combination | None:
    found = Combination(row, {}, {})
    inputs = {each.name: each for each in operands if not each.is_output}
    for each in operands:
        own_types, own_formats = _types_at(each, row), _formats_at(each, row)
        if each.type_of:
            own_types = [found.types[inputs[each.type_of]]]
        if each.format_of:
            own_formats = [found.formats[inputs[each.format_of]]]
        if each in types:
            own_formats = [name for name in own_formats if name in PLAIN_FORMATS]
        if not own_types or not own_formats:
            return None
        found.types[each] = types.get(each, own_types[0])
        found.formats[each] = formats.get(each, "ND" if "ND" in own_formats else own_formats[0])
        # ND stands for any plain format.
        if found.types[each] not in own_types or not {found.formats[each], "ND"} & {*own_formats}:
            return None
    return found


def _types_at(operand: Operand, row: int) -> Sequence[str]:
    return _at(operand.types, operand.any_type, row)


def _formats_at(operand: Operand, row: int) -> Sequence[str]:
    return _at(operand.formats or ("ND",), operand.any_format, row)


def _at(column: Sequence[str], any_row: bool, row: int) -> Sequence[str]:
    return column if any_row or len(column) == 1 else column[row:row + 1]


def _refusal(definition: Definition, rows: range, types: Mapping[Operand, str],
             formats: Mapping[Operand, str]) -> str:
    def shown(operand: Operand, names: Sequence[str], places: Sequence[str]) -> str:
        place = "" if "ND" in places else f" in {'|'.join(places)}"
        return f"{operand.name}: {'|'.join(names) or f'as {operand.type_of}'}{place}"

    given = ", ".join(shown(each, [name], [formats.get(each, "ND")])
                      for each, name in types.items())
    listed = dict.fromkeys(
        ", ".join(shown(each, _types_at(each, row), _formats_at(each, row)) for each in types)
        for row in rows)
    return "\n  ".join([f"{definition.name} does not take {given}. Its OpDef lists:", *listed])

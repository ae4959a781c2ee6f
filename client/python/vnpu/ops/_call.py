"""A call's arguments, checked against the OpDef."""
from __future__ import annotations

import operator
import struct
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from .._arrays import Array, as_array
from ._definition import Attribute, Definition, Operand
from ._types import BY_NAME

_MOST_DIMENSIONS = 25  # Of gert::Shape.


@dataclass
class Tensor:
    """An output has no array until its type and shape are inferred."""

    dtype: str = ""
    shape: tuple[int, ...] = ()
    format: str = "ND"
    value: Any = None
    array: Array | None = None
    fresh: bool = False  # Whether it was made for this call, and so was never written.


class Call:
    def __init__(self, definition: Definition, positional: Sequence[object],
                 named: Mapping[str, object]) -> None:
        self.definition = definition
        given = self._by_name(positional, named)
        self.tensors: dict[Operand, list[Tensor]] = {}
        for each in definition.inputs:
            self.tensors[each] = self._given_tensors(each, given.get(each.name))
        for each in definition.outputs:
            self.tensors[each] = self._output_tensors(each, given)
        self.attributes = [self._attribute(each, given) for each in definition.attributes]

    def outputs(self) -> list[Tensor]:
        return [tensor for each in self.definition.outputs for tensor in self.tensors[each]]

    def input_named(self, name: str) -> list[Tensor] | None:
        return next((self.tensors[each] for each in self.definition.inputs if each.name == name),
                    None)

    def types(self) -> dict[Operand, str]:
        return {each: tensors[0].dtype for each, tensors in self.tensors.items()
                if tensors and tensors[0].dtype}

    def _by_name(self, positional: Sequence[object],
                 named: Mapping[str, object]) -> dict[str, object]:
        definition = self.definition
        names = [each.name for each in definition.inputs]
        names += [each.name for each in definition.attributes]
        if len(positional) > len(names):
            raise TypeError(f"{definition} takes {len(names)} arguments, not {len(positional)}")
        given = dict(zip(names, positional))
        for name in named:
            if name in given:
                raise TypeError(f"{definition} is given '{name}' twice")
            if name not in names + [each.name for each in definition.outputs]:
                raise TypeError(f"{definition} has no input, attribute or output '{name}'")
        return {**given, **named}

    def _given_tensors(self, operand: Operand, value: object) -> list[Tensor]:
        if value is None:
            if operand.presence == "required":
                raise TypeError(f"{self.definition} needs '{operand.name}'")
            return []
        if operand.presence != "dynamic":
            return [self._tensor(operand, value)]
        if not isinstance(value, (list, tuple)):
            raise TypeError(self._about(operand.name, "it takes a list of arrays or tensors"))
        tensors = [self._tensor(operand, each) for each in value]
        types = sorted({tensor.dtype for tensor in tensors})
        if len(types) > 1:
            raise TypeError(self._about(operand.name, f"its list mixes {' and '.join(types)}"))
        return tensors

    def _tensor(self, operand: Operand, value: object) -> Tensor:
        try:
            array = as_array(value)
        except ValueError as error:
            raise ValueError(self._about(operand.name, str(error))) from None
        if array is None or not array.dtype:
            raise TypeError(self._about(
                operand.name, f"it takes an array or a tensor, not {type(value).__name__}"))
        if array.dtype not in BY_NAME:
            raise TypeError(self._about(operand.name, f"no operator takes {array.dtype}"))
        if len(array.shape) > _MOST_DIMENSIONS:
            raise ValueError(self._about(operand.name, f"it has {len(array.shape)} dimensions"))
        return Tensor(array.dtype, array.shape, value=value, array=array)

    def _output_tensors(self, operand: Operand, given: Mapping[str, object]) -> list[Tensor]:
        # An output with an input's name is that input, changed in place.
        tensors = self.input_named(operand.name)
        if tensors is None and operand.name in given:
            tensors = self._given_tensors(operand, given[operand.name])
        if tensors is not None:
            if any(tensor.array and not tensor.array.writable for tensor in tensors):
                raise ValueError(self._about(operand.name, "it is an output, but is read-only"))
            return tensors
        if operand.presence != "dynamic":
            return [Tensor()]
        for each in self.definition.inputs:
            if each.presence == "dynamic":
                return [Tensor() for _ in self.tensors[each]]
        raise TypeError(self._about(operand.name, "pass a list of tensors for it to fill"))

    def _attribute(self, attribute: Attribute, given: Mapping[str, object]) -> bytes:
        if attribute.required and attribute.name not in given:
            raise TypeError(f"{self.definition} needs '{attribute.name}'")
        value = given.get(attribute.name, attribute.default)
        try:
            return number(attribute.type.count("[")) + _encode(attribute.type, value)
        except (TypeError, OverflowError, struct.error):
            complaint = f"it takes {attribute.type}, which cannot hold {value!r}"
            raise TypeError(self._about(attribute.name, complaint)) from None

    def _about(self, name: str, complaint: str) -> str:
        return f"argument '{name}' of {self.definition}: {complaint}"


def number(value: int) -> bytes:
    """This and `blob` are the parts of client/op_host/request.h."""
    return struct.pack("=q", value)


def blob(value: bytes) -> bytes:
    return number(len(value)) + value


def _encode(kind: str, value: Any) -> bytes:
    if not kind.startswith("list["):
        return blob(_scalar(kind, value))
    element = kind[len("list["):-1]
    if element.startswith("list["):
        return number(len(value)) + b"".join(_encode(element, each) for each in value)
    return number(len(value)) + blob(b"".join(_scalar(element, each) for each in value))


def _scalar(kind: str, value: Any) -> bytes:
    if kind == "str":
        return str.encode(value)
    if kind == "bool":
        if value not in (False, True):
            raise TypeError
        return struct.pack("=?", value)
    return struct.pack("=f", value) if kind == "float" else number(operator.index(value))

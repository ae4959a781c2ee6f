"""load_op, and the steps of a call: inference, tiling, compilation and the launch."""
from __future__ import annotations

import importlib
import math
import os
import sys
from pathlib import Path
from typing import Any, Mapping, Sequence

from .. import _compile
from .._arrays import as_array
from .._errors import UsageError
from ._call import Call, Tensor
from ._combinations import PLAIN_FORMATS, Combination, choose
from ._definition import Definition
from ._folder import OperatorFolder
from ._host import Host, Tiling
from ._kernel import KernelBuilder
from ._launch import Launch
from ._types import chosen_chip


def load_op(folder: str | os.PathLike[str], name: str | None = None, *,
            defines: Mapping[str, object] | None = None, options: Sequence[str] = (),
            formats: Mapping[str, str] | None = None, deterministic: bool = False) -> Operator:
    """Compiles the host code of the operator in `folder`, unless the cache has it.

    `name` picks one of several. `defines` are macros for host and kernel, and `options` are further
    arguments of `vnpu cc`, of which the host gets each -I and -D. `formats` gives tensors a format
    such as "NCHW", by name, and `deterministic` is what the tiling function is told.
    """
    __tracebackhide__ = True
    if isinstance(options, str):
        raise TypeError(f"options is a list of arguments, such as {options.split()}")
    path = Path(os.path.abspath(folder))
    os.listdir(path)  # Python's own error names the cause best.
    return Operator(OperatorFolder(path, name, chosen_chip()),
                    [*_compile.define_options(defines or {}), *map(os.fspath, options)],
                    formats or {}, deterministic)


class Operator:
    """Takes its inputs and then its attributes, by position or by name, and outputs by name."""

    def __init__(self, folder: OperatorFolder, options: Sequence[str], formats: Mapping[str, str],
                 deterministic: bool) -> None:
        __tracebackhide__ = True
        self._host = Host(folder, _host_options(options), deterministic)
        self._definition = Definition(folder.name, self._host.describe(), folder.chip)
        self._kernels = KernelBuilder(folder, self._definition, options)
        operands = self._definition.inputs + self._definition.outputs
        for name in formats:
            if name not in (each.name for each in operands):
                raise TypeError(f"{self} has no input or output '{name}' to give a format to")
            if formats[name] not in PLAIN_FORMATS:
                raise ValueError(f"the format of '{name}' is {formats[name]!r}, which is none of "
                                 f"{', '.join(PLAIN_FORMATS)}")
        self._formats = {each: formats[each.name] for each in operands if each.name in formats}

    def __repr__(self) -> str:
        return str(self._definition)

    def __call__(self, /, *arguments: object, **named: object) -> Any:
        """Returns the output, or a tuple of them. Raises KernelError on an error finding."""
        __tracebackhide__ = True
        call = Call(self._definition, arguments, named)
        combination = self._infer(call)
        _make_outputs(call)
        outputs = call.outputs()
        if (not outputs or any(math.prod(each.shape) for each in outputs)
                or self._definition.launches_when_empty):
            tiling = self._host.tile(call)
            if tiling.blocks == 0:
                raise UsageError(f"the tiling function of {self._definition.name} chose 0 blocks")
            Launch(call, combination.row, tiling).run(self._kernels.kernel(combination, tiling.key))
        return _results(call)

    def tiling(self, /, *arguments: object, **named: object) -> Tiling:
        """What a call with these arguments would be launched with."""
        __tracebackhide__ = True
        call = Call(self._definition, arguments, named)
        self._infer(call)
        return self._host.tile(call)

    def _infer(self, call: Call) -> Combination:
        """Gives every tensor its format, and each output that was not passed a type and a shape."""
        __tracebackhide__ = True
        combination = self._combine(call)
        if all(tensor.array for tensor in call.outputs()):
            return combination
        for tensor, dtype in zip(call.outputs(), self._host.infer_types(call)):
            tensor.dtype = tensor.dtype or dtype
        combination = self._combine(call)
        for operand in self._definition.outputs:
            for tensor in call.tensors[operand]:
                tensor.dtype = combination.types[operand]
        self._infer_shapes(call)
        return combination

    def _combine(self, call: Call) -> Combination:
        __tracebackhide__ = True
        combination = choose(self._definition, call.types(), self._formats)
        for operand, tensors in call.tensors.items():
            for tensor in tensors:
                tensor.format = combination.formats[operand]
        return combination

    def _infer_shapes(self, call: Call) -> None:
        __tracebackhide__ = True
        definition = self._definition
        inferred = iter(self._host.infer_shapes(call))
        for operand in definition.outputs:
            followed = iter(call.input_named(operand.shape_of) or ())
            for tensor in call.tensors[operand]:
                model = next(followed, None)
                shape = next(inferred, model.shape if model else None)
                if tensor.array:
                    continue
                if shape is None or any(size < 0 for size in shape):
                    cause = f"infers {list(shape)}" if shape else "infers no shape"
                    raise TypeError(f"{definition.name} {cause} for '{operand.name}'; pass a "
                                    f"tensor for it to fill, as {operand.name}=...")
                tensor.shape = shape


def _host_options(options: Sequence[str]) -> list[str]:
    words = iter(options)
    return [word + next(words, "") if len(word) == 2 else word
            for word in words if word.startswith(("-I", "-D"))]


def _make_outputs(call: Call) -> None:
    """They are of the first input's library, and on its device."""
    model = next((tensor.value for tensors in call.tensors.values() for tensor in tensors
                  if tensor.array), None)
    for tensor in call.outputs():
        if not tensor.array:
            tensor.value = _empty(tensor, model)
            tensor.array, tensor.fresh = as_array(tensor.value), True


def _empty(tensor: Tensor, model: Any) -> Any:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(model, torch.Tensor):
        if not hasattr(torch, tensor.dtype):
            raise TypeError(f"PyTorch has no tensors of {tensor.dtype}, which an output needs")
        return torch.empty(tensor.shape, dtype=getattr(torch, tensor.dtype), device=model.device)
    return importlib.import_module("numpy").empty(tensor.shape, tensor.dtype)


def _results(call: Call) -> Any:
    results: list[Any] = []
    for operand in call.definition.outputs:
        values = [tensor.value for tensor in call.tensors[operand]]
        results.append(values if operand.presence == "dynamic" else (values or [None])[0])
    return results[0] if len(results) == 1 else tuple(results)

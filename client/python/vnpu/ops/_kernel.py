"""Compiles an operator's kernel for one combination of types and one tiling key."""
from __future__ import annotations

import re
from pathlib import Path
from typing import Sequence

from .. import _compile, _installation
from .._errors import UsageError
from .._kernels import Kernel, kernels_in
from . import _build_files
from ._combinations import Combination
from ._definition import Definition
from ._folder import OperatorFolder, folded
from ._repository import our_include_folders
from ._tiling_header import tiling_header
from ._types import BY_NAME, TYPES

_ENTRY = re.compile(r"\b__global__\b[^;{]*?\bvoid\b[^;{(]*?(\w+)\s*\([^;{]*\{")
_TEMPLATE_HEAD = re.compile(r"\btemplate\s*<([^;{}]*)>[^;{}<>]*$")

_INSTANCE = """#include "{decoder}"
#include "{source}"
static const ::vnpu::ascendc::Startup vnpu_instance([] {{
  ::vnpu::ascendc::KernelRegistrar{{""}}({instance});
}});
"""


class KernelBuilder:
    def __init__(self, folder: OperatorFolder, definition: Definition,
                 options: Sequence[str]) -> None:
        self._definition = definition
        repository = folder.repository
        listed = _build_files.kernel_settings(folder.path, repository.root, folder.name,
                                              folder.chip)
        self._entry = definition.settings.get("opInterface.value", folder.name)
        self._source = folder.kernel_source(
            listed.source, definition.settings.get("opFile.value", folder.name), self._entry)
        self._options = [
            f"--npu-arch={folder.chip.name}", "-DHAVE_WORKSPACE", "-DHAVE_TILING",
            *listed.options, *options,
            *repository.includes_of(self._source, our_include_folders()[1:]).options]
        self._kernels: dict[tuple[str, ...], Kernel] = {}

    def kernel(self, combination: Combination, key: int) -> Kernel:
        options = (*self._options, *_type_macros(combination), f"-DTILING_KEY_VAR={key}UL")
        if options not in self._kernels:
            self._kernels[options] = self._build(options, key)
        return self._kernels[options]

    def _build(self, options: Sequence[str], key: int) -> Kernel:
        instance = self._instance(options)
        source = _compile.generated_file(self._source.name, _INSTANCE.format(
            decoder=our_include_folders()[0] / "vnpu/op_host/template_instance.h",
            source=self._source, instance=instance))
        header = _compile.generated_file("tiling.h", tiling_header(self._definition, key))
        library = _compile.shared_library([source], [*options, f"--tiling-header={header}"])
        kernel = kernels_in(library)[""]
        kernel.name = instance.partition("<")[0]
        return kernel

    def _instance(self, options: Sequence[str]) -> str:
        """The C++ that names the kernel. Macros often decide whether it is a template."""
        def find(output: Path) -> list[str]:
            rule = output.with_name("rule.d")
            code = _compile.cc("-E", "-P", *options, "-MD", "-MT", "rule", "-MF", rule, "-xasc",
                               self._source)
            output.write_text(self._instance_in(code))
            return [*_compile.prerequisites(rule), str(_installation.command())]

        return _compile.cached([self._source, self._entry], options, ".txt", find).read_text()

    def _instance_in(self, code: str) -> str:
        entries = [*_ENTRY.finditer(code)]
        named = [each for each in entries if folded(each[1]) == folded(self._entry)]
        if not named and len(entries) != 1:
            raise UsageError(
                f"{self._source} has no kernel for {self._definition.name}; it has "
                f"{', '.join(each[1] for each in entries) or 'no __global__ function'}")
        entry = (named or entries)[0]
        statement = max(code.rfind(end, 0, entry.start()) for end in ";}") + 1
        head = _TEMPLATE_HEAD.search(code[statement:entry.start()])
        if not head:
            return entry[1]
        if "vnpu_tiling_parameters" not in code:
            raise UsageError(f"the kernel {entry[1]} is a template, but {self._source} includes no "
                             "ASCENDC_TPL_ARGS_DECL that says how a tiling key gives its arguments")
        arguments = [_template_argument(index, parameter)
                     for index, parameter in enumerate(head[1].split(","))]
        return f"{entry[1]}<{', '.join(arguments)}>"


def _template_argument(index: int, parameter: str) -> str:
    value = f"VnpuKeyLayout::Argument<TILING_KEY_VAR, {index}>()"
    kind = re.sub(r"\w+\s*(=.*)?$", "", parameter.strip(), count=1).strip()
    if kind in ("typename", "class"):
        return f"::vnpu::op_host::TypeNumbered<{value}>::Type"
    return f"static_cast<{kind}>({value})"


def _type_macros(combination: Combination) -> list[str]:
    # Else, in an #if, the names that kernel_operator.h lacks would be 0, which is DT_FLOAT.
    macros = [f"-D{each.macro}={each.number}" for each in TYPES]
    names = set()
    for operand, dtype in combination.types.items():
        name = operand.name.upper()
        name += "_REF" if name in names else ""
        names.add(name)
        if dtype in BY_NAME:
            macros += [f"-DDTYPE_{name}={BY_NAME[dtype].in_kernel}",
                       f"-DORIG_DTYPE_{name}={BY_NAME[dtype].macro}",
                       f"-DFORMAT_{name}=FORMAT_{combination.formats[operand]}"]
    return macros

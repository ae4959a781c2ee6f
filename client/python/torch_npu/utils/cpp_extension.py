"""Builds C++ extensions with setuptools."""
from __future__ import annotations

import os
from typing import Any, Sequence

from torch.utils.cpp_extension import CppExtension

import torch_npu

PYTORCH_NPU_INSTALL_PATH = os.path.dirname(torch_npu.__file__)


def NpuExtension(name: str, sources: Sequence[str], *arguments: Any, **options: Any) -> Any:
    """A CppExtension that also finds the headers and libraries of torch_npu and acl."""
    ours = {"include_dirs": [os.path.join(PYTORCH_NPU_INSTALL_PATH, "include"),
                             os.path.join(os.environ["ASCEND_HOME_PATH"], "include")],
            "library_dirs": [os.path.join(PYTORCH_NPU_INSTALL_PATH, "lib")],
            "libraries": ["torch_npu", "ascendcl"]}
    for option, values in ours.items():
        options[option] = [*options.get(option, []), *values]
    return CppExtension(name, sources, *arguments, **options)

"""Stands in for the vendor's torch_npu: the virtual NPU becomes PyTorch's device `npu`."""
from __future__ import annotations

from typing import Any, Callable, NoReturn

import torch

from . import _library, npu

__version__ = f"{torch.__version__.partition('+')[0]}+vnpu"

_NCHW, _ND = 0, 2  # The formats that store a tensor as PyTorch does.


def get_npu_format(tensor: torch.Tensor) -> int:
    return _ND


def npu_format_cast(tensor: torch.Tensor, acl_format: int) -> torch.Tensor:
    if acl_format not in (_NCHW, _ND):
        raise NotImplementedError(
            f"torch_npu.npu_format_cast: vnpu has only the format ND, and not {acl_format}")
    return tensor


npu_format_cast_ = npu_format_cast


def __getattr__(name: str) -> Callable[..., NoReturn]:
    if not name.startswith(("npu_", "_npu_")):
        raise AttributeError(f"vnpu does not implement torch_npu.{name}")

    # It fails only when called, so that a module which imports it can still offer the rest.
    def vendors_operator(*arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError(
            f"torch_npu.{name} is one of the vendor's own operators, which vnpu does not have")
    return vendors_operator


_folder = _library.build()
torch.utils.rename_privateuse1_backend("npu")
_library.load(_folder)
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)

# Build files look beside this file for include/ and lib/, but each PyTorch needs its own.
__file__ = str(_folder / "__init__.py")
__path__.insert(0, str(_folder))

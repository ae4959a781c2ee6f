"""torch.npu. As in acl, every index means the one virtual device."""
from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import types
from typing import Any, Iterator, NoReturn

import torch

from vnpu import _runtime

from ._streams import Event, Stream, current_stream, default_stream, set_stream, stream, synchronize

__all__ = ["Event", "Stream", "config", "current_device", "current_stream", "default_stream",
           "device", "device_count", "empty_cache", "get_device_name", "get_device_properties",
           "get_rng_state", "init", "is_available", "is_bf16_supported", "is_initialized",
           "manual_seed", "manual_seed_all", "set_compile_mode", "set_device", "set_option",
           "set_rng_state", "set_stream", "stream", "synchronize"]

_CUBE_CORES, _VECTOR_CORES = 102, 201  # Of aclrtDevAttr.

# Takes any setting. They tune the vendor's own operators.
config = types.SimpleNamespace(allow_internal_format=False)


@dataclasses.dataclass(frozen=True)
class _Properties:
    name: str
    cube_core_num: int
    vector_core_num: int


def is_available() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def init() -> None:
    _runtime.runtime()


def is_initialized() -> bool:
    return _runtime.open_runtime() is not None


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: torch.device | str | int | None) -> None:
    if isinstance(device, (torch.device, str)) and torch.device(device).type != "npu":
        raise ValueError(f"expected an npu device, not {device}")


@contextlib.contextmanager
def device(device: torch.device | str | int | None) -> Iterator[None]:
    set_device(device)
    yield


def get_device_name(device: object = None) -> str:
    query = _runtime.library().aclrtGetSocName
    query.restype = ctypes.c_char_p
    return str(query().decode())


def get_device_properties(device: object = None) -> _Properties:
    return _Properties(get_device_name(), _attribute(_CUBE_CORES), _attribute(_VECTOR_CORES))


def _attribute(number: int) -> int:
    value = ctypes.c_int64()
    _runtime.library().aclrtGetDeviceInfo(0, number, ctypes.byref(value))
    return value.value


def empty_cache() -> None:
    """There is no cache: a tensor's memory is freed with it."""


def set_compile_mode(jit_compile: bool = False) -> None:
    """Concerns the vendor's own operators alone."""


def set_option(option: dict[str, Any]) -> None:
    """Concerns the vendor's own operators alone."""


# Random numbers are drawn on the CPU, from its generator.
def manual_seed(seed: int) -> None:
    torch.default_generator.manual_seed(int(seed))


manual_seed_all = manual_seed


def get_rng_state(device: object = None) -> torch.Tensor:
    return torch.get_rng_state()


def set_rng_state(new_state: torch.Tensor, device: object = None) -> None:
    torch.set_rng_state(new_state)


# PyTorch calls these two.
_lazy_init = init


def _is_in_bad_fork() -> bool:
    return False


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"vnpu does not implement torch.npu.{name}")

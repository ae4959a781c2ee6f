"""Builds libtorch_npu.so for the PyTorch in use, which has no stable C++ ABI, and loads it."""
from __future__ import annotations

import atexit
import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

import vnpu
from vnpu import _installation, _runtime

_PACKAGE = Path(__file__).parent
_TORCH = Path(torch.__file__).parent
_LIBRARY = "lib/libtorch_npu.so"

# The other paths by which extensions reach each header.
_ALIASES = {
    "acl/acl.h": [f"third_party/acl/inc/acl/{name}.h" for name in ("acl", "acl_base", "acl_rt")],
    "torch_npu/csrc/framework/OpCommand.h": [
        "torch_npu/csrc/aten/NPUNativeFunctions.h",
        "torch_npu/csrc/framework/interface/EnvVariables.h",
        "torch_npu/csrc/framework/utils/CalcuOpUtil.h",
        "torch_npu/csrc/framework/utils/OpAdapter.h",
        "torch_npu/csrc/framework/utils/OpPreparation.h"],
}


def build() -> Path:
    """Returns a folder of the cache that has include/ and lib/."""
    if torch.__version__ < (2, 6):
        raise ImportError(f"vnpu's torch_npu needs PyTorch 2.6 or later, not {torch.__version__}")
    folder = _installation.cache_folder() / "torch_npu" / _key()
    package = folder / "torch_npu"
    with _installation.locked(folder):
        if not package.exists():
            print(f"vnpu: building torch_npu for PyTorch {torch.__version__}, this once",
                  file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=folder) as work:
                unfinished = Path(work, package.name)
                _write_headers(unfinished / "include")
                _compile(unfinished / _LIBRARY)
                unfinished.rename(package)
    return package


def load(package: Path) -> None:
    """Registers the device. Extensions then find the library by its name, wherever they look."""
    _runtime.library()
    set_opener = ctypes.CDLL(str(package / _LIBRARY)).VnpuSetRuntimeOpener
    set_opener(_open_runtime)
    atexit.register(set_opener, None)


def _key() -> str:
    digest = hashlib.sha256(repr([torch.__version__, torch.version.git_version, _TORCH]).encode())
    for path in sorted([Path(__file__), *_PACKAGE.rglob("*.cc"), *_PACKAGE.rglob("*.h")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:32]


def _write_headers(folder: Path) -> None:
    sources = _PACKAGE / "include"
    for header in sources.rglob("*.h"):
        _write(folder / header.relative_to(sources), header.read_text())
    for name, aliases in _ALIASES.items():
        for alias in aliases:
            _write(folder / alias, f"#include <{name}>\n")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _compile(library: Path) -> None:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    if shutil.which(compiler[0]) is None:
        raise vnpu.CompileError(f"torch_npu needs a C++ compiler, and there is no {compiler[0]}; "
                                "CXX can name another")
    library.parent.mkdir()
    folders = [_PACKAGE, _PACKAGE / "include", _TORCH / "include",
               Path(sys.prefix, "include"),  # Where conda keeps PyTorch's.
               _installation.root() / "include/vnpu-ascendc", _installation.root() / "include"]
    # One unit, since nearly all of the time goes into PyTorch's headers.
    unit = "".join(f'#include "csrc/{path.name}"\n' for path in sorted(_PACKAGE.glob("csrc/*.cc")))
    done = subprocess.run(
        [*compiler, "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden",
         f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
         *(f"-I{folder}" for folder in folders), "-xc++", "-", "-xnone", "-o", str(library),
         f"-Wl,-soname,{library.name}", f"-L{_TORCH / 'lib'}", f"-L{Path(sys.prefix, 'lib')}",
         # Many extensions link this library alone, and get PyTorch's through it.
         "-Wl,--no-as-needed", "-ltorch", "-ltorch_cpu", "-lc10", "-ltorch_python",
         str(_installation.runtime_library())],
        input=unit, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise vnpu.CompileError(
            f"cannot build torch_npu for PyTorch {torch.__version__}:\n{done.stderr}")


def _runtime_handle() -> int | None:
    try:
        return _runtime.runtime().handle.value
    except vnpu.Error as error:
        print(f"vnpu: {error}", file=sys.stderr)  # No exception gets from here to C++.
        return None


_open_runtime = ctypes.CFUNCTYPE(ctypes.c_void_p)(_runtime_handle)

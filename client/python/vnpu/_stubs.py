"""Keeps `vnpu.v1`, which users generate from the protocol, importable beside this package."""
from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class StubFinder:
    """Unlike pkgutil.extend_path, it also sees what joins sys.path after `import vnpu`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "vnpu.v1":
            return None
        return PathFinder.find_spec(name, [os.path.join(folder, "vnpu") for folder in sys.path])

import os
import sys
from pathlib import Path

import pytest

from harness import BUILD

# Kernels are compiled once for all test files, and not into the developer's own cache.
os.environ["VNPU_CACHE"] = str(BUILD / "tests/python/cache")


@pytest.fixture
def command(vnpu):
    """The built command, under a name that leaves `vnpu` to the package."""
    return vnpu


@pytest.fixture
def python(command, tmp_path):
    """python(args...) starts this Python in tmp_path, beneath a `vnpu exec` of its own."""
    def start(*args, env=None, **options):
        env = {"PYTHONPATH": str(Path(__file__).parent), **(env or {})}
        return command.start("exec", sys.executable, *args, cwd=tmp_path, env=env, **options)
    return start

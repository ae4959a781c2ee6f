"""Fixtures for tests that drive the built programs. VNPU_BUILD names another build folder."""
import os
import shutil
import sys

import pytest

from harness import BUILD, Vnpu

# Makes `from vnpu.v1 import npu_pb2` work, with stubs that the build generates from proto/.
sys.path.insert(0, str(BUILD / "python"))

# The developer's own settings must not reach the programs under test.
for name in [name for name in os.environ if name.startswith("VNPU_") and name != "VNPU_BUILD"]:
    del os.environ[name]


@pytest.fixture
def vnpu():
    """The built command. Whatever it starts is killed when the test ends."""
    with Vnpu() as command:
        yield command


@pytest.fixture
def server(vnpu):
    """A server of this test's own, on a free loopback port."""
    return vnpu.serve()


@pytest.fixture
def npu(server):
    """A generated stub for `server`."""
    from vnpu.v1 import npu_pb2_grpc
    with server.channel() as channel:
        yield npu_pb2_grpc.NpuStub(channel)


@pytest.fixture
def script(tmp_path):
    """script(text) saves a .npu file and returns its path."""
    def save(text, name="test.npu"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path
    return save


@pytest.fixture
def grpcurl():
    return shutil.which("grpcurl") or pytest.skip("grpcurl is not on PATH, and Debian has none")

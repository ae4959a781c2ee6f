"""This client on a server of instruction level 1: a real server behind a proxy that says so."""
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness import ROOT
from stubs import pb

HANDOFF = ROOT / "examples/scripts/handoff.npu"


class FirstLevel(grpc.GenericRpcHandler):
    def __init__(self, channel):
        self._channel = channel
        self.methods = set()

    def service(self, details):
        name = details.method.rsplit("/")[-1]
        self.methods.add(name)

        def forward(requests, context):
            try:
                for response in self._channel.stream_stream(details.method)(requests):
                    yield self._age(response) if name == "GetServerInfo" else response
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())
        return grpc.stream_stream_rpc_method_handler(forward)

    @staticmethod
    def _age(response):
        info = pb.ServerInfo.FromString(response)
        info.instruction_level = info.max_allocations = 0
        return info.SerializeToString()


@pytest.fixture
def old(server):
    with server.channel() as channel:
        handler = FirstLevel(channel)
        proxy = grpc.server(ThreadPoolExecutor(16), [handler])
        handler.address = f"127.0.0.1:{proxy.add_insecure_port('127.0.0.1:0')}"
        proxy.start()
        yield handler
        proxy.stop(None)


def test_what_needs_nothing_new_still_runs(vnpu, old):
    results = vnpu.ranks(2, "run", HANDOFF, "--json", "--server", old.address, "--check", "uninit",
                         "--allow", "overlap")
    assert [result.findings for result in results] == [[], []]
    assert "Execute" in old.methods and "Attend" not in old.methods


def test_a_new_check_is_refused(vnpu, old):
    result = vnpu("run", HANDOFF, "--server", old.address, env={"VNPU_CHECK": "strict"})
    assert result.returncode == 3 and "too old for the check 'strict'" in result.stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_new_instruction_blames_the_server_on_every_rank(vnpu, server, old, script, ranks):
    path = script("ub a half[256]\nub b half[256]\nlaunch 1\ncore 0:\nTranspose b a\n")
    for result in vnpu.ranks(ranks, "run", path, "--server", old.address):
        assert (result.returncode, result.stdout) == (3, "")
        assert f"the server is too old for the instruction at {path}:5" in result.stderr
    assert vnpu("run", path, "--server", server.address).returncode == 0

"""Two hosts, each a network namespace, joined by a link that can be cut."""
import shutil
import subprocess

import pytest

from harness import until
from relay import RELAY, await_attached, relay_rank

TOKEN = {"VNPU_TOKEN": "secret"}


class Host:
    """Its namespaces last as long as one process, so nothing is left behind."""

    def __init__(self, vnpu, name, address):
        self.address = address
        self.process = vnpu.spawn("unshare", "--net", "--uts", "sh", "-c",
                                  f"hostname {name} && echo ready && exec cat",
                                  stdin=subprocess.PIPE)
        if not self.process.stdout.readline():
            pytest.skip("no privilege for network namespaces: " + self.process.stderr.read())
        self.options = {"prefix": ["nsenter", "--target", str(self.process.pid), "--net", "--uts"],
                        "env": TOKEN}

    def __call__(self, command):
        return subprocess.check_output(self.options["prefix"] + command.split(), text=True)


class Network:
    """The server and ranks 0 and 2 are on `near`, and rank 1 is on `far`."""

    def __init__(self, vnpu, script):
        self.near, self.far = Host(vnpu, "near", "192.0.2.1"), Host(vnpu, "far", "192.0.2.2")
        self.near(f"ip link add wire type veth peer name wire netns {self.far.process.pid}")
        for host in self.near, self.far:
            host(f"ip address add {host.address}/24 dev wire")
            host("ip link set wire up")
            host("ip link set lo up")
        self.server = vnpu.serve(listen=f"{self.near.address}:0", **self.near.options)
        self._vnpu, self._script = vnpu, script

    def start_rank(self, rank, lease):
        host = self.far if rank == 1 else self.near
        return relay_rank(self._vnpu, self._script, self.server.address, rank, lease,
                          **host.options)

    def start_relay(self, *leases):
        ranks = [self.start_rank(rank, lease) for rank, lease in enumerate(leases)]
        await_attached(self._vnpu, self.server.address, **self.near.options)
        return ranks

    def cut(self):
        """Frames go to a card that does not exist, so neither side is told anything."""
        for host, peer in (self.near, self.far), (self.far, self.near):
            host(f"ip neighbour replace {peer.address} dev wire lladdr 02:00:00:00:00:01")

    def heal(self):
        for host, peer in (self.near, self.far), (self.far, self.near):
            host(f"ip neighbour delete {peer.address} dev wire")

    def is_connected(self):
        return any(host(f"ss --tcp --no-header state established dst {peer.address}")
                   for host, peer in ((self.near, self.far), (self.far, self.near)))


@pytest.fixture
def network(vnpu, script):
    for program in "unshare", "nsenter", "ip", "ss":
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")
    return Network(vnpu, script(RELAY))


def assert_far_is_lost(result):
    finding, = result.findings
    assert finding["kind"] == "peer-lost" and "aiv1 on far" in finding["message"]


def assert_server_is_lost(network, result):
    assert (result.returncode, result.stdout) == (3, "")
    assert f"{network.server.address} was lost" in result.stderr


def test_a_partition_that_heals(network):
    ranks = network.start_relay("100s", "100s")
    network.cut()
    ranks.append(network.start_rank(2, "100s"))
    until(lambda: not network.is_connected())
    network.heal()
    assert [rank.finish().findings for rank in ranks] == [[]] * 3


def test_a_partition_that_does_not_heal(network):
    near, far = network.start_relay("100s", "2s")
    network.cut()
    assert_far_is_lost(near.finish())
    assert_server_is_lost(network, far.finish())


def test_a_killed_client(network):
    near, far = network.start_relay("100s", "2s")
    far.kill()
    assert_far_is_lost(near.finish())


def test_a_killed_server(network):
    ranks = network.start_relay("2s", "2s")
    network.server.process.kill()
    for rank in ranks:
        assert_server_is_lost(network, rank.finish())

"""A server that runs short of memory, descriptors or readers costs only the client at fault."""
import http.client
import os
import socket
from pathlib import Path

import grpc
import pytest

from harness import PATIENCE, ROOT, until
from stubs import Code, Npu, process_status, refused

HANDOFF = ROOT / "examples/scripts/handoff.npu"
MEGABYTE = 1 << 20
# Every other byte is written, so the checker can merge no two ranges.
SCATTER = """gm x int8[{size}]
launch 1
core 0:
for i in 0:{size}/2 {{ SetValue x[2*i] 1 uncached }}
"""


def under(limit):
    return ["sh", "-c", f'ulimit {limit} && exec "$@"', "-"]


def metrics_address(server):
    return server.process.stdout.readline().removeprefix("metrics on ").strip()


def scrape(address):
    connection = http.client.HTTPConnection(address, timeout=PATIENCE)
    connection.request("GET", "/metrics")
    lines = connection.getresponse().read().decode().splitlines()
    connection.close()
    return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}


@pytest.mark.parametrize("size, kinds", [(8 * MEGABYTE, ["limit-reached"]), (MEGABYTE // 8, [])])
def test_the_checker_stays_within_the_memory_budget(vnpu, script, size, kinds):
    server = vnpu.serve("--max-memory", "64MiB", "--metrics-listen", "127.0.0.1:0")
    before = process_status(server, "VmRSS")
    result = vnpu("run", script(SCATTER.format(size=size)), "--json", "--server", server.address)
    assert result.kinds == kinds
    assert all("--max-memory" in finding["message"] for finding in result.findings)
    assert process_status(server, "VmHWM") - before < 128 << 10
    assert vnpu("run", HANDOFF, "--server", server.address).returncode == 0
    address = metrics_address(server)
    until(lambda: scrape(address)["vnpu_memory_bytes"] < MEGABYTE)


def test_gm_and_recordings_share_the_budget(vnpu, connect):
    api = connect(vnpu.serve("--max-memory", "8MiB"))
    api.Allocate(size=4 * MEGABYTE)
    refused(Code.RESOURCE_EXHAUSTED, lambda: api.Allocate(size=4 * MEGABYTE), "--max-memory")
    api.CreateDevice(device="d", spec={"record": True})
    gm = api.Allocate(device="d", size=2 * MEGABYTE).id
    api.WriteMemory(device="d", allocation=gm, data=bytes(2 * MEGABYTE))
    refused(Code.RESOURCE_EXHAUSTED, lambda: api.Export(device="d"), "--max-memory")


def test_too_many_allocations_are_refused_before_the_first(vnpu, script):
    server = vnpu.serve("--metrics-listen", "127.0.0.1:0")
    path = script("".join(f"gm g{i} int32[8]\n" for i in range(70_000))
                  + "launch 1\ncore 0:\nSyncAll\n")
    for where in [], ["--server", server.address]:
        result = vnpu("run", path, *where)
        assert result.returncode == 3
        assert result.stderr.startswith(f"{path}:65537: ") and "--max-allocations" in result.stderr
    assert scrape(metrics_address(server))["vnpu_calls_total"] == 1


def test_the_server_accepts_again_once_descriptors_are_free(vnpu):
    server = vnpu.serve(prefix=under("-n 64"))
    host, port = server.address.split(":")
    crowd = [socket.create_connection((host, int(port))) for _ in range(80)]
    until(lambda: len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) == 64)
    for connection in crowd:
        connection.close()
    assert vnpu("run", HANDOFF, "--server", server.address,
                "--connect-timeout", PATIENCE).returncode == 0


def test_the_server_goes_on_while_nobody_reads_its_log(vnpu):
    process = vnpu.start("serve", "--listen", "127.0.0.1:0")
    address = process.stdout.readline().split()[-1]
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        for _ in range(1000):  # A line each, which is more than a pipe holds.
            Npu(channel).EndLaunch()
        assert b"launch 1 ended" in os.read(process.stderr.fileno(), MEGABYTE)
        Npu(channel).EndLaunch()
    process.terminate()
    result = process.finish()
    assert result.returncode == 0 and "the log was not being read" in result.stderr


def test_metrics_are_served_beside_idle_connections(vnpu):
    address = metrics_address(vnpu.serve("--metrics-listen", "127.0.0.1:0"))
    host, port = address.split(":")
    idle = [socket.create_connection((host, int(port))) for _ in range(200)]
    assert scrape(address)["vnpu_devices"] == 1
    # They were not got rid of first.
    idle[0].sendall(b"GET /other HTTP/1.1\r\n\r\n")
    assert idle[0].recv(100).startswith(b"HTTP/1.1 404")
    for connection in idle:
        connection.close()

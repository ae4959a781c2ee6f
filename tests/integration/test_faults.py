"""Leases, expiry, and processes that die or start late. test_partitions.py cuts the network."""
import signal
import socket

from google.protobuf.duration_pb2 import Duration

from harness import ROOT, until
from relay import RELAY, await_attached, relay_rank
from stubs import Code, FOR_EVER, LONG, SOON, Stream, kinds, refused

SECOND = Duration(seconds=1)


def outlast(api, seconds):
    """Returns once the server's own clock has gone on for this long."""
    refused(Code.DEADLINE_EXCEEDED,
            lambda: api.WaitFlag(event="V_S", timeout=Duration(nanos=int(seconds % 1 * 1e9),
                                                               seconds=int(seconds))))


def test_a_dead_peer_is_named_with_its_host(api):
    api.launch()
    wait = api.start.IBWait(client=api.attach(0), block_idx=1, timeout=LONG)
    api.await_parked(1, "d")
    client = api.attach(1, lease=SOON, host="alpha")
    refused(Code.ABORTED, wait.result, "peer-lost", "aiv1 on alpha")
    finding, = api.AwaitReport(device="d").findings
    assert finding.kind == "peer-lost" and "aiv1 on alpha" in finding.message
    assert [site.core for site in finding.sites] == ["aiv0"]
    refused(Code.ABORTED, lambda: api.Renew(holder=client), "peer-lost")


def test_a_slow_peer_is_a_timeout(api):
    api.launch(blocks=3, timeout=SECOND)
    api.attach(1, host="alpha")
    refused(Code.ABORTED, lambda: api.IBWait(client=api.attach(0), timeout=LONG), "timeout")
    finding, = api.AwaitReport(device="d").findings
    assert finding.kind == "timeout"
    assert "aiv1 on alpha is connected" in finding.message
    assert "aiv2 never arrived" in finding.message


def test_a_lost_client_frees_its_core_in_an_open_launch(api):
    api.attach(0, "default", lease=SOON)
    until(lambda: api.start.SetFlag(event="V_S").exception() is None)
    api.WaitFlag(event="V_S")
    assert kinds(api.EndLaunch()) == ["peer-lost"]


def test_calls_keep_a_lease(api):
    api.launch(blocks=3)
    parked = api.start.IBWait(client=api.attach(0, lease=SECOND), timeout=LONG)
    stream = Stream(api, api.attach(1, lease=SECOND))
    stream.ask()
    renewed = api.attach(2, lease=SECOND)

    member = api.JoinRun(device="r", lease=SECOND).member
    api.StartLaunch(device="r", spec={"blocks": 2, "roster": {"all_cores": True}})
    of_rank = api.start.IBWait(client=api.Attach(member=member).client, timeout=LONG)
    for _ in range(15):
        api.Renew(holder=renewed)
        outlast(api, 0.1)
    assert not parked.done() and not of_rank.done()

    of_rank.cancel()
    stream.call.cancel()
    api.Finish(client=renewed)
    refused(Code.ABORTED, parked.result, "peer-lost", "aiv1")
    until(lambda: "r" not in api.devices())


def test_only_idle_devices_expire(vnpu, connect):
    api = connect(vnpu.serve("--idle-expiry", "1s"))
    api.launch("awaited")
    report = api.start.AwaitReport(device="awaited")
    api.launch("streaming")
    stream = Stream(api, api.attach(0, "streaming"))
    stream.ask()
    api.CreateDevice(device="idle")
    member = api.JoinRun(device="forsaken", lease=FOR_EVER).member
    until(lambda: api.start.GetState(device="idle").exception() and "forsaken" not in api.devices())
    assert api.devices() == ["awaited", "default", "streaming"]
    refused(Code.NOT_FOUND, lambda: api.Renew(holder=member))
    report.cancel()
    stream.close()
    until(lambda: api.devices() == ["default"])


def test_a_client_waits_for_a_server_that_is_starting(vnpu):
    with socket.create_server(("127.0.0.1", 0)) as stand_in:
        address = f"127.0.0.1:{stand_in.getsockname()[1]}"
        client = vnpu.start("run", ROOT / "examples/scripts/handoff.npu", "--json",
                            "--server", address, "--connect-timeout", "100s")
        stand_in.accept()[0].close()
    vnpu.serve(listen=address)
    assert client.finish().findings == []


def start_relay(vnpu, server, script, lease):
    path = script(RELAY)
    ranks = [relay_rank(vnpu, path, server.address, rank, lease) for rank in range(2)]
    await_attached(vnpu, server.address)
    return ranks, lambda: relay_rank(vnpu, path, server.address, 2, lease)


def test_a_killed_rank_is_lost(vnpu, server, api, script):
    (survivor, victim), start_last = start_relay(vnpu, server, script, "2s")
    victim.kill()
    result = survivor.finish()
    finding, = result.findings
    assert finding["kind"] == "peer-lost"
    assert f"aiv1 on {socket.gethostname()} (pid {victim.pid})" in finding["message"]
    assert start_last().finish().findings == result.findings
    assert api.devices() == ["default"]


def test_a_rank_without_a_lease_may_sit_in_a_debugger(vnpu, server, api, script):
    ranks, start_last = start_relay(vnpu, server, script, "0")
    ranks[1].send_signal(signal.SIGSTOP)
    outlast(api, 3.5)  # By now the server has closed its connection.
    ranks[1].send_signal(signal.SIGCONT)
    assert [rank.finish().findings for rank in ranks + [start_last()]] == [[]] * 3


def test_a_restarted_server_is_not_taken_for_the_old_one(vnpu, server, api, script, connect):
    ranks, _ = start_relay(vnpu, server, script, "100s")
    old = [("vnpu-incarnation", api.GetServerInfo().incarnation)]
    client = api.attach(0, "default")
    server.process.kill()
    server.process.wait()
    restarted = vnpu.serve(listen=server.address, env={"VNPU_TOKEN": "new"})
    for rank in ranks:
        result = rank.finish()
        assert (result.returncode, result.stdout) == (3, "") and "restarted" in result.stderr

    token = [("authorization", "Bearer new")]
    api = connect(restarted, metadata=token)
    until(lambda: api.start.GetServerInfo().exception() is None)
    refused(Code.DATA_LOSS, connect(restarted, metadata=token + old).GetState, "restarted")
    api.attach(0, "default")
    refused(Code.NOT_FOUND, lambda: api.SetFlag(client=client, event="V_S"), "restarted")

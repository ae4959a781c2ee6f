"""The server's limits, and clients that would overrun it."""
import time

import pytest

from harness import PATIENCE, until
from stubs import (Code, LONG, NOW, Stream, flag, kinds, pack, packed_flag, pb, process_status,
                   refused)

FLAG = {"event": "MTE2_V"}
IB_WAIT = {"ib_wait": {}}
FULL = Code.RESOURCE_EXHAUSTED


def many_sites(api, count):
    Stream(api, api.attach(count % 8, "default")).ask(sites=[{"line": i} for i in range(count)])


# A flag, its value, a call that just fits, and one that then does not.
LIMITS = [
    ("--max-devices", 1, lambda api: api.CreateDevice(), lambda api: api.JoinRun()),
    ("--max-device-gm", 100, lambda api: api.Allocate(size=100), lambda api: api.Allocate(size=1)),
    ("--max-total-gm", 100, lambda api: api.Allocate(size=100),
     lambda api: api.Allocate(device=api.CreateDevice().name, size=1)),
    ("--max-allocations", 1, lambda api: api.Allocate(), lambda api: api.Allocate()),
    ("--max-blocks", 8, lambda api: api.launch("a", 8), lambda api: api.launch("b", 9)),
    ("--max-cores", 8, lambda api: api.CreateDevice(spec={"cores": 8}),
     lambda api: api.CreateDevice(spec={"cores": 9})),
    ("--max-queue-depth", 4, lambda api: api.launch("a", queue_depth=4),
     lambda api: api.launch("b", queue_depth=5)),
    ("--max-ranks", 2, lambda api: api.JoinRun(ranks=2), lambda api: api.JoinRun(ranks=3)),
    ("--max-sites", 10, lambda api: many_sites(api, 8), lambda api: many_sites(api, 11)),
    ("--max-message-size", 100_000,
     lambda api: api.WriteMemory(allocation=api.Allocate(size=200_000).id, data=bytes(99_000)),
     lambda api: api.WriteMemory(allocation=1, data=bytes(100_000))),
    ("--max-message-size", 100_000,
     lambda api: api.ReadMemory(allocation=api.Allocate(size=200_000).id, size=100_000),
     lambda api: api.ReadMemory(allocation=1, size=100_001)),
    ("--max-message-size", 100_000,
     lambda api: Stream(api, api.attach(0, "default")).ask(),
     lambda api: Stream(api, api.attach(1, "default")).ask(packed=bytes(100_002))),
]


@pytest.mark.parametrize("option, value, fits, too_much", LIMITS, ids=[row[0] for row in LIMITS])
def test_a_limit_is_named(vnpu, connect, option, value, fits, too_much):
    api = connect(vnpu.serve(option, value))
    fits(api)
    refused(FULL, lambda: too_much(api), option, str(value))
    api.SetFlag(**FLAG, core=7)


@pytest.mark.parametrize("stride, found", [(2, ["limit-reached"]), (1, [])])
def test_the_checker_keeps_only_so_many_ranges(vnpu, connect, stride, found):
    api = connect(vnpu.serve("--max-checked-ranges", 1000))
    pieces = 60_000
    gm = api.Allocate(size=4 * pieces).id
    copies = [{"copy": {"destination": {"allocation": gm, "offset": offset, "stride": stride},
                        "source": {"memory": "UB", "stride": 1}, "bytes": 1, "pieces": pieces}}
              for offset in (0, 2 * pieces)]
    Stream(api, api.attach(0, "default")).ask(*copies, finish=True)
    report = api.AwaitReport(launch=1) if found else api.EndLaunch()
    assert kinds(report) == found and report.stopped == bool(found)
    assert all("--max-checked-ranges" in finding.message for finding in report.findings)


def test_what_is_given_back_can_be_used_again(vnpu, connect):
    api = connect(vnpu.serve("--max-devices", 1, "--max-total-gm", 100))
    for _ in range(3):
        api.Allocate(device=api.CreateDevice(device="d").name, size=100)
        api.DeleteDevice(device="d")


def test_a_replay_counts_against_the_servers_gm(vnpu, connect):
    api = connect(vnpu.serve("--max-total-gm", 200))
    api.CreateDevice(device="d", spec={"record": True})
    api.Allocate(device="d", size=100)
    other = api.Allocate(size=1).id
    refused(FULL, lambda: api.Export(device="d", format="HTML"), "--max-total-gm")
    api.Free(allocation=other)
    api.Export(device="d", format="HTML")
    api.Allocate(size=100)


def test_all_recordings_share_a_limit(vnpu, connect):
    api = connect(vnpu.serve("--max-total-recording-size", 100_000))

    def record(name):
        api.CreateDevice(device=name, spec={"record": True})
        gm = api.Allocate(device=name, size=60_000).id
        api.WriteMemory(device=name, allocation=gm, data=bytes(60_000))
        api.Export(device=name)
    record("a")
    refused(FULL, lambda: record("b"), "--max-total-recording-size")
    api.DeleteDevice(device="a")
    record("c")


@pytest.mark.parametrize("token, code", [("wrong", Code.UNAUTHENTICATED), ("secret", FULL)])
def test_a_request_is_refused_before_it_is_parsed(vnpu, token, code):
    server = vnpu.serve("--max-message-size", "1MiB", env={"VNPU_TOKEN": "secret"})
    # Messages in a row read as one, here with four million roles.
    roles = pb.StartLaunchRequest(spec={"roster": {"clients": [{}] * 1000}}).SerializeToString()
    before = process_status(server, "VmHWM")
    with server.channel() as channel:
        call = channel.unary_unary("/vnpu.v1.Npu/StartLaunch")
        metadata = [("authorization", "Bearer " + token)]
        refused(code, lambda: call(roles * 4000, metadata=metadata, timeout=PATIENCE))
    assert process_status(server, "VmHWM") - before < 96 << 10


def test_a_full_device_admits_the_calls_that_empty_it(vnpu, connect):
    api = connect(vnpu.serve("--max-parked-calls", 2))
    waits = [api.start.WaitFlag(**FLAG, core=core, timeout=LONG) for core in range(2)]
    api.await_parked(2)
    for call in lambda: api.WaitFlag(**FLAG, core=2), api.AwaitReport:
        refused(FULL, call, "--max-parked-calls")
    api.SetFlag(**FLAG, core=0)
    waits[0].result()
    waits[0] = api.start.WaitFlag(**FLAG, timeout=LONG)
    api.await_parked(2)
    assert kinds(api.EndLaunch()) == []
    for wait in waits:
        refused(Code.ABORTED, wait.result)


def test_findings_past_the_limit_are_counted(vnpu, connect):
    api = connect(vnpu.serve("--max-findings", 3))
    for core in range(5):
        api.SetFlag(**FLAG, core=core, site={"file": "k.cc", "line": core + 1})
    report = api.EndLaunch()
    assert (len(report.findings), report.omitted_findings) == (3, 2)


def test_anonymous_sets_cannot_pile_up(api):
    api.StartLaunch(spec={"queue_depth": 4})
    wait = api.start.WaitFlag(event="V_MTE2", timeout=LONG)
    api.await_parked(1)
    for _ in range(3):
        api.SetFlag(event="MTE2_S")
    refused(FULL, lambda: api.SetFlag(event="MTE2_S"), "queue_depth")
    wait.cancel()


class Flood:
    """Sends `request` for as long as the server takes it, up to `most` times."""

    def __init__(self, api, request, most):
        self.sent = 0
        self._most = most
        self.call = api.stub.Execute(self._requests(request))

    def _requests(self, request):
        while self.sent < self._most:
            self.sent += 1
            yield request

    def is_held(self):
        """Nothing announces this state, so it takes a while without progress for it."""
        before = -1
        while before != self.sent:
            before = self.sent
            time.sleep(0.5)
        return self.sent < self._most and not self.call.done()


def test_a_flood_is_held_back_and_then_taken(server, api):
    api.launch()
    client = api.attach(0)
    Stream(api, client).ask(IB_WAIT)
    burst = pack(*[packed_flag(0), packed_flag(1)] * 8000)
    before = process_status(server, "VmRSS")
    flood = Flood(api, pb.ExecuteRequest(client=client, packed=burst), most=4000)
    assert flood.is_held()
    assert process_status(server, "VmRSS") - before < 64 << 10
    held_at = flood.sent
    api.IBSet(client=api.attach(1))
    until(lambda: flood.sent > held_at)
    flood.call.cancel()


def test_new_streams_are_held_back_too(api):
    api.launch()
    client = api.attach(0)
    Stream(api, client).ask(IB_WAIT)
    burst = pack(*[packed_flag(0), packed_flag(1)] * 10_000)
    Stream(api, client).ask(packed=burst)
    replaced = Stream(api, client)
    replaced.ask()
    for _ in range(5):
        newer = Stream(api, client)
        newer.send(packed=burst, acknowledge=True)
        refused(Code.UNAVAILABLE, replaced.receive, "newer stream")
        replaced = newer
    api.IBSet(client=api.attach(1))
    newer.receive()
    newer.ask(flag("set_flag"), wait="CALL")
    assert api.GetState(device="d").summary.instructions == 2 * 20_000 + 3


def test_a_held_client_may_poll_without_end(api):
    api.launch()
    stream = Stream(api, api.attach(0))
    stream.send(IB_WAIT)
    for _ in range(1000):
        assert "timed out" in stream.ask(flag("set_flag"), wait="CALL", timeout=NOW).message


def test_a_client_that_never_reads_is_held_back(server, api, connect):
    api.launch()
    client = api.attach(0)
    # A scalar read of UB that asks for 64 KiB beside its value.
    read = pack([7, 0, 1 << 16, 0, 0, 0, 0, 0, 0, 0, 2 << 32])
    request = pb.ExecuteRequest(client=client, packed=read, **{"await": "VALUE"})
    before = process_status(server, "VmRSS")
    flood = Flood(connect(server), request, most=2000)

    def taken():
        return api.GetState(device="d").summary.instructions
    until(taken)
    flood.is_held()
    assert taken() < 1000
    assert process_status(server, "VmRSS") - before < 64 << 10
    assert all(len(next(flood.call).window) == 1 << 16 for _ in range(2000))

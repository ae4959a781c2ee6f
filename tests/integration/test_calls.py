"""The unary calls, from generated stubs alone."""
import signal
import struct

import pytest
from google.protobuf.duration_pb2 import Duration

from harness import PATIENCE, until
from stubs import Code, LONG, NOW, SOON, Stream, flag, kinds, pb, process_status, refused

FLAG = {"event": "MTE2_V", "event_id": 0}
UP = [("aiv0", "MTE2_V", 0, 0)]


def test_a_wait_takes_a_set_that_comes_before_or_after_it(api):
    api.SetFlag(**FLAG)
    assert api.raised() == UP
    api.WaitFlag(**FLAG, timeout=NOW)
    wait = api.start.WaitFlag(**FLAG)
    api.await_parked(1)
    api.SetFlag(**FLAG, core=1)
    assert api.GetState().parked_calls == 1
    api.SetFlag(**FLAG)
    wait.result()
    assert api.raised() == [("aiv1", "MTE2_V", 0, 0)]
    assert "unconsumed-flag" in kinds(api.EndLaunch())
    assert kinds(api.EndLaunch()) == []


def test_a_slot_holds_one_signal(api):
    api.IBSet(core=0, block_idx=0)
    second = api.start.IBSet(core=0, block_idx=0)
    api.await_parked(1)
    api.IBWait(core=1, block_idx=0)
    second.result()
    api.IBWait(core=1, block_idx=0, timeout=NOW)
    refused(Code.DEADLINE_EXCEEDED, lambda: api.IBWait(core=1, block_idx=0, timeout=NOW))


def test_the_host_can_fill_a_slot(api):
    gm = api.Allocate(size=256).id
    wait = api.start.IBWait(block_idx=1, workspace={"allocation": gm})
    api.await_parked(1)
    refused(Code.FAILED_PRECONDITION, lambda: api.Free(allocation=gm), "in use")
    api.WriteMemory(allocation=gm, offset=32, data=struct.pack("<i", 1))
    wait.result()
    assert api.ReadMemory(allocation=gm, offset=32, size=4).data == bytes(4)


@pytest.mark.parametrize("timeout", [NOW, SOON])
def test_a_wait_that_times_out_was_never_issued(api, timeout):
    refused(Code.DEADLINE_EXCEEDED, lambda: api.WaitFlag(**FLAG, timeout=timeout), "MTE2_V")
    api.SetFlag(**FLAG)
    assert api.raised() == UP
    api.WaitFlag(**FLAG)
    assert kinds(api.EndLaunch()) == []


def test_a_cancelled_wait_was_never_issued(api):
    wait = api.start.WaitFlag(**FLAG, timeout=LONG)
    api.await_parked(1)
    wait.cancel()
    api.await_parked(0)
    api.SetFlag(**FLAG)
    assert api.raised() == UP


def test_default_goes_on_after_a_deadlock(api):
    first = api.start.WaitFlag(event="MTE2_V", timeout=LONG)
    api.await_parked(1)
    refused(Code.ABORTED, lambda: api.WaitFlag(event="V_MTE2", timeout=LONG), "deadlock")
    refused(Code.ABORTED, first.result, "deadlock")
    api.SetFlag(**FLAG)
    api.WaitFlag(**FLAG)
    assert kinds(api.EndLaunch()) == ["deadlock"]


@pytest.mark.parametrize("method", ["EndLaunch", "ResetDevice"])
def test_default_opens_a_clean_launch(api, method):
    api.SetFlag(**FLAG, core=1)
    wait = api.start.WaitFlag(**FLAG, timeout=LONG)
    api.await_parked(1)
    getattr(api, method)()
    refused(Code.ABORTED, wait.result)
    assert api.raised() == []
    api.SetFlag(**FLAG)
    assert api.raised() == UP


@pytest.mark.parametrize("method", ["EndLaunch", "ResetDevice"])
def test_default_gets_the_servers_settings_back(vnpu, connect, method):
    api = connect(vnpu.serve("--blocks", 4, "--kernel", "aic"))
    api.StartLaunch()
    assert api.GetState().summary.blocks == 1
    getattr(api, method)()
    summary = api.GetState().summary
    assert (summary.blocks, summary.kernel) == (4, "aic")


BAD, GONE = Code.INVALID_ARGUMENT, Code.NOT_FOUND
BYTES = {"allocation": 1, "type": "UINT8"}
ILLEGAL = [
    ("SetFlag", {}, BAD, "event"),
    ("SetFlag", {"event": 4000}, BAD, "event"),
    ("SetFlag", {"event": "M_FIX"}, BAD, "M_FIX"),
    ("SetFlag", {**FLAG, "event_id": 8}, BAD, "event_id"),
    ("WaitFlag", {**FLAG, "event_id": -1}, BAD, "event_id"),
    ("WaitFlag", {**FLAG, "core": 8}, BAD, "core is 8"),
    ("WaitFlag", {**FLAG, "core": -1}, BAD, "core is -1"),
    ("WaitFlag", {**FLAG, "core_kind": "AIC"}, BAD, "core_kind"),
    ("WaitFlag", {**FLAG, "core_kind": 9}, BAD, "core_kind"),
    ("WaitFlag", {**FLAG, "timeout": Duration(seconds=-1)}, BAD, "timeout"),
    ("WaitFlag", {**FLAG, "device": "none"}, GONE, "'none'"),
    ("WaitFlag", {**FLAG, "device": "x" * 16_000}, GONE, "device"),
    ("WaitFlag", {**FLAG, "site": {"text": "x" * 17_000}, "timeout": NOW}, Code.RESOURCE_EXHAUSTED,
     "16384"),
    ("WaitFlag", {**FLAG, "client": "default/stale.1.1"}, GONE, "client"),
    ("IBSet", {"block_idx": 8}, BAD, "block_idx"),
    ("IBSet", {"event_id": -1}, BAD, "event_id"),
    ("IBSet", {"event_id": 2**31 - 1}, BAD, "event_id"),
    ("IBWait", {"pipe": "M"}, BAD, "pipe"),
    ("IBWait", {"pipe": "ALL"}, BAD, "pipe"),
    ("IBWait", {"workspace": {"allocation": 99}}, BAD, "allocation"),
    ("IBWait", {"workspace": {"allocation": 1, "offset": 2**63 - 32}}, BAD, "workspace"),
    ("Attach", {"core": 8}, BAD, "core"),
    ("Attach", {"pipe": 99}, BAD, "pipe"),
    ("Attach", {"lease": Duration(seconds=-1)}, BAD, "lease"),
    ("Attach", {"launch": 7}, GONE, "launch 7"),
    ("Attach", {"member": "default/stale.rank0"}, GONE, "member"),
    ("Withdraw", {"client": "nonsense"}, GONE, "client"),
    ("Finish", {"client": "nonsense"}, GONE, "client"),
    ("Renew", {"holder": "nonsense"}, GONE, "client or member"),
    ("CreateDevice", {"device": "default"}, Code.ALREADY_EXISTS, "default"),
    ("CreateDevice", {"device": "a\nb"}, BAD, "device"),
    ("CreateDevice", {"spec": {"chip": "z80"}}, BAD, "chip"),
    ("DeleteDevice", {}, BAD, "default"),
    ("DeleteDevice", {"device": "none"}, GONE, "none"),
    ("GetState", {"device": "none"}, GONE, "none"),
    ("Export", {}, Code.FAILED_PRECONDITION, "record"),
    ("JoinRun", {"rank": 2, "ranks": 2}, BAD, "rank"),
    ("JoinRun", {"spec": {"chip": "z80"}}, BAD, "chip"),
    ("JoinRun", {"device": "default"}, Code.ALREADY_EXISTS, "default"),
    ("LeaveRun", {"member": "nonsense"}, GONE, "member"),
    ("Allocate", {"size": -1}, BAD, "size"),
    ("Allocate", {"size": 1, "name": "x"}, Code.ALREADY_EXISTS, "'x'"),
    ("FindAllocation", {"name": "y"}, GONE, "'y'"),
    ("Free", {"allocation": 99}, GONE, "allocation"),
    ("WriteMemory", {"allocation": 1, "offset": 63, "data": b"ab"}, BAD, "offset"),
    ("WriteMemory", {"allocation": 1, "data": b"ab", "repeat": 2**62}, BAD, "size"),
    ("ReadMemory", {"allocation": 1, "size": -1}, BAD, "size"),
    ("ReadMemory", {"allocation": 1, "offset": -2**63, "size": 1}, BAD, "offset"),
    ("ExpectMemory", {"start": BYTES, "count": 65, "data": b"a"}, BAD, "size"),
    ("ExpectMemory", {"start": BYTES, "count": 1}, BAD, "data"),
    ("ExpectMemory", {"start": {"allocation": 1}, "count": 1, "data": b"a"}, BAD, "type"),
    ("StartLaunch", {"spec": {"kernel": "gpu"}}, BAD, "kernel"),
    ("StartLaunch", {"spec": {"allow": ["typo"]}}, BAD, "typo"),
    ("StartLaunch", {"spec": {"checks": ["typo"]}}, BAD, "check"),
    ("StartLaunch", {"spec": {"timeout": Duration(nanos=-1)}}, BAD, "timeout"),
    ("StartLaunch", {"spec": {"roster": {}}}, Code.FAILED_PRECONDITION, "roster"),
    ("EndLaunch", {"launch": 7}, GONE, "launch 7"),
    ("AwaitReport", {"launch": 7}, GONE, "launch 7"),
]


def test_an_illegal_call_names_its_fault_and_changes_nothing(api):
    api.Allocate(size=64, name="x")
    api.SetFlag(**FLAG)
    before = api.GetState()
    failures = []
    for method, fields, code, word in ILLEGAL:
        call = getattr(api.start, method)(**fields)
        if call.code() != code or word not in call.details():
            failures.append(f"{method} {str(fields)[:80]}: {call.code()} {call.details()}")
    assert not failures, "\n".join(failures)
    assert api.GetState() == before
    assert api.devices() == ["default"]
    assert api.ReadMemory(allocation=1, size=64).data == bytes(64)
    api.WaitFlag(**FLAG)
    assert kinds(api.EndLaunch()) == []


def test_bytes_that_are_no_request_get_a_status(server, api):
    with server.channel() as channel:
        for path, request in [("SetFlag", b"\xff\xff"), ("SetFlag", b"\x0a\x01\xff"), ("No", b"")]:
            call = channel.unary_unary("/vnpu.v1.Npu/" + path).future(request, timeout=PATIENCE)
            assert call.code() == (BAD if request else Code.UNIMPLEMENTED)
    api.SetFlag(**FLAG)


def test_a_devices_life(api):
    assert api.GetServerInfo().version
    name = api.CreateDevice(spec={"chip": "950"}).name
    assert api.devices() == ["default", name]
    refused(Code.FAILED_PRECONDITION, lambda: api.SetFlag(device=name, **FLAG), "StartLaunch")
    refused(Code.FAILED_PRECONDITION, lambda: api.Attach(device=name), "StartLaunch")
    refused(Code.FAILED_PRECONDITION, lambda: api.AwaitReport(device=name), "no launch")

    gm = api.Allocate(device=name, size=8, name="x")
    assert api.FindAllocation(device=name, name="x") == gm
    at = {"device": name, "allocation": gm.id}
    api.WriteMemory(**at, offset=1, data=b"ab", repeat=3)
    assert api.ReadMemory(**at, size=8).data == b"\0ababab\0"
    expect = {"device": name, "start": {**BYTES, "offset": 1}, "data": b"ab"}
    assert kinds(api.ExpectMemory(**expect, count=6)) == []
    assert kinds(api.ExpectMemory(**expect, count=7)) == ["expect-failed"]
    api.Free(**at)
    refused(Code.NOT_FOUND, lambda: api.ReadMemory(**at, size=1))
    api.Allocate(device=name, size=8)
    api.ResetDevice(device=name)
    assert api.GetState(device=name).summary.gm_bytes == 0

    api.StartLaunch(device=name)
    calls = [api.start.IBWait(device=name, timeout=LONG), api.start.AwaitReport(device=name)]
    api.await_parked(2, name)
    api.DeleteDevice(device=name)
    for call in calls:
        refused(Code.ABORTED, call.result, "deleted")
    assert api.devices() == ["default"]


def test_a_numbered_host_operation_takes_effect_once(api):
    assert api.Allocate(size=8, step={"number": 77}) == api.Allocate(size=8, step={"number": 77})
    assert api.Allocate(size=8, step={"number": 78}).id == 2
    for _ in range(2):
        api.Free(allocation=1, step={"number": 79})
        api.EndLaunch(step={"number": 80})
    summary = api.GetState().summary
    assert (summary.gm_bytes, summary.launch) == (8, 2)


def test_a_number_belongs_to_one_operation(api):
    gm = api.Allocate(size=8, step={"number": 1}).id
    for call in api.EndLaunch, lambda step: api.WriteMemory(allocation=gm, data=b"a", step=step):
        refused(BAD, lambda: call(step={"number": 1}), "step is 1", "Allocate")


def test_a_retry_of_end_launch_ends_no_other(api):
    for core in range(8):
        api.SetFlag(**FLAG, core=core, site={"file": "k.cc", "line": core + 1})
    report = api.EndLaunch(step={"number": 2})
    assert len(report.findings) == 8
    api.SetFlag(**FLAG)
    assert api.EndLaunch(step={"number": 2}) == report
    assert api.raised() == UP


def test_a_retry_awaits_the_launch_that_its_first_try_did(api):
    first_try = api.start.AwaitReport(step={"number": 1})
    api.await_parked(1)
    first_try.cancel()
    api.await_parked(0)
    api.SetFlag(**FLAG)
    assert api.EndLaunch() == api.AwaitReport(step={"number": 1})


def test_a_core_has_one_owner(api):
    client = api.attach(0, "default", host="alpha", nonce="n" * 1000)
    assert api.attach(0, "default", nonce="n" * 1000) == client
    refused(Code.ALREADY_EXISTS, lambda: api.Attach(core=0, pipe="V"), "alpha")
    refused(Code.ALREADY_EXISTS, lambda: api.SetFlag(**FLAG), "alpha")
    refused(Code.INVALID_ARGUMENT, lambda: api.SetFlag(**FLAG, client=client, core=1), "core is 1")
    api.SetFlag(**FLAG, client=client)
    api.Finish(client=client)
    api.Finish(client=client)
    refused(Code.ABORTED, lambda: api.SetFlag(**FLAG, client=client), "finished")
    api.WaitFlag(**FLAG)


def test_a_roster_admits_only_its_clients(api):
    api.launch(roster={"clients": [{"core": 0, "pipe": "V"}, {"core": 0, "pipe": "MTE2"}]})
    refused(Code.FAILED_PRECONDITION, lambda: api.SetFlag(device="d", **FLAG), "Attach")
    refused(Code.INVALID_ARGUMENT, lambda: api.attach(1), "roster")
    refused(Code.FAILED_PRECONDITION, lambda: api.StartLaunch(device="d"), "still running")
    waiter = api.attach(0, pipe="V")
    refused(Code.INVALID_ARGUMENT, lambda: api.SetFlag(**FLAG, client=waiter), "MTE2")
    wait = api.start.WaitFlag(**FLAG, client=waiter, timeout=LONG)
    api.await_parked(1, "d")
    api.Finish(client=api.attach(0, pipe="MTE2"))
    refused(Code.ABORTED, wait.result, "deadlock", "finished")
    assert kinds(api.AwaitReport(device="d")) == ["deadlock"]
    refused(Code.ABORTED, lambda: api.Renew(holder=waiter), "deadlock")


def test_attach_waits_for_a_core_and_can_be_cancelled(api):
    api.CreateDevice(device="d", spec={"cores": 1})
    started = api.StartLaunch(device="d", spec={"blocks": 2, "roster": {"all_cores": True}})
    assert started.resident_blocks == 1
    cancelled = api.start.Attach(device="d", core=1)
    api.await_parked(1, "d")
    cancelled.cancel()
    api.await_parked(0, "d")
    second = api.start.Attach(device="d", core=1, lease=LONG)
    api.await_parked(1, "d")
    api.Finish(client=api.attach(0))
    api.Finish(client=second.result().client)
    assert kinds(api.AwaitReport(device="d")) == []


@pytest.fixture
def pipes(api):
    """The clients of V and of MTE2 on core 0 of the default device."""
    return [{"client": api.attach(0, "default", pipe=pipe), **FLAG} for pipe in ("V", "MTE2")]


def test_a_retry_gets_the_first_outcome(api, pipes):
    waiter, setter = pipes
    for _ in range(2):
        refused(Code.DEADLINE_EXCEEDED, lambda: api.WaitFlag(**waiter, sequence=1, timeout=NOW))
        api.SetFlag(**setter, sequence=1)
    assert api.raised() == UP
    api.WaitFlag(**waiter, sequence=2)
    api.SetFlag(**setter, sequence=2)
    api.WaitFlag(**waiter, sequence=2)
    assert api.raised() == UP


def test_a_call_that_changed_nothing_leaves_its_number_free(api, pipes):
    waiter, setter = pipes
    refused(Code.INVALID_ARGUMENT, lambda: api.WaitFlag(**{**waiter, "event_id": 9}, sequence=1))
    wait = api.start.WaitFlag(**waiter, sequence=1, timeout=LONG)
    api.await_parked(1)
    api.Withdraw(client=waiter["client"], sequence=1)
    refused(Code.CANCELLED, wait.result)
    refused(Code.NOT_FOUND, lambda: api.Withdraw(client=waiter["client"], sequence=5), "5")
    api.SetFlag(**setter)
    api.WaitFlag(**waiter, sequence=1)
    assert api.raised() == []


def test_a_late_copy_of_a_call_does_not_harm_the_live_one(api, pipes):
    waiter, setter = pipes
    live = api.start.WaitFlag(**waiter, sequence=1, timeout=LONG)
    api.await_parked(1)
    late = api.start.WaitFlag(**waiter, sequence=1, timeout=LONG)
    api.GetState()
    late.cancel()
    api.GetState()
    api.SetFlag(**setter)
    live.result()
    assert api.raised() == []


def test_a_retry_that_is_too_old_is_refused(api, pipes):
    waiter, setter = pipes
    for sequence in range(1, 100):
        api.SetFlag(**setter, sequence=sequence)
        api.WaitFlag(**waiter, sequence=sequence)
    api.SetFlag(**setter, sequence=90)
    refused(Code.INVALID_ARGUMENT, lambda: api.SetFlag(**setter, sequence=1), "sequence is 1")
    assert api.raised() == []


def test_parked_calls_cost_no_threads(server, api):
    def park_and_release(count):
        waits = [api.start.WaitFlag(**FLAG, core=i % 8, timeout=LONG) for i in range(count)]
        api.await_parked(count)
        threads = process_status(server, "Threads")
        for i in range(count):
            api.SetFlag(**FLAG, core=i % 8)
        for wait in waits:
            wait.result()
        return threads
    assert park_and_release(1) == park_and_release(1000)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_answers_every_parked_call(server, api, stop):
    api.launch()
    stream = Stream(api, api.attach(0))
    stream.send(flag("set_flag"), {"ib_wait": {}}, wait="CALL", timeout=LONG)
    member = api.JoinRun(device="r", rank=1, ranks=2, lease=LONG).member
    calls = [api.start.WaitFlag(**FLAG, timeout=LONG) for _ in range(100)]
    calls += [api.start.AwaitReport(device="d"),
              api.start.Allocate(step={"member": member, "number": 1})]
    for device, count in [("default", 100), ("d", 2), ("r", 1)]:
        api.await_parked(count, device)
    with server.channel() as channel:
        watch = channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")
        next(watch)
        server.process.send_signal(stop)
        assert server.process.wait(PATIENCE) == 0, server.log()
    for call in [call.result for call in calls] + [stream.receive]:
        refused(Code.UNAVAILABLE, call, "shutting down")


def test_a_signal_amid_traffic(server, api):
    calls = []
    for i in range(400):
        calls.append(api.start.JoinRun() if i % 2 else api.start.WaitFlag(**FLAG, timeout=LONG))
        if i == 200:
            server.process.terminate()
    assert server.process.wait(PATIENCE) == 0, server.log()
    until(lambda: all(call.done() for call in calls))


def test_health_and_reflection_need_no_token(vnpu):
    server = vnpu.serve(env={"VNPU_TOKEN": "secret"})
    with server.channel() as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        serving = b"\x08\x01"
        assert check(b"") == check(b"\x0a\x0bvnpu.v1.Npu") == serving
        refused(Code.NOT_FOUND, lambda: check(b"\x0a\x01x"))
        assert next(channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")) == serving
        reflect = channel.stream_stream(
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
        list_services, file_of_service = b"\x3a\x00", b"\x22\x0bvnpu.v1.Npu"
        services, file = reflect(iter([list_services, file_of_service]))
        assert b"vnpu.v1.Npu" in services and b"grpc.health.v1.Health" in services
        assert b"IBWait" in file


@pytest.mark.parametrize("header", [None, "secret", "Bearer ", "Bearer secre", "Bearer secrets",
                                    "Bearer secretBearer secret"])
def test_every_call_needs_the_token(vnpu, connect, header):
    server = vnpu.serve(env={"VNPU_TOKEN": "secret"})
    metadata = [("authorization", header)] if header else []
    stranger = connect(server, metadata=metadata)
    for method in pb.DESCRIPTOR.services_by_name["Npu"].methods_by_name:
        if method != "Execute":
            refused(Code.UNAUTHENTICATED, getattr(stranger, method), "token")
    stream = stranger.stub.Execute(iter([pb.ExecuteRequest()]), metadata=metadata)
    refused(Code.UNAUTHENTICATED, lambda: next(stream), "token")
    assert connect(server, metadata=[("authorization", "Bearer secret")]).devices() == ["default"]

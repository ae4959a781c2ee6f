"""The Execute stream, from generated stubs alone."""
import struct

import pytest

from harness import PATIENCE, until
from stubs import Code, LONG, NOW, SOON, Stream, flag, kinds, pack, packed_flag, pb, refused

SET, WAIT = flag("set_flag"), flag("wait_flag")
IB_SET, IB_WAIT = {"ib_set": {}}, {"ib_wait": {}}
BARRIER = {"pipe_barrier": {"pipe": "ALL"}}
UNTYPED = {"memory": "UB"}


def number(code):
    return code.value[0]


@pytest.fixture
def clients(api):
    api.launch()
    return [api.attach(core) for core in range(2)]


@pytest.fixture
def streams(api, clients):
    return [Stream(api, client) for client in clients]


def report_after(api, *streams):
    for stream in streams:
        stream.ask(finish=True)
    return api.AwaitReport(device="d")


def test_readable_instructions_pass_data(api, streams):
    gm = {"allocation": api.Allocate(device="d", size=32).id, "type": "INT32"}
    ub = {"memory": "UB", "type": "INT32"}
    streams[1].send(IB_WAIT, {"copy": {"destination": ub, "source": gm, "bytes": 32}}, BARRIER,
                    {"get_value": {"element": {**ub, "offset": 28}}}, wait="VALUE", sequence=4)
    streams[0].send({"vector": {"op": "Duplicate", "operands": [ub], "count": 8, "scalar": 42}},
                    BARRIER, {"copy": {"destination": gm, "source": ub, "bytes": 32}}, IB_SET)
    answer = streams[1].receive()
    assert (answer.sequence, answer.code, answer.value) == (4, 0, 42)
    assert kinds(report_after(api, *streams)) == []
    data = api.ReadMemory(device="d", allocation=gm["allocation"], size=32).data
    assert struct.unpack("<8i", data) == (42,) * 8


def test_an_immediate_can_be_given_as_bits(streams):
    ub = {"memory": "UB", "type": "UINT32"}
    fill = {"vector": {"op": "Duplicate", "operands": [ub], "count": 8, "bits": 0xfedcba98}}
    answer = streams[0].ask(fill, BARRIER, {"get_value": {"element": ub}}, wait="VALUE")
    assert answer.value == 0xfedcba98


def test_packed_instructions_name_their_sites(api, streams):
    streams[0].send(packed=pack(packed_flag(0, site=1)), sites=[{"file": "k.cc", "line": 5}])
    streams[0].send(packed=pack(packed_flag(0, site=2), packed_flag(1), packed_flag(1)),
                    sites=[{"file": "k.cc", "line": 9}])
    finding, = report_after(api, *streams).findings
    assert finding.kind == "double-set"
    assert sorted((site.file, site.line) for site in finding.sites) == [("k.cc", 5), ("k.cc", 9)]


def test_an_illegal_instruction_is_a_status_if_called_and_a_finding_if_posted(api, streams):
    illegal = flag("set_flag", event_id=8, site={"file": "k.cc", "line": 3})
    answer = streams[0].ask(SET, illegal, wait="CALL")
    assert answer.code == number(Code.INVALID_ARGUMENT) and "event_id" in answer.message
    assert streams[0].ask(WAIT, wait="CALL").code == 0
    streams[0].send(illegal)
    refused(Code.ABORTED, streams[0].receive, "illegal-instruction")
    refused(Code.ABORTED, streams[1].ask, "illegal-instruction")
    finding, = api.AwaitReport(device="d").findings
    assert (finding.kind, finding.sites[0].line) == ("illegal-instruction", 3)


def test_a_batch_that_cannot_be_read_ends_only_its_stream(api, clients):
    for instructions, fields, word in [
        ([SET, {}], {}, "operation"),
        ([SET, {"vector": {"op": "Frobnicate"}}], {}, "Frobnicate"),
        ([{"vector": {"op": "Duplicate", "operands": [UNTYPED]}}], {}, "type"),
        ([{"get_value": {"element": UNTYPED}}], {}, "type"),
        ([{"copy": {"destination": {"allocation": 1}, "atomic": "ADD"}}], {}, "type"),
        ([SET], {"packed": pack(packed_flag(0))}, "either"),
        ([], {"packed": pack(packed_flag(0))[:-1]}, "packed"),
        ([], {"packed": b"\x40\x00"}, "packed"),
        ([], {"wait": "CALL"}, "await"),
        ([SET], {"wait": 7}, "await"),
        ([SET], {"wait": "CALL", "timeout": {"seconds": -1}}, "timeout"),
    ]:
        stream = Stream(api, clients[0])
        stream.send(*instructions, sequence=1, **fields)
        refused(Code.INVALID_ARGUMENT, stream.receive, word)
    refused(Code.INVALID_ARGUMENT, Stream(api, "").ask, "client")
    refused(Code.NOT_FOUND, Stream(api, "d/stale.1.1").ask, "client")
    assert api.GetState(device="d").summary.instructions == 0
    Stream(api, clients[0]).ask(SET, sequence=1)
    assert api.raised("d") == [("aiv0", "MTE2_V", 0, 0)]


@pytest.mark.parametrize("timeout", [NOW, SOON])
def test_a_call_that_times_out_is_withdrawn_alone(api, streams, timeout):
    answer = streams[0].ask(SET, IB_WAIT, wait="CALL", timeout=timeout)
    assert answer.code == number(Code.DEADLINE_EXCEEDED) and "IBWait" in answer.message
    streams[1].ask(IB_SET)
    assert streams[0].ask(WAIT, IB_WAIT, wait="CALL", timeout=LONG).code == 0
    assert kinds(report_after(api, *streams)) == []


def test_a_call_behind_a_posted_wait_can_time_out(api, streams):
    streams[0].send(IB_WAIT)
    for _ in range(3):
        assert streams[0].ask(SET, wait="CALL", timeout=NOW).code == number(Code.DEADLINE_EXCEEDED)
    streams[1].ask(IB_SET)
    assert kinds(report_after(api, *streams)) == []


def test_withdraw(api, clients, streams):
    streams[0].send(IB_WAIT, wait="CALL", timeout=LONG, sequence=1)
    api.await_parked(1, "d")
    api.Withdraw(client=clients[0], sequence=1)
    assert streams[0].receive().code == number(Code.CANCELLED)
    streams[1].ask(IB_SET)
    assert streams[0].ask(IB_WAIT, wait="CALL", timeout=NOW, sequence=2).code == 0
    api.Withdraw(client=clients[0], sequence=2)
    assert kinds(report_after(api, *streams)) == []


@pytest.mark.parametrize("signalled_meanwhile", [False, True])
def test_a_new_stream_resumes_where_the_old_one_broke(api, clients, streams, signalled_meanwhile):
    def send_both(stream):
        stream.send(SET, sequence=1)
        stream.send(IB_WAIT, wait="CALL", timeout=LONG, sequence=2)
    send_both(streams[0])
    api.await_parked(1, "d")
    streams[0].call.cancel()
    if signalled_meanwhile:
        streams[1].ask(IB_SET)
        api.await_parked(0, "d")
    resumed = Stream(api, clients[0])
    resumed.ask()
    send_both(resumed)
    if not signalled_meanwhile:
        streams[1].ask(IB_SET)
    answer = resumed.receive()
    assert (answer.sequence, answer.code) == (2, 0)
    resumed.send(WAIT, sequence=3)
    assert kinds(report_after(api, resumed, streams[1])) == []
    assert api.GetState(device="d").summary.instructions == 4


def test_a_batch_that_a_unary_call_has_overtaken_still_runs(api, clients, streams):
    api.IBSet(client=clients[0], sequence=2)
    streams[0].ask(SET, sequence=1)
    assert api.raised("d") == [("aiv0", "MTE2_V", 0, 0)]


def test_finish_cannot_overtake_a_stream(api, clients, streams):
    streams[0].ask()
    refused(Code.FAILED_PRECONDITION, lambda: api.Finish(client=clients[0]), "stream is open")
    streams[0].send(SET)
    streams[0].close()
    assert list(streams[0].call) == []
    api.Finish(client=clients[0])
    assert kinds(report_after(api, streams[1])) == ["unconsumed-flag"]


def test_a_stream_that_opens_after_finish_is_refused(api, clients, streams):
    wait = api.start.IBWait(client=clients[0], timeout=LONG)
    api.await_parked(1, "d")
    api.Finish(client=clients[0])
    refused(Code.ABORTED, streams[0].ask, "finished")
    wait.cancel()


def test_bytes_that_are_no_batch_do_not_pass_for_the_streams_end(server, clients):
    messages = [pb.ExecuteRequest(client=clients[0]).SerializeToString(), b"\xff\xff"]
    with server.channel() as channel:
        call = channel.stream_stream("/vnpu.v1.Npu/Execute")(iter(messages), timeout=PATIENCE)
        refused(Code.INVALID_ARGUMENT, lambda: list(call), "ExecuteRequest")


def test_a_second_stream_replaces_the_first(api, clients, streams):
    streams[0].ask()
    Stream(api, clients[0]).ask()
    refused(Code.UNAVAILABLE, streams[0].receive, "newer stream")


def test_a_closed_stream_gets_its_answer_and_its_client_stays(api, clients, streams):
    streams[0].send(IB_WAIT, wait="CALL", timeout=LONG)
    streams[0].close()
    api.await_parked(1, "d")
    api.IBSet(client=clients[1])
    assert [answer.code for answer in streams[0].call] == [0]
    assert api.GetState(device="d").summary.finished_clients == 0
    assert list(api.stub.Execute(iter([]))) == []


def test_a_stuck_client_is_told_while_the_others_run_on(api, streams):
    streams[0].send(WAIT, BARRIER)
    refused(Code.ABORTED, streams[0].receive, "deadlock", "MTE2_V")
    assert streams[1].ask(SET, WAIT, wait="CALL").code == 0
    assert kinds(report_after(api, streams[1])) == ["deadlock"]


def test_a_held_client_stalls_nobody_else(api, streams):
    burst = pack(*[packed_flag(0), packed_flag(1)] * 4000)
    streams[0].send(IB_WAIT)
    for _ in range(10):
        streams[0].send(packed=burst)
    until(lambda: api.GetState(device="d").summary.instructions == 1)
    streams[1].ask(IB_SET)
    assert kinds(report_after(api, *streams)) == []
    assert api.GetState(device="d").summary.instructions == 80_002

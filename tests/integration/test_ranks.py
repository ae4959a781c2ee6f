"""Runs: how ranks meet, share host operations and part."""
import pytest

from harness import ROOT, until
from stubs import Code, FOR_EVER, LONG, SOON, kinds, process_status, refused

HANDOFF = ROOT / "examples/scripts/handoff.npu"
HANG = ROOT / "examples/scripts/hang.npu"
MEGABYTE = 1 << 20


class Rank:
    def __init__(self, api, rank, ranks=2, lease=FOR_EVER, fingerprint="a", **fields):
        self.api = api
        self.member = api.JoinRun(device="r", rank=rank, ranks=ranks, lease=lease,
                                  fingerprint=fingerprint, **fields).member
        self.steps = 0

    def start(self, method, **fields):
        self.steps += 1
        return self.retry(method, **fields)

    def retry(self, method, **fields):
        return getattr(self.api.start, method)(step={"member": self.member, "number": self.steps},
                                               **fields)

    def __call__(self, method, **fields):
        return self.start(method, **fields).result()

    def leave(self, refusal=""):
        self.api.LeaveRun(member=self.member, refusal=refusal)


def test_rank_0_performs_each_operation_once_and_all_get_its_outcome(api):
    second = Rank(api, 1)
    early = second.start("Allocate", size=99)
    api.await_parked(1, "r")
    first = Rank(api, 0)
    gm = first("Allocate", size=4)
    assert early.result() == first.retry("Allocate", size=4).result() == gm
    first("WriteMemory", allocation=gm.id, data=b"zero")
    second("WriteMemory", allocation=gm.id, data=b"one!")
    for rank in first, second:
        assert rank("ReadMemory", allocation=gm.id, size=4).data == b"zero"
        refused(Code.NOT_FOUND, lambda: rank("Free", allocation=9))
    assert api.GetState(device="r").summary.gm_bytes == 4
    first.leave()
    assert api.devices() == ["default", "r"]
    second.leave()
    assert api.devices() == ["default"]


def test_a_late_rank_gets_every_outcome(api):
    first = Rank(api, 0)
    first("StartLaunch", spec={"roster": {"all_cores": True}})
    client = api.Attach(member=first.member).client
    refused(Code.ABORTED, lambda: api.WaitFlag(client=client, event="V_S"), "deadlock")
    report = first("AwaitReport")
    first.leave()
    late = Rank(api, 1)
    late("StartLaunch")
    assert late("AwaitReport") == report and kinds(report) == ["deadlock"]


def test_who_may_join(api):
    first = Rank(api, 0, host="alpha", nonce="n")
    assert Rank(api, 0, nonce="n").member == first.member
    refused(Code.ALREADY_EXISTS, lambda: Rank(api, 0), "rank 0", "alpha")
    for other in {"fingerprint": "b"}, {"ranks": 3}, {"spec": {"chip": "950"}}:
        refused(Code.FAILED_PRECONDITION, lambda: Rank(api, 1, **other), "another script")
    Rank(api, 1, spec={"chip": "a2"})
    lone = api.JoinRun(nonce="x").device
    assert api.JoinRun(nonce="x").device == lone != api.JoinRun(nonce="y").device


def test_ranks_that_part_ways_are_told(api):
    first, second = Rank(api, 0), Rank(api, 1)
    first("Allocate", size=1)
    refused(Code.FAILED_PRECONDITION, lambda: second("Free"), "Allocate", "Free")
    first.steps += 1
    refused(Code.INVALID_ARGUMENT, lambda: first("Free"), "step")


def test_a_rank_takes_one_step_at_a_time(api):
    rank = Rank(api, 0)
    rank("StartLaunch", spec={"roster": {"all_cores": True}, "timeout": FOR_EVER})
    report = rank.start("AwaitReport")
    api.await_parked(2, "r")
    report.cancel()
    api.await_parked(1, "r")
    refused(Code.FAILED_PRECONDITION, lambda: rank("Allocate"), "step 2 has no outcome")
    api.EndLaunch(device="r")
    rank.retry("Allocate").result()


def test_copies_of_a_step_cannot_pile_up(api):
    second = Rank(api, 1)
    copies = [second.start("Allocate")]
    for count in range(1, 9):
        api.await_parked(count, "r")
        copies.append(second.retry("Allocate"))
    refused(Code.ABORTED, copies[0].result, "retries")
    gm = Rank(api, 0)("Allocate")
    assert [copy.result() for copy in copies[1:]] == [gm] * 8


def test_the_data_of_ranks_that_only_wait_is_not_kept(server, api):
    before = process_status(server, "VmRSS")
    writes = []
    for rank in range(1, 33):
        writes.append(Rank(api, rank, 33).start("WriteMemory", data=bytes(8 * MEGABYTE)))
        api.await_parked(rank, "r")
    assert process_status(server, "VmRSS") - before < 160 << 10


def test_rank_0_gets_its_page_whoever_came_first(vnpu, server, api, tmp_path):
    run = ["run", HANDOFF, "--server", server.address, "--device", "r", "--ranks", 2]
    second = vnpu.start(*run, "--rank", 1)
    until(lambda: "r" in api.devices())
    first = vnpu(*run, "--rank", 0, "--html", tmp_path / "run.html")
    assert (first.returncode, second.finish().returncode) == (0, 0), first.stderr
    assert (tmp_path / "run.html").stat().st_size > 0


def test_a_recording_cannot_begin_in_the_middle(api):
    Rank(api, 1)
    api.Allocate(device="r")
    Rank(api, 0, spec={"record": True})
    refused(Code.FAILED_PRECONDITION, lambda: api.Export(device="r"), "not being recorded")


@pytest.mark.parametrize("next_program", ["a", "b"])
def test_a_second_arrival_waits_for_the_next_run(api, next_program):
    first = Rank(api, 0)
    gm = first("Allocate", size=1)
    first.leave()
    again = api.start.JoinRun(device="r", ranks=2, fingerprint=next_program, lease=LONG)
    api.await_parked(1, "r")
    slow = Rank(api, 1)
    assert slow("Allocate") == gm
    slow.leave()
    assert again.result().member != first.member
    assert api.GetState(device="r").summary.gm_bytes == 0
    refused(Code.NOT_FOUND, slow.leave, "member")


def test_another_program_takes_over_a_run_that_all_have_left(api):
    Rank(api, 0).leave("a typo")
    again = api.start.JoinRun(device="r", ranks=2, fingerprint="mended", lease=LONG)
    api.await_parked(1, "r")
    Rank(api, 1, fingerprint="mended")
    again.result()


def test_one_ranks_refusal_ends_them_all(api):
    first, second = Rank(api, 0, 3), Rank(api, 1, 3)
    first("StartLaunch", spec={"roster": {"all_cores": True}})
    report = first.start("AwaitReport")
    api.await_parked(2, "r")
    second.leave("x.npu:3: no such buffer")
    refused(Code.INVALID_ARGUMENT, report.result, "x.npu:3: no such buffer")
    late = Rank(api, 2, 3)
    late("StartLaunch")
    refused(Code.INVALID_ARGUMENT, lambda: late("AwaitReport"), "x.npu:3: no such buffer")


def test_nobody_waits_for_a_rank_0_that_is_lost(api):
    second = Rank(api, 1)
    Rank(api, 0, lease=SOON, host="alpha")
    refused(Code.ABORTED, lambda: second("Allocate"), "rank 0 on alpha", "lease")


def test_nobody_waits_for_a_rank_0_that_never_comes(vnpu, connect):
    api = connect(vnpu.serve("--launch-timeout", "500ms"))
    Rank(api, 2, 3).leave()
    refused(Code.ABORTED, lambda: Rank(api, 1, 3)("Allocate"), "rank 0 has not arrived")


def read_until_held(api, rank):
    """Returns the read with which rank 0 is too far ahead of the others."""
    gm = rank("Allocate", size=3 * MEGABYTE).id
    for _ in range(40):
        read = rank.start("ReadMemory", allocation=gm, size=3 * MEGABYTE)
        until(lambda: read.done() or api.GetState(device="r").parked_calls)
        if not read.done() or read.exception():
            return read
    pytest.fail("the server keeps any amount for a rank that lags")


def test_rank_0_is_held_for_a_slow_rank_only_while_that_is_there(api):
    first, slow = Rank(api, 0), Rank(api, 1)
    read = read_until_held(api, first)
    slow.leave()
    assert len(read.result().data) == 3 * MEGABYTE


def test_rank_0_is_not_held_for_ever_for_a_rank_that_never_comes(vnpu, connect):
    api = connect(vnpu.serve("--launch-timeout", "500ms"))
    refused(Code.ABORTED, read_until_held(api, Rank(api, 0)).result, "rank 1 has not arrived")


@pytest.mark.parametrize("first", range(3))
def test_any_rank_may_come_first(vnpu, server, api, first):
    ranks = []
    for rank in first, (first + 2) % 3, (first + 1) % 3:
        until(lambda: not ranks or "r" in api.devices())
        ranks.append(vnpu.start("run", HANDOFF, "--json", "--server", server.address,
                                "--device", "r", "--rank", rank, "--ranks", 3))
    assert [rank.finish().findings for rank in ranks] == [[]] * 3


def test_runs_in_a_row_and_at_once_do_not_mix(vnpu, server, api):
    def in_a_row(device, rank):
        run = (f'"$0" run "$script" --server {server.address} --device {device} '
               f'--rank {rank} --ranks 3 >/dev/null 2>&1; echo $?')
        return vnpu.spawn("sh", "-c", f"for script; do {run}; done", vnpu.path,
                          HANDOFF, HANDOFF, HANG, HANDOFF)
    loops = [in_a_row(device, rank) for device in "ab" for rank in range(3)]
    assert [loop.finish().stdout.split() for loop in loops] == [["0", "0", "1", "0"]] * 6
    assert api.devices() == ["default"]


def test_a_rank_with_another_script_is_refused_and_the_run_goes_on(vnpu, server, api):
    def start(script, rank):
        return vnpu.start("run", script, "--json", "--server", server.address, "--device", "r",
                          "--rank", rank, "--ranks", 2)
    first = start(HANDOFF, 0)
    until(lambda: "r" in api.devices())
    stranger = start(HANG, 1).finish()
    assert stranger.returncode == 3 and "another script" in stranger.stderr
    assert start(HANDOFF, 1).finish().findings == first.finish().findings == []

"""Seeded schedules change what a race computes, and nothing else."""
import pytest
from vnpu.v1 import npu_pb2

from test_cases import CASES, each_case, marks_in

INTACT = CASES / "ib/two_cores_add.npu"

# Its findings and its wrong value depend on the order of many cores' and pipes' work.
TANGLE = """
cores 4
gm total int32[8]
gm x int32[64] = iota
ub a int32[8]
ub b int32[8]
launch 6
core all:
  for i in 0:200 {
    DataCopy a x[8*block : 8*block+8]
    Adds b a 1
    DataCopy total b add
  }
expect total = 0
"""


def wrong_values(result):
    return [each["message"] for each in result.findings if each["kind"] == "expect-failed"]


@each_case
def test_a_case_keeps_its_kinds_of_finding(vnpu, path):
    kinds = {mark.kind for mark in marks_in(path)}
    for schedule in "lazy", "random":
        result = vnpu("run", path, "--json", "--schedule", schedule, "--seed", 1)
        if "refused" in kinds:
            assert result.returncode == 2
            continue
        # The cases' own expectations show that a clean one gives the same bytes.
        may_differ = {"expect-failed"} if "race" in kinds else set()
        assert set(result.kinds) - may_differ == kinds - may_differ, schedule


def test_the_example_without_its_ib_wait_gives_wrong_values(vnpu, script):
    text = INTACT.read_text().replace("IBWait sync 0 0", "").replace("expect sync = 0", "")
    outcomes = {tuple(wrong_values(vnpu("run", script(text), "--json", "--schedule", "random",
                                        "--seed", seed))) for seed in range(8)}
    assert ("z[256] is 1, not 3 (256 of 256 elements differ)",) in outcomes


def test_the_intact_example_is_right_under_200_seeds(vnpu):
    for seed in range(200):
        schedule = "lazy" if seed % 4 == 0 else "random"
        result = vnpu("run", INTACT, "--json", "--schedule", schedule, "--seed", seed)
        assert result.findings == [], seed


@pytest.mark.parametrize("between, wrong", [("", ["z[0] is 1, not 2 (16 of 16 elements differ)"]),
                                            ("PipeBarrier MTE2", [])])
def test_two_copies_on_one_pipe_overlap(vnpu, script, between, wrong):
    path = script(f"""
        gm x half[16] = 1
        gm y half[16] = 2
        gm z half[16]
        ub a half[16]
        launch 1
        core 0:
          DataCopy a x
          {between}
          DataCopy a y
          PipeBarrier ALL
          DataCopy z a
        expect z = 2""")
    assert wrong_values(vnpu("run", path, "--json")) == []
    assert wrong_values(vnpu("run", path, "--json", "--schedule", "lazy")) == wrong


@pytest.mark.parametrize("schedule", ["lazy", "random"])
def test_a_seed_repeats_exactly(vnpu, server, script, tmp_path, schedule):
    path, recording = script(TANGLE), tmp_path / "run.vnpu"
    seeded = "--json", "--schedule", schedule, "--seed", 7
    first = vnpu("run", path, *seeded)
    assert first.kinds == ["expect-failed", "race"]
    for result in vnpu.ranks(3, "run", path, *seeded, "--server", server.address):
        assert result.stdout == first.stdout
    vnpu("run", path, "--record", recording)
    assert vnpu("replay", recording, *seeded).stdout == first.stdout
    assert vnpu("run", path, *seeded, "--seed", 8).stdout != first.stdout


@pytest.mark.parametrize("spec", [{"schedule": "lazy"}, {"checks": ["redundant"]}])
def test_the_compare_register_keeps_its_order_and_its_barrier(npu, spec):
    def call(method, **fields):
        request = getattr(npu_pb2, f"{method}Request")(device="d", **fields)
        return getattr(npu, method)(request)

    def copy(to, source):
        return {"copy": {"destination": to, "source": source, "bytes": 32}}

    def flags(event):
        return {"set_flag": {"event": event}}, {"wait_flag": {"event": event}}

    call("CreateDevice")
    gm = call("Allocate", size=64).id
    call("WriteMemory", allocation=gm, data=b"\7", repeat=32)
    call("StartLaunch", spec={"roster": {"all_cores": True}, **spec})
    first, second = ({"memory": "UB", "type": "UINT8", "offset": offset} for offset in (0, 32))
    barrier = {"pipe_barrier": {"pipe": "V"}, "site": {"file": "k.cc", "line": 1}}
    instructions = [copy(first, {"allocation": gm}), *flags("MTE2_V"),
                    {"vector": {"op": "SetCmpMask", "operands": [{}, first]}},
                    *([barrier] if "checks" in spec else []),
                    {"vector": {"op": "GetCmpMask", "operands": [second]}},
                    *flags("V_MTE3"), copy({"allocation": gm, "offset": 32}, second)]
    list(npu.Execute(iter([npu_pb2.ExecuteRequest(client=call("Attach", lease={}).client,
                                                  instructions=instructions, finish=True)])))
    assert not npu.AwaitReport(npu_pb2.LaunchRequest(device="d")).findings
    assert call("ReadMemory", allocation=gm, offset=32, size=16).data == b"\7" * 16

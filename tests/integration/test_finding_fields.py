"""A finding's facts are fields: ranges, flags and parties, and a kernel's stacks and names."""
import json

import pytest
from google.protobuf.json_format import MessageToDict

from stubs import FOR_EVER, Stream, flag

BUFFERS = "gm x half[128]; gm sync int32[32]; ub a half[128]; ub b half[128]\n"


@pytest.fixture
def findings(vnpu, script):
    return lambda text, *flags: vnpu("run", script(BUFFERS + text), "--json", *flags).findings


def column(finding, field):
    return [site.get(field) for site in finding["sites"]]


def test_a_race_has_its_bytes_and_accesses(findings):
    [race] = findings("launch 1; core 0:\nDataCopy b x\nAdds a[0:16] b[16:32] 1")
    assert race["bytes"] == {"name": "ub", "memory": "UB", "allocation": 0, "begin": "288",
                             "end": "320"}
    assert race["range"] == "ub[288:320)"
    assert column(race, "access") == ["write", "read"]


def test_an_access_outside_its_allocation_has_its_bytes(findings):
    [stop] = findings("launch 1; core 0:\nDataCopy a x[64:192]")
    assert stop["bytes"] == {"name": "x", "memory": "GM", "allocation": 1, "begin": "128",
                             "end": "384"}


@pytest.mark.parametrize("code, event, id", [
    ("SetFlag V_MTE3 2", "V_MTE3", 2),
    ("WaitFlag MTE2_V 3", "MTE2_V", 3),
    ("SetFlag V_S 1\nSetFlag V_S 1\nWaitFlag V_S 1\nWaitFlag V_S 1", "V_S", 1),
    ("SetFlag V_S 7; WaitFlag V_S 7", "V_S", 7),
    ("CrossCoreSetFlag 0 MTE3 5", "", 5),
    ("CrossCoreWaitFlag 4", "", 4),
])
def test_a_finding_about_a_flag_names_it(findings, code, event, id):
    [finding] = findings("launch 1; core 0:\n" + code)
    assert finding["sites"] and all(each == {"event": event, "id": id}
                                    for each in column(finding, "flag"))


def test_a_hang_has_its_instructions_parties_and_cycle(findings):
    [hang] = findings("launch 2; core 0:\nIBWait sync 1 0\ncore 1:\nIBWait sync 0 0")
    assert hang["cycle"] == ["aiv0", "aiv1"]
    assert column(hang, "instruction") == [f"IBWait (blockIdx {i}, eventID 0)" for i in (1, 0)]
    assert column(hang, "parties") == [[{"name": f"aiv{i} S", "state": "waiting"}] for i in (1, 0)]

    [hang] = findings("launch 2; core 0:\nIBWait sync 1 0\ncore 1:\nPipeBarrier V")
    assert hang["cycle"] == []
    assert column(hang, "parties") == [[{"name": "aiv1", "state": "finished"}]]


@pytest.mark.parametrize("poll", ["GetValue sync[9] uncached", "Dcci sync[9]; GetValue sync[9]"])
def test_a_poll_that_times_out_names_its_line_and_address(findings, poll):
    [timeout] = findings(f"launch 2; core 1:\nfor i in 0:1000000000000 {{ {poll} }}\n"
                         "core 0:\nIBWait sync 1 0", "--timeout", "1s")
    assert (timeout["kind"], timeout["range"]) == ("timeout", "sync[36:40)")
    assert list(zip(column(timeout, "core"), column(timeout, "line"))) == [("aiv1", 3), ("aiv0", 5)]
    assert "\naiv1 polls sync[36:40)" in timeout["message"]


def test_races_within_a_core_and_between_cores_stay_apart(findings):
    launch = "launch 2; core all:\nfor i in 0:2 { DataCopy x a }\n"
    for races in findings(launch), findings(launch + "launch 1; core 0:\nPipeBarrier V"):
        assert sorted(len(set(column(race, "core"))) for race in races) == [1, 2]


def site(line, *callers, **fields):
    return {"file": "k.asc", "line": line, "text": f"line {line}", "function": "Helper",
            "callers": [{"function": "Kernel", "file": "k.asc", "line": at} for at in callers],
            **fields}


@pytest.fixture
def launch(api):
    """launch(instructions...) runs them on one core of a recorded device, and gives findings."""
    api.CreateDevice(device="d", spec={"record": True})
    api.Allocate(device="d", size=1024)

    def run(*instructions):
        api.StartLaunch(device="d", spec={"roster": {"all_cores": True}, "timeout": FOR_EVER})
        Stream(api, api.attach(0)).send(*instructions, finish=True)
        return MessageToDict(api.AwaitReport(device="d")).get("findings", [])
    return run


@pytest.fixture
def replay(vnpu, api, tmp_path):
    def with_flags(*flags):
        path = tmp_path / "run.vnpu"
        path.write_bytes(api.Export(device="d").data)
        return vnpu("replay", path, *flags)
    return with_flags


def test_one_line_with_different_callers_stays_apart(launch, replay):
    def left_up(*callers):
        return [flag("set_flag", event_id=id, site=site(5, caller))
                for id, caller in enumerate(callers)]

    def summary(found):
        return [(each["sites"][0]["callers"][0]["line"], each["count"]) for each in found]
    assert summary(launch(*left_up(20, 21, 20))) == [(20, 2), (21, 1)]
    launch(*left_up(21, 22))
    assert summary(replay("--json").findings) == [(20, 2), (21, 2), (22, 1)]
    assert "    5 | line 5\n        in Helper\n        called from Kernel at k.asc:22\n" \
        in replay().stdout


def store(offset, **site_fields):
    return {"copy": {"destination": {"allocation": 1, "offset": offset}, "source": {"memory": "UB"},
                     "bytes": 32}, "site": site(**site_fields)}


def parameters(**offsets):
    return {"kernel": "Kernel", "buffers": [
        {"kind": "parameter", "name": name, "memory": "GM", "allocation": 1, "begin": offset,
         "end": 1024} for name, offset in offsets.items()]}


@pytest.mark.parametrize("offsets, remark", [
    ({"x": 0, "y": 512, "z": 768}, "at byte 32 of parameter y\n"),
    ({"x": 512, "y": 512}, "at byte 32 of parameter x or y\n"),
    ({"x": 768}, None),
])
def test_an_address_belongs_to_the_nearest_parameter_before_it(launch, replay, offsets, remark):
    launch(store(544, line=1, context_id=7, context=parameters(**offsets)),
           store(544, line=2, context_id=7))
    text = replay().stdout
    assert "  kernel: Kernel\n" in text
    assert f"  gm#1[544:576) is {remark}" in text if remark else "parameter" not in text


def test_the_names_of_an_unknown_context_are_absent(launch):
    [race] = launch(store(0, line=1, context_id=9), store(0, line=2, context_id=9))
    assert "kernel" not in race and column(race, "buffer") == [None, None]


def test_a_stack_is_cut_to_size_and_stays_text(launch, replay):
    launch(flag("set_flag", site=site(5, *range(1, 1000), function="\x1b[2J" + "f" * 5000)))
    [stored] = json.loads(replay("--json").stdout)["findings"][0]["sites"]
    assert len(stored["callers"]) == 32 and len(stored["function"]) < 300
    assert "\x1b" not in replay().stdout

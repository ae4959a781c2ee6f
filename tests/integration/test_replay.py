"""Recordings give the run's report again, and a file that is not a whole one is refused."""
import json
import queue
import random
import struct
import zlib

import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from vnpu.v1 import npu_pb2, recording_pb2

from harness import PATIENCE, ROOT, until
from test_cases import CASES, check, each_case, marks_in

MAGIC = b"\x89VNPU\r\n\n"
VERSION_1 = ROOT / "tests/recordings/version-1.vnpu"
RACE = CASES / "races/ib_wait_forgotten.npu"


def body_of(path):
    return recording_pb2.Recording.FromString(path.read_bytes()[20:-4])


def save(path, body, version=1):
    body = body if isinstance(body, bytes) else body.SerializeToString()
    path.write_bytes(MAGIC + struct.pack("<IQ", version, len(body)) + body
                     + struct.pack("<I", zlib.crc32(body)))
    return path


def with_other_accounting(path):
    """The recording as it looks to a release whose slices do another amount of work."""
    body = body_of(path)
    for entry in body.entries:
        if entry.HasField("slice"):
            entry.slice.budget = 1
            entry.slice.instructions += 1
    return save(path.with_suffix(".other"), body)


def places(findings):
    return sorted((each["kind"], sorted(site.get("line", 0) for site in each.get("sites", [])))
                  for each in findings)


@pytest.fixture
def recording(tmp_path):
    return tmp_path / "run.vnpu"


@each_case
def test_a_case_replays_as_it_ran(vnpu, recording, path):
    ran = vnpu("run", path, "--json", "--record", recording)
    check(path, ran)
    if any(mark.kind == "refused" for mark in marks_in(path)):
        return
    replayed = vnpu("replay", recording, "--json")
    assert (replayed.returncode, replayed.stdout) == (ran.returncode, ran.stdout), replayed.stderr
    check(path, vnpu("replay", with_other_accounting(recording), "--json"))
    lazy = vnpu("replay", recording, "--json", "--schedule", "lazy")
    assert set(lazy.kinds) ^ set(ran.kinds) <= ({"expect-failed"} if "race" in ran.kinds else set())


def test_the_text_needs_no_source(vnpu, script, recording):
    path = script(RACE.read_text())
    ran = vnpu("run", path, "--record", recording)
    path.unlink()
    replayed = vnpu("replay", recording)
    assert "DataCopy a z" in replayed.stdout
    assert replayed.stdout.splitlines()[:-1] == ran.stdout.splitlines()[:-1]
    assert replayed.stdout.splitlines()[-1] == f"{recording}: 1 error"


def test_ranks_on_a_server_are_recorded_in_pieces(vnpu, script, recording):
    server = vnpu.serve("--max-message-size", "64KiB")
    path = script(RACE.read_text().replace("gm z", "gm big int32[100000] = iota\ngm z")
                  + "expect big[99999] = 0\n")
    ran = vnpu.ranks(2, "run", path, "--json", "--server", server.address, "--record", recording)
    assert recording.stat().st_size > 400000
    replayed = vnpu("replay", recording, "--json")
    assert replayed.kinds == ["expect-failed", "race"]
    assert [each.stdout for each in ran] == [replayed.stdout] * 2


def test_options_add_to_the_recorded_ones(vnpu, script, recording):
    path = script("gm x half[16]\nub a half[16]\nlaunch 1\ncore 0:\nDataCopy x a\nDataCopy x a\n"
                  "expect x = 1\n")
    assert vnpu("run", path, "--record", recording, "--allow", "race").returncode == 1
    result = vnpu("replay", recording, "--json", "--allow", "expect-failed", "--check", "uninit")
    assert (result.returncode, result.kinds) == (0, ["expect-failed", "race", "uninit-read"])


def test_a_compiled_kernel_is_recorded(vnpu, tmp_path, recording):
    program, report = tmp_path / "poll", tmp_path / "report.json"
    assert vnpu("cc", ROOT / "tests/recordings/poll.asc", "-o", program).returncode == 0
    for schedule in "eager", "lazy", "random":
        env = {"VNPU_RECORD": str(recording), "VNPU_REPORT": str(report),
               "VNPU_SCHEDULE": schedule, "VNPU_CHECK": "redundant"}
        ran = vnpu.spawn(program, env=env).finish()
        assert (ran.returncode, ran.stdout) == (0, "7\n"), ran.stderr
        [advice] = json.loads(report.read_text())["findings"]
        assert "// spare" in advice["sites"][0]["text"]
        assert vnpu("replay", recording, "--json").findings == [advice]
        # A poll that did not wait for its write would leave the copies in a race.
        for seed in range(5):
            assert vnpu("replay", recording, "--json", "--schedule", "random",
                        "--seed", seed).findings == [advice]


def test_a_poll_waits_for_the_write_that_it_saw(vnpu, recording):
    def outcomes(path):
        return {str(places(vnpu("replay", path, "--json", "--schedule", "random",
                                "--seed", seed).findings)) for seed in range(8)}

    kept = [entry for entry in body_of(VERSION_1).entries if not entry.HasField("precedence")]
    [recorded] = outcomes(VERSION_1)
    assert outcomes(save(recording, recording_pb2.Recording(entries=kept))) != {recorded}


class Device:
    """A recorded device, driven call by call."""

    def __init__(self, npu, path):
        self.npu, self.path = npu, path
        npu.CreateDevice(npu_pb2.CreateDeviceRequest(device="d", spec={"record": True}))

    def start(self, **spec):
        self.npu.StartLaunch(npu_pb2.StartLaunchRequest(device="d", spec=spec))

    def attach(self, **fields):
        return self.npu.Attach(npu_pb2.AttachRequest(device="d", **{"lease": {}, **fields})).client

    def flag(self, line, **fields):
        return npu_pb2.FlagRequest(device="d", site={"file": "k.cc", "line": line},
                                   **{"event": "MTE2_V", **fields})

    def report(self, method="AwaitReport"):
        report = getattr(self.npu, method)(npu_pb2.LaunchRequest(device="d"), timeout=PATIENCE)
        return MessageToDict(report).get("findings", [])

    def export(self):
        self.path.write_bytes(self.npu.Export(npu_pb2.ExportRequest(device="d")).data)
        return self.path


@pytest.fixture
def device(npu, recording):
    return Device(npu, recording)


def status_of(call, request):
    with pytest.raises(grpc.RpcError) as error:
        call(request)
    return error.value.code().name


def assert_replays(vnpu, device, findings, kinds):
    assert sorted(each["kind"] for each in findings) == kinds
    path = device.export()
    for arguments in [path], [with_other_accounting(path)], [path, "--schedule", "random"]:
        assert places(vnpu("replay", *arguments, "--json").findings) == places(findings), arguments
    assert [each["message"] for each in vnpu("replay", path, "--json").findings] \
        == [each["message"] for each in findings]


@pytest.mark.parametrize("roster, timeout", [
    (None, {}), (None, {"nanos": 1000000}), ({"all_cores": True}, {})])
def test_a_withdrawn_wait_takes_no_flag(vnpu, npu, device, roster, timeout):
    device.start(roster=roster)
    client = device.attach() if roster else ""
    wait = device.flag(1, client=client, timeout=timeout)
    assert status_of(npu.WaitFlag, wait) == "DEADLINE_EXCEEDED"
    npu.SetFlag(device.flag(2, client=client))
    assert_replays(vnpu, device, device.report("EndLaunch"), ["unconsumed-flag"])


def test_a_timeout_is_replayed(vnpu, npu, device):
    device.start(blocks=2, roster={"all_cores": True}, timeout={"seconds": 2})
    request = npu_pb2.SlotRequest(client=device.attach(core=1), site={"file": "k.cc", "line": 4})
    assert status_of(npu.IBWait, request) == "ABORTED"
    assert_replays(vnpu, device, device.report(), ["timeout"])


def test_a_lost_peer_is_replayed(vnpu, device):
    device.start(blocks=2, roster={"all_cores": True})
    device.attach(lease={"nanos": 1000000}, host="far away")
    assert_replays(vnpu, device, device.report(), ["peer-lost"])


def test_a_running_launch_replays_as_far_as_it_got(vnpu, npu, device):
    device.start(roster={"all_cores": True}, timeout={})
    requests = queue.SimpleQueue()
    instructions = [{"set_flag": {"event": "V_S"}}] * 2
    requests.put(npu_pb2.ExecuteRequest(client=device.attach(), instructions=instructions))
    stream = npu.Execute(iter(requests.get, None))
    until(lambda: npu.GetState(npu_pb2.DeviceRequest(device="d")).summary.instructions == 2)
    result = vnpu("replay", device.export(), "--json")
    requests.put(None)
    stream.cancel()
    assert result.kinds == ["double-set"] and json.loads(result.stdout)["stopped"]


def test_export_refuses_what_it_does_not_have(npu, device):
    request = npu_pb2.ExportRequest
    assert status_of(npu.Export, request(device="default")) == "FAILED_PRECONDITION"
    assert status_of(npu.Export, request(device="d", offset=1)) == "INVALID_ARGUMENT"
    assert status_of(npu.Export, request(device="d", format=9)) == "INVALID_ARGUMENT"
    first = npu.Export(request(device="d"))
    for offset in -1, first.total_bytes + 1:
        later = request(device="d", document=first.document, offset=offset)
        assert status_of(npu.Export, later) == "INVALID_ARGUMENT"


def test_a_document_goes_when_it_is_replaced_or_read(npu, device):
    megabyte = 1 << 20

    def piece(document, number):
        return npu_pb2.ExportRequest(device="d", document=document, offset=number * megabyte)
    gm = npu.Allocate(npu_pb2.AllocateRequest(device="d", size=2 * megabyte)).id
    npu.WriteMemory(npu_pb2.WriteMemoryRequest(device="d", allocation=gm, data=bytes(2 * megabyte)))
    old, new = (npu.Export(piece("", 0)).document for _ in range(2))
    assert status_of(npu.Export, piece(old, 1)) == "FAILED_PRECONDITION"
    assert len(npu.Export(piece(new, 1)).data) == megabyte
    assert npu.Export(piece(new, 2)) == npu.Export(piece(new, 2))
    assert status_of(npu.Export, piece(new, 1)) == "FAILED_PRECONDITION"


def test_a_recording_past_the_limit_is_not_written(vnpu, script, recording):
    server = vnpu.serve("--max-recording-size", "64KiB")
    path = script("gm big int32[100000] = iota\n" + RACE.read_text())
    result = vnpu("run", path, "--server", server.address, "--record", recording)
    assert result.returncode == 3 and "[race]" in result.stdout
    assert f"{recording} was not written" in result.stderr
    assert "--max-recording-size" in result.stderr and not recording.exists()


@pytest.mark.parametrize("flag", ["--record", "--html", "--trace"])
def test_an_unwritable_path_is_refused_before_the_run(vnpu, server, tmp_path, flag):
    for path in tmp_path, tmp_path / "missing/file":
        for result in vnpu.ranks(2, "run", RACE, "--server", server.address, flag, path):
            assert (result.returncode, result.stdout) == (2, "")
            assert f"cannot write {path}" in result.stderr


def test_a_refused_run_is_recorded(vnpu, script, recording):
    path = script(RACE.read_text() + "launch 2\ncore all:\nGetValue z[1/block]\n")
    assert vnpu("run", path, "--record", recording).returncode == 2
    assert "race" in vnpu("replay", recording, "--json").kinds


@pytest.mark.parametrize("options", [[], ["--schedule", "lazy"]])
def test_version_1_still_opens(vnpu, options):
    """Never make this file again: it stands for those that users have kept.

    It has a poll that orders two copies, a race, a right and a wrong expectation, an open launch
    with a withdrawn wait, and a launch that timed out.
    """
    assert places(vnpu("replay", VERSION_1, "--json", *options).findings) == [
        ("expect-failed", [31]), ("race", [21, 22]), ("timeout", [50]), ("unconsumed-flag", [41])]


@pytest.mark.parametrize("damage, cause", [
    (lambda whole: b"", "is empty"),
    (lambda whole: b"launch 1\n", "is not a recording"),
    (lambda whole: whole.replace(b"\r\n", b"\n"), "is not a recording"),
    *[(lambda whole, size=size: whole[:size], "is truncated") for size in (3, 10, 20, 200, -4, -1)],
    (lambda whole: whole[:8] + struct.pack("<I", 99) + whole[12:], "needs a newer vnpu"),
    (lambda whole: whole[:12] + b"\xff" * 8 + whole[20:], "header is impossible"),
    (lambda whole: whole[:99] + bytes([whole[99] ^ 1]) + whole[100:], "checksum does not match"),
    (lambda whole: whole + b"\n", "goes on after its end"),
])
def test_a_damaged_file_is_refused(vnpu, recording, damage, cause):
    recording.write_bytes(damage(VERSION_1.read_bytes()))
    result = vnpu("replay", recording, "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert str(recording) in result.stderr and cause in result.stderr


OPEN = {"start_launch": {}}


@pytest.mark.parametrize("entries, cause", [
    ([{}], "not one of the host's"),
    ([OPEN, OPEN], "cannot be part of one"),
    ([{"free": 9}], "no allocation 9"),
    ([{"allocate": {"size": 1 << 60}}], "--max-device-gm"),
    ([{"start_launch": {"blocks": 1 << 31}}], "--max-blocks"),
    ([OPEN, {"batch": {"client": 5}}], "client 5 has not attached"),
    ([OPEN, {"attach": {"client": 1, "role": {"core": -1}}}], "core is -1"),
    ([OPEN, {"attach": {"client": 1}}, {"batch": {"client": 1, "packed": b"\xff"}}], "packed"),
    ([OPEN, {"anonymous_call": {"packed": b"\0\0", "call": {"number": 1}}}], "anonymous call"),
    ([OPEN, {"lose_rank": {}}], "no rank 0 of 0"),
])
def test_entries_that_no_device_made_are_refused(vnpu, recording, entries, cause):
    result = vnpu("replay", save(recording, recording_pb2.Recording(entries=entries)))
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


def test_shuffled_and_mutated_entries_never_crash(vnpu, recording):
    chance = random.Random(1)
    for _ in range(40):
        entries = list(body_of(VERSION_1).entries)
        for _ in range(3):
            entries.insert(chance.randrange(len(entries)), chance.choice(entries))
            entries.remove(chance.choice(entries))
            batch = chance.choice([each.batch for each in entries if each.batch.packed])
            at = chance.randrange(len(batch.packed))
            byte = bytes([chance.randrange(128)])
            batch.packed = batch.packed[:at] + byte + batch.packed[at + 1:]
        options = chance.choice([[], ["--schedule", "random"], ["--check", "redundant"]])
        result = vnpu("replay", save(recording, recording_pb2.Recording(entries=entries)), *options)
        assert result.returncode in (0, 1, 2), result.stderr

"""The cube core from each way in: a kernel, scripts, recordings and the protocol."""
import json
import re
import struct

import pytest

from harness import ROOT, Vnpu
from stubs import Code, Stream, kinds, refused

MATMUL = ROOT / "examples/ascendc/matmul.asc"
CASES = ROOT / "tests/cases/cube"
PAIRS = re.search(r"enum Pair \{ (.*) \}", MATMUL.read_text())[1].split(", ")


def lines_of(pair):
    return {number: re.search(r"HardEvent::(\w+)", line)[1]
            for number, line in enumerate(MATMUL.read_text().splitlines(), 1)
            if f"Has({pair})" in line}


@pytest.fixture(scope="module")
def matmul(tmp_path_factory):
    """matmul(arguments..., NAME=VALUE...) gives the run and its findings."""
    folder = tmp_path_factory.mktemp("matmul")
    with Vnpu() as vnpu:
        built = vnpu("cc", MATMUL, "-o", folder / "matmul")
        assert (built.returncode, built.stderr) == (0, "")

        def run(*arguments, **env):
            report = folder / "report.json"
            result = vnpu.spawn(folder / "matmul", *arguments,
                                env={"VNPU_REPORT": str(report), **env}).finish()
            return result, json.loads(report.read_text()).get("findings", [])

        yield run


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random"])
def test_the_matmul_is_right_in_every_schedule(matmul, schedule):
    result, findings = matmul(VNPU_SCHEDULE=schedule, VNPU_CHECK="uninit")
    assert (result.returncode, result.stdout, findings) == (0, "0 of 16384 results are wrong\n", [])


def test_every_flag_of_the_matmul_belongs_to_a_pair():
    flags = [number for number, line in enumerate(MATMUL.read_text().splitlines(), 1)
             if re.search(r"(Set|Wait)Flag<", line)]
    assert sorted(number for pair in PAIRS for number in lines_of(pair)) == flags


@pytest.mark.parametrize("pair", PAIRS)
def test_each_pair_is_missed_if_left_out_or_else_is_called_redundant(matmul, pair):
    _, advice = matmul(VNPU_CHECK="redundant")
    called_redundant = {site["line"] for finding in advice for site in finding["sites"]}
    result, findings = matmul(PAIRS.index(pair))
    if pair == "kNeedless":
        assert (result.returncode, findings, called_redundant) == (0, [], set(lines_of(pair)))
        return
    (event,) = set(lines_of(pair).values())
    assert result.returncode == 1 and not called_redundant & set(lines_of(pair))
    assert any(finding["kind"] == "race" and event in finding["fix"] for finding in findings)


def test_a_missing_flag_shows_as_wrong_numbers_in_the_lazy_schedule(matmul):
    result, _ = matmul(PAIRS.index("kResultFull"), VNPU_SCHEDULE="lazy")
    assert not result.stdout.startswith("0 of")


def test_a_barrier_after_a_large_product_is_called_redundant(vnpu, tmp_path):
    for name, wanted in [("large_products_order_themselves", ["redundant-sync"]),
                         ("small_products_race", [])]:
        path = tmp_path / f"{name}.npu"
        text = (CASES / f"{name}.npu").read_text()
        path.write_text(re.sub(r"(.*accumulate)", r"  PipeBarrier M\n\1", text))
        assert vnpu("run", path, "--json", "--check", "redundant").kinds == wanted


def format_version(recording):
    return struct.unpack_from("<I", recording.read_bytes(), 8)[0]


def test_a_recording_replays_is_drawn_and_has_a_later_format(vnpu, tmp_path):
    recording, page = tmp_path / "run.vnpu", tmp_path / "run.html"
    ran = vnpu("run", CASES / "unit_flags_never_dropped.npu", "--json", "--record", recording)
    replayed = vnpu("replay", recording, "--json", "--html", page)
    assert ran.kinds == ["deadlock"] and replayed.findings == ran.findings
    assert "writes l0c[0:1024) (m=16 n=16 k=16 unit_flag=3)" in page.read_text()
    assert format_version(recording) == 2

    vnpu("run", ROOT / "examples/scripts/race.npu", "--record", recording)
    assert format_version(recording) == 1


def cube(op, *operands, **arguments):
    return {"cube": {"op": op, "operands": operands,
                     "arguments": [{"name": n, "value": v} for n, v in arguments.items()]}}


def test_the_protocol_multiplies(api):
    api.launch(blocks=1, kernel="aic")
    twos, result = (api.Allocate(device="d", size=1024).id for _ in range(2))
    api.WriteMemory(device="d", allocation=twos, data=struct.pack("<256e", *[2] * 256))
    a, b = ({"memory": memory, "type": "HALF"} for memory in ("L0A", "L0B"))
    c = {"memory": "L0C", "type": "FLOAT"}
    Stream(api, api.attach(0)).ask(
        *(cube("LoadData", to, {"allocation": twos, "type": "HALF"}, count=1) for to in (a, b)),
        {"pipe_barrier": {"pipe": "ALL"}}, cube("Mmad", c, a, b, m=16, n=16, k=9, unit_flag=3),
        cube("Fixpipe", {"allocation": result, "type": "FLOAT"}, c, m=16, n=16, source_stride=16,
             destination_stride=16, unit_flag=3), finish=True)
    assert kinds(api.AwaitReport(device="d")) == []
    data = api.ReadMemory(device="d", allocation=result, size=1024).data
    assert set(struct.unpack("<256f", data)) == {36}


def test_the_protocol_names_an_unknown_argument(api):
    api.launch(blocks=1, kernel="aic")
    stream = Stream(api, api.attach(0))
    refused(Code.INVALID_ARGUMENT, lambda: stream.ask(cube("Mmad", depth=1)), "'depth' is unknown")

"""A compiled kernel's findings have its name, their call stacks, and the names of their bytes."""
import json

import pytest

from harness import ROOT, Vnpu

SOURCE = ROOT / "tests/ascendc/placed.asc"


def line_of(text):
    [number] = [n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line]
    return number


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("placed") / "placed"
    with Vnpu() as vnpu:
        result = vnpu("cc", SOURCE, "-o", path)
    assert result.returncode == 0, result.stderr
    return path


@pytest.fixture
def run(vnpu, program, tmp_path):
    """run(kernel, VARIABLE=value...) gives the program's result and its findings."""
    def launch(kernel, **env):
        report = tmp_path / "report.json"
        result = vnpu.spawn(program, kernel, env={"VNPU_REPORT": str(report), **env}).finish()
        return result, json.loads(report.read_text())["findings"]
    return launch


def test_two_callers_of_one_line_stay_apart(run):
    result, races = run("TwoCallers")
    assert [(race["kernel"], race["count"]) for race in races] == [("TwoCallers", 2)] * 2
    loads = sorted((race["sites"][0] for race in races), key=lambda s: s["callers"][0]["line"])
    for load, call in zip(loads, ["into the queue", "into the buffer"]):
        assert (load["function"], load["line"]) == ("Loader::Load", line_of("void Load("))
        assert [(frame["function"], frame["line"]) for frame in load["callers"]] == [
            ("Loader::Process", line_of(call)), ("TwoCallers", line_of("loader.Process"))]
    assert f"called from Loader::Process at {SOURCE}:{line_of('into the queue')}\n" in result.stderr
    # Load stands below Use in the file, but no loop leads from one to the other.
    assert "earlier pass" not in result.stderr


def test_local_bytes_are_named_after_their_queue_or_buffer(run):
    text = run("TwoCallers")[0].stderr
    queue, buffer = line_of("InitBuffer(this->inputs"), line_of("InitBuffer(scratch")
    assert f"ub[512:768) is at byte 0 of buffer 1 of queue inputs ({SOURCE}:{queue})\n" in text
    assert f"ub[0:256) is at byte 0 of buffer scratch ({SOURCE}:{buffer})\n" in text


def test_each_site_has_the_name_that_held_at_its_time(run):
    [race] = run("Relayout")[1]
    assert [site["buffer"]["name"] for site in race["sites"]] == ["before", "after"]


def test_gm_is_named_after_its_parameter_in_both_kinds_of_race(run):
    result, races = run("Overwrite")
    assert sorted(len({site["core"] for site in race["sites"]}) for race in races) == [1, 2]
    assert result.stderr.count("gm#1[544:576) is at byte 32 of parameter z\n") == 2


def test_a_recording_and_the_page_keep_stacks_and_names(vnpu, run, tmp_path):
    recording, page = tmp_path / "run.vnpu", tmp_path / "run.html"
    races = run("TwoCallers", VNPU_RECORD=str(recording), VNPU_HTML=str(page))[1]
    assert vnpu("replay", recording, "--json").findings == races
    for words in "called from Loader::Process", "of queue inputs", '"kernel":"TwoCallers"':
        assert words in page.read_text()


def test_the_fix_for_an_id_that_was_fetched_twice_cures(run):
    [double_set] = run("Fetch")[1]
    assert "AllocEventID (FetchEventID reserves none" in double_set["fix"]
    assert run("Alloc")[1] == []


def test_a_kernel_reads_a_baseline(vnpu, run, tmp_path):
    assert run("TwoCallers")[0].returncode == 1
    baseline = tmp_path / "baseline.json"
    baseline.write_text(vnpu("baseline", tmp_path / "report.json").stdout)
    result, races = run("TwoCallers", VNPU_BASELINE=str(baseline))
    assert (result.returncode, [race["severity"] for race in races]) == (0, ["warning"] * 2)
    assert run("Overwrite", VNPU_BASELINE=str(baseline))[0].returncode == 1

"""`vnpu baseline` and `vnpu sarif`, on the reports of scripts."""
import json

import pytest

HEAD = "gm x half[128]; ub a half[128]; ub b half[128]; ub c half[128]\nlaunch 1\ncore 0:\n"
RACE = "DataCopy a x\nAdds b a 1\n"
FILE = "my kernels/k.npu"


@pytest.fixture
def project(vnpu, tmp_path):
    """project(arguments...) runs vnpu in a folder that has the script `text` as FILE."""
    def run(*args, text=None, root="checkout", **options):
        path = tmp_path / root / FILE
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is not None:
            path.write_text(HEAD + text)
        return vnpu(*[path if arg == FILE else arg for arg in args], cwd=tmp_path / root, **options)
    return run


@pytest.fixture
def convert(project, tmp_path):
    """convert(command, scripts...) gives what the command prints for their reports."""
    def run(command, *texts):
        reports = [tmp_path / f"{number}.json" for number in range(len(texts))]
        for report, text in zip(reports, texts):
            report.write_text(project("run", FILE, "--json", text=text).stdout)
        result = project(command, *reports)
        assert result.returncode == 0, result.stderr
        return result.stdout
    return run


@pytest.fixture
def baseline(convert, tmp_path):
    path = tmp_path / "baseline.json"
    path.write_text(convert("baseline", RACE))
    return path


def severities(result):
    assert result.returncode == any(each["severity"] == "error" for each in result.findings)
    return [each["severity"] for each in result.findings]


def test_a_baseline_has_no_line_numbers_and_no_absolute_paths(baseline):
    assert json.loads(baseline.read_text()) == {"findings": [{"kind": "race", "sites": [
        {"file": FILE, "function": "", "text": text} for text in ("Adds b a 1", "DataCopy a x")]}]}


@pytest.mark.parametrize("text, wanted", [
    (RACE, ["warning"]),
    ("# moved\n\n    DataCopy  a x\nDuplicate c 1\n\tAdds b a 1\n", ["warning"]),
    ("DataCopy a x\nAdds b a 2\n", ["error"]),
    (RACE + "GetValue b[0]\n", ["warning", "error"]),
    (RACE + "PipeBarrier ALL\n" + RACE, ["warning", "error"]),
    (RACE + "WaitFlag V_S 0\n", ["error", "error"]),
], ids=["the same", "moved", "edited", "another", "a copy", "stopped"])
def test_a_baseline_accepts_only_what_it_lists(project, baseline, text, wanted):
    result = project("run", FILE, "--json", "--baseline", baseline, text=text, root="elsewhere")
    assert severities(result) == wanted


def test_a_baseline_holds_for_its_own_file_only(vnpu, script, baseline):
    result = vnpu("run", script(HEAD + RACE, "k.npu"), "--json", "--baseline", baseline)
    assert severities(result) == ["error"]


def test_a_replay_and_an_expectation_take_a_baseline(project, convert, baseline):
    text = RACE + "expect x = 1\n"
    baseline.write_text(convert("baseline", text))
    env = {"VNPU_BASELINE": str(baseline)}
    for command in ["run", FILE, "--record", "run.vnpu"], ["replay", "run.vnpu"]:
        assert severities(project(*command, "--json", env=env)) == ["warning", "warning"]


def test_a_baseline_is_written_again_from_a_run_that_it_passed(project, baseline, tmp_path):
    report = tmp_path / "report.json"
    report.write_text(project("run", FILE, "--json", "--baseline", baseline).stdout)
    with report.open() as stdin:
        assert project("baseline", "-", stdin=stdin).stdout == baseline.read_text()


def test_a_baseline_merges_reports_in_any_order(convert):
    other = "SetFlag V_S 0\n"
    merged = convert("baseline", RACE, other, RACE)
    assert merged == convert("baseline", other, RACE)
    assert [each["kind"] for each in json.loads(merged)["findings"]] == ["race", "unconsumed-flag"]
    assert json.loads(convert("baseline", "")) == {"findings": []}


def test_a_baseline_as_windows_saves_it(project, baseline):
    baseline.write_bytes(b"\xef\xbb\xbf" + baseline.read_bytes().replace(b"\n", b"\r\n"))
    assert severities(project("run", FILE, "--json", "--baseline", baseline)) == ["warning"]


def test_an_edited_kind_is_read_in_any_case_or_refused(project, baseline):
    written = baseline.read_text()
    baseline.write_text(written.replace('"race"', '"Race"'))
    assert severities(project("run", FILE, "--json", "--baseline", baseline)) == ["warning"]
    baseline.write_text(written.replace('"race"', '"races"'))
    result = project("run", FILE, "--baseline", baseline)
    assert result.returncode == 2 and f"entry 1 of {baseline} has the kind 'races'" in result.stderr


def test_a_baseline_of_an_incomplete_report_says_so(project, tmp_path):
    report = tmp_path / "report.json"
    report.write_text('{"omittedFindings": 2}')
    result = project("baseline", report)
    assert result.returncode == 0 and "past --max-findings" in result.stderr


@pytest.mark.parametrize("content, cause", [
    (None, "cannot read"), (b"", "is not a report"), (b'{"findings": [', "is not a report"),
    (b'{"runs": []}', "runs"), ('{"findings": []}'.encode("utf-16"), "UTF-8"),
])
def test_a_bad_baseline_is_refused_before_the_run(project, tmp_path, content, cause):
    path = tmp_path / "bad.json"
    if content is not None:
        path.write_bytes(content)
    for command in ["run", FILE, "--baseline"], ["baseline"], ["sarif"]:
        result = project(*command, path, text="")
        assert (result.returncode, result.stdout) == (2, "")
        assert str(path) in result.stderr and cause in result.stderr


def test_a_report_does_not_replace_the_baseline(project, baseline):
    before = baseline.read_text()
    result = project("run", FILE, "--baseline", baseline, env={"VNPU_REPORT": str(baseline)})
    assert result.returncode == 2 and "is the baseline" in result.stderr
    assert baseline.read_text() == before


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_sarif_puts_a_finding_at_its_lines(convert):
    log = json.loads(convert("sarif", RACE + "SetFlag V_S 7; WaitFlag V_S 7\n"))
    [run] = log["runs"]
    assert (log["version"], run["tool"]["driver"]["name"]) == ("2.1.0", "vnpu")
    assert run["tool"]["driver"]["rules"] == [{"id": "race"}, {"id": "reserved-id"}]
    race, reserved = run["results"]
    assert (race["ruleId"], race["level"], reserved["level"]) == ("race", "error", "warning")
    assert [place(each) for each in race["locations"]] == [("my%20kernels/k.npu", 5)]
    assert [place(each) for each in race["relatedLocations"]] == [("my%20kernels/k.npu", 4)]
    assert "\nfix: put SetFlag MTE2_V 0" in race["message"]["text"]


def test_sarif_has_stacks_and_keeps_text_as_text(vnpu, tmp_path):
    site = {"file": '/far/"a".asc', "line": 5, "function": "Helper",
            "callers": [{"function": "Kernel", "file": "b.asc", "line": 9}]}
    report = tmp_path / "report.json"
    report.write_text(json.dumps({"findings": [
        {"kind": "race", "severity": "error", "message": 'a "{0}" \\', "sites": [site]},
        {"kind": "timeout", "severity": "error", "message": "nowhere"}]}))
    placed, unplaced = json.loads(vnpu("sarif", report).stdout)["runs"][0]["results"]
    assert placed["message"]["text"] == 'a "{{0}}" \\'
    assert [place(frame["location"]) for frame in placed["stacks"][0]["frames"]] == [
        ("file:///far/%22a%22.asc", 5), ("b.asc", 9)]
    assert unplaced["locations"] == []

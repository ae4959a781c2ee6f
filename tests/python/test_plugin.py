"""The pytest plugin, in projects that have installed nothing."""
import json
from xml.etree import ElementTree

import pytest

import sample

TESTS = """
import contextlib, unittest, pytest, vnpu
from sample import double, double_in_extension, extension, kernels

def ignoring(launch, *arguments):
    with contextlib.suppress(Exception):
        launch(*arguments)

@pytest.fixture
def racing_afterwards():
    yield
    double_in_extension(waits=False)

def test_raises(): double(waits=False)
def test_clean(): double(waits=True)
def test_ignores(): ignoring(double, False)
def test_extension(): double_in_extension(waits=False)
def test_clean_extension(): double_in_extension(waits=True)
def test_fails_anyway(): double_in_extension(waits=False); assert 1 == 2
def test_skips(): double_in_extension(waits=False); pytest.skip()
def test_teardown(racing_afterwards): pass
def test_crashes(): kernels().crash[1](1 << 46 | 1 << 20)
def test_refused(): extension().launch_no_blocks()
@pytest.mark.vnpu_allow("race")
def test_allowed(): double(waits=False); double_in_extension(waits=False)
@pytest.mark.vnpu_allow("race@kernels.asc:1")
def test_allowed_elsewhere(): double(waits=False)
@pytest.mark.xfail(raises=vnpu.KernelError)
def test_known_to_fail(): double(waits=False)
def test_expected():
    with vnpu.expect("deadlock"): kernels().hang[1]()
class Case(unittest.TestCase):
    def test_unittest(self): double_in_extension(waits=False)
"""
RACE = f"kernels.asc:{sample.RACE_LINE}: error"
RACING = {"raises", "ignores", "extension", "fails_anyway", "skips", "teardown",
          "allowed_elsewhere", "unittest"}
FAILING = RACING | {"crashes", "refused"}


@pytest.fixture
def run(python, tmp_path):
    """run(text, args...) gives pytest's result, and the failures' texts by the test's name."""
    def run_tests(text, *args, **env):
        (tmp_path / "test_it.py").write_text(text)
        result = python("-m", "pytest", "-q", "--strict-markers", "--junit-xml=tests.xml", *args,
                        env=env).finish()
        cases = ElementTree.parse(tmp_path / "tests.xml").iter("testcase")
        return result, {case.get("name").removeprefix("test_"): failure.text for case in cases
                        for failure in case if failure.tag in ("failure", "error")}
    return run_tests


@pytest.mark.parametrize("workers", [0, 2])
def test_a_finding_fails_the_test_that_caused_it(run, tmp_path, workers):
    (tmp_path / "conftest.py").write_text("import sample\nsample.double(waits=True)\n")
    result, failures = run(TESTS, f"-n{workers}", "--vnpu-html=pages")
    assert result.returncode == 1 and set(failures) == FAILING, result.stdout
    assert all(RACE in failures[name] for name in RACING)
    assert "assert 1 == 2" in failures["fails_anyway"] and "[out-of-bounds]" in failures["crashes"]
    assert "0 blocks" in failures["refused"]
    assert "1 xfailed" in result.stdout and "KernelWarning" in result.stdout

    pages = {page.name.split("test_")[-1].split("-")[0]: page
             for page in tmp_path.glob("pages/*.html")}
    assert set(pages) == set(failures)
    assert all(f"vnpu page: {page}" in result.stdout for page in pages.values())
    assert '"race"' in pages["extension"].read_text()
    assert '"race"' not in pages["crashes"].read_text()


def test_tensors_outlive_the_device_of_each_page(run):
    result, _ = run("""if True:
        import pytest, sample, torch
        x = torch.ones(64).npu()
        @pytest.mark.parametrize("wanted", [2, 4])
        def test_doubles(wanted):
            sample.kernels().twice_float[1](x, x, 64, True)
            assert x.tolist() == [wanted] * 64""", "--vnpu-html=pages")
    assert result.returncode == 0 and "2 passed" in result.stdout, result.stdout


def test_accepted_findings_leave_vnpu_exec_content(run):
    result, failures = run(TESTS, "-k", "clean or expected or allowed and not elsewhere")
    assert (result.returncode, failures) == (0, {}) and "4 passed" in result.stdout


def test_a_finding_during_collection_is_no_tests_fault(run):
    result, failures = run(TESTS + "ignoring(double, False)")
    assert result.returncode == 2 and list(failures) == ["it"] and RACE in failures["it"]


def test_the_baseline_applies(run, command, tmp_path):
    run(TESTS, "-k", "test_raises", VNPU_REPORT="report.json")
    (tmp_path / "known.json").write_text(command("baseline", tmp_path / "report.json").stdout)
    (tmp_path / "pytest.ini").write_text("[pytest]\nvnpu_baseline = known.json\n")
    moving = "@pytest.fixture(autouse=True)\ndef move(monkeypatch): monkeypatch.chdir('/')"
    _, failures = run(TESTS + moving, "-k", "test_raises or test_extension or crashes")
    assert list(failures) == ["crashes"]


def test_workers_share_a_server_and_vnpu_execs_report(run, server, tmp_path):
    _, failures = run(TESTS, "-n2", VNPU_SERVER=server.address, VNPU_DEVICE="shared",
                      VNPU_HTML="run.html", VNPU_REPORT="report.json")
    assert set(failures) == FAILING
    assert {page.name for page in tmp_path.glob("*.html")} == {"run.gw0.html", "run.gw1.html"}
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    assert {finding["kind"] for finding in findings} == {"race", "out-of-bounds"}


def test_a_projects_own_package_named_vnpu_still_imports(run, tmp_path):
    (tmp_path / "vnpu").mkdir()
    (tmp_path / "vnpu/__init__.py").write_text("theirs = True\n")
    result, _ = run("import vnpu\ndef test_it(): assert vnpu.theirs\n")
    assert result.returncode == 0, result.stdout

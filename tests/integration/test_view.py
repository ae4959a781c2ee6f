"""--html in a real browser, and --trace as the trace-event format defines it."""
import collections
import json
import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import ROOT

EXAMPLES = ROOT / "examples/scripts"
BUFFERS = "gm x half[128]\ngm sync int32[2048]\nub a half[128]\nub b half[128]\n"
ROUND = """
  DataCopy a x
  SetFlag MTE2_V 0
  WaitFlag MTE2_V 0
  Muls b a 2
  SetFlag V_MTE2 0
  WaitFlag V_MTE2 0
  PipeBarrier V
  PipeBarrier MTE2
"""
RACE = "DataCopy a x  # racing load\nMuls b a 3  # racing use\nPipeBarrier ALL\n"
MARKUP = '</script><img src=x onerror="document.title=1"><!-- &amp; \\ \'"'


def rounds(count):
    return f"for i in 0:{count} {{{ROUND}}}\nPipeBarrier ALL\n"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and driver, "chromium and chromedriver must be on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update",
                 "--disable-sync", "--disable-dev-shm-usage", "--window-size=1400,900",
                 f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(driver), options=options) as chrome:
        yield chrome


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        self.path = path
        browser.get(path.as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector)

    def lit_lines(self):
        """The source lines of the instructions that are lit up and that the mouse can reach."""
        return sorted(self.browser.execute_script("""
            return [...document.querySelectorAll('.step.lit')].flatMap((step) => {
              const {x, y, width, height} = step.firstChild.getBoundingClientRect();
              const topmost = document.elementFromPoint(x + width / 2, y + height / 2);
              if (!step.contains(topmost)) return [];
              step.dispatchEvent(new Event('mouseenter'));
              return [document.querySelector('#detail').lastChild.textContent];
            })"""))


@pytest.fixture
def page(vnpu, browser, script, tmp_path):
    """page(text or path, arguments...) runs a script and opens its page, which must not throw."""
    def run_and_open(source, *args):
        path = script(source) if isinstance(source, str) else source
        result = vnpu("run", path, "--html", tmp_path / "run.html", *args)
        assert result.returncode in (0, 1), result.stderr
        return Page(browser, tmp_path / "run.html")
    yield run_and_open
    assert browser.get_log("browser") == []


def test_a_race_shows_its_source_and_its_fix(page):
    race = page(EXAMPLES / "race.npu")
    assert race.texts("#verdict") == ["1 error"]
    assert race.texts(".site pre") == ["DataCopy tile x", "Muls doubled tile 2"]
    assert "SetFlag MTE2_V 0" in race.texts(".fix")[0]
    assert race.lit_lines() == ["DataCopy tile x", "Muls doubled tile 2"]
    assert race.texts(".pipe") == ["MTE2", "V"]
    assert race.texts(".conflict, .caption") == ["not ordered", "logical time"]


def test_a_click_on_a_finding_goes_to_its_instructions(page):
    second = "DataCopy a x  # first load\nDataCopy a x  # second load\n"
    run = page(f"{BUFFERS}launch 1\ncore 0:\n{RACE}"
               f"launch 1\ncore 0:\n{rounds(50)}{second}")
    assert run.lit_lines() == ["DataCopy a x  # racing load", "Muls b a 3  # racing use"]
    run.all(".finding h3")[1].click()
    assert run.lit_lines() == second.splitlines()
    assert run.texts("#launch :checked") == ["Launch 2"]
    assert run.all(".arrow")

    run.all("#launch option")[0].click()
    assert run.texts(".pipe") == ["S", "MTE2", "V"] and not run.all(".lit")


def test_distant_sites_are_folded_into_sight(page):
    run = page(f"{BUFFERS}launch 2\ncore 0:\nDataCopy x a\ncore 1:\n"
               "for i in 0:100 {\nPipeBarrier MTE3\n}\nDataCopy x b\n")
    assert run.lit_lines() == ["DataCopy x a", "DataCopy x b"]
    run.all(".gap.folded")[0].click()
    assert run.lit_lines() == ["DataCopy x a"]


def test_scalar_accesses_that_share_a_position_are_told_apart(page):
    run = page(f"{BUFFERS}launch 1\ncore 0:\nDataCopy a x\n"
               "for i in 0:100 {\nGetValue b[i]\nGetValue a[i]\n}\n")
    assert run.lit_lines() == ["DataCopy a x", "GetValue a[i]"]
    assert run.texts(".S .step text:nth-of-type(2)") == ["×100", "×100"]


def test_names_and_source_stay_text(page, script, tmp_path):
    (tmp_path / "<b>x<").mkdir()
    line = f"WaitFlag MTE2_V 0  # {MARKUP}"
    path = script(f"launch 1\ncore 0:\n{line}\n", name='<b>x</script><img src=x>"&lt;.npu')
    run = page(path)
    assert run.texts(".site code")[0] == f"{path}:3"
    assert run.texts(".site pre") == run.lit_lines() == [line]
    assert run.texts(".party.stuck .quiet") == ['script><img src=x>"&lt;.npu:3']
    assert not run.all("img") and len(run.all("script")) == 2
    assert run.browser.title == "vnpu: 1 error"


@pytest.mark.parametrize("source, parties, edges", [
    (EXAMPLES / "hang.npu", ["1aiv1 SIBWait (blockIdx 1, eventID 0)", "aiv0has finished"], 1),
    ("launch 1\ncore 0:\nWaitFlag V_MTE2 0\nSetFlag MTE2_V 0\nWaitFlag MTE2_V 0\nSetFlag V_MTE2 0",
     ["1aiv0 MTE2WaitFlag V_MTE2 0", "2aiv0 VWaitFlag MTE2_V 0"], 2),
    ("launch 40\ncore all:\nif block != 7 {\nSyncAll\n}",
     ["1aiv0 S and 38 moreSyncAll", "aiv7has finished"], 1),
], ids=["finished peer", "cycle", "many cores"])
def test_a_deadlock_is_drawn_as_its_wait_for_graph(page, source, parties, edges):
    run = page(source)
    assert [re.sub(r"(hang|test)\.npu:\d+$", "", text) for text in run.texts(".party")] == parties
    assert len(run.all(".edge")) == edges
    assert run.lit_lines() and run.all(".unfinished.lit")


def test_advice_about_a_line_lights_up_its_first_instruction(page):
    run = page(f"{BUFFERS}launch 1\ncore 0:\nPipeBarrier V\nMuls b a 2", "--check", "redundant")
    assert run.texts("#verdict") == ["1 warning"]
    assert run.lit_lines() == ["PipeBarrier V"] and not run.all(".unfinished")


def test_a_clean_run(page):
    run = page(EXAMPLES / "handoff.npu")
    assert run.texts("#verdict") == ["No findings"]
    assert run.texts(".core text") == ["▾ aiv0", "▾ aiv1"]
    assert run.all(".arrow") and not run.all(".lit, .party, .finding")
    run.all(".core")[0].click()
    assert run.texts(".core text") == ["▸ aiv0", "▾ aiv1"]


def test_a_run_without_instructions(page):
    run = page("gm x half[16] = 1\nlaunch 1\nexpect x = 2\n")
    assert run.texts(".kind") == ["expect-failed"]
    assert run.texts("#extent") == ["No instruction was issued."]


def test_a_million_instructions_keep_the_stretch_around_the_finding(page):
    run = page(f"chip 950\n{BUFFERS}launch 40\ncore all:\n{rounds(1600)}"
               f"if block == 33 {{\n{RACE}}}\n{rounds(1600)}")
    assert run.texts("#summary") == ["1 launch · 1,024,083 instructions"]
    assert run.path.stat().st_size < 2_000_000
    assert run.lit_lines() == ["DataCopy a x  # racing load", "Muls b a 3  # racing use"]
    assert run.texts(".core text")[:2] == ["▾ aiv33", "▸ aiv0"]
    assert run.all(".step.thin") and run.all(".arrow:not(.faint)")


def test_a_server_and_a_replay_give_the_same_documents(vnpu, server, tmp_path):
    def documents(name, *args):
        paths = [tmp_path / f"{name}.html", tmp_path / f"{name}.json"]
        assert vnpu(*args, "--html", paths[0], "--trace", paths[1]).returncode == 1
        return [path.read_text() for path in paths]

    run = ["run", EXAMPLES / "race.npu"]
    embedded = documents("embedded", *run, "--record", tmp_path / "race.rec")
    assert all("Muls doubled tile 2" in document for document in embedded)
    assert documents("remote", *run, "--server", server.address) == embedded
    assert documents("replayed", "replay", tmp_path / "race.rec") == embedded


Slice = collections.namedtuple("Slice", "core pipe name time")


class Trace:
    def __init__(self, path):
        self.events = json.loads(path.read_text())["traceEvents"]
        self.processes = {e["pid"]: e["args"]["name"] for e in self.where(name="process_name")}
        threads = {e["tid"]: e["args"]["name"] for e in self.where(name="thread_name")}
        instructions = self.where(cat="instruction")
        self._slices = {(e["tid"], e["ts"]): Slice(self.processes[e["pid"]], threads[e["tid"]],
                                                   e["name"], e["ts"]) for e in instructions}
        assert len(self._slices) == len(instructions), "two instructions overlap"
        self.slices = list(self._slices.values())
        starts = {e["id"]: e for e in self.where(ph="s")}
        assert all(starts[e["id"]]["ts"] < e["ts"] for e in self.where(ph="f"))
        self.flows = [(self.under(starts.pop(e["id"])), self.under(e)) for e in self.where(ph="f")]
        assert not starts

    def where(self, **fields):
        return [event for event in self.events if fields.items() <= event.items()]

    def under(self, event):
        return self._slices[event["tid"], int(event["ts"])]

    def times(self, name):
        return [each.time for each in self.slices if each.name.startswith(name)]


@pytest.fixture
def trace(vnpu, script, tmp_path):
    def run_and_read(text, *args):
        result = vnpu("run", script(text), "--trace", tmp_path / "run.json", *args)
        assert result.returncode in (0, 1), result.stderr
        return Trace(tmp_path / "run.json")
    return run_and_read


def test_the_trace_has_names_flows_and_findings(trace):
    run = trace(f"{BUFFERS}launch 1\ncore 0:\n{ROUND}launch 1\ncore 0:\n"
                f"DataCopy a x\nMuls b a 3  # {MARKUP}\n")
    assert "logical time" in run.processes[1]
    assert set(run.flows) == {
        (("aiv0", "MTE2", "SetFlag MTE2_V 0", 1), ("aiv0", "V", "WaitFlag MTE2_V 0", 2)),
        (("aiv0", "V", "SetFlag V_MTE2 0", 4), ("aiv0", "MTE2", "WaitFlag V_MTE2 0", 5))}
    assert [(each["ts"], each["dur"]) for each in run.where(cat="launch")] == [(0, 7), (8, 1)]
    assert [run.under(site) for site in run.where(cat="site")] == [
        ("aiv0", "MTE2", "DataCopy", 8), ("aiv0", "V", "Muls", 8)]
    [finding] = run.where(cat="finding")
    assert finding["name"] == "error: race" and "MTE2_V" in finding["args"]["fix"]
    muls = run.where(name="Muls")[1]["args"]
    assert muls["source"] == f"Muls b a 3  # {MARKUP}"
    assert muls["bytes"] == "reads ub[0:256), writes ub[256:512)"


# Each orders the last Duplicate before the SetValue.
LATE = "for i in 0:20 {\nDuplicate a 1\nPipeBarrier V\n}\n"
ORDERS = {
    "flag": f"core 0:\n{LATE}SetFlag V_S 0\nWaitFlag V_S 0\nSetValue b[0] 1",
    "barrier": f"core 0:\n{LATE}PipeBarrier ALL\nSetValue b[0] 1",
    "auto-sync": f"core 0:\n{LATE}SetValue a[0] 1",
    "slot": f"core 0:\n{LATE}IBSet sync 0 0\ncore 1:\nIBWait sync 0 0\nSetValue b[0] 1",
    "SyncAll": f"core 0:\n{LATE}SyncAll\ncore 1:\nSyncAll\nSetValue b[0] 1",
    "SyncAll, mirrored": f"core 1:\n{LATE}SyncAll\ncore 0:\nSyncAll\nSetValue b[0] 1",
    "cross-core flag": f"core 0:\n{LATE}CrossCoreSetFlag 0 V 1\nCrossCoreWaitFlag 1\n"
                       "core 1:\nCrossCoreSetFlag 0 V 1\nCrossCoreWaitFlag 1\nSetValue b[0] 1",
    "pipe clients": f"core 0 pipe V:\n{LATE}SetFlag V_S 0\n"
                    "core 0 pipe S:\nWaitFlag V_S 0\nSetValue b[0] 1",
}


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random"])
@pytest.mark.parametrize("order", ORDERS)
def test_an_instruction_stands_after_all_that_it_is_ordered_after(trace, order, schedule):
    run = trace(f"autosync on\n{BUFFERS}launch 2\n{ORDERS[order]}", "--schedule", schedule,
                "--seed", 1)
    assert not run.where(cat="finding")
    assert run.times("SetValue")[0] > max(run.times("Duplicate")) == 38
    assert len(set(run.times("SyncAll"))) <= 1


def test_only_what_the_issuer_has_waited_for_holds_later_work_back(trace):
    run = trace(f"{BUFFERS}launch 2\ncore 0:\n{LATE}SetFlag V_S 0\nDataCopy b x\nWaitFlag V_S 0\n"
                "Access MTE3\ncore 1:\nAdds b b 1")
    assert run.times("DataCopy") == run.times("Adds") == [0]
    assert run.times("Access") == [42]


def test_a_long_trace_is_bounded_and_says_so(trace):
    run = trace(f"{BUFFERS}launch 1\ncore 0:\n{rounds(30000)}{RACE}")
    assert 50_000 < len(run.slices) <= 200_002
    assert "abridged" in run.where(cat="launch")[0]["name"] and run.where(name="left out")
    assert [run.under(site).name for site in run.where(cat="site")] == ["DataCopy", "Muls"]

"""The examples of docs/findings.md are true, and findings say what they should."""
import re

import pytest

from harness import ROOT

PAGE = (ROOT / "docs/findings.md").read_text()
EXAMPLES = dict(re.findall(r"^## `([a-z-]+)`\n(?:(?!^## ).)*?```diff\n(.*?)```", PAGE, re.M | re.S))


@pytest.fixture
def run(vnpu, tmp_path):
    def play(text, *flags, name="case.npu"):
        (tmp_path / name).write_text(text)
        own_flags = re.match(r"(?:# vnpu run (.*))?", text).group(1) or ""
        return vnpu("run", name, *own_flags.split(), *flags, cwd=tmp_path)
    return play


def without(sign, diff):
    return "".join(line[1:] + "\n" for line in diff.splitlines() if not line.startswith(sign))


@pytest.mark.parametrize("kind", EXAMPLES)
def test_example_has_its_finding_and_its_cure_has_none(run, kind):
    assert run(without("+", EXAMPLES[kind]), "--json").kinds == [kind]
    assert run(without("-", EXAMPLES[kind]), "--json").kinds == []


def test_page_has_every_kind(run):
    kinds = run("launch 1", "--allow", "?").stderr.split("must be one of ")[1]
    needing_more_than_a_script = {"limit-reached", "peer-lost", "queue-misuse",
                                  "redundant-sync", "stale-state", "unchecked"}
    assert set(re.findall(r"[a-z-]+", kinds.splitlines()[0])) == (
        set(EXAMPLES) | needing_more_than_a_script)
    assert all(f"`{kind}`" in PAGE for kind in needing_more_than_a_script)


def test_page_shows_the_real_text(run):
    result = run(without("+", EXAMPLES["race"]), name="race.npu")
    assert f"```text\n{result.stdout}{result.stderr}```" in PAGE


HEAD = "gm x half[128] = 1; gm sync int32[16]; ub a half[128]; ub b half[128]; launch 2; core 0:\n"
LOAD = "DataCopy a x\n"
ADD = "Adds b a 1\n"


def pair(event):
    return f"SetFlag {event} 0; WaitFlag {event} 0\n"


@pytest.mark.parametrize("code, words", [
    (LOAD + pair("V_MTE2") + ADD, "SetFlag V_MTE2 0 at line 3 is reversed"),
    (LOAD + pair("MTE2_MTE3") + ADD, "SetFlag MTE2_MTE3 0 at line 3 is on the wrong pipe"),
    (LOAD + pair("MTE3_V") + ADD, "SetFlag MTE3_V 0 at line 3 is on the wrong pipe"),
    (pair("MTE2_V") + LOAD + ADD, "SetFlag MTE2_V 0 at line 2 is set too early"),
    (LOAD + "SetFlag MTE2_V 0\n" + ADD + "WaitFlag MTE2_V 0", "is waited for too late"),
    (LOAD + "PipeBarrier V\n" + ADD, "PipeBarrier V at line 3 orders V only with itself"),
    (LOAD + pair("MTE2_V") + LOAD, "is no barrier for its own pipe"),
    ("DataCopy x a\ncore 1:\nDataCopy x a", "their shares overlap or a sum is not atomic"),
    (LOAD + LOAD, "both sides wrote the same bytes"),
    ("for i in 0:2 { Duplicate a i }", "writes it here, on an earlier pass"),
    ("DataCopy x a\nIBSet sync 0 0\ncore 1:\n" + LOAD, "no IBWait takes the IBSet at line 3"),
    ("WaitFlag MTE2_S 0\ncore 1:\nSetFlag MTE2_S 0", "a flag belongs to one core"),
    ("WaitFlag V_MTE2 1\n" + pair("MTE2_V") + "SetFlag V_MTE2 1",
     "put SetFlag V_MTE2 1 before the loop"),
    ("SyncAll\ncore 1:\nWaitFlag V_MTE2 0\nWaitFlag MTE2_V 0\nSetFlag V_MTE2 0\nSetFlag MTE2_V 0\n"
     "SyncAll", "error: MTE2 of aiv1 waits"),
    ("IBWait sync 1 0\ncore 1:\nIBWait sync 0 0", "cycle: aiv0 -> aiv1 -> aiv0"),
])
def test_remark_is_made(run, code, words):
    assert words in run(HEAD + code).stdout


@pytest.mark.parametrize("code, words", [
    ("Duplicate a 1\nDuplicate a 2", "same bytes"),
    ("Access V write a\nAccess V write a", "same bytes"),
    (LOAD + ADD, "near miss"),
    ("DataCopy a x; " + ADD, "earlier pass"),
    (LOAD + "Duplicate b 1\nPipeBarrier V\nDuplicate b 2\nAdds a a 1", "only with itself"),
    ("DataCopy x a\ncore 1:\n" + LOAD, "shares overlap"),
    ("DataCopy x a\ncore 1:\n" + LOAD, "near miss"),
    # Each flag here does a job of its own; what is missing is the way back.
    ("gm z half[256]\nfor i in 0:2 {\n" + LOAD + pair("MTE2_V") + ADD + pair("V_MTE3")
     + "DataCopy z[i*128:i*128+128] b\n}", "wrong pipe"),
])
def test_remark_is_not_made(run, code, words):
    declaration, code = re.match(r"(gm .*\n)?((?s:.*))", code).groups("")
    report = run(declaration + HEAD + code).stdout
    assert "[race]" in report and words not in report


TWO_RACES = HEAD + LOAD + ADD + "GetValue b[0]\n"


@pytest.mark.parametrize("rules, severities", [
    ([], ["error", "error"]),
    (["double-set"], ["error", "error"]),
    (["race"], ["warning", "warning"]),
    (["race@case.npu:2"], ["warning", "error"]),
    (["race@case.npu:2", "race@./case.npu:4"], ["warning", "warning"]),
    (["race@ase.npu:2"], ["error", "error"]),
])
def test_allow(run, rules, severities):
    result = run(TWO_RACES, "--json", *[f"--allow={rule}" for rule in rules])
    assert [finding["severity"] for finding in result.findings] == severities
    assert result.returncode == ("error" in severities)


@pytest.mark.parametrize("rule", ["deadlock", "races", "race@case.npu", "race@:2"])
def test_allow_refuses(run, rule):
    result = run(TWO_RACES, "--allow", rule)
    assert result.returncode == 2 and "allow" in result.stderr


@pytest.mark.parametrize("code, kinds", [
    ("GetValue u[0]", ["uninit-read"]),
    ("GetValue a[0]", ["uninit-read"]),
    ("SetValue u[0] 1\nGetValue u[0]", []),
    ("SetValue u[0] 1\nlaunch 1\ncore 0:\nGetValue u[0]", []),
    ("SetValue u[0] 1\nlaunch 1\ncore 0:\nGetValue u[1]", ["uninit-read"]),
    ("Duplicate a 1\nlaunch 1\ncore 0:\nGetValue a[0]", ["uninit-read"]),
    ("Duplicate a 1\nPipeBarrier ALL\nDataCopy u a add", ["uninit-read"]),
    ("GetValue a[0]\nDuplicate a 1", ["race"]),
])
def test_uninit(run, code, kinds):
    text = "gm u half[128] = uninit\n" + HEAD + code
    assert run(text, "--json", "--check", "uninit").kinds == kinds
    assert "uninit-read" not in run(text, "--json").kinds


@pytest.mark.parametrize("code, kind", [
    ("ub a bfloat16[16]; launch 1; core 0:\nAdd a a a", "bad-argument"),
    ("ub a half[256]; launch 1; core 0:\nAdds a[16:144] a[0:128] 1", "overlap"),
    ("launch 2; core all:\nSyncAll mix", "deadlock"),
])
def test_a_script_is_held_to_the_manual_only_when_asked(run, code, kind):
    assert run(code, "--json").kinds == []
    assert run(code, "--json", "--check", "strict").kinds == [kind]
    assert run("chip 950\n" + code, "--json", "--check", "strict").kinds == []

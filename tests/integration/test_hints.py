"""A hint is right or absent, and doing what a fix says gives a clean run."""
import re

import pytest

from stubs import SOON, Code, refused

BUFFERS = ("gm x half[128] = 1; gm z half[512]; gm sync int32[64]; gm words int32[64]; "
           "ub a half[128]; ub b half[128]; ")
# The fixes that name whole instructions: "put X after line 3 on aiv0 and Y before line 7 on aiv1".
PUT = re.compile(r"(?:put | and )(.+?) (before|after) line (\d+)(?: on \w+)?")


@pytest.fixture
def run(vnpu, script):
    return lambda text: vnpu("run", script(BUFFERS + text), "--json").findings


def with_fix(text, fix, spellings):
    """The script with the instructions of `fix` where it says, spelled as a script does."""
    lines = text.split("\n")
    for words, side, number in PUT.findall(fix):
        new = "; ".join(spellings.get(each, each) for each in words.split(" and "))
        old = lines[int(number) - 1]
        lines[int(number) - 1] = f"{new}; {old}" if side == "before" else f"{old}; {new}"
    return "\n".join(lines)


FLUSH = "DataCacheCleanAndInvalid"
FLUSH_ALL = f"a {FLUSH} for each 64-byte line, or one for the whole cache,"
SPELLINGS = {"IBSet": "IBSet sync 0 1", "IBWait": "IBWait sync 0 1", FLUSH: "Dcci words[0]",
             FLUSH_ALL: "Dcci all"}
CUBE = "l1 m half[128]; launch "


@pytest.mark.parametrize("text, fix, remark", [
    ("launch 1; core 0:\nDataCopy a x\nAdds b a 1",
     "put SetFlag MTE2_V 0 and WaitFlag MTE2_V 0 before line 3", None),
    ("launch 1; core 0:\nDuplicate a 1\nAdds b a 1", "put PipeBarrier V before line 3", None),
    (CUBE + "1 aic; core 0:\nAccess MTE1 write m\nAccess S read m",
     "put PipeBarrier ALL before line 3", None),
    ("launch 1; core 0 pipe MTE2:\nDataCopy a x\ncore 0 pipe V:\nAdds b a 1",
     "put SetFlag MTE2_V 0 after line 2 and WaitFlag MTE2_V 0 before line 4", None),
    ("launch 2; core 0:\nDataCopy x a\ncore 1:\nDataCopy a x",
     "put IBSet after line 2 on aiv0 and IBWait before line 4 on aiv1", None),
    (CUBE + "1 mix1:1; aic 0:\nAccess FIX write x\naiv 0:\nDataCopy a x",
     "put CrossCoreSetFlag 2 FIX 0 after line 2 on aic0 and CrossCoreWaitFlag 0 before line 4",
     None),
    (CUBE + "1 mix1:1; aic 0:\nAccess S write x\naiv 0:\nDataCopy a x",
     "put SyncAll mix after line 2 on aic0 and SyncAll mix before line 4", None),
    ("chip 950; " + CUBE + "1 mix1:1; aic 0:\nAccess FIX write x\naiv 0:\nDataCopy a x",
     "put CrossCoreSetFlag 2 FIX 0 after line 2 on aic0 and CrossCoreWaitFlag 0 MTE2 before", None),
    # The Wait that V stands behind has its Set still to come.
    ("launch 1; core 0:\nDataCopy a x\nWaitFlag MTE3_V 0\nAdds b a 1\nSetFlag MTE3_V 0",
     "put SetFlag MTE2_V 0 after line 2 and WaitFlag MTE2_V 0 before line 4", None),
    ("launch 1; core 0:\nfor i in 0:2 { if i == 1 { WaitFlag MTE3_V 0\nAdds b a 1 }\n"
     "if i == 0 {\nDataCopy a x\n} }; SetFlag MTE3_V 0", "put PipeBarrier ALL after line 5", None),
    # A signal that overtakes its data: from the wrong pipe, from the scalar unit, and on the way
    # back to the writer.
    (CUBE + "1 mix1:1; aic 0:\nAccess FIX write x\nCrossCoreSetFlag 2 M 0\n"
     "aiv 0:\nCrossCoreWaitFlag 0\nDataCopy a x",
     "put PipeBarrier ALL after line 2 on aic0, or send the signal from FIX",
     "aiv0 waits for a later signal of aic0, but that signal does not wait for FIX"),
    ("launch 2; core 0:\nDataCopy x a\nSetValue words[0] 1 uncached\nDataSyncBarrier\n"
     "CrossCoreSetFlag 0 V 0; CrossCoreWaitFlag 0\n"
     "core 1:\nCrossCoreSetFlag 0 V 0; CrossCoreWaitFlag 0\nDataCopy a x",
     "put PipeBarrier ALL after line 2 on aiv0", "does not wait for MTE3"),
    (CUBE + "1 mix1:1; aiv 0:\nDataCopy a x\nCrossCoreSetFlag 2 MTE3 0\n"
     "aic 0:\nCrossCoreWaitFlag 0\nAccess FIX write x",
     "put PipeBarrier ALL after line 2 on aiv0, or send the signal from MTE2",
     "does not wait for MTE2"),
    # Flushes that are missing, and flushes that cover too little.
    ("launch 2; core 0:\nSetValue words[0] 1\nIBSet sync 0 0\n"
     "core 1:\nIBWait sync 0 0\nGetValue words[0]", f"put {FLUSH} after line 2", None),
    ("launch 2; core 0:\nfor i in 0:32 { SetValue words[i] 1 }\nDcci words[0]\nIBSet sync 0 0\n"
     "core 1:\nIBWait sync 0 0\nGetValue words[20]", f"put {FLUSH_ALL} after line 2",
     f"{FLUSH} at line 3 covers only words[0:64)"),
    ("launch 2; core 0:\nIBWait sync 1 0; SetValue words[0] 1 uncached; IBSet sync 0 0\n"
     "core 1:\nGetValue words[1]; IBSet sync 1 0; IBWait sync 0 0\nGetValue words[0]",
     f"put {FLUSH} before line 5", None),
    ("launch 2; core 0:\nIBWait sync 1 0; SetValue words[20] 1 uncached; IBSet sync 0 0\n"
     "core 1:\nGetValue words[21]; IBSet sync 1 0; IBWait sync 0 0\nDcci words[0]\n"
     "GetValue words[20]", f"put {FLUSH_ALL} before line 6",
     f"{FLUSH} at line 5 covers only words[0:64)"),
])
def test_a_fix_that_names_its_instructions_cures(run, text, fix, remark):
    [finding] = run(text)
    assert finding["fix"].startswith(fix)
    assert remark in finding["message"] if remark else "near miss" not in finding["message"]
    assert run(with_fix(text, finding["fix"], SPELLINGS)) == []


def ring(wait="", answer=""):
    """The cube core fills two slots in turn for a vector core."""
    slot = "z[i%2*128:i%2*128+128]"
    return (f"launch 1 mix1:1; aic 0:\nfor i in 0:4 {{ {wait}\nAccess FIX write {slot}\n"
            "PipeBarrier FIX; CrossCoreSetFlag 2 FIX 0 }\n"
            f"aiv 0:\nfor i in 0:4 {{ CrossCoreWaitFlag 0\nDataCopy a {slot}\n"
            f"PipeBarrier MTE2; {answer} }}")


def answered_ring(first_wait):
    return ring(f"if i >= {first_wait} {{ CrossCoreWaitFlag 1 }}",
                f"if i < 4 - {first_wait} {{ CrossCoreSetFlag 2 MTE2 1 }}")


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random"])
@pytest.mark.parametrize("text", [ring(), answered_ring(3)], ids=["no answer", "a late answer"])
def test_a_ring_slot_that_is_reused_too_early(vnpu, script, run, text, schedule):
    [race] = vnpu("run", script(BUFFERS + text), "--json", "--schedule", schedule).findings
    assert race["hazard"] == "write-after-read"
    assert "aic0 wrote these bytes on an earlier pass" in race["message"]
    assert race["fix"] == ("have aiv0 signal back after line 7, and aic0 wait for that signal "
                           "before line 3 reuses the bytes")
    assert run(answered_ring(2)) == []


def test_a_loop_with_no_signal_at_all_is_no_reused_slot(run):
    [race] = run("launch 2; core 0:\nfor i in 0:2 { DataCopy x a; PipeBarrier MTE3 }\n"
                 "core 1:\nDataCopy a x")
    assert race["hazard"] == "read-after-write" and "signal back" not in race["fix"]


LOOP = "for i in 0:2 { WaitFlag V_MTE2 0; SetFlag MTE2_V 0; WaitFlag MTE2_V 0; SetFlag V_MTE2 0 }"


PAIR = "SetFlag MTE2_V {0}; WaitFlag MTE2_V {0}"
OVERTAKEN = CUBE + ("1 mix1:1; aic 0:\nAccess FIX write x; CrossCoreSetFlag 2 {} 0\n"
                    "aiv 0:\nCrossCoreWaitFlag 0; DataCopy a x")
OWN_TILE = "z[128*block:128*block+128]"
NEXT_TILE = "z[128*((block+1)%3):128*((block+1)%3)+128]"
ZEROING = "launch 2; core all:\nif block < {} {{ DataCopy sync a[0:128] }}\nSyncAll sync"
SIGNALS = ("launch 1 mix1:1; aic 0:\nfor i in 0:16 {{ CrossCoreSetFlag 2 FIX 0; {} }}\n"
           "aiv 0:\nfor i in 0:16 {{ CrossCoreWaitFlag 0; {} }}")
PRODUCT = ("l0a p half[256]; l0b q half[256]; l0c r float[256]; gm y float[256]; launch 1 aic; "
           "core 0:\nMmad r p q m=16 n=16 k=16 unit_flag=3\n")


@pytest.mark.parametrize("text, fix, cured", [
    (OVERTAKEN.format("M"), "or send the signal from FIX", OVERTAKEN.format("FIX")),
    (f"launch 3; core all:\nDataCopy {OWN_TILE} a\nDataCopy b {NEXT_TILE}",
     "have every vector core pass a SyncAll after line 2 and before line 3",
     f"launch 3; core all:\nDataCopy {OWN_TILE} a\nSyncAll\nDataCopy b {NEXT_TILE}"),
    ("launch 3; core all:\nDataCopy x a", "give each core bytes of its own",
     f"launch 3; core all:\nDataCopy {OWN_TILE} a"),
    ("launch 3; core all:\nDataCopy x a", "or make a sum atomic",
     "launch 3; core all:\nDataCopy x a add"),
    (CUBE + "2 aic; aic 0:\nAccess FIX write x\naic 1:\nDataCopy m x",
     "put CrossCoreSetFlag 0 FIX 0 after line 2 on aic0 and CrossCoreWaitFlag 0 before line 4 on "
     "aic1; every cube core must take part",
     CUBE + "2 aic; aic 0:\nAccess FIX write x; CrossCoreSetFlag 0 FIX 0; CrossCoreWaitFlag 0\n"
     "aic 1:\nCrossCoreSetFlag 0 FIX 0; CrossCoreWaitFlag 0; DataCopy m x"),
    (CUBE + "1 mix1:2; aic 0:\nAccess FIX write x\naiv 0:\nDataCopy a x",
     "both vector cores of the block must take part",
     CUBE + "1 mix1:2; aic 0:\nAccess FIX write x; CrossCoreSetFlag 2 FIX 0\n"
     "aiv 0:\nCrossCoreWaitFlag 0; DataCopy a x\naiv 1:\nCrossCoreWaitFlag 0"),
    ("cores 1; launch 2; core all:\nDataCopy x a", "or split the work into two launches",
     "cores 1; launch 1; core 0:\nDataCopy x a\nlaunch 1; core 0:\nDataCopy x a"),
    (CUBE + "1 aic; core 0 pipe MTE1:\nAccess MTE1 write m\ncore 0 pipe S:\nAccess S read m",
     "give both pipes to one core client, with PipeBarrier ALL before line 4",
     CUBE + "1 aic; core 0:\nAccess MTE1 write m\nPipeBarrier ALL\nAccess S read m"),
    ("launch 1; core 0:\nWaitFlag MTE3_V 0\nDataCopy a x\nAdds b a 1\nSetFlag MTE3_V 0",
     "first make each flag's Sets and Waits alternate, then put SetFlag MTE2_V 0",
     f"launch 1; core 0:\nSetFlag MTE3_V 0; WaitFlag MTE3_V 0; DataCopy a x; {PAIR.format(0)}\n"
     "Adds b a 1"),
    (ZEROING.format(1), "zero it before the launch", ZEROING.format(0)),
    (ZEROING.format(1), "have every core zero all of it first", ZEROING.format(2)),
    ("gm w int32[8] = uninit; launch 1; core 0:\nSyncAll w", "zero the workspace before the launch",
     "gm w int32[8] = 0; launch 1; core 0:\nSyncAll w"),
    ("launch 3; core 0,1:\nIBSet sync 0 0\ncore 2:\nIBWait sync 0 0; IBWait sync 0 0",
     "give each pair of setter and waiter a blockIdx and eventID of its own",
     "launch 3; core 0,1:\nIBSet sync block 0\ncore 2:\nIBWait sync 0 0; IBWait sync 1 0"),
    (f"launch 1; core 0:\n{PAIR.format(6)}", "use an id from 0 to 5",
     f"launch 1; core 0:\n{PAIR.format(5)}"),
    (f"launch 1; core 0:\nSetFlag MTE2_V 0; {PAIR.format(0)}; WaitFlag MTE2_V 0",
     "wait for the first Set before the second",
     f"launch 1; core 0:\n{PAIR.format(0)}; {PAIR.format(0)}"),
    (f"launch 1; core 0:\nSetFlag MTE2_V 0; {PAIR.format(0)}; WaitFlag MTE2_V 0",
     "or give the second another id",
     f"launch 1; core 0:\nSetFlag MTE2_V 0; {PAIR.format(1)}; WaitFlag MTE2_V 0"),
    (SIGNALS.format("", ""), "have the receiver answer with another flag",
     SIGNALS.format("CrossCoreWaitFlag 1", "CrossCoreSetFlag 2 MTE3 1")),
    (PRODUCT, "with unitFlag 3 on the last Fixpipe",
     PRODUCT + "Fixpipe y r m=16 n=16 destination_stride=16 unit_flag=3"),
    ("launch 2; core all:\nSetValue words[8*block] 1", "or write with a copy",
     "launch 2; core all:\nDataCopy words[8*block:8*block+8] a[0:16]"),
    (f"launch 1; core 0:\n{LOOP}",
     "put SetFlag V_MTE2 0 before the loop and WaitFlag V_MTE2 0 after it",
     f"launch 1; core 0:\nSetFlag V_MTE2 0; {LOOP}; WaitFlag V_MTE2 0"),
    ("launch 1; core 0:\nSetFlag V_S 1", "put WaitFlag V_S 1 before the kernel ends",
     "launch 1; core 0:\nSetFlag V_S 1\nWaitFlag V_S 1"),
    ("launch 2; core all:\nCrossCoreSetFlag 0 V 1", "give every receiver a CrossCoreWaitFlag",
     "launch 2; core all:\nCrossCoreSetFlag 0 V 1\nCrossCoreWaitFlag 1"),
    ("launch 2; core all:\nSetValue words[block] 1", "give each writer 64-byte lines of its own",
     "launch 2; core all:\nSetValue words[16*block] 1"),
    ("cores 1; launch 2; core all:\nDataCopy z[0:128] a", "give each block bytes of its own",
     "cores 1; launch 2; core all:\nDataCopy z[128*block:128*block+128] a"),
])
def test_a_fix_in_words_cures(run, text, fix, cured):
    [finding] = run(text)
    assert fix in finding["fix"]
    assert run(cured) == []


def test_a_pipe_client_can_wait_for_its_first_set(run):
    text = ("launch 1; core 0 pipe MTE2:\nSetFlag MTE2_V 0; {}\nSetFlag MTE2_V 0\n"
            "core 0 pipe V:\nWaitFlag MTE2_V 0; {}\nWaitFlag MTE2_V 0")
    [finding] = run(text.format("", ""))
    assert "wait for the first Set before the second" in finding["fix"]
    assert run(text.format("WaitFlag V_MTE2 0", "SetFlag V_MTE2 0")) == []


def test_an_unused_allocation_can_be_removed(vnpu, script):
    kernel = "gm x int32[16]; launch 1; core 0:\nSetValue x[0] 1"
    options = "--json", "--check", "leak"
    [leak] = vnpu("run", script("gm spare int32[16]\n" + kernel), *options).findings
    assert (leak["fix"], leak["sites"][0]["line"]) == ("remove the allocation", 1)
    assert vnpu("run", script(kernel), *options).findings == []


def test_no_queue_is_proposed_for_a_scalar_access(run):
    [race] = run("chip 310p-vec; launch 1; core 0:\nDuplicate a 1\nGetValue a[0]")
    assert (race["kind"], race["fix"]) == ("race", "")


def test_a_flag_of_another_core_is_cured_by_a_slot(run):
    [hang] = run("launch 2; core 0:\nWaitFlag MTE2_S 0\ncore 1:\nSetFlag MTE2_S 0")
    assert "so use IBSet and IBWait between cores" in hang["message"]
    assert run("launch 2; core 0:\nIBWait sync 1 0\ncore 1:\nIBSet sync 1 0") == []


def test_a_signal_on_its_way_to_a_peer_is_no_near_miss(run):
    waiter = "launch 2; core 0:\nIBSet sync 0 0\nIBWait sync 1 0\ncore 1:\n"
    [hang] = run(waiter + "PipeBarrier V")
    assert "near miss" not in hang["message"]
    [hang] = run(waiter + "IBWait sync 0 0; IBSet sync 0 0")
    assert "only blockIdx differs" in hang["message"]


@pytest.mark.parametrize("kind", ["peer-lost", "timeout"])
def test_a_signal_for_an_absent_peer_is_no_near_miss(api, kind):
    """Core 2 has signalled core 1, which would have passed the signal on to core 0."""
    api.launch(blocks=3, **({"timeout": {"seconds": 2}} if kind == "timeout" else {}))
    api.IBSet(client=api.attach(2), block_idx=2)
    wait = api.start.IBWait(client=api.attach(0), block_idx=1)
    if kind == "peer-lost":
        api.await_parked(1, "d")
        api.attach(1, lease=SOON)
    refused(Code.ABORTED, wait.result)
    [finding] = api.AwaitReport(device="d").findings
    assert finding.kind == kind and "waits in IBWait" in finding.message
    assert "near miss" not in finding.message

"""Compiles Ascend C with `vnpu cc` and runs it. tests/ascendc/cases.h explains the kernel cases."""
import json
import re
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import ROOT, Vnpu

SOURCES = ROOT / "tests/ascendc"
EXAMPLES = ROOT / "examples/ascendc"


@dataclass
class Case:
    source: Path
    name: str
    env: dict
    marks: list  # Of (line, kind, text).
    options: tuple


def cases_in(source, *options):
    cases = []
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := re.match(r"CASE\((\w+)", line):
            cases.append(Case(source, match[1], {}, [], options))
        for name, value in re.findall(r"// with (\w+)=(\S+)", line):
            cases[-1].env[name] = value
        for kind, text in re.findall(r"<- ([a-z-]+)(?:: (.*?))?(?= <- |$)", line):
            cases[-1].marks.append((number, kind, text))
    return cases


CASES = [case for name in ("queues", "sync", "scalars", "built_ins", "buffers", "tensors",
                           "cube", "streams", "misleading", "signals", "hints", "rules")
         for case in cases_in(SOURCES / f"{name}.asc")]
CASES += cases_in(SOURCES / "library_values.asc") + cases_in(SOURCES / "library_mistakes.asc")
# Raw accesses are found in another way by each compiler, and after its optimiser.
CASES += cases_in(SOURCES / "raw_gm.asc") + cases_in(SOURCES / "raw_ub.asc")
VARIANTS = [*cases_in(SOURCES / "raw_gm.asc", "-O2"), *cases_in(SOURCES / "raw_ub.asc", "-O2"),
            *cases_in(SOURCES / "raw_gm.asc", "-fsanitize=address"),
            *cases_in(SOURCES / "raw_gm.asc", "--compiler=g++"),
            *cases_in(SOURCES / "raw_gm.asc", "--compiler=g++", "-O2"),
            *cases_in(SOURCES / "scalars.asc", "--compiler=g++")]


def each(cases):
    return pytest.mark.parametrize("case", cases,
                                   ids=["".join((case.name, *case.options)) for case in cases])


def line_of(source, text):
    [number] = [n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return number


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """build(source, options...) compiles once, and returns the program's path."""
    folder = tmp_path_factory.mktemp("programs")
    programs = {}

    def compile_once(*args):
        if args not in programs:
            path = folder / str(len(programs))
            with Vnpu() as vnpu:
                result = vnpu("cc", *args, "-o", path)
            assert (result.returncode, result.stderr) == (0, "")
            programs[args] = path
        return programs[args]
    return compile_once


@pytest.fixture
def run(vnpu, tmp_path):
    """run(program, args..., NAME=value...) returns the result, with its report's findings."""
    def run_program(*command, **env):
        report = tmp_path / "report.json"
        report.unlink(missing_ok=True)
        result = vnpu.spawn(*command, env={"VNPU_REPORT": str(report), **env}).finish()
        result.report = json.loads(report.read_text()).get("findings", []) \
            if report.exists() else None
        return result
    return run_program


@pytest.fixture
def host(build, run):
    return lambda name, **env: run(build(SOURCES / "host.asc", "-O1"), name, **env)


@pytest.fixture(scope="module")
def address():
    with Vnpu() as vnpu:
        yield vnpu.serve().address


def run_ranks(vnpu, address, ranks, *command, **env):
    env = {"VNPU_SERVER": address, "VNPU_RANKS": str(ranks), **env}
    processes = [vnpu.spawn(*command, env={"VNPU_RANK": str(rank), **env}) for rank in range(ranks)]
    return [process.finish() for process in processes]


def outcome(result):
    return result.returncode, result.stdout, result.stderr


@each(CASES + VARIANTS)
def test_a_sound_kernel_is_right_and_silent(build, run, case):
    result = run(build(case.source, *case.options), case.name, **case.env)
    assert outcome(result) == (0, "right\n", "")
    assert result.report == []


@each(CASES)
def test_two_ranks_give_the_same(vnpu, build, address, case):
    results = run_ranks(vnpu, address, 2, build(case.source, *case.options), case.name, **case.env)
    assert list(map(outcome, results)) == 2 * [(0, "right\n", "")]


@each([case for case in CASES + VARIANTS if case.marks])
def test_a_broken_kernel_is_caught_at_its_lines(build, run, case):
    result = run(build(case.source, *case.options), case.name, "broken", **case.env)
    assert {f["kind"] for f in result.report} == {kind for _, kind, _ in case.marks}, result.stderr
    for line, kind, text in case.marks:
        assert any(finding["kind"] == kind and text in finding["message"] + finding.get("fix", "")
                   and (site["file"], site["line"]) == (str(case.source), line)
                   for finding in result.report for site in finding["sites"]), result.stderr
        assert f"[{kind}]" in result.stderr
    assert result.returncode == any(f["severity"] == "error" for f in result.report)


@pytest.mark.parametrize("name, end", [("no_cast_reaches_the_type", "float to uint32"),
                                       ("no_pool_has_so_many_buffers", "64 buffers"),
                                       ("a_cast_goes_through_float", "through float"),
                                       ("a_cast_goes_through_half", "through half")])
def test_a_message_proposes_nothing_that_would_not_help(build, run, name, end):
    [finding] = run(build(SOURCES / "hints.asc"), name, "broken").report
    assert finding["message"].endswith(end)


@pytest.mark.parametrize("source, name, status", [
    ("streams", "an_upload_is_work_of_its_stream", 1),
    ("streams", "the_host_waits_for_a_result", 0),
    ("streams", "memory_is_freed", 1),
    ("streams", "memory_is_used", 0),
    ("misleading", "one_core_returns_early", 0),
    ("misleading", "a_key_has_its_branch", 0),
])
def test_every_rank_has_the_findings_about_a_whole_launch_or_the_host(
        vnpu, build, run, address, source, name, status):
    command = build(SOURCES / f"{source}.asc"), name, "broken"
    env = {"VNPU_CHECK": "leak"} if name.startswith("memory") else {}
    alone = run(*command, **env)
    assert alone.returncode == status and len(alone.report) == 1
    assert list(map(outcome, run_ranks(vnpu, address, 2, *command, **env))) == 2 * [outcome(alone)]


@pytest.mark.parametrize("name, kind", [("one_stream_orders_its_launches", "race"),
                                        ("memory_is_freed", "leak")])
def test_findings_about_the_host_can_be_accepted(build, run, tmp_path, name, kind):
    command = build(SOURCES / "streams.asc"), name, "broken"
    [finding] = run(*command, VNPU_CHECK="leak").report
    (tmp_path / "baseline").write_text(json.dumps({"findings": [finding]}))
    place = "{file}:{line}".format(**finding["sites"][0])
    for env in ({"VNPU_ALLOW": f"{kind}@{place}"}, {"VNPU_BASELINE": str(tmp_path / "baseline")}):
        result = run(*command, VNPU_CHECK="leak", **env)
        assert (result.returncode, [f["severity"] for f in result.report]) == (0, ["warning"])


def test_a_race_between_streams_names_both_accesses_and_both_launches(build, run):
    source = SOURCES / "streams.asc"
    [race] = run(build(source), "one_stream_orders_its_launches", "broken").report
    first = line_of(source, "CASE(one_stream_orders")
    assert [(site["line"], site.get("access")) for site in race["sites"]] == [
        (line_of(source, "// stores"), "write"), (line_of(source, "// moves"), "read"),
        (first + 1, None), (first + 2, None)]
    assert (race["hazard"], race["sites"][1]["buffer"]["name"]) == ("read-after-write", "from")


def test_leaks_are_found_only_on_request_and_reach_vnpu_exec(vnpu, build):
    command = build(SOURCES / "streams.asc"), "memory_is_freed", "broken"
    assert vnpu("exec", "mssanitizer", *command).returncode == 0
    result = vnpu("exec", "sh", "-c", 'mssanitizer "$@" --leak-check=yes 2>&-; true', "-", *command)
    assert result.returncode == 1 and "never freed [leak]" in result.stderr


def test_a_replay_has_a_cores_warning(vnpu, build, run, tmp_path):
    run(build(SOURCES / "misleading.asc"), "atomic_add_is_turned_off", "broken",
        VNPU_RECORD=str(tmp_path / "run"))
    assert vnpu("replay", tmp_path / "run", "--json").kinds == ["stale-state"]


PREPROCESSED = """#include "kernel_operator.h"
__global__ CORES void Kernel(int32_t* out) {
#if TILING_KEY_VAR == 1 && defined(__DAV_C220_CUBE__)
  *out = 1;
#endif
}
int main() { ICPU_RUN_KF(Kernel, 1, AscendC::GmAlloc(4)); }
"""


@pytest.mark.parametrize("cores, key, text, fix", [
    ("__mix__(1,2)", 1, None, None),
    ("__mix__(1,2)", 2, "no branch is for tiling key 2", "-DTILING_KEY_VAR=KEY"),
    ("__vector__", 1, "the code for cube cores never ran", "declare it __mix__(1, 2)"),
])
def test_code_that_the_preprocessor_dropped_is_unchecked(build, run, tmp_path, cores, key, text,
                                                         fix):
    (tmp_path / "kernel.asc").write_text(PREPROCESSED)
    result = run(build(tmp_path / "kernel.asc", f"-DCORES={cores}", f"-DTILING_KEY_VAR={key}"))
    assert [f["kind"] for f in result.report] == (["unchecked"] if text else [])
    assert text is None or (text in result.stderr and fix in result.report[0]["fix"])


@each([case for case in CASES if case.source.name == "signals.asc"])
@pytest.mark.parametrize("schedule", ["lazy", "random"])
def test_signals_give_the_same_order_in_other_schedules_and_in_replays(vnpu, build, run, tmp_path,
                                                                       case, schedule):
    recording = tmp_path / "run.vnpu"
    result = run(build(case.source), case.name, VNPU_SCHEDULE=schedule, VNPU_RECORD=str(recording))
    assert outcome(result) == (0, "right\n", "")
    for options in [], ["--schedule", "random", "--seed", 1], ["--schedule", "eager"]:
        assert vnpu("replay", recording, "--json", *options).findings == []


HOSTS = {
    "shared-memory": "48 63\n",
    "pointers-in-struct": "110\n",
    "launch-forms": "1234 k<<<1>>>()\n",
    "memory": "2 101 1 100000 1\n",
    "copy-rows": "1 7 0 3 8 0 ",
    "copy-overlapping": "11",
    "count-cores": "20 40 ",
    "last-byte": "",
    "platform-details": "179968 1 3 5\n",
    "few-addresses": "0\n",
    "poll": "",
    "raw-poll": "",
    "late-poll": "",
    "threads": "1234 1234\n",
    "launch-at-exit": "12\n",
    "print": "0.50 0.5|-1099511627776 200 ffffffff    ab%   7|1 2.000000 %s\n"
             "DumpTensor: desc=4, block=0, position=ub, data_type=half\n[0.5, 0.5]\n",
}


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("name", HOSTS)
def test_hosts(host, address, name, remote):
    assert outcome(host(name, VNPU_SERVER=address if remote else "")) == (0, HOSTS[name], "")


def test_rank_0_owns_gm(vnpu, build, address):
    results = run_ranks(vnpu, address, 3, build(SOURCES / "host.asc", "-O1"), "shared-memory")
    assert list(map(outcome, results)) == 3 * [(0, HOSTS["shared-memory"], "")]


def test_a_kernel_gets_the_cores_that_it_asks_for(host):
    launches = ["".join(sorted(cores)) for cores in host("core-types").stdout.split()]
    assert launches == ["2", "11", "122", "12", "122"]


@pytest.mark.parametrize("name", ["spin", "raw-spin"])
def test_a_poll_without_a_flush_ends_with_a_finding(host, name):
    result = host(name)
    assert result.returncode == 1
    assert "race" in {f["kind"] for f in result.report}, result.stderr


@pytest.mark.parametrize("name", ["lone-spin", "lone-raw-spin"])
def test_a_timeout_ends_a_poll_that_nobody_answers(host, name):
    result = host(name, VNPU_TIMEOUT="500ms")
    assert (result.returncode, [f["kind"] for f in result.report]) == (1, ["timeout"])


def test_the_device_works_after_a_stop_and_repeats_are_folded(host):
    result = host("after-stop")
    assert (result.returncode, result.stdout) == (1, "507015 0 6\n")
    assert result.stderr.count("[deadlock]") == 1
    assert [(f["kind"], f["count"]) for f in result.report] == [("deadlock", 2)]


@pytest.mark.parametrize("name, status, mark, text", [
    ("null-pointer", 1, "// stores", "so it is null"),
    ("far-above", 1, "// far", "out-of-bounds"),
    ("far-below", 1, "// far", "out-of-bounds"),
    ("touch-device", 1, "// touches", "aclrtMemcpy"),
    ("bad-calls", 1, "// too long", "65 bytes at offset 0 do not fit"),
    ("bad-calls", 1, "// freed twice", "freed before"),
    ("plain-call", 1, "void Hang()", "only a kernel can make"),
    ("no-blocks", 2, "// no blocks", "0 blocks"),
    ("no-gm", 3, "// no GM", "GmAlloc: "),
])
def test_mistakes_are_told_at_their_line(host, name, status, mark, text):
    result = host(name)
    place = f"{SOURCES / 'host.asc'}:{line_of(SOURCES / 'host.asc', mark)}: error: "
    assert result.returncode == status
    assert re.search(f"{re.escape(place)}.*{text}", result.stderr), result.stderr


@pytest.mark.parametrize("name, hint, cured, output", [
    ("touch-device", "copy all others with aclrtMemcpy", "copy-from-device", "1\n"),
    ("touch-device", "the bytes of a live GmAlloc", "touch-shared", "0\n"),
    ("unlaunched-call", "launch the kernel with <<<...>>> or ICPU_RUN_KF", "launched-call", ""),
    ("free-as-host", "use aclrtFree", "free-as-device", ""),
])
def test_a_host_that_takes_the_hint_is_clean(host, name, hint, cured, output):
    assert hint in host(name).stderr
    assert outcome(host(cured)) == (0, output, "")


@pytest.mark.parametrize("name", ["bad-calls", "touch-device", "no-blocks", "no-gm"])
def test_a_failure_leaves_no_report_that_looks_like_a_pass(host, name):
    assert host(name).report is None


def test_gxx_cannot_follow_a_pointer_into_ub(build, run):
    result = run(build(SOURCES / "raw_ub.asc", "--compiler=g++"), "past_the_end_of_ub")
    assert [f["kind"] for f in result.report] == ["illegal-instruction"]
    assert "clang" in result.stderr


def test_clang_follows_the_pointer_that_gxx_cannot(build, run):
    source, name = SOURCES / "raw_ub.asc", "ub_starts_at_0"
    [finding] = run(build(source, "--compiler=g++"), name).report
    assert "only a __ubuf__ pointer compiled with clang" in finding["message"]
    assert outcome(run(build(source), name)) == (0, "right\n", "")


@pytest.mark.parametrize("options", [(), ("-O2",), ("--compiler=g++",), ("--compiler=g++", "-O2")])
def test_a_site_has_its_callers_back_to_the_kernel(build, run, options):
    source = SOURCES / "raw_gm.asc"
    result = run(build(source, *options), "every_read_of_a_page_counts", "broken")
    [copy] = [site for site in result.report[0]["sites"]
              if site["line"] == line_of(source, "DataCopy(work[64]")]
    first = line_of(source, "CASE(every_read_of_a_page_counts")
    assert copy["function"] == "OthersBesideACopy"
    assert [(call["function"], call["line"]) for call in copy["callers"]] == [
        ("every_read_of_a_page_counts_body", first + 1),
        ("every_read_of_a_page_counts_kernel", first)]


def test_a_host_may_handle_a_lack_of_memory(host):
    result = host("ask-for-less")
    assert (result.returncode, result.stdout, result.report) == (0, "207001 0\n", [])
    assert f":{line_of(SOURCES / 'host.asc', '// handled')}: warning: aclrtMalloc" in result.stderr


def test_bad_calls_return_codes(host):
    assert host("bad-calls").stdout == "0 100000 100000 100000 0 100000\n"


@pytest.mark.parametrize("name, kinds", [
    ("failed-assertion", []),
    ("abort-after-finding", ["deadlock"]),
])
def test_a_host_that_aborts_leaves_its_files(vnpu, host, tmp_path, name, kinds):
    files = {f"VNPU_{what}": str(tmp_path / what) for what in ("RECORD", "HTML", "TRACE")}
    assert host(name, **files).returncode == -signal.SIGABRT
    assert all(Path(file).stat().st_size > 0 for file in files.values())
    assert [f["kind"] for f in vnpu("replay", files["VNPU_RECORD"], "--json").findings] == kinds


def test_the_files_go_on_past_the_first_error(vnpu, host, tmp_path):
    host("after-stop", VNPU_RECORD=str(tmp_path / "run"))
    assert [f["count"] for f in vnpu("replay", tmp_path / "run", "--json").findings] == [2]


def test_a_crash_of_the_hosts_own_stays_one(host):
    assert host("own-crash", ASAN_OPTIONS="handle_segv=0").returncode == -signal.SIGSEGV


@pytest.mark.parametrize("env, answer", [
    ({}, "20 40 196352\n"),
    ({"VNPU_CHIP": "950"}, "36 72 253952\n"),
    ({"VNPU_CORES": "4"}, "4 4 196352\n"),
])
def test_platform_query(host, env, answer):
    assert host("platform", **env).stdout == answer


@pytest.mark.parametrize("env, status, text", [
    ({"VNPU_CHIP": "z80"}, 2, "z80"),
    ({"VNPU_AUTOSYNC": "perhaps"}, 2, "VNPU_AUTOSYNC"),
    ({"VNPU_ALLOW": "everything"}, 2, "everything"),
    ({"VNPU_REPORT": "/dev/null/report.json"}, 2, "VNPU_REPORT"),
    ({"VNPU_RANKS": "2"}, 2, "server"),
])
def test_bad_settings(host, env, status, text):
    result = host("launch-forms", **env)
    assert result.returncode == status
    assert text in result.stderr


def test_a_server_that_is_gone(host, server):
    server.process.kill()
    server.process.wait()
    result = host("memory", VNPU_SERVER=server.address, VNPU_CONNECT_TIMEOUT="100ms")
    assert (result.returncode, result.stdout) == (3, "")
    assert server.address in result.stderr


def test_the_examples(build, run):
    assert outcome(run(build(EXAMPLES / "add.asc"))) == (0, "16384 of 16384 sums are right\n", "")
    assert outcome(run(build(EXAMPLES / "relay.asc"))) \
        == (0, "the row went in as 10 and came out as 14\n", "")


@pytest.mark.parametrize("option, kind, lines", [
    ("-DFORGET_WAIT", "race", ["DataCopy(row,", "DataCopy(rows["]),
    ("-DFORGET_SET", "deadlock", ["IBWait(slots"]),
])
def test_every_rank_reports_the_broken_example(vnpu, build, address, option, kind, lines):
    source = EXAMPLES / "relay.asc"
    for result in run_ranks(vnpu, address, 2, build(source, option)):
        assert result.returncode == 1
        assert set(re.findall(r"\[([a-z-]+)\]$", result.stderr, re.M)) == {kind}
        for text in lines:
            assert f"{source}:{line_of(source, text)}: " in result.stderr


def test_an_allowed_finding_is_a_warning(build, run):
    result = run(build(EXAMPLES / "relay.asc", "-DFORGET_WAIT"), VNPU_ALLOW="race")
    assert result.returncode == 0
    assert {(f["kind"], f["severity"]) for f in result.report} == {("race", "warning")}

"""Whole jobs on a shared server: they overlap, have accidents and are tried again.

SOAK_JOBS and SOAK_SEED make the soak longer, or another one.
"""
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, Vnpu, until

HANDOFF = ROOT / "examples/scripts/handoff.npu"
TORCHRUN = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29500", "TORCHELASTIC_RUN_ID": "none"}
NAMINGS = ["unnamed", "named", "torchrun"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("job") / "job"
    with Vnpu() as vnpu:
        result = vnpu("cc", ROOT / "tests/integration/job.asc", "-o", path)
    assert result.returncode == 0, result.stderr
    return path


class Job:
    def __init__(self, vnpu, server, program, value, naming="unnamed", ranks=2):
        self.value, self.ranks = value, ranks
        self._spawn = lambda args, env: vnpu.spawn(program, *args, env=env)
        self._naming = naming
        self._env = {"VNPU_SERVER": server.address, "WORLD_SIZE": str(ranks)}
        if naming == "named":
            self._env["VNPU_DEVICE"] = f"job-{value}"

    def start(self, rank, args=None, **env):
        place = ({**TORCHRUN, "RANK": str(rank)} if self._naming == "torchrun"
                 else {"VNPU_RANK": str(rank), "VNPU_RANKS": str(self.ranks)})
        return self._spawn([self.value] if args is None else args, {**self._env, **place, **env})

    def is_right(self, result):
        return result.stdout.split() == [str(self.value + 2)] * self.ranks

    def assert_passes(self, processes):
        for result in [process.finish() for process in processes]:
            assert result.returncode == 0 and self.is_right(result), (result.stdout, result.stderr)


@pytest.fixture
def job(vnpu, server, program):
    return lambda *args, **options: Job(vnpu, server, program, *args, **options)


def runs(api):
    return len(api.devices()) - 1


@pytest.mark.parametrize("naming", NAMINGS)
def test_overlapping_jobs_keep_their_own_results(job, api, naming):
    a, b = job(100, naming), job(200, naming)
    a0 = a.start(0)
    until(lambda: runs(api) == 1)
    b1 = b.start(1)
    until(lambda: runs(api) == 2)
    a.assert_passes([a0, a.start(1)])
    b.assert_passes([b.start(0), b1])


def test_ranks_of_two_jobs_that_look_alike_are_told_by_their_data(job, api):
    ranks = []
    for count, value in enumerate(["7", "8"], 1):
        ranks.append(job(0).start(0, args=[], VALUE=value))
        until(lambda: runs(api) == count)
    ranks += [job(0).start(1, args=[], VALUE="9") for _ in range(2)]
    for result in [rank.finish() for rank in ranks]:
        assert (result.returncode, result.stdout) == (3, "") and "two jobs" in result.stderr


def test_with_no_other_job_ranks_may_write_different_data_and_rank_0s_counts(job):
    one = job(7)
    one.assert_passes([one.start(0, args=[], VALUE="7"), one.start(1, args=[], VALUE="8")])


def test_rank_0_alone_may_load_the_input(job):
    one = job(7)
    one.assert_passes([one.start(0, args=[], VALUE="7"), one.start(1, args=[], VALUE="0")])


@pytest.mark.parametrize("naming, extras", [("unnamed", ["t1/out0.bin", "t1/out1.bin"]),
                                            ("named", ["producer", "consumer"])])
def test_ranks_of_one_job_may_differ_in_their_arguments(job, naming, extras):
    one = job(5, naming)
    one.assert_passes([one.start(rank, args=[5, extras[rank]]) for rank in range(2)])


def test_two_scripts_under_torchruns_defaults(vnpu, server, api, script):
    def start(path, rank):
        return vnpu.start("run", path, "--server", server.address,
                          env={**TORCHRUN, "WORLD_SIZE": "2", "RANK": str(rank)})
    first = start(HANDOFF, 0)
    until(lambda: runs(api) == 1)
    other = script("launch 2\ncore all:\nSyncAll\n")
    assert [each.finish().returncode for each in [start(other, 0), start(other, 1)]] == [0, 0]
    assert [each.finish().returncode for each in [start(HANDOFF, 1), first]] == [0, 0]


@pytest.mark.parametrize("naming", NAMINGS)
def test_a_job_passes_again_after_a_rank_never_came(job, api, naming):
    one = job(1, naming)
    assert "never arrived" in one.start(0, VNPU_TIMEOUT="200ms").finish().stderr
    second = one.start(1)
    until(lambda: runs(api) == 1)
    one.assert_passes([one.start(0), second])


@pytest.mark.parametrize("lease", ["0", "2s"])
@pytest.mark.parametrize("naming", ["unnamed", "named"])
def test_a_job_passes_again_right_after_it_was_killed(job, api, naming, lease):
    one = job(1, naming)
    victim = one.start(0, BEFORE_LAUNCH_1="stall", VNPU_LEASE=lease)
    victim.stdout.readline()
    victim.kill()
    victim.wait()
    device, = set(api.devices()) - {"default"}
    second = one.start(1)
    api.await_parked(1, device)
    one.assert_passes([one.start(0), second])
    until(lambda: runs(api) == 0)


def test_a_stalled_rank_0_is_named_and_holds_no_name(job):
    one = job(1, "named")
    stalled = one.start(0, BEFORE_LAUNCH_1="stall")
    stalled.stdout.readline()
    result = one.start(1, VNPU_TIMEOUT="300ms").finish()
    assert result.returncode == 3
    assert f"(pid {stalled.pid}) has stalled in host code" in result.stderr
    one.assert_passes([one.start(0), one.start(1)])


def test_a_rank_that_thaws_too_late_says_so(job):
    one = job(1)
    frozen = one.start(1, BEFORE_LAUNCH_2="freeze", VNPU_LEASE="2s")
    assert "peer-lost" in one.start(0).finish().stderr
    frozen.send_signal(signal.SIGCONT)
    result = frozen.finish()
    assert result.returncode == 3 and "has given this process up" in result.stderr


def test_free(vnpu, server, job, api):
    waiting = job(1, "named").start(0, VNPU_TIMEOUT="0")
    until(lambda: runs(api) == 1)
    api.Allocate(size=32)
    for device in "job-1", "default":
        assert vnpu("free", device, "--server", server.address).returncode == 0
    assert waiting.finish().returncode == 3
    assert api.devices() == ["default"] and api.GetState().summary.gm_bytes == 0
    result = vnpu("free", "job-1", "--server", server.address)
    assert result.returncode == 2 and "job-1" in result.stderr


def play(job, accident, chance):
    """Runs the job with the accident, and then again if it has failed."""
    order = chance.sample(range(job.ranks), job.ranks)
    if accident is None:
        return job.assert_passes([job.start(rank) for rank in order])
    victim_rank, *others = chance.sample(order, job.ranks)
    if accident == "absent":
        survivors = [job.start(rank, VNPU_TIMEOUT="1s") for rank in others]
    else:
        survivors = [job.start(rank) for rank in others]
        victim = job.start(victim_rank, VNPU_LEASE="1s",
                           **{f"BEFORE_LAUNCH_{chance.choice('12')}": accident})
    for result in [survivor.finish() for survivor in survivors]:
        assert result.returncode in (1, 3), (accident, result.stdout, result.stderr)
    job.assert_passes([job.start(rank) for rank in order])
    if accident == "freeze":
        until(lambda: victim.send_signal(signal.SIGCONT) or victim.poll() is not None)
        assert victim.finish().returncode in (1, 3)


def test_soak(vnpu, program, connect):
    seed = int(os.environ.get("SOAK_SEED", 1))
    server = vnpu.serve("--launch-timeout", "10s")

    def play_job(number):
        chance = random.Random(f"{seed} {number}")
        job = Job(vnpu, server, program, 100 + number, chance.choice(NAMINGS), chance.randint(2, 4))
        play(job, chance.choice([None, None, "absent", "kill", "freeze"]), chance)

    with ThreadPoolExecutor(8) as overlapping:
        list(overlapping.map(play_job, range(int(os.environ.get("SOAK_JOBS", 16)))))
    assert connect(server).devices() == ["default"]

"""The rows about the service: signals, streams of instructions, load and start-up."""

import json
import statistics
import time

from rig import HERE, Rig, figures_of, first_line, output_of, running, start
from row import Measurement, Row, Samples

ROUNDS = 5_000
INSTRUCTIONS = 10_000_000
SMALL_SCRIPT = HERE.parent / "cases/ib/two_cores_add.npu"


def millions_a_second(figures: dict[str, float]) -> float:
    return 1e3 / figures["mean_ns"]


def posted(rig: Rig) -> Samples:
    with rig.server() as server:
        ours = millions_a_second(rig.run_pair("posted", server.address, 1_000_000))
    with rig.redis() as redis:
        # One of vnpu's batches holds about 4,000 rounds. Redis gets whichever depth suits it best.
        theirs = max(
            millions_a_second(rig.run_pair("redis-pipelined", redis, 65_536, depth))
            for depth in (512, 4096)
        )
    yield Row("Posted ping-pong", "Redis, pipelined", "M handoffs/s", at_least=5), ours, theirs


def blocking(rig: Rig) -> Samples:
    with rig.server() as server, rig.relay() as relay, rig.redis() as redis:
        ours = rig.run_pair("blocking", server.address, ROUNDS)["median_ns"] / 1e3
        bare = rig.run_pair("bare-stream", relay, ROUNDS)["median_ns"] / 1e3
        peer = rig.run_pair("redis", redis, ROUNDS)["median_ns"] / 1e3
    work = "Blocking ping-pong, C++ client"
    yield Row(work, "Bare gRPC stream relay", "µs a handoff", at_most=1.25), ours, bare
    yield Row(work, "Redis", "µs a handoff"), ours, peer


def unary(rig: Rig) -> Samples:
    with rig.server() as server, rig.relay() as relay:
        ours = rig.run_pair("unary", server.address, ROUNDS)["median_ns"] / 1e3
        bare = rig.run_pair("bare-unary", relay, ROUNDS)["median_ns"] / 1e3
    work = "Blocking ping-pong, unary calls"
    yield Row(work, "Bare gRPC unary relay", "µs a handoff", at_most=1.2), ours, bare


def stream(rig: Rig) -> Samples:
    with rig.server() as server, rig.relay() as relay:
        ours = millions_a_second(rig.run("stream", server.address, INSTRUCTIONS, 2))
        bare = millions_a_second(rig.run("bare-batches", relay, INSTRUCTIONS))
    work = "Double-buffered stream, 256-byte tiles"
    yield Row(work, "Bare gRPC batches", "M instructions/s", at_least=0.5), ours, bare


def all_cores(rig: Rig) -> Samples:
    with rig.server() as server:
        many = rig.run("stream-sync-all", server.address, INSTRUCTIONS, 108)["mean_ns"]
        two = rig.run("stream-sync-all", server.address, INSTRUCTIONS, 2)["mean_ns"]
    work = "The stream on 108 cores, with SyncAll"
    yield Row(work, "Itself on 2 cores", "ns an instruction", at_most=1.5), many, two


def get_value(rig: Rig) -> Samples:
    program = rig.compile("get_value")
    with rig.server() as server, rig.relay() as relay:
        ours = millions_a_second(figures_of(start([program], VNPU_SERVER=server.address)))
        bare = millions_a_second(rig.run("bare-round-trips", relay, ROUNDS))
    work = "Ascend C GetValue loop, remote"
    yield Row(work, "A bare round trip each", "M calls/s", at_least=20), ours, bare


def long_run(rig: Rig) -> Samples:
    seconds, megabytes = [], []
    # Ten short runs meet as many of the machine's slow spells as the long one.
    for instructions in [10 * INSTRUCTIONS] + 10 * [INSTRUCTIONS]:
        with rig.server() as server:
            figures = rig.run("stream", server.address, instructions, 2)
            seconds.append(figures["mean_ns"] * instructions / 1e9)
            megabytes.append(server.peak_megabytes())
    row = Row("100 M instructions", "10 M", "s", at_most=11)
    yield row, seconds[0], statistics.mean(seconds[1:])
    work = "Server memory for them"
    yield Row(work, "For 10 M", "MB", at_most=1.1), megabytes[0], megabytes[1]
    yield Row(work, "The budget", "MB", at_most=1), megabytes[0], 200


def under_load(rig: Rig) -> Samples:
    with rig.server() as server:
        idle = rig.run_pair("blocking", server.address, ROUNDS)["median_ns"] / 1e3
        endless = rig.command("stream", server.address, 1000 * INSTRUCTIONS, 40)
        with running(rig.command("park", server.address, size=1000)) as parker:
            first_line(parker)
            with running(endless) as load:
                status = [rig.vnpu, "status", "--server", server.address, "--json"]
                while not any(
                    int(device["instructions"]) > 100_000
                    for device in json.loads(output_of(start(status)))["devices"]
                ):
                    pass
                loaded = rig.run_pair("blocking", server.address, ROUNDS)["p99_ns"] / 1e3
                if load.poll() is not None or parker.poll() is not None:
                    raise SystemExit("bench: the load ended early")
    work = "Blocking ping-pong under load, 99th percentile"
    yield Row(work, "Its idle median", "µs a handoff", at_most=20), loaded, idle


def start_up(rig: Rig) -> Samples:
    run = statistics.median(rig.time_command("run", SMALL_SCRIPT) for _ in range(5)) / 1e6
    version = statistics.median(rig.time_command("--version") for _ in range(5)) / 1e6
    yield Row("`vnpu run` on a small script", "`vnpu --version`", "ms", at_most=10), run, version


def idle(rig: Rig) -> Samples:
    with rig.server() as server:
        output_of(start([rig.vnpu, "run", SMALL_SCRIPT, "--server", server.address]))
        time.sleep(0.2)
        before = server.cpu_seconds()
        time.sleep(1)
        used = server.cpu_seconds() - before
    row = Row("An idle server", "One busy core", "ms of CPU a second", at_most=0.001)
    yield row, used * 1e3, 1e3


MEASUREMENTS: list[Measurement] = [
    posted, blocking, unary, stream, all_cores, get_value, long_run, under_load, start_up, idle,
]

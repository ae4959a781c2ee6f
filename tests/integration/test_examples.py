"""Everything in examples/ and the documented grpcurl lines do what they say."""
import os
import sys

from harness import BUILD, ROOT

SCRIPTS = ROOT / "examples/scripts"
TWOS_THEN_THREES = ["2"] * 256 + ["3"] * 256


def spawn_ranks(vnpu, count, program, **env):
    processes = [vnpu.spawn(program, env={"VNPU_RANK": str(rank), "VNPU_RANKS": str(count), **env})
                 for rank in range(count)]
    return [process.finish() for process in processes]


def test_scripts(vnpu):
    kinds = {path.stem: vnpu("run", path, "--json").kinds for path in SCRIPTS.iterdir()}
    assert kinds == {"handoff": [], "hang": ["deadlock"], "race": ["race"], "reload": ["race"]}


def test_demo(vnpu):
    result = vnpu.spawn(ROOT / "examples/demo.sh", vnpu.path).finish()
    assert result.returncode == 0, result.stderr
    assert "handoff.npu: no findings" in result.stdout
    assert "hang.npu:8: error:" in result.stdout and "[deadlock]" in result.stdout


def test_cpp_client(vnpu, server):
    program = BUILD / "examples/cpp/handoff"
    embedded = vnpu.spawn(program).finish()
    for result in [embedded, *spawn_ranks(vnpu, 2, program, VNPU_SERVER=server.address)]:
        assert (result.returncode, result.stderr) == (0, "")
        assert result.stdout.split() == TWOS_THEN_THREES


def test_fixture_ranks_meet_on_a_fresh_device_for_each_test(vnpu, server):
    for count, device in [(1, ""), (2, ""), (3, "named")]:
        for result in spawn_ranks(vnpu, count, BUILD / "examples/cpp/kernel_test",
                                  VNPU_SERVER=server.address, VNPU_DEVICE=device):
            assert result.returncode == 0, result.stdout
            assert "[  PASSED  ] 3 tests" in result.stdout


def test_fixture_fails_without_its_server(vnpu, server):
    server.process.kill()
    server.process.wait()
    result = vnpu.spawn(BUILD / "examples/cpp/kernel_test",
                        env={"VNPU_SERVER": server.address, "VNPU_CONNECT_TIMEOUT": "0.1"}).finish()
    assert result.returncode == 1 and server.address in result.stdout


def test_python_client(vnpu, server):
    result = vnpu.spawn(sys.executable, ROOT / "examples/python/handoff.py", server.address,
                        env={"PYTHONPATH": str(BUILD / "python")}).finish()
    assert (result.returncode, result.stdout) == (0, "core 1 received 3 1 4 1 5 9 2 6\n")


def test_grpcurl_lines(vnpu, server, grpcurl):
    flag = '{"core":0,"event":"MTE2_V","event_id":0'

    def call(method, request):
        return vnpu.spawn(grpcurl, "-plaintext", "-d", request, server.address,
                          f"vnpu.v1.Npu/{method}")

    wait = call("WaitFlag", flag + ',"timeout":"100s"}')
    assert call("SetFlag", flag + "}").finish().returncode == 0
    assert wait.finish().returncode == 0
    assert "DeadlineExceeded" in call("WaitFlag", flag + ',"timeout":"0s"}').finish().stderr


def test_mpirun_needs_only_the_address(vnpu, server):
    mpirun = ["mpirun.openmpi", "--oversubscribe", "-n", 2, "--mca", "oob_tcp_if_include", "lo"]
    mpirun += ["--allow-run-as-root"] if os.geteuid() == 0 else []
    result = vnpu("run", SCRIPTS / "handoff.npu", "--server", server.address, prefix=mpirun)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("no findings") == 2

    # Each rank alone would pass as well. Only ranks that know of each other need a server.
    result = vnpu("run", SCRIPTS / "handoff.npu", prefix=mpirun)
    assert result.returncode == 2 and "2 ranks need a server" in result.stderr

"""Builds the Dockerfile, and plays the IBSet example with a container for each party."""
import os
import re

import pytest

from engines import IMAGE, Docker, Podman, output
from harness import until

EXAMPLES = "/usr/local/share/vnpu/examples"


@pytest.fixture(scope="module")
def engine_type(pytestconfig):
    choice = pytestconfig.getoption("engine") or ("docker" if Docker.answers() else "podman")
    if choice == "podman" and os.geteuid() != 0:
        pytest.fail("without a Docker engine, these tests need root for Podman")
    chosen = Docker if choice == "docker" else Podman
    chosen().build(pytestconfig.getoption("base"))
    return chosen


@pytest.fixture
def engine(engine_type):
    with engine_type() as opened:
        yield opened


def test_the_image_is_small_and_not_root(engine):
    image = engine.inspect(IMAGE)
    print(f"the image has {image['Size'] / 1e6:.0f} MB")
    assert image["Size"] < 200e6
    assert int(image["Config"]["User"].split(":")[0]) > 0


@pytest.mark.parametrize("script, status, verdict",
                         [("handoff.npu", 0, "no findings"), ("hang.npu", 1, "[deadlock]")])
def test_a_container_for_each_core(vnpu, engine, script, status, verdict):
    server = vnpu.spawn(*engine.run_command("server"))
    assert server.stdout.readline() == "listening on 0.0.0.0:50051\n"
    token = next(found[0] for line in server.stderr
                 if (found := re.search(r"VNPU_TOKEN=\w+", line)))
    until(lambda: engine.is_healthy("server"))

    address = f"--env=VNPU_SERVER={engine.server_host}:50051"
    assert vnpu.spawn(*engine.run_command("stranger", address), "status").finish().returncode == 3
    clients = [vnpu.spawn(*engine.run_command(f"core{rank}", address, "--env", token),
                          "run", f"{EXAMPLES}/{script}", "--rank", rank, "--ranks", 2)
               for rank in range(2)]
    for result in [client.finish() for client in clients]:
        assert result.returncode == status, result.stderr
        assert verdict in result.stdout

    output(*engine.command, "stop", f"{engine.prefix}-server")
    assert server.finish().returncode == 0

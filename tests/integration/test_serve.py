"""`vnpu serve` as an operator meets it, with `vnpu status` and `vnpu health`."""
import http.client
import json
import re
import subprocess

import pytest
from vnpu.v1 import instruction_pb2, npu_pb2

from harness import ROOT, until

HANDOFF = ROOT / "examples/scripts/handoff.npu"


@pytest.fixture
def private_network(vnpu):
    """A prefix that runs a command where 0.0.0.0 exposes nothing."""
    holder = vnpu.spawn("unshare", "--net", "sh", "-c", "ip link set lo up && echo && exec cat",
                        stdin=subprocess.PIPE)
    if holder.stdout.readline() != "\n":
        pytest.skip(f"cannot make a network namespace: {holder.finish().stderr.strip()}")
    return ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A folder with self-signed certificates and their keys."""
    folder = tmp_path_factory.mktemp("pem")
    for name in ("server", "client", "stranger"):
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1",
             "-keyout", f"{name}.key", "-out", f"{name}.crt"],
            cwd=folder, check=True, capture_output=True)
    return folder


def test_the_default_address_is_loopback_without_a_token(vnpu, private_network):
    process = vnpu.start("serve", prefix=private_network)
    assert process.stdout.readline() == "listening on 127.0.0.1:50051\n"
    assert "default" in vnpu("status", prefix=private_network).stdout
    assert vnpu("health", prefix=private_network).returncode == 0
    process.terminate()
    assert process.finish().returncode == 0


def test_off_loopback_a_token_is_made_up_and_logged_once(vnpu, private_network):
    server = vnpu.serve("--log-level", "off", listen="0.0.0.0:50051", prefix=private_network)
    token, = re.findall(r"VNPU_TOKEN=([0-9a-f]{32})", server.log())
    for given, status in [("", 3), (token[:-1], 3), (token, 0)]:
        result = vnpu("status", env={"VNPU_TOKEN": given}, prefix=private_network)
        assert result.returncode == status
        assert ("token" in result.stderr) == (status == 3)
    assert vnpu("health", prefix=private_network).returncode == 0


def test_no_auth(vnpu, private_network):
    server = vnpu.serve("--no-auth", listen="0.0.0.0:50051", prefix=private_network,
                        env={"VNPU_TOKEN": "unused"})
    assert vnpu("status", prefix=private_network).returncode == 0
    assert "anyone who can reach" in server.log()


def test_a_given_token_holds_on_loopback_and_is_never_logged(vnpu):
    server = vnpu.serve("--log-level", "debug", env={"VNPU_TOKEN": "s3cret"})
    run = ["run", HANDOFF, "--server", server.address]
    assert vnpu(*run).returncode == 3
    assert vnpu(*run, "--token", "s3cret").returncode == 0
    assert "s3cret" not in server.log()


def assert_tls_is_blamed(result):
    assert result.returncode == 3 and "TLS" in result.stderr.splitlines()[-1], result.stderr


def test_tls(vnpu, pem):
    server = vnpu.serve("--tls-cert", pem / "server.crt", "--tls-key", pem / "server.key")
    for command in (["run", HANDOFF], ["health"]):
        command += ["--server", server.address]
        assert vnpu(*command, "--tls-ca", pem / "server.crt").returncode == 0
        for distrust in ([], ["--tls-ca", pem / "stranger.crt"]):
            assert_tls_is_blamed(vnpu(*command, *distrust, "--connect-timeout", "300ms"))
        by_name = server.address.replace("127.0.0.1", "localhost")
        assert_tls_is_blamed(vnpu(*command, "--server", by_name, "--tls-ca", pem / "server.crt",
                                  "--connect-timeout", "300ms"))


def test_mutual_tls(vnpu, pem):
    server = vnpu.serve("--tls-cert", pem / "server.crt", "--tls-key", pem / "server.key",
                        "--tls-client-ca", pem / "client.crt")
    status = ["status", "--server", server.address, "--tls-ca", pem / "server.crt"]

    def identity(name):
        return ["--tls-cert", pem / f"{name}.crt", "--tls-key", pem / f"{name}.key"]

    assert vnpu(*status, *identity("client")).returncode == 0
    for other in ([], identity("stranger")):
        assert_tls_is_blamed(vnpu(*status, *other, "--connect-timeout", "300ms"))


def test_tls_is_not_blamed_for_a_server_that_is_down(vnpu, server, pem):
    server.process.kill()
    server.process.wait()
    result = vnpu("health", "--server", server.address, "--tls-ca", pem / "server.crt",
                  "--connect-timeout", "300ms")
    assert result.returncode == 3 and "TLS" not in result.stderr


def test_a_key_that_is_not_the_certificates_is_refused(vnpu, pem):
    result = vnpu("serve", "--listen", "127.0.0.1:0", "--tls-cert", pem / "server.crt",
                  "--tls-key", pem / "client.key")
    assert result.returncode == 3 and "client.key" in result.stderr


@pytest.mark.parametrize("command", [["serve", "--listen", "127.0.0.1:0"],
                                     ["status", "--server", "127.0.0.1:0"]])
def test_a_token_outside_ascii_is_refused(vnpu, command):
    result = vnpu(*command, env={"VNPU_TOKEN": "s\u00e9cret"})
    assert result.returncode == 2 and "ASCII" in result.stderr and "byte 2" in result.stderr


def test_a_missing_certificate_is_named(vnpu, pem):
    result = vnpu("serve", "--listen", "127.0.0.1:0", "--tls-cert", pem / "none.crt",
                  "--tls-key", pem / "server.key")
    assert result.returncode == 2 and "none.crt" in result.stderr


def test_an_address_in_use(vnpu, server):
    for args in (["--listen"], ["--listen", "127.0.0.1:0", "--metrics-listen"]):
        result = vnpu("serve", *args, server.address)
        assert (result.returncode, result.stdout) == (3, "")
        assert server.address in result.stderr


@pytest.mark.parametrize("flag, value, line", [("--max-device-gm", "2KiB", 4),
                                               ("--max-allocations", 3, 5),
                                               ("--max-blocks", 1, 10)])
def test_a_limit_is_named_with_the_line_that_passes_it(vnpu, flag, value, line):
    server = vnpu.serve("--blocks", 1, flag, value)
    result = vnpu("run", HANDOFF, "--server", server.address)
    assert result.returncode == 3
    assert result.stderr.startswith(f"{HANDOFF}:{line}: ") and flag in result.stderr


def test_log_levels(vnpu):
    logs = {}
    for level in ("info", "error"):
        server = vnpu.serve("--log-level", level)
        assert vnpu("run", HANDOFF, "--server", server.address).returncode == 0
        server.process.terminate()
        assert server.process.finish().returncode == 0
        logs[level] = server.log()
    assert " info " in logs["info"] and logs["error"] == ""


def test_metrics(vnpu):
    server = vnpu.serve("--metrics-listen", "127.0.0.1:0")
    address = server.process.stdout.readline().removeprefix("metrics on ").strip()

    def scrape():
        connection = http.client.HTTPConnection(address)
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
        connection.close()
        assert "# TYPE vnpu_launches_total counter" in text and "# TYPE vnpu_devices gauge" in text
        return {name: float(value) for name, value in re.findall(r"^(vnpu_\w+) (.+)", text, re.M)}

    before = scrape()
    assert vnpu("run", ROOT / "examples/scripts/race.npu", "--server", server.address).returncode
    until(lambda: scrape()["vnpu_devices"] == 1)
    after = scrape()
    growth = [after[name] - before[name]
              for name in ("vnpu_launches_total", "vnpu_instructions_total", "vnpu_findings_total")]
    assert growth == [1, 2, 1]
    assert all(f"`{name}`" in (ROOT / "docs/deployment.md").read_text() for name in after)
    server.process.terminate()
    assert server.process.finish().returncode == 0


def test_status_lists_devices(vnpu):
    server = vnpu.serve("--chip", "950", "--blocks", 3, "--kernel", "mix1:2")
    heading, row = vnpu("status", "--server", server.address).stdout.splitlines()
    assert heading.split()[:2] == ["DEVICE", "CHIP"]
    assert row.split()[:2] == ["default", "950"] and "3 mix1:2" in row
    listing = json.loads(vnpu("status", "--server", server.address, "--json").stdout)
    assert [device["name"] for device in listing["devices"]] == ["default"]

    result = vnpu("status", "--server", server.address, "--device", "nobody")
    assert result.returncode == 2 and "nobody" in result.stderr


def test_status_shows_who_waits_for_whom(vnpu, server):
    vnpu.start("run", HANDOFF, "--server", server.address, "--device", "d", "--ranks", 2,
               "--rank", 0)
    until(lambda: re.search(r"aiv1.*\n  client +expected",
                            vnpu("status", "--server", server.address, "--device", "d").stdout))


def test_status_watch_follows_flags_and_waits(vnpu, server, npu):
    watch = vnpu.start("status", "--server", server.address, "--device", "default", "--watch")

    def await_line(pattern):
        assert any(re.search(pattern, line) for line in watch.stdout)

    await_line("^default ")
    npu.SetFlag(npu_pb2.FlagRequest(core=2, event=instruction_pb2.MTE2_V, event_id=3))
    await_line("flag MTE2_V 3 +raised")
    parked = npu.WaitFlag.future(npu_pb2.FlagRequest(core=2, event=instruction_pb2.V_MTE3))
    await_line("MTE3 +waiting .*V_MTE3")
    parked.cancel()

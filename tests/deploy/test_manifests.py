"""Validates the files in deploy/, and runs their command lines as plain processes."""
import shutil

import pytest
import yaml

from engines import output
from harness import ROOT


def run_containers(vnpu, server, clients):
    """Each is (arguments, environment). Addresses and paths are moved to this machine."""
    args, env = server
    args = [arg.split("=")[0] + "=127.0.0.1:0" if "listen=" in arg else arg for arg in args[1:]]
    address = vnpu.serve(*[arg for arg in args if not arg.startswith("--listen")], env=env).address
    processes = [
        vnpu.start(*[arg.replace("/usr/local/share/vnpu/examples", f"{ROOT}/examples/scripts")
                     for arg in args], env={**env, "VNPU_SERVER": address})
        for args, env in clients]
    for result in [process.finish() for process in processes]:
        assert result.returncode == 0 and "no findings" in result.stdout, result.stderr


def test_compose(vnpu):
    text = output("docker-compose", "--file", ROOT / "deploy/compose.yaml", "config")
    services = yaml.safe_load(text)["services"]
    server = services.pop("server")
    assert [each["environment"]["VNPU_RANK"] for each in services.values()] == ["0", "1"]
    run_containers(vnpu, (["serve"], server["environment"]),
                   [(each["command"], each["environment"]) for each in services.values()])


def test_kubernetes(vnpu):
    if not shutil.which("kustomize"):
        pytest.skip("kustomize is not on PATH, and Debian 12 has none")
    text = output("kustomize", "build", ROOT / "deploy/kubernetes")
    specs = {each["kind"]: each["spec"] for each in yaml.safe_load_all(text)}
    labels = specs["Deployment"]["template"]["metadata"]["labels"]
    assert specs["Service"]["selector"].items() <= labels.items()

    def container(kind, **more):
        only, = specs[kind]["template"]["spec"]["containers"]
        assert only["imagePullPolicy"] == "Always" or not only["image"].endswith(":latest")
        env = {each["name"]: each.get("value", "secret") for each in only["env"]}
        return only["args"], {**env, **more}

    run_containers(vnpu, container("Deployment"),
                   [container("Job", JOB_COMPLETION_INDEX=str(index), HOSTNAME=f"job-{index}")
                    for index in range(specs["Job"]["completions"])])

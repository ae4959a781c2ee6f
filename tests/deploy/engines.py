"""Docker and Podman, as far as the tests need them. Each gives containers a closed network."""
import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import ROOT

IMAGE = "localhost/vnpu-test"


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Engine:
    def __init__(self):
        self.prefix = f"vnpu-test-{os.getpid()}"
        self._containers = []

    def build(self, base, *options):
        base_option = [f"--build-arg=BASE={base}"] if base else []
        subprocess.run([*self.command, "build", *options, *base_option, "--tag", IMAGE, ROOT],
                       check=True)

    def inspect(self, name):
        return json.loads(output(*self.command, "inspect", name))[0]

    def run_command(self, host, *options):
        """What starts the image as `host`, with no privilege and nowhere to write."""
        name = f"{self.prefix}-{host}"
        self._containers.append(name)
        return [*self.command, "run", "--name", name, "--read-only", "--cap-drop=ALL",
                *self.join_network(host), *options, IMAGE]

    def remove_containers(self):
        while self._containers:
            subprocess.run([*self.command, "rm", "--force", self._containers.pop()],
                           capture_output=True)


class Docker(Engine):
    command = ["docker"]
    server_host = "server"

    @staticmethod
    def answers():
        return (shutil.which("docker") is not None
                and subprocess.run(["docker", "info"], capture_output=True).returncode == 0)

    def __enter__(self):
        output("docker", "network", "create", "--internal", self.prefix)
        return self

    def __exit__(self, *_):
        self.remove_containers()
        output("docker", "network", "rm", self.prefix)

    def join_network(self, host):
        return ["--network", self.prefix, "--network-alias", host]

    def is_healthy(self, host):
        return self.inspect(f"{self.prefix}-{host}")["State"]["Health"]["Status"] == "healthy"


class Podman(Engine):
    """Needs root, but no registry and none of Podman's networking."""

    command = ["podman", "--runtime", "runc"]
    server_host = "10.77.0.1"
    LOCAL_BASE = "localhost/vnpu-test-base"

    def __enter__(self):
        self._namespaces = []
        self._switch = self._add_namespace("switch")
        output("ip", "-n", self._switch, "link", "add", "name", "switch", "up", "type", "bridge")
        return self

    def __exit__(self, *_):
        self.remove_containers()
        for namespace in self._namespaces:
            output("ip", "netns", "delete", namespace)

    def build(self, base):
        # The host's ccache spares compiling again what is compiled already.
        cache = Path.home() / ".cache/ccache"
        volume = ["--volume", f"{cache}:/root/.cache/ccache"] if cache.is_dir() else []
        super().build(base or self._make_base(), "--format=docker", "--network=host", *volume)

    def _make_base(self):
        """Like Debian's slim image, but with ccache."""
        if subprocess.run([*self.command, "image", "exists", self.LOCAL_BASE]).returncode == 0:
            return self.LOCAL_BASE
        apt = Path("/etc/apt")
        sources = [path for pattern in ("sources.list", "*.d/*.list", "*.d/*.sources")
                   for path in apt.glob(pattern) if "bookworm" in path.read_text()]
        slim = [f"--dpkgopt=path-exclude=/usr/share/{folder}/*"
                for folder in ("doc", "info", "locale", "man")]
        # It is part of ccache's keys.
        locale = [f"--change=ENV LANG={os.environ['LANG']}"] if "LANG" in os.environ else []
        with subprocess.Popen(["mmdebstrap", "--variant=minbase", "--include=ccache", *slim,
                               "bookworm", "-", *sources], stdout=subprocess.PIPE) as tar:
            subprocess.run([*self.command, "import", *locale, "-", self.LOCAL_BASE],
                           stdin=tar.stdout, check=True)
        assert tar.returncode == 0
        return self.LOCAL_BASE

    def _add_namespace(self, host):
        name = f"{self.prefix}-{host}"
        output("ip", "netns", "add", name)
        self._namespaces.append(name)
        return name

    def join_network(self, host):
        namespace = self._add_namespace(host)
        number = 1 if host == "server" else len(self._namespaces)
        output("ip", "-n", self._switch, "link", "add", f"port{number}", "up", "master", "switch",
               "type", "veth", "peer", "name", "eth0", "netns", namespace)
        output("ip", "-n", namespace, "address", "add", f"10.77.0.{number}/24", "dev", "eth0")
        for link in ("lo", "eth0"):
            output("ip", "-n", namespace, "link", "set", link, "up")
        return ["--network", f"ns:/run/netns/{namespace}",
                "--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]

    def is_healthy(self, host):
        return subprocess.run([*self.command, "healthcheck", "run", f"{self.prefix}-{host}"],
                              capture_output=True).returncode == 0

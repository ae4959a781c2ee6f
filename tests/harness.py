"""Starts vnpu's programs for a test, and leaves none behind."""
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("VNPU_BUILD") or ROOT / "build").resolve()
# Seconds. Only a hang takes this long, even on a loaded machine. Sanitizers need more.
PATIENCE = int(os.environ.get("TEST_PATIENCE", 120))


def until(condition):
    """Returns the first true value of `condition()`, for states that nothing announces."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Result(subprocess.CompletedProcess):
    @property
    def findings(self):
        """Of a run with --json."""
        assert self.returncode in (0, 1), self.stderr
        return json.loads(self.stdout).get("findings", [])

    @property
    def kinds(self):
        return sorted({finding["kind"] for finding in self.findings})


class Process(subprocess.Popen):
    def finish(self):
        stdout, stderr = self.communicate(timeout=PATIENCE)
        return Result(self.args, self.returncode, stdout, stderr)


class Server:
    def __init__(self, process, log_path):
        self.process = process
        self._log_path = log_path
        first_line = process.stdout.readline()
        assert first_line.startswith("listening on "), self.log()
        self.address = first_line.split()[-1]

    def log(self):
        return self._log_path.read_text(errors="replace")

    def channel(self):
        import grpc
        return grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])


class Vnpu:
    """In its methods `env` adds to the environment, and `prefix` is a command to run vnpu under."""

    def __init__(self, path=BUILD / "vnpu"):
        self.path = path
        self._processes = []
        self._logs = tempfile.TemporaryDirectory()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            with process:
                process.kill()
        self._logs.cleanup()

    def spawn(self, *command, env=None, **options):
        """Starts any program."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **options}
        process = Process(list(map(str, command)), env={**os.environ, **(env or {})}, text=True,
                          errors="replace", **options)
        self._processes.append(process)
        return process

    def start(self, *args, prefix=(), **options):
        return self.spawn(*prefix, self.path, *args, **options)

    def __call__(self, *args, **options):
        """Runs `vnpu ARGS...` to its end."""
        return self.start(*args, **options).finish()

    def serve(self, *args, listen="127.0.0.1:0", **options):
        """Returns once the server listens."""
        log_path = Path(self._logs.name) / f"{len(self._processes)}.log"
        with log_path.open("w") as log:
            process = self.start("serve", "--listen", listen, *args, stderr=log, **options)
        return Server(process, log_path)

    def ranks(self, count, *args, **options):
        """Runs `vnpu ARGS...` as `count` ranks at once."""
        processes = [self.start(*args, "--rank", rank, "--ranks", count, **options)
                     for rank in range(count)]
        return [process.finish() for process in processes]

"""A run of three ranks that stands still, with ranks 0 and 1 in mid-stream, until rank 2 comes."""
import json

from harness import until

RELAY = """
gm sync int32[24]
gm total int32[8]
ub one int32[8]
launch 3
core 0:
  IBWait sync 2 0
  for i in 0:30000 {
    IBSet sync 0 0
    IBWait sync 1 0
  }
core 1:
  Duplicate one 1
  for i in 0:30000 {
    IBWait sync 0 0
    DataCopy total one add
    IBSet sync 1 0
  }
core 2:
  IBSet sync 2 0
expect total = 30000
expect sync = 0
"""


def relay_rank(vnpu, script, address, rank, lease, **options):
    return vnpu.start("run", script, "--json", "--server", address, "--device", "relay",
                      "--rank", rank, "--ranks", 3, "--lease", lease, "--timeout", 0, **options)


def await_attached(vnpu, address, **options):
    def waiting():
        status = vnpu("status", "--json", "--server", address, "--device", "relay", **options)
        cores = json.loads(status.stdout or "{}").get("cores", [])
        return [core for core in cores if any(pipe.get("queued") for pipe in core.get("pipes", []))]
    until(lambda: len(waiting()) == 2)

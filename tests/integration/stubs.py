"""Shorthand for tests that speak the protocol through generated stubs alone."""
import queue
from pathlib import Path

import grpc
import pytest
from google.protobuf.duration_pb2 import Duration

from harness import PATIENCE, until
from vnpu.v1 import npu_pb2 as pb, npu_pb2_grpc

Code = grpc.StatusCode
NOW = Duration()
SOON = Duration(nanos=20_000_000)
LONG = Duration(seconds=10 * PATIENCE)
FOR_EVER = Duration()  # As a lease, or a launch's timeout.


class Npu:
    """npu.Method(field=...) calls, and npu.start.Method(field=...) returns a future."""

    def __init__(self, channel, metadata=(), futures=False):
        self.stub = npu_pb2_grpc.NpuStub(channel)
        self._options = {"metadata": metadata, "timeout": PATIENCE}
        self._futures = futures
        if not futures:
            self.start = Npu(channel, metadata, futures=True)

    def __getattr__(self, method):
        call = getattr(self.stub, method)
        request = getattr(pb, pb.DESCRIPTOR.services_by_name["Npu"]
                          .methods_by_name[method].input_type.name)
        call = call.future if self._futures else call
        return lambda **fields: call(request(**fields), **self._options)

    def await_parked(self, count, device=""):
        until(lambda: self.GetState(device=device).parked_calls == count)

    def raised(self, device=""):
        """The flags that are up, as (core, event, id, further Sets)."""
        return [(core.core, flag.event, flag.event_id, flag.held_sets)
                for core in self.GetState(device=device).cores for flag in core.flags]

    def devices(self):
        return sorted(device.name for device in self.ListDevices().devices)

    def launch(self, device="d", blocks=2, **spec):
        """Makes a device with a launch that expects a client on every core."""
        self.CreateDevice(device=device)
        spec = {"blocks": blocks, "roster": {"all_cores": True}, "timeout": FOR_EVER, **spec}
        self.StartLaunch(device=device, spec=spec)

    def attach(self, core, device="d", lease=FOR_EVER, **fields):
        return self.Attach(device=device, core=core, lease=lease, **fields).client


class Stream:
    """One Execute call."""

    def __init__(self, npu, client):
        self._requests = queue.Queue()
        self._greeting = {"client": client}
        self.call = npu.stub.Execute(iter(self._requests.get, None), timeout=PATIENCE)
        self.call.add_done_callback(lambda _: self.close())

    def send(self, *instructions, wait="NOTHING", **fields):
        self._requests.put(pb.ExecuteRequest(instructions=instructions, **{"await": wait},
                                             **self._greeting, **fields))
        self._greeting = {}

    def receive(self):
        return next(self.call)

    def ask(self, *instructions, **fields):
        self.send(*instructions, acknowledge=True, **fields)
        return self.receive()

    def close(self):
        self._requests.put(None)


def refused(code, call, *words):
    """Asserts that `call()` fails with this status, and that its message has these words."""
    with pytest.raises(grpc.RpcError) as failure:
        call()
    details = failure.value.details()
    assert failure.value.code() == code, details
    assert all(word in details for word in words), details


def kinds(report):
    return sorted(finding.kind for finding in report.findings)


def flag(operation, event="MTE2_V", event_id=0, **fields):
    """A readable set_flag or wait_flag."""
    return {operation: {"event": event, "event_id": event_id}, **fields}


def pack(*instructions):
    """The packed form, written from its description. Each instruction is a list of words."""
    def varint(value):
        return bytes([value & 0x7f | 0x80]) + varint(value >> 7) if value > 0x7f else bytes([value])
    packed, register = b"", [0] * 32
    for words in instructions:
        words = words + [0] * (len(register) - len(words))
        changes = {i: old ^ new for i, (old, new) in enumerate(zip(register, words)) if old != new}
        packed += b"\0" + varint(sum(1 << i for i in changes))
        packed += b"".join(map(varint, changes.values()))
        register = words
    return packed


def packed_flag(waits, event=0x52, event_id=0, site=0):
    return [waits << 8 | event << 24, site | event_id << 32]


def process_status(server, field):
    """A number from the kernel's account of the server, such as Threads or VmRSS."""
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))

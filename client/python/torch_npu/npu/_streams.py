"""Streams and events, as PyTorch's own classes over csrc/streams.cc."""
from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator

import torch

from vnpu import _runtime


def _wait(wait: Callable[[], None]) -> None:
    """Like a card, tells a waiting host what its kernels did wrong."""
    __tracebackhide__ = True
    try:
        _runtime.runtime().check()
    finally:
        wait()


class Event:
    """It holds a torch.Event, whose methods refuse a subclass in later versions."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._event = torch.Event("npu", enable_timing=enable_timing, blocking=blocking)

    def record(self, stream: Stream | None = None) -> None:
        self._event.record(current_stream() if stream is None else stream)

    def wait(self, stream: Stream | None = None) -> None:
        self._event.wait(current_stream() if stream is None else stream)

    def query(self) -> bool:
        return bool(self._event.query())

    def elapsed_time(self, end_event: Event) -> float:
        return float(self._event.elapsed_time(end_event._event))

    def synchronize(self) -> None:
        _wait(self._event.synchronize)


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: object = None, priority: int = 0, **identity: int) -> Any:
        return super().__new__(cls, **identity) if identity else super().__new__(cls, "npu")

    @property
    def npu_stream(self) -> int:
        """The aclrtStream. The default stream's is null."""
        return int(self.stream_id)

    def record_event(self, event: Event | None = None) -> Event:
        event = Event() if event is None else event
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: Stream) -> None:
        self.wait_event(stream.record_event())

    def synchronize(self) -> None:
        _wait(super().synchronize)


def _stream_with(stream_id: int) -> Stream:
    device_type = torch.accelerator.current_stream().device_type
    return Stream(stream_id=stream_id, device_index=0, device_type=device_type)


def current_stream(device: object = None) -> Stream:
    return _stream_with(torch.accelerator.current_stream().stream_id)


def default_stream(device: object = None) -> Stream:
    return _stream_with(0)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    before = current_stream()
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(before)


def synchronize(device: object = None) -> None:
    _wait(torch.accelerator.synchronize)

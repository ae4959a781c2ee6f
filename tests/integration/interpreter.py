"""Uses the runtime's C interface as an interpreter would: `interpreter.py RUNTIME LIBRARY NAME...`

Calls each named function of the library, and prints a line of JSON about it.
"""
import ctypes
import json
import re
import sys
import threading
from pathlib import Path


def caught_signals():
    mask = int(re.search(r"SigCgt:\s*(\w+)", Path("/proc/self/status").read_text())[1], 16)
    return mask & 0x7fffffff  # The C library takes some of the later ones for its threads.


def main(runtime_path, library_path, *names):
    vnpu = ctypes.CDLL(runtime_path)
    vnpu.vnpu_last_error.restype = ctypes.c_char_p
    signals_before = caught_signals()
    runtime, address, value = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int32()
    size = ctypes.c_size_t(4)

    def start():
        return (vnpu.vnpu_open(ctypes.byref(runtime))
                or vnpu.vnpu_allocate(runtime, size, ctypes.byref(address))
                or vnpu.vnpu_copy(runtime, address, ctypes.byref(value), size))

    def call(function, interrupt):
        returned = threading.Event()

        def interrupt_until_it_returns():
            while interrupt and not returned.wait(0.05):
                vnpu.vnpu_interrupt(runtime)

        other = threading.Thread(target=interrupt_until_it_returns)
        other.start()
        status = vnpu.vnpu_call(runtime, function, address)
        returned.set()
        other.join()
        return status

    if status := start():
        print(json.dumps({"status": status, "text": vnpu.vnpu_last_error().decode()}))
        return
    library = ctypes.CDLL(library_path)
    for name in names:
        if name == "catch_signals":
            vnpu.vnpu_catch_signals()
            continue
        if name == "reopen":
            assert vnpu.vnpu_close(runtime) == 0 and start() == 0
            continue
        status = call(library[name], interrupt=name == "spin")
        text, report = ctypes.c_char_p(), ctypes.c_char_p()
        assert vnpu.vnpu_take_findings(runtime, ctypes.byref(text), ctypes.byref(report)) == 0
        assert vnpu.vnpu_copy(runtime, ctypes.byref(value), address, size) == 0
        kinds = [finding["kind"] for finding in json.loads(report.value).get("findings", [])]
        print(json.dumps({"status": status, "text": text.value.decode(), "value": value.value,
                          "kinds": kinds, "took_signals": caught_signals() != signals_before}))
    assert vnpu.vnpu_close(runtime) == 0


if __name__ == "__main__":
    main(*sys.argv[1:])

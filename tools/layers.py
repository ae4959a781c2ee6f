"""Holds the #include lines to the layers of docs/architecture.md.

A file includes only from its own folder and from those before it in LAYERS, and the modules of one
folder form no cycle. A module is a header and the source file of the same name.
"""
import dataclasses
import graphlib
import re
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "common/include",
    "common/base",
    "common/isa",
    "common/wire",
    "server/compute",
    "server/check",
    "server/device/state",
    "server/device/exec",
    "server/device/diagnose",
    "server/device",
    "server/record",
    "server/analysis",
    "server/service",
    "server/grpc",
    "client/lib",
    "client/script",
    "client/cc",
    "client/embed",
    "client/ascendc/include",
    "client/ascendc/support",
    "client/ascendc/kernel",
    "client/ascendc/host",
    "client/ascendc",
    "client/op_host",
    "client/exec",
    "client/python",
    "client/testing",
    "client/cli",
]

# What some layers must do without although it comes before them: (layers, included name, reason).
BANS = [
    (r"common/|server/(?!grpc)", r"grpc|.*\.grpc\.pb\.h", "only server/grpc knows the transport"),
    (r"common/(include|base|isa)|server/compute", r".*\.pb\.h", "it knows no protobuf message"),
    (r"client/(lib|script|cc)", r"server/", "a client must link without the server"),
]

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]')


@dataclasses.dataclass(frozen=True)
class Include:
    source: Path
    line: int
    name: str
    header: Path | None  # None for one from outside the project.


def layer_of(path: Path) -> str | None:
    around = [layer for layer in LAYERS if path.is_relative_to(layer)]
    return max(around, key=len) if around else None


def module_of(path: Path) -> str:
    """A library's public header is one module with its source: lib/include/vnpu/x.h, lib/x.cc."""
    return re.sub(r"/include/vnpu/(\w+)$", r"/\1", str(path.with_suffix("")))


def read_includes(root: Path) -> Iterator[Include]:
    sources = sorted(path.relative_to(root) for top in ("common", "server", "client")
                     for path in (root / top).rglob("*") if path.suffix in (".cc", ".h"))
    public = [folder.relative_to(root) for pattern in ("common/include", "client/*/include")
              for folder in root.glob(pattern)]
    for source in sources:
        for number, text in enumerate((root / source).read_text().splitlines(), 1):
            if found := INCLUDE.match(text):
                places = [folder / found[1] for folder in (Path(), *public)]
                header = next((place for place in places if (root / place).is_file()), None)
                yield Include(source, number, found[1], header)


def wrong_way(include: Include) -> str | None:
    layer = layer_of(include.source)
    if layer is None:
        return "its folder is none of the layers in tools/layers.py"
    for layers, names, reason in BANS:
        if re.match(layers, layer) and re.match(names, include.name):
            return f"{layer} must not include {include.name}: {reason}"
    other = include.header and layer_of(include.header)
    if other and LAYERS.index(other) > LAYERS.index(layer):
        return f"{layer} must not include {include.name}: {other} is a later layer"
    return None


def find_cycle(includes: list[Include]) -> list[str]:
    graph: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for include in includes:
        if include.header and module_of(include.header) != module_of(include.source):
            graph.add(module_of(include.header), module_of(include.source))
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []


def complaints(root: Path) -> list[str]:
    includes = list(read_includes(root))
    found = [f"{include.source}:{include.line}: {why}"
             for include in includes if (why := wrong_way(include))]
    if cycle := find_cycle([include for include in includes if not wrong_way(include)]):
        found.append("these modules include each other: " + " -> ".join(cycle))
    return found


def check(root: Path) -> bool:
    found = complaints(root)
    for complaint in found:
        print(complaint)
    return not found

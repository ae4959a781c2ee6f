"""The lint rule for layers, on small trees of its own."""
import importlib.util
from pathlib import Path

import pytest

spec = importlib.util.spec_from_file_location(
    "layers", Path(__file__).parents[2] / "tools" / "layers.py")
layers = importlib.util.module_from_spec(spec)
spec.loader.exec_module(layers)

CLEAN = {
    "common/base/text.h": [],
    "server/check/clock.h": ["common/base/text.h"],
    "server/check/shadow.h": ["server/check/clock.h"],
    "server/check/clock.cc": ["server/check/clock.h"],
    "server/device/state/core.h": ["server/check/shadow.h"],
    "server/device/launch.h": ["server/device/state/core.h"],
    "server/grpc/calls.cc": ["grpcpp/grpcpp.h"],
    "client/lib/include/vnpu/core.h": [],
    "client/lib/core.cc": ["vnpu/core.h"],
    "client/lib/issuer.h": ["vnpu/core.h"],
}


def complaints(root, changes):
    for name, includes in (CLEAN | changes).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f'#include "{each}"\n' for each in includes))
    return layers.complaints(root)


def test_includes_of_earlier_layers_pass(tmp_path):
    assert complaints(tmp_path, {}) == []


@pytest.mark.parametrize("source, included, wanted", [
    ("common/base/text.cc", "server/check/clock.h", "server/check is a later layer"),
    ("server/device/state/core.cc", "server/device/launch.h", "server/device is a later layer"),
    ("server/check/sites.cc", "vnpu/core.h", "client/lib is a later layer"),
    ("server/service/run.cc", "grpcpp/grpcpp.h", "only server/grpc knows the transport"),
    ("client/lib/device.cc", "server/check/clock.h", "must link without the server"),
    ("server/misc/odd.cc", "common/base/text.h", "none of the layers"),
    ("server/check/clock.cc", "server/check/shadow.h", "include each other"),
    ("client/lib/core.cc", "client/lib/issuer.h", "include each other"),
])
def test_a_wrong_include_is_named(tmp_path, source, included, wanted):
    (complaint,) = complaints(tmp_path, {source: [included]})
    assert wanted in complaint
    assert source.removesuffix(".cc") in complaint

"""Help for tests, under any test runner."""
from __future__ import annotations

import contextlib
from typing import Iterator

from ._errors import KernelError
from ._findings import Finding
from ._runtime import runtime


@contextlib.contextmanager
def expect(*kinds: str) -> Iterator[list[Finding]]:
    """Asserts that the block's launches have findings of these kinds, and no other errors.

    Gives the list of their findings, which count neither against the test nor for `vnpu exec`.
    """
    __tracebackhide__ = True
    runtime().check()  # Earlier launches are not the block's.
    findings: list[Finding] = []
    try:
        with runtime().collecting(findings):
            yield findings
    except KernelError as error:
        errors = {each.kind for each in error.findings if each.is_error}
        if not errors or not errors.issubset(kinds):
            raise
    missing = sorted(set(kinds) - {each.kind for each in findings})
    others = sorted({each.kind for each in findings if each.is_error} - set(kinds))
    if missing or others:
        found = ", ".join(each.kind for each in findings) or "none"
        raise AssertionError(f"expected findings: {', '.join(kinds) or 'none'}; found: {found}")


def edge_sizes(tile: int, blocks: int = 1, multiple_of: int = 1) -> list[int]:
    """The sizes at which a kernel that deals tiles to blocks tends to break, in rising order.

    They are rounded up to `multiple_of`, for a kernel that takes only such sizes.
    """
    if min(tile, blocks, multiple_of) < 1:
        raise ValueError("tile, blocks and multiple_of must be positive")
    sizes = {0, multiple_of}
    for tiles in (1, blocks, blocks + 1):
        sizes |= {tiles * tile + step for step in (-multiple_of, 0, multiple_of)}
    # Each block has a third tile, which reuses a double buffer, and one has a tail after that.
    sizes.add(3 * blocks * tile + tile // 2 + 1)
    return sorted({-(-size // multiple_of) * multiple_of for size in sizes if size >= 0})

"""What is measured. A measurement takes one sample of its rows: vnpu, then at once its baseline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rig import Rig


@dataclass(frozen=True)
class Row:
    work: str
    baseline: str
    unit: str
    # Bounds on vnpu's figure divided by the baseline's.
    at_least: float | None = None
    at_most: float | None = None


Samples = Iterator[tuple[Row, float, float]]
Measurement = Callable[[Rig], Samples]

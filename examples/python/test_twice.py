from pathlib import Path

import numpy as np
import vnpu


def test_twice() -> None:
    kernels = vnpu.load(Path(__file__).with_name("twice.asc"))
    x = np.arange(8 * 256, dtype=np.float32)
    y = np.empty_like(x)
    kernels.twice[8](x, y, 256)  # On 8 blocks.
    assert (y == 2 * x).all()

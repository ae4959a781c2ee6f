"""Over-synchronised scripts for `vnpu run --check redundant`, which each grow in one way."""

TILE = """PipeBarrier ALL
DataCopy a x[{start} : {start}+16]
PipeBarrier MTE2
SetFlag MTE2_V 0
WaitFlag MTE2_V 0
SetFlag MTE2_V 1
WaitFlag MTE2_V 1
Adds b a 1
PipeBarrier ALL
Muls b b 3
PipeBarrier ALL
DataCopy z[{start} : {start}+16] b
PipeBarrier ALL
"""
LAUNCH = "launch 1\ncore 0:\n"
SHAPES = {
    "loop": "one loop",
    "lines": "that loop unrolled",
    "launches": "a launch for each tile",
}


def script(shape: str, tiles: int) -> str:
    stride = 1 << 15 if shape == "launches" else 16
    size = tiles * stride
    buffers = f"gm x half[{size}] = 1\ngm z half[{size}]\nub a half[16]\nub b half[16]\n"
    if shape == "loop":
        return f"{buffers}{LAUNCH}for i in 0:{tiles} {{\n{TILE.format(start='i*16')}}}\n"
    before_each = LAUNCH if shape == "launches" else ""
    return buffers + LAUNCH + before_each.join(TILE.format(start=i * stride) for i in range(tiles))

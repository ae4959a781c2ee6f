"""Prints an over-synchronised script for `vnpu run --check redundant`, which grows in one way."""
import argparse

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
    "loop": "one loop over the tiles",
    "lines": "that loop unrolled, so each tile has lines of its own",
    "launches": "a launch for each tile, with lines and 128 KiB of GM of its own",
}


def script(shape: str, tiles: int) -> str:
    stride = 1 << 15 if shape == "launches" else 16
    size = tiles * stride
    buffers = f"gm x half[{size}] = 1\ngm z half[{size}]\nub a half[16]\nub b half[16]\n"
    if shape == "loop":
        return f"{buffers}{LAUNCH}for i in 0:{tiles} {{\n{TILE.format(start='i*16')}}}\n"
    before_each = LAUNCH if shape == "launches" else ""
    return buffers + LAUNCH + before_each.join(TILE.format(start=i * stride) for i in range(tiles))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES,
                        help="; ".join(f"{name}: {what}" for name, what in SHAPES.items()))
    parser.add_argument("tiles", type=int)
    arguments = parser.parse_args()
    print(script(arguments.shape, arguments.tiles), end="")


if __name__ == "__main__":
    main()

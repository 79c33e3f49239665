"""Small pictures of coloured shapes.

A picture's bytes are part of a reply's key. Imaging and compression libraries change their output between
versions, so these are drawn with whole numbers and stored uncompressed.
"""

import math
import struct
import zlib
from collections.abc import Callable
from typing import NamedTuple

from .._seeded import shuffled

SLOT, COLUMNS, ROWS, RADIUS = 84, 3, 2, 32
WIDTH, HEIGHT = SLOT * COLUMNS, SLOT * ROWS
PALETTE = {
    "white": "ffffff",  # the background
    "red": "d62020",
    "green": "209a3c",
    "blue": "2050d6",
    "yellow": "f0cc10",
    "purple": "8a30b0",
    "black": "101010",
}
# Half of a shape's width, at a height of y below its centre.
HALF_WIDTHS: dict[str, Callable[[int], int]] = {
    "circle": lambda y: math.isqrt(RADIUS**2 - y**2),
    "square": lambda y: RADIUS,
    "triangle": lambda y: (y + RADIUS) // 2,
    "diamond": lambda y: RADIUS - abs(y),
    "cross": lambda y: RADIUS if abs(y) <= RADIUS // 3 else RADIUS // 3,
}


class Shape(NamedTuple):
    colour: str
    kind: str
    slot: int  # in reading order


def arrange(seed: str, count: int) -> list[Shape]:
    """Choose shapes that share no colour, kind or place, so that a question can name one by any of them."""
    colours = shuffled(list(PALETTE)[1:], f"colours:{seed}")
    kinds = shuffled(HALF_WIDTHS, f"kinds:{seed}")
    slots = shuffled(range(COLUMNS * ROWS), f"slots:{seed}")
    return list(map(Shape, colours, kinds, slots))[:count]


def draw(shapes: list[Shape]) -> bytes:
    rows = [["0"] * WIDTH for _ in range(HEIGHT)]  # a hexadecimal digit for each four-bit pixel
    for shape in shapes:
        row, column = divmod(shape.slot, COLUMNS)
        x, digit = column * SLOT + SLOT // 2, str(list(PALETTE).index(shape.colour))
        for y in range(-RADIUS, RADIUS + 1):
            half = HALF_WIDTHS[shape.kind](y)
            rows[row * SLOT + SLOT // 2 + y][x - half : x + half + 1] = digit * (2 * half + 1)
    return _png(b"".join(b"\0" + bytes.fromhex("".join(row)) for row in rows))


def _png(scanlines: bytes) -> bytes:
    size = len(scanlines)
    stored_block = struct.pack("<BHH", 1, size, size ^ 0xFFFF) + scanlines
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", WIDTH, HEIGHT, 4, 3, 0, 0, 0),  # four bits a pixel, with a palette
        b"PLTE" + bytes.fromhex("".join(PALETTE.values())),
        b"IDAT" + b"\x78\x01" + stored_block + zlib.adler32(scanlines).to_bytes(4),
        b"IEND",
    ]
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)

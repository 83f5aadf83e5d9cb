"""The largest tables that id3gen takes. docs/reading.md lists them."""

from id3gen.errors import Id3genError

LIMITS = {
    "columns": 20_000,
    "classes": 1_000,
    "values in a column": 50_000,
    "characters in a cell": 1_000_000,
    "bytes in a line": 16_000_000,
    "empty cells": 50_000_000,  # for keys that records lack
    "cells in a sheet": 50_000_000,
}
NUMERIC_CLASSES = 100  # a target with more distinct numbers than this is a measurement
# A packed file may always unpack to the floor, and beyond it to a multiple of its own size.
UNPACKED_FLOOR = 256_000_000
UNPACKED_RATIO = 100


def check(what: str, count: int, where: str = "The table") -> None:
    if count > LIMITS[what]:
        raise Id3genError(f"{where} is over the limit of {LIMITS[what]:,} {what}.")


def check_unpacked(size: int, packed: int) -> None:
    if size > max(UNPACKED_FLOOR, UNPACKED_RATIO * packed):
        raise Id3genError(
            f"The file is over the limit on unpacked size: {UNPACKED_FLOOR // 10**6} MB, or "
            f"{UNPACKED_RATIO} times its packed size if that is more. Give it as plain CSV."
        )

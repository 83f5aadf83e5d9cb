"""Whether a table will fit in memory."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from id3gen.errors import Id3genError

CELL_BYTES = 32  # that learning needs for each cell, at its peak
UNBATCHED = (".json", ".jsonl", ".ndjson", ".arff")
UNBATCHED_GROWTH = 10  # from such a file's size to that of its Python objects
LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> float:
    """The bytes that a table may take: two thirds of what this process can have."""
    if sys.platform == "win32":
        return 4e9
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    for name in LIMIT_FILES:
        with suppress(OSError, ValueError):
            limits.append(int(Path(name).read_text()))
    with suppress(OSError):
        free = re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())
        limits += [int(kilobytes) * 1024 for kilobytes in free]
    return min(limit for limit in limits if limit > 0) * 2 / 3


def footprint(cells: pa.Table) -> int:
    return int(max(cells.num_rows * cells.num_columns * CELL_BYTES, 2 * cells.nbytes))


def estimated_footprint(path: str) -> float:
    """A file's footprint, as far as its size and its first or last bytes tell."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return 0
    if (cells := parquet_cells(path)) is not None:
        return cells * CELL_BYTES
    size = os.path.getsize(path)
    if path.lower().endswith(UNBATCHED):
        if size * UNBATCHED_GROWTH > available_bytes():
            raise too_large("Save it as CSV or Parquet, and give")
        return 0
    with open(path, "rb") as file:
        head = file.read(1 << 14)
    separators = max(map(head.count, b",;\t|")) + head.count(b"\n")
    return size * max(CELL_BYTES * separators / max(len(head), 1), 2)


def parquet_cells(path: str) -> int | None:
    if not os.path.isfile(path):
        return None
    with suppress(OSError, pa.ArrowException), open(path, "rb") as file:  # the reader will object
        if file.read(4) == b"PAR1":
            from pyarrow.parquet import read_metadata

            footer = read_metadata(file)
            return int(footer.num_rows * footer.num_columns)
    return None


def too_large(remedy: str = "Give") -> Id3genError:
    return Id3genError(f"The table is too large for memory. {remedy} --in-database.")

"""Dealing typed rows into folds in SQL.

A row has no identity but its place in sorted order, so every scan of a fold sorts the table.
"""

from collections.abc import Sequence

from id3gen.engines.scans import Engine
from id3gen.schema.sql_scans import one_row

SHUFFLE_PRIME = 2**31 - 1  # the product of two numbers below it fits 64 bits
SHUFFLE_FACTOR = 1_103_515_245  # any would do that is far from a simple share of the prime
MOST_PIECES = 256  # of a counted line; SQLite allows 500 terms in a UNION


def with_folds(engine: Engine, rows: str, cells: Sequence[str], folds: int, together: bool) -> str:
    """The rows, each with its fold `f`. Those that agree in `cells` may be kept `together`."""
    place = f"ROW_NUMBER() OVER (ORDER BY {', '.join([*cells, 'y', 'w'])})"
    if together:
        place = f"DENSE_RANK() OVER (ORDER BY {', '.join(cells)})"
    spread = f"{engine.grammar.long.format(place)} * {SHUFFLE_FACTOR} % {SHUFFLE_PRIME}"
    placed = f"(SELECT typed.*, {spread} AS h FROM {rows}) AS placed"
    fold = f"h * h % {SHUFFLE_PRIME} % {folds}"  # squaring breaks the even spacing
    return f"(SELECT placed.*, {fold} AS f FROM {placed}) AS dealt"


def expanded(engine: Engine, rows: str, columns: Sequence[str]) -> str:
    """Counted lines as the rows that they stand for, or as even pieces if those are too many."""
    [largest] = one_row(engine, "MAX(w)", rows)
    pieces = range(min(int(largest), MOST_PIECES))
    series = engine.grammar.series.format(
        rows=", ".join(f"({j})" for j in pieces),
        union=" UNION ALL ".join(f"SELECT {j} AS j" for j in pieces),
    )
    size = engine.grammar.floor.format(f"(w + {len(pieces) - 1} - j) / {len(pieces)}")
    kept = ", ".join(["y", f"{size} AS w", *columns])
    return f"(SELECT {kept} FROM {rows} CROSS JOIN {series} WHERE j < w) AS typed"

"""The queries behind a profile in SQL. Each asks about many columns in one scan."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from id3gen.engines.scans import Engine, numbers, texts
from id3gen.engines.syntax import NUMBER
from id3gen.model.cells import Mark
from id3gen.schema.profile import NumberSummary
from id3gen.sources.limits import LIMITS

GroupCounts = dict[str, Counter[int]]  # rows by the engine's text, then by a whole number

SAMPLE = 200_000  # rows, enough to expose nearly every column of IDs
GROUPS = 1 << 19  # about the most that one query here returns
WIDEST = 400  # columns to summarise at once; PostgreSQL returns at most 1,664 figures


def count_texts(
    engine: Engine,
    rows: str,
    values: Sequence[str],
    by: str = "0",
    *,
    expect_few: bool = False,
    repeats: str | None = None,
) -> list[GroupCounts | None]:
    """Count the distinct texts of each expression, or give None where they are too many.

    `repeats` is SQL for the number of rows that a line stands for.
    """
    most = LIMITS["values in a column"]
    size_of_group, once = _counting(repeats)

    def with_few_texts(among: str) -> list[int]:
        sizes = _count_distinct(engine, among, values)
        return [i for i, size in enumerate(sizes) if size <= most]

    def count(chosen: Sequence[int], limit: int | None) -> dict[int, GroupCounts]:
        found: dict[int, GroupCounts] = {i: defaultdict(Counter) for i in chosen}
        if chosen:
            asked = {"t": [values[i] for i in chosen]}
            views, cells, keys, sizes = engine.scan(
                rows, asked, "j, t, s", size_of_group, {"s": by, **once}, limit
            )
            if len(views) == limit:  # the first rows misled, so all must be asked
                return count(with_few_texts(rows), limit=None)
            for j, text, key, size in zip(views, texts(cells), keys, sizes, strict=True):
                found[chosen[j]][text][int(key)] += int(size)
        return found

    first_rows = f"(SELECT * FROM {rows} LIMIT {SAMPLE}) AS head"
    found = count(range(len(values)) if expect_few else with_few_texts(first_rows), GROUPS)
    listed = {i: counts for i, counts in found.items() if len(counts) <= most}
    return [listed.get(i) for i in range(len(values))]


def sample_texts(
    engine: Engine, rows: str, fields: Sequence[str], mark: Mark, repeats: str | None
) -> list[tuple[GroupCounts, GroupCounts]]:
    """Describe columns that have too many texts to list.

    Each gets the texts that are no plain numbers, if those are few, and one example for each shape
    of the rest. A shape is a length, an ending, and whether there is a mark or a leading zero.
    """
    if not fields:
        return []
    words, shapes, endings = [], [], []
    for field in fields:
        cell = engine.dialect.text.format(c=field)
        plain = engine.grammar.matches.format(c=cell, pattern=NUMBER.replace(".", mark))
        signs = f"CASE WHEN {cell} LIKE '%{mark}%' THEN 1 WHEN {cell} LIKE '0%' THEN 2 ELSE 0 END"
        words.append(f"CASE WHEN NOT ({plain}) THEN {engine.text(field)} END")
        shapes.append(f"CASE WHEN {plain} THEN LENGTH({cell}) * 3 + {signs} ELSE 0 END")
        endings.append(f"SUBSTR({cell}, LENGTH({cell}) - CASE WHEN {plain} THEN 1 ELSE 0 END)")
    listed = count_texts(engine, rows, words, repeats=repeats)
    asked = {"k": shapes, "e": endings, "t": [engine.text(field) for field in fields]}
    size_of_group, once = _counting(repeats)
    measures = f"MIN(t), {size_of_group}"
    views, numeric, _, cells, sizes = engine.scan(rows, asked, "j, k, e", measures, once)
    examples: list[GroupCounts] = [{} for _ in fields]
    for j, is_number, text, size in zip(views, numeric, texts(cells), sizes, strict=True):
        if is_number or listed[j] is None:
            examples[j][text] = Counter({0: int(size)})
    return [(known or {}, shown) for known, shown in zip(listed, examples, strict=True)]


def summarise_numbers(engine: Engine, rows: str, values: Sequence[str]) -> list[NumberSummary]:
    def distinct(value: str) -> int:
        return _count_distinct(engine, rows, [value])[0]

    summaries = []
    for start in range(0, len(values), WIDEST):
        batch = values[start : start + WIDEST]
        named = ", ".join(f"{value} AS v{i}" for i, value in enumerate(batch))
        asked = ", ".join(
            f"COUNT(v{i}), MIN(v{i}), MAX(v{i}), {_count_fractions(engine, f'v{i}')}"
            for i in range(len(batch))
        )
        total, *facts = one_row(engine, f"COUNT(*), {asked}", f"(SELECT {named} FROM {rows}) AS v")
        for i, value in enumerate(batch):
            present, low, high, fractions = facts[4 * i : 4 * i + 4]
            if not present:
                low, high = np.inf, -np.inf
            count = cache(partial(distinct, value))
            missing = int(total - present)
            summaries.append(NumberSummary(int(present), missing, low, high, not fractions, count))
    return summaries


def one_row(engine: Engine, aggregates: str, rows: str) -> list[float]:
    """Some aggregates over all rows, with NaN for NULL."""
    return [float(numbers(column)[0]) for column in engine.run(f"SELECT {aggregates} FROM {rows}")]


def _counting(repeats: str | None) -> tuple[str, dict[str, str]]:
    """The aggregate that counts a group's rows in a scan, and the names that it needs."""
    return ("SUM(r)", {"r": repeats}) if repeats else ("COUNT(*)", {})


def _count_fractions(engine: Engine, value: str) -> str:
    size = f"ABS({value})"
    is_fraction = f"{size} < 5e15 AND {size} > {engine.grammar.floor.format(size)}"
    return f"COUNT(CASE WHEN {is_fraction} THEN 1 END)"


def _count_distinct(engine: Engine, rows: str, values: Sequence[str]) -> list[int]:
    sizes = [0] * len(values)
    if values:
        views, counts = engine.scan(rows, {"t": values}, "j", "COUNT(DISTINCT t)")
        for j, count in zip(views, counts, strict=True):
            sizes[j] = int(count)
    return sizes

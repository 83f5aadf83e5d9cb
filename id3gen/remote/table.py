"""`read.typed.read_table` for rows that stay where they are: the same decisions, from counts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from id3gen.learn.counts import WEIGHT_STEP, Layout, Part, bin_limit, weight_scale
from id3gen.model import Id3genError, Target
from id3gen.read.database import Relation
from id3gen.read.kinds import Hints
from id3gen.read.labels import check_classes, group_labels, labelled
from id3gen.read.limits import LIMITS
from id3gen.read.plan import Plan, make_plan, make_schema
from id3gen.read.spellings import separated
from id3gen.read.table import Reading
from id3gen.read.typed import label_type, skip_notes
from id3gen.remote.engine import Engine, double, numbers
from id3gen.remote.facts import Search, Seen, settle, spreads, tallies
from id3gen.remote.fields import Field, examine
from id3gen.remote.source import Counted

WEIGHED, WEIGHTLESS, BAD = range(3)


def open_table(engine: Engine, relation: Relation, reading: Reading, classic: bool) -> Counted:
    head = relation.head
    head = replace(head, decimal=reading.decimal or head.decimal, missing=tuple(reading.missing))
    names = head.cells.column_names
    renamed = ", ".join(f"{field} AS c{i}" for i, field in enumerate(relation.fields))
    rows = f"(SELECT {renamed} FROM {relation.sql}) AS source"

    def field(hints: Hints) -> Field:
        return Field(f"c{names.index(hints.name)}", head.cells[hints.name].type, hints)

    def is_blank(name: str) -> bool:
        return not engine.run(f"SELECT COUNT(c{names.index(name)}) FROM {rows}")[0][0]

    plan = make_plan(head, reading, is_blank)
    target = field(Hints(plan.target, missing=head.missing))
    weight = field(Hints(plan.weight, "number", missing=head.missing)) if plan.weight else None
    rows, seen, skipped = _rows_to_learn(engine, rows, plan, target, weight)
    counts = target.tally(seen).counts
    check_classes(plan.target, counts, plan.classes)

    def label_of(groups: Sequence[Sequence[str]]) -> str:
        index = {text: i for i, group in enumerate(groups) for text in group}
        codes = {stored: index[target.spelt(stored)] for stored in seen}
        return target.coded(engine, {text: code for text, code in codes.items() if code}, 0)

    def labels_if(apart: Callable[[str, str], bool]) -> tuple[Target, list[list[str]]]:
        groups = group_labels(counts, apart, label_type(head, plan.target))
        return Target(plan.target, tuple(groups)), list(groups.values())

    labels, groups = labels_if(lambda one, other: False)
    fields = {hints.name: field(hints) for hints in plan.hints}
    examine(engine, rows, list(fields.values()), label_of(groups))
    verdicts = [each.verdict for each in fields.values() if each.verdict]
    schema = make_schema(plan, labels, sum(counts.values()), verdicts, (*head.notes, *skipped))
    used = [fields[column.name] for column in schema.columns]
    limit = bin_limit(schema.rows, classic)
    searches = [
        Search(each.value, each.spread, limit) if each.spread and column.kind == "number" else None
        for each, column in zip(used, schema.columns, strict=True)
    ]
    settle(engine, rows, [search for search in searches if search])
    layout = Layout(schema.columns, [search.bins() if search else None for search in searches])

    @cache
    def by_spelling() -> list[tuple[np.ndarray, bool]]:
        spellings = replace(schema, target=Target(plan.target, tuple(counts)))
        source = Counted(
            engine,
            rows,
            used,
            spellings,
            layout,
            label_of([[t] for t in counts]),
            list(counts.values()),
        )
        cells = source.count([Part(source.totals)]) if used else None
        ordered = enumerate(layout.is_number)
        return [(layout.of_column(cells, i).classes, flag) for i, flag in ordered if cells]

    def apart(*pair: str) -> bool:
        both = [list(counts).index(text) for text in pair]
        return separated(((table[both], flag) for table, flag in by_spelling()), len(used))

    labels, groups = labels_if(apart)
    schema = replace(schema, target=labels, dialect=head.dialect)
    totals = [sum(map(counts.__getitem__, group)) for group in groups]
    weighed = _steps(engine, rows, weight.value) if weight else totals
    return Counted(engine, rows, used, schema, layout, label_of(groups), weighed)


def _rows_to_learn(
    engine: Engine, rows: str, plan: Plan, target: Field, weight: Field | None
) -> tuple[str, Seen, list[str]]:
    """The rows that have a label and some weight, their labels, and notes on the others."""
    state = str(WEIGHED)
    if weight:
        examine(engine, rows, [weight], "0")
        w = weight.value
        state = f"CASE WHEN {w} = 0 THEN {WEIGHTLESS} WHEN {w} > 0 AND {w} < 1e308 THEN {WEIGHED}"
        state += f" ELSE {BAD} END"
    [seen] = tallies(engine, rows, [engine.text(target.sql)], state, wary=False)
    if seen is None:
        raise Id3genError(
            f"The target {plan.target!r} has over {LIMITS['values in a column']:,} different "
            "values, which are not classes. Name another column with --target."
        )
    if not seen:
        raise Id3genError("The table has no rows to learn from.")
    labels = set(labelled(set(map(target.spelt, seen)), target.hints.missing))
    gaps = [text for text in seen if target.spelt(text) not in labels]
    unlabelled = sum(seen.pop(text).total() for text in gaps)
    kept, weightless, bad = (sum(each[s] for each in seen.values()) for s in range(3))
    if bad:
        raise Id3genError(
            f"The weight is missing, negative or infinite in {bad:,} of the rows. "
            f"Give every row a number from 0 up in {plan.weight!r}."
        )
    if notes := skip_notes(plan, unlabelled, weightless, kept):
        wanted = target.coded(engine, dict.fromkeys(gaps, BAD), state)
        test = f"{target.sql} IS NOT NULL AND {wanted} = {WEIGHED}"
        rows = f"(SELECT * FROM {rows} WHERE {test}) AS kept"
    for each in seen.values():
        del each[WEIGHTLESS]
    return rows, {text: each for text, each in seen.items() if each}, notes


def _steps(engine: Engine, rows: str, weight: str) -> str:
    """Each row's weight as a whole number of steps, so that sums are exact in any order."""
    [spread] = spreads(engine, rows, [weight])
    total = numbers(engine.run(f"SELECT SUM({weight}) FROM {rows}")[0])[0]
    scale = weight_scale(spread.rows, total, spread.whole, spread.low) / WEIGHT_STEP
    scaled = f"{weight} * {double(scale)}"
    rounded = engine.grammar.floor.format(f"{scaled} + 5e-1")
    return engine.dialect.double.format(c=f"CASE WHEN {scaled} < 1 THEN 1 ELSE {rounded} END")

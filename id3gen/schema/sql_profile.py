"""`read.typed.read_table` for rows that stay where they are: the same decisions, from counts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from id3gen.counting.histograms import WEIGHT_STEP, HistogramLayout, Subset, bin_limit, weight_scale
from id3gen.counting.in_database import SqlSource
from id3gen.engines.scans import Engine, double, numbers
from id3gen.errors import Id3genError
from id3gen.model import Target
from id3gen.options import ReadOptions
from id3gen.schema.kinds import Hints
from id3gen.schema.memory_profile import label_type, skip_notes
from id3gen.schema.roles import Plan, make_plan, make_schema
from id3gen.schema.spellings import separated
from id3gen.schema.sql_facts import Search, Seen, settle, spreads, tallies
from id3gen.schema.sql_fields import Field, examine
from id3gen.schema.table import Schema
from id3gen.schema.target import check_classes, group_labels, labelled
from id3gen.sources.database import Relation
from id3gen.sources.limits import LIMITS

WEIGHED, WEIGHTLESS, BAD = range(3)


def open_table(
    engine: Engine, relation: Relation, reading: ReadOptions, classic: bool
) -> SqlSource:
    head = relation.head
    head = replace(head, decimal=reading.decimal or head.decimal, missing=tuple(reading.missing))
    sql = {name: f"c{i}" for i, name in enumerate(head.cells.column_names)}
    renamed = ", ".join(map("{} AS {}".format, relation.fields, sql.values()))
    rows = f"(SELECT {renamed} FROM {relation.sql}) AS source"

    def field(hints: Hints) -> Field:
        return Field(sql[hints.name], head.cells[hints.name].type, hints)

    plan = make_plan(
        head, reading, lambda n: not engine.run(f"SELECT COUNT({sql[n]}) FROM {rows}")[0][0]
    )
    target = field(Hints(plan.target, missing=head.missing))
    mark = head.decimal or "."
    weight = (
        field(Hints(plan.weight, "number", missing=head.missing, decimal=mark))
        if plan.weight
        else None
    )
    rows, target.seen, skipped = _rows_to_learn(engine, rows, plan, target, weight)
    counts, kind = target.tally(target.seen).counts, label_type(head, plan.target)
    check_classes(plan.target, counts, plan.classes)
    groups = group_labels(counts, lambda one, other: False, kind)
    fields = {hints.name: field(hints) for hints in plan.hints}
    examine(engine, rows, list(fields.values()), _label(engine, target, groups.values()))
    verdicts = [each.verdict for each in fields.values() if each.verdict]
    labels, notes = Target(plan.target, tuple(groups)), (*head.notes, *skipped)
    schema = make_schema(plan, labels, sum(counts.values()), verdicts, notes)
    used = [fields[column.name] for column in schema.columns]
    layout = _layout(engine, rows, used, schema, classic)

    def counted(groups: Mapping[Any, Sequence[str]], steps: str | None = None) -> SqlSource:
        final = replace(schema, target=Target(plan.target, tuple(groups)), dialect=head.dialect)
        totals = [sum(counts[text] for text in group) for group in groups.values()]
        label = _label(engine, target, groups.values())
        return SqlSource(engine, rows, used, final, layout, label, steps or totals)

    if len(groups) < len(counts) and used:
        groups = group_labels(counts, _told_apart(counted({text: [text] for text in counts})), kind)
    return counted(groups, _steps(engine, rows, weight.value) if weight else None)


def _label(engine: Engine, target: Field, groups: Iterable[Sequence[str]]) -> str:
    index = {text: i for i, group in enumerate(groups) for text in group}
    codes = {stored: index[target.spelt(stored)] for stored in target.seen or ()}
    return target.coded(engine, {text: code for text, code in codes.items() if code}, 0)


def _layout(
    engine: Engine, rows: str, fields: Sequence[Field], schema: Schema, classic: bool
) -> HistogramLayout:
    limit = bin_limit(schema.rows, classic)
    searches = [
        Search(field.value, field.spread, limit) if field.spread and c.kind == "number" else None
        for field, c in zip(fields, schema.columns, strict=True)
    ]
    settle(engine, rows, [search for search in searches if search])
    return HistogramLayout(
        schema.columns, [search.bins() if search else None for search in searches]
    )


def _told_apart(source: SqlSource) -> Callable[[str, str], bool]:
    """Whether a column separates two spellings, given a source that has each as a label."""
    layout, cells = source.layout, source.histograms([Subset(source.totals)])
    tables = [layout.of_column(cells, i).classes for i in range(len(layout.columns))]

    def apart(*pair: str) -> bool:
        both = list(map(source.schema.target.labels.index, pair))
        return separated(zip((t[both] for t in tables), layout.is_number, strict=True), len(tables))

    return apart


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

"""Categories that a table has and given rules do not know.

While rules are counted and changed, such values are known ones that go where new values do. At
the end they become new again, unless a rule has come to tell them apart. So the fingerprint stays.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from id3gen.emit.words import plural, quoted
from id3gen.model import Column, Condition, RuleList, Values
from id3gen.model.record import Distribution
from id3gen.policy.labelled import LabelledRows
from id3gen.policy.remarks import some_listed
from id3gen.schema.codes import missing_code, new_code
from id3gen.schema.spellings import group_spellings
from id3gen.schema.table import Cells
from id3gen.sources.arrow import encode
from id3gen.sources.sheet import Sheet


def with_new_values(column: Column, cells: Cells, sheet: Sheet, name: str) -> tuple[Column, Cells]:
    """A column that knows all of this table's values, since the learner counts no new ones."""
    if column.kind == "number":
        return replace(column, has_missing=bool(np.isnan(cells).any())), cells
    column = replace(column, has_missing=bool((cells == missing_code(column)).any()))
    is_new = cells == new_code(column)
    if not is_new.any():
        return column, cells
    texts, codes = encode(sheet.cells[name])
    counts = np.bincount(codes[is_new], minlength=len(texts)).tolist()
    found = {text: count for text, count in zip(texts, counts, strict=True) if count}
    groups = group_spellings(found, lambda one, other: False)
    groups = {texts[0] if v in column.values else v: texts for v, texts in groups.items()}
    others = {value: tuple(t for t in group if t != value) for value, group in groups.items()}
    variants = {**column.variants, **{value: texts for value, texts in others.items() if texts}}
    wider = replace(column, values=tuple(sorted([*column.values, *groups])), variants=variants)
    code = {value: at for at, value in enumerate(wider.values)}
    by_text = {text: code[value] for value, group in groups.items() for text in group}
    old_codes = np.array([*map(code.get, column.values), missing_code(wider), 0])
    new_codes = np.array([by_text.get(text, 0) for text in texts])
    recoded = np.where(is_new, new_codes.take(codes), old_codes.take(cells))
    return wider, recoded.astype(np.min_scalar_type(new_code(wider)))


def widened(model: RuleList, columns: Sequence[Column]) -> RuleList:
    """The same rules over a table's columns, in which each new value is known and named."""
    added = {
        c.name: frozenset(c.values) - set(model.column[c.name].values)
        for c in columns
        if c.name in model.column
    }

    def wider(test: Condition) -> Condition:
        if isinstance(test, Values) and test.new:
            return replace(test, values=test.values | added[test.column])
        return test

    return replace(_with_conditions(model, wider), columns=tuple(columns))


def narrowed(model: RuleList, given: RuleList) -> RuleList:
    """Undo `widened`, but for the columns and values that the rules have come to tell apart."""
    tested, once_tested = (
        {test.column for clause in own.clauses for test in clause.conditions}
        for own in (model, given)
    )
    needed = tested | (given.column.keys() - once_tested)
    wide = {name: model.column[name] for name in {**given.column, **model.column} if name in needed}
    known = {name: given.column.get(name, column).values for name, column in wide.items()}
    unused = tuple(name for name in model.column if name not in needed)
    model = without_unnamed(replace(model, columns=tuple(wide.values())), known)

    distributions = {name: model.training.distributions[name] for name in wide}
    for name, column in model.column.items():
        if column.kind == "category":
            share = dict(zip([*wide[name].values, None], distributions[name].shares, strict=True))
            distributions[name] = Distribution(tuple(share[v] for v in [*column.values, None]))
    missing = {name: distribution.shares[-1] for name, distribution in distributions.items()}
    training = replace(model.training, distributions=distributions, missing=missing, unused=unused)
    return replace(model, training=training)


def without_unnamed(model: RuleList, known: Mapping[str, Sequence[str]]) -> RuleList:
    """Some columns with only their `known` values, and those that the rules tell from new ones."""
    named: dict[str, set[str]] = {name: set() for name in known}
    for test in {test for clause in model.clauses for test in clause.conditions}:
        if isinstance(test, Values) and test.column in known:
            values = set(model.column[test.column].values)
            named[test.column] |= values - test.values if test.new else test.values
    columns = dict(model.column)
    for name, values_known in known.items():
        added = named[name].difference(values_known)
        kept = tuple(sorted([*values_known, *added]) if added else values_known)
        variants = {v: texts for v, texts in columns[name].variants.items() if v in kept}
        columns[name] = replace(columns[name], values=kept, variants=variants)

    def narrower(test: Condition) -> Condition:
        if isinstance(test, Values):
            return replace(test, values=test.values.intersection(columns[test.column].values))
        return test

    return replace(_with_conditions(model, narrower), columns=tuple(columns.values()))


def new_value_remarks(
    model: RuleList, declared: Collection[str], rows: LabelledRows
) -> Iterator[str]:
    """A declaration outranks the table, so a value that is misspelt there shows only here."""
    for column in model.columns:
        values, known = rows.column[column.name].values, set(column.values)
        if column.name not in declared or known.issuperset(values):
            continue
        counts = np.bincount(rows.cells[column.name], rows.weights, len(values)).tolist()
        rows_of = dict(zip(values, counts, strict=False))
        new = sorted((value for value in values if value not in known), key=lambda v: -rows_of[v])
        counted = [f"{quoted(value)} ({plural(rows_of[value], 'row')})" for value in new]
        remark = f"The rules take these values of {column.name!r} as new: {some_listed(counted)}."
        if absent := [quoted(value) for value in column.values if not rows_of[value]]:
            remark += f" They list {some_listed(absent)}, which no row holds."
        yield remark


def _with_conditions(model: RuleList, change: Callable[[Condition], Condition]) -> RuleList:
    clauses = tuple(
        replace(
            clause,
            conditions=tuple(map(change, clause.conditions)),
            rule=replace(clause.rule, conditions=tuple(map(change, clause.rule.conditions))),
        )
        for clause in model.clauses
    )
    nodes = tuple(
        node if node.condition is None else replace(node, condition=change(node.condition))
        for node in model.nodes
    )
    return replace(model, clauses=clauses, nodes=nodes)

"""Reading a table as some given rules read it, and the rules as the table spells them."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from id3gen.counting.in_memory import MemorySource
from id3gen.errors import Id3genError
from id3gen.importers.model_file import is_rules, load_model
from id3gen.importers.rules_answers import LEARN, AnswerScope, of_one_type
from id3gen.importers.rules_columns import ColumnScope
from id3gen.importers.rules_file import Draft, compile_rules
from id3gen.importers.rules_source import RulesSource
from id3gen.importers.rules_syntax import Comparison, parse
from id3gen.model import Column, Label, RuleList, Target
from id3gen.model.cells import code_reader
from id3gen.options import ReadOptions, TrainOptions
from id3gen.policy.labelled import LabelledRows
from id3gen.policy.new_values import with_new_values, without_unnamed
from id3gen.schema.conform import conform, conform_labels, conform_with_notes, locate
from id3gen.schema.left_out import among_categories, among_texts
from id3gen.schema.memory_profile import decide_sheet
from id3gen.schema.missing import spellings_for
from id3gen.schema.orders import in_order
from id3gen.schema.reader import DecidedTable
from id3gen.schema.table import Table
from id3gen.sources.arrow import to_arrow
from id3gen.sources.column_names import find, find_all, match
from id3gen.sources.sheet import Sheet


@dataclass(frozen=True)
class GivenRules:
    """What can be known of some rules before the table is read."""

    target: Target
    compiled: Callable[[Target, Sequence[Column]], Draft]
    declared: Collection[str]  # the columns whose reading the rules fix
    undeclared: Mapping[str, str | None] = field(default_factory=dict)  # the kind each use implies
    learns: bool = False
    written_ids: Collection[str] = ()  # unlike those that the parser adds, they may be in use
    options: Mapping[str, Any] = field(default_factory=dict)  # that were recorded with them


def open_rules(rules: Any) -> GivenRules:
    """A `Model`, a saved model or a rules file."""
    model = getattr(rules, "rule_list", None)
    if model is None:
        if not isinstance(rules, str | os.PathLike):
            kind = type(rules).__name__
            raise Id3genError(f"--rules takes a file's path or a Model, not a {kind}.")
        if is_rules(os.fspath(rules)):
            return _open_text(os.fspath(rules))
        model = load_model(os.fspath(rules))
    return GivenRules(
        model.target,
        lambda target, columns: Draft(model),
        model.column,
        options=model.training.options,
    )


def _open_text(path: str) -> GivenRules:
    source = RulesSource.read(path)
    statements, answers = parse(source), AnswerScope(None, None, None)
    with source.noting():
        answers = AnswerScope(statements.others.get("target"), None, None)
    scope = ColumnScope(None)
    scope.gather(statements, source)
    uses = (stated for rule in statements.rules for stated in rule.conditions)
    compared = {use.name.code for use in uses if isinstance(use, Comparison)}
    undeclared = {
        name: column.kind if column.values or name in compared else None
        for name, column in scope.columns.items()
        if column.name not in scope.declared
    }
    return GivenRules(
        answers.target,
        lambda target, columns: compile_rules(RulesSource.read(path), (target, columns)),
        scope.declared,
        undeclared,
        learns=any(rule.answer.words == LEARN for rule in statements.rules),
        written_ids={rule.id.code for rule in statements.rules if rule.id},
        options=answers.options,
    )


def read_with(given: GivenRules, sheet: Sheet, options: TrainOptions) -> tuple[Draft, LabelledRows]:
    """The rules, and the rows. Columns that no rule tests are read only if they may be learnt."""
    names = sheet.cells.column_names
    reading = replace(options, target=_target_name(given, options, names))
    table = decide_sheet(sheet, _only_undeclared(given, reading, names))
    usable = _usable_columns(given, table, names)
    if given.learns or options.revise or options.monotone:
        table = decide_sheet(sheet, reading)
    target = _all_labels(given.target, table.schema.target)
    draft = given.compiled(target, usable)
    model = _with_target(draft.model, target, learns=given.learns)
    # A rule on one customer must not put all the table's customers into the model.
    private = [c.name for c in model.columns if c.name not in given.declared and _is_ids(c, table)]
    model = without_unnamed(model, dict.fromkeys(private, ()))
    sources = zip(model.columns, locate(sheet, list(model.column)), strict=True)
    columns = tuple(_with_missing(column, spellings_for(name, sheet)) for column, name in sources)
    model = replace(model, columns=columns)
    rows = _labelled_rows(model, table, _kept(sheet, table, options), classic=options.classic)
    return replace(draft, model=model), rows


def _with_missing(column: Column, spellings: Sequence[str]) -> Column:
    """The rows are counted with --missing, so the model must go on reading them that way."""
    read = code_reader(column)
    added = {text for text in spellings if not isinstance(read(text), str | None)}
    return replace(column, missing=tuple(sorted({*column.missing, *added}))) if added else column


def _is_ids(column: Column, table: DecidedTable[Any]) -> bool:
    """Whether the reader would have taken a column's values for IDs, names or free text."""
    name, values, rows = column.name, column.values, table.schema.rows
    if len(values) < 2:
        return False
    return bool(
        among_texts(name, values) or among_categories(name, values, rows, has_missing=False)
    )


def _target_name(given: GivenRules, options: ReadOptions, names: Sequence[str]) -> str:
    asked = None if options.target is None else find(options.target, names)
    if not given.target.name:
        if asked is None:
            raise Id3genError("The rules name no target. Add `target NAME`, or give --target.")
        return asked
    stated = match(given.target.name, names)
    if stated is None or asked not in (None, stated):
        cause = "the table has no such column" if stated is None else f"--target is {asked!r}"
        raise Id3genError(
            f"The rules are for the target {given.target.name!r}, but {cause}. "
            "To count them, the table needs that column, with each row's true label."
        )
    return stated


def _only_undeclared(given: GivenRules, options: TrainOptions, names: Sequence[str]) -> ReadOptions:
    """Options that ask for just those columns, so that no guess leaves one out."""
    kinds = {found: kind for n, kind in given.undeclared.items() if (found := match(n, names))}
    told = find_all([*options.numeric, *options.categorical], names)
    implied = {name: kind for name, kind in kinds.items() if name not in told}
    return replace(
        options,
        columns=list(kinds),
        ignore=[name for name in names if name not in kinds],
        numeric=[*options.numeric, *(n for n in implied if implied[n] == "number")],
        categorical=[*options.categorical, *(n for n in implied if implied[n] == "category")],
    )


def _usable_columns(
    given: GivenRules, table: DecidedTable[Any], names: Sequence[str]
) -> list[Column]:
    """What the parser may take the table to hold. Of a column that was not read, only the name."""
    schema = table.schema
    if schema.left_out:
        name, reason = min(schema.left_out.items())
        raise Id3genError(f"The rules test {name!r}, which cannot be used: {reason}.")
    read = {column.name: column for column in schema.columns}
    declared = {match(name, names): name for name in given.declared}
    return [
        read.get(name) or Column(declared.get(name, name), "number")
        for name in names
        if name != schema.target.name
    ]


def _label_for(value: Label, target: Target) -> Label | None:
    try:
        return target.labels[target.index(value)]
    except Id3genError:
        return None


def _all_labels(stated: Target, found: Target) -> Target:
    """The rules' own labels, whether the table has them or not, and any others that it has."""
    if not stated.labels:
        return found
    others = [label for label in found.labels if _label_for(label, stated) is None]
    if not others:
        return stated
    return Target(stated.name, tuple(sorted(of_one_type([*stated.labels, *others]))))


def _with_target(model: RuleList, target: Target, *, learns: bool) -> RuleList:
    """The same rules over more labels. If any label may be an answer, all get one type."""
    given = list(dict.fromkeys(rule.label for rule in model.answering if rule.label is not None))
    meant = {x: x if (label := _label_for(x, target)) is None else label for x in given}
    if learns or any(answer in target.labels for answer in meant.values()):
        typed = of_one_type([*meant.values(), *target.labels])
        meant = dict(zip(given, typed, strict=False))
        target = Target(target.name, tuple(typed[len(given) :]))
    if target == model.target and all(map(_is_same, meant, meant.values())):
        return model
    clauses = tuple(
        replace(c, rule=replace(c.rule, label=meant[c.rule.label])) if c.rule.label in meant else c
        for c in model.clauses
    )
    place = [target.index(label) for label in model.target.labels]
    nodes = tuple(replace(node, label=place[node.label]) for node in model.nodes)
    positive = model.training.positive
    training = replace(model.training, positive=None if positive is None else place[positive])
    return replace(model, target=target, clauses=clauses, nodes=nodes, training=training, counts=())


def _is_same(one: Label, other: Label) -> bool:
    return type(one) is type(other) and one == other


def _kept(sheet: Sheet, table: DecidedTable[Any], options: ReadOptions) -> Sheet:
    """The lines that the reader kept: those with a label and a positive weight."""
    if len(table.labels.target.cells) == sheet.cells.num_rows:
        return sheet
    target = table.schema.target
    rows = np.flatnonzero(conform_labels(sheet, target) != len(target.labels))
    sheet = replace(sheet, cells=sheet.cells.take(to_arrow(rows)))
    if options.weight_column is None:
        return sheet
    weight = Column(find(options.weight_column, sheet.cells.column_names), "number")
    rows = np.flatnonzero(conform(sheet, [weight])[weight.name] > 0)
    return replace(sheet, cells=sheet.cells.take(to_arrow(rows)))


def _orders(
    orders: Mapping[str, Sequence[str]], columns: Mapping[str, Column]
) -> dict[str, tuple[str, ...]]:
    """The table's orders of categories, in the rules' own names and spellings."""
    ordered = ((columns[name], order) for name, order in orders.items())
    return {
        column.name: tuple(value for value in in_order(column, order)[1] if value in column.values)
        for column, order in ordered
        if column.kind == "category"
    }


def _labelled_rows(
    model: RuleList, table: DecidedTable[Any], sheet: Sheet, *, classic: bool
) -> LabelledRows:
    """Tested columns are read as `predict` reads them, and the others as training does."""
    schema = table.schema
    conformed, unusual = conform_with_notes(sheet, model.columns)
    tested = dict(zip(locate(sheet, list(model.column)), model.columns, strict=True))
    read = {c.name: (c, own.cells) for c, own in zip(schema.columns, table.columns, strict=True)}
    learnable = [tested[name].name if name in tested else name for name in read]
    for name, column in tested.items():
        read[name] = with_new_values(column, conformed[column.name], sheet, name)
    by_place = [read[name] for name in sheet.cells.column_names if name in read]

    found = [model.target.index(label) for label in schema.target.labels]
    by_text = [found[table.labels.index.get(text, 0)] for text in table.labels.target.texts]
    labels = np.array(by_text, np.min_scalar_type(len(model.target.labels)))
    untrue = [f"Left out {name!r}" for name in tested]
    if len(read) > len(schema.columns):  # the reader did not look into every tested column
        untrue.append("--missing")
    notes = [note for note in schema.notes if not note.startswith(tuple(untrue))]
    if unusual:
        notes += [*unusual, "To take a column's notation from the table, delete its declaration."]
    schema = replace(
        schema,
        target=model.target,
        columns=tuple(column for column, _ in by_place),
        orders=_orders(schema.orders, {name: column for name, (column, _) in read.items()}),
        left_out={name: why for name, why in schema.left_out.items() if name not in tested},
        notes=tuple(notes),
    )
    cells = tuple(cells for _, cells in by_place)
    weights = table.weight.cells if table.weight else None
    rows = Table(schema, cells, labels.take(table.labels.target.cells), weights)
    return LabelledRows(MemorySource(rows, classic), tuple(learnable), classic)

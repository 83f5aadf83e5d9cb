"""`compile DATA --rules FILE`: the stages in order."""

from dataclasses import replace
from typing import Any

from id3gen.emit.words import listed, quoted
from id3gen.importers.rules_file import Draft
from id3gen.learn.weighted import uneven_weights
from id3gen.model import RuleList, Training
from id3gen.options import TrainOptions, as_flag
from id3gen.policy.completing import completed, with_estimate
from id3gen.policy.given import GivenRules, open_rules, read_with
from id3gen.policy.in_force import check_options, with_positive, with_recorded
from id3gen.policy.labelled import LabelledRows, described, recounted
from id3gen.policy.monotone_text import monotone_remarks
from id3gen.policy.new_values import narrowed, new_value_remarks, widened
from id3gen.policy.regrouping import with_tree
from id3gen.policy.remarks import findings, unmet_options
from id3gen.policy.revising import revised, shifts
from id3gen.progress import progress
from id3gen.sources.load import load


def combine(data: Any, options: TrainOptions) -> tuple[RuleList, list[str], TrainOptions]:
    """The given rules with this table's evidence, remarks on them, and the options in force."""
    given = open_rules(options.rules)
    check_options(options, data, learns=given.learns)
    missing = options.missing or given.options.get("missing", ())
    sheet = load(data, replace(options, missing=missing), to_learn=True)
    asked, options = options, with_recorded(options, given.options, sheet.cells.column_names)
    carried = [as_flag(name) for name in options.changed() if name not in asked.changed()]
    draft, rows = read_with(given, sheet, options)
    options = with_positive(options, draft.model, rows)

    model, remarks = _fitted(given, draft, rows, options)
    remarks = [
        *draft.notes,
        *findings(model, given.target, options),
        *new_value_remarks(model, given.declared, rows),
        *remarks,
    ]
    if options.monotone and asked.positive is None:
        label = quoted(options.positive)
        remarks.append(f"--monotone holds the rate of {label}; --positive changes that.")
    if options.revise:
        remarks += unmet_options(draft.model, model, options)
    if carried:
        remarks.append(f"The rules' recorded options still apply: {listed(carried, 'and')}.")
    return model, remarks, options


def _fitted(
    given: GivenRules, draft: Draft, rows: LabelledRows, options: TrainOptions
) -> tuple[RuleList, list[str]]:
    schema, original = rows.source.schema, draft.model
    positive = None if options.positive is None else schema.target.index(options.positive)
    training = Training(
        schema.rows, left_out=schema.left_out, positive=positive, dialect=schema.dialect
    )
    model = replace(widened(original, schema.columns), training=training)
    draft = replace(draft, model=model)
    remarks: list[str] = []
    with progress("Learning"):
        if given.learns:
            model, remarks = completed(draft, rows, options, given.written_ids)
        if options.revise:
            model, changes = revised(model, rows, options)
            remarks += changes
    if original.nodes and not model.nodes:
        model = with_tree(model, rows)
    model = described(recounted(model, rows), rows)
    if options.revise:
        remarks += shifts(original, model)
    elif given.learns and (options.estimate or options.cv is not None):
        with progress("Estimating accuracy"):
            model = with_estimate(model, draft, rows, options)
    remarks += monotone_remarks(model, schema, options.monotone)
    return narrowed(model, original), [*schema.notes, *uneven_weights(rows.source), *remarks]

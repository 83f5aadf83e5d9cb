"""`compile DATA --rules FILE`: the stages in order."""

from dataclasses import replace
from typing import Any

from id3gen.audit.monotone_text import monotone_remarks
from id3gen.counting.histograms import Subset
from id3gen.emit.words import listed, quoted
from id3gen.errors import Id3genError
from id3gen.importers.rules_file import Draft
from id3gen.learn import tuning
from id3gen.learn.copies import find_copies
from id3gen.learn.estimate import Fold, small_table_folds, summarised
from id3gen.learn.weighted import uneven_weights
from id3gen.model import RuleList, Training
from id3gen.model.rules import ABSTAIN
from id3gen.options import TrainOptions, as_flag
from id3gen.policy.completing import completed
from id3gen.policy.given import GivenRules, open_rules, read_with
from id3gen.policy.in_force import check_options, with_positive, with_recorded
from id3gen.policy.labelled import LabelledRows, described, recounted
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
        remarks.append(f"The saved model's options still apply: {listed(carried, 'and')}.")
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
            model = _with_estimate(model, draft, rows, options)
    remarks += monotone_remarks(model, schema, options.monotone)
    return narrowed(model, original), [*schema.notes, *uneven_weights(rows.source), *remarks]


def _with_estimate(
    model: RuleList, draft: Draft, rows: LabelledRows, options: TrainOptions
) -> RuleList:
    """With an answer that is not a label there is no accuracy, but there may be a ranking."""
    source = rows.source
    folds = options.cv or small_table_folds(source.schema.rows) or tuning.HOLDOUT_FOLDS
    if options.cv is not None and not 2 <= options.cv <= source.schema.rows:
        raise Id3genError(
            f"--cv takes from 2 folds to as many as there are rows, not {options.cv}."
        )
    is_scored = len(model.answers) == len(model.target.labels)
    if not rows.column or (not is_scored and model.training.positive is None):
        if options.cv is not None:
            raise Id3genError("--cv needs a column, and --positive if an answer is not a label.")
        return model
    if model.training.positive is not None:
        options = replace(options, positive=model.target.labels[model.training.positive])
    copies = find_copies(model, source, source.histograms([Subset(source.totals)]))
    trials = []
    for others, own in rows.folds(folds, together=copies is not None):
        if others.source.schema.rows and own.source.schema.rows:
            fitted = recounted(completed(draft, others, options, ())[0], others)
            counts = own.counts(own.route(fitted.clauses), len(fitted.clauses))
            counts *= source.label_weights
            answered = [clause.rule.id != ABSTAIN.id for clause in fitted.clauses]
            trials.append(Fold(fitted, counts[answered], float(counts.sum())))
    if not trials:
        return model
    method = f"{folds}-fold cross-validation, with the written rules held fixed"
    estimate = summarised(model, trials, method)
    return replace(model, training=replace(model.training, estimate=estimate))

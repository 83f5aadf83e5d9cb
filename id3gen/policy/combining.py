"""`compile DATA --rules FILE`: the stages in order, and what the summary says of the result."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from id3gen.counting.histograms import Subset
from id3gen.emit.words import listed, percent, plural, quoted
from id3gen.errors import Id3genError
from id3gen.importers.rules_file import Draft
from id3gen.learn import tuning
from id3gen.learn.bands import with_bands
from id3gen.learn.copies import find_copies
from id3gen.learn.estimate import Fold, small_table_folds, summarised
from id3gen.learn.weighted import uneven_weights
from id3gen.model import RuleList, Training
from id3gen.model.rules import ABSTAIN
from id3gen.options import LearnOptions, TrainOptions, as_flag
from id3gen.policy.completing import completed
from id3gen.policy.given import GivenRules, open_rules, read_with
from id3gen.policy.labelled import LabelledRows, described, recounted
from id3gen.policy.new_values import narrowed, widened
from id3gen.policy.regrouping import with_tree
from id3gen.policy.revising import revised, shifts
from id3gen.progress import progress

TILTS = ("class_weight", "cutoff")


def combine(data: Any, options: TrainOptions) -> tuple[RuleList, list[str]]:
    """The given rules with this table's evidence, and the remarks for a summary.

    The model records the learning options that were in force.
    """
    given = open_rules(options.rules)
    _check_options(given, options, data)
    draft, rows = read_with(given, data, options)
    schema, original = rows.source.schema, draft.model
    options = _in_force(options, original, rows)
    positive = None if options.positive is None else schema.target.index(options.positive)
    training = Training(
        schema.rows,
        options.changed(LearnOptions),
        left_out=schema.left_out,
        positive=positive,
        dialect=schema.dialect,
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
    if given.learns and not options.revise and (options.estimate or options.cv is not None):
        with progress("Estimating accuracy"):
            model = _with_estimate(model, draft, rows, options)
    model = narrowed(model, original)
    if options.revise:
        remarks += shifts(original, model)
    found = _findings(model, given, rows)
    return model, [*found, *schema.notes, *uneven_weights(rows.source), *remarks]


def _check_options(given: GivenRules, options: TrainOptions, data: Any) -> None:
    if options.in_database or hasattr(type(data), "sparkSession"):
        raise Id3genError(
            "--rules needs the rows in memory, and cannot count them in place. Leave out "
            "--in-database; for a large table, give a sample, or a GROUP BY with --count."
        )
    if options.cv is not None and (options.revise or not given.learns):
        raise Id3genError(
            "--cv cannot hold rows out from rules that are given, which may have been made from "
            "these very rows. To measure them on unseen rows, run audit on another table."
        )
    if given.learns or options.revise:
        return
    idle = options.changed(LearnOptions).keys() - {"positive"}
    if idle := idle | {name for name in ("columns", "ignore") if getattr(options, name)}:
        raise Id3genError(
            f"{as_flag(min(idle))} applies to learning, and these rules are only counted. "
            "Add --revise, or leave some rows to the learner with `then learn`."
        )


def _in_force(options: TrainOptions, model: RuleList, rows: LabelledRows) -> TrainOptions:
    """The options that made a saved model go on applying, unless others take their place."""
    asked = options.changed(LearnOptions)
    earlier = {k: v for k, v in model.training.options.items() if k in LearnOptions.names()}
    if model.training.positive is not None:
        earlier.setdefault("positive", model.target.labels[model.training.positive])
    if "positive" in asked and "positive" in earlier:
        is_same = model.target.index(asked["positive"]) == model.target.index(earlier["positive"])
        earlier = {k: v for k, v in earlier.items() if is_same or k != "cutoff"}
    if asked.keys() & TILTS:
        earlier = {name: value for name, value in earlier.items() if name not in TILTS}
    options = replace(options, **(earlier | asked))
    if options.risk_bands:
        return replace(options, positive=with_bands(options, rows.source).positive)
    return options


def _with_estimate(
    model: RuleList, draft: Draft, rows: LabelledRows, options: TrainOptions
) -> RuleList:
    """An answer that is not a label is neither right nor wrong, so such a list gets none."""
    source = rows.source
    folds = options.cv or small_table_folds(source.schema.rows) or tuning.HOLDOUT_FOLDS
    if options.cv is not None and not 2 <= options.cv <= source.schema.rows:
        raise Id3genError(
            f"--cv takes from 2 folds to as many as there are rows, not {options.cv}."
        )
    if len(model.answers) > len(model.target.labels) or not rows.column:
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


def _findings(model: RuleList, given: GivenRules, rows: LabelledRows) -> Iterator[str]:
    if not model.training.estimate:
        yield _own_accuracy(model)
    if empty := [rule.id for rule in model.answering if not rule.rows]:
        yield f"No row of this table gets to {listed(empty)}."
    if 0 < len(given.target.labels) < len(model.target.labels):
        known = set(map(str, given.target.labels))
        labels = [quoted(label) for label in model.target.labels if str(label) not in known]
        yield f"The table has labels that the rules did not list: {listed(labels, 'and')}."
    for column in model.columns:
        if unknown := len(rows.column[column.name].values) - len(column.values):
            yield f"The rules take {plural(unknown, 'value')} of {column.name!r} as new."


def _own_accuracy(model: RuleList) -> str:
    labels, total = model.target.labels, sum(model.counts)
    scored = [rule for rule in model.answering if rule.label in labels]
    right = sum(rule.counts[labels.index(rule.label)] for rule in scored)
    unscored = sum(rule.rows for rule in model.answering if rule.label not in labels)
    if not any(rule.rows for rule in scored):
        return "No accuracy is given, because no row gets an answer that is a label."
    line = f"Accuracy on this table: {percent(right / (total - unscored))}"
    if unscored:
        line += f", among the {plural(total - unscored, 'row')} whose answer is a label"
    elif not model.training.options.keys() & TILTS:
        line += f", against {percent(max(model.counts) / total)} for the commonest label"
    return f"{line}. That is no estimate for unseen rows."

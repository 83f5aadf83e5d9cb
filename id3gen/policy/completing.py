"""Learning rules for the rows that a written list leaves open, with `then learn`."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from id3gen.counting.histograms import Ints, Subset
from id3gen.errors import Id3genError
from id3gen.importers.rules_file import Draft
from id3gen.learn import tuning
from id3gen.learn.bands import with_bands
from id3gen.learn.copies import find_copies
from id3gen.learn.estimate import Fold, small_table_folds, summarised
from id3gen.learn.labeller import Labeller, class_weights
from id3gen.learn.weighted import tilted
from id3gen.model import RuleList
from id3gen.model.rules import ABSTAIN
from id3gen.options import LearnOptions, TrainOptions
from id3gen.policy.labelled import LabelledRows, recounted
from id3gen.policy.splicing import UNNUMBERED, as_list, clause_of, numbered, under


def for_parts(options: LearnOptions, rows: LabelledRows) -> LearnOptions:
    """Options under which each part of a table weighs the labels as the whole does."""
    source, target = rows.source, rows.source.schema.target
    if options.risk_bands:
        options = with_bands(options, source)
    options = tilted(options, source)
    if not options.class_weight:
        return options
    weights = class_weights(target, source.totals, options)
    return replace(options, class_weight=dict(zip(target.labels, weights, strict=True)))


def completed(
    draft: Draft, rows: LabelledRows, options: LearnOptions, written_ids: Collection[str]
) -> tuple[RuleList, list[str]]:
    """The list with learnt rules in the place of each `learn`, and the learner's remarks."""
    model, options = draft.model, for_parts(options, rows)
    positions = rows.route(model.clauses)
    places = [at for at, clause in enumerate(model.clauses) if clause.rule.id in draft.to_learn]
    parts = {at: found for at in places if len(found := np.flatnonzero(positions == at))}
    learnt = _within_budget(parts, rows, options, fixed=len(model.rules) - len(parts))
    if len(learnt) == 1:  # the learner may have turned to bands by itself
        [(only, _)] = learnt.values()
        model = replace(model, training=replace(model.training, positive=only.training.positive))

    labeller = Labeller(model.target, rows.source.totals, options)
    usual = model.target.labels[int(labeller.labels(rows.source.totals[:, None])[0])]
    clauses = []
    for at, clause in enumerate(model.clauses):
        if at in learnt:
            clauses += under(clause.conditions, learnt[at][0])
        else:
            clauses.append(
                clause_of(UNNUMBERED, clause.conditions, usual) if at in places else clause
            )
    # That one rule does for some of the rows needs no excuse.
    remarks = [remark for part, own in learnt.values() if len(part.rules) > 1 for remark in own]
    return numbered(as_list(model, clauses), written_ids), list(dict.fromkeys(remarks))


def _within_budget(
    parts: Mapping[int, Ints], rows: LabelledRows, options: LearnOptions, fixed: int
) -> dict[int, tuple[RuleList, list[str]]]:
    """Each part's rules. The parts share --max-rules by how many each would take unlimited."""
    learn = rows.learn if len(parts) == 1 else rows.learn_part
    if options.max_rules is None:
        return {at: learn(part, options) for at, part in parts.items()}
    least = 2 if options.required else 1
    spare = options.max_rules - fixed - least * len(parts)
    if spare < 0:
        raise Id3genError(
            "--max-rules counts the written rules too, and each `learn` needs a rule, so it must "
            f"be at least {options.max_rules - spare}."
        )
    wanted = dict.fromkeys(parts, 1)
    if len(parts) > 1:
        unlimited = replace(options, max_rules=None)
        wanted = {at: len(learn(part, unlimited)[0].rules) - 1 for at, part in parts.items()}
    learnt = {}
    for at in sorted(parts, key=wanted.__getitem__):
        share = round(spare * wanted[at] / max(sum(wanted.values()), 1))
        learnt[at] = learn(parts[at], replace(options, max_rules=least + share))
        spare -= max(len(learnt[at][0].rules) - least, 0)
        del wanted[at]
    return learnt


def with_estimate(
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
    cases = copies.columns if copies else None
    for others, own in rows.folds(folds, together=bool(copies), by=cases):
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

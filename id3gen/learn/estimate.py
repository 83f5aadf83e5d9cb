"""The accuracy to expect on rows that training did not see, and how well the rules rank them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import sqrt

import numpy as np

from id3gen.counting.histograms import Floats, Histogram, HistogramSource
from id3gen.counting.in_memory import MemorySource
from id3gen.errors import Id3genError
from id3gen.learn import tuning
from id3gen.learn.copies import Cases, find_cases
from id3gen.learn.describe import rule_subsets
from id3gen.learn.learner import learn
from id3gen.learn.tuning import SORTED_ROWS
from id3gen.learn.weighted import reweighted, tilted
from id3gen.model import Estimate, RuleList
from id3gen.model.ranking import Band, auc_and_ks
from id3gen.model.rules import SHARE_DIGITS
from id3gen.options import LearnOptions

TOO_MANY_RULES = (
    "No accuracy is estimated: there are too many rules to judge by the training rows, and holding "
    "rows out is slow in a table that is counted in place. Give --cv 2, or audit other rows."
)
ONE_ROW = "No accuracy is estimated, because no rows can be held out from so few."


@dataclass(frozen=True)
class Fold:
    """A model, and the weighted rows by label on which it is tested."""

    model: RuleList
    by_rule: Floats  # for each rule that gives an answer
    rows: float  # with those that get none


def estimate(
    model: RuleList,
    source: HistogramSource,
    root: Histogram | None,
    options: LearnOptions,
    cv: int | None,
) -> tuple[Estimate | None, list[str]]:
    """The estimate and remarks on it. `root` is the histogram of all rows, if there are columns.

    Where rows repeat, and new cases fare much worse than those seen, a remark gives both figures.
    """
    if cv is not None and not 2 <= cv <= source.schema.rows:
        raise Id3genError(f"--cv takes from 2 folds to as many as there are rows, not {cv}.")
    seen = _measured(model, source, options, cv)
    if isinstance(seen, str):
        return None, [seen]
    cases = find_cases(model, source, root) if root else None
    if not cases or _are_settled(cases, source):
        return seen, []
    new = _measured(model, source, options, cv, cases)
    if isinstance(new, str):
        return (None, [new]) if cases.are_copies else (seen, [])
    if not _is_much_lower(new, seen, source.schema.rows / cases.repeats.rows_alike):
        return seen, []
    return new if cases.are_copies else seen, [_both_figures(cases, seen, new)]


def _measured(
    model: RuleList,
    source: HistogramSource,
    options: LearnOptions,
    cv: int | None,
    cases: Cases | None = None,
) -> Estimate | str:
    """The estimate, or why there is none. With `cases`, it is for those that are new."""
    rows, in_memory = source.schema.rows, isinstance(source, MemorySource)
    usual_folds = small_table_folds(rows)
    if cv is None and not (in_memory and usual_folds):
        if not cases and (own := _from_training_rows(model, source, options)):
            return own
        if not in_memory and rows > SORTED_ROWS:
            return TOO_MANY_RULES

    folds = cv or (in_memory and usual_folds) or tuning.HOLDOUT_FOLDS
    ranks = model.training.positive is not None and rows <= tuning.RANKED_FOLDS_ROWS
    if cv or usual_folds or ranks:
        tested, method = folds, f"{folds}-fold cross-validation"
    else:
        tested, method = 1, "a fifth of the rows held out"
    if model.training.positive is not None:  # the learner may have turned to bands by itself
        options = replace(options, positive=model.target.labels[model.training.positive])
    dealt = source.folds(folds, together=bool(cases), by=cases.columns if cases else None)
    trials = [
        _trial(others, own, options)
        for others, own in islice(dealt, tested)
        if others.schema.rows and own.schema.rows
    ]
    return summarised(model, trials, method) if trials else ONE_ROW


def _are_settled(cases: Cases, source: HistogramSource) -> bool:
    """Whether new cases are too unlikely to be worth another training on a large table."""
    large, often = tuning.SETTLED_ROWS
    come_often = cases.repeats.rows >= often * cases.repeats.groups
    return not cases.are_copies and source.schema.rows > large and come_often


def _is_much_lower(new: Estimate, seen: Estimate, independent_rows: float) -> bool:
    assert new.accuracy is not None and seen.accuracy is not None
    middle = (new.accuracy + seen.accuracy) / 2
    error = sqrt(middle * (1 - middle) / independent_rows)
    return seen.accuracy - new.accuracy > max(tuning.NOTED_DIFFERENCE, tuning.NOTED_ERRORS * error)


def _both_figures(cases: Cases, seen: Estimate, new: Estimate) -> str:
    if cases.are_copies:
        return (
            f"About {cases.repeats.repeated_share:.0%} of the rows are copies of others in the "
            f"columns that the rules test, so the estimate, {new.accuracy:.1%}, is for rows unlike "
            f"any seen. If the same rows will come again, expect {seen.accuracy:.1%}."
        )
    return (
        f"The same values recur in the columns that the rules test, so the estimate, "
        f"{seen.accuracy:.1%}, is for rows like those seen. On rows unlike any seen, expect "
        f"{new.accuracy:.1%}."
    )


def small_table_folds(rows: int) -> int | None:
    for most_rows, folds in tuning.FOLDS_UP_TO_ROWS:
        if rows <= most_rows:
            return min(folds, rows)
    return None


def _from_training_rows(
    model: RuleList, source: HistogramSource, options: LearnOptions
) -> Estimate | None:
    """The figures of the model's own rows, if it can have fitted little of their noise."""
    if options.classic and model.training.weighted:
        return None  # its counts are not scaled to the evidence in them
    counts = np.array([rule.counts for rule in model.answering], float)
    units, evidence = source.label_weights, source.totals  # a unit is one row's weighted count
    if evidence.sum() < tuning.AMPLE_ROWS_PER_RULE * len(counts):
        return None
    if (positive := model.training.positive) is not None:
        rarer = min(evidence[positive], evidence.sum() - evidence[positive])
        if rarer < tuning.RARE_ROWS_PER_RULE * len(counts):
            return None
    rows = sum(model.counts)
    own = summarised(
        model, [Fold(model, counts, rows)], "training rows, less an allowance for chance"
    )
    assert own.accuracy is not None
    allowance = _luck(counts, units) / rows
    held_out_rows = rows**2 / (counts * units).sum() / tuning.HOLDOUT_FOLDS
    held_out_error = sqrt(own.accuracy * (1 - own.accuracy) / held_out_rows)
    if allowance > held_out_error and (options.classic or allowance > tuning.SMALL_ALLOWANCE):
        return None  # holding rows out is then the surer way
    return replace(own, accuracy=round(max(own.accuracy - allowance, 0), SHARE_DIGITS))


def _luck(counts: Floats, units: Floats) -> float:
    """The weight of the rows that the rules after the first may have got right by chance."""
    rules, in_minority = len(counts), np.arange(len(units)) != counts.argmax(axis=1)[:, None]
    deviation = sqrt((counts * in_minority * units).sum() / rules)  # of one rule's errors
    one_row = float((counts * units).sum() / counts.sum())
    return (rules - 1) * (one_row + deviation) * tuning.LUCK_DEVIATIONS


def _trial(others: HistogramSource, own: HistogramSource, options: LearnOptions) -> Fold:
    """Learn from some rows, to be tested on the rest."""
    model = reweighted(learn(others, tilted(options, others))[0], others, options)
    subsets = rule_subsets(model, own)
    counts = own.counts([subsets[rule.id] for rule in model.answering])
    return Fold(model, counts * own.label_weights, float((own.totals * own.label_weights).sum()))


def summarised(model: RuleList, trials: Sequence[Fold], method: str) -> Estimate:
    position = {label: i for i, label in enumerate(model.target.labels)}
    right = sum(
        float(counts[position[rule.label]])
        for trial in trials
        for rule, counts in zip(trial.model.answering, trial.by_rule, strict=True)
        if rule.label in position
    )
    accuracy = right / sum(trial.rows for trial in trials)
    baseline = max(model.counts) / sum(model.counts)
    found = Estimate(round(accuracy, SHARE_DIGITS), round(baseline, SHARE_DIGITS), method)
    if len(model.answers) > len(position):  # such an answer is neither right nor wrong
        found = replace(found, accuracy=None)
    if model.training.positive is None:
        return found
    # Each fold is ranked apart, since one that holds more positives leaves its model lower rates.
    rankings = [_ranking(trial, model.training.positive) for trial in trials]
    if not any(rankings):
        return found
    if len(model.answering) == 1:
        return replace(found, auc=0.5, ks=0.0)  # whatever the folds found, one rule ranks nothing
    auc, ks = np.mean([ranking for ranking in rankings if ranking], axis=0).tolist()
    return replace(found, auc=round(auc, SHARE_DIGITS), ks=round(max(ks, 0.0), SHARE_DIGITS))


def _ranking(trial: Fold, positive: int) -> tuple[float, float] | None:
    """AUC and KS. The best cut for a few tested rows would flatter, so KS takes training's."""
    rules = trial.model.answering
    # On the training rows, the best cut is at their overall rate.
    overall = sum(rule.counts[positive] for rule in rules) / sum(rule.rows for rule in rules)
    rates = [rule.probabilities[positive] if rule.probabilities else overall for rule in rules]
    bands = [
        Band(rule.id, rate, float(counts.sum()), float(counts[positive]))
        for rule, rate, counts in zip(rules, rates, trial.by_rule, strict=True)
    ]
    ranked = auc_and_ks(bands)
    halves = auc_and_ks(replace(band, stated_rate=band.stated_rate > overall) for band in bands)
    if ranked is None or halves is None:
        return None
    return ranked[0], 2 * halves[0] - 1  # the height of a curve that has one corner

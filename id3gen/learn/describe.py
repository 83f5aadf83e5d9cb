"""What a model records of its training rows, for documents and for monitoring."""

from dataclasses import replace

import numpy as np

from id3gen.counting.histograms import Floats, Histogram, HistogramSource, Subset
from id3gen.counting.sparse import SparseCounts
from id3gen.learn import tuning
from id3gen.model import RuleList
from id3gen.model.record import Distribution
from id3gen.model.rules import SHARE_DIGITS


def rule_subsets(model: RuleList, source: HistogramSource) -> dict[str, Subset]:
    """The rows of each rule of a tree that gives an answer, by its ID."""
    subsets = node_subsets(model, source)
    return {rule.id: subsets[leaf] for leaf, rule in model.rule_at.items()}


def node_subsets(model: RuleList, source: HistogramSource) -> list[Subset]:
    subsets = [Subset(source.totals)]
    for node in model.nodes[1:]:
        assert node.parent is not None
        subsets.append(Subset(np.array(node.counts, float), subsets[node.parent], node.condition))
    return subsets


def with_distributions(model: RuleList, source: HistogramSource, root: Histogram) -> RuleList:
    """The model, with how all the rows fall over each tested column."""
    found = {name: _distribution(source, root, i) for name, i in _tested(model, source).items()}
    missing = {name: distribution.shares[-1] for name, distribution in found.items()}
    return replace(model, training=replace(model.training, distributions=found, missing=missing))


def _distribution(source: HistogramSource, root: Histogram, column: int) -> Distribution:
    layout = source.layout
    keys, counts = layout.of_column(root, column)
    rows = np.zeros(layout.sizes[column])
    rows[keys - layout.first[column]] = _weighted_rows(counts, source)
    bins = layout.bins[column]
    if bins is None:
        return Distribution(_shares(rows))
    if not rows[:-1].any():  # given rules may test a column that this table leaves empty
        return Distribution((0.0, 1.0))
    running = rows[:-1].cumsum()
    shares = (running / running[-1]).round(SHARE_DIGITS)
    ends = np.unique(shares.searchsorted(np.arange(1, tuning.QUANTILES) / tuning.QUANTILES))
    # The last range is open, so a cut at the greatest number moves to the number before it.
    ends = np.unique(np.minimum(ends, len(running) - 2))
    ends = ends[(ends >= 0) & np.isfinite(bins.edges[ends])]
    ranges = np.add.reduceat(rows[:-1], np.append(0, ends + 1))
    return Distribution(_shares(np.append(ranges, rows[-1])), tuple(bins.edges[ends].tolist()))


def _shares(rows: Floats) -> tuple[float, ...]:
    return tuple(round(share, SHARE_DIGITS) for share in (rows / rows.sum()).tolist())


def missing_by_rule(model: RuleList, source: HistogramSource) -> dict[str, dict[str, float]]:
    """For each rule, its rows that lack each column that it tests, where there are any.

    The model's counts must still be the source's own.
    """
    layout, tested = source.layout, _tested(model, source)
    incomplete = {column.name for column in model.columns if column.has_missing}
    asked: dict[str, list[str]] = {}
    for rule in model.answering:
        names = [c.column for c in rule.conditions if c.missing and c.column in incomplete]
        if names and rule.rows:
            asked[rule.id] = names
    if not asked:
        return {}
    subsets = rule_subsets(model, source)
    keys, counts = source.histograms([subsets[rule_id] for rule_id in asked])
    is_missing = np.isin(keys % layout.width, layout.missing)
    weighted = _weighted_rows(counts[:, is_missing], source).round(tuning.COUNT_DIGITS).tolist()
    rows = dict(zip(keys[is_missing].tolist(), weighted, strict=True))
    found: dict[str, dict[str, float]] = {}
    for position, (rule_id, names) in enumerate(asked.items()):
        for name in names:
            if count := rows.get(position * layout.width + layout.missing[tested[name]]):
                found.setdefault(rule_id, {})[name] = int(count) if count.is_integer() else count
    return found


def with_missing(model: RuleList, missing: dict[str, dict[str, float]]) -> RuleList:
    clauses = []
    for clause in model.clauses:
        rule = replace(clause.rule, missing=tuple(missing.get(clause.rule.id, {}).items()))
        clauses.append(replace(clause, rule=rule))
    return replace(model, clauses=tuple(clauses))


def _tested(model: RuleList, source: HistogramSource) -> dict[str, int]:
    """Each tested column's position in the source."""
    columns = enumerate(source.schema.columns)
    return {column.name: i for i, column in columns if column.name in model.column}


def _weighted_rows(counts: Floats | SparseCounts, source: HistogramSource) -> Floats:
    return np.asarray((counts * source.label_weights[:, None]).sum(axis=0))

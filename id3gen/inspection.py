"""A table as the learner would see it: how each column is read, and what it says alone."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from id3gen.counting.histograms import HistogramSource, Subset
from id3gen.counting.open import open_source
from id3gen.emit.words import describe
from id3gen.errors import Id3genError
from id3gen.learn.learner import learn
from id3gen.learn.survey import Measure, entropy, measures
from id3gen.model import Column, Condition, Label, Values
from id3gen.options import InspectOptions, LearnOptions
from id3gen.schema.table import Schema

MOST_STEPS = 1000


@dataclass(frozen=True)
class Step:
    """One node of the classic tree, as the textbooks work it."""

    conditions: tuple[str, ...]  # that lead here
    counts: tuple[float, ...]  # rows per label
    entropy: float
    columns: tuple[Measure, ...]  # those that can still split its rows; none at a leaf
    split: str | None  # the column chosen
    label: Label | None  # a leaf's answer


@dataclass(frozen=True)
class Inspection:
    """A table as the learner would see it."""

    schema: Schema
    counts: tuple[float, ...]  # rows per label
    entropy: float
    columns: tuple[Measure, ...]
    steps: tuple[Step, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        schema = self.schema
        labels = zip(schema.target.labels, self.counts, strict=True)
        return {
            "target": schema.target.name,
            "assumed": schema.target_assumed,
            "rows": schema.rows,
            "entropy": self.entropy,
            "labels": [{"label": label, "rows": rows} for label, rows in labels],
            "columns": [asdict(column) for column in self.columns],
            "left_out": dict(schema.left_out),
            "notes": list(schema.notes),
            "steps": [asdict(step) for step in self.steps],
        }

    def __str__(self) -> str:
        from id3gen.audit.inspect_text import inspect_text

        return inspect_text(self.to_dict())


def inspect(data: Any, options: InspectOptions) -> Inspection:
    # Only the classic counts hold weights as they are; the default ones hold their evidence.
    classic = options.steps or options.weight is not None
    with open_source(data, options, classic=classic, in_database=options.in_database) as source:
        return Inspection(
            source.schema,
            tuple(source.totals.tolist()),
            entropy(source.totals),
            tuple(measures(source, Subset(source.totals))),
            tuple(_steps(source)) if options.steps else (),
        )


def _steps(source: HistogramSource) -> Iterator[Step]:
    tree = learn(source, LearnOptions(classic=True))[0].tree
    if len(tree.nodes) > MOST_STEPS:
        raise Id3genError(
            f"The classic tree has {len(tree.nodes):,} nodes, and --steps shows up to "
            f"{MOST_STEPS:,}. Give fewer rows, or fewer --columns."
        )
    subsets: list[Subset] = []
    for index, node in enumerate(tree.nodes):
        parent = None if node.parent is None else subsets[node.parent]
        region = tree.regions[index]
        rows = Subset(np.array(node.counts, float), parent, node.condition, region)
        subsets.append(rows)
        path = tuple(_in_words(test, tree.column[name]) for name, test in region.items())
        bits = entropy(rows.counts) if any(node.counts) else 0.0
        if branches := tree.branches(index):
            # A category that the path has tested has one value left.
            used = {name for name, test in region.items() if isinstance(test, Values)}
            left = tuple(each for each in measures(source, rows) if each.name not in used)
            yield Step(path, node.counts, bits, left, branches[0][0].column, label=None)
        else:
            yield Step(path, node.counts, bits, (), None, tree.target.labels[node.label])


def _in_words(condition: Condition, column: Column) -> str:
    """A condition as it holds for the table's own rows, none of which has a new value."""
    missing = condition.missing and column.has_missing
    if isinstance(condition, Values):
        return describe(replace(condition, missing=missing, new=False), column)
    return describe(replace(condition, missing=missing), column)

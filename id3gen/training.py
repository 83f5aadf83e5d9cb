"""From a user's data and options to a tree: the reader and the learner, joined."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from id3gen.counting.open import open_source
from id3gen.learn.estimate import estimate as estimate_accuracy
from id3gen.learn.learner import learn
from id3gen.learn.search import information
from id3gen.learn.survey import Measure, measures
from id3gen.model import Tree
from id3gen.options import LearnOptions, ReadOptions, TrainOptions
from id3gen.progress import progress
from id3gen.schema.table import Schema

# The reading options that shape the rules. The others say where the rows are, which may be private.
RECORDED = ("weight", "columns", "ignore", "categorical", "numeric", "missing")


def train(
    data: Any,
    *,
    estimate: bool = False,
    cv: int | None = None,
    in_database: bool = False,
    **options: Any,
) -> tuple[Tree, tuple[str, ...]]:
    """The tree, and the remarks for a summary."""
    reading = learning = TrainOptions.of(options)
    with open_source(data, reading, classic=learning.classic, in_database=in_database) as source:
        with progress("Learning"):
            tree, remarks = learn(source, learning)
        with progress("Estimating accuracy"):
            wanted = estimate or cv is not None
            expected = estimate_accuracy(tree, source, learning, cv) if wanted else None
    recorded = {name: given for name in RECORDED if (given := getattr(reading, name))}
    record = replace(
        tree.training, options=_plain(learning.changed(LearnOptions) | recorded), estimate=expected
    )
    return replace(tree, training=record), (*source.schema.notes, *remarks)


@dataclass(frozen=True)
class Inspection:
    """A table as the learner would see it."""

    schema: Schema
    counts: tuple[float, ...]  # rows per label
    entropy: float
    columns: tuple[Measure, ...]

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
        }

    def __str__(self) -> str:
        from id3gen.audit.text import show

        return show("inspect", self.to_dict())


def inspect(data: Any, *, in_database: bool = False, **options: Any) -> Inspection:
    reading = ReadOptions.of(options)
    with open_source(data, reading, in_database=in_database) as source:
        entropy = float(information(source.totals) / source.totals.sum())
        counts = tuple(source.totals.tolist())
        return Inspection(source.schema, counts, entropy, tuple(measures(source)))


def _plain(options: dict[str, Any]) -> dict[str, Any]:
    """Options as they will come back from JSON, so that saving a model changes nothing."""

    def keyed(value: Any) -> Any:
        return {str(k): keyed(v) for k, v in value.items()} if isinstance(value, Mapping) else value

    plain: dict[str, Any] = json.loads(json.dumps(keyed(options), default=lambda x: x.tolist()))
    return plain

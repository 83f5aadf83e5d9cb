"""A table as the learner would see it: how each column is read, and what it says alone."""

from dataclasses import asdict, dataclass
from typing import Any

from id3gen.counting.open import open_source
from id3gen.learn.survey import Measure, entropy, measures
from id3gen.options import InspectOptions
from id3gen.schema.table import Schema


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
        from id3gen.audit.inspect_text import inspect_text

        return inspect_text(self.to_dict())


def inspect(data: Any, options: InspectOptions) -> Inspection:
    with open_source(data, options, in_database=options.in_database) as source:
        bits = entropy(source.totals)
        counts = tuple(source.totals.tolist())
        return Inspection(source.schema, counts, bits, tuple(measures(source)))

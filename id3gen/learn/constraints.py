"""What the user knows of the columns: the order of categories, and the way that a rate moves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3gen.counting.histograms import Flags, Floats, HistogramSource, Ints
from id3gen.errors import Id3genError, unknown_name
from id3gen.learn import tuning
from id3gen.options import LearnOptions, Pairs, parse_pairs
from id3gen.schema.table import Schema
from id3gen.sources.column_names import match

SIGNS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class Constraints:
    is_ordered: Flags  # for each column: whether it holds categories that have an order
    place: Ints  # for each cell: the number that it would have if categories were in that order
    signs: Ints  # for each column: 1 if the rate may only rise with it, -1 if only fall, or 0
    positive: int | None  # the label that has the rate
    label_weights: Floats

    @classmethod
    def of(cls, source: HistogramSource, options: LearnOptions) -> "Constraints":
        schema, layout = source.schema, source.layout
        place = np.arange(layout.width)
        for column, first in zip(schema.columns, layout.first.tolist(), strict=True):
            if order := schema.orders.get(column.name):
                # Given rules may know other values than the table does. Those go last.
                rank = {value: position for position, value in enumerate(order)}
                codes = np.argsort([rank.get(v, len(rank)) for v in column.values], kind="stable")
                place[first + codes] = first + np.arange(len(codes))
        signs = monotone_signs(options.monotone, schema)
        return cls(
            np.array([column.name in schema.orders for column in schema.columns], bool),
            place,
            np.array([signs.get(column.name, 0) for column in schema.columns], int),
            None if options.positive is None else schema.target.index(options.positive),
            source.label_weights,
        )

    @cached_property
    def guides_search(self) -> bool:
        """Whether to skip cuts that go the wrong way. With many labels, a search sees no rate."""
        return bool(self.signs.any()) and len(self.label_weights) <= tuning.MANY_LABELS

    def rates(self, counts: Floats) -> Floats:
        """The positive label's rate in each column of a label × node array."""
        weighted = counts[: len(self.label_weights)] * self.label_weights[:, None]
        return np.asarray(weighted[self.positive] / (weighted.sum(axis=0) + tuning.TINY))


def monotone_signs(monotone: Pairs, schema: Schema) -> dict[str, int]:
    """For each column of `--monotone`, 1 for up and -1 for down."""
    usage = "--monotone takes COLUMN=up or COLUMN=down"
    kinds = {column.name: column.kind for column in schema.columns}
    signs: dict[str, int] = {}
    for given, way in parse_pairs(monotone, usage).items():
        name, sign = match(str(given), kinds), SIGNS.get(str(way).strip().lower())
        if sign is None:
            raise Id3genError(f"{usage}, not {given}={way}.")
        if name is None:
            raise unknown_name("column in use called", given, kinds)
        if kinds[name] == "category" and name not in schema.orders:
            raise Id3genError(
                f"--monotone needs an order, and {name!r} holds categories. "
                f"Add --order '{name}=A,B,C', with its values from lowest to highest."
            )
        if signs.setdefault(name, sign) != sign:
            raise Id3genError(f"--monotone is given both up and down for {name!r}.")
    return signs

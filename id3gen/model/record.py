"""The record of how a model came about. None of it changes an answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Estimate:
    """The accuracy to expect on unseen rows."""

    accuracy: float | None  # none once a new cutoff has changed the answers
    baseline: float  # of always answering the commonest label
    method: str
    auc: float | None = None  # of the positive label's rate, if the model has one
    ks: float | None = None


@dataclass(frozen=True)
class Distribution:
    """How the training rows fell over one column, for telling when new rows fall otherwise.

    There is a share for each value of a category, or for each range of numbers that the `cuts`
    make (a cut belongs to the range below it). The share of missing values comes last.
    """

    shares: tuple[float, ...]
    cuts: tuple[float, ...] = ()


@dataclass(frozen=True)
class Training:
    rows: int  # with each counted line as the rows that it stands for
    options: Mapping[str, Any] = field(default_factory=dict)  # those not at their default
    unused: tuple[str, ...] = ()  # columns that the learner saw and did not need
    left_out: Mapping[str, str] = field(default_factory=dict)  # column -> reason
    missing: Mapping[str, float] = field(default_factory=dict)  # tested column -> its share
    positive: int | None = None  # the label whose rate matters
    estimate: Estimate | None = None
    dialect: str | None = None  # of the database that held the rows
    distributions: Mapping[str, Distribution] = field(default_factory=dict)  # by tested column

    @property
    def weighted(self) -> bool:
        """Whether the model's counts are sums of weights. Those of `--count` are plain rows."""
        return "weight" in self.options

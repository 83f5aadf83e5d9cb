"""A list on a table, and how much evidence the rows give for changing it, in bits.

A change of answers is tested by betting: for each row whose answer changes, stake a share of one's
wealth that the new answer is the right one. If it is no better, the chance of ever multiplying
one's wealth by 2^b is at most 2^-b (Ville's inequality). That holds wherever one stops, so a cut
may slide as far as pays. With risk bands, the evidence is the bits saved in describing the labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log2

import numpy as np

from id3gen.counting.histograms import Floats, Ints
from id3gen.learn import tuning
from id3gen.learn.criteria import Entropy
from id3gen.learn.labeller import Labeller
from id3gen.model import Clause, Label, RuleList
from id3gen.model.conditions import is_within
from id3gen.options import LearnOptions
from id3gen.policy.labelled import LabelledRows

SIGNIFICANCE_BITS = 4.3  # 1 in 20, over all the changes that are tried
KINDS_BITS = 1.6  # names the kind of change: an answer, a condition, or learning anew
STAKES = np.array([0.98, 0.9, 0.7, 0.5, 0.3, 0.15, 0.05])  # wealth is shared evenly among these
PRIOR_ROWS = 0.5  # of each label, added to a rule's rates
NO_LABEL = -1


@dataclass(frozen=True)
class RoutedList:
    model: RuleList
    rows: LabelledRows
    options: LearnOptions

    @property
    def by_rates(self) -> bool:
        return self.options.positive is not None

    @cached_property
    def positions(self) -> Ints:
        """Each line's clause."""
        return self.rows.route(self.model.clauses)

    @cached_property
    def counts(self) -> Floats:
        return self.rows.counts(self.positions, len(self.model.clauses))

    @cached_property
    def answers(self) -> Ints:
        return self.labels_of(self.model.clauses)

    @cached_property
    def labeller(self) -> Labeller:
        return Labeller(self.model.target, self.rows.source.totals, self.options)

    @cached_property
    def blocks(self) -> list[range]:
        """For each clause, the run of clauses that ends with it and lies within it."""
        blocks: list[range] = []
        clauses = self.model.clauses
        for at, clause in enumerate(clauses):
            start = at
            while start and is_within(clauses[start - 1].conditions, clause.conditions):
                start = blocks[start - 1].start
            blocks.append(range(start, at + 1))
        return blocks

    @cached_property
    def needed_bits(self) -> float:
        """The evidence that a change needs, besides naming it among those of its kind and place."""
        return SIGNIFICANCE_BITS + KINDS_BITS + log2(len(self.model.clauses))

    def labels_of(self, clauses: Sequence[Clause]) -> Ints:
        labels = enumerate(self.model.target.labels)
        place: dict[Label | None, int] = {label: at for at, label in labels}
        return np.array([place.get(clause.rule.label, NO_LABEL) for clause in clauses])

    def lines(self, block: range) -> Ints:
        return np.flatnonzero((self.positions >= block.start) & (self.positions < block.stop))

    def rerouted(self, block: range, clauses: Sequence[Clause]) -> tuple[Ints, Ints]:
        """The lines that other clauses in a block's place could affect, and where each would go."""
        later = np.flatnonzero(self.positions >= block.stop)
        lines = np.append(self.lines(block), self.rows.meeting(clauses[-1].conditions, later))
        positions = self.rows.route([*clauses, *self.model.clauses[block.stop :]], lines)
        return lines, positions[lines] + block.start

    def counts_after(self, block: range, clauses: Sequence[Clause]) -> Floats:
        lines, after = self.rerouted(block, clauses)
        positions, added = self.positions.copy(), len(clauses) - len(block)
        positions[positions >= block.stop] += added
        positions[lines] = after
        return self.rows.counts(positions, len(self.model.clauses) + added)

    def winnings(self, lines: Ints, after: Ints) -> Floats:
        """For each line and stake, the bits that the bet on a new label for it wins."""
        labels, before = self.rows.labels[lines], self.answers[self.positions[lines]]
        worth, weights = self.labeller.weights[:, 0], self.rows.weights[lines]
        gain = worth[labels] * np.subtract(labels == after, labels == before, dtype=float)
        gain /= worth[before]  # the most that the line could lose
        gain[(before == NO_LABEL) | (after == NO_LABEL)] = 0
        if self.rows.source.schema.counted:
            return np.asarray(weights[:, None] * np.log2(1 + gain[:, None] * STAKES))
        # A heavy row is still one row, so it is the lighter rows that stake less.
        gain *= np.minimum(weights / weights[before != after].max(initial=tuning.TINY), 1)
        return np.asarray(np.log2(1 + gain[:, None] * STAKES))

    def winnings_of_move(self, lines: Ints, after: Ints) -> Floats:
        """The same for lines that go to other clauses. With bands, at the rates as they are now."""
        if not self.by_rates:
            return self.winnings(lines, self.answers[after])
        counts, labels = self.counts + PRIOR_ROWS, self.rows.labels[lines]
        bits = np.log2(counts / counts.sum(axis=1, keepdims=True))
        saved = bits[after, labels] - bits[self.positions[lines], labels]
        return np.asarray((saved * self.rows.weights[lines])[:, None])

    def most_bits(self, block: range) -> float:
        """What a perfect change of a block would win."""
        counts, answers = self.counts[block], self.answers[block]
        if self.by_rates:
            return description_bits(counts)
        worth = self.labeller.weights[:, 0]
        wrong = counts.sum() - counts[np.arange(len(answers)), answers].sum()
        return float(wrong * np.log2(1 + worth.max() / worth.min()))


def wealth(winnings: Floats) -> Floats:
    """In bits, from those won at each stake. It is rounded, so no order of summing can matter."""
    bits = np.logaddexp2.reduce(winnings, axis=-1) - log2(winnings.shape[-1])
    return np.asarray(bits.round(6))


def description_bits(counts: Floats) -> float:
    """The bits that it takes to give some rules' rates, and then their rows' labels."""
    return float((Entropy().impurity(counts.T) + _rate_bits(counts)).sum().round(6))


def discarded_bits(before: Floats, after: Floats) -> float:
    """The bits that were spent on the rates of those rules whose rows a change alters."""
    kept = set(map(tuple, after.tolist()))
    is_altered = [tuple(counts) not in kept for counts in before.tolist()]
    return float(_rate_bits(before)[is_altered].sum().round(6))


def _rate_bits(counts: Floats) -> Floats:
    free = np.count_nonzero(counts.any(axis=0)) - 1
    return np.asarray(free / 2 * np.log2(counts.sum(axis=1) + 1))

"""The changes that a revision tries, each with its evidence in bits.

A change of answers is tested by betting: for each row whose answer changes, stake a share of one's
wealth that the new answer is the right one. If it is no better, the chance of ever multiplying
one's wealth by 2^b is at most 2^-b (Ville's inequality). That holds wherever one stops, so a cut
may slide as far as pays. With risk bands, the evidence is the bits saved in describing the labels.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, log2

import numpy as np

from id3gen.counting.histograms import Floats, Ints
from id3gen.emit.words import answer, describe, listed, named, quoted
from id3gen.learn.criteria import Entropy
from id3gen.learn.cuts import BITS_PER_DIGIT, Cut, digits, roundest
from id3gen.learn.labeller import Labeller
from id3gen.model import Clause, Condition, Interval, RuleList, Values
from id3gen.model.columns import format_number
from id3gen.model.conditions import is_within
from id3gen.model.flatten import flatten
from id3gen.options import LearnOptions
from id3gen.policy.labelled import LabelledRows
from id3gen.policy.splicing import clause_of, under

SIGNIFICANCE_BITS = 4.3  # 1 in 20, over all the changes that are tried
KINDS_BITS = 1.6  # names the kind of change: an answer, a condition, or learning anew
STAKES = np.array([0.98, 0.9, 0.7, 0.5, 0.3, 0.15, 0.05])  # wealth is shared evenly among these
BYSTANDER_BITS = 25  # in ranking changes, the price of the ID of a rule that did no wrong
PRIOR_ROWS = 0.5  # of each label, added to a rule's rates
DIGITS = 6  # evidence is rounded, so that the order of a sum chooses nothing
NO_LABEL = -1


@dataclass(frozen=True)
class Edit:
    """Some clauses in the place of those from `start` up to `stop`."""

    what: str
    start: int
    stop: int
    clauses: Sequence[Clause]
    bits: float  # of evidence, less what it takes to say which change of its kind and place it is
    bystanders: int = 0


@dataclass(frozen=True)
class Editor:
    """A list and a table, and the changes to the one that the other supports."""

    model: RuleList
    rows: LabelledRows
    options: LearnOptions
    learnt: dict[object, RuleList] = field(default_factory=dict)  # kept from round to round

    @property
    def by_rates(self) -> bool:
        return self.options.positive is not None

    @cached_property
    def positions(self) -> Ints:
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
    def blocks(self) -> list[tuple[int, int]]:
        """For each clause, the start and stop of the run that ends with it and lies within it."""
        starts: list[int] = []
        clauses = self.model.clauses
        for at, clause in enumerate(clauses):
            start = at
            while start and is_within(clauses[start - 1].conditions, clause.conditions):
                start = starts[start - 1]
            starts.append(start)
        return [(start, at + 1) for at, start in enumerate(starts)]

    @cached_property
    def needed_bits(self) -> float:
        return SIGNIFICANCE_BITS + KINDS_BITS + log2(len(self.model.clauses))

    def labels_of(self, clauses: Sequence[Clause]) -> Ints:
        place = {label: at for at, label in enumerate(self.model.target.labels)}
        return np.array([place.get(c.rule.label, NO_LABEL) for c in clauses])  # type: ignore[arg-type]

    def lines(self, start: int, stop: int) -> Ints:
        return np.flatnonzero((self.positions >= start) & (self.positions < stop))

    def significant(self) -> Iterator[Edit]:
        """Best first. Several rules are learnt anew together only if no smaller change is left."""
        singles = (self.relearnt(at, at + 1) for at in range(len(self.model.clauses)))
        yield from self._ranked([*self._new_answers(), *self._moves(), *singles])
        yield from self._ranked([self.relearnt(a, b) for a, b in self.blocks if b - a > 1])

    def _ranked(self, edits: Sequence[Edit | None]) -> list[Edit]:
        passed = [edit for edit in edits if edit and edit.bits >= self.needed_bits]
        return sorted(passed, key=lambda e: -round(e.bits - BYSTANDER_BITS * e.bystanders, DIGITS))

    def winnings(self, lines: Ints, before: Ints, after: Ints) -> Floats:
        """For each line and stake, the bits that the bet on its new answer wins."""
        labels, worth = self.rows.labels[lines], self.labeller.weights[:, 0]
        gain = worth[labels] * ((labels == after) * 1.0 - (labels == before))
        gain /= np.where(before == NO_LABEL, worth.max(), worth[before])  # the most to lose
        gain[(before == NO_LABEL) | (after == NO_LABEL)] = 0
        weights = self.rows.weights[lines]
        if self.rows.source.schema.counted:
            return np.asarray(weights[:, None] * np.log2(1 + gain[:, None] * STAKES))
        gain *= weights / weights[before != after].max(initial=1e-300)  # a heavy row is one row
        return np.asarray(np.log2(1 + gain[:, None] * STAKES))

    def _new_answers(self) -> Iterator[Edit]:
        labels, best = self.model.target.labels, self.labeller.labels(self.counts.T)
        for at in np.flatnonzero((best != self.answers) & self.counts.any(axis=1)).tolist():
            lines, clause, label = self.lines(at, at + 1), self.model.clauses[at], labels[best[at]]
            before, after = (np.full(len(lines), own[at]) for own in (self.answers, best))
            bits = _wealth(self.winnings(lines, before, after).sum(axis=0)) - log2(len(labels) - 1)
            what = f"change the answer from {answer(clause.rule.label)} to {answer(label)}"
            changed = clause_of(clause.rule.id, clause.conditions, label)
            yield Edit(what, at, at + 1, [changed], float(bits))

    def relearnt(self, start: int, stop: int, *, if_hopeful: bool = True) -> Edit | None:
        """The learner's rules for the rows of a block."""
        answers, counts = self.answers[start:stop], self.counts[start:stop]
        if not counts.any() or (answers == NO_LABEL).all():
            return None
        if if_hopeful and self._most_bits(counts, answers) < self.needed_bits:
            return None
        lines, shared = self.lines(start, stop), self.model.clauses[stop - 1].conditions
        learnt = self._learn(lines, len(shared), stop - start)
        if stop - start == 1:
            learnt = _keeping_answer(learnt, int(answers[0]), self.rows, lines)
        clauses = under(shared, learnt)
        after = self.rows.route(clauses, lines)
        if self.by_rates:
            bits = description_bits(counts) - description_bits(
                self.rows.counts(after, len(clauses))
            )
        else:
            was, now = self.answers[self.positions[lines]], self.labels_of(clauses)[after[lines]]
            bits = float(_wealth(self.winnings(lines, was, now).sum(axis=0)))
        what = "learn these rules anew"
        if stop - start == 1 and learnt.columns:
            what = f"split the rule by {listed([*map(named, learnt.column)], 'and')}"
        return Edit(what, start, stop, clauses, bits - self._tree_bits(learnt, lines))

    def _most_bits(self, counts: Floats, answers: Ints) -> float:
        """What a perfect change would win, which spares learning where few rows are wrong."""
        if self.by_rates:
            return description_bits(counts)
        worth = self.labeller.weights[:, 0]
        wrong = counts.sum() - counts[np.arange(len(answers)), answers].sum()
        return float(wrong * np.log2(1 + worth.max() / worth.min()))

    def _learn(self, lines: Ints, depth: int, replaced: int) -> RuleList:
        options = replace(self.options, on_missing=None)
        if options.max_rules:
            room = options.max_rules - len(self.model.rules)
            options = replace(options, max_rules=replaced + max(room, 0))
        if options.max_depth:
            options = replace(options, max_depth=max(options.max_depth - depth, 0))
        key = (lines.tobytes(), options.max_rules, options.max_depth)
        if key not in self.learnt:
            self.learnt[key] = self.rows.learn(lines, options)[0]
        return self.learnt[key]

    def _tree_bits(self, learnt: RuleList, lines: Ints) -> float:
        """The bits that name a tree among all that the learner might have given."""
        tree, bits = learnt.tree, 0.0
        values = {name: len(np.unique(self.rows.cells[name][lines])) for name in learnt.column}
        for at, node in enumerate(tree.nodes):
            if not (branches := tree.branches(at)):
                continue
            column = learnt.column[branches[0][0].column]
            choices = values[column.name]
            parting = (
                choices - 1
                if column.kind == "category"
                else log2(min(choices, sum(node.counts) + 1))
            )
            bits += log2(len(self.rows.learnable)) + parting * (len(branches) - 1)
            if not self.by_rates:  # which pay for their rates instead
                bits += log2(len(self.model.target.labels)) * (len(branches) - 1)
        return bits

    def _moves(self) -> Iterator[Edit | None]:
        """Each cut or set of values is moved in all the rules of a block that state it."""
        clauses, done = self.model.clauses, set[tuple[int, object]]()
        for start, stop in reversed(self.blocks):
            for test in clauses[stop - 1].conditions:
                cuts = [cut for _, cut in test.bounds] if isinstance(test, Interval) else [None]
                for cut in cuts:
                    key = test if cut is None else (test.column, cut)
                    if (stop - 1, key) in done:
                        continue
                    done.update((at, key) for at in range(start, stop))
                    if isinstance(test, Values):
                        yield from self._moved_values(start, stop, test)
                    elif cut is not None:
                        yield from self._moved_cuts(start, stop, test.column, cut)
        # A person may state one limit in rules that lie apart.
        blocks_by_cut: dict[tuple[str, float], int] = {}
        for at, clause in enumerate(clauses):
            for test in clause.conditions:
                for _, cut in test.bounds if isinstance(test, Interval) else ():
                    blocks_by_cut.setdefault((test.column, cut), at)
        for (name, cut), start in blocks_by_cut.items():
            stating = [at for at in range(start, len(clauses)) if (at, (name, cut)) in done]
            if self.blocks[stating[-1]][0] > start:
                yield from self._moved_cuts(start, len(clauses), name, cut)

    def _rerouted(self, start: int, stop: int, clauses: Sequence[Clause]) -> tuple[Ints, Ints]:
        """The lines that other conditions would send elsewhere, and the clause of each."""
        own = (self.positions >= start) & (self.positions < stop)
        reaching = np.flatnonzero(self.positions >= start)
        own[self.rows.meeting(clauses[-1].conditions, reaching)] = True
        lines = np.flatnonzero(own)
        after = self.rows.route([*clauses, *self.model.clauses[stop:]], lines)[lines] + start
        moved = after != self.positions[lines]
        return lines[moved], after[moved]

    def _move_winnings(self, lines: Ints, after: Ints) -> Floats:
        before = self.positions[lines]
        if not self.by_rates:
            return self.winnings(lines, self.answers[before], self.answers[after])
        counts, labels = self.counts + PRIOR_ROWS, self.rows.labels[lines]
        bits = np.log2(counts / counts.sum(axis=1, keepdims=True))
        saved = (bits[after, labels] - bits[before, labels]) * self.rows.weights[lines]
        saved[(self.answers[before] == NO_LABEL) | (self.answers[after] == NO_LABEL)] = 0
        return np.asarray(saved[:, None])

    def _bystanders(self, lines: Ints, after: Ints) -> int:
        """How many rules gain or lose rows, of which none gets another answer."""
        if self.by_rates:
            return 0
        pairs = np.array([self.positions[lines], after])
        differs = self.answers[pairs[0]] != self.answers[pairs[1]]
        return len(np.unique(pairs)) - len(np.unique(pairs[:, differs]))

    def _moved_cuts(self, start: int, stop: int, name: str, cut: float) -> Iterator[Edit]:
        block, numbers = self.model.clauses[start:stop], self.rows.cells[name]
        for sign in (1, -1):
            lines, after = self._rerouted(start, stop, _with_cut(block, name, cut, Cut(sign * inf)))
            values, place = np.unique(sign * numbers[lines], return_inverse=True)
            if len(values) < 2:
                continue
            winnings = _by_group(self._move_winnings(lines, after), place)
            bits = _wealth(winnings.cumsum(axis=0))[:-1].round(DIGITS)
            bits -= log2(2 * len(values)) if self.by_rates else 1
            if bits.max() < self.needed_bits:
                continue
            lower, upper = np.sort([sign * values[:-1], sign * values[1:]], axis=0)
            ranks = bits - BITS_PER_DIGIT * digits(lower, upper)
            best = int(np.where(bits >= self.needed_bits, ranks, -inf).argmax())
            low, high = float(lower[best]), float(upper[best])
            new = roundest(low, high, float(np.nanmax(numbers) - np.nanmin(numbers)))
            clauses = _with_cut(block, name, cut, new, keep_side=low < new.at < high)
            way = f"from {format_number(cut)} to {format_number(new.at)}"
            what = f"move the cut on {named(name)} {way}"
            passed = place <= best
            bystanders = self._bystanders(lines[passed], after[passed])
            yield Edit(what, start, stop, clauses, float(bits[best]), bystanders)

    def _moved_values(self, start: int, stop: int, test: Values) -> Iterator[Edit]:
        block, column = self.model.clauses[start:stop], self.rows.column[test.column]
        values = [*column.values, None]
        everything = replace(test, values=frozenset(column.values), missing=True)
        for extreme in (everything, Values(column.name)):
            lines, after = self._rerouted(start, stop, _with_test(block, test, extreme))
            if not len(lines):
                continue
            codes, place = np.unique(self.rows.cells[column.name][lines], return_inverse=True)
            bits = _wealth(_by_group(self._move_winnings(lines, after), place)) - log2(len(values))
            best = int(bits.round(DIGITS).argmax())
            value = values[codes[best]]
            if value is None:
                new, subject = replace(test, missing=not test.missing), "missing values"
            else:
                new, subject = replace(test, values=test.values ^ {value}), quoted(value)
            what = f"move {subject} {'into' if extreme else 'out of'} `{describe(test, column)}`"
            bystanders = self._bystanders(lines[place == best], after[place == best])
            clauses = _with_test(block, test, new)
            yield Edit(what, start, stop, clauses, float(bits[best]), bystanders)


def _keeping_answer(learnt: RuleList, label: int, rows: LabelledRows, lines: Ints) -> RuleList:
    """Cells that no row at a split holds, such as missing ones, go where the old answer stays."""
    tree, nodes = learnt.tree, list(learnt.nodes)
    for at in range(len(nodes)):
        branches = tree.branches(at)
        keeping = [child for _, child in branches if nodes[child].label == label]
        if not keeping:
            continue
        reaching = rows.meeting(list(tree.regions[at].values()), lines)
        tests = {child: test for test, child in branches}
        home = max(keeping, key=lambda child: sum(nodes[child].counts))
        for test, child in branches:
            if child not in keeping:
                tests[child], tests[home] = _without_unseen(test, tests[home], rows, reaching)
        for child, test in tests.items():
            nodes[child] = replace(nodes[child], condition=test)
    return flatten(replace(tree, nodes=tuple(nodes)))


def _without_unseen(
    giver: Condition, taker: Condition, rows: LabelledRows, lines: Ints
) -> tuple[Condition, Condition]:
    """Two sibling conditions, once the first has handed over the cells that no line holds."""
    if giver.missing and len(rows.meeting([replace(giver, missing=False)], lines)) == len(
        rows.meeting([giver], lines)
    ):
        giver, taker = replace(giver, missing=False), replace(taker, missing=True)
    if isinstance(giver, Values) and isinstance(taker, Values):
        codes = set(np.unique(rows.cells[giver.column][lines]).tolist())
        values = enumerate(rows.column[giver.column].values)
        unseen = giver.values & {value for code, value in values if code not in codes}
        taker = replace(taker, values=taker.values | unseen, new=taker.new or giver.new)
        giver = replace(giver, values=giver.values - unseen, new=False)
    return giver, taker


def _wealth(winnings: Floats) -> Floats:
    """In bits, from the bits won at each stake."""
    return np.asarray(np.logaddexp2.reduce(winnings, axis=-1) - log2(winnings.shape[-1]))


def _by_group(winnings: Floats, groups: Ints) -> Floats:
    return np.array([np.bincount(groups, own) for own in winnings.T], float).T


def description_bits(counts: Floats) -> float:
    """The bits that it takes to give some rules' rates, and then their rows' labels."""
    free = np.count_nonzero(counts.any(axis=0)) - 1
    rates = free / 2 * np.log2(counts.sum(axis=1) + 1)
    return float((Entropy().impurity(counts.T) + rates).sum())


def _with_cut(
    block: Sequence[Clause], name: str, old: float, new: Cut, keep_side: bool = False
) -> list[Clause]:
    """`keep_side` leaves `<` as `<`, where no row says on which side the cut itself belongs."""

    def moved(test: Condition) -> Condition:
        if not isinstance(test, Interval) or test.column != name:
            return test
        if test.low == old:
            closed = test.low_closed if keep_side else not new.closed
            test = replace(test, low=new.at, low_closed=closed)
        if test.high == old:
            closed = test.high_closed if keep_side else new.closed
            test = replace(test, high=new.at, high_closed=closed)
        return test

    return _within_last(
        [replace(c, conditions=tuple(map(moved, c.conditions))) for c in block], name
    )


def _with_test(block: Sequence[Clause], old: Values, new: Values) -> list[Clause]:
    clauses = [
        replace(clause, conditions=tuple(new if c == old else c for c in clause.conditions))
        for clause in block
    ]
    return _within_last(clauses, old.column)


def _within_last(block: Sequence[Clause], name: str) -> list[Clause]:
    """When a block's own condition narrows, so must those of the rules inside it."""
    outer = [test for test in block[-1].conditions if test.column == name]
    return [clause_of(c.rule.id, [*c.conditions, *outer], c.rule.label) for c in block]

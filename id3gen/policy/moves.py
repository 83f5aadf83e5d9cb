"""The changes that move a cut, or one value of a category, and add no rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, log2

import numpy as np

from id3gen.counting.histograms import Floats, Ints
from id3gen.emit.words import describe, named, quoted
from id3gen.learn.cuts import BITS_PER_DIGIT, Cut, digits, roundest
from id3gen.model import Clause, Condition, Interval, Values
from id3gen.model.columns import format_number
from id3gen.policy.evidence import RoutedList, wealth
from id3gen.policy.splicing import clause_of


@dataclass(frozen=True)
class Edit:
    """Some clauses in the place of a block."""

    what: str
    block: range
    clauses: Sequence[Clause]
    evidence: float  # in bits
    naming_bits: float  # say which it is, among the changes of its kind and place


def moves(routed: RoutedList) -> Iterator[Edit]:
    """Each cut or set of values is moved in all the rules of a block that state it."""
    blocks_of: dict[Values | tuple[str, float], list[range]] = defaultdict(list)
    for block in reversed(routed.blocks):
        for test in routed.model.clauses[block[-1]].conditions:
            stated: Sequence[Values | tuple[str, float]] = (
                [test] if isinstance(test, Values) else [(test.column, c) for _, c in test.bounds]
            )
            for key in stated:
                if not any(block[-1] in outer for outer in blocks_of[key]):
                    blocks_of[key].append(block)
    for key, blocks in blocks_of.items():
        if not isinstance(key, Values) and len(blocks) > 1:  # one limit, in rules that lie apart
            blocks.append(range(blocks[-1].start, len(routed.model.clauses)))
        for block in blocks:
            if isinstance(key, Values):
                yield from _moved_values(routed, block, key)
            else:
                yield from _moved_cuts(routed, block, *key)


def _moved_cuts(routed: RoutedList, block: range, name: str, cut: float) -> Iterator[Edit]:
    clauses, numbers = routed.model.clauses[block.start : block.stop], routed.rows.cells[name]
    for sign in (1, -1):
        extreme = _with_cut(clauses, name, cut, Cut(sign * inf))
        values, winnings = _winnings_by_cell(routed, block, extreme, sign * numbers)
        bits = wealth(winnings.cumsum(axis=0))[:-1]
        if not len(bits) or bits.max() <= 0:
            continue
        naming = log2(2 * len(values)) if routed.by_rates else 1
        lower, upper = np.sort([sign * values[:-1], sign * values[1:]], axis=0)
        good = np.flatnonzero(bits >= min(bits.max(), routed.needed_bits + naming))
        best = good[(bits[good] - BITS_PER_DIGIT * digits(lower[good], upper[good])).argmax()]
        low, high = float(lower[best]), float(upper[best])
        new = roundest(low, high, float(np.nanmax(numbers) - np.nanmin(numbers)))
        moved = _with_cut(clauses, name, cut, new, keep_side=low < new.at < high)
        what = f"move the cut on {named(name)} from {format_number(cut)} to {format_number(new.at)}"
        yield Edit(what, block, moved, float(bits[best]), naming)


def _moved_values(routed: RoutedList, block: range, test: Values) -> Iterator[Edit]:
    clauses = routed.model.clauses[block.start : block.stop]
    column, cells = routed.rows.column[test.column], routed.rows.cells[test.column]
    values, order = [*column.values, None], routed.rows.source.schema.orders.get(column.name)
    everything = replace(test, values=frozenset(column.values), missing=True)
    for way, extreme in (("into", everything), ("out of", Values(column.name))):
        codes, winnings = _winnings_by_cell(
            routed, block, _with_test(clauses, test, extreme), cells
        )
        bits = wealth(winnings)
        if order:  # only a value at the edge of a run may change sides
            bits[[not _is_at_edge(values[code], test, order) for code in codes]] = 0
        if not len(bits) or bits.max() <= 0:
            continue
        if (value := values[codes[bits.argmax()]]) is None:
            new, subject = replace(test, missing=not test.missing), "missing values"
        else:
            new, subject = replace(test, values=test.values ^ {value}), quoted(value)
        what = f"move {subject} {way} `{describe(test, column)}`"
        moved = _with_test(clauses, test, new)
        yield Edit(what, block, moved, float(bits.max()), log2(len(values)))


def _is_at_edge(value: str | None, test: Values, order: Sequence[str]) -> bool:
    if value is None:
        return True
    at = order.index(value)
    return len({neighbour in test.values for neighbour in order[max(at - 1, 0) : at + 2]}) == 2


def _winnings_by_cell(
    routed: RoutedList, block: range, extreme: Sequence[Clause], cells: Floats | Ints
) -> tuple[Ints, Floats]:
    """The distinct cells of the lines that a change would move, and what moving each would win."""
    lines, after = routed.rerouted(block, extreme)
    is_moved = after != routed.positions[lines]
    lines, after = lines[is_moved], after[is_moved]
    distinct, group = np.unique(cells[lines], return_inverse=True)
    by_stake = routed.winnings_of_move(lines, after).T
    return distinct, np.array([np.bincount(group, own) for own in by_stake], float).T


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
        return test & test  # which writes a range that is now empty in its one usual form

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

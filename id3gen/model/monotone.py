"""The exact check that a rate never moves the wrong way as one column rises, for any row.

It reads only the ordered list, so it holds for written rules as it does for learnt ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import isfinite

from id3gen.model.axes import OLD, Atoms, Axis, NumberAxis
from id3gen.model.cells import cell_reader
from id3gen.model.columns import NewValue, Value
from id3gen.model.conditions import Condition, Values
from id3gen.model.regions import Space
from id3gen.model.rule_list import RuleList
from id3gen.model.rules import Rule


@dataclass(frozen=True)
class Breach:
    """A row that gets one rule with a lower value in a column, and another with a higher."""

    lower_rule: Rule
    higher_rule: Rule
    lower_value: Value
    higher_value: Value
    row: dict[str, Value]  # its other cells; any that are left out make no difference


@dataclass(frozen=True)
class _Share:
    """The rows that a clause answers: those of `region` that are in none of `hiding`."""

    rule: Rule
    region: Atoms
    hiding: list[Atoms]


def breaches(
    model: RuleList, column: str, sign: int, positive: int, order: Sequence[str] = ()
) -> Iterator[Breach]:
    """Each pair of rules whose rates go against `sign`, which is 1 for up and -1 for down.

    A category column needs its `order`. Missing values are outside any order, and a rule that has
    no rate, such as R0, is compared with none.
    """
    if column not in model.column:
        return
    space = Space(model)
    axis = space.axes[column]
    values = _rising_values(axis, model, order)
    atoms = [axis.atoms_of_value(OLD, value) for value in values]
    shares = [share for share in _shares(model, space) if share.rule.probabilities]
    ranges = [_steps(share, axis, atoms) for share in shares]
    for (low, low_steps), (high, high_steps) in product(zip(shares, ranges, strict=True), repeat=2):
        if sign * (high.rule.probabilities[positive] - low.rule.probabilities[positive]) >= 0:
            continue
        both = (low.region & high.region) | axis.whole
        if not space.has_rows(both):
            continue
        for (hiding, steps), (more, later) in product(low_steps.items(), high_steps.items()):
            if steps[0] < later[-1] and (found := space.outside(both, [*hiding, *more])):
                higher = next(step for step in later if step > steps[0])
                lower = max(step for step in steps if step < higher)
                row = _example_row(found, space)
                yield Breach(low.rule, high.rule, values[lower], values[higher], row)
                break


def _shares(model: RuleList, space: Space) -> Iterator[_Share]:
    """A clause above that takes off one clean piece is subtracted. In a learnt list, all are."""
    regions = [space.region(clause.conditions) for clause in model.clauses]
    for position, clause in enumerate(model.clauses):
        region, hiding = regions[position], []
        for above in regions[:position]:
            if not space.has_rows(region & above):
                continue
            if space.count_columns(region & ~above) > 1:
                hiding.append(above)
            else:
                region = next(space.subtract(region, above), 0)
        yield _Share(clause.rule, region, [h for h in hiding if space.has_rows(region & h)])


def _steps(share: _Share, axis: Axis, atoms: list[Atoms]) -> dict[tuple[Atoms, ...], list[int]]:
    """The places in the order that a clause holds, grouped by what hides it in other columns."""
    steps: dict[tuple[Atoms, ...], list[int]] = {}
    for step, atom in enumerate(atoms):
        if share.region & atom:
            hiding = tuple(above | axis.whole for above in share.hiding if above & atom)
            steps.setdefault(hiding, []).append(step)
    return steps


def _rising_values(axis: Axis, model: RuleList, order: Sequence[str]) -> list[Value]:
    """One value for each stretch of a column that no condition divides."""
    if not isinstance(axis, NumberAxis):
        values = map(cell_reader(model.column[axis.column.name]), order)
        return [value for value in values if value is not None]
    ranges = (1 << bit for bit in range(axis.offset, axis.offset + axis.size))
    missing = axis.atoms_of_value(OLD, None)  # with any number, such as -999, that is read so
    return [_example(axis.condition(atom)) for atom in ranges if not atom & missing]


def _example_row(region: Atoms, space: Space) -> dict[str, Value]:
    row = {}
    for name, axis in space.axes.items():
        if axis.whole & ~region:
            present = region & axis.whole & ~axis.atoms_of_value(OLD, None)
            row[name] = _example(axis.condition(next(axis.pieces(present)))) if present else None
    return row


def _example(condition: Condition) -> Value:
    """A value that meets a condition: a plain one, if there is any."""
    if isinstance(condition, Values):
        return min(condition.values) if condition.values else NewValue("")
    low, high = condition.low, condition.high
    plain = (high, low, (low + high) / 2, low + 1, high - 1, 0, 2 * low, 2 * high)
    return float(next((n for n in plain if isfinite(n) and n in condition), high))

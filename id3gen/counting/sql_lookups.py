"""Testing a column of very many values with one join, in place of long lists.

DuckDB takes seconds over a list of 20,000 values, and a request repeats them at every level. So
the values that none of its conditions tell apart get one number, and conditions test the numbers.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from id3gen.counting.sql_cells import Grouping
from id3gen.engines.scans import Engine
from id3gen.engines.spec import Grammar
from id3gen.model import Condition, Values

LISTED_VALUES = 1000  # a column with more is looked up
MISSING = 0  # the number of a cell that the lookup lacks


@dataclass(frozen=True)
class SqlLookup:
    grouping: Grouping
    numbers: dict[str, int]  # by value

    @classmethod
    def of(cls, grouping: Grouping, conditions: Sequence[Values]) -> "SqlLookup":
        """Values are numbered in the order of the conditions that hold them."""
        holding: dict[str, list[int]] = {value: [] for value in grouping.column.values}
        for i, condition in enumerate(conditions):
            for value in condition.values:
                holding[value].append(i)
        alike = sorted(set(map(tuple, holding.values())))
        number = {own: n for n, own in enumerate(alike, MISSING + 1)}
        return cls(grouping, {value: number[tuple(own)] for value, own in holding.items()})

    @property
    def alias(self) -> str:
        return f"lookup_{self.grouping.name}"

    def join(self, engine: Engine) -> str:
        assert engine.grammar.pairs
        grouping, values = self.grouping, self.grouping.column.values
        present = {
            engine.dialect.string(text): str(self.numbers[values[code]])
            for text, code in grouping.codes.items()
            if code != grouping.missing_cell
        }
        pairs = engine.grammar.pairs.format(
            texts=", ".join(present), numbers=", ".join(present.values())
        )
        return f" LEFT JOIN ({pairs}) AS {self.alias} ON {grouping.sql} = {self.alias}.cell"

    def test(self, condition: Values) -> str:
        """SQL for one of its conditions, or for what several have in common."""
        cell = f"COALESCE({self.alias}.number, {MISSING})"
        numbers = sorted({self.numbers[value] for value in condition.values})
        tests = [f"{cell} = {MISSING}"] if condition.missing else []
        if numbers and numbers[-1] - numbers[0] < len(numbers):
            tests.append(f"{cell} BETWEEN {numbers[0]} AND {numbers[-1]}")
        elif numbers:
            tests.append(f"{cell} IN ({', '.join(map(str, numbers))})")
        return f"({' OR '.join(tests) or '1 = 0'})"


def lookups_for(
    conditions: Iterable[Condition], groupings: Sequence[Grouping], grammar: Grammar
) -> dict[str, SqlLookup]:
    """By name, a lookup for each column of very many values that the conditions test."""
    wide = {g.column.name: g for g in groupings if len(g.column.values) > LISTED_VALUES}
    if not wide or not grammar.pairs:
        return {}
    by_column = defaultdict(list)
    for condition in dict.fromkeys(conditions):
        if isinstance(condition, Values) and condition.column in wide:
            by_column[condition.column].append(condition)
    return {name: SqlLookup.of(wide[name], own) for name, own in by_column.items()}

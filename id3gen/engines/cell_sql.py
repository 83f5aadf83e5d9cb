"""The SQL that reads one column's cells as the model does, whatever type holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from sys import float_info

from id3gen.engines.syntax import Dialect
from id3gen.model import Column
from id3gen.model.notation import POINTS, Notation
from id3gen.model.pieces import Code, Pieces


@dataclass(frozen=True)
class CellSql:
    dialect: Dialect
    column: Column
    name: str  # already quoted

    @property
    def text(self) -> str:
        """The cell in a form that can be compared with text."""
        return self.dialect.text.format(c=self.name) if self.dialect.strict else self.name

    @property
    def key(self) -> str:
        """The cell as the column's lookup takes it."""
        lookup = self.column.lookup
        text = self._trimmed(self.text) if lookup.trims else self.dialect.text.format(c=self.name)
        return self.dialect.lower.format(text) if lookup.lowers else text

    @property
    def is_rewritten(self) -> bool:
        """Whether a cast alone would misread some of the column's texts."""
        # A cast would take inf for a number, even where it is a spelling of a missing value.
        return not self.column.is_plain or any("inf" in key for key in self.column.lookup.meanings)

    @property
    def levels(self) -> int:
        """About how many levels of CASE an engine's parser needs for a number, beyond the usual."""
        levels, notation = len(self.column.missing_numbers), self.column.notation
        if self.is_rewritten:
            levels += 2 + len(notation.symbols) // 2 + 2 * notation.trailing_minus
        return levels + (4 if notation.group == "." else 0)

    def number(self) -> Pieces:
        """The cell as a double that is NULL if missing. It must have passed `not_a_number`."""
        dialect = self.dialect
        cast = self._expand(dialect.number)
        if not self.is_rewritten:
            return Pieces.of(cast)
        if not dialect.nan:
            cast = dialect.double.format(c=self.name)
        # A cell of a numeric type has no notation, and could lose digits as text.
        arms: list[Code] = [f"CASE WHEN NOT {self._expand(dialect.is_text)} THEN {cast}"]
        for text, plain in self.column.notation.special:
            finite = max(
                -float_info.max, min(float(plain), float_info.max)
            )  # on the same side of a cut
            is_special = f"{self._trimmed(self.text)} = {dialect.string(text)}"
            arms.append(f"WHEN {is_special} THEN {dialect.cut(finite)}")
        arms.append("WHEN " + among(self.key, self._missing(), negated=True))
        arms.append(f"THEN {dialect.double.format(c=self._plain())} END")
        return Pieces.joined("", arms)

    def not_a_number(self) -> Pieces | None:
        """The test for text that is neither missing nor a number, unless the engine objects."""
        dialect = self.dialect
        present = among(self.key, self._missing(), negated=True)
        if not self.is_rewritten:
            if not dialect.not_a_number:
                return None
            return Pieces.joined("AND ", [self._expand(dialect.not_a_number), present])
        tests: list[Code] = [self._expand(dialect.is_text), present]
        if special := dict(self.column.notation.special):
            tests.append(among(self._trimmed(self.text), dialect.strings(special), negated=True))
        return Pieces.joined("AND ", [*tests, either(self._faults())])

    def _faults(self) -> list[Code]:
        """The ways in which a text can break its column's notation."""
        notation, bare = self.column.notation, self._bare()
        faults: list[Code] = [self.dialect.not_plain(self._plain())]
        if notation.group not in ("", "."):
            has_group = self._like(bare, f"%{notation.group}%")
            faults.append(Pieces((has_group, f"AND NOT {self._is_grouped(notation)}")))
        if notation.refuses_points(self.column.decimal):
            faults.append(Pieces((self._like(bare, "%.%"), f"AND {self._is_grouped(POINTS)}")))
        return faults

    def _bare(self) -> str:
        """The text without its symbols, and with its sign in front."""
        text = self.text
        for symbol, replacement in self.column.notation.symbols:
            text = self._replaced(text, symbol, replacement)
        text = self._trimmed(text)
        if not self.column.notation.trailing_minus:
            return text
        ends_in_minus = f"{self._like(text, '%-')} AND NOT {self._like(text, '%-%-')}"
        moved = self.dialect.concat.format(self.dialect.string("-"), self._replaced(text, "-", ""))
        return f"CASE WHEN {ends_in_minus} THEN {moved} ELSE {text} END"

    def _plain(self) -> str:
        """The steps of `Notation.plain`. Any separator but a point is checked by `_faults`."""
        notation, bare = self.column.notation, self._bare()
        text = self._replaced(bare, notation.group, "") if notation.group else bare
        if notation.group == ".":
            text = f"CASE WHEN {self._is_grouped(notation)} THEN {text} ELSE {bare} END"
        text = self._replaced(text, self.column.decimal, ".")
        return self._replaced(text, "%", "e-2") if notation.percent else text

    def _is_grouped(self, notation: Notation) -> str:
        """The test that a number's separators are all in their places."""
        dialect, group, mark = self.dialect, notation.group, self.column.decimal
        digits = self._bare()
        if self.column.notation.percent:
            digits = self._replaced(digits, "%", "")
        if dialect.matches:
            return dialect.matches.format(digits, dialect.string(f"^{notation.grouped(mark)}$"))
        marked = dialect.concat.format(self._replaced(digits, "+", ""), dialect.string(mark))
        if notation.lakhs:
            return self._like(marked, f"%{group}___{mark}%")
        # With no regular expressions, the engine writes the number itself, for comparison.
        number = self._replaced(self._replaced(digits, group, ""), mark, ".")
        written = self._replaced(dialect.thousands.format(number), ",", group)
        pattern = dialect.concat.format(written, dialect.string(f"{mark}%"))
        return f"({marked} LIKE {pattern} AND NOT {self._like(digits, f'%{mark}%{group}%')})"

    def _trimmed(self, text: str) -> str:
        return self.dialect.trim.format(text)

    def _replaced(self, text: str, old: str, new: str) -> str:
        if old == new:
            return text
        return f"REPLACE({text}, {self.dialect.argument(old)}, {self.dialect.argument(new)})"

    def _like(self, text: str, pattern: str) -> str:
        return f"{text} LIKE {self.dialect.string(pattern)}"

    def _missing(self) -> list[str]:
        """The spellings of a missing number. Those such as -999 are found as numbers instead."""
        column = self.column
        keys = sorted(column.lookup.meanings)
        return self.dialect.strings(k for k in keys if not column.notation.plain(k, column.decimal))

    def _expand(self, pattern: str) -> str:
        """One of the dialect's patterns, for this column."""
        key, missing = self.key, self._missing()
        listed = f"({', '.join(missing)})"
        if len(missing) > 2:
            filled = f"CASE WHEN {key} NOT IN {listed} THEN {self.text} END"
        else:
            filled = key
            for spelling in missing:
                filled = f"NULLIF({filled}, {spelling})"
        return pattern.format(c=self.name, text=self.text, key=key, missing=listed, filled=filled)


def among(value: str, literals: Sequence[str], *, negated: bool = False) -> Pieces:
    if len(literals) == 1:
        return Pieces.of(f"{value} {'<>' if negated else '='} {literals[0]}")
    return f"{value} {'NOT IN' if negated else 'IN'} (" + Pieces.commas(literals) + ")"


def either(tests: Sequence[Code]) -> Pieces:
    if not tests:
        return Pieces.of("1 = 0")
    if len(tests) == 1:
        return Pieces.of(tests[0])
    return "(" + Pieces.joined("OR ", tests) + ")"

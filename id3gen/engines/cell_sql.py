"""The SQL that reads one column's cells as the model does, whatever type holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from sys import float_info

from id3gen.engines.syntax import Dialect
from id3gen.model import Column
from id3gen.model.notation import POINTS, Notation, replaced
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
    def missing_casts_to_zero(self) -> bool:
        """Whether a bare cast reads every number, and silently makes 0 of any missing text."""
        if self.is_rewritten or not self.dialect.is_number:
            return False
        return not any(map(str.isdigit, "".join(self.column.lookup.meanings)))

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
        if not self.is_rewritten:
            return Pieces.of(self._expand(dialect.number))
        cast = dialect.double.format(c=self.name)
        if dialect.nan:
            cast = self._expand(dialect.number.replace("{filled}", "{text}"))
        # A cell of a numeric type has no notation, and could lose digits as text.
        arms: list[Code] = [f"CASE WHEN NOT {self._expand(dialect.is_text)}", f"THEN {cast}"]
        for text, plain in self.column.notation.special:
            # The largest double is on the same side of every cut as infinity.
            finite = max(-float_info.max, min(float(plain), float_info.max))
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
        dialect, notation, mark = self.dialect, self.column.notation, self.column.decimal
        faults: list[Code] = []
        if dialect.matches:
            faults.append("NOT " + self._matches(self._bare(), notation.pattern(mark)))
        else:
            faults.append(_broken(dialect.not_numeral, c=self._plain()))
            if notation.group not in ("", "."):
                misplaced = "NOT " + self._is_grouped(notation)
                faults.append(Pieces.joined("AND ", [self._has(notation.group), misplaced]))
        if notation.refuses_points(mark):
            faults.append(Pieces.joined("AND ", [self._has("."), self._is_grouped(POINTS)]))
        return faults

    def _bare(self, *further: tuple[str, str]) -> str:
        """The text with its sign in front, and with its symbols and some `further` replaced."""
        notation = self.column.notation
        if not notation.trailing_minus:
            return self._replaced(self.text, *notation.symbols, *further)
        text = self._trimmed(self._replaced(self.text, *notation.symbols))
        ends_in_minus = f"{self._like(text, '%-')} AND NOT {self._like(text, '%-%-')}"
        moved = self.dialect.concat.format(
            self.dialect.string("-"), self._replaced(text, ("-", ""))
        )
        return self._replaced(f"CASE WHEN {ends_in_minus} THEN {moved} ELSE {text} END", *further)

    def _plain(self) -> str:
        """The steps of `Notation.plain`. Any separator but a point is checked by `_faults`."""
        notation = self.column.notation
        steps: list[tuple[str, str]] = [(self.column.decimal, ".")]
        if notation.percent:
            steps.append(("%", "e-2"))
        if notation.group != ".":
            return self._bare((notation.group, ""), *steps)
        ungrouped = f"WHEN {self._is_grouped(notation)} THEN {self._bare(('.', ''))}"
        return self._replaced(f"CASE {ungrouped} ELSE {self._bare()} END", *steps)

    def _is_grouped(self, notation: Notation) -> Pieces:
        """The test that a number's separators are all in their places."""
        dialect, group, mark = self.dialect, notation.group, self.column.decimal
        unsuffixed = [("%", "")] if self.column.notation.percent else []
        digits = self._trimmed(self._bare(*unsuffixed))
        if dialect.matches:
            return self._matches(digits, f"^{notation.grouped(mark)}$")
        marked = dialect.concat.format(self._replaced(digits, ("+", "")), dialect.string(mark))
        if notation.lakhs:
            return Pieces.of(self._like(marked, f"%{group}___{mark}%"))
        # With no regular expressions, the engine writes the number itself, for comparison.
        number = self._bare(*unsuffixed, (group, ""), (mark, "."))
        written = self._replaced(dialect.thousands.format(number), (",", group))
        pattern = dialect.concat.format(written, dialect.string(f"{mark}%"))
        return Pieces((f"({marked}", f"LIKE {pattern}", f"AND NOT {self._has(mark, group)})"))

    def _has(self, *marks: str) -> str:
        """The test that the bare text holds some marks, in this order."""
        symbols = "".join(map("".join, self.column.notation.symbols))
        is_changed = not set(marks).isdisjoint(symbols + " ")
        text = self._trimmed(self._bare()) if is_changed else self.text
        return self._like(text, f"%{'%'.join(marks)}%")

    def _matches(self, text: str, pattern: str) -> Pieces:
        return _broken(self.dialect.matches, text=text, pattern=self.dialect.string(pattern))

    def _trimmed(self, text: str) -> str:
        return self.dialect.trim.format(text)

    def _replaced(self, text: str, *steps: tuple[str, str]) -> str:
        """Some SQL text after each replacement in turn."""
        argument = self.dialect.argument
        left = [(old, new) for old, new in steps if old != new]
        single = list(takewhile(lambda step: max(map(len, step)) == 1, left))
        if self.dialect.translates and len(single) > 1:
            # TRANSLATE deletes the characters for which its last argument is too short.
            olds = sorted(dict(single), key=lambda old: not replaced(old, single))
            sought = "".join(olds)
            text = f"TRANSLATE({text}, {argument(sought)}, {argument(replaced(sought, single))})"
            left = left[len(single) :]
        for old, new in left:
            text = f"REPLACE({text}, {argument(old)}, {argument(new)})"
        return text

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


def _broken(pattern: str, /, **values: str) -> Pieces:
    """A pattern filled in, which may break where the pattern has a new line."""
    return Pieces(tuple(line.format(**values) for line in pattern.splitlines()))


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

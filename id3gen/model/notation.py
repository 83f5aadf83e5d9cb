"""How a column writes its numbers, as steps that every target language can take."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Mark = Literal[".", ","]

GROUPS = (",", ".", " ", "'")  # the separators of thousands
PLAIN_NUMBER = re.compile(r" *[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)? *", re.ASCII)


@dataclass(frozen=True)
class Notation:
    """What stands between a column's cells and plain numbers, besides its decimal mark.

    >>> Notation(symbols=(("$", ""), ("(", "-"), (")", "")), group=",").plain("$(1,087.5)", ".")
    '-1087.5'
    """

    symbols: tuple[tuple[str, str], ...] = ()  # each is replaced in turn, wherever it stands
    trailing_minus: bool = False
    group: str = ""  # what separates thousands
    lakhs: bool = False  # whether groups may have two digits, as in 1,00,000
    percent: bool = False
    special: tuple[tuple[str, str], ...] = ()  # cells such as inf and $-, each as a plain number

    def grouped(self, mark: Mark) -> str:
        """A regular expression for a number whose separators are all in their places."""
        group = f"[{self.group}]"
        if self.lakhs:
            return f".*{group}...([{mark}].*)?"
        return f"[-+]?[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+([{mark}][^{self.group}]*)?"

    def pattern(self, mark: Mark) -> str:
        """A regular expression for a number whose symbols are gone and whose sign is in front."""
        point = "[.]" if mark == "." else "[.,]"
        forms = [f"[0-9]+({point}[0-9]*)?", f"{point}[0-9]+"]
        if self.lakhs:
            forms.append(f"[0-9]+([{self.group}][0-9]+)*[{self.group}][0-9]{{3}}([{mark}][0-9]*)?")
        elif self.group:
            forms.append(f"[1-9][0-9]{{0,2}}([{self.group}][0-9]{{3}})+([{mark}][0-9]*)?")
        suffix = "[eE][-+]?[0-9]+|%" if self.percent else "[eE][-+]?[0-9]+"
        return f"^ *[-+]?({'|'.join(forms)})({suffix})? *$"

    def refuses_points(self, mark: Mark) -> bool:
        """Whether 1.200 could be read both ways, since training saw nothing like it."""
        return mark == "," and self.group != "."

    def plain(self, text: str, mark: Mark) -> str | None:
        """A cell as a plain number, or None if these steps do not make it one."""
        if listed := dict(self.special).get(text.strip(" ")):
            return listed
        text = replaced(text, self.symbols).strip(" ")
        if self.trailing_minus and text.endswith("-") and text.count("-") == 1:
            text = "-" + text.replace("-", "")
        digits = text.replace("%", "") if self.percent else text
        if self.refuses_points(mark) and re.fullmatch(POINTS.grouped(","), digits):
            return None
        if self.group and re.fullmatch(self.grouped(mark), digits):
            text = text.replace(self.group, "")
        text = text.replace(mark, ".")
        if self.percent:
            text = text.replace("%", "e-2")  # 7e-2 is the double nearest 0.07; 7 / 100 need not be
        return text if PLAIN_NUMBER.fullmatch(text) else None


POINTS = Notation(group=".")


def replaced(text: str, symbols: Iterable[tuple[str, str]]) -> str:
    for symbol, replacement in symbols:
        text = text.replace(symbol, replacement)
    return text

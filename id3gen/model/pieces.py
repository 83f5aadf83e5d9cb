"""Code as pieces between which a line may break, and the filling of lines with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

WIDTH = 100
SHORT_LIST = 60  # a list of up to this many characters reads better unbroken


@dataclass(frozen=True)
class Pieces:
    """Texts that are parted by a space or by a line break. `+` joins with no room for either.

    >>> test = "(" + Pieces.joined("OR ", ["a = 1", "b = 2"]) + ")"
    >>> str(test), test.fill(indent="", hang="  ", width=10)
    ('(a = 1 OR b = 2)', ['(a = 1', '  OR b = 2)'])
    """

    texts: tuple[str, ...]

    @classmethod
    def of(cls, code: "Code") -> "Pieces":
        return code if isinstance(code, Pieces) else cls((code,))

    @classmethod
    def joined(cls, operator: str, terms: Sequence["Code"]) -> "Pieces":
        """Terms with an operator between them, before which a line may break."""
        texts = list(cls.of(terms[0]).texts)
        for term in terms[1:]:
            texts += (operator + cls.of(term)).texts
        return cls(tuple(texts))

    @classmethod
    def commas(cls, items: Iterable[str]) -> "Pieces":
        """A list, which may break after a comma if it is long."""
        items = list(items)
        line = ", ".join(items)
        if len(line) <= SHORT_LIST:
            return cls((line,))
        return cls((*(f"{item}," for item in items[:-1]), items[-1]))

    def __add__(self, code: "Code") -> "Pieces":
        first, *rest = Pieces.of(code).texts
        return Pieces((*self.texts[:-1], self.texts[-1] + first, *rest))

    def __radd__(self, text: str) -> "Pieces":
        return Pieces((text + self.texts[0], *self.texts[1:]))

    def __str__(self) -> str:
        return " ".join(self.texts)

    def fill(self, *, indent: str, hang: str, width: int = WIDTH) -> list[str]:
        """As few lines as the breaks allow, those after the first indented by `hang` more."""
        lines = [indent + self.texts[0]]
        for text in self.texts[1:]:
            if len(lines[-1]) + 1 + len(text) <= width:
                lines[-1] += f" {text}"
            else:
                lines.append(indent + hang + text)
        return lines


Code = Pieces | str

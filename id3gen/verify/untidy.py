"""Cells as people and exports write them, for verify to try."""

import unicodedata
from collections.abc import Iterable

from id3gen.model import Column


def untidy(texts: Iterable[str]) -> list[str]:
    """Other ways to write some texts. The model says which of them still mean the same."""
    forms = []
    for text in texts:
        forms += [
            text.swapcase(),
            text.upper(),
            f"{text} ",
            f"  {text}",
            f"{text}\t",
            f"\xa0{text}",
        ]
        forms.append(unicodedata.normalize("NFD", text))
        # A LOWER that knows Unicode turns these two into ASCII.
        forms += [text.replace("i", "\u0130"), text.replace("k", "\u212a")]
    return forms


def in_notation(number: float, column: Column) -> list[str]:
    """Texts near a number that use each part of a column's notation. Some may be malformed."""
    notation = column.notation
    marks = str.maketrans({",": notation.group, ".": column.decimal})
    digits = f"{abs(number):,.2f}".translate(marks)
    amounts = [digits, f"{digits}%", *(symbol + digits for symbol, _ in notation.symbols)]
    if number >= 0:
        return [*amounts, f" {digits} "]
    return [form.format(amount) for amount in amounts for form in ("-{}", "({})", "{}-")]

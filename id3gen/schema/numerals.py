"""Whether texts made of digits are amounts or categories, and which decimal mark they have."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from id3gen.model.cells import Mark
from id3gen.schema.left_out import names_a_code
from id3gen.schema.profile import ColumnSpec, TextCounts
from id3gen.schema.spellings import FEWEST_ROWS, differ, version_pairs

FEW_NUMBERS = 20  # up to this many, numbers can be a scale that also has words
SCALE_STEPS = 7  # numbers for each word on such a scale, at most: 1 to 7 and "never"
RARE = 0.05  # of the rows
CODES = "the numbers look like codes (--numeric reads them as numbers)"
DECLARED = "the source declares categories (--numeric reads them as numbers)"
_CODE = re.compile(r"0\d+|\d{16,}")  # as a double it would lose its zeros or its last digits
_BAND = re.compile(r"[<>≤≥]=? ?\d+|\d+ ?(\+|(or )?more|- ?\d+)")  # 4+, <1, 5-9


def why_categories(
    texts: TextCounts[Any], present: Sequence[str], words: Sequence[str], spec: ColumnSpec
) -> str | None:
    """Why a column is categories, or None if it is numbers, with at most some stray words.

    `present` holds its texts that are not missing, and `words` those of them that are no numbers.
    """
    if spec.kind is not None:
        return None if spec.kind == "number" else DECLARED
    if len(words) == len(present):
        return "there are no numbers"
    not_numbers = set(words)
    numbers = {text: texts.counts[text] for text in present if text not in not_numbers}
    if _are_codes(numbers, spec.name):
        return CODES
    if words and not _are_strays({word: texts.counts[word] for word in words}, numbers, spec.name):
        return f"there is also {min(words)[:40]!r} (give it to --missing if it is no value)"
    pairs = version_pairs(texts.counts)
    for one, other in sorted(pairs):
        if one in numbers and other in numbers and differ(texts.by_label([one, other]), len(pairs)):
            return f"{one} and {other} have different labels (--numeric reads them as one number)"
    return None


def _are_strays(words: Mapping[str, int], numbers: Mapping[str, int], name: str) -> bool:
    """Whether the words among numbers are slips, which the user must explain, and not values."""
    word_rows = sum(words.values())
    rows = word_rows + sum(numbers.values())
    if all(text.strip().isdecimal() for text in numbers) and names_a_code(name):
        return False
    if len(numbers) > max(FEW_NUMBERS, len(words)):
        return len(words) <= 10 or word_rows <= RARE * rows
    if all(_BAND.fullmatch(word.strip()) for word in words):
        return False
    if len(numbers) > SCALE_STEPS * len(words):
        return True
    return word_rows <= RARE * rows or (word_rows < FEWEST_ROWS and word_rows * 10 <= rows)


def _are_codes(numbers: Mapping[str, int], name: str) -> bool:
    """Whether digits are codes, such as 007, and not amounts of which some have leading zeros."""
    if not all(text.strip().isdecimal() for text in numbers):
        return False
    coded = [text for text in numbers if _CODE.fullmatch(text.strip())]
    if not coded:
        return False
    if names_a_code(name):
        return True
    one_width = len({len(text.strip()) for text in numbers}) == 1
    coded_rows = sum(numbers[text] for text in coded)
    is_habit = coded_rows * 4 >= sum(numbers.values()) or (one_width and len(coded) > 1)
    return is_habit and not _are_padded_amounts(numbers)


def _are_padded_amounts(numbers: Mapping[str, int]) -> bool:
    """Ages and hours are padded to two digits, and amounts pile up at zero, which codes do not."""
    distinct = len({text.strip().lstrip("0") for text in numbers})
    width = max(len(text.strip()) for text in numbers)
    if not FEW_NUMBERS < distinct == len(numbers) or width >= 16:
        return False
    commonest, second = sorted(numbers, key=lambda text: -numbers[text])[:2]
    return width == 2 or (not commonest.strip(" 0") and numbers[commonest] > 3 * numbers[second])


def fallback_mark(texts: Sequence[str], spec: ColumnSpec) -> Mark | None:
    """The decimal mark for a column whose own cells show none, or None if the user must say.

    >>> [fallback_mark(texts, ColumnSpec("v")) for texts in (["0", "1.250"], ["950", "1.200"])]
    ['.', None]
    """
    if spec.decimal:
        return spec.decimal
    if spec.separator == ";":
        return None
    pointed = [text for text in texts if "." in text]
    if not pointed:
        return "."
    # Tabs are used where the comma is the decimal mark, and prices seldom have three decimals.
    if spec.separator == "\t" or any(re.search(r"[^-+\d.%()\s]", text) for text in pointed):
        return None
    bare = [re.sub(r"\D", "", text).lstrip("0") for text in texts if "." not in text]
    longest = max(map(len, bare), default=0)
    # What writes 1.2 as 1.200 would write 5 as 5.000. And 950 is far from 1.234, but near 1,234.
    keeps_zeros = any(re.search(r"0\D*$", text) for text in pointed)
    may_group_thousands = longest == 3 or (keeps_zeros and longest > 0)
    return None if may_group_thousands else "."

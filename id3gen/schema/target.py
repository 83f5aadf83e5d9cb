"""The target's labels: which texts are missing, which are one label, and what type they have."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence

import pyarrow as pa

from id3gen.errors import Id3genError
from id3gen.model import Label
from id3gen.model.cells import PLAIN_NUMBER, fold, is_number, tidy
from id3gen.schema import left_out
from id3gen.schema.missing import presence
from id3gen.schema.spellings import group_spellings
from id3gen.sources import limits
from id3gen.sources.arrow import is_text
from id3gen.sources.sheet import Sheet


def labelled(texts: Collection[str], missing: Sequence[str]) -> list[str]:
    """The texts that are labels, and not missing."""
    return presence(texts, missing).as_categories()


def label_type(sheet: Sheet, name: str) -> type | None:
    """The type that the source gives the labels, where their texts might suggest another."""
    if not sheet.typed:
        return None
    kind = sheet.cells[name].type
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if is_text(kind):
        return str
    return float if pa.types.is_floating(kind) else None


def check_classes(name: str, counts: Mapping[str, int], categorical: bool) -> None:
    """Refuse a target that is not a set of classes."""
    distinct, rows = len(set(map(fold, counts))), sum(counts.values())
    if not rows:
        raise Id3genError(f"No row has a label in {name!r}. Name another column with --target.")
    scattered = distinct > limits.NUMERIC_CLASSES or distinct > max(20, rows / 2)
    if scattered and not categorical and all(map(is_number, counts)):
        raise Id3genError(
            f"The target {name!r} has {distinct:,} different numbers: a measurement, not classes. "
            "Name another column with --target, or group the numbers into bands. "
            f"If they are classes, give --categorical {name!r}."
        )
    limits.check("classes", distinct, f"The target {name!r} (--target picks another)")


def check_assumed(name: str, counts: Mapping[str, int]) -> None:
    """Refuse to take the last column for the target if nobody would want to predict it."""
    values = list(group_spellings(counts, lambda one, other: False))
    reason = left_out.as_target(name, values, sum(counts.values()))
    # Labels that differ only in case may yet be told apart.
    if reason is left_out.CONSTANT and len(set(map(tidy, counts))) > 1:
        return
    if reason:
        raise Id3genError(
            f"The last column, {name!r}, is unlikely to be the one to predict: {reason.text}. "
            "Name the column to predict with --target."
        )


def doubtful_label_notes(name: str, texts: Collection[str]) -> list[str]:
    """A note on each label, such as NA, that among numbers would be a missing value."""
    return [
        f"{text!r} in {name!r} is learnt as a label. If it means that the label is missing, "
        f"give --missing {f'{name}={text}'!r}."
        for text in sorted(presence(texts, ()).doubtful)
    ]


def group_labels(
    counts: Mapping[str, int], apart: Callable[[str, str], bool], kind: type | None
) -> dict[Label, list[str]]:
    """The sorted labels with their spellings. `kind` is their type, if the source has one."""
    groups = group_spellings(counts, apart)
    keys = [fold(shown) for shown in groups]
    labels: Sequence[Label] = list(groups)
    if kind is not str:
        if set(keys) <= {"true", "false"}:
            labels = [key == "true" for key in keys]
        elif kind is not float and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", k) for k in keys):
            labels = list(map(int, keys))
        elif all(PLAIN_NUMBER.fullmatch(k) and not re.match(r"\+|0\d|\d{16}", k) for k in keys):
            labels = list(map(float, keys))
    if len(set(labels)) < len(groups) or math.inf in labels:  # 1.1 and 1.10 must stay two
        labels = list(groups)
    return dict(sorted(zip(labels, groups.values(), strict=True)))

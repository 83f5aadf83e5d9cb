"""The learner's options, checked once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from id3gen.model import Id3genError, Label, unknown_name
from id3gen.model.options import as_flag

CHOICES = {
    "criterion": ("gain", "gain-ratio"),
    "splits": ("binary", "multiway"),
    "on_unknown": ("follow", "abstain"),
}
LOWEST = {"min_gain": 0, "max_depth": 0, "min_leaf": 1, "max_rules": 1}


@dataclass(frozen=True)
class Learning:
    """How to learn a tree. Each field is named as its flag is."""

    classic: bool = False
    criterion: str | None = None
    splits: str | None = None
    min_gain: float = 0
    max_depth: int | None = None
    min_leaf: int = 1
    max_rules: int | None = None
    class_weight: str | Sequence[str] | Mapping[Label, float] | None = None
    risk_bands: bool = False
    positive: Label | None = None
    cutoff: float | None = None
    on_unknown: str = "follow"
    on_missing: str | Sequence[str] | Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise unknown_name(f"{as_flag(name)} called", getattr(self, name), choices)
        for name, lowest in LOWEST.items():
            value, whole = getattr(self, name), name != "min_gain"
            fits = isinstance(value, Integral if whole else Real) and float(value) >= lowest
            if not fits and not (value is None and name.startswith("max")):
                kind = "whole number" if whole else "number"
                raise Id3genError(
                    f"{as_flag(name)} takes a {kind} of at least {lowest}, not {value!r}."
                )
        if self.max_rules == 1 and self.required:
            raise Id3genError("--on-missing adds the rule R0, so --max-rules must be at least 2.")
        if self.cutoff is not None and self.positive is None:
            raise Id3genError("--cutoff needs --positive LABEL, the label whose rate it cuts.")
        if self.cutoff is not None and self.class_weight:
            raise Id3genError("--cutoff and --class-weight both choose the labels. Give only one.")
        if self.cutoff is not None and not 0 < self.cutoff < 1:
            raise Id3genError(f"--cutoff is a rate between 0 and 1, not {self.cutoff}.")

    @property
    def multiway(self) -> bool:
        return self.splits == "multiway" if self.splits else self.classic

    @property
    def required(self) -> list[str]:
        """The columns on which no decision may be made blind."""
        actions = self.pairs("on_missing", "COLUMN=abstain")
        if wrong := [action for action in actions.values() if action != "abstain"]:
            raise Id3genError(f"--on-missing takes COLUMN=abstain, not COLUMN={wrong[0]}.")
        return [str(name) for name in actions]

    def changed(self) -> dict[str, Any]:
        """The options that are not at their default."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def pairs(self, name: str, form: str) -> dict[Any, Any]:
        """An option given as a mapping, or as one or more KEY=VALUE texts."""
        given = getattr(self, name) or {}
        if isinstance(given, Mapping):
            return dict(given)
        texts = [given] if isinstance(given, str) else given
        texts = [pair for text in texts for pair in _several(text)]
        for text in texts:
            if "=" not in text:
                raise Id3genError(f"{as_flag(name)} takes {form}, not {text!r}.")
        return dict(text.rsplit("=", 1) for text in texts)


def _several(text: str) -> list[str]:
    """Commas part a list only if each part is a pair, so that a name may hold one."""
    parts = text.split(",")
    return parts if all("=" in part for part in parts) else [text]

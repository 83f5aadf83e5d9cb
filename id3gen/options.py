"""Every option, declared once: its type, its default and its help.

A field is a keyword of the library, a parameter of the estimator and a flag of the command.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Label
from id3gen.model.cells import Mark


class Flag(NamedTuple):
    """How an option appears in `--help`. One without a panel is on the first screen."""

    help: str
    metavar: str | None = None
    panel: str | None = None
    short: str | None = None


SIZE = "Shaping the tree"
LABELS = "Labels and risk"
READING = "Reading the table"
OUTPUT = "Output"
SQL = "SQL output"
PANELS = (None, SIZE, LABELS, READING, OUTPUT, SQL)  # in the order shown

CHOICES = {
    "criterion": ("gain", "gain-ratio"),
    "splits": ("binary", "multiway"),
    "on_unknown": ("follow", "abstain"),
}
LOWEST = {"min_gain": 0, "max_depth": 0, "min_leaf": 1, "max_rules": 1}

Names = Sequence[str]
Pairs = str | Sequence[str] | Mapping[Any, Any] | None


@dataclass(kw_only=True, eq=False, repr=False)  # the estimator keeps scikit-learn's own
class Options:
    """What every group of options can do."""

    @classmethod
    def fields(cls) -> tuple[Field[Any], ...]:
        return fields(cls)

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """The options that a caller's keywords give. A misspelt one gets a suggestion."""
        if unknown := keywords.keys() - cls.names():
            raise unknown_name("option", min(unknown), cls.names())
        return cls(**keywords)

    def changed(self, group: "type[Options] | None" = None) -> dict[str, Any]:
        """The options that are not at their default: all of them, or those of one group."""
        values = ((each, getattr(self, each.name)) for each in fields(group or self))
        return {each.name: value for each, value in values if value != each.default}


@dataclass(kw_only=True)
class SourceOptions(Options):
    """Where a table's rows are, and how its cells are written."""

    missing: Annotated[
        Names,
        Flag("Another way to write a missing value; COLUMN=TEXT for one column.", "TEXT", READING),
    ] = ()
    decimal: Annotated[Mark | None, Flag("The decimal mark: . or ,", "MARK", READING)] = None
    encoding: Annotated[str | None, Flag("Default: detected.", "NAME", READING)] = None
    sheet: Annotated[str | None, Flag("The workbook's sheet.", "NAME", READING)] = None
    no_header: Annotated[bool, Flag("The first row is data.", panel=READING)] = False
    table: Annotated[str | None, Flag("The database's table.", "NAME", READING)] = None
    query: Annotated[str | None, Flag("A SELECT that gives the rows.", "SQL", READING)] = None


@dataclass(kw_only=True, eq=False, repr=False)
class KindOptions(Options):
    """The columns whose kind the user states."""

    categorical: Annotated[Names, Flag("Read these as categories.", "A,B", READING)] = ()
    numeric: Annotated[Names, Flag("Read these as numbers.", "A,B", READING)] = ()


@dataclass(kw_only=True)
class ReadOptions(SourceOptions, KindOptions):
    """How to read a table, and the role of each column."""

    target: Annotated[
        str | None, Flag("The column to predict. Default: the last.", "COLUMN", short="-t")
    ] = field(default=None, kw_only=False)
    weight: Annotated[str | None, Flag("How much each row matters.", "COLUMN", READING)] = None
    count: Annotated[
        str | None, Flag("How many identical rows a line stands for.", "COLUMN", READING)
    ] = None
    columns: Annotated[Names, Flag("Use only these columns.", "A,B", READING)] = ()
    ignore: Annotated[Names, Flag("Leave these columns out.", "A,B", READING)] = ()

    def __post_init__(self) -> None:
        for name in ("columns", "ignore", "categorical", "numeric", "missing"):
            setattr(self, name, _as_texts(getattr(self, name)))
        if self.decimal not in (None, ".", ","):
            raise Id3genError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        if self.weight is not None and self.count is not None:
            raise Id3genError("--weight and --count both say what a line is worth. Give only one.")

    @property
    def weight_column(self) -> str | None:
        """The column of weights or of counts, whichever was given."""
        return self.count if self.weight is None else self.weight


@dataclass(kw_only=True, eq=False, repr=False)
class TreeOptions(Options):
    """The shape of the tree, and the choice of its labels."""

    classic: Annotated[bool, Flag("Textbook ID3, unpruned.")] = False
    criterion: Annotated[str | None, Flag("gain or gain-ratio.", "NAME", SIZE)] = None
    splits: Annotated[str | None, Flag("binary or multiway.", "KIND", SIZE)] = None
    min_gain: Annotated[float, Flag("The least gain of a split.", "BITS", SIZE)] = 0
    max_depth: Annotated[int | None, Flag("The most tests on a path.", "N", SIZE)] = None
    min_leaf: Annotated[int, Flag("The fewest rows in a rule.", "N", SIZE)] = 1
    max_rules: Annotated[int | None, Flag("The best tree of at most N rules.", "N")] = None
    class_weight: Annotated[Pairs, Flag("balanced, or LABEL=W.", "HOW", LABELS)] = None
    risk_bands: Annotated[
        bool, Flag("Keep rules with one label whose rates differ.", panel=LABELS)
    ] = False
    positive: Annotated[Label | None, Flag("The label whose rate matters.", "LABEL", LABELS)] = None
    cutoff: Annotated[float | None, Flag("Give it from this rate up.", "P", LABELS)] = None
    monotone: Annotated[
        Pairs, Flag("COLUMN=up or down: the only way that the rate may move.", "HOW", LABELS)
    ] = None
    order: Annotated[Pairs, Flag("'grade=A,B,C': cut along this order.", "ORDER", SIZE)] = None


@dataclass(kw_only=True)
class LearnOptions(TreeOptions):
    """How to learn a tree, and when it abstains."""

    on_unknown: Annotated[
        str, Flag("abstain: no answer on a value new to the rules.", "HOW", LABELS)
    ] = "follow"
    on_missing: Annotated[Pairs, Flag("COLUMN=abstain: no answer without it.", "HOW", LABELS)] = (
        None
    )

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise unknown_name(f"{as_flag(name)} called", getattr(self, name), choices)
        for name, lowest in LOWEST.items():
            _check_lowest(name, getattr(self, name), lowest)
        if self.max_rules == 1 and self.required:
            raise Id3genError("--on-missing adds the rule R0, so --max-rules must be at least 2.")
        # Given rules may bring their own positive label.
        if self.cutoff is not None and self.positive is None and not getattr(self, "rules", None):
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
        """The columns without which the model gives no answer."""
        actions = parse_pairs(self.on_missing, "--on-missing takes COLUMN=abstain")
        for action in actions.values():
            if action != "abstain":
                raise Id3genError(f"--on-missing takes COLUMN=abstain, not COLUMN={action}.")
        return [str(name) for name in actions]


@dataclass(kw_only=True)
class OpenOptions(ReadOptions):
    """How to open a table for counting."""

    in_database: Annotated[
        bool, Flag("Count the rows where they are, unloaded.", panel=READING)
    ] = False


@dataclass(kw_only=True)
class InspectOptions(OpenOptions):
    """All that `inspect` takes."""

    steps: Annotated[bool, Flag("Work through every node of the --classic tree.")] = False


@dataclass(kw_only=True)
class TrainOptions(OpenOptions, LearnOptions):
    """All that `train` takes."""

    rules: Annotated[
        Any,
        Flag(
            "Start from a .rules file or a saved model, and count its rules on the table.", "FILE"
        ),
    ] = None
    revise: Annotated[
        bool, Flag("Change those of --rules that the table contradicts.", panel=SIZE)
    ] = False
    cv: Annotated[int | None, Flag("Cross-validate in K folds.", "K", SIZE)] = None
    estimate: bool = False  # the command estimates unless it is given --no-estimate

    def __post_init__(self) -> None:
        ReadOptions.__post_init__(self)
        LearnOptions.__post_init__(self)
        if self.revise and self.rules is None:
            raise Id3genError("--revise needs the rules to revise: add --rules FILE.")


@dataclass(kw_only=True)
class EmitOptions(Options):
    """How to write a model out. `emit/formats.py` says which of these each format takes."""

    dialect: Annotated[
        str | None,
        Flag(
            "sqlite (default), duckdb, postgres, mysql, spark, sqlserver, bigquery or snowflake.",
            "ENGINE",
        ),
    ] = None
    template: Annotated[str | Path | None, Flag("Your own Jinja template.", "FILE", OUTPUT)] = None
    sort: Annotated[
        str | None, Flag("Whole rules, by rows, confidence, label or rate.", "KEY", OUTPUT)
    ] = None
    flat: Annotated[bool, Flag("Whole rules, in one chain however long.", panel=OUTPUT)] = False
    shape: Annotated[str, Flag("expression (default), select, view or dbt.", "SHAPE", SQL)] = (
        "expression"
    )
    returns: Annotated[
        str, Flag("label (default), rule, confidence or probability.", "VALUE", SQL)
    ] = "label"
    table: Annotated[
        str | None, Flag("The table to read, and that SQL selects from.", "NAME", READING)
    ] = None
    name: Annotated[str | None, Flag("Of the view or macro.", "NAME", SQL)] = None
    rename: Annotated[Pairs, Flag("'CSV name=column'.", "PAIR", SQL)] = None
    quote_names: Annotated[bool, Flag("Quote every name.", panel=SQL)] = False
    typed: Annotated[bool, Flag("No guards for all-text tables.", panel=SQL)] = False


def as_flag(keyword: str) -> str:
    return "--as" if keyword == "shape" else "--" + keyword.replace("_", "-")


def parse_pairs(given: Pairs, usage: str, names: Collection[str] | None = None) -> dict[Any, Any]:
    """A mapping, or one or more NAME=VALUE texts, as a dict. `usage` starts the error message.

    Without `names`, values are single words, so a name may hold "=" and commas may part a list:

    >>> parse_pairs("a=b=2,c=3", "Give LABEL=WEIGHT")
    {'a=b': '2', 'c': '3'}

    With `names`, a value is any text, and a name may hold "=" only if it is among them:

    >>> parse_pairs(["a=b=2", "c=d=3,e=4"], "Give COLUMN=VALUE", names=["a=b"])
    {'a=b': '2', 'c': 'd=3,e=4'}
    """
    if isinstance(given, Mapping):
        return dict(given)
    texts = _as_texts(given)
    if names is None:
        texts = tuple(pair for text in texts for pair in _listed_pairs(text))
    pairs: dict[str, str] = {}
    for text in texts:
        if "=" not in text:
            raise Id3genError(f"{usage}, not {text!r}.")
        if names is None:
            name = text.rpartition("=")[0]
        else:
            known = [name for name in names if text.startswith(f"{name}=")]
            name = max(known, key=len, default=text.partition("=")[0])
        value = text[len(name) + 1 :]
        if pairs.setdefault(name, value) != value:
            raise Id3genError(f"{name!r} is given twice.")
    return pairs


def _listed_pairs(text: str) -> list[str]:
    """Commas part a list only if each part is a pair, so that a name may hold one."""
    parts = text.split(",")
    return parts if all("=" in part for part in parts) else [text]


def _as_texts(given: Any) -> tuple[str, ...]:
    """An option that repeats, which a caller may also give as one value or as None."""
    if given is None:
        return ()
    if isinstance(given, str | int | float):
        return (str(given),)
    return tuple(map(str, given))


def _check_lowest(name: str, value: Any, lowest: int) -> None:
    if value is None and name.startswith("max"):
        return
    kind, words = (Real, "number") if name == "min_gain" else (Integral, "whole number")
    if not (isinstance(value, kind) and float(value) >= lowest):
        raise Id3genError(f"{as_flag(name)} takes a {words} of at least {lowest}, not {value!r}.")

"""The role that the options give each column: target, weight, feature or none."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from id3gen.errors import Id3genError
from id3gen.options import ReadOptions, TreeOptions
from id3gen.schema.missing import spellings_by_column
from id3gen.schema.orders import declared_orders, given_orders
from id3gen.schema.profile import ColumnSpec
from id3gen.sources.column_names import find, find_all
from id3gen.sources.sheet import Sheet


@dataclass(frozen=True)
class Roles:
    target: ColumnSpec
    target_assumed: bool
    weight: ColumnSpec | None
    counted: bool  # whether the weight says how many identical rows a line stands for
    features: tuple[ColumnSpec, ...]  # the columns that may be learnt from


def assign_roles(sheet: Sheet, options: ReadOptions, blank_share: Callable[[str], float]) -> Roles:
    """Resolve the options against a table's names."""
    names = sheet.cells.column_names
    only, ignore = find_all(options.columns, names), find_all(options.ignore, names)
    categorical, numeric = find_all(options.categorical, names), find_all(options.numeric, names)
    if both := categorical & numeric:
        raise Id3genError(f"{min(both)!r} is given to both --categorical and --numeric. Pick one.")
    given = given_orders(options.order, names) if isinstance(options, TreeOptions) else {}
    if both := numeric & given.keys():
        raise Id3genError(f"{min(both)!r} is given to both --order and --numeric. Pick one.")
    categorical |= given.keys()
    orders = declared_orders(sheet) | given
    weight = None if options.weight_column is None else find(options.weight_column, names)
    spare = [name for name in names if name != weight and name not in ignore]
    if options.target is None:
        target = _last_real_column(spare, blank_share)
    else:
        target = find(options.target, names)
    if target is None or target == weight:
        raise Id3genError("No column is left to predict. Name one with --target.")
    if len(names) == 1:
        raise Id3genError(
            f"The table has only one column, {target[:60]!r}, so there is nothing to learn from. "
            "Separate columns with commas, semicolons or tabs."
        )
    if target in given:
        raise Id3genError(
            f"--order is for the columns that rules test, and {target!r} is the target."
        )
    categories = (sheet.categories | categorical) - numeric
    missing = spellings_by_column(names, sheet)

    def spec_of(name: str) -> ColumnSpec:
        return ColumnSpec(
            name,
            kind="number" if name == weight else _stated_kind(name, numeric, categories),
            requested=name == weight or name in only or name in categorical or name in numeric,
            told_categorical=name in categorical,
            order=orders.get(name, ()),
            is_first=name == names[0],
            is_weight=name == weight,
            missing=missing[name],
            decimal=sheet.decimal,
            separator=sheet.separator,
        )

    features = [name for name in spare if name != target and (name in only or not only)]
    return Roles(
        target=spec_of(target),
        target_assumed=options.target is None,
        weight=None if weight is None else spec_of(weight),
        counted=options.count is not None,
        features=tuple(map(spec_of, features)),
    )


def _last_real_column(names: Sequence[str], blank_share: Callable[[str], float]) -> str | None:
    """A separator at the end of each line, or a remark in the margin, makes no real column."""
    for name in reversed(names):
        if not (name.startswith("Unnamed: ") and blank_share(name) > 0.5):
            return name
    return None


def _stated_kind(
    name: str, numbers: Collection[str], categories: Collection[str]
) -> Literal["category", "number"] | None:
    if name in numbers:
        return "number"
    return "category" if name in categories else None

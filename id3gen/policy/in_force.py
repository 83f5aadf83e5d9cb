"""Which options apply to given rules: the user's, and then those that made a saved model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from id3gen.emit.documents.summary import TILTS
from id3gen.errors import Id3genError
from id3gen.learn.bands import with_bands
from id3gen.model import RuleList
from id3gen.options import LearnOptions, TrainOptions, as_flag
from id3gen.policy.labelled import LabelledRows
from id3gen.sources.column_names import match

WORTH = ("weight", "count")
COLUMN_LISTS = ("columns", "ignore", "categorical", "numeric")


def check_options(options: TrainOptions, data: Any, *, learns: bool) -> None:
    if options.in_database or hasattr(type(data), "sparkSession"):
        raise Id3genError(
            "--rules needs the rows in memory, and cannot count them in place. Leave out "
            "--in-database; for a large table, give a sample, or a GROUP BY with --count."
        )
    if options.cv is not None and (options.revise or not learns):
        raise Id3genError(
            "--cv cannot hold rows out from rules that are given, which may have been made from "
            "these very rows. To measure them on unseen rows, run audit on another table."
        )
    if learns or options.revise:
        return
    idle = options.changed(LearnOptions).keys() - {"positive", "monotone", "order"}
    if idle := idle | {name for name in ("columns", "ignore") if getattr(options, name)}:
        raise Id3genError(
            f"{as_flag(min(idle))} applies to learning, and these rules are only counted. "
            "Add --revise, or leave some rows to the learner with `then learn`."
        )


def with_recorded(
    options: TrainOptions, recorded: Mapping[str, Any], names: Sequence[str]
) -> TrainOptions:
    """A saved model's options go on applying, as far as this table has the columns they name."""
    asked = options.changed()
    earlier = {name: value for name, value in recorded.items() if name not in ("rules", "revise")}
    for group in (TILTS, WORTH):  # giving one of a group sets aside what was recorded of it
        if asked.keys() & group:
            earlier = {name: value for name, value in earlier.items() if name not in group}
    if "positive" in asked and str(asked["positive"]) != str(earlier.get("positive")):
        earlier.pop("cutoff", None)  # both speak of the former label's rate
        earlier.pop("monotone", None)
    for name in earlier.keys() & WORTH:
        if match(earlier[name], names) is None:
            del earlier[name]
    for name in earlier.keys() & COLUMN_LISTS:
        lists = ([text] if match(text, names) else text.split(",") for text in earlier[name])
        earlier[name] = [x for texts in lists for x in texts if x.isdecimal() or match(x, names)]
    return replace(options, **(earlier | asked))


def with_positive(options: TrainOptions, model: RuleList, rows: LabelledRows) -> TrainOptions:
    """Name the label whose rate matters, if one does, so that every part of the table agrees."""
    if options.positive is not None:
        return options
    if model.training.positive is not None:
        return replace(options, positive=model.target.labels[model.training.positive])
    if options.cutoff is not None:
        raise Id3genError("--cutoff needs --positive LABEL, since the rules have no such label.")
    if options.monotone and len(model.target.labels) > 2:
        raise Id3genError("--monotone needs --positive LABEL, the label whose rate it holds.")
    if options.risk_bands or options.monotone:
        return replace(options, positive=with_bands(options, rows.source).positive)
    return options

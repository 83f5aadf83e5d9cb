"""The saved models of LightGBM and XGBoost, which would otherwise pass for tables."""

import re

from id3gen.errors import Id3genError

STARTS = {
    "LightGBM": (
        rb"tree\s+version=v\d+\s+num_class=",
        rb'\{\s*"name":\s*"tree",\s*"version":\s*"v\d+",\s*"num_class"',
    ),
    "XGBoost": (
        rb'\{\s*"learner":\s*\{\s*"attributes"',
        rb"\{L\0{7}\x07learner\{",  # Universal Binary JSON
        rb"(booster\[0\]:\s+)?0:(\[.+\] yes=\d+,no=\d+|leaf=)",
        # A list of trees, or of the JSON text of each.
        rb'[\[\s"]*\{\s*\\?"nodeid\\?":\s*0,\s*\\?"(depth\\?":\s*0,\s*\\?"split|leaf)\\?"',
    ),
}


def check_not_booster(start: bytes) -> None:
    """Refuse a file whose first bytes are those of such a model."""
    for library, patterns in STARTS.items():
        if any(re.match(pattern, start) for pattern in patterns):
            raise booster_error(library)


def booster_error(library: str) -> Id3genError:
    return Id3genError(
        f"That is a model from {library}, where a table is needed. A sum of trees is not one "
        "list of rules, so it cannot be imported. Give the table that it was trained on."
    )

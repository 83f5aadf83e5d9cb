"""Options, which are keywords in the library and flags on the command line."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from id3gen.model.errors import unknown_name


def as_flag(keyword: str) -> str:
    return "--as" if keyword == "shape" else "--" + keyword.replace("_", "-")


def sort_options(options: Mapping[str, Any], *kinds: type) -> list[dict[str, Any]]:
    """Keywords, dealt out to the dataclasses that have them as fields."""
    names = [[each.name for each in fields(kind)] for kind in kinds]
    known = [name for some in names for name in some]
    for name in sorted(options.keys() - known):
        raise unknown_name("option", name, known)
    return [{name: options[name] for name in some if name in options} for some in names]

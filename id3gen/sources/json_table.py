"""Tables in JSON and JSON Lines."""

import json
import re
from typing import Any

from id3gen.errors import Id3genError
from id3gen.model import saved
from id3gen.sources.objects import from_grid, from_object
from id3gen.sources.sheet import Sheet


def read_json(text: str, no_header: bool) -> Sheet:
    """An array of records or of rows, an object that holds one, or a record on each line."""
    values = _values(text)
    if values in ([], [[]]):
        raise Id3genError("The file is empty. It needs at least one row.")
    data: Any = values[0] if len(values) == 1 else values
    if isinstance(data, dict):
        if saved.MARK in data:
            raise Id3genError(
                "That is a saved model, where a table is needed. "
                "To use the model, give its file's name to compile, or to id3gen.load."
            )
        if isinstance(data.get("data"), list) and _is_grid([data.get("columns"), *data["data"]]):
            data = [data["columns"], *data["data"]]  # pandas' orient="split"
        else:
            tables = [value for value in data.values() if _is_list_of(dict, value)]
            if len(tables) == 1:
                data = tables[0]
    if _is_grid(data):
        return from_grid(data, no_header)
    if not (isinstance(data, dict) or _is_list_of(dict, data)):
        raise Id3genError("The JSON holds no table. Give an array with one object for each row.")
    return from_object(data)


def _values(text: str) -> list[Any]:
    """The JSON values that follow one another in a text."""
    decoder, visible = json.JSONDecoder(), re.compile(r"\S")
    values, end = [], 0
    try:
        while start := visible.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise Id3genError(f"The file is not valid JSON: {error}.") from error
    return values


def _is_list_of(kind: type, items: Any) -> bool:
    return isinstance(items, list) and set(map(type, items)) == {kind}


def _is_grid(rows: Any) -> bool:
    return _is_list_of(list, rows) and len(set(map(len, rows))) == 1

"""The comment in which a SQL file records how it was written, and the reading of it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from id3gen.errors import Id3genError

MARK = "-- id3gen: "
SETTING = re.compile(r' *(\w+)=(?:([\w.]+)|(?=["\[]))')


@dataclass(frozen=True)
class Header:
    fingerprint: str
    dialect: str
    shape: str
    returns: str | None = None  # of an expression or a macro
    columns: tuple[str, ...] = ()  # that a query adds: label, rule, confidence, maybe probability
    positive: int | None = None  # the label whose probability is given, by position
    table: str | None = None
    name: str | None = None
    typed: bool = False
    quote_names: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)

    def lines(self) -> list[str]:
        """The settings that are not at their default, each rename on a line of its own."""
        settings = [
            f"{setting.name}={_text(getattr(self, setting.name))}"
            for setting in fields(self)
            if setting.name != "rename" and getattr(self, setting.name) != setting.default
        ]
        renames = [f"{MARK}rename={_text(pair)}" for pair in self.rename.items()]
        return [MARK + " ".join(settings), *renames]


def _text(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[\w.]+", value, re.ASCII):
        return value
    # Escaped so that no client or template engine finds a marker in the comment.
    return re.sub(r"[{$&<;]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value))


def _check_types(header: Header) -> None:
    texts = [header.fingerprint, header.dialect, header.shape, *header.columns]
    texts += [text for text in (header.returns, header.table, header.name) if text is not None]
    texts += [*header.rename, *header.rename.values()]
    numbers = (header.positive or 0, header.typed, header.quote_names)
    if not all(isinstance(x, str) for x in texts) or not all(isinstance(x, int) for x in numbers):
        raise TypeError(header)


def _settings(line: str) -> Iterator[tuple[str, Any]]:
    """Each NAME=VALUE of a line. A value is a bare word or JSON."""
    while line:
        found = SETTING.match(line)
        if not found:
            raise ValueError(line)
        key, value, line = found[1], found[2], line[found.end() :]
        if value is None:
            value, end = json.JSONDecoder().raw_decode(line)
            line = line[end:]
        elif key in ("positive", "typed", "quote_names"):
            value = json.loads(value)
        yield key, value


def read_header(text: str) -> Header:
    """The settings with which id3gen wrote some SQL."""
    settings: dict[str, Any] = {}
    renames: list[Any] = []
    try:
        for line in re.findall(rf"^{MARK}(.*?)\s*$", text, re.MULTILINE):
            for key, value in _settings(line):
                if key == "rename":
                    renames.append(value)
                else:
                    settings[key] = tuple(value) if key == "columns" else value
        header = Header(**settings, rename=dict(renames))
        _check_types(header)
        return header
    except (ValueError, TypeError) as error:
        raise Id3genError(
            f"The SQL lacks a whole '{MARK.strip()}' comment, which says how to run it. "
            "Restore the comment, or compile the file again."
        ) from error

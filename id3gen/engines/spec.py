"""The form in which each engine's file states what the engine is."""

from dataclasses import dataclass

from id3gen.engines.adapter import Adapter
from id3gen.engines.syntax import Dialect


@dataclass(frozen=True)
class Grammar:
    """The SQL that counting needs beyond a dialect. Each engine states only its differences."""

    series: str = "(VALUES {rows}) AS js (j)"
    fence: str = ""  # stops the engine from working a row's values out again for each column
    floor: str = "FLOOR({})"  # of a number from 0 up
    long: str = "CAST({} AS BIGINT)"
    without_nan: str = "{}"
    matches: str = "{c} REGEXP {pattern}"
    element: str | None = None  # of a constant array, counted from 0
    pairs: str | None = None  # a table of each text as `cell` and its `number`
    depth: int = 24  # of nested CASE


@dataclass(frozen=True)
class EngineSpec:
    dialect: Dialect
    aliases: tuple[str, ...] = ()  # other names, for --dialect and as the scheme of a URL
    grammar: Grammar | None = None  # if rows can be counted there
    adapter: type[Adapter] | None = None  # if id3gen can connect to it

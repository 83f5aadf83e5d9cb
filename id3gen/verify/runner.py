"""What verify asks of a language: to run one file on rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from id3gen.model import RuleList
from id3gen.sources.sheet import Sheet
from id3gen.verify.probes import Row

NOT_A_NUMBER = "12 kg"


@dataclass(frozen=True)
class Job:
    """A file to check against a model, and where."""

    model: RuleList
    name: str
    source: bytes
    db: str | None = None
    table: str | None = None

    @property
    def text(self) -> str:
        return self.source.decode("utf-8-sig", "replace")


class Answer(NamedTuple):
    """What a file made of one row."""

    values: tuple[tuple[str, Any], ...] = ()  # each with the name of its output
    arms: tuple[tuple[str, int], ...] = ()  # the SQL arms taken: their rule comments and lines
    error: str | None = None


class Runner(Protocol):
    """One file, ready to run. The defaults suit a language that takes a row of objects."""

    job: Job
    engine: str
    version: str
    notes: list[str]  # for the report; verify adds its own
    batch_cells: int  # the most to give `run` at once

    positive: int | None = None  # the label whose probability the file gives
    typed: bool = False  # whether it is only for clean tables, whose number columns hold no text
    lowers_unicode: bool = False  # whether it refuses U+0130 and U+212A, which it would misread
    takes_objects: bool = True  # whether a column of text can also hold NaN
    takes_nul: bool = True  # whether text can hold U+0000
    not_numbers: Sequence[str] = (NOT_A_NUMBER,)  # text that a number column must refuse

    def compiled(self, flat: bool) -> str:
        """What the compiler writes for the model, with the options of this file."""

    def literals(self, text: str) -> list[str | float]:
        """The strings and numbers in some code of this language."""

    def run(self, rows: Sequence[Row]) -> list[Answer]:
        """One answer for each row. Raises Id3genError if the file cannot run at all."""

    def run_on_table(self, table: str) -> Iterator[tuple[Sheet, list[Answer]]]:
        """A database table's rows in batches, beside the answers that the file gives them there.

        A language that cannot run in a database refuses such a job when it is opened.
        """
        return iter(())

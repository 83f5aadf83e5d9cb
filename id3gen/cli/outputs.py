"""Refusing, before any work is done, outputs that cannot or must not be written."""

from collections.abc import Iterable
from pathlib import Path

from id3gen.emit import writing
from id3gen.sources.files import input_paths


def check_outputs(outputs: Iterable[Path], data: str, *other_inputs: str | Path | None) -> None:
    writing.check_outputs(outputs, [*input_paths(data), *filter(None, other_inputs)])

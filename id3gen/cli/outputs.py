"""Refusing, before any work is done, outputs that cannot or must not be written."""

import os
from collections.abc import Iterable
from pathlib import Path

from id3gen.errors import Id3genError
from id3gen.sources.files import input_paths


def check_outputs(outputs: Iterable[Path], data: str, *other_inputs: str | Path | None) -> None:
    inputs = [path for path in (*input_paths(data), *other_inputs) if path and os.path.isfile(path)]
    for output in outputs:
        if output.is_dir():
            raise Id3genError(f"{output} is a folder. Give -o a file name.")
        if not output.parent.is_dir():
            raise Id3genError(f"Cannot write {output}: there is no folder {output.parent}.")
        if output.exists() and any(output.samefile(path) for path in inputs):
            raise Id3genError(f"{output} is an input of this run. Choose another name for -o.")

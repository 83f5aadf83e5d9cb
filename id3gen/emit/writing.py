"""Writing outputs so that a failed run leaves every earlier file whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from id3gen.errors import Id3genError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Refuse, before any work is done, outputs that cannot or must not be written."""
    sources = [source for source in inputs if os.path.isfile(source)]
    for output in outputs:
        if output.is_dir():
            raise Id3genError(f"{output} is a folder. Give -o a file name.")
        if not output.parent.is_dir():
            raise Id3genError(f"Cannot write {output}: there is no folder {output.parent}.")
        if output.exists() and any(output.samefile(source) for source in sources):
            raise Id3genError(f"{output} is an input of this run. Choose another name for -o.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    try:
        with _drafted(path) as stream:
            yield stream
    except OSError as error:
        raise Id3genError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _drafted(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        with path.open("wb") as stream:
            yield stream
        return
    final = path.resolve()
    draft = final.with_name(f".id3gen-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as stream:
            if final.exists():
                shutil.copymode(final, draft)
            yield stream
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def write_all(texts: Mapping[Path, str]) -> None:
    """Write UTF-8 files, replacing none until all are written."""
    with ExitStack() as stack:
        for path, text in texts.items():
            stream = stack.enter_context(replacing(path))
            stream.write(text.encode())
            stream.flush()

"""From a path or standard input to bytes that can be read twice, and from those to text."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from id3gen.model import Id3genError
from id3gen.read import limits

BLOCK = 1 << 16
# Among all that chardet knows, a few accents in a small table are mistaken for rarer code pages.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "gb18030", "cp1251", "cp932", "cp949"),
)


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """A seekable, unpacked file. Pipes and gzip go through a temporary one, not through memory."""
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            if path == "-" or not stream.seekable():
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                stream = copy
            if peek(stream, 2) == b"\x1f\x8b":
                stream = _unpack(stream, stack.enter_context(tempfile.TemporaryFile()))
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise Id3genError(f"Cannot read {path}: {reason}.") from error
        yield stream


def _unpack(packed: IO[bytes], plain: IO[bytes]) -> IO[bytes]:
    with gzip.open(packed) as source:
        while block := source.read(BLOCK * 16):
            plain.write(block)
            limits.check_unpacked(plain.tell(), size_of(packed))
    plain.seek(0)
    return plain


def size_of(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def peek(stream: IO[bytes], size: int) -> bytes:
    stream.seek(0)
    head = stream.read(size)
    stream.seek(0)
    return head


def detect_encoding(stream: IO[bytes]) -> str:
    # chardet sees only what it is given, and the first accent may come after a million rows.
    blocks = iter(lambda: stream.read(BLOCK) + stream.readline(BLOCK), b"")
    telling = next((block for block in blocks if not block.isascii() or b"\0" in block), None)
    stream.seek(0)
    if telling is None:
        return "utf-8"
    import chardet

    encoding = chardet.detect(telling, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        line = telling.count(b"\n", 0, max(telling.find(b"\0"), 0)) + 1
        raise Id3genError(
            f"The file holds binary data, not a table (line {line}). For text, give --encoding."
        )
    return encoding


@contextmanager
def decoded(stream: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    try:
        codec = codecs.lookup(encoding).name
        text = io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec, newline="")
    except LookupError:
        raise Id3genError(f"There is no encoding {encoding!r}. Try utf-8, gbk or cp1252.") from None
    try:
        yield text
    except UnicodeError as error:
        text.seek(0)
        text.reconfigure(errors="replace")
        line = next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
        raise Id3genError(
            f"Line {line} is not {encoding} text. Name the file's encoding with --encoding."
        ) from error


@contextmanager
def progress(stream: IO[bytes]) -> Iterator[Callable[[], None]]:
    """A function that shows how far the file has been read: on a terminal, after a second."""
    start, shown = time.monotonic(), False

    def show() -> None:
        nonlocal shown
        if sys.stderr.isatty() and time.monotonic() - start > 1:
            shown = True
            print(f"\rReading: {stream.tell() / size_of(stream):.0%}", end="", file=sys.stderr)

    try:
        yield show
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr)

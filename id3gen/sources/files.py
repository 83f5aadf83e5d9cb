"""From a path or standard input to bytes that can be read twice, and from those to text."""

import codecs
import glob
import gzip
import io
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from id3gen.engines.urls import path_in
from id3gen.errors import Id3genError
from id3gen.sources import limits

BLOCK = 1 << 16
ZIP = b"PK\x03\x04"


def matching(path: str) -> list[str]:
    """The files that a pattern such as `parts/*.csv` stands for, or else the path itself."""
    if os.path.exists(path):
        return [path]
    return sorted(glob.glob(path, recursive=True)) or [path]


def input_paths(data: str) -> list[str]:
    """The files that data may come from: a pattern's, a URL's, or redirected standard input."""
    return ["/dev/stdin"] if data == "-" else [*matching(data), path_in(data)]


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """A seekable, unpacked file. Pipes and archives go through a temporary one, not memory."""
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            if path == "-" or not stream.seekable():
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                stream = copy
            if source := _packed(stream):
                packed, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                with source:
                    while stream.write(source.read(BLOCK * 16)):
                        limits.check_unpacked(stream.tell(), packed.tell())
                stream.seek(0)
        except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
            reason = getattr(error, "strerror", None) or error
            raise Id3genError(f"Cannot read {path}: {reason}.") from error
        yield stream


def _packed(stream: IO[bytes]) -> IO[bytes] | gzip.GzipFile | None:
    """What a gzip file holds, or a zip archive of one file. A workbook has several."""
    magic = peek(stream, 4)
    if magic == ZIP and zipfile.is_zipfile(stream):
        archive = zipfile.ZipFile(stream)
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        return archive.open(names[0]) if len(names) == 1 else None
    return gzip.open(stream) if magic.startswith(b"\x1f\x8b") else None


def size_of(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def peek(stream: IO[bytes], size: int) -> bytes:
    stream.seek(0)
    head = stream.read(size)
    stream.seek(0)
    return head


@contextmanager
def in_utf8(stream: IO[bytes], encoding: str) -> Iterator[IO[bytes]]:
    """A text file as seekable UTF-8, past its byte-order mark. A bad byte gets its line."""
    try:
        text = io.TextIOWrapper(stream, encoding, newline="")
    except LookupError:
        raise Id3genError(f"There is no encoding {encoding!r}. Try utf-8, gbk or cp1252.") from None
    try:
        with ExitStack() as stack:
            if not is_utf8(encoding):
                stream = stack.enter_context(tempfile.TemporaryFile())
                stream.writelines(map(str.encode, iter(lambda: text.read(BLOCK), "")))
            if peek(stream, 3) == codecs.BOM_UTF8:
                stream.seek(3)
            yield stream
    except UnicodeError as error:
        text.seek(0)
        text.reconfigure(errors="replace")
        line = 1
        with suppress(UnicodeError):  # UTF-16 does not even start without its byte-order mark
            line = next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
        raise Id3genError(
            f"Line {line} is not {encoding} text. Name the file's encoding with --encoding."
        ) from error


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines from here on. The stream stays at the end of the last one taken."""
    return map(bytes.decode, iter(lambda: _line(stream), b""))


def block(stream: IO[bytes], size: int) -> bytes:
    """The next bytes, and the rest of the line that they end in."""
    start = stream.tell()
    stream.seek(start + size)
    size += len(_line(stream))
    stream.seek(start)
    return stream.read(size)


def _line(stream: IO[bytes]) -> bytes:
    start = stream.tell()
    # readline runs past a bare carriage return, which also ends a line, so it starts small.
    for size in (1 << 10, 1 << 17, limits.LIMITS["bytes in a line"] + 1):
        line = b"".join(stream.readline(size).splitlines(keepends=True)[:1])
        if len(line) < size:
            break
        stream.seek(start)
    limits.check("bytes in a line", len(line), "A line of the file")
    stream.seek(start + len(line))
    return line

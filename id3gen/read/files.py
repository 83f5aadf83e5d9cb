"""From a path or standard input to bytes that can be read twice, and from those to text."""

import codecs
import glob
import gzip
import io
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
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


def matching(path: str) -> list[str]:
    """The files that a pattern such as `parts/*.csv` stands for, or else the path itself."""
    return ([] if os.path.exists(path) else sorted(glob.glob(path, recursive=True))) or [path]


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
        while plain.write(source.read(BLOCK * 16)):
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
    telling = next((part for part in blocks if not part.isascii() or b"\0" in part), None)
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
            stream.seek(3 * (peek(stream, 3) == codecs.BOM_UTF8))
            yield stream
    except UnicodeError as error:
        text.seek(0)
        text.reconfigure(errors="replace")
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

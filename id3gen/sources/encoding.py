"""A text file's encoding: chardet's answer if it is a clear one, or else a question."""

import codecs
import re
from collections.abc import Sequence
from itertools import islice
from typing import IO

from id3gen.errors import Id3genError

BLOCK = 1 << 16
SAMPLED_BLOCKS = 4
WESTERN = "cp1252"
UNICODE = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = (
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "euc-jp", "koi8-r", "cp866", "iso8859-2"),
)
# Signs belong to no language, so chardet takes £5 for Cyrillic and 20°C for Korean.
# In Polish, the bytes of £ ¥ ± ¼ ¾ and ³ are letters.
ONLY_SIGNS = re.compile(r"(?:[\0-\x7f€…‘’“”•–—™\xa0§©®°²µ·×]|[£¥±¼½¾](?![A-Za-z])|(?<=\bm)³)*")
# A few words such as café and naïve score as well in Czech or Lithuanian, so the commonest code
# page is favoured. Its Icelandic letters forfeit that: their bytes are Turkish and Baltic ones.
WESTERN_FAVOUR = 3
ICELANDIC = re.compile("[ðýþ]", re.IGNORECASE)
# What the two Polish code pages make of each other's ś and ą. chardet scores them alike.
STRAY = re.compile(r"[\x80-\x9f¶¦ˇ]|[a-z]±")
CLEAR_LEAD = 1.5  # of the best reading's score over the next one's
LEAST_SCORE = 0.003


def detect_encoding(stream: IO[bytes]) -> str:
    blocks = iter(lambda: stream.read(BLOCK) + stream.readline(BLOCK), b"")
    telling = (block for block in blocks if not block.isascii() or b"\0" in block)
    sample = b"".join(islice(telling, SAMPLED_BLOCKS))
    stream.seek(0)
    if sample.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    if b"\0" in sample:
        return _wide_encoding(sample)
    # Among many rows of English and digits, 是 and 否 would pass for accents.
    cells = [
        cell for cell in dict.fromkeys(re.split(rb"[,;|\t\r\n]", sample)) if not cell.isascii()
    ]
    # A few damaged cells do not make it another encoding; reading will name their line.
    if not cells or sum(_reading(cell, "utf-8") is not None for cell in cells) * 2 > len(cells):
        return "utf-8"
    words = [cell for cell in cells if not ONLY_SIGNS.fullmatch(cell.decode(WESTERN, "replace"))]
    return _code_page(words) if words else WESTERN


def _wide_encoding(sample: bytes) -> str:
    """The encoding of a file that has zero bytes."""
    import chardet

    encoding = chardet.detect(sample, include_encodings=(*UNICODE, "utf-8", *CODE_PAGES))[
        "encoding"
    ]
    if encoding is None:
        line = sample.count(b"\n", 0, sample.find(b"\0")) + 1
        raise Id3genError(
            f"The file holds binary data, not a table (line {line}). For text, give --encoding."
        )
    return encoding


def _code_page(words: Sequence[bytes]) -> str:
    import chardet

    sample = b" %b " % b" ".join(words)
    western = _reading(sample, WESTERN)
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=CODE_PAGES, compat_names=False
    )
    readings: dict[str, tuple[float, str]] = {}  # code pages that give one text are no rivals
    for guess in guesses:
        score, encoding = guess["confidence"], guess["encoding"]
        if encoding is None or (text := _reading(sample, encoding)) is None:
            continue
        if text != western and STRAY.search(text):
            continue
        if text == western and not ICELANDIC.search(text):
            score, encoding = score * WESTERN_FAVOUR, WESTERN
        readings.setdefault(text, (score, encoding))
    ranked = sorted(readings.values(), reverse=True)[:2]
    rival = ranked[1][0] if len(ranked) == 2 else 0
    if not ranked or ranked[0][0] < max(rival * CLEAR_LEAD, LEAST_SCORE):
        raise _unclear(words, [encoding for _, encoding in ranked])
    return ranked[0][1]


def _reading(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _unclear(words: Sequence[bytes], encodings: Sequence[str]) -> Id3genError:
    word = max(words, key=lambda word: len({_reading(word, name) for name in encodings}))
    shown = " or ".join(f"{word.decode(name, 'replace')[:40]!r} in {name}" for name in encodings)
    example = f": one cell could be {shown}" if shown else ""
    return Id3genError(
        f"Cannot tell the file's encoding{example}. Name it with --encoding, or save it as UTF-8."
    )

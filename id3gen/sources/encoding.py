"""A text file's encoding: chardet's answer if it is a clear one, or else a question."""

import re
from codecs import BOM_UTF8
from typing import IO

from id3gen.errors import Id3genError

BLOCK = 1 << 18
WESTERN = "cp1252"
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", WESTERN, "cp850", "mac-roman"),
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp866"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "euc-jp", "koi8-r", "iso8859-2"),
)
# Signs belong to no language, so chardet takes £5 for Cyrillic and 20°C for Chinese.
# Before a letter, the bytes of £ ¥ ± ¼ ¾ and ³ are Polish letters.
NO_LANGUAGE = re.compile(r"(?:[\0-\x7f€…‘’“”•–—™\xa0§©®°²µ·×]|[£¥±¼½¾](?![A-Za-z])|(?<=\bm)³)*")
# Words such as café and naïve score as well in Czech or Latvian, so the commonest code page is
# favoured, unless it gives ð, ý or þ, whose bytes are Turkish and Baltic letters.
WESTERN_FAVOUR = 3
CLEAR_LEAD = 1.5  # of the best reading's confidence over the next one's


def detect_encoding(stream: IO[bytes]) -> str:
    blocks = iter(lambda: stream.read(BLOCK) + stream.readline(BLOCK), b"")
    block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    stream.seek(0)
    if not block:
        return "utf-8"
    if b"\0" in block or block.startswith(BOM_UTF8):
        return _ask_chardet(block)
    # Among many rows of English and digits, 是 and 否 would pass for accents.
    cells = [cell for cell in dict.fromkeys(re.split(rb"[,;|\t\r\n]", block)) if not cell.isascii()]
    # A few damaged cells do not make it another encoding; reading will name their line.
    if sum(cell.decode(errors="ignore").encode() != cell for cell in cells) * 2 < len(cells):
        return "utf-8"
    words = [cell for cell in cells if not NO_LANGUAGE.fullmatch(cell.decode(WESTERN, "replace"))]
    return _ask_chardet(b" %b " % b" ".join(words)) if words else WESTERN


def _ask_chardet(sample: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=ENCODINGS, compat_names=False
    )
    readings: dict[str, tuple[float, str]] = {}  # encodings that give one text are no rivals
    for guess in guesses:
        score, encoding = guess["confidence"], guess["encoding"]
        if encoding is not None:
            text = sample.decode(encoding, "replace")
            if text == sample.decode(WESTERN, "replace") and not re.search("(?i)[ðýþ]", text):
                score, encoding = score * WESTERN_FAVOUR, WESTERN
            readings.setdefault(text, (score, encoding))
    if not readings:
        line = sample.count(b"\n", 0, sample.find(b"\0")) + 1
        raise Id3genError(
            f"The file holds binary data, not a table (line {line}). For text, give --encoding."
        )
    best, encoding = max(readings.values())
    likely = [
        f"{text.strip()[:40]!r} in {name}"
        for text, (score, name) in readings.items()
        if score * CLEAR_LEAD >= best
    ]
    if len(likely) > 1:
        raise Id3genError(
            f"Cannot tell the file's encoding: it could hold {' or '.join(likely[:3])}. "
            "Name it with --encoding, or save it as UTF-8."
        )
    return encoding

"""The text of a rules file: its statements, spans of them, and mistakes that point at a span."""

import codecs
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from id3gen.emit.wrapping import width
from id3gen.errors import Id3genError
from id3gen.model.text import visible

MOST_BYTES = 64 * 2**20
MOST_MISTAKES = 10
EXCERPT = 90  # the characters of a faulty line that are shown


def keyword(words: str) -> re.Pattern[str]:
    """Any of some words, in any case, standing alone."""
    return re.compile(rf'(?<![^\s",])(?:{words})(?![^\s"])', re.IGNORECASE | re.ASCII)


_JOIN = r"\\[ \t]*\n[ \t]*"
# An apostrophe opens a quoted text only where a text must begin: bare text may hold one.
_BEFORE_TEXT = (
    r"(?:(?<!\S)(?:if|and|n?or|then|is(?:[ ]not)?)[ ]|^(?:target|column|answers|otherwise|else)[ ]"
    r"|,|:[ ])[ ]{0,40}"
)
LEXEME = re.compile(
    rf"""(?P<comment>\#[^\n]*)
    | (?P<quoted>["“”„](?:[^"“”„\\\n]|{_JOIN}|\\.)*+["“”„](?:{_JOIN})?)
    | (?P<before>{_BEFORE_TEXT})(?P<single>['‘’][^'‘’"\n]*+['‘’])(?![^\s,;:])
    | (?P<join>(?<=\S){_JOIN})
    | (?P<space>{_JOIN}|[^\S\n ]|[\u200b\ufeff])""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
QUOTED = re.compile(r""""_*"|['‘’][^'‘’"]*['‘’]""")  # in a mask
ESCAPE = re.compile(rf"{_JOIN}|\\(x[0-9a-fA-F]{{2}}|u[0-9a-fA-F]{{4}}|U[0-9a-fA-F]{{8}}|.)")
ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
NEEDS_QUOTES = re.compile(rf"[,;]|{keyword('if|and|n?or|then|is').pattern}", re.I | re.ASCII)

LINE = re.compile(r"^( *+)(\S.*)", re.MULTILINE)
CONTINUES = keyword("and|n?or|then")
OPENS_RULE = re.compile(r"(?:\S++ ++)?if\s", re.IGNORECASE)
FOLLOWS_RULE = re.compile(r"(?:otherwise|else|elif)\b", re.IGNORECASE)
THEN = keyword("then")


@dataclass(frozen=True)
class Span:
    """A stretch of the file without its comments.

    `mask` is as long as `code`, with quoted text blotted out, so what is found in it is syntax.
    """

    code: str
    mask: str
    start: int

    def part(self, start: int = 0, end: int | None = None) -> "Span":
        """A slice, without the space around it."""
        mask = self.mask[start:end]
        start += len(mask) - len(mask.lstrip())
        mask = mask.strip()
        return Span(self.code[start : start + len(mask)], mask, self.start + start)

    def around(self, found: re.Match[str]) -> tuple["Span", "Span"]:
        return self.part(0, found.start()), self.part(found.end())

    def split(self, separator: re.Pattern[str]) -> list["Span"]:
        parts, start = [], 0
        for found in separator.finditer(self.mask):
            parts.append(self.part(start, found.start()))
            start = found.end()
        return [*parts, self.part(start)]

    @property
    def words(self) -> str:
        """The span as keywords are compared. Quoted text equals none of them."""
        return " ".join(self.mask.lower().split())

    @property
    def is_quoted(self) -> bool:
        return bool(QUOTED.fullmatch(self.mask))

    def text(self, what: str) -> str:
        """The name, value or answer that the span spells."""
        if self.is_quoted:
            return ESCAPE.sub(self._unescaped, self.code)[1:-1]
        if not self.mask:
            raise Mistake(self, f"Expected {what} here.")
        if re.search('["“”„]', self.code):
            raise Mistake(self, f"Expected {what}, with one pair of quotes around all of it.")
        if found := NEEDS_QUOTES.search(self.mask):
            message = f"Did not expect `{found[0]}` in {what}. If it belongs, put all in quotes."
            raise Mistake(self.part(*found.span()), message)
        return " ".join(re.sub(_JOIN, "", self.code).split())

    def _unescaped(self, found: re.Match[str]) -> str:
        escape = found[1]
        if escape is None:
            return ""
        if escape in ESCAPED:
            return ESCAPED[escape]
        if len(escape) > 1:
            number = int(escape[1:], 16)
            if number <= sys.maxunicode and not 0xD800 <= number <= 0xDFFF:
                return chr(number)
        raise Mistake(self.part(*found.span()), r"This is no escape. Write a backslash as \\.")


class Mistake(Exception):
    """Something wrong at one place in the file."""

    def __init__(self, span: Span, message: object) -> None:
        self.span, self.message = span, str(message)


@dataclass(frozen=True)
class RulesSource:
    """A file's text, and the mistakes found in it so far."""

    name: str
    text: str
    mistakes: list[Mistake] = field(default_factory=list)

    @classmethod
    def read(cls, path: str | Path) -> "RulesSource":
        try:
            with open(path, "rb") as file:
                content = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise Id3genError(f"Cannot read {path}: {error.strerror}.") from error
        if len(content) > MOST_BYTES:
            raise Id3genError(f"{path} is over {MOST_BYTES >> 20} MB, the limit for a rules file.")
        try:
            return cls(str(path), decode(content))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise Id3genError(f"{path}:{line}: This is not UTF-8. Save it as UTF-8.") from error

    def statements(self) -> Iterator[Span]:
        code, mask = LEXEME.sub(_as_code, self.text), LEXEME.sub(_as_mask, self.text)
        whole = Span(code, mask, 0)
        lines = LINE.finditer(mask)
        if not (first := next(lines, None)):
            return
        start, answered = first.start(), _has_answer(first[2])
        for line in lines:
            # People line up a new rule's `if` with those that follow an ID.
            opens = OPENS_RULE.match(line[2]) or (answered and FOLLOWS_RULE.match(line[2]))
            if opens or (len(line[1]) <= len(first[1]) and not CONTINUES.match(line[2])):
                yield whole.part(start, line.start())
                start, answered = line.start(), False
            answered = answered or _has_answer(line[2])
        yield whole.part(start)

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Note a mistake and carry on, so that one run reports several."""
        try:
            yield
        except Mistake as mistake:
            self.note(mistake)

    def note(self, mistake: Mistake) -> None:
        self.mistakes.append(mistake)
        if len(self.mistakes) == MOST_MISTAKES:
            raise Id3genError(f"{self._report()}\nStopped after {MOST_MISTAKES} mistakes.")

    def stop_if_mistaken(self) -> None:
        if self.mistakes:
            raise Id3genError(self._report())

    def line_of(self, span: Span) -> int:
        return self.text.count("\n", 0, span.start) + 1

    def _report(self) -> str:
        return "\n".join(map(self._shown, sorted(self.mistakes, key=lambda m: m.span.start)))

    def _shown(self, mistake: Mistake) -> str:
        span = mistake.span
        column = span.start - self.text.rfind("\n", 0, span.start) - 1
        first = span.start - min(column, EXCERPT * 2 // 3)
        line = re.sub(r"[^\S\n]", " ", self.text[first : first + EXCERPT]).partition("\n")[0]
        before, marked = line[: span.start - first], line[span.start - first :][: len(span.code)]
        marks = " " * width(visible(before)) + "^" * max(width(visible(marked.rstrip())), 1)
        place = f"{self.name}:{self.line_of(span)}:{column + 1}"
        return f"{place}: {visible(mistake.message)}\n    {visible(line.rstrip())}\n    {marks}"


def decode(content: bytes, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell write, with any system's line ends."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub(r"\r\n?", "\n", content.decode("utf-16" if is_wide else "utf-8-sig", errors))


def _has_answer(line: str) -> bool:
    then = THEN.search(line)
    return then is not None and bool(line[then.end() :].strip())


def _as_code(found: re.Match[str]) -> str:
    return " " * len(found[0]) if found.lastgroup in ("comment", "space") else found[0]


def _as_mask(found: re.Match[str]) -> str:
    if found.lastgroup == "join":
        return "_" * len(found[0])
    if quoted := found["quoted"] or found["single"]:
        return f'{found["before"] or ""}"{"_" * (len(quoted) - 2)}"'
    return " " * len(found[0])

"""The little that verify must understand of SQL text: its answers, its arms and its literals."""

import re
from itertools import pairwise

from jinja2.sandbox import SandboxedEnvironment

from id3gen.emit.code.sql_header import Header
from id3gen.emit.code.sql_names import qualified
from id3gen.engines.dialects import dialect_named
from id3gen.errors import Id3genError

TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/) | (?P<prefix>\b[enx])?'(?P<string>(?:[^']|'')*+)'
    | "(?:[^"]|"")*+" | `(?:[^`]|``)*+`
    | (?P<number>(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) | \w+""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# The comment after an arm's result. Older files go on after a colon.
RULE_COMMENT = re.compile(r"-- ([A-Za-z][\w-]*)(:|\s*$)")
QUERY = r"(?is)\s*(?:CREATE\s[^;]*?\sAS\s+)?SELECT\s+\*\s*,(.*)\bFROM\s+{}\s*;?\s*"


def answers(text: str, header: Header) -> tuple[str, int]:
    """The file as a SELECT list, which can run on any rows, and the line on which that starts."""
    if header.shape == "dbt":
        return _expanded(text)
    if not header.columns:
        return f"({text}\n)", 1
    table = qualified(dialect_named(header.dialect), header.table or "", header.quote_names)
    blanked = TOKEN.sub(lambda token: " " * len(token[0]) if token["comment"] else token[0], text)
    if not (query := re.fullmatch(QUERY.format(re.escape(table)), blanked)):
        raise Id3genError(f"It is no longer of the form SELECT *, ... FROM {table}.")
    return text[query.start(1) : query.end(1)], 1 + text.count("\n", 0, query.start(1))


def _expanded(text: str) -> tuple[str, int]:
    if not (macro := re.search(r"\{%-?\s*macro\s+(\w+).*", text)):
        raise Id3genError("It holds no macro.")
    try:
        body = getattr(SandboxedEnvironment().from_string(text).module, macro[1])()
    except Exception as error:  # a template can raise anything
        raise Id3genError(f"Jinja cannot expand it: {error}") from None
    return f"({body}\n)", 2 + text.count("\n", 0, macro.end())


def traced(sql: str, line: int) -> tuple[str, dict[int, tuple[str, int]]]:
    """The same CASEs giving the number of the arm taken, and each number's rule comment and line.

    Many rules share a label, so labels alone would hide a row that takes the wrong arm, and with it
    the neighbouring rows for which that matters.
    """
    keywords = ("CASE", "WHEN", "THEN", "ELSE", "END")
    words = [token for token in TOKEN.finditer(sql) if token[0].upper() in keywords]
    parts: list[str] = []
    arms, done, testing = {}, 0, 0
    for word, following in pairwise(words):
        keyword = word[0].upper()
        testing += (keyword == "WHEN") - (keyword == "THEN")  # a CASE inside a test is no answer
        if keyword in ("THEN", "ELSE") and not testing and following[0].upper() != "CASE":
            line += sql.count("\n", done, word.end())
            tokens = TOKEN.finditer(sql, word.end(), following.start())
            comment = next((token[0] for token in tokens if token["comment"]), "")
            if mark := RULE_COMMENT.match(comment):
                arms[len(parts)] = (mark[1], line)
            parts.append(f"{sql[done : word.end()]} {len(parts)} ")
            done = following.start()
            line += sql.count("\n", word.end(), done)
    return "".join(parts) + sql[done:], arms


def literals(sql: str) -> list[str | float]:
    found: list[str | float] = []
    for token in TOKEN.finditer(sql):
        prefix, text = (token["prefix"] or "").upper(), token["string"]
        if token["number"]:
            found.append(float(token["number"]))
        elif token[0].upper() in ("TRUE", "FALSE"):  # which some engines compare as 1 and 0
            found.append(float(token[0].upper() == "TRUE"))
        elif prefix == "X":
            found.append(bytes.fromhex(text).decode(errors="replace"))
        elif prefix == "E":
            found.append(text.encode("latin-1", "backslashreplace").decode("unicode_escape"))
        elif text is not None:
            found.append(text.replace("''", "'"))
    return found

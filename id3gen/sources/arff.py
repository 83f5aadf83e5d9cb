"""Weka's ARFF files, through liac-arff, which takes less than Weka does."""

import re

from id3gen.errors import Id3genError
from id3gen.sources.arrow import column_of
from id3gen.sources.objects import from_columns
from id3gen.sources.sheet import Sheet

QUOTED = r"""(?<![^\s,{])(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
COMMENT = re.compile(rf"({QUOTED})|(?<!\d)%.*")  # 50% is a value
SEPARATOR = re.compile(rf"({QUOTED})|\s*,\s*|\s+")
ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)")
WEIGHT = re.compile(r"[\s,]\{\s*[\d.eE+-]+\s*\}$")


def read_arff(text: str) -> Sheet:
    import arff

    text = _plain(text)
    try:
        parsed = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise Id3genError(f"The file is not valid ARFF: {error}") from error
    kinds = dict(parsed["attributes"])
    columns = [column_of([row[i] for row in parsed["data"]]) for i in range(len(kinds))]
    nominal = frozenset(name for name, kind in kinds.items() if isinstance(kind, list))
    return from_columns(kinds, columns, categories=nominal, typed=False)


def _plain(text: str) -> str:
    """The same file, line for line, in the forms that liac-arff knows."""
    lines = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if "%" in line:
            line = COMMENT.sub(r"\1", line)
        line = line.strip()
        lines.append(_declaration(line) if line.startswith("@") else _row(line, number))
    return "\n".join(lines)


def _declaration(line: str) -> str:
    if not (attribute := ATTRIBUTE.fullmatch(line)):
        return "@relation table" if line.lower().startswith("@relation") else line
    name, kind = attribute.groups()
    if re.match(r"(?i)date\b", kind):
        kind = "string"
    elif re.match(r"(?i)(integer|real|numeric)\b", kind):
        kind = "numeric"  # Weka ignores a range such as [0,9], and allows fractions in integers
    elif kind.startswith("{") and kind.endswith("}"):
        kind = f"{{{_with_commas(kind[1:-1].strip())}}}"
    return f"@attribute {name} {kind}"


def _row(line: str, number: int) -> str:
    if line.endswith("}") and WEIGHT.search(line):
        raise Id3genError(
            f"Line {number} ends in a weight in braces, and ARFF's weights are not read. "
            "Make them an attribute, and name it with --weight."
        )
    is_sparse = line.startswith("{")
    return line if is_sparse else _with_commas(line)


def _with_commas(values: str) -> str:
    """Weka also separates values by tabs and spaces."""
    if " " not in values and "\t" not in values:
        return values
    return SEPARATOR.sub(lambda found: found[1] or ",", values)

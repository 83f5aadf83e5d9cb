"""Weka's ARFF files, through liac-arff."""

import re

from id3gen.errors import Id3genError
from id3gen.sources.arrow import column_of
from id3gen.sources.objects import from_columns
from id3gen.sources.sheet import Sheet


def read_arff(text: str) -> Sheet:
    import arff

    # liac-arff has no dates, and cuts the fractions that Weka allows in an integer attribute.
    declared = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
    text = re.sub(declared + r"date\b.*", r"\1string", text)
    text = re.sub(declared + r"integer\b", r"\1numeric", text)
    try:
        parsed = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise Id3genError(f"The file is not valid ARFF: {error}") from error
    kinds = dict(parsed["attributes"])
    columns = [column_of([row[i] for row in parsed["data"]]) for i in range(len(kinds))]
    nominal = frozenset(name for name, kind in kinds.items() if isinstance(kind, list))
    return from_columns(kinds, columns, categories=nominal, typed=False)

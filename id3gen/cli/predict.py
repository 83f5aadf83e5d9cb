"""`id3gen predict`: a table's rows, with the model's answer to each."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from id3gen.cli import options
from id3gen.cli.options import flag


def command(
    model: options.ModelFile,
    data: options.Data,
    output: Annotated[
        Path | None,
        flag(
            "A .csv, .tsv, .xlsx, .parquet, .json or .jsonl file.", "--output", "-o", metavar="FILE"
        ),
    ] = None,
    probabilities: Annotated[
        bool, flag("Add each label's probability.", "--probabilities")
    ] = False,
    missing: options.Missing = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    table: options.Table = None,
    query: options.Query = None,
) -> None:
    """Give a table back with each row's prediction, rule and confidence."""
    flags = options.given(locals(), "model", "data", "output", "probabilities")

    from id3gen.audit.predict import scored
    from id3gen.audit.scored import write, writer_for
    from id3gen.emit.files import check_outputs, replacing
    from id3gen.model import saved
    from id3gen.read.files import behind
    from id3gen.read.table import Reading

    check_outputs([output] if output else [], [model, *behind(data)])
    writer = writer_for(output)
    sheets = scored(saved.load(model), data, Reading(**flags), probabilities=probabilities)
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
        summary = write(sheets, writer, stream)
        stream.flush()
    print(*summary, sep="\n", file=sys.stderr)

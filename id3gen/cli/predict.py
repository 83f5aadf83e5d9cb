"""`id3gen predict`: a table's rows, with the model's answer to each."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from id3gen.cli import flags
from id3gen.cli.flags import flag


def command(
    model: flags.ModelFile,
    data: flags.Data,
    output: Annotated[
        Path | None,
        flag(
            "A .csv, .tsv, .xlsx, .parquet, .json or .jsonl file.", "--output", "-o", metavar="FILE"
        ),
    ] = None,
    probabilities: Annotated[
        bool, flag("Add each label's probability.", "--probabilities")
    ] = False,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
    table: flags.Table = None,
    query: flags.Query = None,
) -> None:
    """Give a table back with each row's prediction, rule and confidence."""
    given = flags.given(locals(), "model", "data", "output", "probabilities")

    from id3gen.emit.writing import check_outputs, replacing
    from id3gen.model import saved
    from id3gen.options import ReadOptions
    from id3gen.predict.routing import scored
    from id3gen.predict.writers import write, writer_for
    from id3gen.sources.files import behind

    check_outputs([output] if output else [], [model, *behind(data)])
    writer = writer_for(output)
    sheets = scored(saved.load(model), data, ReadOptions(**given), probabilities=probabilities)
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
        summary = write(sheets, writer, stream)
        stream.flush()
    print(*summary, sep="\n", file=sys.stderr)

"""`id3gen predict`: a table's rows, with the model's answer to each."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from id3gen.cli.flags import Data, ModelFile, flag, with_flags
from id3gen.cli.outputs import check_outputs
from id3gen.importers.model_file import load_model
from id3gen.options import ReadOptions, SourceOptions


@with_flags(SourceOptions)
def command(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None,
        flag(
            "A .csv, .tsv, .xlsx, .parquet, .json or .jsonl file.", "--output", "-o", metavar="FILE"
        ),
    ] = None,
    probabilities: Annotated[
        bool, flag("Add each label's probability.", "--probabilities")
    ] = False,
    **options: Any,
) -> None:
    """Give a table back with each row's prediction, rule and confidence."""
    from id3gen.emit.writing import replacing
    from id3gen.predict.scoring import scored
    from id3gen.predict.writers import write, writer_for

    if output:
        check_outputs([output], data, model)
    writer = writer_for(output)
    sheets = scored(load_model(model), data, ReadOptions(**options), probabilities=probabilities)
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
        summary = write(sheets, writer, stream)
        stream.flush()
    print(*summary, sep="\n", file=sys.stderr)

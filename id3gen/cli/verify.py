"""`id3gen verify`: whether a generated file answers as its model does."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from id3gen import api
from id3gen.cli.flags import Json, ModelFile, flag, with_flags
from id3gen.options import SourceOptions


@with_flags(SourceOptions, but=("table", "query"))
def command(
    model: ModelFile,
    file: Annotated[Path, typer.Argument(help="The .py or .sql file to execute.")],
    db: Annotated[
        str | None,
        flag("Run the SQL here, read-only. Default: an empty SQLite or DuckDB.", metavar="URL"),
    ] = None,
    table: Annotated[
        str | None, flag("Also check every row of this table of --db, in place.", metavar="NAME")
    ] = None,
    data: Annotated[str | None, flag("Also check these rows, as they are.", metavar="FILE")] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Execute FILE and check that it answers as MODEL does. Status 1 if it does not.

    The file runs with your rights, so verify only one that you would run.
    """
    from id3gen.audit.printing import as_json

    result = api.load(model).verify(file, db=db, data=data, table=table, **options)
    result = replace(result, model_sha256=hashlib.sha256(model.read_bytes()).hexdigest())
    print(as_json(result.to_dict()) if json else result)
    raise typer.Exit(0 if result.passed else 1)

"""`id3gen verify`: whether a generated file answers as its model does."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from id3gen.cli import flags
from id3gen.cli.flags import flag
from id3gen.model import saved


def command(
    model: flags.ModelFile,
    file: Annotated[Path, typer.Argument(help="The .py or .sql file to execute.")],
    db: Annotated[
        str | None,
        flag("Run the SQL here, read-only. Default: an empty SQLite or DuckDB.", metavar="URL"),
    ] = None,
    table: Annotated[
        str | None, flag("Also check every row of this table of --db, in place.", metavar="NAME")
    ] = None,
    data: Annotated[str | None, flag("Also check these rows, as they are.", metavar="FILE")] = None,
    json: flags.Json = False,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
) -> None:
    """Execute FILE and check that it answers as MODEL does. Status 1 if it does not.

    The file runs with your rights, so verify only one that you would run.
    """
    given = flags.given(locals(), "model", "file", "db", "table", "data", "json")

    from id3gen.audit.text import as_json
    from id3gen.options import ReadOptions
    from id3gen.verify.verification import verify

    result = verify(
        saved.load(model), file, db=db, data=data, table=table, reading=ReadOptions(**given)
    )
    result = replace(result, model_sha256=hashlib.sha256(model.read_bytes()).hexdigest())
    print(as_json(result.to_dict()) if json else result)
    raise typer.Exit(int(not result.passed))

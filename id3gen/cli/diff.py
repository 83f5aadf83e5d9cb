"""`id3gen diff`: where two models give different labels."""

from pathlib import Path
from typing import Annotated

import typer

from id3gen.cli import flags
from id3gen.cli.flags import flag
from id3gen.errors import Id3genError
from id3gen.model import saved


def command(
    old: Annotated[Path, typer.Argument(help="The earlier model's JSON file.")],
    new: Annotated[Path, typer.Argument(help="The later model's JSON file.")],
    data: Annotated[
        str | None, flag("Rank the regions by their rows in this table.", metavar="FILE")
    ] = None,
    everything: Annotated[bool, flag("List every region, however many.", "--all")] = False,
    json: flags.Json = False,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
    table: flags.Table = None,
    query: flags.Query = None,
) -> None:
    """Show exactly where two models give different labels. Status 1 if they do anywhere."""
    given = flags.given(locals(), "old", "new", "data", "everything", "json")

    from id3gen.audit.diff import diff
    from id3gen.audit.text import as_json

    reading = None
    if data is not None:
        from id3gen.options import ReadOptions

        reading = ReadOptions(**given)
    elif given:
        raise Id3genError("The reading options apply to a table. Give one with --data FILE.")
    result = diff(saved.load(old), saved.load(new), data=data, reading=reading)
    print(as_json(result.to_dict()) if json else result.text(None) if everything else result)
    raise typer.Exit(int(not result.equal))

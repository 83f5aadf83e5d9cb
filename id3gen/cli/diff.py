"""`id3gen diff`: where two models give different labels."""

from pathlib import Path
from typing import Annotated, Any

import typer

from id3gen import api
from id3gen.cli.flags import Json, flag, with_flags
from id3gen.errors import Id3genError
from id3gen.options import SourceOptions


@with_flags(SourceOptions)
def command(
    old: Annotated[Path, typer.Argument(help="The earlier model's JSON file.")],
    new: Annotated[Path, typer.Argument(help="The later model's JSON file.")],
    data: Annotated[
        str | None, flag("Rank the regions by their rows in this table.", metavar="FILE")
    ] = None,
    everything: Annotated[bool, flag("List every region, however many.", "--all")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Show exactly where two models give different labels. Status 1 if they do anywhere."""
    from id3gen.audit.printing import as_json

    if options and data is None:
        raise Id3genError("The reading options apply to a table. Give one with --data FILE.")
    result = api.load(old).diff(new, data=data, **options)
    if json:
        print(as_json(result.to_dict()))
    else:
        print(result.text(None) if everything else result)
    raise typer.Exit(0 if result.equal else 1)

"""`id3gen explain`: why one row gets its answer."""

from typing import Annotated, Any

import typer

from id3gen import api
from id3gen.cli.flags import Json, ModelFile, flag, with_flags
from id3gen.errors import Id3genError
from id3gen.options import SourceOptions, parse_pairs


@with_flags(SourceOptions)
def command(
    model: ModelFile,
    cells: Annotated[
        list[str] | None,
        typer.Argument(help="The row. COLUMN= is a missing value.", metavar="[COLUMN=VALUE]..."),
    ] = None,
    data: Annotated[str | None, flag("Take the row from this table.", metavar="FILE")] = None,
    row: Annotated[int | None, flag("Its number; 1 follows the header.", metavar="N")] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Show why one row gets its answer, and what would change it."""
    from id3gen.audit.printing import as_json

    loaded = api.load(model)
    if data is not None and row is not None and not cells:
        result = loaded.explain(data, row=row, **options)
    elif data is None and row is None and not options:
        usage = "Give each cell as COLUMN=VALUE, in quotes if it has spaces"
        result = loaded.explain(parse_pairs(cells, usage, names=list(loaded.rule_list.column)))
    else:
        raise Id3genError(
            "Give either COLUMN=VALUE... alone, or --data FILE --row N with any reading options."
        )
    print(as_json(result.to_dict()) if json else result)

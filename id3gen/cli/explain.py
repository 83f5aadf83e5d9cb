"""`id3gen explain`: why one row gets its answer."""

from typing import Annotated

import typer

from id3gen.cli import flags
from id3gen.cli.flags import flag
from id3gen.errors import Id3genError
from id3gen.model import Tree, saved


def command(
    model: flags.ModelFile,
    cells: Annotated[
        list[str] | None,
        typer.Argument(help="The row. COLUMN= states a gap.", metavar="[COLUMN=VALUE]..."),
    ] = None,
    data: Annotated[str | None, flag("Take the row from this table.", metavar="FILE")] = None,
    row: Annotated[int | None, flag("Its number; 1 follows the header.", metavar="N")] = None,
    json: flags.Json = False,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
    table: flags.Table = None,
    query: flags.Query = None,
) -> None:
    """Show why one row gets its answer, and what would change it."""
    given = flags.given(locals(), "model", "cells", "data", "row", "json")

    from id3gen.audit.explain import explain, explain_row
    from id3gen.audit.text import as_json

    tree = saved.load(model)
    if data is not None and row is not None and not cells:
        from id3gen.options import ReadOptions

        result = explain_row(tree, data, row, ReadOptions(**given))
    elif data is None and row is None and not given:
        result = explain(tree, _row(tree, cells or []))
    else:
        raise Id3genError(
            "Give either COLUMN=VALUE... alone, or --data FILE --row N with any reading options."
        )
    print(as_json(result.to_dict()) if json else result)


def _row(tree: Tree, cells: list[str]) -> dict[str, str]:
    row = {}
    for cell in cells:
        if "=" not in cell:
            raise Id3genError(f"{cell!r} is not COLUMN=VALUE. Put quotes around one with spaces.")
        names = (name for name in tree.column if cell.startswith(f"{name}="))  # it may hold a =
        name = max(names, key=len, default=cell.partition("=")[0])
        if name in row:
            raise Id3genError(f"Column {name!r} is given twice.")
        row[name] = cell[len(name) + 1 :]
    return row

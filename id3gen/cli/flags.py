"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

READING = "Reading the table"


def flag(text: str, *names: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return typer.Option(
        *names, help=text, rich_help_panel=panel, metavar=metavar, show_default=False
    )


def given(flags: dict[str, Any], *besides: str) -> dict[str, Any]:
    """The flags that were set, as keywords for the library function of the same name."""
    unset = (name for name, value in flags.items() if value is None or value is False)
    return {name: flags[name] for name in flags.keys() - {*unset, *besides}}


Data = Annotated[
    str, typer.Argument(help="A table: a file, - for standard input, or a database URL.")
]
ModelFile = Annotated[Path, typer.Argument(help="A model saved by compile -o model.json.")]
Json = Annotated[bool, flag("Print JSON, for programs.", "--json")]
Target = Annotated[
    str | None,
    flag("The column to predict. Default: the last.", "--target", "-t", metavar="COLUMN"),
]

Names = list[str] | None
Columns = Annotated[Names, flag("Use only these columns.", panel=READING, metavar="A,B")]
Ignore = Annotated[Names, flag("Leave these columns out.", panel=READING, metavar="A,B")]
Categorical = Annotated[Names, flag("Read these as categories.", panel=READING, metavar="A,B")]
Numeric = Annotated[Names, flag("Read these as numbers.", panel=READING, metavar="A,B")]
Missing = Annotated[Names, flag("Another way to write a gap.", panel=READING, metavar="TEXT")]
Encoding = Annotated[str | None, flag("Default: detected.", panel=READING, metavar="NAME")]
Sheet = Annotated[str | None, flag("The workbook's sheet.", panel=READING, metavar="NAME")]
NoHeader = Annotated[bool, flag("The first row is data.", "--no-header", panel=READING)]
Table = Annotated[str | None, flag("The database's table.", panel=READING, metavar="NAME")]
Query = Annotated[str | None, flag("A SELECT that gives the rows.", panel=READING, metavar="SQL")]
Decimal = Annotated[str | None, flag("The decimal mark: . or ,", panel=READING, metavar="MARK")]
Weight = Annotated[str | None, flag("Each row's weight.", panel=READING, metavar="COLUMN")]
InDatabase = Annotated[
    bool, flag("Count the rows where they are, unloaded.", "--in-database", panel=READING)
]

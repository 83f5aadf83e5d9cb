"""`id3gen diff`: where two models give different labels, or very different rates."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from id3gen import api
from id3gen.cli.audit import TrueLabels
from id3gen.cli.flags import Json, flag, with_flags
from id3gen.emit.words import percent, plural
from id3gen.errors import Id3genError
from id3gen.model.cells import parse_number
from id3gen.options import SourceOptions

if TYPE_CHECKING:
    from id3gen.audit.diff import Diff


@with_flags(SourceOptions)
def command(
    old: Annotated[Path, typer.Argument(help="The earlier model: a .json or .rules file.")],
    new: Annotated[Path, typer.Argument(help="The later model: a .json or .rules file.")],
    data: Annotated[
        str | None, flag("Rank the regions by their rows in this table.", metavar="FILE")
    ] = None,
    fail_over: Annotated[
        str | None,
        flag("Exit with status 1 only if more rows change label or rate: 2% or 0.02.", metavar="X"),
    ] = None,
    everything: Annotated[bool, flag("List every region, however many.", "--all")] = False,
    json: Json = False,
    target: TrueLabels = None,
    **options: Any,
) -> None:
    """Show exactly where two models differ in label or, by much, in rate. Status 1 if they do."""
    from id3gen.audit.printing import as_json

    if (options or target) and data is None:
        raise Id3genError("The reading options apply to a table. Give one with --data FILE.")
    if fail_over is not None and data is None:
        raise Id3genError("--fail-over limits a share of rows. Give a table with --data FILE.")
    most = None if fail_over is None else _limit(fail_over)
    result = api.load(old).diff(new, data=data, target=target, **options)
    if json:
        print(as_json(result.to_dict()))
    else:
        print(result.text(None) if everything else result)
    passed = result.equal if most is None else _is_within(result, most)
    raise typer.Exit(0 if passed else 1)


def _is_within(result: "Diff", most: float) -> bool:
    if not result.rows:
        raise Id3genError("--fail-over needs rows, and the table has none.")
    answers, rates = (result.changed or 0), (result.rate_changed or 0)
    share = (answers + rates) / result.rows
    change = "the answer changes, or the rate changes much," if rates else "the answer changes"
    print(
        f"{'Passed' if share <= most else 'Failed'}: {change} for {percent(share, 2)} of "
        f"{plural(result.rows, 'row')}, against a limit of {most * 100:g}%.",
        file=sys.stderr,
    )
    return share <= most


def _limit(text: str) -> float:
    """A bare 1 is refused: taken for 100% where 1% was meant, it would let everything pass."""
    share = parse_number(text)
    if share is not None and share > 1 and "%" not in text:
        share /= 100
    if share is None or not 0 <= share < 1:
        raise Id3genError(f"--fail-over takes a share such as 1% or 0.01, not {text!r}.")
    return share

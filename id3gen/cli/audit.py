"""`id3gen audit`: how a model does on new rows."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from id3gen.cli import flags
from id3gen.cli.flags import flag
from id3gen.errors import Id3genError
from id3gen.model import saved


def command(
    model: flags.ModelFile,
    data: flags.Data,
    by: Annotated[
        str | None, flag("Give rates for each group in this column.", metavar="COLUMN")
    ] = None,
    fail_under: Annotated[
        str | None, flag("Exit with status 1 below this accuracy: 0.9 or 90.", metavar="X")
    ] = None,
    output: Annotated[
        Path | None, flag("Also write a report.", "--output", "-o", metavar="FILE.html")
    ] = None,
    everything: Annotated[bool, flag("List every rule, however many.", "--all")] = False,
    json: flags.Json = False,
    target: Annotated[
        str | None,
        flag("The true labels, if not named as in training.", "--target", "-t", metavar="COLUMN"),
    ] = None,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
    table: flags.Table = None,
    query: flags.Query = None,
) -> None:
    """Test a model on new rows: its accuracy, and what changed in each rule and column."""
    given = flags.given(
        locals(), "model", "data", "by", "fail_under", "output", "everything", "json"
    )

    from id3gen.audit.evaluate import evaluate
    from id3gen.audit.text import as_json
    from id3gen.emit.formats import emit
    from id3gen.emit.words import percent, plural
    from id3gen.emit.writing import check_outputs, write_all
    from id3gen.options import ReadOptions
    from id3gen.sources.files import behind

    least = None if fail_under is None else _share(fail_under)
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise Id3genError(f"audit -o writes a web page. End {output} with .html, or use --json.")
    check_outputs([output] if output else [], [model, *behind(data)])
    tree = saved.load(model)
    audit = evaluate(tree, data, ReadOptions(**given), by=by)
    if least is not None and audit.accuracy is None:
        raise Id3genError(
            f"--fail-under needs true labels, and no row has one in {audit.target!r}. "
            "If they are in another column, name it with --target."
        )
    if output:
        write_all({output: emit(tree, "html", audit=audit.to_dict())})
        print(f"Wrote {output}.", file=sys.stderr)
    print(as_json(audit.to_dict()) if json else audit.text(None) if everything else audit)
    if least is not None and audit.accuracy is not None:
        failed = audit.accuracy < least
        print(
            f"{'Failed' if failed else 'Passed'}: {percent(audit.accuracy, 2)} right, against "
            f"{least * 100:g}%, on the {audit.labelled:,} labelled of {plural(audit.rows, 'row')}.",
            file=sys.stderr,
        )
        raise typer.Exit(int(failed))


def _share(text: str) -> float:
    from id3gen.model.cells import parse_number

    share = parse_number(text)
    if share is not None and share > 1:
        share = parse_number(f"{text}%")
    if share is None or not 0 <= share <= 1:
        raise Id3genError(f"--fail-under takes an accuracy such as 0.9 or 90, not {text!r}.")
    return share

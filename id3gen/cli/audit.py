"""`id3gen audit`: how a model does on new rows."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from id3gen import api
from id3gen.cli.flags import Data, Json, ModelFile, flag, with_flags
from id3gen.cli.outputs import check_outputs
from id3gen.emit.words import percent, plural
from id3gen.emit.writing import write_all
from id3gen.errors import Id3genError
from id3gen.model.cells import parse_number
from id3gen.options import SourceOptions

if TYPE_CHECKING:
    from id3gen.audit.evaluate import Audit

TrueLabels = Annotated[
    str | None,
    flag("The true labels, if not named as in training.", "--target", "-t", metavar="COLUMN"),
]


@with_flags(SourceOptions)
def command(
    model: ModelFile,
    data: Data,
    by: Annotated[
        str | None, flag("Give rates for each group in this column.", metavar="COLUMN")
    ] = None,
    fail_under: Annotated[
        str | None, flag("Exit with status 1 below this accuracy: 0.9 or 90.", metavar="X")
    ] = None,
    strict: Annotated[
        bool, flag("Exit with status 1 on any finding that matters.", "--strict")
    ] = False,
    output: Annotated[
        Path | None, flag("Also write a report.", "--output", "-o", metavar="FILE.html")
    ] = None,
    everything: Annotated[bool, flag("List every rule, however many.", "--all")] = False,
    json: Json = False,
    target: TrueLabels = None,
    **options: Any,
) -> None:
    """Test a model on new rows: its accuracy, and what changed in each rule and column."""
    from id3gen.audit.printing import as_json

    least = None if fail_under is None else _share(fail_under)
    if output:
        if output.suffix.lower() not in (".html", ".htm"):
            raise Id3genError(
                f"audit -o writes a web page. End {output} with .html, or use --json."
            )
        check_outputs([output], data, model)
    loaded = api.load(model)
    audit = loaded.audit(data, by=by, target=target, **options)
    if least is not None and audit.labelled and audit.answers:
        raise Id3genError(
            "--fail-under limits accuracy, and these rules have none: not every answer is a label "
            f"of {audit.target!r}. Use --strict, or read the rates by answer from --json."
        )
    if least is not None and audit.accuracy is None:
        raise Id3genError(
            f"--fail-under needs true labels, and no row has one in {audit.target!r}. "
            "If they are in another column, name it with --target."
        )
    if output:
        write_all({output: loaded.emit("html", audit=audit.to_dict(), data_name=data)})
        print(f"Wrote {output}.", file=sys.stderr)
    if json:
        print(as_json(audit.to_dict()))
    else:
        print(audit.text(None) if everything else audit)
    verdicts = []
    if least is not None:
        verdicts.append(_is_accurate(audit, least))
    if strict:
        verdicts.append(_is_stable(audit))
    raise typer.Exit(0 if all(verdicts) else 1)


def _is_stable(audit: "Audit") -> bool:
    serious = sum(finding.matters for finding in audit.findings)
    if not serious and not audit.tested:  # a gate that cannot fail must not pass
        cause = "these rules were not counted on a table. Count them with compile DATA --rules FILE"
        if audit.has_evidence:
            cause = "no rule reads a column and no row has a label"
        raise Id3genError(f"--strict has nothing to test, as {cause}.")
    if serious:
        print(f"Failed: {plural(serious, 'finding')} to attend to.", file=sys.stderr)
    else:
        print("Passed: no finding needs attention.", file=sys.stderr)
    return not serious


def _is_accurate(audit: "Audit", least: float) -> bool:
    assert audit.accuracy is not None
    passed = audit.accuracy >= least
    print(
        f"{'Passed' if passed else 'Failed'}: {percent(audit.accuracy, 2)} right, against "
        f"{least * 100:g}%, on the {audit.labelled:,} labelled of {plural(audit.rows, 'row')}.",
        file=sys.stderr,
    )
    return passed


def _share(text: str) -> float:
    share = parse_number(text)
    if share is not None and share > 1:
        share = parse_number(f"{text}%")
    if share is None or not 0 <= share <= 1:
        raise Id3genError(f"--fail-under takes an accuracy such as 0.9 or 90, not {text!r}.")
    return share

"""`id3gen compile`: a table or a saved model in; code and documents out."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from id3gen import api
from id3gen.cli import flags
from id3gen.cli.flags import flag
from id3gen.emit.formats import FORMATS, accepted, format_named, format_of
from id3gen.emit.writing import check_outputs, write_all
from id3gen.errors import Id3genError
from id3gen.model import saved
from id3gen.options import as_flag
from id3gen.sources.files import behind

SIZE, LABELS, OUTPUT, SQL = "Shaping the tree", "Labels and risk", "Output", "SQL output"
EMITTING = {
    *("sort", "flat", "dialect", "shape", "returns", "table", "name"),
    *("quote_names", "rename", "typed"),
}


def _text(text: str, panel: str | None, metavar: str, *names: str) -> Any:
    return flag(text, *names, panel=panel, metavar=metavar)


def command(
    data: Annotated[
        str, typer.Argument(help="A table (a file, - or a database URL), or a saved model.json.")
    ],
    output: Annotated[
        list[Path] | None,
        _text(
            "Write .py .sql .txt .json .md .csv .html .dot or .mmd. Repeat it for several. "
            "Default: print the rule list.",
            *(None, "FILE", "--output", "-o"),
        ),
    ] = None,
    target: flags.Target = None,
    dialect: Annotated[
        str | None,
        _text(
            "sqlite (default), duckdb, postgres, mysql, spark, sqlserver, bigquery or snowflake.",
            *(None, "ENGINE"),
        ),
    ] = None,
    max_rules: Annotated[int | None, _text("The best tree of at most N rules.", None, "N")] = None,
    classic: Annotated[bool, flag("Textbook ID3, unpruned.", "--classic")] = False,
    max_depth: Annotated[int | None, _text("The most tests on a path.", SIZE, "N")] = None,
    min_leaf: Annotated[int | None, _text("The fewest rows in a rule.", SIZE, "N")] = None,
    min_gain: Annotated[float | None, _text("The least gain of a split.", SIZE, "BITS")] = None,
    criterion: Annotated[str | None, _text("gain or gain-ratio.", SIZE, "NAME")] = None,
    splits: Annotated[str | None, _text("binary or multiway.", SIZE, "KIND")] = None,
    cv: Annotated[int | None, _text("Cross-validate in K folds.", SIZE, "K")] = None,
    no_estimate: Annotated[
        bool, flag("Skip the estimate of accuracy.", "--no-estimate", panel=SIZE)
    ] = False,
    class_weight: Annotated[flags.Names, _text("balanced, or LABEL=W.", LABELS, "HOW")] = None,
    risk_bands: Annotated[
        bool, flag("Keep rules with one label whose rates differ.", "--risk-bands", panel=LABELS)
    ] = False,
    positive: Annotated[str | None, _text("The label whose rate matters.", LABELS, "LABEL")] = None,
    cutoff: Annotated[float | None, _text("Give it from this rate up.", LABELS, "P")] = None,
    on_unknown: Annotated[
        str | None, _text("abstain: no answer on a value new to the rules.", LABELS, "HOW")
    ] = None,
    on_missing: Annotated[
        flags.Names, _text("COLUMN=abstain: no answer without it.", LABELS, "HOW")
    ] = None,
    columns: flags.Columns = None,
    ignore: flags.Ignore = None,
    weight: flags.Weight = None,
    categorical: flags.Categorical = None,
    numeric: flags.Numeric = None,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
    table: Annotated[
        str | None, _text("The table to read, and that SQL selects from.", flags.READING, "NAME")
    ] = None,
    query: flags.Query = None,
    in_database: flags.InDatabase = False,
    format: Annotated[str | None, _text(f"{', '.join(FORMATS)}.", OUTPUT, "NAME")] = None,
    template: Annotated[Path | None, _text("Your own Jinja template.", OUTPUT, "FILE")] = None,
    sort: Annotated[str | None, _text("rows, confidence or label.", OUTPUT, "KEY")] = None,
    flat: Annotated[bool, flag("One if/elif chain, however long.", "--flat", panel=OUTPUT)] = False,
    shape: Annotated[
        str | None, _text("expression (default), select, view or dbt.", SQL, "SHAPE", "--as")
    ] = None,
    returns: Annotated[
        str | None, _text("label (default), rule, confidence or probability.", SQL, "VALUE")
    ] = None,
    name: Annotated[str | None, _text("Of the view or macro.", SQL, "NAME", "--name")] = None,
    rename: Annotated[flags.Names, _text("'CSV name=column'.", SQL, "PAIR")] = None,
    quote_names: Annotated[bool, flag("Quote every name.", "--quote-names", panel=SQL)] = False,
    typed: Annotated[bool, flag("No guards for all-text tables.", "--typed", panel=SQL)] = False,
) -> None:
    """Learn rules from a table, and write them as Python, SQL or a document."""
    given = flags.given(locals(), "data", "output", "format", "template", "no_estimate")
    emitting = {name: given.pop(name) for name in EMITTING & given.keys()}
    formats = _formats(output or [], format, template)
    check_outputs(output or [], [*behind(data), template or data])
    if reopened := saved.is_model(data):
        model = _reopened(data, given)
        _check_used(emitting, formats)
    else:
        from id3gen.engines.connection import dialect_of

        if table and dialect_of(data) and not query:
            given["table"] = table if shape in ("select", "view") else emitting.pop("table")
        _check_used(emitting, formats)
        model = api.train(data, estimate=not no_estimate, **given)
    texts = {}
    for path, kind in formats.items():
        own = {name: value for name, value in emitting.items() if name in accepted(kind)}
        texts[path] = model.emit(
            kind, **own, **({"template": template} if kind == "custom" else {})
        )
    write_all({path: text for path, text in texts.items() if path})
    print(texts.get(None, ""), end="", flush=True)
    assumed = target is None and not reopened
    print(*_summary(model, assumed, formats, dialect), sep="\n", file=sys.stderr)


def _formats(
    paths: list[Path], format: str | None, template: Path | None
) -> dict[Path | None, str]:
    """Each output's format; None stands for standard output."""
    if format and template:
        raise Id3genError("--format and --template both choose the output. Give only one.")
    asked = "custom" if template else format and format_named(format)
    formats: dict[Path | None, str] = {path: format_of(path, asked) for path in paths}
    if asked and asked not in formats.values():
        spare = [path for path in paths if formats[path] == "text" or (template and not paths[1:])]
        formats[spare[0] if spare else None] = asked
    return formats or {None: "text"}


def _check_used(emitting: dict[str, Any], formats: dict[Path | None, str]) -> None:
    used = {name for kind in formats.values() for name in accepted(kind)}
    for name in sorted(emitting.keys() - used):
        suited = [kind for kind in FORMATS if name in accepted(kind)]
        raise Id3genError(
            f"{as_flag(name)} applies to none of the outputs, only to: {', '.join(suited)}. "
            f"Add --format {suited[0]}, or -o FILE.{FORMATS[suited[0]].extensions[0]}."
        )


def _reopened(path: str, given: dict[str, Any]) -> api.Model:
    for name in sorted(given.keys() - {"positive"}):
        raise Id3genError(f"{as_flag(name)} applies to training, and {path} is already a model.")
    model = api.load(path)
    return model.with_positive(given["positive"]) if given else model


def _summary(
    model: api.Model, assumed: bool, formats: dict[Path | None, str], dialect: str | None
) -> Iterator[str]:
    from id3gen.emit.documents.summary import accuracy
    from id3gen.emit.words import named, plural, visible
    from id3gen.emit.wrapping import hang

    tree = model.tree
    guess = " (assumed: the last column; choose another with --target)" * assumed
    lines = [
        f"Target: {named(tree.target.name)}{guess}",
        f"{plural(len(tree.rules), 'rule')} on {plural(len(tree.columns), 'column')}, "
        f"from {plural(tree.training.rows, 'row')}. Fingerprint {tree.fingerprint}.",
        *(f"Accuracy: {line}." for line in accuracy(tree)),
        *model.notes,
    ]
    if "sql" in formats.values() and not dialect:
        assumed_dialect = tree.training.dialect or "sqlite"
        lines.append(f"The SQL is for {assumed_dialect}; choose another engine with --dialect.")
    if written := [str(path) for path in formats if path]:
        lines.append(f"Wrote {', '.join(written)}.")
    return (hang(visible(line), indent=2) for line in lines)

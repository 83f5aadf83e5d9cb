"""`id3gen compile`: a table, a saved model or a rules file in; code and documents out."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from id3gen import api
from id3gen.cli.flags import flag, with_flags
from id3gen.cli.outputs import check_outputs
from id3gen.emit.formats import FORMATS, accepted, format_named, format_of
from id3gen.emit.writing import write_all
from id3gen.errors import Id3genError
from id3gen.importers.model_file import is_model
from id3gen.options import OUTPUT, SIZE, EmitOptions, TrainOptions, as_flag

Outputs = dict[Path | None, str]  # each file's format; None stands for standard output


@with_flags(TrainOptions, EmitOptions)
def command(
    data: Annotated[
        str,
        typer.Argument(help="A table (a file, - or a database URL), or a model (.json or .rules)."),
    ],
    output: Annotated[
        list[Path] | None,
        flag(
            "Write .py .sql .rules .json .md .csv .html .dot or .mmd. Repeat it for several. "
            "Default: print the rule list.",
            "--output",
            "-o",
            metavar="FILE",
        ),
    ] = None,
    no_estimate: Annotated[
        bool, flag("Skip the estimate of accuracy.", "--no-estimate", panel=SIZE)
    ] = False,
    format: Annotated[
        str | None, flag(f"{', '.join(FORMATS)}.", panel=OUTPUT, metavar="NAME")
    ] = None,
    as_json: Annotated[
        bool, flag("Print the summary as JSON, for programs.", "--json", panel=OUTPUT)
    ] = False,
    **options: Any,
) -> None:
    """Learn rules from a table, and write them as Python, SQL or a document."""
    from id3gen.cli.compile_summary import summary_data, summary_lines

    template = options.pop("template", None)
    outputs = _outputs(output or [], format, template)
    check_outputs(output or [], data, template, options.get("rules"))
    training, emitting = _training_and_emitting(data, options)
    _check_used(emitting, outputs)
    is_saved = is_model(data)
    if is_saved:
        model = _reopen(data, training)
    else:
        model = api.train(data, estimate=not no_estimate, **training)

    offered = emitting if is_saved else emitting | {"data_name": data}
    texts = {path: _emit(model, kind, offered, template) for path, kind in outputs.items()}
    write_all({path: text for path, text in texts.items() if path})
    target_assumed = not is_saved and training.keys().isdisjoint({"target", "rules"})
    if as_json:
        facts = summary_data(model, texts, target_assumed)
        print(json.dumps(facts, ensure_ascii=False, indent=2))
        return
    print(texts.get(None, ""), end="", flush=True)
    for line in summary_lines(model, outputs, target_assumed, emitting.get("dialect")):
        print(line, file=sys.stderr)


def _outputs(paths: list[Path], format: str | None, template: str | None) -> Outputs:
    if format and template:
        raise Id3genError("--format and --template both choose the output. Give only one.")
    asked = "custom" if template else format and format_named(format)
    outputs: Outputs = {path: format_of(path, asked) for path in paths}
    if asked and asked not in outputs.values():
        # It takes the place of a .txt file, or of a template's only file, or else is printed.
        only_file = template and len(paths) == 1
        outputs[next((p for p in paths if only_file or outputs[p] == "text"), None)] = asked
    return outputs or {None: "text"}


def _training_and_emitting(
    data: str, options: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The flags for `train` and those for `emit`. `--table` may be for either, or for both."""
    emitting = {name: options[name] for name in EmitOptions.names() if name in options}
    training = {name: value for name, value in options.items() if name not in emitting}
    if "table" in options and "query" not in options:
        from id3gen.engines.connection import dialect_of

        if dialect_of(data):
            training["table"] = options["table"]
            if options.get("shape") not in ("select", "view"):
                del emitting["table"]
    return training, emitting


def _check_used(emitting: dict[str, Any], outputs: Outputs) -> None:
    for name in sorted(emitting):
        if not any(name in accepted(kind) for kind in outputs.values()):
            suited = [kind for kind in FORMATS if name in accepted(kind)]
            raise Id3genError(
                f"{as_flag(name)} applies to none of the outputs, only to: {', '.join(suited)}. "
                f"Add --format {suited[0]}, or -o FILE.{FORMATS[suited[0]].extensions[0]}."
            )


def _reopen(path: str, training: dict[str, Any]) -> api.Model:
    if "rules" in training:
        raise Id3genError(
            f"--rules goes with a table, and {path} is a model. To count rules on a table, run: "
            f"id3gen compile DATA --rules {training['rules']}"
        )
    if too_late := training.keys() - {"positive", "cutoff"}:
        raise Id3genError(
            f"{as_flag(min(too_late))} applies to training, and {path} is already a model."
        )
    model = api.load(path)
    if "cutoff" in training:
        return model.with_cutoff(training["cutoff"], training.get("positive"))
    return model.with_positive(training["positive"]) if training else model


def _emit(model: api.Model, kind: str, emitting: dict[str, Any], template: str | None) -> str:
    options = {name: value for name, value in emitting.items() if name in accepted(kind)}
    return model.emit(kind, template=template if kind == "custom" else None, **options)

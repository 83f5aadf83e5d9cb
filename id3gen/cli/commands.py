"""The commands: thin wrappers over the library, which load heavy modules only when run."""

from typing import Annotated

import typer

from id3gen.cli import audit, compile, diff, explain, inspect, predict, verify

app = typer.Typer(
    help="Compile a table into decision rules: Python, SQL and text that give one answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for module in (compile, inspect, predict, audit, explain, diff, verify):
    app.command(module.__name__.rpartition(".")[2])(module.command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("id3gen", version("id3gen"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass

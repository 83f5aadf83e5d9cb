"""The `id3gen` command: thin wrappers over the library, which load heavy modules only when run."""

import importlib
import os
import sys

import typer

from id3gen.model import Id3genError

app = typer.Typer(
    help="Compile a table into decision rules: Python, SQL and text that give one answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name in ("compile", "inspect", "predict", "audit", "explain", "diff", "verify"):
    try:
        app.command(name)(importlib.import_module(f"id3gen.cli.{name}").command)
    except ModuleNotFoundError:
        continue


@app.callback()
def _root() -> None:
    pass


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin as NumPy loads
    try:
        app()
    except Id3genError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:  # Typer's silent answer to Ctrl-C
            print("Interrupted.", file=sys.stderr)
        raise
    except MemoryError:
        print("Error: Out of memory. Train with --in-database, or on fewer rows.", file=sys.stderr)
        sys.exit(2)

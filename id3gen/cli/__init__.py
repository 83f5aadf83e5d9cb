"""The `id3gen` command: thin wrappers over the library, which load heavy modules only when run."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from id3gen.cli import audit, compile, diff, explain, inspect, predict, verify
from id3gen.errors import Id3genError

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


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin as NumPy loads
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The same bytes as -o writes, sent at once so that a failure shows before the exit.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n", line_buffering=True)
    try:
        app(prog_name="id3gen")
    except Id3genError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # a full disk, say
        print(f"Error: {error}", file=sys.stderr)
        sys.stdout = None  # or Python would try what is buffered again as it exits
        sys.exit(2)
    except MemoryError:
        print("Error: Out of memory. Train with --in-database, or on fewer rows.", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:  # Typer's silent answer to Ctrl-C
            print("Interrupted.", file=sys.stderr)
        raise
    finally:
        gc.freeze()  # spares a last collection, of everything, on the way out

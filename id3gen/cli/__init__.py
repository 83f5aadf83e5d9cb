"""The `id3gen` command: thin wrappers over the library, which load heavy modules only when run."""

import gc
import io
import os
import sys

import typer

from id3gen.cli import audit, compile, diff, explain, inspect, predict, verify
from id3gen.model import Id3genError

app = typer.Typer(
    help="Compile a table into decision rules: Python, SQL and text that give one answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for module in (compile, inspect, predict, audit, explain, diff, verify):
    app.command(module.__name__.rpartition(".")[2])(module.command)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin as NumPy loads
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # the same bytes as -o writes
    try:
        app(prog_name="id3gen")
    except Id3genError as error:
        print(f"Error: {error}", file=sys.stderr)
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

"""The `id3gen` process: its signals, its last message and its exit status.

Little is imported here, since Ctrl-C gives a traceback until `main` runs.
"""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from id3gen.errors import Id3genError

STOP_SIGNALS = [
    number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
]
SIGNALLED = 128  # plus the signal's number is a shell's status for a stopped command
CLOSED_PIPE = SIGNALLED + 13


def main() -> None:
    received = _interrupt_on_signals()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin as NumPy loads
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):  # under -u, a short write goes unnoticed
            sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.detach()))
        # The same bytes as -o writes, sent at once so that a failure shows before the exit.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n", line_buffering=True)
    try:
        from id3gen.cli.commands import app

        app(prog_name="id3gen")
    except BaseException as error:
        if received:  # whatever the error: Typer, drivers and imports each make their own of it
            _exit(SIGNALLED + received[0], "Interrupted.")
        _explain(error)
        raise
    finally:
        gc.freeze()  # spares a last collection, of everything, on the way out


def _interrupt_on_signals() -> list[int]:
    """Make `kill` and a closed terminal unwind as Ctrl-C does, so that temporary files go.

    The list gathers the signals as they come.
    """
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1 or number == signal.SIGINT:  # only a person may cut tidying short
            raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
    return received


def _explain(error: BaseException) -> None:
    """Exit without a traceback, if the error is no fault of id3gen's."""
    if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):
        _exit(CLOSED_PIPE)  # the reader, such as `head`, has all that it wants
    if isinstance(error, Id3genError | OSError):
        _exit(2, f"Error: {error}")
    if isinstance(error, MemoryError):
        _exit(2, "Error: Out of memory. Train with --in-database, or on fewer rows.")


def _exit(status: int, message: str = "") -> NoReturn:
    if message:
        with suppress(OSError):  # the terminal may be gone
            print(message, file=sys.stderr)
    sys.stdout = None  # or Python would try a failed write again as it exits
    sys.exit(status)

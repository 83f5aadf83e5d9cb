"""Progress of a long step: one line, on a terminal only, which is wiped when the step ends."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0
TICK_SECONDS = 0.2
_steps: list[threading.Event] = []  # of nested steps, only the innermost draws


@contextmanager
def progress(step: str) -> Iterator[Callable[[str], None]]:
    """Show `Reading: 40% (3 s)` once a step is slow. The function given sets the `40%`.

    A thread keeps the clock, so one long call, such as a query, needs no updates.
    """
    start, detail, done = time.monotonic(), "", threading.Event()

    def report(text: str) -> None:
        nonlocal detail
        detail = f": {text}"

    def draw() -> None:
        if done.wait(QUIET_SECONDS):
            return
        while not done.wait(TICK_SECONDS):
            if _steps[-1] is done:
                _write(f"{step}{detail} ({time.monotonic() - start:.0f} s)")
        _write("")

    if not (sys.stderr and sys.stderr.isatty()):
        yield report
        return
    _steps.append(done)
    (clock := threading.Thread(target=draw, daemon=True)).start()
    try:
        yield report
    finally:
        done.set()
        clock.join()
        _steps.remove(done)


def _write(line: str) -> None:
    print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

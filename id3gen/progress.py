"""Progress of a long step: one line, on a terminal only, which is wiped when the step ends."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

QUIET_SECONDS = 1.0  # a quicker step shows nothing, and never loads rich


@dataclass(eq=False)
class _RunningStep:
    name: str
    detail: str = ""
    start: float = field(default_factory=time.monotonic)

    def report(self, detail: str) -> None:
        self.detail = detail


_running: list[_RunningStep] = []  # outermost first; nested steps share one line


@contextmanager
def progress(step: str) -> Iterator[Callable[[str], None]]:
    """Show `Reading: 40% (3 s)` once a step is slow. The function given sets the `40%`."""
    running = _RunningStep(step)
    starts_line = not _running and sys.stderr is not None and sys.stderr.isatty()
    _running.append(running)
    try:
        with _live_line() if starts_line else nullcontext():
            yield running.report
    finally:
        _running.remove(running)


@contextmanager
def _live_line() -> Iterator[None]:
    """A thread keeps the clock, so one long call, such as a query, needs no updates."""
    done = threading.Event()
    thread = threading.Thread(target=_draw_until, args=[done], daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _draw_until(done: threading.Event) -> None:
    if done.wait(QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(
        get_renderable=lambda: Text(_line()),  # Text is never read as markup
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ):
        done.wait()


def _line() -> str:
    """The innermost step that has been slow."""
    for step in reversed(_running.copy()):
        seconds = time.monotonic() - step.start
        if seconds >= QUIET_SECONDS:
            title = f"{step.name}: {step.detail}" if step.detail else step.name
            return f"{title} ({seconds:.0f} s)"
    return ""

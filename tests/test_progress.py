import io
import sys
import threading

import pytest

from id3gen.progress import progress

ERASE_LINE, SHOW_CURSOR = "\x1b[2K", "\x1b[?25h"


class Screen(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.terminal = terminal
        self.changed = threading.Condition()

    def isatty(self):
        return self.terminal

    def flush(self):
        with self.changed:
            self.changed.notify_all()

    def shows(self, text, within=10):
        with self.changed:
            return self.changed.wait_for(lambda: text in self.getvalue(), within)


@pytest.fixture
def open_screen(monkeypatch):
    def opened(terminal=True, quiet_seconds=0):
        screen = Screen(terminal)
        monkeypatch.setenv("TERM", "xterm")
        for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(sys, "stderr", screen)
        monkeypatch.setattr("id3gen.progress.QUIET_SECONDS", quiet_seconds)
        return screen

    return opened


def test_a_slow_step_is_shown_as_written_and_then_wiped(open_screen):
    screen = open_screen()
    with progress("Reading [bold]") as report:
        report(":smile: 9 rows")
        assert screen.shows("Reading [bold]: :smile: 9 rows (")
    assert screen.getvalue().endswith(ERASE_LINE)


@pytest.mark.parametrize(("terminal", "quiet_seconds"), [(False, 0), (True, 60)])
def test_a_pipe_and_a_quick_step_get_nothing(open_screen, terminal, quiet_seconds):
    screen = open_screen(terminal, quiet_seconds)
    with progress("Reading"):
        assert not screen.shows("Reading", within=0.3)
    assert screen.getvalue() == ""


def test_an_inner_step_borrows_the_line(open_screen):
    screen = open_screen()
    with progress("Learning") as report:
        with progress("Counting"):
            report("half")
            assert screen.shows("Counting (")
            assert "Learning: half" not in screen.getvalue()
        assert screen.shows("Learning: half (")


def test_a_step_that_fails_restores_the_terminal(open_screen):
    screen = open_screen()
    with pytest.raises(KeyboardInterrupt), progress("Reading"):
        assert screen.shows("Reading (")
        raise KeyboardInterrupt
    assert SHOW_CURSOR in screen.getvalue() and screen.getvalue().endswith(ERASE_LINE)

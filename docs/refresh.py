"""Rewrite the output that the manual shows, by running its examples.

    python docs/refresh.py [PAGE ...]
    .ci/with-databases python docs/refresh.py      also the pages that need PostgreSQL

Read the diff afterwards: the prose around an example may quote its figures.
tests/support/manual.py says how examples are written.
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import manual


def refresh(page: Path) -> str:
    if manual.needs_postgres(page) and "ID3GEN_TEST_POSTGRES" not in os.environ:
        return "skipped, since it needs .ci/with-databases"
    with tempfile.TemporaryDirectory() as scratch:
        text = manual.refreshed(page, Path(scratch))
    if text == page.read_text("utf-8"):
        return "unchanged"
    page.write_text(text, encoding="utf-8", newline="\n")
    return "rewritten"


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or manual.PAGES:
        print(f"{os.path.relpath(page)}: {refresh(page)}")

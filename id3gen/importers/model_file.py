"""A model from a file: saved as JSON, or written as rules."""

import re
from pathlib import Path

from id3gen.errors import Id3genError
from id3gen.model import RuleList, saved

SNIFFED_BYTES = 2**20
# How a list starts, after any comments. It spares most tables a closer look.
OPENING = re.compile(
    r"(\s*+#.*+)*+\s*+((target|column|answers):?|([\w-]++:?[ \t]++)?(if|otherwise|else))\s", re.I
)


def is_rules(path: str | Path) -> bool:
    """Whether a file is named `.rules`, or is a `.txt` that holds rules and not a table."""
    suffix = Path(path).suffix.lower()
    if suffix != ".txt":
        return suffix == ".rules"
    from id3gen.importers.rules_source import RulesSource, decode
    from id3gen.importers.rules_syntax import is_mostly_rules

    start = decode(saved.start_of(path, SNIFFED_BYTES), errors="replace")
    return bool(OPENING.match(start)) and is_mostly_rules(RulesSource(str(path), start))


def is_model(path: str | Path) -> bool:
    return is_rules(path) or saved.is_model(path)


def load_model(path: str | Path) -> RuleList:
    return load_with_notes(path)[0]


def load_with_notes(path: str | Path) -> tuple[RuleList, tuple[str, ...]]:
    if saved.is_model(path) or not is_rules(path):
        return saved.load(path), ()
    from id3gen.importers.rules_file import read_rules

    draft = read_rules(path)
    if draft.to_learn:
        raise Id3genError(
            f"{path} leaves some rows to the learner (`learn`, in {', '.join(draft.to_learn)}), "
            f"so it needs data. Run: id3gen compile DATA --rules {path} -o model.json"
        )
    return draft.model, draft.notes

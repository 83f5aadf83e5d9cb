"""The terminal text of a diff."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from id3gen.audit.printing import answer, show, some
from id3gen.emit.words import plural
from id3gen.emit.wrapping import WIDTH, hang, width

if TYPE_CHECKING:
    from id3gen.audit.diff import Diff

MOST_MOVES = 6
MOST_RULE_IDS = 4


def diff_text(diff: "Diff", limit: int | None) -> str:
    facts = diff.to_dict(limit)
    hidden = diff.regions[limit:] if limit else ()
    return show(
        "diff",
        facts,
        region_count=len(facts["regions"]) + len(hidden) + diff.unlisted,
        main_moves=[_move(move) for move in facts["moves"][:MOST_MOVES]],
        other_move_rows=sum(move["rows"] for move in facts["moves"][MOST_MOVES:]),
        entries=[_entry(number, region) for number, region in enumerate(facts["regions"], 1)],
        hidden_regions=len(hidden),
        hidden_rows=sum(change.rows or 0 for change in hidden),
    )


def _arrow(change: Mapping[str, Any]) -> str:
    return f"{answer(change['old'])} → {answer(change['new'])}"


def _move(move: Mapping[str, Any]) -> str:
    return f"{_arrow(move)}: {plural(move['rows'], 'row')}"


def _entry(number: int, region: Mapping[str, Any]) -> str:
    """A numbered region: on one line if that fits, or else with a line for each condition."""
    lead = f"{number:2d}. "
    margin = " " * len(lead)
    conditions = [condition["text"] for condition in region["conditions"]] or ["every row"]
    conditions[-1] += ":"
    lines = [f"{lead}{' and '.join(conditions)} {_arrow(region)}"]
    if width(lines[0]) > WIDTH:
        lines = [hang(conditions[0], lead, indent=2)]
        lines += [hang(condition, f"{margin}and ", indent=2) for condition in conditions[1:]]
        lines.append(hang(_arrow(region), margin))
    details = [
        f"old {some(region['old_rules'], MOST_RULE_IDS)}",
        f"new {some(region['new_rules'], MOST_RULE_IDS)}",
    ]
    if region["rows"] is not None:
        details.insert(0, plural(region["rows"], "row"))
    return "\n".join([*lines, hang("; ".join(details), margin)])

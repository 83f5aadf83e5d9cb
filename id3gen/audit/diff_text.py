"""The terminal text of a diff."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from id3gen.audit.overlay import untyped
from id3gen.audit.printing import from_to, show, some
from id3gen.emit.documents.summary import answers_are_labels
from id3gen.emit.words import amount, answer, percent, plural, rate_digits
from id3gen.emit.wrapping import WIDTH, hang, width
from id3gen.model import Label

if TYPE_CHECKING:
    from id3gen.audit.diff import Change, Diff

MOST_MOVES = 6
MOST_RULE_IDS = 4
MOST_OUTCOMES = 3
MOST_RATE_ENTRIES = 5
UNLESS_EARLIER = "unless an earlier rule takes the row"
WHERE_TAKEN = f"{UNLESS_EARLIER}, and only where these rules do"


def diff_text(diff: "Diff", limit: int | None) -> str:
    facts = diff.to_dict(limit)
    rate_limit = min(limit, MOST_RATE_ENTRIES) if limit else None
    moves = [
        "; ".join([f"{_arrow(move)}: {plural(move['rows'], 'row')}", *_truly(move, diff.positive)])
        for move in facts["moves"][:MOST_MOVES]
    ]
    return show(
        "diff",
        facts,
        region_count=len(diff.regions) + diff.unlisted,
        rate_region_count=len(diff.rate_regions) + diff.unlisted_rate_regions,
        main_moves=moves,
        result="label" if all(map(answers_are_labels, (diff.old, diff.new))) else "answer",
        other_move_rows=sum(move["rows"] for move in facts["moves"][MOST_MOVES:]),
        answer_list=_listing(diff, diff.regions, facts["regions"], limit),
        rate_list=_listing(diff, diff.rate_regions, facts["rate_regions"], rate_limit),
    )


def _listing(
    diff: "Diff", changes: Sequence["Change"], regions: list[dict[str, Any]], limit: int | None
) -> list[str]:
    """An entry for each of the first regions, and a line for the rest. Empty ones sort last."""
    if limit:
        regions = [region for region in regions[:limit] if region["rows"] != 0]
    entries = [_entry(at, region, diff.positive) for at, region in enumerate(regions, 1)]
    hidden = changes[len(regions) :]
    empty = sum(change.rows == 0 for change in hidden)
    parts = []
    if len(hidden) > empty:
        parts.append(plural(len(hidden) - empty, "more region"))
        if diff.rows is not None:
            parts[0] += f", with {plural(sum(change.rows or 0 for change in hidden), 'row')}"
    if empty:
        parts.append(f"{plural(empty, 'region')} with no row of the table")
    if parts:
        entries.append(hang(f"Not shown: {'; '.join(parts)}. --all lists them."))
    return entries


def _arrow(change: Mapping[str, Any]) -> str:
    return f"{answer(change['old'])} → {answer(change['new'])}"


def _outcome(region: Mapping[str, Any], positive: Label | None) -> str:
    """What changes in a region: its answer, or else its rate."""
    if untyped(region["old"]) != untyped(region["new"]):
        return _arrow(region)
    rates = from_to(region["old_rate"], region["new_rate"])
    name = "confidence" if positive is None else f"rate of {answer(positive)}"
    return f"still {answer(region['new'])}, {name} {rates}"


def _truly(change: Mapping[str, Any], positive: Label | None) -> list[str]:
    """The true labels of the rows that make a change, if they have any."""
    counts = {outcome["label"]: outcome["rows"] for outcome in change["outcomes"]}
    if not counts:
        return []
    labelled = sum(counts.values())
    if positive is not None:
        counts = {positive: counts.get(positive, 0)}
    digits = rate_digits(rows / labelled for rows in counts.values())
    shares = [
        f"{answer(label)} in {amount(rows)} ({percent(rows / labelled, digits)})"
        for label, rows in counts.items()
    ]
    text = f"truly {some(shares, MOST_OUTCOMES)}"
    return [text if labelled == change["rows"] else f"{text} of the {amount(labelled)} labelled"]


def _entry(number: int, region: Mapping[str, Any], positive: Label | None) -> str:
    """A numbered region: on one line if that fits, or else with a line for each condition."""
    lead = f"{number:2d}. "
    margin = " " * len(lead)
    conditions = [condition["text"] for condition in region["conditions"]] or ["every row"]
    conditions[-1] += ":"
    outcome = _outcome(region, positive)
    lines = [f"{lead}{' and '.join(conditions)} {outcome}"]
    if width(lines[0]) > WIDTH:
        lines = [hang(conditions[0], lead, indent=2)]
        lines += [hang(condition, f"{margin}and ", indent=2) for condition in conditions[1:]]
        lines.append(hang(outcome, margin))
    if region["partial"]:
        several = len(region["old_rules"]) + len(region["new_rules"]) > 2
        lines.append(hang(WHERE_TAKEN if several else UNLESS_EARLIER, margin))
    details = [
        f"old {some(region['old_rules'], MOST_RULE_IDS)}",
        f"new {some(region['new_rules'], MOST_RULE_IDS)}",
    ]
    if region["rows"] is not None:
        details = [plural(region["rows"], "row"), *_truly(region, positive), *details]
    return "\n".join([*lines, hang("; ".join(details), margin)])

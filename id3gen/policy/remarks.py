"""What the summary says of rules that were counted on a table."""

from collections.abc import Iterator, Sequence

from id3gen.emit.words import listed, percent, plural, quoted
from id3gen.model import RuleList, Target

MOST_LISTED = 8  # in one line


def findings(model: RuleList, given: Target, *, is_tilted: bool) -> Iterator[str]:
    if not model.training.estimate or model.training.estimate.accuracy is None:
        yield _accuracy_remark(model, is_tilted=is_tilted)
    if empty := [rule.id for rule in model.answering if not rule.rows]:
        yield f"No row of this table gets to {some_listed(empty)}."
    if 0 < len(given.labels) < len(model.target.labels):
        known = set(map(str, given.labels))
        labels = [quoted(label) for label in model.target.labels if str(label) not in known]
        yield f"The table has labels that the rules did not list: {listed(labels, 'and')}."


def lost_tilt(given: RuleList, revised: RuleList) -> Iterator[str]:
    """Text records a positive label, but not the cutoff that may have chosen the answers."""
    is_changed = given.position.keys() != revised.position.keys()
    if is_changed and not given.has_evidence and given.training.positive is not None:
        yield (
            "The new rules give their commonest label. If the old ones were learnt with --cutoff "
            "or --class-weight, give that again, since a .rules file does not record it."
        )


def accuracy_on_table(model: RuleList) -> float | None:
    """On the rows that were counted, but for those whose answer is not a label."""
    labels = model.target.labels
    scored = [rule for rule in model.answering if rule.rows and rule.label in labels]
    if not scored:
        return None
    return sum(rule.counts[labels.index(rule.label)] for rule in scored) / _scored_rows(model)


def _scored_rows(model: RuleList) -> float:
    unscored = (rule.rows for rule in model.answering if rule.label not in model.target.labels)
    return sum(model.counts) - sum(unscored)


def _accuracy_remark(model: RuleList, *, is_tilted: bool) -> str:
    if (accuracy := accuracy_on_table(model)) is None:
        return "No accuracy is given, because no row gets an answer that is a label."
    line, rows = f"Accuracy on this table: {percent(accuracy)}", _scored_rows(model)
    if rows < sum(model.counts):
        line += f", among the {plural(rows, 'row')} whose answer is a label"
    elif not is_tilted:
        line += f", against {percent(max(model.counts) / rows)} for the commonest label"
    return f"{line}. That is no estimate for unseen rows."


def some_listed(items: Sequence[str]) -> str:
    if len(items) > MOST_LISTED:
        items = [*items[: MOST_LISTED - 1], f"{len(items) - MOST_LISTED + 1} more"]
    return listed(items, "and")

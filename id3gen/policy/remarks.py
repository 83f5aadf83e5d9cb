"""What the summary says of rules that were counted on a table."""

from collections.abc import Iterator, Sequence

from id3gen.emit.words import listed, percent, plural, quoted
from id3gen.model import RuleList, Target
from id3gen.model.relabel import reaches
from id3gen.options import TrainOptions

MOST_LISTED = 8  # in one line


def findings(model: RuleList, given: Target, options: TrainOptions) -> Iterator[str]:
    if not model.training.estimate or model.training.estimate.accuracy is None:
        yield _accuracy_remark(model, is_tilted=_is_tilted(options))
    if empty := [rule.id for rule in model.answering if not rule.rows]:
        yield f"No row of this table gets to {some_listed(empty)}."
    if 0 < len(given.labels) < len(model.target.labels):
        known = set(map(str, given.labels))
        labels = [quoted(label) for label in model.target.labels if str(label) not in known]
        yield f"The table has labels that the rules did not list: {listed(labels, 'and')}."


def unmet_options(given: RuleList, revised: RuleList, options: TrainOptions) -> Iterator[str]:
    """A revision needs evidence for each change, so an option alone makes none."""
    positive = revised.training.positive
    if options.max_rules and len(revised.rules) > options.max_rules:
        yield "The list has more rules than --max-rules, which only keeps it from growing."
    if options.cutoff is not None and positive is not None:
        label = revised.target.labels[positive]
        if across := [
            rule.id
            for rule in revised.answering
            if rule.rows
            and rule.label in revised.target.labels
            and reaches(rule.counts, positive, options.cutoff) != (rule.label == label)
        ]:
            yield (
                f"--cutoff alone would change the answer of {some_listed(across)}. To apply it "
                "without a test, compile the saved model with --cutoff."
            )
    is_changed = given.position.keys() != revised.position.keys()
    may_be_tilted = not given.has_evidence and given.training.positive is not None
    if is_changed and may_be_tilted and not _is_tilted(options):
        yield (
            "The new rules give their commonest label. If the old ones were learnt with "
            "--class-weight, give that again, since a .rules file does not record it."
        )


def _is_tilted(options: TrainOptions) -> bool:
    return options.cutoff is not None or bool(options.class_weight)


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

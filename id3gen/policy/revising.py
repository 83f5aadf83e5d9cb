"""Revising a list: make the best-supported change until none is left, and say what was done."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from id3gen.counting.histograms import Flags
from id3gen.emit.words import amount, answer, percent, plural
from id3gen.importers.rules_file import NUMBERED
from id3gen.learn import tuning
from id3gen.learn.constraints import monotone_signs
from id3gen.model import RuleList
from id3gen.model.axes import Atoms
from id3gen.model.monotone import breaches
from id3gen.model.regions import Space
from id3gen.model.rules import ABSTAIN
from id3gen.options import LearnOptions
from id3gen.policy.completing import for_parts
from id3gen.policy.edits import relearnt, significant_edits
from id3gen.policy.evidence import NO_LABEL, SIGNIFICANCE_BITS, RoutedList, description_bits
from id3gen.policy.labelled import LabelledRows, recounted
from id3gen.policy.moves import Edit
from id3gen.policy.remarks import some_listed
from id3gen.policy.splicing import UNNUMBERED, as_list, clause_of, numbered


def revised(
    model: RuleList, rows: LabelledRows, options: LearnOptions
) -> tuple[RuleList, list[str]]:
    """The list as the rows would have it changed, and a note on each change."""
    if _is_what_training_gives(model, rows, options):
        return model, [_tally(model, model)]
    routed = RoutedList(model, rows, _with_least_rows(for_parts(options, rows), rows))
    notes: list[str] = []
    while True:
        refusals: dict[tuple[str, ...], str] = {}
        for edit in significant_edits(routed):
            after = _applied(routed.model, edit)
            if not _is_allowed(routed, replace(routed, model=after)):
                continue
            if not (protected := _protected(routed.model, after)):
                notes.append(_change_note(routed, edit, after))
                routed = replace(routed, model=after)
                break
            if not any(set(protected) & set(others) for others in refusals):
                refusals[protected] = _refusal_note(routed, edit, after, protected)
        else:
            break
    after, merges = _merged(routed, model.position)
    return after, [*notes, *merges, *refusals.values(), _tally(model, after)]


def shifts(before: RuleList, after: RuleList) -> Iterator[str]:
    """Notes on answers that are not labels. They cannot be wrong, but their rows can change."""
    rules = [rule for rule in after.answering if rule.label not in after.target.labels]
    if rules:
        ids = some_listed([rule.id for rule in rules])
        yield f"Left {ids} as written: the answer is not a label."
    for rule in rules:
        if not (before.has_evidence and rule.rows and rule.id in before.position):
            continue
        was = before.rules[before.position[rule.id]]
        both = np.array([was.counts, rule.counts], float)
        bits = description_bits(both.sum(axis=0, keepdims=True)) - description_bits(both)
        if was.rows and bits >= SIGNIFICANCE_BITS + np.log2(len(rules)):
            label = int(np.subtract(rule.probabilities, was.probabilities).argmax())
            old, new = (percent(own.probabilities[label], 0) for own in (was, rule))
            yield (
                f"The rows of {rule.id} have changed: {new} of {plural(rule.rows, 'row')} are "
                f"{answer(after.target.labels[label])}, against {old} when it was last counted."
            )


def _with_least_rows(options: LearnOptions, rows: LabelledRows) -> LearnOptions:
    """A band needs the rows that it would in training, which are fewer in a part of the table."""
    if options.positive is None or options.min_leaf > 1:
        return options
    least = tuning.BAND_ROWS_FACTOR * np.sqrt(rows.source.totals.sum())
    return replace(options, min_leaf=round(np.clip(least, *tuning.BAND_ROWS)))


def _is_what_training_gives(model: RuleList, rows: LabelledRows, options: LearnOptions) -> bool:
    """Such rules stand, though a second look at a part of the rows might find a little more."""
    fresh = rows.learn(rows.source.all_rows, for_parts(options, rows))[0]
    ours, theirs = ([(c.conditions, c.rule.label) for c in m.clauses] for m in (model, fresh))
    return ours == theirs


def _applied(model: RuleList, edit: Edit) -> RuleList:
    """The list after an edit, in which an ID stays only with the same rows and the same answer."""
    clauses = [*model.clauses[: edit.block.start], *edit.clauses, *model.clauses[edit.block.stop :]]
    after = as_list(model, clauses)
    space = Space(model, after)
    old, new = ([space.region(c.conditions) for c in own.clauses] for own in (model, after))
    place = {clause.rule.id: at for at, clause in enumerate(model.clauses)}
    differing = set(old) ^ set(new)

    def id_of(position: int) -> str:
        rule = after.clauses[position].rule
        if rule.id == ABSTAIN.id:
            return rule.id
        touched = any(space.has_rows(new[position] & other) for other in differing)
        for at in [place[rule.id]] if rule.id in place else edit.block:
            was = model.clauses[at].rule
            if was.label != rule.label:
                continue
            ours, theirs = new[: position + 1], old[: at + 1]
            if was.id == rule.id and not touched:
                return was.id
            if _lies_in(space, ours, theirs) and _lies_in(space, theirs, ours):
                return was.id
        return UNNUMBERED

    named = [clause_of(id_of(at), c.conditions, c.rule.label) for at, c in enumerate(after.clauses)]
    return numbered(replace(after, clauses=tuple(named)), place)


def _lies_in(space: Space, one: Sequence[Atoms], other: Sequence[Atoms]) -> bool:
    """Whether every row that the last clause of one list takes, the last of another takes too."""
    *above, region = one
    above = [earlier for earlier in above if space.has_rows(earlier & region)]
    if space.outside(region, [*above, other[-1]]) is not None:
        return False
    rivals = set(other[:-1]) - set(above)
    return all(space.outside(region & rival, above) is None for rival in rivals)


def _gone(before: RuleList, after: RuleList) -> list[str]:
    return [rule.id for rule in before.answering if rule.id not in after.position]


def _protected(before: RuleList, after: RuleList) -> tuple[str, ...]:
    """The rules that an edit would change, and that are a person's policy rather than a fit."""
    return tuple(
        rule.id
        for rule in before.answering
        if rule.id not in after.position
        and not (NUMBERED.fullmatch(rule.id) and rule.label in before.target.labels)
    )


def _is_allowed(before: RoutedList, after: RoutedList) -> bool:
    sizes = zip(after.model.clauses, after.counts.sum(axis=1), strict=True)
    new_sizes = [size for clause, size in sizes if clause.rule.id not in before.model.position]
    if after.options.min_leaf > 1 and any(0 < size < after.options.min_leaf for size in new_sizes):
        return False
    return _abstains_alike(before, after) and _breaches(after) <= _breaches(before)


def _breaches(routed: RoutedList) -> int:
    """How many pairs of rules break --monotone, at this table's rates."""
    schema, positive = routed.rows.source.schema, routed.labeller.positive
    if not routed.options.monotone or positive is None:
        return 0
    model = recounted(routed.model, routed.rows)
    return sum(
        len(list(breaches(model, name, sign, positive, schema.orders.get(name, ()))))
        for name, sign in monotone_signs(routed.options.monotone, schema).items()
    )


def _abstains_alike(before: RoutedList, after: RoutedList) -> bool:
    """Which rows get no answer is for a person to say."""

    def unanswered(routed: RoutedList) -> Flags:
        return np.array([c.rule.id == ABSTAIN.id for c in routed.model.clauses])[routed.positions]

    return not before.model.abstains or np.array_equal(unanswered(before), unanswered(after))


def _merged(routed: RoutedList, given: Collection[str]) -> tuple[RuleList, list[str]]:
    """Where all of a block's rules are new, no ID is at stake, and fewer rules may do as well."""
    limit, notes = len(routed.model.clauses), []
    while limit > 0:
        limit -= 1
        block = routed.blocks[limit]
        ids = {routed.model.clauses[at].rule.id for at in block}
        if len(block) == 1 or not ids.isdisjoint(given) or not routed.counts[block].any():
            continue
        edit = relearnt(routed, block)
        if len(edit.clauses) >= len(block):
            continue
        after = replace(routed, model=_applied(routed.model, edit))
        if _is_allowed(routed, after) and next(significant_edits(after), None) is None:
            notes.append(_change_note(routed, replace(edit, what="need fewer rules"), after.model))
            routed, limit = after, min(block.start, len(after.model.clauses))
    return routed.model, notes


def _change_note(routed: RoutedList, edit: Edit, after: RuleList) -> str:
    gone, added = some_listed(_gone(routed.model, after)), some_listed(_gone(after, routed.model))
    return f"Replaced {gone} by {added or 'no rule'}, to {edit.what}. {_figures(routed, after)}"


def _refusal_note(routed: RoutedList, edit: Edit, after: RuleList, protected: Sequence[str]) -> str:
    return (
        f"Left {some_listed(protected)} as written, though the table gives reason to {edit.what}. "
        + _figures(routed, after, would=True)
    )


def _figures(routed: RoutedList, after: RuleList, *, would: bool = False) -> str:
    """What a change does to the rows: to their answers, or else to the rates."""
    rows, other = routed.rows, replace(routed, model=after)
    weights = rows.weights * rows.source.label_weights[rows.labels]
    was, now = routed.answers[routed.positions], other.answers[other.positions]
    changed = (was != now) & (was != NO_LABEL) & (now != NO_LABEL)
    sentences = []
    if changed.any():
        old, new = (weights[changed & (rows.labels == own)].sum() for own in (was, now))
        sentences.append(
            f"Of the {plural(weights[changed].sum(), 'row')} whose answer "
            f"{'would change' if would else 'changes'}, the new one is right for {amount(new)} "
            f"and the old one for {amount(old)}."
        )
    if routed.by_rates and not np.array_equal(routed.positions, other.positions):
        sentences.append(
            f"The rates go from {_rates(routed, after)} to {_rates(other, routed.model)}."
        )
    return " ".join(sentences)


def _rates(routed: RoutedList, other: RuleList) -> str:
    """The rates of the rules that another list lacks."""
    counts = routed.counts * routed.rows.source.label_weights
    rates = [
        f"{percent(own[routed.labeller.positive] / own.sum(), 0)} of {plural(own.sum(), 'row')}"
        for clause, own in zip(routed.model.clauses, counts, strict=True)
        if clause.rule.id not in other.position and np.any(own)
    ]
    return some_listed(rates) or "none"


def _tally(before: RuleList, after: RuleList) -> str:
    total, gone = len(before.answering), len(_gone(before, after))
    if not gone:
        return "The revision changed nothing."
    return f"The revision kept {total - gone:,} of {plural(total, 'rule')}, with their IDs."

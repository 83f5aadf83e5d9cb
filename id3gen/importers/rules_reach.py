"""Whether every row of a written list finds a rule, and every rule a row."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import prod
from operator import or_

from id3gen.emit.words import describe, listed
from id3gen.importers.rules_source import Mistake, RulesSource, Span
from id3gen.model import Clause, Interval, RuleList, Values
from id3gen.model.axes import Atoms
from id3gen.model.regions import BUDGET, Reach, Space, TooIntricateError
from id3gen.model.rules import ABSTAIN

BATCH = 32  # regions that one test against their hull can rule out
MOST_NAMED = 8  # of the rules that hide another
# A rule that never fires changes no answer, so the search for such rules may be cut short.
SEARCH_STEPS = 10 * BUDGET  # comparisons of a rule with one above it, over the whole list
ADD_OTHERWISE = "Add `otherwise ANSWER` after this rule, for the rows that no rule matches"


def checked(
    model: RuleList, spans: Sequence[Span], source: RulesSource
) -> tuple[RuleList, tuple[str, ...]]:
    """The list, ending in a rule without conditions, and any notes. `spans` are of its clauses."""
    *above, last = model.clauses
    if not last.conditions and model.fingerprint in source.text:
        return model, ()  # it is as id3gen wrote it
    reach = Reach(replace(model, clauses=(*model.clauses, Clause((), ABSTAIN))))
    stated = reach.regions[: len(model.clauses) if last.conditions else len(above)]
    notes: tuple[str, ...] = ()
    # Whole rules, as --flat prints them, are too many for a search, and need none.
    if not _is_partition(stated, reach.space):
        if (stopped := _note_hidden(reach, model, spans, source)) is not None:
            notes = (
                f"The search for rules that can never fire gave up at {source.name}:"
                f"{source.line_of(spans[stopped])}, since so many rules overlap. "
                "Those from there on were not checked. This changes no answer.",
            )
        if last.conditions and (advice := _uncovered(reach, model)):
            source.note(Mistake(spans[-1], advice))
    source.stop_if_mistaken()
    # The rules cover every row, so the last takes whatever is left.
    return replace(model, clauses=(*above, Clause((), replace(last.rule, conditions=())))), notes


def _is_partition(regions: Sequence[Atoms], space: Space) -> bool:
    """Whether every row is in exactly one region: their sizes add up, and no two overlap."""

    def size(region: Atoms) -> int:
        return prod((region & axis.whole).bit_count() for axis in space.axes.values())

    sizes = list(map(size, regions))
    if not all(sizes) or sum(sizes) != size(space.whole):
        return False
    for start in range(0, len(regions), BATCH):
        batch = regions[start : start + BATCH]
        hull = reduce(or_, batch)
        for offset, region in enumerate(regions[start:]):
            if space.has_rows(region & hull) and any(
                space.has_rows(region & other) for other in batch[:offset]
            ):
                return False
    return True


def _note_hidden(
    reach: Reach, model: RuleList, spans: Sequence[Span], source: RulesSource
) -> int | None:
    """Note each rule that can never fire. If the search gives up, the position at which it does."""
    missing = [
        Interval.only_missing(c.name) if c.kind == "number" else Values(c.name, missing=True)
        for c in model.columns
    ]
    steps = 0
    for position, clause in enumerate(model.clauses):
        if not clause.conditions:
            break
        steps += position
        if steps > SEARCH_STEPS:
            return position
        # Few conditions hold for a missing value, so such a row usually spares the full search.
        tested = {test.column for test in clause.conditions}
        sparse = [*clause.conditions, *(test for test in missing if test.column not in tested)]
        try:
            if reach.witness(position, sparse) is None and not reach.can_fire(position):
                why = _hidden_by(reach.hiding(position), model, spans, source)
                source.note(Mistake(spans[position], f"{clause.rule.id} can never fire: {why}"))
        except TooIntricateError:
            return position
    return None


def _hidden_by(
    hiding: Sequence[int], model: RuleList, spans: Sequence[Span], source: RulesSource
) -> str:
    if not hiding:
        return "no row meets its conditions."
    names = [
        f"{model.clauses[position].rule.id} (line {source.line_of(spans[position])})"
        for position in hiding[:MOST_NAMED]
    ]
    if len(hiding) > MOST_NAMED:
        names.append(f"{len(hiding) - MOST_NAMED} more")
    verb = "takes" if len(hiding) == 1 else "take"
    return f"{listed(names, 'and')} {verb} all its rows. Move it up, or remove it."


def _uncovered(reach: Reach, model: RuleList) -> str | None:
    try:
        rows = reach.witness(len(model.clauses))
    except TooIntricateError:
        rows = {}
    if rows is None:
        return None
    example = " and ".join(describe(test, model.column[name]) for name, test in rows.items())
    return f"{ADD_OTHERWISE}, such as those where {example}." if rows else f"{ADD_OTHERWISE}."

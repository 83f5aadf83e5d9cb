"""Whether every row of a written list finds a rule, and every rule a row."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from math import prod
from operator import or_

from id3gen.emit.words import describe, listed
from id3gen.importers.rules_source import Mistake, RulesSource, Span
from id3gen.model import Clause, Interval, RuleList, Values
from id3gen.model.axes import Atoms
from id3gen.model.regions import Reach, Space, TooIntricateError
from id3gen.model.rules import ABSTAIN

BATCH = 32  # regions that one test against their hull can rule out
MOST_NAMED = 8  # of the rules that hide another
# A rule that never fires changes no answer, so the search for such rules may be cut short.
SEARCH_SECONDS = 5
ADD_OTHERWISE = "Add `otherwise ANSWER` after this rule, for the rows that no rule matches"


def checked(model: RuleList, spans: Sequence[Span], source: RulesSource) -> RuleList:
    """The list, ending in a rule without conditions. `spans` holds the text of each clause."""
    *above, last = model.clauses
    if not last.conditions and model.fingerprint in source.text:
        return model  # it is as id3gen wrote it
    reach = Reach(replace(model, clauses=(*model.clauses, Clause((), ABSTAIN))))
    stated = reach.regions[: len(model.clauses) if last.conditions else len(above)]
    # Whole rules, as --flat prints them, are too many for a search, and need none.
    if not _is_partition(stated, reach.space):
        with suppress(TooIntricateError):
            for position in _hidden(reach, model):
                why = _hidden_by(reach.hiding(position), model, spans, source)
                message = f"{model.clauses[position].rule.id} can never fire: {why}"
                source.note(Mistake(spans[position], message))
        if last.conditions and (advice := _uncovered(reach, model)):
            source.note(Mistake(spans[-1], advice))
    source.stop_if_mistaken()
    # The rules cover every row, so the last takes whatever is left.
    return replace(model, clauses=(*above, Clause((), replace(last.rule, conditions=()))))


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


def _hidden(reach: Reach, model: RuleList) -> Iterator[int]:
    deadline = time.process_time() + SEARCH_SECONDS
    missing = [
        Interval.only_missing(c.name) if c.kind == "number" else Values(c.name, missing=True)
        for c in model.columns
    ]
    for position, clause in enumerate(model.clauses):
        if not clause.conditions or time.process_time() > deadline:
            return
        # Few conditions hold for a missing value, so such a row usually spares the full search.
        tested = {test.column for test in clause.conditions}
        sparse = [*clause.conditions, *(test for test in missing if test.column not in tested)]
        if reach.witness(position, sparse) is None and not reach.can_fire(position):
            yield position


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

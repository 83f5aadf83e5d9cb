"""Whether every row of a written list finds a rule, and every rule a row."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from id3gen.emit.words import describe, listed
from id3gen.importers.rules_source import Mistake, RulesSource, Span
from id3gen.model import Clause, RuleList
from id3gen.model.regions import Reach, TooIntricateError
from id3gen.model.rules import ABSTAIN

MOST_NAMED = 8  # of the rules that hide another
ADD_OTHERWISE = "Add `otherwise ANSWER` after this rule, for the rows that no rule matches"


def checked(model: RuleList, spans: Sequence[Span], source: RulesSource) -> RuleList:
    """The list, ending in a rule without conditions. `spans` holds the text of each clause."""
    *above, last = model.clauses
    if not last.conditions and model.fingerprint in source.text:
        return model  # it is as id3gen wrote it
    reach = Reach(replace(model, clauses=(*model.clauses, Clause((), ABSTAIN))))
    with suppress(TooIntricateError):  # a rule that never fires changes no answer
        for position, clause in enumerate(model.clauses):
            if clause.conditions and not reach.can_fire(position):
                why = _hidden_by(reach.hiding(position), model, spans, source)
                source.note(Mistake(spans[position], f"{clause.rule.id} can never fire: {why}"))
    if last.conditions and (message := _uncovered(reach, model)):
        source.note(Mistake(spans[-1], message))
    source.stop_if_mistaken()
    # Whole rules cover every row, so the last takes whatever is left.
    return replace(model, clauses=(*above, Clause((), replace(last.rule, conditions=()))))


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

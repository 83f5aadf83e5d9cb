"""Remarks on the rules of a list that break `--monotone`."""

from id3gen.emit.words import listed, named, percent, quoted, rate_digits
from id3gen.learn.constraints import monotone_signs
from id3gen.model import NewValue, RuleList, Value
from id3gen.model.columns import format_number
from id3gen.model.monotone import Breach, breaches
from id3gen.options import Pairs
from id3gen.schema.table import Schema

BREACHES_NAMED = 3  # for each column; more would bury the summary


def monotone_remarks(model: RuleList, schema: Schema, monotone: Pairs) -> list[str]:
    """What breaks the constraint, in rules with a positive label that were counted on a table."""
    remarks = []
    for column, sign in monotone_signs(monotone, schema).items():
        positive = model.training.positive
        assert positive is not None
        flag = f"--monotone {column}={'up' if sign > 0 else 'down'}"
        found = list(breaches(model, column, sign, positive, schema.orders.get(column, ())))
        for breach in found[:BREACHES_NAMED]:
            rules = f"{breach.lower_rule.id} and {breach.higher_rule.id}"
            remarks.append(f"{rules} break {flag}: {_example(breach, column, model, positive)}.")
        if len(found) > BREACHES_NAMED:
            remarks.append(f"In all, {len(found):,} pairs of rules break {flag}.")
    return remarks


def _example(breach: Breach, column: str, model: RuleList, positive: int) -> str:
    rates = [rule.probabilities[positive] for rule in (breach.lower_rule, breach.higher_rule)]
    before, after = (percent(rate, rate_digits(rates)) for rate in rates)
    text = (
        f"the rate of {quoted(model.target.labels[positive])} goes from {before} to {after} "
        f"as {named(column)} goes from {_cell(breach.lower_value)} to {_cell(breach.higher_value)}"
    )
    if not breach.row:
        return text
    cells = [f"{named(name)} is {_cell(value)}" for name, value in breach.row.items()]
    return f"{text}, in a row where {listed(cells, 'and')}"


def _cell(value: Value) -> str:
    if value is None:
        return "missing"
    if isinstance(value, NewValue):
        return quoted(value.text) if value.text else "new"
    return quoted(value) if isinstance(value, str) else format_number(value)

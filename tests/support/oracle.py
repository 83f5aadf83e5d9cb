"""A naive evaluator of a model's rules, against which everything that gives answers is checked.

It reads only the fields of columns, conditions and rules, and calls none of the product's code
for reading a cell, testing membership or routing a row. It knows plain cells, as code does.
"""

MISSING, NEW = object(), object()


def by_oracle(tree, rows):
    """Each row's label, rule and confidence."""
    rules = [rule_for(tree, row) for row in rows]
    return [(rule.label, rule.id, rule.confidence) for rule in rules]


def rule_for(tree, row):
    """The one rule whose conditions a row meets, or R0 if there is none."""
    values = {column.name: read(column, row[column.name]) for column in tree.columns}
    matches = [
        rule
        for rule in tree.rules
        if rule.id != "R0" and all(meets(values[test.column], test) for test in rule.conditions)
    ]
    (rule,) = matches or [rule for rule in tree.rules if rule.id == "R0"]
    return rule


def meets(value, condition):
    if value is MISSING:
        return condition.missing
    if value is NEW:
        return condition.new
    if isinstance(value, str):
        return value in condition.values
    if value < condition.low or value > condition.high:
        return False
    if value == condition.low and not condition.low_closed:
        return False
    return value != condition.high or condition.high_closed


def read(column, cell):
    """A cell as a float, a known category, MISSING or NEW."""
    if cell is None or cell != cell or cell == "" or cell in column.missing:
        return MISSING
    if column.kind == "number":
        return MISSING if float(cell) in map(_number, column.missing) else float(cell)
    return _category(column, str(cell))


def _category(column, text):
    for value in column.values:
        if text == value or text in column.variants.get(value, ()):
            return value
    # A typed table holds category 7 as 7.0, and true as True or 1.
    same = {"false": "0", "true": "1"} if _is_flag(column) else {}
    for value in column.values:
        if _untyped(text, same) == _untyped(value, same):
            return value
    return NEW


def _is_flag(column):
    return {value.lower() for value in column.values} in ({"false", "true"}, {"0", "1"})


def _untyped(text, same):
    return same.get(text.lower(), text.removesuffix(".0"))


def _number(text):
    try:
        return float(text)
    except ValueError:
        return None

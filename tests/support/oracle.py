"""A naive evaluator of a model's rules, against which everything that gives answers is checked.

It reads only the fields of columns, conditions and rules, and calls none of the product's code
for reading a cell, testing membership or routing a row.
"""

import re
import unicodedata

PAIRS = [("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"), ("0", "1")]
MISSING, NEW = object(), object()


def by_oracle(tree, rows):
    """Each row's label, rule and confidence."""
    rules = [rule_for(tree, row) for row in rows]
    return [(rule.label, rule.id, rule.confidence) for rule in rules]


def rule_for(tree, row):
    """A written list's first match. Of a tree, the one rule that a row meets, or else R0."""
    values = {column.name: read(column, row[column.name]) for column in tree.columns}
    if not tree.nodes:
        return next(
            clause.rule
            for clause in tree.clauses
            if all(meets(values[test.column], test) for test in clause.conditions)
        )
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
    if column.kind == "category":
        return _category(column, str(cell))
    if isinstance(cell, str):
        if cell.strip().lower() in ("", "?", *(text.strip().lower() for text in column.missing)):
            return MISSING
        cell = _amount(cell, column)
    return MISSING if float(cell) in map(_number, column.missing) else float(cell)


def _amount(text, column):
    """The number in a well-formed cell."""
    is_grouped = column.notation.group == "." and re.search(r"\.\d{3}", text)
    if _number(text) is not None and not is_grouped:
        return float(text)
    digits = "".join(c for c in text if c.isdigit() or c == column.decimal).replace(",", ".")
    sign = "-" if set(text) & set("-(\u2212") else ""
    return float(f"{sign}{digits or 0}{'e-2' if '%' in text else ''}")


def _category(column, text):
    seen = {t: value for value in column.values for t in (value, *column.variants.get(value, ()))}
    seen = {"": MISSING, "?": MISSING, **dict.fromkeys(column.missing, MISSING), **seen}
    if text in seen:
        return seen[text]
    is_ascii = all(each.isascii() for each in seen)
    if len({(t.strip(" "), v) for t, v in seen.items()}) == len({t.strip(" ") for t in seen}):
        text, seen = text.strip(" "), {t.strip(" "): v for t, v in seen.items()}
        if is_ascii and text.isascii() and not _has_twins(seen):
            text, seen = text.lower(), {t.lower(): v for t, v in seen.items()}
    if text in seen:
        return seen[text]
    matches = {value for each, value in seen.items() if text in _forms(each, column)}
    return matches.pop() if len(matches) == 1 else NEW


def _has_twins(seen):
    return len({(t.lower(), v) for t, v in seen.items()}) > len({t.lower() for t in seen})


def _forms(text, column):
    """A typed table holds category 7 as 7.0, and yes as True or 1."""
    if any({value.lower() for value in column.values} <= set(pair) for pair in PAIRS):
        for side in zip(*PAIRS, strict=True):
            if text.lower() in side:
                return {*side, f"{side[-1]}.0", f"{text}.00"}
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.0+)?", text):
        return {text.partition(".")[0] + end for end in ("", ".0", ".00")}
    cases = (text, text.upper(), text.lower(), text.title(), text.capitalize())
    return {unicodedata.normalize(form, case) for form in ("NFC", "NFD") for case in cases}


def _number(text):
    try:
        return float(text)
    except ValueError:
        return None

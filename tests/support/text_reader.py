"""A reader of printed rule lists, which knows only the grammar in docs/documents.md."""

import ast
import re
from dataclasses import replace

from id3gen.model import Clause, Column, Interval, Rule, RuleList, Target, Training, Values

QUOTED = r'"(?:[^"\\]|\\.)*"'


def read_back(text):
    """The text's rules and declarations, as a model without evidence."""
    text = re.sub(rf"(?s)({QUOTED})|#[^\n]*", lambda found: found[1] or "", text)
    text = re.sub(r"\\\n +", "", text)
    # With each quoted text put aside, no keyword or sign is left that is not one.
    texts = [ast.literal_eval(each) for each in re.findall(QUOTED, text)]
    numbers = iter(range(len(texts)))
    text = re.sub(QUOTED, lambda _: f'"{next(numbers)}"', text)
    statements = [" ".join(each.split()) for each in re.split(r"\n(?=\S)", text) if each.strip()]
    return Reader(texts).model(statements)


class Reader:
    def __init__(self, texts):
        self.texts = texts
        self.columns = {}

    def text(self, word):
        return self.texts[int(word[1:-1])] if word.startswith('"') else word

    def label(self, word):
        if word == "no answer":
            return None
        if re.fullmatch(r"True|False|-?\d+(\.\d+)?(e[-+]\d+)?", word):
            return ast.literal_eval(word)
        return self.text(word)

    def model(self, statements):
        rules, former = [], None
        for statement in statements:
            first, rest = statement.split(" ", 1)
            if first == "target":
                name, labels = rest.split("; ")[0].split(": ")
                target = Target(self.text(name), tuple(map(self.label, labels.split(", "))))
            elif first == "column":
                self.declare(*rest.split(": "))
            elif first == "fingerprint":
                former = tuple(reversed(rest.split(" for ")))
            else:
                rules.append((first, rest))
        clauses = tuple(self.clause(*rule) for rule in rules)
        return RuleList(target, tuple(self.columns.values()), clauses, Training(0), (), (), former)

    def declare(self, name, facts):
        kind, *facts = facts.split("; ")
        column = Column(self.text(name), "number")
        if kind != "number":
            spellings = [tuple(map(self.text, each.split(" or "))) for each in kind.split(", ")]
            variants = {texts[0]: texts[1:] for texts in spellings if texts[1:]}
            column = Column(column.name, "category", tuple(s[0] for s in spellings), variants)
        for fact in facts:
            if fact == "decimal comma":
                column = replace(column, decimal=",")
            else:
                missing = fact.removeprefix("missing is ").split(" or ")
                column = replace(column, missing=tuple(map(self.text, missing)))
        self.columns[column.name] = column

    def clause(self, rule_id, rest):
        if rest.startswith("otherwise "):
            return Clause((), Rule(rule_id, self.label(rest.removeprefix("otherwise "))))
        conditions, answer = rest.removeprefix("if ").split(" then ")
        tests = tuple(map(self.condition, conditions.split(" and ")))
        return Clause(tests, Rule(rule_id, self.label(answer)))

    def condition(self, words):
        if words.endswith("*"):
            test = replace(self.condition(words[:-1]), missing=True)
            return replace(test, new=True) if isinstance(test, Values) else test
        if " is " not in words:
            return self.comparison(words)
        name, items = words.split(" is ")
        column = self.columns[self.text(name)]
        negated = items.startswith("not ") or items == "anything"
        items = set(re.split(", | n?or ", items.removeprefix("not "))) - {"anything", "nothing"}
        missing, new = ("missing" in items) != negated, ("new" in items) != negated
        values = frozenset(map(self.text, items - {"missing", "new"}))
        if column.kind == "category":
            values = frozenset(column.values) - values if negated else values
            return Values(column.name, values, missing, new)
        if values:
            (number,) = map(float, values)
            return Interval(column.name, number, number, missing=missing)
        if negated:
            return Interval(column.name, missing=missing)
        return Interval.only_missing(column.name, missing)

    def comparison(self, words):
        missing = words.endswith(" or missing")
        *left, sign, cut = re.split(" ([<>]=?) ", words.removesuffix(" or missing"))
        test = Interval(self.text(left[-1]), missing=missing)
        if len(left) == 3:
            test = replace(test, low=float(left[0]), low_closed=left[1] == "<=")
        if sign.startswith(">"):
            return replace(test, low=float(cut), low_closed=sign == ">=")
        return replace(test, high=float(cut), high_closed=sign == "<=")

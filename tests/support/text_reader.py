"""The product's own reader of rule lists, for text that is not in a file."""

from id3gen.importers.rules_file import compile_rules
from id3gen.importers.rules_source import RulesSource


def draft_of(text, table=None):
    return compile_rules(RulesSource("policy.rules", text), table)


def read_back(text, table=None):
    return draft_of(text, table).model

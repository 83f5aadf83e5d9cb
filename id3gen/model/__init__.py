"""What a model is: columns, conditions, ordered rules and a tree. Standard library only."""

from id3gen.model.columns import Column, Label, NewValue, Target, Value
from id3gen.model.conditions import Condition, Interval, Region, Values, anything, narrow
from id3gen.model.record import Estimate, Training
from id3gen.model.rule_list import RuleList
from id3gen.model.rules import Clause, Rule
from id3gen.model.tree import Node, Tree

__all__ = [
    "Clause",
    "Column",
    "Condition",
    "Estimate",
    "Interval",
    "Label",
    "NewValue",
    "Node",
    "Region",
    "Rule",
    "RuleList",
    "Target",
    "Training",
    "Tree",
    "Value",
    "Values",
    "anything",
    "narrow",
]

"""What a model is: columns, conditions, a tree and its rules. Standard library only."""

from id3gen.model.columns import Column, Label, NewValue, Target, Value
from id3gen.model.conditions import Condition, Interval, Region, Values, anything, narrow
from id3gen.model.rules import Rule
from id3gen.model.tree import Estimate, Node, Training, Tree

__all__ = [
    "Column",
    "Condition",
    "Estimate",
    "Interval",
    "Label",
    "NewValue",
    "Node",
    "Region",
    "Rule",
    "Target",
    "Training",
    "Tree",
    "Value",
    "Values",
    "anything",
    "narrow",
]

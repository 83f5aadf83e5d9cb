"""New answers for the same rules, from the counts that they hold."""

from collections.abc import Sequence
from dataclasses import replace

from id3gen.errors import Id3genError
from id3gen.model.columns import Label
from id3gen.model.rule_list import RuleList
from id3gen.model.rules import ABSTAIN, Rule
from id3gen.model.tree import Node

CUTOFF_TIE = 1e-12  # a rate this little under the cutoff reaches it


def with_cutoff(model: RuleList, cutoff: float, positive: Label | None = None) -> RuleList:
    """The rules whose rate reaches `cutoff` give the positive label, and no others do.

    The others give their commonest other label. Conditions, counts and IDs stay as they are.
    """
    index = model.training.positive if positive is None else model.target.index(positive)
    if index is None:
        raise Id3genError("--cutoff needs --positive LABEL, the label whose rate it cuts.")
    if not 0 < cutoff < 1:
        raise Id3genError(f"--cutoff is a rate between 0 and 1, not {cutoff}.")
    if not all(rule.probabilities for rule in model.answering):
        raise Id3genError("--cutoff needs each rule's rate, and some of these rules have no rows.")

    nodes = _nodes(model.nodes, index, cutoff)
    leaf_labels = {node.rule: node.label for node in nodes}

    def relabelled(rule: Rule) -> Rule:
        if rule.id == ABSTAIN.id:
            return rule
        if nodes:
            label = leaf_labels[rule.id]
        else:
            label = _label(rule.counts if rule.rows else rule.probabilities, index, cutoff)
        return replace(rule, label=model.target.labels[label], confidence=rule.probabilities[label])

    clauses = tuple(replace(clause, rule=relabelled(clause.rule)) for clause in model.clauses)
    options = {name: x for name, x in model.training.options.items() if name != "class_weight"}
    options |= {"positive": model.target.labels[index], "cutoff": cutoff}
    training = model.with_positive(model.target.labels[index]).training
    estimate = training.estimate
    if estimate and clauses != model.clauses:
        # AUC and KS follow from the rates, which no cutoff changes.
        estimate = None if estimate.auc is None else replace(estimate, accuracy=None)
    training = replace(training, options=options, estimate=estimate)
    return replace(model, clauses=clauses, nodes=nodes, training=training)


def _nodes(nodes: Sequence[Node], positive: int, cutoff: float) -> tuple[Node, ...]:
    """A node that no row reached follows its parent, as it did in training."""
    relabelled: list[Node] = []
    for node in nodes:
        if node.parent is None or any(node.counts):
            label = _label(node.counts, positive, cutoff)
        else:
            label = relabelled[node.parent].label
        relabelled.append(replace(node, label=label))
    return tuple(relabelled)


def reaches(counts: Sequence[float], positive: int, cutoff: float) -> bool:
    return counts[positive] >= (cutoff - CUTOFF_TIE) * sum(counts)


def _label(counts: Sequence[float], positive: int, cutoff: float) -> int:
    if reaches(counts, positive, cutoff):
        return positive
    others = (label for label in range(len(counts)) if label != positive)
    return max(others, key=counts.__getitem__, default=positive)

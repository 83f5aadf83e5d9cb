"""The changes that a revision tries, and the order in which it makes those that are significant."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import log2

import numpy as np

from id3gen.counting.histograms import Ints
from id3gen.emit.words import answer, listed, named
from id3gen.model import Condition, RuleList, Values
from id3gen.model.flatten import flatten
from id3gen.policy.evidence import NO_LABEL, RoutedList, description_bits, discarded_bits, wealth
from id3gen.policy.labelled import LabelledRows
from id3gen.policy.moves import Edit, moves
from id3gen.policy.splicing import clause_of, under


def significant_edits(routed: RoutedList) -> Iterator[Edit]:
    """Best first. Several rules are learnt anew together only if no smaller change is left."""
    singles = (range(at, at + 1) for at in range(len(routed.model.clauses)))
    small = [*moves(routed), *_relearnt_blocks(routed, singles)]
    yield from _ranked(routed, _new_answers(routed), small)
    larger = (block for block in routed.blocks if len(block) > 1)
    yield from _ranked(routed, (), _relearnt_blocks(routed, larger))


def _ranked(routed: RoutedList, answers: Iterable[Edit], others: Iterable[Edit]) -> list[Edit]:
    """Of the changes that pass, the best is the one that describes the labels most briefly.

    So rows join a neighbouring rule if they are like its own, and otherwise get a new rule.
    """
    needed = routed.needed_bits
    passed = [(0.0, edit) for edit in answers if edit.evidence - edit.naming_bits >= needed]
    for edit in others:
        if routed.by_rates or edit.evidence - edit.naming_bits >= needed:
            before, after = routed.counts, routed.counts_after(edit.block, edit.clauses)
            net = description_bits(before) - description_bits(after) - edit.naming_bits
            # The old rates are known already, so giving them up saves nothing.
            if not routed.by_rates or net - discarded_bits(before, after) >= needed:
                passed.append((net, edit))
    return [edit for _, edit in sorted(passed, key=lambda pair: -pair[0])]


def _new_answers(routed: RoutedList) -> Iterator[Edit]:
    labels, best = routed.model.target.labels, routed.labeller.labels(routed.counts.T)
    for at in np.flatnonzero((best != routed.answers) & routed.counts.any(axis=1)).tolist():
        block, clause, label = range(at, at + 1), routed.model.clauses[at], labels[best[at]]
        lines = routed.lines(block)
        bits = wealth(routed.winnings(lines, np.full(len(lines), best[at])).sum(axis=0))
        what = f"change the answer from {answer(clause.rule.label)} to {answer(label)}"
        changed = clause_of(clause.rule.id, clause.conditions, label)
        yield Edit(what, block, [changed], float(bits), log2(max(len(labels) - 1, 1)))


def _relearnt_blocks(routed: RoutedList, blocks: Iterable[range]) -> Iterator[Edit]:
    for block in blocks:
        gives_labels = (routed.answers[block] != NO_LABEL).all()
        if gives_labels and routed.most_bits(block) >= routed.needed_bits:
            yield relearnt(routed, block)


def relearnt(routed: RoutedList, block: range) -> Edit:
    """The learner's rules for the rows of a block, which must have some."""
    lines, shared = routed.lines(block), routed.model.clauses[block[-1]].conditions
    options = replace(routed.options, on_missing=None)
    if options.max_rules:
        room = max(options.max_rules - len(routed.model.rules), 0)
        options = replace(options, max_rules=len(block) + room)
    if options.max_depth:
        options = replace(options, max_depth=max(options.max_depth - len(shared), 0))
    learnt, what = routed.rows.learn_part(lines, options)[0], "learn these rules anew"
    if len(block) == 1 and learnt.columns:
        learnt = _keeping_answer(learnt, int(routed.answers[block.start]), routed.rows, lines)
        what = f"split the rule by {listed([*map(named, learnt.column)], 'and')}"
    clauses = under(shared, learnt)
    after = routed.labels_of(clauses)[routed.rows.route(clauses, lines)[lines]]
    bits = float(wealth(routed.winnings(lines, after).sum(axis=0)))
    return Edit(what, block, clauses, bits, _tree_bits(routed, learnt, lines))


def _tree_bits(routed: RoutedList, learnt: RuleList, lines: Ints) -> float:
    """The bits that name a tree among all that the learner might have given."""
    values = {name: len(np.unique(routed.rows.cells[name][lines])) for name in learnt.column}
    # Bands pay for their rates instead of their labels.
    label_bits = 0 if routed.by_rates else log2(len(learnt.target.labels))
    bits = label_bits
    for at, node in enumerate(learnt.nodes):
        if branches := learnt.tree.branches(at):
            column = learnt.column[branches[0][0].column]
            choices = min(values[column.name], sum(node.counts) + 1)
            parting = choices - 1 if column.kind == "category" else log2(choices)
            bits += log2(len(routed.rows.learnable)) + (parting + label_bits) * (len(branches) - 1)
    return bits


def _keeping_answer(learnt: RuleList, label: int, rows: LabelledRows, lines: Ints) -> RuleList:
    """Cells that no row at a split holds, such as missing ones, go where the old answer stays."""
    tree, nodes = learnt.tree, list(learnt.nodes)
    for at in range(len(nodes)):
        branches = tree.branches(at)
        keeping = [child for _, child in branches if nodes[child].label == label]
        if not keeping:
            continue
        reaching = rows.meeting(list(tree.regions[at].values()), lines)
        tests = {child: test for test, child in branches}
        home = max(keeping, key=lambda child: sum(nodes[child].counts))
        for test, child in branches:
            if child not in keeping:
                tests[child], tests[home] = _without_unseen(test, tests[home], rows, reaching)
        for child, test in tests.items():
            nodes[child] = replace(nodes[child], condition=test)
    return flatten(replace(tree, nodes=tuple(nodes)))


def _without_unseen(
    giver: Condition, taker: Condition, rows: LabelledRows, lines: Ints
) -> tuple[Condition, Condition]:
    """Two sibling conditions, once the first has handed over the cells that no line holds."""
    present = replace(giver, missing=False)
    if giver.missing and len(rows.meeting([present], lines)) == len(rows.meeting([giver], lines)):
        giver, taker = present, replace(taker, missing=True)
    is_ordered = giver.column in rows.source.schema.orders
    if isinstance(giver, Values) and isinstance(taker, Values) and not is_ordered:
        codes = set(np.unique(rows.cells[giver.column][lines]).tolist())
        values = enumerate(rows.column[giver.column].values)
        unseen = giver.values & {value for code, value in values if code not in codes}
        taker = replace(taker, values=taker.values | unseen, new=taker.new or giver.new)
        giver = replace(giver, values=giver.values - unseen, new=False)
    return giver, taker

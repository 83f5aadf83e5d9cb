"""The model: an ordered list of rules, of which the first that matches gives the answer.

Every output and every check reads this list. A learnt model also keeps its tree, for pictures.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from id3gen.errors import Id3genError
from id3gen.model.columns import Column, Label, Target
from id3gen.model.conditions import Condition, Interval, as_dict
from id3gen.model.grouping import Chain, group
from id3gen.model.record import Training
from id3gen.model.rules import ABSTAIN, Clause, Rule
from id3gen.model.tree import Node, Tree


@dataclass(frozen=True)
class RuleList:
    target: Target
    columns: tuple[Column, ...]  # those that the rules test
    clauses: tuple[Clause, ...]  # in order; the last has no conditions
    training: Training
    counts: tuple[float, ...] = ()  # training rows per label; none if no table was counted
    nodes: tuple[Node, ...] = ()  # of the tree that the rules were flattened from
    # A format 1 model keeps the fingerprint that its outputs carry, while its rules are unchanged:
    # the hash of the rules, then that fingerprint.
    former_fingerprint: tuple[str, str] | None = None
    retired: int = 0  # the number of the highest ID that a revision dropped, never to be reused

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def table_columns(self) -> list[str]:
        """The names known from the training table, whether the rules test them or not."""
        return [*self.column, *self.training.unused, *self.training.left_out, self.target.name]

    @cached_property
    def answering(self) -> tuple[Rule, ...]:
        """The rules that give an answer. Those of a tree never overlap, so they go by number."""
        rules = [clause.rule for clause in self.clauses if clause.rule.id != ABSTAIN.id]
        if self.nodes:
            rules.sort(key=lambda rule: (len(rule.id), rule.id))
        return tuple(rules)

    @property
    def abstains(self) -> bool:
        return len(self.answering) < len(self.clauses)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Each rule once, with R0 last if any row can match it."""
        return (*self.answering, ABSTAIN) if self.abstains else self.answering

    @cached_property
    def answers(self) -> tuple[Label, ...]:
        """The target's labels, and then any answers that a person gave which are not labels."""
        given = (rule.label for rule in self.answering if rule.label is not None)
        return tuple(dict.fromkeys([*self.target.labels, *given]))

    @property
    def cutoff(self) -> float | None:
        """The recorded --cutoff, unless another label than the one it cut is now the positive."""
        cutoff, positive = self.training.options.get("cutoff"), self.training.positive
        if not isinstance(cutoff, float) or positive is None:
            return None
        with suppress(Id3genError):
            if self.target.index(self.training.options.get("positive")) == positive:
                return cutoff
        return None

    @property
    def is_learnt_here(self) -> bool:
        """Whether the rows that were counted are those that the rules were learnt from."""
        return bool(self.nodes) and self.training.options.get("rules") is not True

    @property
    def has_evidence(self) -> bool:
        """Whether the rules were counted on a table. Those read from text alone were not."""
        return any(self.counts)

    @cached_property
    def position(self) -> dict[str, int]:
        """Each rule's place in `rules`, by its ID."""
        return {rule.id: place for place, rule in enumerate(self.rules)}

    @cached_property
    def chain(self) -> Chain:
        """The list, nested under the conditions that neighbouring rules share."""
        return group(self.clauses)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.target, self.columns, self.nodes, self.training)

    @cached_property
    def rule_at(self) -> dict[int, Rule]:
        """Each leaf's rule, by its place in `nodes`."""
        by_id = {rule.id: rule for rule in self.answering}
        return {at: by_id[node.rule] for at, node in enumerate(self.nodes) if node.rule}

    def with_positive(self, label: Label) -> "RuleList":
        """The same rules, with another label as the one whose probability outputs give."""
        positive, estimate = self.target.index(label), self.training.estimate
        # Of two labels, each has the other's AUC and KS.
        if estimate and positive != self.training.positive and len(self.target.labels) > 2:
            estimate = replace(estimate, auc=None, ks=None)
        return replace(self, training=replace(self.training, positive=positive, estimate=estimate))

    @cached_property
    def rules_hash(self) -> str:
        """A short hash of all that decides a row's rule and answer, and of nothing else."""
        columns = [_column_facts(column) for column in self.columns]
        clauses = [
            (clause.rule.id, clause.rule.label, list(map(_condition_facts, clause.conditions)))
            for clause in self.clauses
        ]
        return short_hash([asdict(self.target), columns, clauses])

    @property
    def fingerprint(self) -> str:
        """What heads every output, so that one can be matched to another."""
        if self.former_fingerprint and self.former_fingerprint[0] == self.rules_hash:
            return self.former_fingerprint[1]
        return self.rules_hash


def _column_facts(column: Column) -> object:
    """What a column's declaration says, which is all that a text can bring back."""
    variants = {v: column.variants[v] for v in column.values if column.variants.get(v)}
    return asdict(replace(column, variants=variants, has_missing=False))


def _condition_facts(condition: Condition) -> object:
    if isinstance(condition, Interval):  # JSON tells 5 from 5.0
        return as_dict(condition) | {"low": float(condition.low), "high": float(condition.high)}
    return as_dict(condition)


def short_hash(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=sorted).encode()).hexdigest()[:12]

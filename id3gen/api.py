"""The library: `train` and `load` give a `Model`, a thin facade over the pipeline's stages.

Stages are imported when first used, so that a saved model opens without NumPy or pandas.
Keyword options are named as the command's flags are.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from id3gen.errors import Id3genError
from id3gen.importers.model_file import load_with_notes
from id3gen.model import Label, Rule, RuleList, Tree, relabel, saved
from id3gen.options import InspectOptions, ReadOptions, TrainOptions
from id3gen.signatures import keywords_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd
    from numpy.typing import NDArray

    from id3gen.audit.diff import Diff
    from id3gen.audit.evaluate import Audit
    from id3gen.audit.explain import Explanation
    from id3gen.inspection import Inspection
    from id3gen.verify.verification import Verification


@dataclass(frozen=True, repr=False)
class Model:
    """A trained model. `notes` are the remarks of the run that trained it, and are not saved."""

    rule_list: RuleList
    notes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def tree(self) -> Tree:
        """The tree that the rules were flattened from."""
        if not self.rule_list.nodes:
            raise Id3genError("A written list of rules has no tree. Use `rules` or `to_frame()`.")
        return self.rule_list.tree

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.rule_list.rules

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.rule_list.target.labels

    @property
    def fingerprint(self) -> str:
        return self.rule_list.fingerprint

    def predict(self, data: Any, **reading: Any) -> NDArray[Any]:
        """Each row's label, in the target's own type; None where the model abstains."""
        from id3gen.predict.scoring import labels

        return labels(self.rule_list, data, ReadOptions.of(reading))

    def predict_proba(self, data: Any, **reading: Any) -> NDArray[Any]:
        """Each row's probabilities, in the order of `labels`; NaN where the model abstains."""
        from id3gen.predict.scoring import probabilities

        return probabilities(self.rule_list, data, ReadOptions.of(reading))

    def decide(self, data: Any, *, probabilities: bool = False, **reading: Any) -> pd.DataFrame:
        """Each row's prediction, rule and confidence, and its missing and new values."""
        from id3gen.predict.scoring import decide

        return decide(self.rule_list, data, ReadOptions.of(reading), probabilities=probabilities)

    def audit(self, data: Any, *, by: str | None = None, **reading: Any) -> Audit:
        """How the model, and each of its rules, does on new rows."""
        from id3gen.audit.evaluate import evaluate

        return evaluate(self.rule_list, data, ReadOptions.of(reading), by=by)

    def explain(self, data: Any, *, row: int | None = None, **reading: Any) -> Explanation:
        """Why one row gets its answer: a mapping, or a table and a `row` counted from 1."""
        from id3gen.audit.explain import explain, explain_row

        if row is None:
            return explain(self.rule_list, data)
        return explain_row(self.rule_list, data, row, ReadOptions.of(reading))

    def diff(self, new: Model | str | Path, *, data: Any = None, **reading: Any) -> Diff:
        """The regions in which a later model gives another answer."""
        from id3gen.audit.diff import diff

        later = new if isinstance(new, Model) else load(new)
        return diff(self.rule_list, later.rule_list, data=data, reading=ReadOptions.of(reading))

    def verify(
        self,
        file: str | Path,
        *,
        db: str | None = None,
        data: Any = None,
        table: str | None = None,
        **reading: Any,
    ) -> Verification:
        """Execute a generated .py or .sql file, and compare its answers with the model's."""
        from id3gen.verify.verification import verify

        return verify(
            self.rule_list, file, db=db, data=data, table=table, reading=ReadOptions.of(reading)
        )

    def with_positive(self, label: Label) -> Model:
        """The same rules, with another label as the one whose probability outputs give."""
        return replace(self, rule_list=self.rule_list.with_positive(label))

    def with_cutoff(self, cutoff: float, positive: Label | None = None) -> Model:
        """The same rules, of which those whose rate reaches `cutoff` give the positive label."""
        if not self.rule_list.has_evidence:
            raise Id3genError(
                "--cutoff needs each rule's rate, and no table was counted for these rules. "
                "Count one first: id3gen compile DATA --rules FILE -o model.json"
            )
        before, after = self.rule_list, relabel.with_cutoff(self.rule_list, cutoff, positive)
        pairs = zip(before.rules, after.rules, strict=True)
        changed = sum(old.label != new.label for old, new in pairs)
        notes = [f"The cutoff changes the answer of {changed} of the rules."]
        if before.training.estimate and changed:
            notes.append("The saved accuracy no longer holds. To get one, run audit on new rows.")
        return Model(after, tuple(notes))

    def emit(self, format: str = "text", **options: Any) -> str:
        """The rules as code or as a document, or through a `template` file of one's own."""
        from id3gen.emit.formats import accepted, emit

        if not options.get("template") and "notes" in accepted(format):
            options.setdefault("notes", self.notes)
        positive = options.pop("positive", None)
        model = self if positive is None else self.with_positive(positive)
        return emit(model.rule_list, format, **options)

    def save(self, path: str | Path) -> None:
        """Write a file that `load` opens: the rule list for `.rules` or `.txt`, or else JSON."""
        from id3gen.emit.writing import write_all

        as_text = Path(path).suffix.lower() in (".rules", ".txt")
        write_all({Path(path): self.emit("text") if as_text else saved.dumps(self.rule_list)})

    def to_dict(self) -> Any:
        """The tree as ID3 tutorials print it, `{column: {value: subtree or label}}`."""
        from id3gen.emit.documents.rule_tables import to_dict

        return to_dict(self.rule_list)

    def to_frame(self) -> pd.DataFrame:
        """The rules, one to a row."""
        from id3gen.emit.documents.rule_tables import to_frame

        return to_frame(self.rule_list)

    def _repr_html_(self) -> str:
        from id3gen.emit.documents.report import notebook_table

        return notebook_table(self.rule_list)

    def __repr__(self) -> str:
        return f"<id3gen.Model of {self.rule_list.target.name!r}: {len(self.rules)} rules>"


@keywords_of(TrainOptions)
def train(data: Any, options: TrainOptions) -> Model:
    """Learn rules from a path, a database URL, a DataFrame, or a list or dict of row dicts.

    >>> rows = [{"sky": "sun", "go": "yes"}, {"sky": "rain", "go": "no"}]
    >>> train(rows, target="go", classic=True).to_dict()
    {'sky': {'rain': 'no', 'sun': 'yes'}}
    """
    from id3gen import training

    return Model(*training.train(data, options))


@keywords_of(InspectOptions)
def inspect(data: Any, options: InspectOptions) -> Inspection:
    """How each column of a table is read, and its information gain."""
    from id3gen import inspection

    return inspection.inspect(data, options)


def load(path: str | Path) -> Model:
    """Open a saved model.json, or a .rules file that id3gen or a person wrote."""
    return Model(*load_with_notes(path))


def from_sklearn(
    fitted: Any, *, target: str = "target", columns: Sequence[str] | None = None
) -> Model:
    """A fitted scikit-learn tree, alone or in a Pipeline, as rules over the original columns.

    scikit-learn keeps no name for the `target`, nor for the `columns` of a plain array.
    """
    from id3gen.importers.sklearn_tree import import_tree

    return Model(import_tree(fitted, target, columns))

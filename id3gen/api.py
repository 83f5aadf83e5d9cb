"""The library: `train` and `load` give a `Model`, a thin facade over the pipeline's stages.

Stages are imported when first used, so that a saved model opens without NumPy or pandas.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from id3gen.model import Rule, Tree, saved, unknown_name

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from id3gen.read.table import Reading


@dataclass(frozen=True, repr=False)
class Model:
    """A trained model. `notes` are the remarks of the run that trained it, and are not saved."""

    tree: Tree
    notes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.tree.rules

    def predict(self, data: Any, **reading: Any) -> NDArray[Any]:
        """Each row's label, in the target's own type; None where the model abstains."""
        from id3gen.audit.predict import labels

        return labels(self.tree, data, _reading(reading))

    def emit(self, format: str = "text", **options: Any) -> str:
        """The rules as code or as a document. Options are named as `compile`'s flags are."""
        from id3gen.emit.formats import emit

        return emit(self.tree, format, **options)

    def save(self, path: str | Path) -> None:
        from id3gen.emit.files import write_all

        write_all({Path(path): saved.dumps(self.tree)})

    def __repr__(self) -> str:
        return f"<id3gen.Model of {self.tree.target.name!r}: {len(self.rules)} rules>"


def train(data: Any, target: str | None = None, **options: Any) -> Model:
    from id3gen.learn.arrays import Arrays
    from id3gen.learn.learner import learn
    from id3gen.learn.options import Learning
    from id3gen.read.table import Reading
    from id3gen.read.typed import read_table

    learning = Learning(
        **{f.name: options.pop(f.name) for f in fields(Learning) if f.name in options}
    )
    table = read_table(data, _reading({"target": target, **options}))
    return Model(learn(Arrays(table, learning.classic), learning), table.schema.notes)


def load(path: str | Path) -> Model:
    """Open a model that `save` or `compile -o model.json` wrote."""
    return Model(saved.load(path))


def _reading(options: Mapping[str, Any]) -> Reading:
    from id3gen.read.table import Reading

    known = [each.name for each in fields(Reading)]
    for name in options.keys() - known:
        raise unknown_name("option", name, known)
    return Reading(**options)

"""From a user's data and options to a model: the reader and the learner, joined."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from id3gen.counting.histograms import Subset
from id3gen.counting.open import open_source
from id3gen.learn.describe import missing_by_rule, with_distributions, with_missing
from id3gen.learn.estimate import estimate
from id3gen.learn.learner import learn
from id3gen.learn.weighted import reweighted, tilted, uneven_weights
from id3gen.model import RuleList
from id3gen.options import LearnOptions, TrainOptions
from id3gen.progress import progress

# The reading options that shape the rules. The others say where the rows are, which may be private.
RECORDED = ("weight", "count", "columns", "ignore", "categorical", "numeric", "missing")


def train(data: Any, options: TrainOptions) -> tuple[RuleList, tuple[str, ...]]:
    """The model, and the remarks for a summary."""
    if options.rules is not None:
        return _from_rules(data, options)
    classic, in_database = options.classic, options.in_database
    with open_source(data, options, classic=classic, in_database=in_database) as source:
        with progress("Learning"):
            model, remarks = learn(source, tilted(options, source))
            missing = missing_by_rule(model, source)
            model = with_missing(reweighted(model, source, options), missing)
            root = source.histograms([Subset(source.totals)]) if source.schema.columns else None
            if root:
                model = with_distributions(model, source, root)
        model = replace(model, training=replace(model.training, options=_recorded(options)))
        if options.estimate or options.cv is not None:
            with progress("Estimating accuracy"):
                expected, caveats = estimate(model, source, root, options, options.cv)
            model = replace(model, training=replace(model.training, estimate=expected))
            remarks += caveats
    return model, (*source.schema.notes, *uneven_weights(source), *remarks)


def _from_rules(data: Any, options: TrainOptions) -> tuple[RuleList, tuple[str, ...]]:
    from id3gen.policy.combining import combine

    model, remarks, in_force = combine(data, options)
    # That there were rules is recorded, but not the path of their file.
    recorded = _recorded(in_force) | {"rules": True}
    if options.revise:
        recorded["revise"] = True
    return replace(model, training=replace(model.training, options=recorded)), tuple(remarks)


def _recorded(options: TrainOptions) -> dict[str, Any]:
    """The options that shaped the rules, as they will come back from a saved model."""
    recorded = options.changed(LearnOptions)
    recorded |= {name: getattr(options, name) for name in RECORDED if getattr(options, name)}
    for name, given in recorded.items():
        if isinstance(given, Mapping):
            recorded[name] = {str(key): value for key, value in given.items()}
    plain: dict[str, Any] = json.loads(json.dumps(recorded, default=lambda array: array.tolist()))
    return plain

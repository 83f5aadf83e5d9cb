"""The facts that open every document: what was learnt, from what, and how to read it."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from id3gen.emit.words import answer, listed, lookalikes, named, natural, percent, plural, quoted
from id3gen.model import Column, Estimate, RuleList
from id3gen.model.ranking import Band, auc_and_ks
from id3gen.model.relabel import reaches
from id3gen.model.text import visible
from id3gen.model.tree import FROM_SKLEARN
from id3gen.options import as_flag

TILTS = ("class_weight", "cutoff")
NO_EVIDENCE = "No table was counted, so there is no evidence for these rules."


def heading(model: RuleList, *, whole: bool = False) -> list[str]:
    """The two or three lines above a list of rules. `whole` rules can be read in any order."""
    training, estimate = model.training, model.training.estimate
    what = f"{plural(len(model.rules), 'rule')} for {named(model.target.name)}"
    if model.has_evidence:
        rows = plural(training.rows, "row")
        what += f", from {rows}" if model.is_learnt_here else f", counted on {rows}"
    order = "The first rule that matches gives the answer."
    if whole:
        order = "Every row matches exactly one rule."
    score = "" if model.has_evidence else f"{NO_EVIDENCE} "
    if ranked := ranking(model):
        score = f"{ranked[0]}. "
    elif estimate and estimate.accuracy is not None:
        score = f"{percent(estimate.accuracy)} {accuracy_caption(estimate)}{_baseline(model)}. "
    return [f"{what}. {order}", f"{score}Fingerprint {model.fingerprint}.", *tilt(model)]


def summary(model: RuleList) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Headings, each with its lines. Users' text in them is already unambiguous."""
    training = model.training
    left_out = [f"{named(name)}: {visible(why)}" for name, why in training.left_out.items()]
    counted = plural(training.rows, "row") if model.has_evidence else "no table"
    facts = {
        "Target": [_target(model)],
        "Learnt from" if model.is_learnt_here else "Counted on": [counted],
        "Fingerprint": [model.fingerprint],
        "Options": [*_options(model), *tilt(model)],
        "Ranking": ranking(model),
        "Accuracy": accuracy(model),
        "Columns used": _columns(model) or ["none"],
        "Not needed": [", ".join(map(named, training.unused))] if training.unused else [],
        "Left out": left_out,
        "Missing, new": list(_missing_and_new(model)) if model.columns else [],
    }
    return tuple((heading, tuple(lines)) for heading, lines in facts.items() if lines)


def legend(model: RuleList) -> str:
    """What the figures beside the rules mean, where their headings do not tell."""
    if model.has_evidence and model.training.positive is not None:
        label = positive_label(model)
        return (
            f"Positives are a rule's rows with the label {label}, and the rate is their share of "
            "its rows. Lift is that rate divided by the rate of all rows."
        )
    if model.has_evidence and answers_are_labels(model):
        return (
            "Confidence is the share of a rule's training rows whose label is its answer. "
            "Lift is that share divided by the label's share of all rows."
        )
    return ""


def answers_are_labels(model: RuleList) -> bool:
    return len(model.answers) == len(model.target.labels)


def bands(model: RuleList) -> list[Band]:
    """Each rule's training rows and positives, if the model has a positive label."""
    positive = model.training.positive
    if positive is None:
        return []
    return [
        Band(rule.id, rule.counts[positive] / rule.rows, rule.rows, rule.counts[positive])
        for rule in model.answering
        if rule.rows
    ]


def ranking(model: RuleList) -> list[str]:
    if not (figures := ranking_figures(model)):
        return []
    auc, ks, rows = figures
    return [f"AUC {auc:.3f} and KS {ks:.3f} for {positive_label(model)} on {rows}"]


def ranking_figures(model: RuleList) -> tuple[float, float, str] | None:
    """AUC and KS, and the rows that they are for: unseen ones, if training measured them."""
    estimate = model.training.estimate
    if model.training.positive is None:
        return None
    own_rows = "the training rows" if model.nodes else "the counted rows"
    if estimate and estimate.auc is not None and estimate.ks is not None:
        return estimate.auc, estimate.ks, "unseen rows" if _is_measured(estimate) else own_rows
    figures = auc_and_ks(bands(model))
    return figures and (*figures, own_rows)


def accuracy_caption(estimate: Estimate) -> str:
    return "right on unseen rows" if _is_measured(estimate) else "expected accuracy"


def _is_measured(estimate: Estimate) -> bool:
    """Whether rows were held out. Otherwise the figures are worked out from the training rows."""
    return not estimate.method.startswith("training rows")


def positive_label(model: RuleList) -> str:
    assert model.training.positive is not None
    return answer(model.target.labels[model.training.positive], lookalikes(model.target.labels))


def accuracy(model: RuleList) -> list[str]:
    estimate = model.training.estimate
    if estimate is None or estimate.accuracy is None:
        return []
    return [f"{percent(estimate.accuracy)} expected ({visible(estimate.method)}){_baseline(model)}"]


def _baseline(model: RuleList) -> str:
    """Tilted answers give up accuracy on purpose, so the commonest label is no rival to them."""
    estimate = model.training.estimate
    if estimate is None or any(name in model.training.options for name in TILTS):
        return ""
    return f", against {percent(estimate.baseline)} for the commonest label"


def tilt(model: RuleList) -> list[str]:
    """Why a rule may give a label that most of its training rows do not have."""
    options = model.training.options
    if not model.has_evidence:
        return []
    if model.cutoff is not None:
        label, rate = positive_label(model), f"{100 * model.cutoff:.10g}%"
        if not _follows_cutoff(model, model.cutoff):
            return [f"The cutoff for {label} is {rate}, but not every rule's answer follows it."]
        return [f"With --cutoff, a rule gives {label} if at least {rate} of its rows are {label}."]
    flags = (as_flag(name) for name in options if name in TILTS)
    return [f"With {flag}, a rule's answer need not be its commonest label." for flag in flags]


def _follows_cutoff(model: RuleList, cutoff: float) -> bool:
    """A person or a revision may have kept an answer on the other side of it."""
    positive = model.training.positive
    assert positive is not None
    return all(
        reaches(rule.counts, positive, cutoff) == (rule.label == model.target.labels[positive])
        for rule in model.answering
        if rule.rows
    )


def _target(model: RuleList) -> str:
    name, twins = named(model.target.name), lookalikes(model.answers)
    labels = [answer(label, twins) for label in model.target.labels]
    if model.has_evidence:
        shares = (percent(count / sum(model.counts)) for count in model.counts)
        labels = [f"{label} ({share})" for label, share in zip(labels, shares, strict=True)]
    return f"{name}: {', '.join(labels)}" if labels else name


def _options(model: RuleList) -> Iterator[str]:
    options = dict(model.training.options)
    if options.get("rules") == FROM_SKLEARN:
        del options["rules"]
        weights = ", with weighted rows" if options.pop("weight", None) else ""
        yield f"those of {FROM_SKLEARN}{weights}"
    elif model.nodes and not options:
        yield "the defaults"
    if options:
        yield visible(" ".join(_flags(options)))


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    """The options as they would be typed."""
    for name, given in options.items():
        flag = as_flag(name)
        if isinstance(given, Mapping):
            given = [f"{key}={value}" for key, value in given.items()]
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, bool) and name != "positive":
                yield flag if value else f"--no-{flag[2:]}"
            else:
                yield f"{flag} {shlex.quote(str(value))}"


def _columns(model: RuleList) -> list[str]:
    """A line for each category column, and one for all the numbers that are read alike."""
    twins = lookalikes(model.column)
    lines: list[str] = []
    numbers: dict[str, list[str]] = {}
    for column in model.columns:
        missing = listed(sorted({quoted(text.strip()) for text in column.missing if text.strip()}))
        remark = f" ({missing} means missing)" if missing else ""
        if column.kind == "category":
            lines.append(f"{named(column.name, twins)}: {_values(column)}{remark}")
        else:
            kind = "numbers with a decimal comma" if column.decimal == "," else "numbers"
            numbers.setdefault(kind + remark, []).append(named(column.name, twins))
    return lines + [f"{', '.join(names)}: {kind}" for kind, names in numbers.items()]


def _values(column: Column) -> str:
    """A column's known values: a reader needs them to tell whether a value is new."""
    twins = lookalikes(column.values)
    values = []
    for value in sorted(column.values, key=natural):
        others = [quoted(v) for v in column.variants.get(value, ()) if _loose(v) != _loose(value)]
        values.append(quoted(value, twins) + (f" (or {listed(others)})" if others else ""))
    return ", ".join(values)


def _loose(text: str) -> list[str]:
    return text.casefold().split()


def _missing_and_new(model: RuleList) -> Iterator[str]:
    if any(column.kind == "category" for column in model.columns):
        yield "An empty cell is missing. A value not listed above, in any case or spacing, is new."
    else:
        yield "An empty cell is missing."
    yield "The conditions say where such cells go."
    if model.abstains:
        yield "A row that goes to R0 gets no answer."

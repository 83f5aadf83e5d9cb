"""The few figures that head the report, each with its caption. Ranking leads if rates matter."""

from collections.abc import Iterator, Mapping
from typing import Any

from id3gen.emit.documents.figures import span
from id3gen.emit.documents.summary import accuracy_caption, ranking_figures, tilt
from id3gen.emit.words import amount, answer, percent, rate_digits
from id3gen.model import RuleList

Card = tuple[str, str]


def training_cards(model: RuleList) -> Iterator[Card]:
    positive, estimate = model.training.positive, model.training.estimate
    if ranked := ranking_figures(model):
        auc, ks, rows = ranked
        yield f"{auc:.3f}", f"AUC on {rows}"
        yield f"{ks:.3f}", f"KS on {rows}"
    if positive is not None and model.has_evidence:
        rate = model.counts[positive] / sum(model.counts)
        label = answer(model.target.labels[positive])
        yield percent(rate, rate_digits([rate])), f"of all rows are {label}"
    elif estimate and estimate.accuracy is not None:
        yield percent(estimate.accuracy), accuracy_caption(estimate)
        if not tilt(model):
            yield percent(estimate.baseline), "for the commonest label"


def audit_cards(model: RuleList, audit: Mapping[str, Any]) -> Iterator[Card]:
    if audit["ranking"]:
        yield from _ranking_cards(audit["ranking"], answer(audit["positive"]))
    if audit["interval"]:
        yield percent(audit["accuracy"]), f"right, likely {span(audit['interval'], 0)}"
        if not audit["ranking"] and not tilt(model):
            label = answer(audit["baseline_label"])
            yield percent(audit["baseline"]), f"by always answering {label}"
    if audit["psi"] is not None:
        yield f"{audit['psi']:.3f}", "PSI; under 0.1 is stable"
    if audit["abstained"]:
        scored = ", counted as wrong" if audit["interval"] else ""
        yield amount(audit["abstained"]), f"with no answer{scored}"


def _ranking_cards(ranking: Mapping[str, Any], label: str) -> Iterator[Card]:
    for name in ("auc", "ks"):
        now, expected = ranking[name], ranking[f"expected_{name}"]
        if now is not None:
            remark = "" if expected is None else f"; {expected:.3f} expected"
            yield f"{now:.3f}", name.upper() + remark
    rate, was = ranking["rate"], ranking["training_rate"]
    digits = rate_digits([rate, was])
    remark = "" if was is None else f"; was {percent(was, digits)}"
    yield percent(rate, digits), f"are {label}{remark}"

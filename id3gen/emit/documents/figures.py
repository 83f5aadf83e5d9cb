"""The figures of training and of an audit: beside each rule, and on the cards atop the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from id3gen.emit.documents.rule_views import RuleView
from id3gen.emit.documents.summary import (
    accuracy_caption,
    answers_are_labels,
    positive_label,
    ranking_figures,
    tilt,
)
from id3gen.emit.words import amount, answer, fixed, percent, rate_digits
from id3gen.model import RuleList


@dataclass(frozen=True)
class Figure:
    value: float | None  # to sort by
    text: str
    remarks: tuple[str, ...] = ()


Figures = dict[str, Figure]  # by heading; all the rules of a table have the same headings
Card = tuple[str, str]  # a figure and its caption


def training_figures(model: RuleList, rules: Sequence[RuleView]) -> dict[str, Figures]:
    """Each rule's figures, by its ID. There are none if no table was counted."""
    digits = rate_digits(rule.rate for rule in rules)
    return {rule.id: _trained(model, rule, digits) for rule in rules}


def _trained(model: RuleList, rule: RuleView, digits: int) -> Figures:
    if not model.has_evidence:
        return {}
    figures = {
        "Rows": Figure(rule.rows, amount(rule.rows)),
        "Share": Figure(rule.share, percent(rule.share)),
    }
    if model.training.positive is not None:
        figures["Positives"] = Figure(rule.positives, amount(rule.positives))
        figures["Rate"] = Figure(rule.rate, percent(rule.rate, digits))
    elif answers_are_labels(model):
        figures["Confidence"] = Figure(rule.confidence, percent(rule.confidence))
    else:
        share = max(rule.probabilities, default=None)
        return figures | {"Evidence": Figure(share, rule.evidence)}
    return figures | {"Lift": Figure(rule.lift, rule.lift_text)}


def audited_figures(audit: Mapping[str, Any], trained: Mapping[str, Figures]) -> dict[str, Figures]:
    """Each rule's figures on the audited rows, with those of training as remarks."""
    digits = rate_digits(rule["positive"]["rate"] for rule in audit["rules"] if rule["positive"])
    return {
        rule["id"]: _audited(audit, rule, trained[rule["id"]], digits) for rule in audit["rules"]
    }


def _audited(
    audit: Mapping[str, Any], rule: Mapping[str, Any], trained: Figures, digits: int
) -> Figures:
    def beside(heading: str, value: float | None, text: str, likely: str = "") -> Figure:
        was = (f"was {trained[heading].text}",) if heading in trained else ()
        return Figure(value, text, (likely, *was) if likely else was)

    figures = {
        "Rows": beside("Rows", rule["rows"], amount(rule["rows"])),
        "Share": beside("Share", rule["share"], percent(rule["share"])),
    }
    if audit["ranking"]:
        positives, rate, lift = (rule["positive"][key] for key in ("positives", "rate", "lift"))
        likely = span(rule["positive"]["interval"], digits)
        figures["Positives"] = beside("Positives", positives, amount(positives))
        figures["Rate"] = beside("Rate", rate, percent(rate, digits), likely)
        figures["Lift"] = beside("Lift", lift, fixed(lift, 2))
    elif audit["confusion"]:
        right = rule["accuracy"]
        figures["Right"] = beside("Confidence", right, percent(right), span(rule["interval"], 0))
    else:
        figures |= {
            f"{name} in training": trained[name]
            for name in ("Rate", "Confidence")
            if name in trained
        }
    if audit["psi"] is not None:
        figures["PSI"] = Figure(rule["psi"], fixed(rule["psi"], 3))
    return figures


def span(interval: Sequence[float] | None, digits: int) -> str:
    """An interval in words. An end that misses 0 or 1 only by rounding error is put there."""
    return " to ".join(percent(round(end, 12), digits) for end in interval or ())


def training_cards(model: RuleList) -> Iterator[Card]:
    positive, estimate = model.training.positive, model.training.estimate
    if ranked := ranking_figures(model):
        auc, ks, rows = ranked
        yield f"{auc:.3f}", f"AUC on {rows}"
        yield f"{ks:.3f}", f"KS on {rows}"
    if positive is not None and model.has_evidence:
        rate = model.counts[positive] / sum(model.counts)
        yield percent(rate, rate_digits([rate])), f"of all rows are {positive_label(model)}"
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

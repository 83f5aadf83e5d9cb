"""The learner's stages, in order: fit the labels, then a budget or risk bands, and assemble."""

from dataclasses import replace

from id3gen.counting.histograms import HistogramSource
from id3gen.errors import Id3genError, unknown_name
from id3gen.learn.assemble import assemble
from id3gen.learn.bands import drop_anecdotes, fit_bands, with_bands
from id3gen.learn.budget import fit_budget
from id3gen.learn.candidates import Candidate, Split, evaluate_as_leaves
from id3gen.learn.fit import fit_labels
from id3gen.learn.monotone_growth import make_monotone
from id3gen.learn.problem import Problem
from id3gen.learn.prune import collapse
from id3gen.learn.survey import leaks, missing_counts
from id3gen.model import RuleList, narrow
from id3gen.options import LOWEST, LearnOptions, as_flag
from id3gen.sources.column_names import match


def learn(source: HistogramSource, options: LearnOptions) -> tuple[RuleList, list[str]]:
    """The rules, and remarks for the summary."""
    remarks = _check_monotone(options, source) if options.monotone else []
    if options.risk_bands or options.monotone or options.positive is not None:
        options = with_bands(options, source)
    problem = Problem.of(source, options)
    all_rows = Candidate(source.totals)
    _measure(all_rows, problem)
    root = _exclude_missing(all_rows, problem)

    if options.risk_bands and not problem.exact_fit:
        _fit_asked_bands(root, problem)
        model = assemble(all_rows, problem, options)
    else:
        model = _label_rules(all_rows, root, problem, options)
        if not root.chosen and _is_two_label_sample(problem):
            fit_bands(root, problem, _most_leaves(options), asked=False)
            if root.chosen:
                options = with_bands(options, source)
                model = assemble(all_rows, Problem.of(source, options), options)
                remarks.append(_why_bands(options))
    return model, [*leaks(all_rows, source), *remarks, *_why_one_rule(root, problem)]


def _check_monotone(options: LearnOptions, source: HistogramSource) -> list[str]:
    """Refuse what cannot be kept monotone, and say whose rate is, if the user did not."""
    if options.classic:
        raise Id3genError("--classic never prunes, and --monotone must. Give only one.")
    if options.positive is not None:
        return []
    if len(source.schema.target.labels) > 2:
        raise Id3genError("--monotone needs --positive LABEL, the label whose rate it holds.")
    positive = with_bands(options, source).positive
    return [f"--monotone holds the rate of {positive!r}, the rarer label; --positive changes that."]


def _label_rules(
    all_rows: Candidate, root: Candidate, problem: Problem, options: LearnOptions
) -> RuleList:
    """The rules that give the most right labels, within the limit."""

    def assembled() -> RuleList:
        if options.class_weight and _is_two_label_sample(problem):
            drop_anecdotes(root)
        if options.monotone:
            make_monotone(root, problem)
        return assemble(all_rows, problem, options)

    grower, budget_costs = fit_labels(root, problem)
    model, leaves = assembled(), _most_leaves(options)
    if leaves and options.max_rules and len(model.rules) > options.max_rules:
        fit_budget(root, grower, budget_costs, leaves)
        if not options.risk_bands:
            collapse(root)
        model = assembled()
    return model


def _fit_asked_bands(root: Candidate, problem: Problem) -> None:
    """Class weights and a cutoff only label the bands, so every cutoff gives the same ones."""
    untilted = replace(problem.options, risk_bands=False, class_weight=None, cutoff=None)
    plain = Problem.of(problem.source, untilted)
    evaluate_as_leaves([root], plain)
    fit_labels(root, plain)
    fit_bands(root, plain, _most_leaves(untilted), asked=True)
    evaluate_as_leaves(root.bottom_up(), problem)


def _most_leaves(options: LearnOptions) -> int | None:
    if options.max_rules and (options.required or options.on_unknown == "abstain"):
        return max(options.max_rules - 1, 1)  # R0 is a rule too
    return options.max_rules


def _is_two_label_sample(problem: Problem) -> bool:
    """Whether the table has one rate to estimate, and is not a worked example."""
    return len(problem.source.schema.target.labels) == 2 and not problem.exact_fit


def _measure(node: Candidate, problem: Problem) -> None:
    """Fill in a node that no search made."""
    node.rows = float(node.counts.sum())
    evaluate_as_leaves([node], problem)
    if problem.source.schema.columns:
        node.histogram = problem.source.histograms([node])


def _exclude_missing(node: Candidate, problem: Problem) -> Candidate:
    """The node of the rows with a value in every `--on-missing` column.

    Each such column adds a split with one branch, so the rows that lack it meet no rule.
    """
    source = problem.source
    names = [column.name for column in source.schema.columns]
    required = {match(name, names): name for name in problem.options.required}
    if None in required:
        raise unknown_name("column in use called", required[None], names)
    for column, name in enumerate(names):
        if name not in required:
            continue
        counts = node.counts - missing_counts(node, source, column)
        if not counts.any():
            raise Id3genError(f"--on-missing leaves no rows: {name!r} is empty in all.")
        present = replace(source.layout.anything[column], missing=False)
        child = Candidate(counts, node, present, narrow(node.region, present))
        _measure(child, problem)
        node.chosen = Split(column, [(present, child)], penalty=0)
        node = child
    return node


def _why_bands(options: LearnOptions) -> str:
    return (
        f"These rules are risk bands, which rank rows by their rate of {options.positive!r}, "
        "because no split gives more right answers than chance would. To choose the answers by "
        "that rate, add --positive and --cutoff."
    )


def _why_one_rule(root: Candidate, problem: Problem) -> list[str]:
    options = problem.options
    if root.chosen or options.classic:
        return []
    if not root.histogram:
        return ["There is one rule because no column is left to learn from."]
    limits = [as_flag(name) for name in options.changed() if name in LOWEST]
    if limits:
        return [f"There is one rule because no split within {' and '.join(limits)} pays."]
    if root.parameters == 0:
        return ["There is one rule because every row has the same label."]
    if options.risk_bands or options.class_weight or _is_two_label_sample(problem):
        return ["There is one rule because no split does better than chance would."]
    return [
        "There is one rule because in no group of rows does another label win by more than "
        "chance. To find groups in which a rare label is likelier, try --risk-bands or "
        "--class-weight balanced."
    ]

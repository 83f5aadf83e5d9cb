"""Refusing a tree that is too large to learn or to hold, before the time and memory are spent."""

from id3gen.errors import Id3genError
from id3gen.learn import tuning
from id3gen.learn.problem import Problem


def check_rules(rules: float, problem: Problem) -> None:
    """Refuse to grow a tree of so many rules, if that is past a limit."""
    labels = len(problem.source.totals)
    most = min(tuning.MAX_RULES, tuning.MAX_COUNTS // labels)
    if rules <= most:
        return
    limit = f"This table needs more than {most:,} rules, which is the limit"
    remedies = ["Limit the tree with --max-depth or --min-leaf"]
    if most < tuning.MAX_RULES:
        limit += f" for {labels:,} labels (rules times labels may be {tuning.MAX_COUNTS:,})"
        remedies.append("choose a --target with fewer labels")
    if problem.options.classic:
        remedies.append("leave out --classic, which fits every row, noise included")
    elif problem.options.multiway:
        remedies.append("leave out --splits multiway")
    raise Id3genError(f"{limit}. {', or '.join(remedies)}.")

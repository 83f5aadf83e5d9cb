"""What every stage of the learner is given, and none changes."""

from dataclasses import dataclass, replace

from id3gen.counting.histograms import HistogramSource
from id3gen.errors import Id3genError
from id3gen.learn import tuning
from id3gen.learn.constraints import Constraints
from id3gen.learn.criteria import Criterion, Entropy
from id3gen.learn.labeller import Labeller
from id3gen.options import LearnOptions


@dataclass(frozen=True)
class Problem:
    source: HistogramSource
    options: LearnOptions  # the user's, with the textbook's defaults where the fit is exact
    criterion: Criterion
    labeller: Labeller
    exact_fit: bool  # whether to fit every row, with no allowance for noise
    large_node_rows: float  # from which a node keeps its histogram and is shared between paths
    constraints: Constraints

    @classmethod
    def of(cls, source: HistogramSource, options: LearnOptions) -> "Problem":
        rows = float(source.totals.sum())
        exact_fit = options.classic or source.schema.rows < tuning.EXACT_FIT_ROWS
        if exact_fit:
            splits, criterion = options.splits or "multiway", options.criterion or "gain"
            options = replace(options, splits=splits, criterion=criterion)
        labeller = Labeller(source.schema.target, source.totals, options)
        large_rows, constraints = rows * tuning.LARGE_NODE_SHARE, Constraints.of(source, options)
        return cls(source, options, Entropy(), labeller, exact_fit, large_rows, constraints)

    def check_rules(self, rules: float) -> None:
        """Refuse a tree of too many rules, before the time and memory are spent on it."""
        labels = len(self.source.totals)
        most = min(tuning.MAX_RULES, tuning.MAX_COUNTS // labels)
        if rules <= most:
            return
        limit = f"This table needs more than {most:,} rules, which is the limit"
        remedies = ["Limit the tree with --max-depth or --min-leaf"]
        if most < tuning.MAX_RULES:
            limit += f" for {labels:,} labels (rules times labels may be {tuning.MAX_COUNTS:,})"
            remedies.append("choose a --target with fewer labels")
        if self.options.classic:
            remedies.append("leave out --classic, which fits every row, noise included")
        elif self.options.multiway:
            remedies.append("leave out --splits multiway")
        raise Id3genError(f"{limit}. {', or '.join(remedies)}.")

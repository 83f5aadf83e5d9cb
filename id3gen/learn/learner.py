"""The learner's passes, in order: grow, prune, rearrange, fit a budget, assemble."""

from dataclasses import replace

from id3gen import model
from id3gen.counting.histograms import HistogramSource
from id3gen.errors import Id3genError, unknown_name
from id3gen.learn.assemble import abstaining, assemble
from id3gen.learn.budget import fit_budget
from id3gen.learn.candidates import Candidate, Split
from id3gen.learn.grow import Grower
from id3gen.learn.labeller import Labeller
from id3gen.learn.prune import Bits, Costs, Errors, collapse, keep_all, price, settle
from id3gen.learn.rearrange import rearrange
from id3gen.learn.survey import gaps, leaks
from id3gen.model import Tree, narrow
from id3gen.options import LOWEST, LearnOptions, as_flag
from id3gen.sources.column_names import match

# From this many rows up, some tree must describe the labels in fewer bits than one leaf does.
NOISE_TEST_ROWS = 200
NOISE_TEST_BITS = 5  # chance saves this many in under one table in 32


def learn(source: HistogramSource, learning: LearnOptions) -> tuple[Tree, list[str]]:
    """The tree, and remarks for the summary."""
    schema = source.schema
    labeller = Labeller(schema.target, source.totals, learning)
    top = _counted(Candidate(source.totals), source, labeller)
    root = _sighted(top, source, learning, labeller)
    grower = Grower(source, learning, labeller)
    grower.grow([root])
    costs = _prune(root, grower)
    tree = _tree(assemble(top, learning), top, grower)
    if (most := learning.max_rules) and len(tree.rules) > most:
        abstains = root is not top or learning.on_unknown == "abstain"
        fit_budget(root, grower, costs, max(most - abstains, 1))
        if not learning.risk_bands:
            collapse(root)
        tree = _tree(assemble(top, learning), top, grower)
    return tree, [*leaks(top, source), *_why_one_rule(root, learning)]


def _prune(root: Candidate, grower: Grower) -> Costs:
    """Choose among the splits, and return the costs by which a smaller tree should be chosen."""
    learning, schema = grower.learning, grower.source.schema
    bits = Bits(len(schema.columns), len(schema.target.labels))
    errors = Errors(bits, 0 if grower.exact else root.rows)
    if learning.classic:
        keep_all(root)
        return errors
    if root.rows >= NOISE_TEST_ROWS and settle(root, bits) > bits.leaf(root) - NOISE_TEST_BITS:
        root.splits, root.chosen = [], None
    errors.calibrate(root)
    grower.noise = errors.noise
    rearrange(root, grower, errors)
    collapse(root)
    if not learning.risk_bands:
        return errors.for_budget()
    for leaf in list(root.leaves()):
        settle(leaf, bits)
    return bits


def _counted(node: Candidate, source: HistogramSource, labeller: Labeller) -> Candidate:
    node.rows = float(node.counts.sum())
    price([node], labeller)
    node.cells = source.histograms([node]) if source.schema.columns else None
    return node


def _sighted(
    node: Candidate, source: HistogramSource, learning: LearnOptions, labeller: Labeller
) -> Candidate:
    """The rows with a value in each `--on-missing` column, under one lone branch for each."""
    names = [column.name for column in source.schema.columns]
    required = {match(name, names): name for name in learning.required}
    if None in required:
        raise unknown_name("column in use called", required[None], names)
    for column in (i for i, name in enumerate(names) if name in required):
        present = replace(source.layout.anything[column], missing=False)
        counts = node.counts - gaps(node, source, column)
        if not counts.any():
            raise Id3genError(f"--on-missing leaves no rows: {names[column]!r} is empty in all.")
        child = Candidate(counts, node, present, narrow(node.region, present))
        node.chosen = Split(column, [(present, child)], 0)
        node = _counted(child, source, labeller)
    return node


def _tree(nodes: list[model.Node], top: Candidate, grower: Grower) -> Tree:
    source, learning = grower.source, grower.learning
    schema, tested = source.schema, {n.condition.column for n in nodes if n.condition is not None}
    used = {i: column for i, column in enumerate(schema.columns) if column.name in tested}
    if learning.on_unknown == "abstain":
        columns = {column.name: column for column in used.values()}
        nodes = [abstaining(node, columns) for node in nodes]
    shares = {c.name: gaps(top, source, i).sum() / top.rows for i, c in used.items()}
    training = model.Training(
        schema.rows,
        unused=tuple(column.name for column in schema.columns if column.name not in tested),
        left_out=schema.left_out,
        gaps={name: round(float(share), 6) for name, share in shares.items()},
        positive=grower.labeller.positive,
        dialect=schema.dialect,
    )
    return Tree(schema.target, tuple(used.values()), tuple(nodes), training)


def _why_one_rule(root: Candidate, learning: LearnOptions) -> list[str]:
    if root.chosen or learning.classic:
        return []
    if not root.cells:
        return ["There is one rule because no column is left to learn from."]
    if limits := [as_flag(name) for name in learning.changed() if name in LOWEST]:
        return [f"There is one rule because no split within {' and '.join(limits)} pays."]
    if root.classes == 1:
        return ["There is one rule because every row has the same label."]
    if learning.risk_bands or learning.class_weight or learning.cutoff:
        return ["There is one rule because no split does better than chance would."]
    return [
        "There is one rule because in no group of rows does another label win by more than "
        "chance. To find groups in which a rare label is likelier, try --risk-bands or "
        "--class-weight balanced."
    ]

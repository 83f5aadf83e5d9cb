"""The rules as SQL: a CASE expression, alone or inside a query, a view or a dbt macro."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from id3gen.emit import words
from id3gen.emit.code.lines import BREAK, WIDTH, fill, numbers_among, remark
from id3gen.emit.code.lowering import Arm, group
from id3gen.emit.code.sql_header import Header
from id3gen.emit.code.sql_names import (
    added_names,
    column_names,
    macro_name,
    qualified,
    renames,
    unshadowed,
)
from id3gen.emit.templates import render
from id3gen.engines.dialects import Dialect, dialect_named
from id3gen.engines.predicates import Predicates
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Label, Rule, Tree

SHAPES = ("expression", "select", "view", "dbt")
RETURNS = ("label", "rule", "confidence", "probability")
MOST_CONDITIONS = 450  # each may be two comparisons, and SQLite can join 998 with AND


def sql(
    tree: Tree,
    *,
    dialect: str | None = None,
    shape: str = "expression",
    returns: str = "label",
    table: str | None = None,
    name: str | None = None,
    positive: Label | None = None,
    quote_names: bool = False,
    rename: str | Sequence[str] | Mapping[str, str] = (),
    typed: bool = False,
    flat: bool = False,
) -> str:
    """SQL for one engine: by default that which held the training rows, else SQLite."""
    engine = dialect_named(dialect or tree.training.dialect or "sqlite")
    favoured = tree.training.positive if positive is None else tree.target.index(positive)
    _check(shape, returns, table, name, favoured)
    query = shape in ("select", "view")
    outputs = RETURNS[: 3 if favoured is None else 4] if query else (returns,)
    renamed = renames(tree, rename)
    header = Header(
        tree.fingerprint,
        engine.name,
        shape,
        returns=None if query else returns,
        columns=added_names(tree, renamed, outputs) if query else (),
        positive=favoured if "probability" in outputs else None,
        table=table,
        name=name,
        typed=typed,
        quote_names=quote_names,
        rename=renamed,
    )
    names = unshadowed(engine, column_names(tree, engine, renamed, quote_names))
    predicates = Predicates(engine, tree.columns, names, typed=typed)
    chain = _grouped(tree, engine, flat)
    cases = [
        "\n".join(_case(tree, predicates, chain, _answer(engine, each, favoured), "  " * query))
        for each in outputs
    ]
    text = _statement(tree, engine, header, cases)
    _check_size(engine, shape, text, cases[0])
    return text


def _check(
    shape: str, returns: str, table: str | None, name: str | None, positive: int | None
) -> None:
    if shape not in SHAPES:
        raise unknown_name("--as called", shape, SHAPES)
    if returns not in RETURNS:
        raise unknown_name("--returns called", returns, RETURNS)
    query = shape in ("select", "view")
    if query and not table:
        raise Id3genError(f"--as {shape} needs the table to read: add --table NAME.")
    if table and not query:
        raise Id3genError("--table names the table of a query: add --as select or --as view.")
    if name and shape not in ("view", "dbt"):
        raise Id3genError("--name names a view or a macro: add --as view or --as dbt.")
    if query and returns != "label":
        raise Id3genError(f"--as {shape} gives every answer as a column: leave out --returns.")
    if returns == "probability" and positive is None:
        raise Id3genError("--returns probability needs --positive LABEL, to say of which label.")


def _grouped(tree: Tree, dialect: Dialect, flat: bool) -> list[Arm]:
    if flat and max(len(rule.conditions) for rule in tree.rules) > MOST_CONDITIONS:
        raise Id3genError(
            f"A rule has over {MOST_CONDITIONS} conditions, too many for one WHEN. "
            "Leave out --flat, or train a smaller model with --max-rules."
        )
    # Each number that stands for a gap adds a NULLIF, and so a level, to the tests.
    sentinels = (len(numbers_among(c.missing)) for c in tree.columns if c.kind == "number")
    depth = max(1, dialect.depth - max(sentinels, default=0))
    return group(tree, flat=flat, depth=depth, arms=dialect.arms)


def _check_size(dialect: Dialect, shape: str, text: str, case: str) -> None:
    size = min(dialect.size, dialect.view_size) if shape == "view" else dialect.size
    # Strings, numbers, and names before a comparison or in a cast: a count on the high side.
    terms = len(re.findall(r"N'|\b\d[\d.e]*|CAST\(| [<>]| IS |NULL", case))
    for amount, limit, unit in (len(text.encode()), size, "bytes"), (terms, dialect.terms, "terms"):
        if amount > limit:
            raise Id3genError(
                f"This SQL has {amount:,} {unit}, and {dialect.name} takes {limit:,}. "
                "Train a smaller model with --max-rules."
            )


def _answer(dialect: Dialect, output: str, positive: int | None) -> Callable[[Rule], str]:
    def answer(rule: Rule) -> str:
        if output in ("label", "rule") or rule.label is None:
            return dialect.literal(rule.id if output == "rule" else rule.label)
        share = rule.confidence if output == "confidence" else rule.probabilities[positive or 0]
        text = dialect.literal(share)
        return text if dialect.misreads else f"{share:.6f}".rstrip("0").ljust(3, "0")

    return answer


def _case(
    tree: Tree, predicates: Predicates, chain: list[Arm], answer: Callable[[Rule], str], margin: str
) -> Iterator[str]:
    comment = predicates.dialect.comment

    def arms(chain: list[Arm], indent: str) -> Iterator[str]:
        for arm in chain:
            tests = list(map(predicates.breakable, arm.tests))
            if isinstance(arm.then, list):
                yield from _when(tests, "CASE", indent)
                yield from arms(arm.then, indent + "  ")
                yield f"{indent}END"
                continue
            then, aside = answer(arm.then), ""
            if not then.endswith(f"'{arm.then.id}'"):
                then, aside = f"{then}  -- {arm.then.id}", comment(remark(tree, arm.implied))
            lines = _when(tests, then, indent) if tests else [f"{indent}ELSE {then}"]
            if aside and len(lines) == 1 and len(lines[0]) + len(aside) + 2 <= WIDTH:
                lines[0] += f": {aside}"
            elif aside:
                lines.insert(0, f"{indent}-- {aside}")
            yield from lines

    if len(chain) == 1 and isinstance(rule := chain[0].then, Rule):  # CASE needs a WHEN
        yield from (f"{margin}-- {rule.id}", margin + answer(rule))
        return
    yield f"{margin}CASE"
    for stray in filter(None, map(predicates.stray, tree.column)):
        yield from _when([stray], "NULL  -- not a number", margin + "  ")
    yield from arms(chain, margin + "  ")
    yield f"{margin}END"


def _when(tests: list[str], then: str, indent: str) -> list[str]:
    """An arm on one line if it fits, else with a line for each test."""
    line = f"{indent}WHEN {' AND '.join(tests)} THEN {then}".replace(BREAK, " ")
    if len(line) <= WIDTH:
        return [line]
    starts = ["WHEN ", *["  AND "] * (len(tests) - 1)]
    parts = zip(starts, [*tests[:-1], f"{tests[-1]}{BREAK}THEN {then}"], strict=True)
    return [line for start, test in parts for line in fill(start + test, indent, "    ")]


def _statement(tree: Tree, dialect: Dialect, header: Header, cases: list[str]) -> str:
    def inert(text: str) -> str:  # Jinja also rewrites carriage returns
        return re.sub(r"[{\r]", lambda found: f"{{{{ {found[0]!r} }}}}", text)

    table, view = header.table or "", header.name or ""
    exact = header.quote_names
    return render(
        "rules.sql.j2",
        header=header,
        target=dialect.comment(words.named(tree.target.name)),
        rules=len(tree.rules),
        positive=header.positive is not None
        and dialect.comment(words.quoted(tree.target.labels[header.positive])),
        cases=list(map(inert, cases)) if header.shape == "dbt" else cases,
        columns=[dialect.identifier(name, exact) for name in header.columns],
        table=table and qualified(dialect, table, exact),
        view=table and qualified(dialect, view or table, exact, "" if view else "_scored"),
        macro=header.shape == "dbt" and macro_name(tree, header.name),
    )

"""The rules as SQL: a CASE expression, alone or inside a query, a view or a dbt macro."""

import re
from collections.abc import Sequence

from id3gen.emit import words
from id3gen.emit.code.lowering import how_to_shrink, lower
from id3gen.emit.code.program import Program
from id3gen.emit.code.sql_case import STEP, SqlSyntax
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
from id3gen.engines.dialects import dialect_named
from id3gen.engines.predicates import Predicates
from id3gen.engines.syntax import Dialect
from id3gen.errors import Id3genError, unknown_name
from id3gen.model import Rule, RuleList
from id3gen.options import EmitOptions

SHAPES = ("expression", "select", "view", "dbt")
QUERIES = ("select", "view")  # the shapes that give every output, each as a column
RETURNS = ("label", "rule", "confidence", "probability")
MOST_CONDITIONS = 450  # each may be two comparisons, and SQLite can join 998 with AND


def sql(model: RuleList, options: EmitOptions) -> str:
    """SQL for one engine: by default that which held the training rows, else SQLite."""
    dialect = dialect_named(options.dialect or model.training.dialect or "sqlite")
    positive = model.training.positive
    _check_options(options, model)
    outputs = _outputs(options, positive)
    header = _header(model, dialect, options, outputs)
    names = unshadowed(dialect, column_names(model, dialect, header.rename, options.quote_names))
    predicates = Predicates(dialect, model.columns, names, typed=options.typed)
    program = _lower(model, predicates, flat=options.flat)
    indent = STEP if options.shape in QUERIES else ""
    cases = [_case(program, predicates, output, positive, indent) for output in outputs]
    text = _statement(program, dialect, header, cases)
    _check_size(dialect, options.shape, text, cases[0], how_to_shrink(model, flat=False))
    return text


def _check_options(options: EmitOptions, model: RuleList) -> None:
    shape, returns = options.shape, options.returns
    if shape not in SHAPES:
        raise unknown_name("--as called", shape, SHAPES)
    if returns not in RETURNS:
        raise unknown_name("--returns called", returns, RETURNS)
    if shape in QUERIES and not options.table:
        raise Id3genError(f"--as {shape} needs the table to read: add --table NAME.")
    if options.table and shape not in QUERIES:
        raise Id3genError("--table names the table of a query: add --as select or --as view.")
    if options.name and shape not in ("view", "dbt"):
        raise Id3genError("--name names a view or a macro: add --as view or --as dbt.")
    if shape in QUERIES and returns != "label":
        raise Id3genError(f"--as {shape} gives every answer as a column: leave out --returns.")
    if returns == "probability" and not model.has_evidence:
        raise Id3genError(
            "--returns probability needs rules that were counted on a table: "
            "id3gen compile DATA --rules FILE"
        )
    if returns == "probability" and model.training.positive is None:
        raise Id3genError("--returns probability needs --positive LABEL, to say of which label.")


def _outputs(options: EmitOptions, positive: int | None) -> tuple[str, ...]:
    if options.shape not in QUERIES:
        return (options.returns,)
    if positive is None:
        return ("label", "rule", "confidence")
    return RETURNS


def _header(
    model: RuleList, dialect: Dialect, options: EmitOptions, outputs: Sequence[str]
) -> Header:
    renamed, is_query = renames(model, options.rename), options.shape in QUERIES
    return Header(
        model.fingerprint,
        dialect.name,
        options.shape,
        returns=None if is_query else options.returns,
        columns=added_names(model, renamed, outputs) if is_query else (),
        positive=model.training.positive if "probability" in outputs else None,
        table=options.table,
        name=options.name,
        typed=options.typed,
        quote_names=options.quote_names,
        rename=renamed,
    )


def _lower(model: RuleList, predicates: Predicates, *, flat: bool) -> Program:
    if (
        max(len(arm.conditions) for arm in (model.rules if flat else model.clauses))
        > MOST_CONDITIONS
    ):
        raise Id3genError(
            f"A rule has over {MOST_CONDITIONS} conditions, too many for one WHEN. "
            + how_to_shrink(model, flat=flat)
        )
    dialect = predicates.dialect
    levels = (cell.levels for cell in predicates.cells.values() if cell.column.kind == "number")
    depth = max(1, dialect.depth - max(levels, default=0))
    return lower(model, flat=flat, max_depth=depth, max_arms=dialect.arms)


def _case(
    program: Program, predicates: Predicates, output: str, positive: int | None, indent: str
) -> str:
    """The expression for one output."""
    dialect = predicates.dialect
    results = {rule.id: _result(dialect, output, positive, rule) for rule in program.rules}
    if set(results.values()) == {"NULL"}:  # a CASE of these has no type, or is refused
        return indent + ("NULL" if output == "label" else dialect.double.format(c="NULL"))
    return "\n".join(SqlSyntax(program, predicates, results, output == "rule").case(indent))


def _result(dialect: Dialect, output: str, positive: int | None, rule: Rule) -> str:
    """What one output is for a rule, as a literal."""
    if output == "rule":
        return dialect.literal(rule.id)
    if output == "label" or rule.label is None:
        return dialect.literal(rule.label)
    if output == "probability" and positive is not None:
        share = rule.probabilities[positive] if rule.probabilities else None
    else:
        share = rule.confidence
    if share is None or dialect.misreads:
        return dialect.literal(share)
    return f"{share:.6f}".rstrip("0").ljust(3, "0")


def _statement(program: Program, dialect: Dialect, header: Header, cases: list[str]) -> str:
    exact = header.quote_names
    positive = table = view = macro = None
    if header.positive is not None:
        positive = dialect.comment(words.quoted(program.target.labels[header.positive]))
    columns = [dialect.identifier(name, exact) for name in header.columns]
    if header.table:
        table = qualified(dialect, header.table, exact)
        if header.name:
            view = qualified(dialect, header.name, exact)
        else:
            view = qualified(dialect, header.table, exact, suffix="_scored")
    if header.shape == "dbt":
        macro = macro_name(program.target, header.name)
        cases = [_hidden_from_jinja(case) for case in cases]
    return render(
        "rules.sql.j2",
        header=header,
        target=dialect.comment(words.named(program.target.name)),
        rules=len(program.rules),
        has_evidence=program.has_evidence,
        positive=positive,
        cases=cases,
        columns=columns,
        table=table,
        view=view,
        macro=macro,
    )


def _hidden_from_jinja(text: str) -> str:
    """Text that dbt's Jinja gives back unchanged. It would also rewrite carriage returns."""
    return re.sub(r"[{\r]", lambda found: "{{ " + repr(found[0]) + " }}", text)


def _check_size(dialect: Dialect, shape: str, text: str, case: str, remedy: str) -> None:
    size = min(dialect.size, dialect.view_size) if shape == "view" else dialect.size
    _check_limit(dialect, len(text.encode()), size, "bytes", remedy)
    # Strings, numbers, and names before a comparison or in a cast: a count on the high side.
    terms = re.findall(r"N'|\b\d[\d.e]*|CAST\(| [<>]| IS |NULL", case)
    _check_limit(dialect, len(terms), dialect.terms, "terms", remedy)


def _check_limit(dialect: Dialect, amount: int, limit: float, unit: str, remedy: str) -> None:
    if amount > limit:
        raise Id3genError(
            f"This SQL has {amount:,} {unit}, and {dialect.name} takes {limit:,}. {remedy}"
        )

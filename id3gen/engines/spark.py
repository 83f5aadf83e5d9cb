"""Spark SQL. It has no adapter, since a DataFrame brings its own session."""

from id3gen.engines.spec import EngineSpec, Grammar
from id3gen.engines.syntax import Dialect

SPARK = EngineSpec(
    Dialect(
        "spark",
        quotes="``",
        bad_name=r"^$|\x00|\$\{",
        only_column="struct(*).{c}",
        apostrophe="\\'",
        backslashes=True,
        exponent=True,
        text="CAST({c} AS STRING)",
        lowers_to_ascii=r"INSTR(CONCAT_WS('', {texts}), '\u{code:04X}') > 0",
        translates=True,
        matches="{text}\nRLIKE {pattern}",
        number="nanvl(try_cast({c} AS DOUBLE), NULL)",
        not_a_number="try_cast({c} AS DOUBLE) IS NULL",
        is_text="typeof({c}) = 'string'",
        nan=("isnan({c})", "NOT isnan({c})"),
        arms=2_000,
    ),
    grammar=Grammar(
        without_nan="nanvl({}, NULL)",
        element="CAST(split('{items}', ',') AS ARRAY<{type}>)[CAST({index} AS INTEGER)]",
    ),
)

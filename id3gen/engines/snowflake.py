"""Snowflake, for which id3gen only writes SQL."""

from id3gen.engines import keywords
from id3gen.engines.spec import EngineSpec
from id3gen.engines.syntax import MARKERS, Dialect

SNOWFLAKE = EngineSpec(
    Dialect(
        "snowflake",
        reserved=keywords.SNOWFLAKE,
        folds="upper",
        bad_name=r"(?s)^$|\x00|.{256}",
        backslashes=True,
        markers=MARKERS + r"|&(?=[\w{&])|<(?=%)",
        text="TO_VARCHAR({c})",
        exact="COLLATE({text}, 'utf8')",
        lowers_to_ascii="CONTAINS(ARRAY_TO_STRING(ARRAY_CONSTRUCT({texts}), ''), CHR({code}))",
        translates=True,
        matches="REGEXP_LIKE({text},\n{pattern})",
        number="NULLIF(CAST(IFF({key} IN {missing}, NULL, {c}) AS DOUBLE), 'NaN'::DOUBLE)",
        is_text="IS_VARCHAR(TO_VARIANT({c}))",
        nan=("{c} = 'NaN'::DOUBLE", "{c} <> 'NaN'::DOUBLE"),
        size=1_000_000,
    ),
)

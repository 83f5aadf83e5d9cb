"""BigQuery, for which id3gen only writes SQL."""

from id3gen.engines.spec import EngineSpec
from id3gen.engines.syntax import Dialect

BIGQUERY = EngineSpec(
    Dialect(
        "bigquery",
        quotes="``",
        bad_name=r'(?s)^$|[\x00-\x1f!"$()*,./;?@\[\\\]^`{}~]|.{301}',
        apostrophe="\\'",
        backslashes=True,
        text="CAST({c} AS STRING)",
        exact="COLLATE({text}, '')",
        trim="TRIM({}, ' ')",
        lowers_to_ascii="STRPOS(ARRAY_TO_STRING([{texts}], ''), CHR({code})) > 0",
        translates=True,
        matches="REGEXP_CONTAINS({text},\n{pattern})",
        double="CAST({c} AS FLOAT64)",
        number="IF(IS_NAN(SAFE_CAST({c} AS FLOAT64)), NULL, SAFE_CAST({c} AS FLOAT64))",
        not_a_number="SAFE_CAST({c} AS FLOAT64) IS NULL",
        is_text="TYPEOF({c}) = 'STRING'",
        nan=("IS_NAN({c})", "NOT IS_NAN({c})"),
        nan_is_greatest=False,
        nan_text="nan",
        size=1_024_000,
        view_size=256_000,
    ),
)

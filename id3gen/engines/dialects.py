"""The table of engines. A new one is a file beside this, and an entry here."""

from id3gen.engines.bigquery import BIGQUERY
from id3gen.engines.duckdb import DUCKDB
from id3gen.engines.mysql import MYSQL
from id3gen.engines.postgres import POSTGRES
from id3gen.engines.snowflake import SNOWFLAKE
from id3gen.engines.spark import SPARK
from id3gen.engines.sqlite import SQLITE
from id3gen.engines.sqlserver import SQLSERVER
from id3gen.engines.syntax import Dialect
from id3gen.errors import unknown_name

ENGINES = {
    spec.dialect.name: spec
    for spec in (SQLITE, DUCKDB, POSTGRES, MYSQL, SPARK, SQLSERVER, BIGQUERY, SNOWFLAKE)
}
DIALECTS = {name: spec.dialect for name, spec in ENGINES.items()}
ADAPTERS = {name: spec.adapter for name, spec in ENGINES.items() if spec.adapter}
_ALIASES = {alias: name for name, spec in ENGINES.items() for alias in spec.aliases}


def standard_name(name: str) -> str:
    """An engine's name as the table has it.

    >>> standard_name("PostgreSQL")
    'postgres'
    """
    return _ALIASES.get(name.lower(), name.lower())


def dialect_named(name: str) -> Dialect:
    if dialect := DIALECTS.get(standard_name(name)):
        return dialect
    raise unknown_name("dialect", name, DIALECTS)

"""SQL Server, for which id3gen only writes SQL."""

from id3gen.engines.spec import EngineSpec
from id3gen.engines.syntax import Dialect

SQLSERVER = EngineSpec(
    Dialect(
        "sqlserver",
        quotes="[]",
        bad_name=r"(?s)^$|\x00|\$\(|.{129}",
        prefix="N",
        character="NCHAR({})",
        join=" + ",
        truths=("CAST(0 AS BIT)", "CAST(1 AS BIT)"),
        exponent=True,
        text="CAST({c} AS NVARCHAR(MAX))",
        exact="({text} + N'#') COLLATE Latin1_General_100_BIN2",
        lenient=True,
        pad="#",
        booleans=False,
        lowers_to_ascii=(
            "CHARINDEX(NCHAR({code}), CONCAT(N'', {texts}) COLLATE Latin1_General_100_BIN2) > 0"
        ),
        thousands="FORMAT(ROUND(TRY_CAST({} AS FLOAT), 0, 1), 'N0', 'en-US')",
        not_numeral="{c} NOT LIKE N'%[0-9]%'",  # any other such text is the engine's error
        double="CAST({c} AS FLOAT)",
        number="IIF({key} IN {missing}, NULL, CAST({c} AS FLOAT))",
        is_text="SQL_VARIANT_PROPERTY({c}, 'BaseType') IN ('char', 'nchar', 'varchar', 'nvarchar')",
        depth=9,  # of 10, since IIF is a level too
        terms=65_535,
    ),
    aliases=("mssql", "tsql"),
)

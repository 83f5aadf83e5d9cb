"""`id3gen inspect`: how each column was read, and what it says about the target."""

from id3gen import api
from id3gen.cli import flags


def command(
    data: flags.Data,
    target: flags.Target = None,
    json: flags.Json = False,
    columns: flags.Columns = None,
    ignore: flags.Ignore = None,
    weight: flags.Weight = None,
    categorical: flags.Categorical = None,
    numeric: flags.Numeric = None,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    no_header: flags.NoHeader = False,
    table: flags.Table = None,
    query: flags.Query = None,
    in_database: flags.InDatabase = False,
) -> None:
    """Show how each column is read, and its information gain."""
    result = api.inspect(**flags.given(locals(), "json"))

    from id3gen.audit.text import as_json

    print(as_json(result.to_dict()) if json else result)

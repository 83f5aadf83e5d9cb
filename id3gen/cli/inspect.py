"""`id3gen inspect`: how each column was read, and what it says about the target."""

from id3gen import api
from id3gen.cli import options


def command(
    data: options.Data,
    target: options.Target = None,
    json: options.Json = False,
    columns: options.Columns = None,
    ignore: options.Ignore = None,
    weight: options.Weight = None,
    categorical: options.Categorical = None,
    numeric: options.Numeric = None,
    missing: options.Missing = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    table: options.Table = None,
    query: options.Query = None,
    in_database: options.InDatabase = False,
) -> None:
    """Show how each column is read, and its information gain."""
    result = api.inspect(**options.given(locals(), "json"))

    from id3gen.audit.text import as_json

    print(as_json(result.to_dict()) if json else result)

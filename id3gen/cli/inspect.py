"""`id3gen inspect`: how each column was read, and what it says about the target."""

from typing import Any

from id3gen import api
from id3gen.cli.flags import Data, Json, with_flags
from id3gen.options import InspectOptions


@with_flags(InspectOptions)
def command(data: Data, json: Json = False, **options: Any) -> None:
    """Show how each column is read, and its information gain."""
    from id3gen.audit.printing import as_json

    result = api.inspect(data, **options)
    print(as_json(result.to_dict()) if json else result)

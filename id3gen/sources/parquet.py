"""Parquet files, through Arrow."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import pyarrow as pa

from id3gen.errors import Id3genError
from id3gen.sources import limits
from id3gen.sources.arrow import is_text
from id3gen.sources.objects import from_arrow
from id3gen.sources.sheet import Sheet

BATCH_ROWS = 1 << 17


def read_parquet(stream: IO[bytes], at_once: bool) -> Iterator[Sheet]:
    """A file in batches, or `at_once` with its text left coded as the file holds it."""
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        # pandas saves a frame's index as a last column, where it would pass for the target.
        fields = [f for f in file.schema_arrow if not f.name.startswith("__index_level_")]
        names, rows = [field.name for field in fields], file.metadata.num_rows
        limits.check("columns", len(names))
        if at_once or not rows:
            texts = [field.name for field in fields if is_text(field.type) and rows]
            sheet = from_arrow(pa.parquet.ParquetFile(stream, read_dictionary=texts).read(names))
            yield replace(sheet, categories=sheet.categories.difference(texts))
        else:
            for batch in file.iter_batches(BATCH_ROWS, columns=names):
                yield from_arrow(pa.Table.from_batches([batch]))
    except (pa.ArrowException, OSError) as error:
        raise Id3genError(f"The Parquet file is damaged: {error}") from error

"""Risk bands: the tree whose leaves' rates rank the rows best, whatever labels they give."""

from dataclasses import replace

from id3gen.counting.histograms import HistogramSource
from id3gen.options import LearnOptions


def with_bands(options: LearnOptions, source: HistogramSource) -> LearnOptions:
    """The options with risk bands on, and with a positive label: by default the rarest."""
    if options.positive is not None:
        return replace(options, risk_bands=True)
    rows = source.totals.tolist()
    # A tie goes to the last label, which is the 1 of 0 and 1, and the yes of no and yes.
    rarest = min((i for i in reversed(range(len(rows))) if rows[i]), key=lambda i: rows[i])
    return replace(options, risk_bands=True, positive=source.schema.target.labels[rarest])

"""Histograms into a tree: split search, growth and pruning. Knows no output language."""

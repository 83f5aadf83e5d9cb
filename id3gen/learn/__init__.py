"""Counts into a tree: split scores, growth and pruning. Knows no output language."""

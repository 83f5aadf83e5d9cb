"""Reviewing a model: evaluation on new rows, drift, explanations and differences."""

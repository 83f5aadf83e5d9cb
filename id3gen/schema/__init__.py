"""Cells into typed columns: kinds, missing values, spellings, columns to leave out, the target."""

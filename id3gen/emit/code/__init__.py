"""Rules into code: one lowering pass, then a table entry for each language."""

"""Files, DataFrames and databases into a typed table."""

"""Files, frames and database rows into cells: one file per format."""

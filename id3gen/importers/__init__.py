"""Models that id3gen did not learn."""

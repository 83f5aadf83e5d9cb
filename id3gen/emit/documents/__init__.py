"""Rules into documents for people to read."""

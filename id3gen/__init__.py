"""Compile a table into decision rules."""

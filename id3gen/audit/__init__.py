"""Putting a model to the test: predict, evaluate, explain, diff and verify."""

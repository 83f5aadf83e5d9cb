"""Compile a table into decision rules: Python, SQL and text that give one answer."""

from id3gen.api import Model, load, train
from id3gen.model import Id3genError

__all__ = ["Id3genError", "Model", "load", "train"]

"""Compile a table into decision rules: Python, SQL and text that give one answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from id3gen.errors import Id3genError

if TYPE_CHECKING:
    from id3gen.api import Model, from_sklearn, inspect, load, train
    from id3gen.estimator import ID3Classifier as ID3Classifier

__all__ = ["Id3genError", "Model", "from_sklearn", "inspect", "load", "train"]


def __getattr__(name: str) -> Any:
    """Load the library on first use, so that the command can catch Ctrl-C while it loads."""
    if name in __all__:
        return getattr(import_module("id3gen.api"), name)
    if name == "ID3Classifier":  # it needs scikit-learn, which is optional and slow to load
        return import_module("id3gen.estimator").ID3Classifier
    raise AttributeError(f"module 'id3gen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

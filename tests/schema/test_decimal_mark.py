"""Only a mark that the user gave may overrule the one that a model was trained with."""

import pytest

from id3gen.errors import Id3genError
from id3gen.model import Column
from id3gen.options import ReadOptions
from id3gen.schema.conform import conform
from id3gen.sources.load import load


def amounts(folder, **options):
    (path := folder / "amounts.csv").write_text("x;rate\n1.200;0,5\n950;1,25\n")
    return conform(load(path, ReadOptions(**options)), [Column("x", "number")])["x"].tolist()


def test_a_guessed_mark_does_not_overrule_the_model(tmp_path):
    with pytest.raises(Id3genError, match="--decimal"):
        amounts(tmp_path)


@pytest.mark.parametrize(("mark", "first"), [(",", 1200), (".", 1.2)])
def test_a_given_mark_decides(mark, first, tmp_path):
    assert amounts(tmp_path, decimal=mark) == [first, 950]

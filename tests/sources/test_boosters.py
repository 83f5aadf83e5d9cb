"""A dump of LightGBM or XGBoost is refused by name, and a table that resembles one is read."""

import pytest

import id3gen

NODE = '{ "nodeid": 0, "depth": 0, "split": "f0", "yes": 1, "no": 2, "children": [] }'
TEXT = "0:[f0<0.5] yes=1,no=2,missing=2\n\t1:leaf=-0.6\n\t2:leaf=0.5\n"


@pytest.mark.parametrize(
    ("library", "dump"),
    [
        ("LightGBM", "tree\nversion=v4\nnum_class=1\nlabel_index=0\n"),
        ("LightGBM", "tree\r\nversion=v3\r\nnum_class=3\r\n"),
        ("LightGBM", '{\n "name": "tree",\n "version": "v4",\n "num_class": 1, "tree_info": []}'),
        ("XGBoost", '{"learner":{"attributes":{},"feature_names":[]},"version":[3,0,0]}'),
        ("XGBoost", "{L\0\0\0\0\0\0\0\x07learner{L\0\0\0\0\0\0\0\nattributes{"),
        ("XGBoost", f"booster[0]:\n{TEXT}"),
        ("XGBoost", TEXT),
        ("XGBoost", f"[\n  {NODE}\n]"),
        ("XGBoost", '["  ' + NODE.replace('"', '\\"') + '"]'),
    ],
)
def test_a_dump_is_refused(library, dump, tmp_path):
    (tmp_path / "model").write_bytes(dump.encode())
    with pytest.raises(id3gen.Id3genError, match=f"a model from {library}"):
        id3gen.train(tmp_path / "model")


def test_a_dump_in_memory_is_refused():
    with pytest.raises(id3gen.Id3genError, match="a model from LightGBM"):
        id3gen.train({"name": "tree", "num_tree_per_iteration": 1, "tree_info": []})


@pytest.mark.parametrize(
    "text",
    [
        "tree,version\noak,a\nelm,b\n",
        '[{"nodeid": 0, "depth": 0, "version": "a"}, {"nodeid": 1, "depth": 3, "version": "b"}]',
    ],
)
def test_a_table_with_the_same_words_is_read(text, tmp_path):
    (tmp_path / "table").write_text(text)
    assert id3gen.train(tmp_path / "table", target="version", classic=True).labels == ("a", "b")

from id3gen.emit.wrapping import table, width


def test_chinese_is_aligned():
    text = table(["name", "rows"], [["收入水平", 5], ["age", 1200]], "<>")
    assert text.split("\n") == ["name      rows", "收入水平     5", "age       1200"]


def test_long_cells_wrap_and_lose_nothing():
    text = table([], [["很长" * 80, "word " * 50, 12]], "<<>")
    assert max(map(width, text.split("\n"))) <= 100
    assert (text.count("很"), text.count("word"), text.count("12")) == (80, 50, 1)


def test_control_characters_are_shown():
    assert table([], [["a\nb\x1b[2J\u202e"]]) == r"a\nb\x1b[2J\u202e"


def test_markup_and_emoji_codes_stay_text():
    assert table([], [["[bold]a[/bold]", ":smile:"]]) == "[bold]a[/bold]  :smile:"

import pytest

from id3gen import train


def groups(**rows_of_labels):
    """A table with one column, `group`, from each group's rows of each label."""
    return [
        {"group": group, "y": label}
        for group, counts in rows_of_labels.items()
        for label, rows in counts.items()
        for _ in range(rows)
    ]


def positive(model):
    index = model.tree.training.positive
    return None if index is None else model.labels[index]


RARE = groups(a={"ok": 900}, b={"ok": 75, "bad": 25})


def test_naming_a_positive_label_turns_bands_on():
    model = train(RARE, positive="ok")
    assert (len(model.rules), positive(model)) == (2, "ok")


@pytest.mark.parametrize(
    ("table", "label"),
    [
        (RARE, "bad"),
        (groups(a={"no": 40, "yes": 10}, b={"no": 10, "yes": 40}), "yes"),
        (groups(a={"paid": 80, "late": 15}, b={"paid": 60, "late": 30, "lost": 10}), "lost"),
    ],
)
def test_the_positive_label_of_bands_is_the_rarest(table, label):
    assert positive(train(table, risk_bands=True)) == label

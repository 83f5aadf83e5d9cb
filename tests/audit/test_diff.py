import itertools
import json
import random

import pytest
from support.small_models import PLAN, build, by_plan, cut

import id3gen
from id3gen import Id3genError, Model, train
from id3gen.audit.diff import diff
from id3gen.model import Column, Interval, Values
from id3gen.model.cells import read_cell


def test_a_moved_cut_is_one_short_region():
    result = diff(
        build(by_plan(cut(40, "no", "yes"), "no")), build(by_plan(cut(45, "no", "yes"), "no"))
    )
    assert "plan is gold and 40 < age <= 45: yes → no" in str(result)
    (region,) = result.to_dict()["regions"]
    assert (region["old_rules"], region["new_rules"]) == (("R2",), ("R1",))


def test_trees_of_different_shape_and_one_meaning_are_equal():
    plan_first = build(by_plan(cut(40, "no", cut(60, "yes", "yes")), "no"))
    age_first = build(cut(40, "no", by_plan("yes", "no")))
    assert diff(plan_first, age_first).equal


def test_neighbouring_regions_are_joined():
    shredded = cut(20, by_plan("no", "no"), by_plan(cut(30, "no", "no"), cut(50, "no", "no")))
    (change,) = diff(build(shredded), build("yes")).regions
    assert change.conditions == ()


def test_a_bound_that_opens_differs_in_one_number():
    old, new = build(cut(40, "no", "yes")), build(cut(40, "no", "yes", closed=False))
    assert [change.conditions for change in diff(old, new).regions] == [(Interval("age", 40, 40),)]


def test_labels_compare_without_their_type():
    assert diff(
        build(cut(1, 0, 1), labels=(0, 1)), build(cut(1, "0", "1"), labels=("0", "1"))
    ).equal


def test_words_and_numbers_cannot_be_compared():
    as_number = build(cut(1, "no", "yes", name="plan"), [Column("plan", "number")])
    with pytest.raises(Id3genError, match=r"'plan' as numbers.*--categorical"):
        diff(build(by_plan("yes", "no")), as_number)


def test_a_spelling_that_only_the_reader_forgives_is_noted():
    padded = Column("plan", "category", PLAN.values, {"gold": (" gold",)})
    result = diff(build(by_plan("yes", "no"), [padded]), build(by_plan("yes", "no")))
    assert result.equal
    assert "' gold'" in " ".join(result.notes)


TEXTS = {
    "plan": ["", "a", "A", "b", "c", "d", "none", "never seen"],
    "x": ["", "-9", "0", "1", "1.5", "2", "2.5", "3", "4"],
    "y": ["", "0", "1", "1.5", "2", "2.5", "3", "4"],
}


def random_tree(rng):
    plans = tuple(sorted(rng.sample([rng.choice("aA"), "b", "c", "none"], 3)))
    columns = [
        Column("plan", "category", plans, missing=() if "none" in plans else ("none",)),
        Column("x", "number", missing=rng.choice([(), ("-9",)])),
        rng.choice([Column("y", "number"), Column("y", "category", ("1", "2", "3"))]),
    ]
    columns, labels = rng.sample(columns, rng.randint(1, 3)), tuple(sorted(rng.sample("pqr", 2)))
    sides = [0, 1, None] if rng.random() < 0.4 else [0, 1]  # None: no branch takes it

    def grow(depth):
        if depth == 0 or rng.random() < 0.15:
            return rng.choice(labels)
        column, missing, new = rng.choice(columns), rng.choice(sides), rng.choice(sides)
        if column.kind == "number":
            at, closed = rng.choice([1.0, 2.0, 3.0]), rng.random() < 0.5
            tests = [
                Interval(column.name, high=at, high_closed=closed, missing=missing == 0),
                Interval(column.name, low=at, low_closed=not closed, missing=missing == 1),
            ]
        else:
            first = frozenset(rng.sample(column.values, rng.randint(1, 2)))
            halves = enumerate([first, frozenset(column.values) - first])
            tests = [Values(column.name, half, missing == i, new == i) for i, half in halves]
        return [(test, grow(depth - 1)) for test in tests]

    return build(grow(4), columns, labels)


def answer(tree, row):
    values = {column.name: read_cell(column, row[column.name]) for column in tree.columns}
    matches = (r for r in tree.rules if all(values[c.column] in c for c in r.conditions))
    return next(matches)


def holds(condition, column, text):
    if column.kind == "number":
        return (float(text) if text else None) in condition
    return (text if text in column.values else read_cell(column, text)) in condition


@pytest.mark.parametrize("seed", range(60))
def test_regions_match_brute_force(seed):
    rng = random.Random(seed)
    old, new = random_tree(rng), random_tree(rng)
    rows = [dict(zip(TEXTS, texts, strict=True)) for texts in itertools.product(*TEXTS.values())]
    result = diff(old, new, data=rows)
    counts = [0] * len(result.regions)
    for row in rows:
        was, now = answer(old, row), answer(new, row)
        inside = [
            at
            for at, change in enumerate(result.regions)
            if all(holds(c, result.columns[c.column], row[c.column]) for c in change.conditions)
        ]
        assert len(inside) == (was.label != now.label), row
        for at in inside:
            change = result.regions[at]
            assert not change.partial
            assert (change.old, change.new) == (was.label, now.label)
            assert was.id in change.old_rules and now.id in change.new_rules
            counts[at] += 1
    assert [change.rows for change in result.regions] == counts == sorted(counts, reverse=True)
    assert diff(old, old).equal


def test_a_split_on_hundreds_of_values():
    codes = Column("code", "category", tuple(f"{at:03}" for at in range(300)))

    def buying(wanted):
        tests = [Values("code", frozenset([v]), v == "000", v == "000") for v in codes.values]
        return build([(test, "yes" if test.values & wanted else "no") for test in tests], [codes])

    (change,) = diff(buying({"005"}), buying({"005", "016", "299"})).regions
    assert change.conditions == (Values("code", frozenset({"016", "299"})),)


def test_past_the_limit_the_regions_with_rows_are_kept(monkeypatch):
    monkeypatch.setattr("id3gen.audit.overlay.MOST_REGIONS", 1)
    old, new = build(cut(1, "no", cut(2, "yes", "no"))), build(by_plan("yes", "no"))
    assert (len(diff(old, new).regions), diff(old, new).unlisted) == (1, 2)
    rows = [{"age": age, "plan": plan} for age in (0, 2, 3) for plan in PLAN.values]
    assert [change.rows for change in diff(old, new, data=rows).regions] == [1, 1, 1]


def test_the_command_exits_1_on_a_difference_and_ranks_by_rows(cli, tmp_path):
    Model(build(cut(40, "no", "yes"))).save(tmp_path / "old.json")
    Model(build(by_plan("yes", "no"))).save(tmp_path / "new.json")
    (tmp_path / "rows.csv").write_text("age,plan\n50,basic\n60,basic\n20,gold\n20,basic\n")
    assert "same label" in cli("diff", "old.json", "old.json").stdout
    assert "--data" in cli("diff", "old.json", "new.json", "--sheet", "a", status=2).stderr
    done = cli("diff", "old.json", "new.json", "--data", "rows.csv", "--json", status=1)
    found = json.loads(done.stdout)
    assert (found["rows"], found["changed"]) == (4, 3)
    assert [(r["old"], r["new"], r["rows"]) for r in found["regions"]] == [
        ("yes", "no", 2),
        ("no", "yes", 1),
    ]


def banded(**bad_in_1000):
    rows = [
        {"plan": plan, "y": "bad" if at < bad else "good"}
        for plan, bad in bad_in_1000.items()
        for at in range(1000)
    ]
    return train(rows, target="y", positive="bad")


def test_swapped_bands_differ_although_no_answer_does():
    result = banded(a=10, b=400).diff(banded(a=400, b=10))
    assert result.same_answers and not result.equal
    assert {(0.01, 0.4), (0.4, 0.01)} == {(c.old_rate, c.new_rate) for c in result.rate_regions}
    assert "still good, rate of bad 1.0% → 40.0%" in str(result)


def test_a_small_change_of_rate_is_reported_and_is_no_difference():
    result = banded(a=10, b=400).diff(banded(a=11, b=420))
    assert result.equal and result.to_dict()["largest_rate_change"] == 0.02
    assert "at most 2 points" in str(result)


@pytest.fixture
def moved_cut(tmp_path):
    """The answer changes for 3 rows in 100, and in a region that holds none."""
    Model(build(cut(40, "no", "yes"))).save(tmp_path / "old.json")
    Model(build(cut(43, "no", cut(200, "yes", "no")))).save(tmp_path / "new.json")
    labels = {41: "yes", 42: "no", 43: ""}
    lines = [f"{age},{labels.get(age, 'no')}" for age in range(100)]
    (tmp_path / "rows.csv").write_text("\n".join(["age,buys", *lines]))
    return "diff", "old.json", "new.json", "--data", "rows.csv"


@pytest.mark.parametrize(
    ("most", "status"), [("2%", 1), ("3%", 0), ("0.03", 0), ("0", 1), ("2", 1), ("1", 2), ("x", 2)]
)
def test_fail_over(cli, moved_cut, most, status):
    cli(*moved_cut, "--fail-over", most, status=status)


def test_fail_over_counts_the_rows_whose_rate_moves_far(cli, tmp_path):
    for name, bad in (("old", {"a": 2, "b": 80}), ("new", {"a": 80, "b": 2})):
        lines = [f"{s},{'bad' if at < bad[s] else 'good'}\n" for s in "ab" for at in range(200)]
        (tmp_path / "rows.csv").write_text("s,y\n" + "".join(lines))
        id3gen.train(tmp_path / "rows.csv", positive="bad").save(tmp_path / f"{name}.json")
    done = cli("diff", "old.json", "new.json", "--data", "rows.csv", "--fail-over", "2%", status=1)
    assert "same label" in done.stdout and "for 100% of 400 rows" in done.stderr


def test_fail_over_needs_a_table(cli, moved_cut):
    assert "--data" in cli(*moved_cut[:3], "--fail-over", "2%", status=2).stderr


def test_moved_rows_show_their_outcomes_and_empty_regions_fold(cli, moved_cut):
    text = cli(*moved_cut, status=1).stdout
    assert "3 rows; truly no in 1 (50.0%), yes in 1 (50.0%) of the 2 labelled" in text
    assert "1 region with no row" in text and "age > 200" not in text
    assert "age > 200" in cli(*moved_cut, "--all", status=1).stdout

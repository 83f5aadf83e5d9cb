"""Reasoning about overlapping rules, against trying every kind of row."""

from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from support.small_models import (
    AGE,
    CELLS,
    EVERY_ROW,
    build,
    cut,
    first_match,
    long_list,
    meets,
    random_condition,
    random_list,
    written,
)
from support.written_lists import hidden_rules

from id3gen.model import Column, Interval, Values, regions
from id3gen.model.regions import Reach, TooIntricateError


@pytest.mark.parametrize("seed", range(100))
def test_hidden_rules_are_those_that_no_row_reaches(seed):
    model = random_list(Random(seed), 2 + seed % 25)
    rows = [
        {at for at, row in enumerate(EVERY_ROW) if meets(row, clause.conditions)}
        for clause in model.clauses
    ]
    hidden = dict(hidden_rules(model))
    assert set(hidden) == set(range(len(rows))) - {first_match(model, row) for row in EVERY_ROW}
    for position, hiding in hidden.items():
        assert all(at < position for at in hiding)
        assert rows[position] <= set().union(*(rows[at] for at in hiding))
        for spare in hiding:
            assert rows[position] - set().union(*(rows[at] for at in hiding if at != spare))


@pytest.mark.parametrize("seed", range(60))
def test_a_witness_holds_only_rows_that_get_so_far(seed):
    rng = Random(seed)
    model = random_list(rng, 2 + seed % 12)
    reach, taken_by = Reach(model), [first_match(model, row) for row in EVERY_ROW]
    for position in range(len(model.clauses) + 1):
        given = [random_condition(rng, name) for name in rng.sample(list(CELLS), rng.randint(0, 2))]
        wanted = {
            at for at, row in enumerate(EVERY_ROW) if taken_by[at] >= position and meets(row, given)
        }
        found = reach.witness(position, given)
        assert (found is not None) == bool(wanted)
        if found is not None:
            inside = {at for at, row in enumerate(EVERY_ROW) if meets(row, found.values())}
            assert inside
            assert inside <= wanted


def test_a_witness_keeps_to_cuts_that_the_model_does_not_make():
    reach = Reach(written(("A", (Interval("age", high=17.0),), "no"), ("B", (), "yes")))
    assert reach.witness(1, [Interval("age", 10.0, 20.0)]) == {
        "age": Interval("age", 17.0, 20.0, low_closed=False)
    }
    assert reach.witness(1, [Interval("age", 10.0, 12.0)]) is None


def test_a_number_that_is_read_as_missing_meets_no_comparison():
    model = written(("A", (Interval("age", -9.0, -9.0),), "no"), ("B", (), "yes"))
    model = replace(model, columns=(replace(AGE, missing=("-9",)),))
    assert list(hidden_rules(model)) == [(0, [])]


def test_long_lists_need_little_search(monkeypatch):
    def halves(low, high):
        middle = (low + high) // 2
        if middle == low:
            return ("no", "yes")[low % 2]
        return cut(middle, halves(low, middle), halves(middle, high))

    monkeypatch.setattr(regions, "BUDGET", 50)
    assert not list(hidden_rules(build(halves(0, 2000))))
    monkeypatch.setattr(regions, "BUDGET", 20_000)
    model = long_list(Random(1))
    assert Reach(model).witness(100) is not None


def test_a_search_past_its_budget_is_refused(monkeypatch):
    """Six columns cannot all differ with five values, but no search sees that quickly."""
    columns = [Column(name, "category", tuple("12345")) for name in "abcdef"]
    lines = [(c.name, (Values(c.name, missing=True, new=True),), "no") for c in columns]
    for pair in combinations("abcdef", 2):
        for value in "12345":
            same = tuple(Values(name, frozenset(value)) for name in pair)
            lines.append(("".join(pair) + value, same, "no"))
    model = replace(written(*lines, ("REST", (), "yes")), columns=tuple(columns))
    assert len(lines) in dict(hidden_rules(model))
    monkeypatch.setattr(regions, "BUDGET", 500)
    with pytest.raises(TooIntricateError, match="too many ways"):
        list(hidden_rules(model))


def test_a_list_that_tests_no_column_reaches_its_one_rule():
    model = replace(written(("ALL", (), "yes")), columns=())
    assert not list(hidden_rules(model))
    assert Reach(model).witness(0) == {}
    assert Reach(model).witness(1) is None

"""The laws of the condition algebra, each checked cell by cell against naive membership."""

from itertools import pairwise
from math import inf, nextafter

from hypothesis import given, settings
from hypothesis import strategies as st
from support.oracle import MISSING, NEW, meets

from id3gen.model import Column, Interval, NewValue, Values, anything, narrow
from id3gen.model.conditions import remainder, simplify, spellings_to_find, unclaimed

CATEGORY = Column("c", "category", ("a", "b", "c", "d"), variants={"a": ("A",)})
NUMBER = Column("x", "number")
COLUMNS = {"c": CATEGORY, "x": NUMBER}
CUTS = [-1.5, 0.0, 1.0, 2.0**53]
NUMBERS = [-inf, *(nextafter(cut, to) for cut in CUTS for to in (-inf, cut, inf)), inf]
CELLS = {"c": [*CATEGORY.values, MISSING, NEW], "x": [*NUMBERS, MISSING]}

thorough = settings(max_examples=300)
flags = st.booleans()
sets = st.builds(
    Values, st.just("c"), st.frozensets(st.sampled_from(CATEGORY.values)), flags, flags
)


@st.composite
def intervals(draw):
    """Any interval on the cuts, also an empty one. An end without a cut is closed."""
    low, high = draw(st.sampled_from([-inf, *CUTS])), draw(st.sampled_from([*CUTS, inf]))
    return Interval(
        "x", low, high, low == -inf or draw(flags), high == inf or draw(flags), draw(flags)
    )


def alike(count):
    """Some conditions on one column."""
    return st.one_of(st.lists(kind, min_size=count, max_size=count) for kind in (sets, intervals()))


def members(condition):
    return {cell for cell in CELLS[condition.column] if meets(cell, condition)}


@thorough
@given(sets | intervals())
def test_membership_and_emptiness(condition):
    as_value = {MISSING: None, NEW: NewValue("z")}
    inside = {cell for cell in CELLS[condition.column] if as_value.get(cell, cell) in condition}
    assert inside == members(condition)
    assert bool(condition) == bool(inside)


@thorough
@given(intervals())
def test_bounds_say_which_numbers_pass(interval):
    compare = {"<": float.__lt__, "<=": float.__le__, ">": float.__gt__, ">=": float.__ge__}
    passing = {x for x in NUMBERS if all(compare[sign](x, cut) for sign, cut in interval.bounds)}
    assert members(interval) - {MISSING} == (passing if interval.has_numbers else set())


@thorough
@given(alike(2))
def test_an_intersection_holds_what_both_hold(pair):
    a, b = pair
    assert members(a & b) == members(a) & members(b)


@thorough
@given(alike(3))
def test_intersection_is_commutative_associative_and_idempotent(three):
    a, b, c = three
    assert a & b == b & a
    assert (a & b) & c == a & (b & c)
    assert (a & b) & b == a & b


@given(sets | intervals())
def test_anything_is_the_identity(condition):
    whole = anything(COLUMNS[condition.column])
    assert members(whole) == set(CELLS[condition.column])
    assert members(condition & whole) == members(condition)
    assert condition.union(whole) == whole


@thorough
@given(alike(2))
def test_a_union_holds_what_either_holds_unless_it_has_a_hole(pair):
    a, b = pair
    either = members(a) | members(b)
    places = [place for place, number in enumerate(NUMBERS) if number in either]
    if any(after - before > 1 for before, after in pairwise(places)):
        assert a.union(b) is None and b.union(a) is None
    else:
        assert members(a.union(b)) == members(b.union(a)) == either


@thorough
@given(alike(3))
def test_intersection_absorbs_and_distributes_over_union(three):
    a, b, c = three
    assert members(a.union(a & b)) == members(a)
    if b.union(c) is not None:
        assert members(a & b.union(c)) == members((a & b).union(a & c))


@given(st.lists(sets | intervals(), max_size=5))
def test_a_region_holds_what_all_its_conditions_hold(conditions):
    region = {}
    for condition in conditions:
        region = narrow(region, condition)
    assert list(region) == list(dict.fromkeys(each.column for each in conditions))
    for name, merged in region.items():
        parts = [members(each) for each in conditions if each.column == name]
        assert members(merged) == set.intersection(*parts)


@thorough
@given(alike(2))
def test_simplifying_changes_nothing_for_the_cells_that_arrive(pair):
    condition, arriving = pair
    simpler = simplify(condition, arriving, COLUMNS[condition.column])
    assert members(simpler) & members(arriving) == members(condition) & members(arriving)


def test_simplifying_drops_what_is_already_settled():
    assert simplify(Interval("x", 1, 2), Interval("x", 0, 2), NUMBER) == Interval("x", low=1)
    arriving, test = (Values("c", frozenset(values), new=True) for values in ("ab", "a"))
    assert spellings_to_find(simplify(test, arriving, CATEGORY), CATEGORY) == ["b"]


@thorough
@given(alike(2))
def test_a_remainder_loses_only_what_was_taken(pair):
    whole, taken = pair
    assert members(whole) - members(taken) <= members(remainder(whole, taken)) <= members(whole)


def test_taking_the_low_end_narrows_the_remainder():
    rest = remainder(Interval("x", 0, 9), Interval("x", 0, 2))
    assert rest == Interval("x", 2, 9, low_closed=False)


@given(alike(3))
def test_unclaimed_cells_are_the_missing_and_new_ones_that_no_branch_takes(three):
    arriving, a, b = three
    left = members(arriving) - members(a) - members(b)
    assert members(unclaimed(arriving, [a, b])) == left & {MISSING, NEW}


@given(sets)
def test_the_spellings_to_find_decide_known_and_new_values(condition):
    found = spellings_to_find(condition, CATEGORY)
    for text, value in {"a": "a", "A": "a", "b": "b", "z": NEW}.items():
        assert ((text in found) != condition.new) == meets(value, condition)

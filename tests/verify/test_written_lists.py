"""verify on lists whose rules overlap, and on rules without evidence."""

from dataclasses import replace
from itertools import permutations

import pytest
from support import databases, mutants
from support.written_lists import counted, many_columns, random_list, random_lists, random_rows

import id3gen
from id3gen.emit.formats import emit
from id3gen.errors import Id3genError
from id3gen.model.regions import Space
from id3gen.verify.probe_rows import ProbeRows
from id3gen.verify.verification import verify


def written(folder, model, format, **options):
    (path := folder / f"rules.{format}").write_text(emit(model, format, **options))
    return path


@pytest.mark.parametrize("dialect", databases.ENGINES)
def test_fresh_sql_passes(dialect, tmp_path):
    shapes = [{}, {"shape": "view", "table": "t"}, {"shape": "dbt", "returns": "rule"}]
    with databases.database(dialect, tmp_path) as db:
        for (model, _), options in zip(random_lists(3), shapes, strict=True):
            path = written(tmp_path, model, "sql", dialect=dialect, **options)
            result = verify(model, path, db=db.url)
            assert result.passed and not result.notes, result


@pytest.mark.parametrize(
    ("format", "options", "compared"),
    [
        ("py", {}, ("label", "rule")),
        ("sql", {"shape": "select", "table": "t", "positive": "yes"}, ("label", "rule")),
        ("sql", {"returns": "probability", "positive": "yes"}, ("rule",)),
    ],
)
def test_a_file_with_evidence_against_the_text_alone(format, options, compared, tmp_path):
    learnt = mutants.subject(1, 15)
    text_alone = id3gen.load(written(tmp_path, learnt, "rules"))
    result = text_alone.verify(path := written(tmp_path, learnt, format, **options))
    assert result.passed and result.compared == compared
    assert len(result.notes) == 1 and "were not compared" in result.notes[0]
    path.write_text(path.read_text().replace("20.5", "20.6"))
    assert not text_alone.verify(path)


def test_a_file_in_which_nothing_can_be_compared_does_not_pass(tmp_path):
    model = random_list(0, 5)
    with pytest.raises(Id3genError, match="gives only evidence"):
        verify(model, written(tmp_path, model, "sql", returns="confidence"))


def test_evidence_is_compared_if_the_model_has_it(tmp_path):
    model = random_list(3, 5)
    assert not verify(counted(model, random_rows(model, 50)), written(tmp_path, model, "py"))


def test_edit_and_recompile(cli, tmp_path):
    policy = "target BAD\nKO if debt > 43.7175 then decline\nlate if age < 21 then decline\n"
    (path := tmp_path / "policy.rules").write_text(f"{policy}otherwise accept\n")
    for name in ("rules.sql", "rules.py"):
        (tmp_path / name).write_text(id3gen.load(path).emit(name.partition(".")[2]))
        assert "Note" not in cli("verify", "policy.rules", name).stdout
    path.write_text(path.read_text().replace("43.7175", "43"))
    assert "from the arm of late" in cli("verify", "policy.rules", "rules.sql", status=1).stdout


@pytest.mark.parametrize("seed", range(6))
def test_the_rows_show_every_rule_that_is_moved_or_dropped(seed):
    """Over nine columns, few rows meet two given rules by luck."""
    model = random_list(seed, 12, many_columns(9), conditions=(2, 3), abstaining=seed % 2 == 1)
    space, probed = Space(model), ProbeRows(model)
    region = {clause: space.region(clause.conditions) for clause in model.clauses}
    rows = list(probed.edges())
    expected = probed.rules(rows)

    def differs(clauses):
        return any(
            space.outside(
                region[one] & region[other],
                map(region.get, (*model.clauses[:at], *clauses[:other_at])),
            )
            for at, one in enumerate(model.clauses)
            for other_at, other in enumerate(clauses)
            if one.rule != other.rule
        )

    *tested, last = model.clauses
    changed = 0
    for old, new in [*permutations(range(len(tested)), 2), *enumerate([None] * len(tested))]:
        clauses = [*tested[:old], *tested[old + 1 :], last]
        if new is not None:
            clauses.insert(new, tested[old])
        probed.model = replace(model, clauses=tuple(clauses))
        assert (probed.rules(rows) != expected) == differs(clauses), (old, new)
        changed += differs(clauses)
    assert changed > 50


@pytest.mark.slow
@pytest.mark.parametrize("format", ["py", "sql"])
def test_a_hundred_rules_over_thirty_columns(format, tmp_path):
    model = random_list(0, 100, many_columns(30), conditions=(3,))
    result = verify(model, written(tmp_path, model, format))
    assert result.passed and len(model.rules) > 90 and result.rows < 50_000

"""Every single edit that changes an answer is caught."""

from types import ModuleType

import pytest
from support import mutants
from support.written_lists import random_list, with_exceptions

from id3gen.emit.code.lowering import FLAT_RULES
from id3gen.emit.formats import emit
from id3gen.verify import python_child, run_python
from id3gen.verify.verification import verify


def in_this_process(runner, rows):
    """Spares each of a thousand mutants four interpreter starts."""
    exec(runner.job.source, vars(module := ModuleType(__name__)))
    names = runner.job.model.column
    given = (python_child.answer(module, dict(zip(names, r, strict=True))) for r in rows)
    return list(map(run_python.as_answer, given))


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("format", "seed", "rules", "refusing", "options"),
    [
        ("sql", 1, 5, False, {"typed": True}),
        slow("sql", 1, 15, False, {"typed": True}),
        slow("sql", 7, 10, False, {}),
        slow("sql", 0, 10, True, {"flat": True, "typed": True}),
        slow("py", 1, 13, False, {}),
        slow("py", 0, 7, True, {"flat": True}),
    ],
)
def test_no_edit_gets_through(format, seed, rules, refusing, options, tmp_path, monkeypatch):
    monkeypatch.setattr(run_python.PythonRunner, "run", in_this_process)
    check_edits(mutants.subject(seed, rules, refusing), format, options, tmp_path)


@pytest.mark.parametrize(
    ("format", "seed", "rules", "abstaining", "options"),
    [
        slow("sql", 0, 5, False, {"typed": True}),
        ("py", 0, 5, False, {}),
        slow("sql", 5, 12, True, {"typed": True}),
        slow("sql", 10, 20, False, {"typed": True}),
        slow("sql", 1, 7, True, {}),
        slow("py", 6, 9, True, {"flat": True}),
    ],
)
def test_no_edit_of_a_written_list_gets_through(
    format, seed, rules, abstaining, options, tmp_path, monkeypatch
):
    monkeypatch.setattr(run_python.PythonRunner, "run", in_this_process)
    model = random_list(seed, rules, conditions=(2, 3), abstaining=abstaining)
    reordered = [emit(each, format, **options) for each in mutants.reorderings(model)]
    check_edits(model, format, options, tmp_path, reordered)


@pytest.mark.slow
def test_no_edit_of_a_nested_list_gets_through(tmp_path):
    model = with_exceptions(random_list(2, 10, conditions=(2, 3)))
    assert len(model.clauses) > max(len(model.chain), FLAT_RULES)
    check_edits(model, "sql", {"typed": True}, tmp_path)


def check_edits(tree, format, options, folder, further=()):
    path = folder / f"rules.{format}"
    original, oracle = emit(tree, format, **options), mutants.GridOracle(format == "py")

    def passes(text):
        path.write_text(text)
        return verify(tree, path).passed

    truth = oracle(original)
    assert truth and passes(original)
    edited = {
        text: passes(text)
        for text in (*mutants.edits(original, format == "py"), *further)
        if mutants.loads(text, format == "py")
    }
    caught = [text for text, passed in edited.items() if not passed]
    assert [text for text, passed in edited.items() if passed and oracle(text) != truth] == []
    assert len(caught) > 100
    assert any(oracle(text) not in (truth, None) for text in caught)  # the oracle is not blind

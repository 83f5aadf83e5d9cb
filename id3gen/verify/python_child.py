"""The process in which a Python file runs: source and rows in, answers out. It is a script."""

import json
import os
import pickle
import sys
from types import ModuleType
from typing import Any


def answer(module: ModuleType, row: dict[str, Any]) -> str:
    """One line of JSON: a list of outputs, or the text of an error."""
    try:
        decision = module.decide(row)[:4] if hasattr(module, "decide") else ()
        return json.dumps([module.predict(row), *decision], default=repr)
    except Exception as error:
        return json.dumps(f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    name, source, columns, rows = pickle.load(sys.stdin.buffer)
    with open(os.dup(1), "w", encoding="ascii") as answers:
        os.dup2(2, 1)  # what the file prints is not an answer
        sys.modules["rules"] = module = ModuleType("rules")
        exec(compile(source, name, "exec"), vars(module))
        if not hasattr(module, "predict"):
            sys.exit("it has no function predict(row)")
        given = (answer(module, dict(zip(columns, row, strict=True))) for row in rows)
        answers.write("\n".join(given))

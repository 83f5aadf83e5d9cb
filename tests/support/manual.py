"""Running the examples of the manual, and writing their real output back into a page.

A page's `console` and `pycon` blocks run in order, in a scratch folder with a copy of examples/.
Each `pycon` block has an interpreter of its own. A command must fail if the next one is `echo $?`,
and must otherwise succeed. In the output shown, a line of `...` stands for any lines, and `...`
within a line for any text.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial

from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ELISION = "..."
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROMPT = {
    "console": re.compile(r"^(\$ (?:.*\\\n)*.*\n)", re.MULTILINE),
    "pycon": re.compile(r"^(>>> .*\n(?:\.\.\. .*\n)*)", re.MULTILINE),
}
INTERPRETER = """
import contextlib, io, json, sys

scope, outputs = {}, []
for source in json.load(sys.stdin):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(source, "<manual>", "single"), scope)
    outputs.append(output.getvalue())
print(json.dumps(outputs))
"""


@dataclass(frozen=True)
class Step:
    typed: str  # with its prompts
    shown: list[str]


def needs_postgres(page):
    return "\n$ psql " in page.read_text("utf-8")


def refreshed(page, folder):
    """The page's text with the real output of its examples, which run in the empty `folder`."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    run = partial(subprocess.run, cwd=folder, env=_environment(page), encoding="utf-8")

    def refreshed_block(block):
        language, body = block.groups()
        steps = _steps(language, body)
        outputs = _run_shell(steps, run) if language == "console" else _run_python(steps, run)
        text = f"```{language}\n"
        for step, output in zip(steps, outputs, strict=True):
            real = [line.rstrip() for line in output.splitlines()]
            text += step.typed + "".join(f"{line}\n" for line in updated(step.shown, real))
        return text + "```"

    return BLOCK.sub(refreshed_block, page.read_text("utf-8"))


def updated(shown, real):
    """The lines to show: `shown` if they are true, or else `real`, elided in the same places."""
    if _matches(shown, real):
        return shown
    patterns = [line for line in shown if ELISION in line and line != ELISION]
    real = [next((p for p in patterns if _matches([p], [line])), line) for line in real]
    lines = []
    for _, start, stop, first, last in SequenceMatcher(None, shown, real, False).get_opcodes():
        lines += _elided_like(shown[start:stop], real[first:last])
    return lines


def _elided_like(old, new):
    if ELISION not in old:
        return new
    before, after = old.index(ELISION), old[::-1].index(ELISION)
    if len(new) <= before + after:
        return new
    return [*new[:before], ELISION, *new[len(new) - after :]]


def _matches(shown, real):
    pattern = ""
    for line in shown:
        if line == ELISION:
            pattern += r"(?:.*\n)*"
        else:
            pattern += ".*".join(map(re.escape, line.split(ELISION))) + r"\n"
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in real)) is not None


def _steps(language, body):
    before, *parts = PROMPT[language].split(body)
    assert not before, f"A {language} block must start with a prompt:\n{body}"
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [Step(typed, shown.splitlines()) for typed, shown in pairs]


def _run_shell(steps, run):
    commands = [step.typed.removeprefix("$ ").strip() for step in steps]
    outputs, status = [], 0
    for command, following in zip(commands, [*commands[1:], None], strict=True):
        script = f"(exit {status}); {command}"  # so that $? is the previous command's
        done = run(
            ["bash", "-c", script], input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        status = done.returncode
        should_fail = following == "echo $?"
        assert (status != 0) == should_fail, f"{command} exited with {status}:\n{done.stdout}"
        outputs.append(done.stdout)
    return outputs


def _run_python(steps, run):
    sources = [re.sub(r"(?m)^(>>>|\.\.\.) ", "", step.typed) for step in steps]
    done = run([sys.executable, "-c", INTERPRETER], input=json.dumps(sources), capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _environment(page):
    environment = {
        **os.environ,
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "PYTHONUNBUFFERED": "1",  # the two streams interleave as they do on a terminal
    }
    if needs_postgres(page):
        environment |= _postgres_login()
    return environment


def _postgres_login():
    """The variables that lead psql and the driver to the test server."""
    from sqlalchemy import make_url

    assert "ID3GEN_TEST_POSTGRES" in os.environ, "Run this under .ci/with-databases."
    url = make_url(os.environ["ID3GEN_TEST_POSTGRES"])
    return {
        "PGHOST": url.query["host"],
        "PGPORT": url.query["port"],
        "PGUSER": url.username,
        "PGPASSWORD": url.password,
    }

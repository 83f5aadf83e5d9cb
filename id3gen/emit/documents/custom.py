"""Users' own templates, run in Jinja's sandbox."""

import traceback
from pathlib import Path

from jinja2 import FunctionLoader, TemplateNotFound
from jinja2.sandbox import ImmutableSandboxedEnvironment

from id3gen.emit.documents.context import context
from id3gen.emit.filters import FILTERS
from id3gen.emit.templates import SETTINGS
from id3gen.errors import Id3genError
from id3gen.model import RuleList
from id3gen.model.text import visible
from id3gen.options import EmitOptions


def render_template(model: RuleList, options: EmitOptions) -> str:
    """Fill a template file from the context that docs/templates.md describes."""
    template = options.template
    assert template is not None, "giving a template is what chooses this format"
    main, variables = Path(template), context(model, options.sort)
    opened: list[str] = []

    def source(name: str) -> tuple[str, str, None] | None:
        # Only templates beside it, or a borrowed template could copy any file into its output.
        if name != main.name and not (name.endswith(".j2") and Path(name).name == name):
            return None
        opened.append(file := str(main.parent / name))
        return _read(file), file, None

    sandbox = ImmutableSandboxedEnvironment(loader=FunctionLoader(source), **SETTINGS)
    sandbox.filters.update(FILTERS)
    try:
        return sandbox.get_template(main.name).render(variables)
    except Id3genError:
        raise
    except Exception as error:  # a template is a program, and can fail in any way
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in opened]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else template
        cause = visible(error).rstrip(".") or type(error).__name__
        if isinstance(error, TemplateNotFound):
            cause = f"cannot include {cause}, which is not a .j2 file in the template's folder"
        elif cause.endswith("is undefined"):
            cause += f". The variables are: {', '.join(variables)}"
        raise Id3genError(f"Template {place}: {cause}.") from error


def _read(file: str) -> str:
    try:
        return Path(file).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Id3genError(f"Cannot read the template {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Id3genError(f"The template {file} is not UTF-8 text. Save it as UTF-8.") from error

"""The one Jinja environment behind every built-in format."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from id3gen.emit.filters import FILTERS

SETTINGS: dict[str, Any] = {
    "undefined": StrictUndefined,
    "autoescape": select_autoescape(["html", "html.j2"], default_for_string=False),
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
}

ENVIRONMENT = Environment(loader=PackageLoader("id3gen.templates", ""), **SETTINGS)
ENVIRONMENT.filters.update(FILTERS)


def render(name: str, /, **context: Any) -> str:
    """Fill the template with this file name, such as `rules.txt.j2`."""
    return ENVIRONMENT.get_template(name).render(context)

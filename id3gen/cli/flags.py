"""The command line's flags, made from the declarations in `id3gen/options.py`."""

import inspect
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer

from id3gen.options import PANELS, Flag, Names, Options, Pairs, as_flag

Command = Callable[..., None]

# What Typer parses for an option of each type. Any other type is typed in as text.
PARSED_AS: dict[object, object] = {
    bool: bool,
    int: int | None,
    int | None: int | None,
    float: float | None,
    float | None: float | None,
    Names: list[str] | None,
    Pairs: list[str] | None,
}


def share(text: str) -> float:
    """A share as documents print it, or as a plain number.

    >>> share("1.47%"), share("0.2")
    (0.0147, 0.2)
    """
    try:
        return float(re.sub(r" ?%$", "e-2", text))  # dividing by 100 could miss the nearest double
    except ValueError:
        raise typer.BadParameter(f"Give a share such as 20% or 0.2, not {text!r}.") from None


def flag(text: str, *names: str, panel: str | None = None, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **settings)


Data = Annotated[
    str, typer.Argument(help="A table: a file, - for standard input, or a database URL.")
]
ModelFile = Annotated[Path, typer.Argument(help="A model: a saved model.json, or a .rules file.")]
Json = Annotated[bool, flag("Print JSON, for programs.", "--json")]


def with_flags(*groups: type[Options], but: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each option of some groups, after its own parameters.

    The command receives those that the user typed as `**options`, ready for the library.
    """
    declared = {
        each.name: _parameter(each.name, each.type)
        for group in groups
        for each in group.fields()
        if get_origin(each.type) is Annotated and each.name not in but
    }

    def decorate(command: Command) -> Command:
        def run(**arguments: Any) -> None:
            for name, parameter in declared.items():
                if arguments[name] is parameter.default:
                    del arguments[name]
            command(**arguments)

        *own, _ = inspect.signature(command).parameters.values()
        own = [each.replace(kind=each.KEYWORD_ONLY) for each in own]
        parameters = sorted([*own, *declared.values()], key=_panel_number)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__doc__ = command.__doc__
        return run

    return decorate


def _parameter(name: str, annotation: Any) -> inspect.Parameter:
    kind, shown = get_args(annotation)
    assert isinstance(shown, Flag)
    names = [as_flag(name), shown.short] if shown.short else [as_flag(name)]
    parser = share if name == "cutoff" else None
    option = flag(shown.help, *names, panel=shown.panel, metavar=shown.metavar, parser=parser)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[PARSED_AS.get(kind, str | None), option],
    )


def _panel_number(parameter: inspect.Parameter) -> int:
    """Typer shows the panels in the order in which it meets them."""
    panel = get_args(parameter.annotation)[1].rich_help_panel
    return PANELS.index(panel)

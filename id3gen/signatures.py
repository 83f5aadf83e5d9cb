"""Showing a group of options as a function's keywords, to editors, `help` and mypy."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from id3gen.options import ReadOptions

Keywords = ParamSpec("Keywords")
Group = TypeVar("Group", bound=ReadOptions)
Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)


class TakesOptions(Protocol[Keywords, Result_co]):
    def __call__(self, data: Any, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Result_co: ...


def keywords_of(
    group: Callable[Keywords, Group],
) -> Callable[[Callable[[Any, Group], Result]], TakesOptions[Keywords, Result]]:
    """Turn `function(data, options)` into `function(data, target, *, each option...)`."""

    def decorate(function: Callable[[Any, Group], Result]) -> TakesOptions[Keywords, Result]:
        @wraps(function)
        def call(data: Any, target: str | None = None, **keywords: Any) -> Result:
            return function(data, cast("type[Group]", group).of({"target": target, **keywords}))

        own = signature(function)
        parameters = [own.parameters["data"], *signature(group).parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return cast("TakesOptions[Keywords, Result]", call)

    return decorate

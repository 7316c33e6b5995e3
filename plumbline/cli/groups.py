"""Lets a command take a group of related options as one parameter, which typer cannot do."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Treat each parameter of `command` whose type is a `NamedTuple` as a group of options.

    typer sees the fields of each group as separate parameters, and `command` receives the tuple.
    """
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if hasattr(parameter.annotation, "_fields"):
            groups[name] = parameter.annotation
            fields = inspect.signature(parameter.annotation).parameters.values()
            parameters += [field.replace(kind=field.KEYWORD_ONLY) for field in fields]
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def ungrouped(*arguments: Any, **options: Any) -> None:
        filled = {
            name: group(**{field: options.pop(field) for field in group._fields & options.keys()})
            for name, group in groups.items()
        }
        command(*arguments, **options, **filled)

    ungrouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return ungrouped

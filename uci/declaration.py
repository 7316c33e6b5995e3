"""A UCI option, ours or another engine's: how it is declared, and what values fit it."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from engine.errors import PlumblineError, quoted
from uci.parsing import whole_number

_EMPTY = "<empty>"
_TRUTHS = dict.fromkeys("true 1 on yes".split(), True)
_TRUTHS |= dict.fromkeys("false 0 off no".split(), False)
_DECLARATION = re.compile(r"(?i)option\s+name\s+(.+?)\s+type\s+(\w+)(.*)")
_FIELD = re.compile(r"(?i)\s(default|min|max|var)(?=\s|$)")
_UNBOUNDED = 10**15


class Option(NamedTuple):
    """The declaration of a UCI option.

    `load` opens the file or folder that a new value names, and `apply` gives the result to the
    engine.
    """

    name: str
    kind: str
    default: Any = None
    low: int = 0
    high: int = 0
    choices: tuple[str, ...] = ()
    load: Callable[[Any, Any], Any] | None = None
    apply: Callable[[Any, Any], None] | None = None
    # Setting the same path again reloads it, unless `is_current` says that its files are unchanged.
    is_current: Callable[[Any], bool] = lambda loaded: False

    @classmethod
    def declared_by(cls, line: str) -> Self | None:
        if not (found := _DECLARATION.fullmatch(line)):
            return None
        name, kind, (_, *parts) = " ".join(found[1].split()), found[2], _FIELD.split(found[3])
        fields = list(zip(map(str.lower, parts[::2]), map(str.strip, parts[1::2]), strict=True))
        if kind.lower() != "spin":
            choices = tuple(text for field, text in fields if field == "var")
            return cls(name, kind.lower(), dict(fields).get("default"), choices=choices)
        numbers = {key: x for key, text in fields if (x := whole_number(text)) is not None}
        low, high = numbers.get("min", -_UNBOUNDED), numbers.get("max", _UNBOUNDED)
        return cls(name, "spin", numbers.get("default", low), low, high)

    def declaration(self) -> str:
        start = f"option name {self.name} type {self.kind}"
        if self.kind == "spin":
            return f"{start} default {self.default} min {self.low} max {self.high}"
        if self.kind == "check":
            return f"{start} default {str(self.default).lower()}"
        if self.kind == "combo":
            return f"{start} default {self.default}" + "".join(f" var {x}" for x in self.choices)
        return f"{start} default {self.default or _EMPTY}" if self.kind == "string" else start

    def setting(self, value: Any) -> str:
        """Return the `setoption` command that gives the option this value."""
        text = str(value).lower() if self.kind == "check" else value
        return f"setoption name {self.name}" + ("" if self.kind == "button" else f" value {text}")

    def parse(self, text: str) -> Any:
        truth = _TRUTHS.get(text.lower())
        if self.kind == "check":
            return self._refuse("true or false", text) if truth is None else truth
        if self.kind == "spin":
            number = int(truth) if truth is not None and self.high == 1 else whole_number(text)
            if number is None or not self.low <= number <= self.high:
                self._refuse(f"from {self.low} to {self.high}", text)
            return number
        if self.kind == "combo":
            choice = {choice.lower(): choice for choice in self.choices}.get(text.lower())
            return choice or self._refuse(f"one of {', '.join(self.choices)}", text)
        return "" if text == _EMPTY else text.removeprefix('"').removesuffix('"')

    def parse_exactly(self, text: str) -> Any:
        """Parse a value that a person typed. Unlike `parse`, this refuses to drop a fraction."""
        if self.kind == "spin" and "." in text:
            self._refuse("a whole number", text)
        if self.kind == "button" and not _TRUTHS.get(text.lower(), not text):
            self._refuse("empty, since it is a button", text)
        return self.parse(text)

    def _refuse(self, wanted: str, text: str) -> Any:
        raise PlumblineError(f"{self.name} must be {wanted}, not {quoted(text)}")

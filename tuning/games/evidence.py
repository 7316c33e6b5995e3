"""Collects what an engine's author needs in order to debug a crash, a hang or an illegal move."""

import datetime
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from engine.errors import shortened
from uci.client.engine import Client

_DIALOGUE_LINES, _MAX_LINE_LENGTH = 8, 200

# For each kind of error in an engine's `info` lines, this holds its count and its first example.
InfoFaults = dict[str, tuple[int, str]]


class Evidence(NamedTuple):
    cause: str
    dialogue: list[str]  # These are the last lines sent to and received from the engine.
    errors: list[str]  # These are the last lines of the engine's standard error.
    commands: list[str]  # These commands led to the fault.

    def text(self) -> str:
        parts = {"The dialogue ended:": self.dialogue, "Its standard error ended:": self.errors}
        lines = [self.cause.partition(" on: ")[0]]
        for title, quoted in parts.items():
            if quoted:
                lines += [title, *(f"  {shortened(x, _MAX_LINE_LENGTH)}" for x in quoted)]
        first, *rest = map(str.expandtabs, lines)
        return "\n".join([first, textwrap.indent("\n".join(rest), "  ")])


def evidence_from(client: Client, cause: str) -> Evidence:
    errors, transcript = client.talk.last_errors(), client.talk.transcript
    return Evidence(cause, transcript.dialogue(_DIALOGUE_LINES), errors, transcript.commands())


def dialogue_of(clients: Mapping[str, Client], game: str) -> str:
    """Return the lines exchanged with the engines since the last call, in order of time."""
    lines = [(*x, name) for name, client in clients.items() for x in client.talk.transcript.drain()]
    return "".join(
        f"{datetime.datetime.fromtimestamp(when):%H:%M:%S.%f} {game} {name} {mark} {text}\n"
        for when, mark, text, name in sorted(lines, key=lambda line: line[0])
    )

"""Writing PGN in the standard's export format. Every game that Plumbline writes comes from here."""

import re
import textwrap
from collections.abc import Iterator

import chess.pgn

from engine.errors import printable
from engine.notation.pgn_split import Passage
from engine.notation.pgn_tokens import Kind

COLUMNS = 79
_RESULTS = ("1-0", "0-1", "1/2-1/2")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
# A line never breaks between a move and its number, or inside a command such as `[%eval 0.25]`.
_UNBROKEN = re.compile(r"[0-9]{1,9}\.+ \S{1,9}(?!\S)|\[%[^\[\]]{1,70}\](?!\S)|\S+")


class _MoveText(chess.pgn.StringExporter):
    """Exports the moves as one long line, because python-chess cannot wrap inside a comment."""

    def __init__(self) -> None:
        super().__init__(columns=None, headers=False)

    def visit_result(self, result: str) -> None:
        super().visit_result(result if result in _RESULTS else "*")


def game_text(game: chess.pgn.Game) -> str:
    """Return a game as PGN, without a final line break.

    Lines are wrapped at `COLUMNS`, except for a tag or a single word that is longer.
    """
    paragraphs = _PARAGRAPH_BREAK.split(game.accept(_MoveText()))
    moves = ("\n".join(_wrapped(paragraph)) for paragraph in paragraphs)
    return "\n\n".join(["\n".join(_tag_lines(game.headers)), *moves])


def _tag_lines(tags: chess.pgn.Headers) -> Iterator[str]:
    for name, value in tags.items():
        if name == "FEN":
            yield '[SetUp "1"]'
        if name != "SetUp" or "FEN" not in tags:
            one_line = printable(re.sub(r"[\t\r\n]+", " ", value))
            escaped = one_line.replace("\\", "\\\\").replace('"', '\\"')
            yield f'[{printable(name)} "{escaped}"]'


def _wrapped(text: str) -> Iterator[str]:
    line = ""
    for word in _UNBROKEN.findall(printable(" ".join(text.split()))):
        if line and len(line) + 1 + len(word) <= COLUMNS:
            line += " " + word
            continue
        if line:
            yield line
        # Readers skip a line that begins with `%`, and some read a line that begins with `[` as a
        # tag. A leading space prevents both.
        line = " " + word if word[0] in "%[" else word
    yield line


def passage_text(passage: Passage) -> str:
    """Return the original text of a game or of prose, in a form that PGN readers do not misread.

    An unclosed comment is closed. Prose becomes `%` escape lines, which readers skip. A comment
    would not do, because python-chess reads one between games as a further game.
    """
    lines = [printable(line.expandtabs(1)) for line in passage.text.split("\n")]
    if passage.is_game:
        return "\n".join(lines) + "}" * (passage.tokens[-1].kind is Kind.UNCLOSED)
    return "\n".join(row for line in lines if line.strip() for row in _escaped(line.strip()))


def _escaped(line: str) -> list[str]:
    if line[0] == "%":
        return [line]
    rows = textwrap.wrap(
        line.removeprefix(";").strip(), COLUMNS - 2, break_long_words=False, break_on_hyphens=False
    )
    return [f"% {row}" for row in rows]

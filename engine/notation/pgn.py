"""Reading and writing PGN through python-chess, one bounded game at a time."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess
import chess.pgn

from engine.errors import PlumblineError, shortened
from engine.files import read_lines
from engine.notation.epd import Skipped
from engine.notation.fen import why_unplayable

MAX_GAME_CHARACTERS = 4 << 20
_TAG = re.compile(r'\[\s*(\w+)\s*"(.*)"\s*\]$')
_MOVE_NUMBER = re.compile(r"1\s*\.\s*[a-hN]")
_TAG_NAMES = {name.lower(): name for name in (*chess.pgn.TAG_ROSTER, "FEN", "SetUp", "Variant")}
_SNIFFED_LINES = 50
_LONGEST_CAUSE = 200  # python-chess quotes the whole of what it refuses


class _QuietBuilder(chess.pgn.GameBuilder[chess.pgn.Game]):
    def handle_error(self, error: Exception) -> None:
        self.game.errors.append(error)


def looks_like_pgn(path: Path) -> bool:
    start = (line.strip() for line, _ in zip(read_lines(path), range(_SNIFFED_LINES), strict=False))
    return any(_TAG.match(line) or _MOVE_NUMBER.match(line) for line in start)


def game_texts(path: Path) -> Iterator[tuple[int, str]]:
    """Each game's first line number and text. Blank lines go, since they would end a game early."""
    start, size, has_moves, in_comment, after_result = 0, 0, False, False, False
    lines: list[str] = []
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        tag = None if in_comment else _TAG.match(line)
        begins = tag is not None or (not in_comment and _MOVE_NUMBER.match(line) is not None)
        if not line or not (lines or begins):
            continue
        if begins and (after_result or (tag and has_moves)):
            yield start, "\n".join(lines)
            lines, size, has_moves = [], 0, False
        start, size = start if lines else number, size + len(line) + 1
        if size > MAX_GAME_CHARACTERS:
            raise PlumblineError(f"{path}:{start}: a game is over {MAX_GAME_CHARACTERS} characters")
        lines.append(f'[{_TAG_NAMES.get(tag[1].lower(), tag[1])} "{tag[2]}"]' if tag else line)
        if not tag and not line.startswith(("%", ";")):
            has_moves = True
            in_comment = line.rfind("{") > line.rfind("}") or (in_comment and "}" not in line)
        after_result = not (tag or in_comment) and line.endswith(("1-0", "0-1", "1/2-1/2", "*"))
    if lines:
        yield start, "\n".join(lines)


def parse_game(text: str) -> chess.pgn.Game:
    try:
        game = chess.pgn.read_game(io.StringIO(text), Visitor=_QuietBuilder)
        if game is None or game.errors:
            raise ValueError(game.errors[0] if game else "there is no game")
        board = game.board()
    except (ValueError, IndexError, RecursionError) as error:
        raise PlumblineError(shortened(str(error), _LONGEST_CAUSE)) from None
    if type(board) is not chess.Board:
        raise PlumblineError(f"{shortened(game.headers['Variant'], 80)} is not chess or Chess960")
    if cause := why_unplayable(board):
        raise PlumblineError(cause)
    return game


def read_games(path: Path, skipped: Skipped) -> Iterator[chess.pgn.Game]:
    """A broken game is noted in `skipped`, and the rest go on."""
    found = 0
    for number, (line, text) in enumerate(game_texts(path), 1):
        try:
            game = parse_game(text)
        except PlumblineError as error:
            skipped.add(f"{path}:{line}", f"game {number}: {error}")
            continue
        found += 1
        yield game
    if not found:
        cause = f" ({skipped.causes[0]})" if skipped.causes else ""
        raise PlumblineError(f"{path} holds no usable game{cause}")


def comments_of(node: Any) -> list[str]:
    """python-chess 1 keeps one comment on a move, and python-chess 2 a list."""
    return list(node.comments) if hasattr(node, "comments") else [node.comment]


def set_comments(node: Any, comments: list[str]) -> None:
    kept = [comment for comment in comments if comment]
    if hasattr(node, "comments"):
        node.comments = kept
    else:
        node.comment = " ".join(kept)


def tag_value(text: str) -> str:
    """Any text, made safe to stand between a tag's quotes."""
    return " ".join(text.replace("\\", "/").replace('"', "'").split())

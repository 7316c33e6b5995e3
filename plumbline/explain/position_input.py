"""Read the position that `explain` is asked about: a FEN, moves, or a place in a file of games."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

from engine.errors import PlumblineError, quoted
from engine.files import read_lines
from engine.files.skipped import Skipped
from engine.notation.fen import looks_like_fen, parse_fen
from engine.notation.moves import read_move
from engine.notation.pgn import read_passages
from plumbline.explain.words import side

_MOVE_NUMBER = re.compile(r"([0-9]{1,6})\s*(?:(\.?|w|white)|\.{2,3}|…|b|black)", re.IGNORECASE)
_PGN_SIGNS = re.compile(r"[\[{($]")
_NO_MOVE = re.compile(r"[0-9]*[.…]+|[0-9]+|1-0|0-1|1/2-1/2|\*")
_FILE_NAME = re.compile(r"(?i).*\.(pgn|txt|epd|fen|gz|bz2|xz|zst|zip)")


def is_file(text: str) -> bool:
    is_path = bool(re.match(r"[^\s\[{]*/\S*/", text)) and not looks_like_fen(text)
    return text == "-" or is_path or os.path.exists(text) or bool(_FILE_NAME.fullmatch(text))


def typed_game(text: str, chess960: bool, pieces: str | None) -> chess.Board:
    """Read a FEN, the moves of a game, or a FEN and then moves, and return the final position."""
    words = re.sub(r"^\s*(position\s+)?(fen\s+)?", "", text).split()
    if not words:
        raise PlumblineError("the position is empty: give a FEN, moves or a PGN file")
    board = parse_fen("startpos", chess960)
    if words[0] == "startpos" or re.fullmatch(r"[^\[{]*/.*/.*", words[0]):
        length = next((n for n, x in enumerate(words) if n and _begins_moves(n, x)), len(words))
        board, words = parse_fen(" ".join(words[:length]), chess960), words[length:]
    words = words[words[:1] == ["moves"] :]
    if board.fen() == chess.STARTING_FEN and (pieces or _PGN_SIGNS.search(text)):
        return game_in(iter([" ".join(words)]), Path("the moves"), None, pieces)
    for word in " ".join(words).replace(",", " ").split():
        if not _NO_MOVE.fullmatch(word):
            board.push(read_move(board, word))
    return board


def _begins_moves(field: int, word: str) -> bool:
    """Return whether `word` is the start of the move list that follows a FEN.

    `field` is the index of the word, from 0, so the en passant square is field 3.
    """
    is_en_passant = field == 3 and re.fullmatch("[a-h][36]", word)
    return not is_en_passant and bool(re.search(r"^moves$|[a-h][1-8]|^[0-9]+[.…]|^[O0]-[O0]", word))


def file_game(
    path: Path, number: int | None, encoding: str | None, pieces: str | None
) -> chess.Board:
    return game_in(read_lines(path, encoding), path, number, pieces)


def game_in(
    lines: Iterator[str], path: Path, number: int | None, pieces: str | None
) -> chess.Board:
    """Return the final position of game `number`.

    If `number` is None, the input must hold exactly one game.
    """
    found, count = None, 0
    for reading in read_passages(lines, path, Skipped(), pieces):
        if not reading.passage.is_game:
            continue
        if (count := reading.number) > 1 and number is None:
            raise PlumblineError(f"{path} has more than one game: choose one with --game")
        if count == (number or 1):
            if reading.faults or not reading.parsed:
                fault = reading.faults[0]
                raise PlumblineError(f"{path}:{fault.token.line}: game {count}: {fault}")
            found = reading.parsed.game.end().board()
            if number:
                break
    if found is None:
        raise PlumblineError(f"{path} has no game {number}: its last is {count}")
    return found


def before_move(end: chess.Board, text: str) -> chess.Board:
    """Return the position before the move that `text` names.

    `12` means White's move 12, and `12...` means Black's.
    """
    if not (found := _MOVE_NUMBER.fullmatch(text.strip())):
        raise PlumblineError(f"--move takes a number, as 12 or for Black 12..., not {quoted(text)}")
    number, color, board = int(found[1]), found[2] is not None, end.copy()
    while (board.fullmove_number, board.turn) != (number, color):
        if not board.move_stack:
            first, last = (f"{x.fullmove_number}{'...' * (not x.turn)}" for x in (board, end))
            raise PlumblineError(
                f"the game has no move {number} for {side(color)}: it runs from {first} to {last}"
            )
        board.pop()
    return board

"""Reading the `--openings` file: positions in EPD, games in PGN, or a Polyglot book."""

import array
import functools
import hashlib
import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import chess

from engine.errors import PlumblineError
from engine.files import file_digest, inner_suffix, read_lines
from engine.files.skipped import Skipped
from engine.notation import san
from engine.notation.epd import PositionRows
from engine.notation.pgn import detect_pgn
from engine.notation.pgn_game import parse_game
from engine.notation.pgn_split import passages
from engine.player.book import Book
from engine.player.outcome import ending_of
from tuning.games.openings import LazyOpenings, Opening
from tuning.runs.identity import digest

# An opening is cut to this many plies by default. The lines of common published books are shorter,
# so the limit only affects files of complete games.
DEFAULT_PLIES = 32
# A book of up to this many entries is parsed immediately, so that bad entries are reported at the
# start of the run.
_SMALL_BOOK = 500
_ENTRIES_PER_BLOCK = 256
_POLYGLOT_WALKS = 1_000_000


def read_openings(
    path: Path,
    chess960: bool,
    skipped: Skipped,
    encoding: str | None = None,
    pieces: str | None = None,
    plies: int = DEFAULT_PLIES,
) -> list[Opening] | LazyOpenings:
    """Read a book, keeping at most `plies` of each game. Bad entries are noted in `skipped`."""
    if inner_suffix(path) == ".bin":
        return _polyglot_openings(path, chess960, plies)
    is_pgn, lines = detect_pgn(read_lines(path, encoding))
    board_of: Callable[[str], chess.Board]
    if is_pgn:
        entries = _Entries((x.line, x.text) for x in passages(lines, path) if x.is_game)
        alphabet = san.alphabet_named(pieces) if pieces else None
        board_of = functools.partial(_board_of_game, path, alphabet, plies)
    else:
        entries = _Entries(iter(rows := PositionRows(lines, chess960)))
        board_of = rows.board

    def parse(index: int, faults: Skipped = skipped) -> Opening | None:
        line, text = entries[index]
        try:
            return _playable(board_of(text), chess960)
        except PlumblineError as error:
            faults.add(f"{path}:{line}", error)
            return None

    first = range(min(len(entries), _SMALL_BOOK))
    if len(entries) > _SMALL_BOOK and any(parse(index, Skipped()) for index in first):
        return LazyOpenings(len(entries), parse, digest(entries.digest, pieces, plies))
    if not (openings := list(filter(None, map(parse, first)))):
        raise skipped.nothing_usable(path, "opening")
    return openings


class _Entries:
    """The text and line number of each book entry. Texts are joined into blocks to save memory."""

    def __init__(self, entries: Iterator[tuple[int, str]]) -> None:
        self._lines, self._blocks, whole = array.array("L"), list[bytes](), hashlib.sha256()
        while some := list(itertools.islice(entries, _ENTRIES_PER_BLOCK)):
            lines, texts = zip(*some, strict=True)
            self._lines.extend(lines)
            # No UTF-8 text holds the byte FF, so it can separate the entries.
            self._blocks.append(b"\xff".join(map(str.encode, texts)))
            whole.update(self._blocks[-1])
        self.digest = whole.hexdigest()

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> tuple[int, str]:
        block, place = divmod(index, _ENTRIES_PER_BLOCK)
        return self._lines[index], self._blocks[block].split(b"\xff")[place].decode()


def _board_of_game(path: Path, alphabet: san.Alphabet | None, plies: int, text: str) -> chess.Board:
    games = (passage for passage in passages(iter(text.split("\n")), path) if passage.is_game)
    if (game := next(games, None)) is None:
        raise PlumblineError("it is not a game")
    board = parse_game(game, alphabet).end
    while len(board.move_stack) > plies:
        board.pop()
    return board


def _playable(board: chess.Board, chess960: bool) -> Opening:
    board.chess960 |= chess960
    if ending_of(board) or not all(board.move_stack):
        raise PlumblineError(f"no game can be played on from {board.fen()}")
    return Opening.of(board)


def _polyglot_openings(path: Path, chess960: bool, plies: int) -> LazyOpenings:
    """Return openings that are random walks through the book, with moves chosen by weight."""
    book = Book(path)

    def walk(index: int) -> Opening:
        board, rng = chess.Board(chess960=chess960), random.Random(index)
        while len(board.move_stack) < plies and (move := book.choose(board, (), rng)):
            board.push(move)
            if ending_of(board):
                board.pop()
                break
        return Opening.of(board)

    if not walk(0).moves:
        raise PlumblineError(f"{path} has no move for the starting position")
    return LazyOpenings(_POLYGLOT_WALKS, walk, digest(file_digest(path), plies))

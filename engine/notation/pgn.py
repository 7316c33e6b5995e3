"""Reading PGN lazily, one game at a time.

The games are python-chess objects, but its reader is not used, because it ignores text that it
cannot parse: it reads the German knight move `Sf3` as the pawn move `f3`.
"""

import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import chess.pgn

from engine.files import MAX_LINE_LENGTH, read_lines
from engine.files.skipped import Skipped
from engine.notation import san
from engine.notation.epd import holds_position
from engine.notation.pgn_game import ParsedGame, parse_game
from engine.notation.pgn_split import Passage, passages
from engine.notation.pgn_tokens import FENCE, TAG_START, PgnFault

_TAG = re.compile(TAG_START, re.VERBOSE)
_MOVES = re.compile(rf"(?:\b1\s*\.|^|\}})\s*\S{{0,2}}[a-hA-H][1-8](?!\S*/)|{FENCE}")
_ENOUGH_POSITIONS = 20
# `sample_games` picks random lines of a large file, and looks for a whole game in this many lines
# after each of them.
_WINDOW_LINES = 200
_LINES_A_GAME = 20


def detect_pgn(lines: Iterator[str]) -> tuple[bool, Iterator[str]]:
    """Return whether the text is PGN rather than a list of positions.

    This consumes some lines, so it also returns a new iterator that starts from the first line.
    """
    seen, size, positions, has_moves, has_tag = [], 0, 0, False, False
    for line in lines:
        seen.append(line)
        size += len(line) + 1
        has_tag = _TAG.search(line) is not None and not holds_position(line.partition("[")[0])
        has_moves = has_moves or _MOVES.search(line) is not None
        positions += holds_position(line)
        if has_tag or positions >= _ENOUGH_POSITIONS or size > MAX_LINE_LENGTH:
            break
    return has_tag or has_moves and not positions, itertools.chain(seen, lines)


class PassageReading(NamedTuple):
    passage: Passage
    # Games are numbered from 1. Text between games has the number of the game before it.
    number: int
    # This is None for a game that cannot be read, and for text between games.
    parsed: ParsedGame | None
    faults: list[PgnFault]

    def complaints(self) -> Iterator[tuple[int, str]]:
        """Yield the line number and the error message for each part that could not be read."""
        if not self.passage.is_game and self.passage.holds_moves():
            yield self.passage.line, "there are moves in the text between games"
        part = "part of " if self.parsed else ""
        for fault in self.faults:
            yield fault.token.line, f"{part}game {self.number}: {fault}"


def read_passage(passage: Passage, number: int, alphabet: san.Alphabet | None) -> PassageReading:
    try:
        parsed = parse_game(passage, alphabet) if passage.is_game else None
    except PgnFault as fault:
        return PassageReading(passage, number, None, [fault])
    return PassageReading(passage, number, parsed, parsed.flaws if parsed else [])


def read_passages(
    lines: Iterator[str], path: Path, skipped: Skipped, pieces: str | None = None
) -> Iterator[PassageReading]:
    """Yield each parsed game, and any text between games. Faults are noted in `skipped`."""
    alphabet, number, found = san.alphabet_named(pieces) if pieces else None, 0, False
    for passage in passages(lines, path):
        number += passage.is_game
        reading = read_passage(passage, number, alphabet)
        found = found or reading.parsed is not None
        for line, complaint in reading.complaints():
            skipped.add(f"{path}:{line}", complaint)
        yield reading
    if not found:
        raise skipped.nothing_usable(path, "game")


def games_in(
    lines: Iterator[str], path: Path, skipped: Skipped, pieces: str | None = None
) -> Iterator[tuple[int, ParsedGame]]:
    """Yield each usable game, with the number of its first line."""
    readings = read_passages(lines, path, skipped, pieces)
    return ((x.passage.line, x.parsed) for x in readings if x.parsed)


def read_games(
    path: Path, skipped: Skipped, encoding: str | None = None, pieces: str | None = None
) -> Iterator[chess.pgn.Game]:
    return (x.game for _, x in games_in(read_lines(path, encoding), path, skipped, pieces))


def sample_games(
    lines: Iterator[str], path: Path, size: int, rng: random.Random, skipped: Skipped
) -> list[ParsedGame]:
    """Return about `size` random games.

    For speed, a large file is not split into games. Only the text after random lines is parsed.
    """
    head = list(itertools.islice(lines, most := size * _LINES_A_GAME))
    if len(head) < most:
        games = [passage for passage in passages(iter(head), path) if passage.is_game]
        chosen = rng.sample(games, min(size, len(games)))
    else:
        chosen = list(_games_after_random_lines(itertools.chain(head, lines), path, size, rng))
    parsed = []
    for passage in chosen:
        try:
            parsed.append(parse_game(passage))
        except PgnFault as fault:
            skipped.add(f"a game of {path}", fault)
    if not parsed:
        raise skipped.nothing_usable(path, "game")
    return parsed


def _games_after_random_lines(
    lines: Iterator[str], path: Path, size: int, rng: random.Random
) -> Iterator[Passage]:
    """Choose random lines by reservoir sampling, and yield the first whole game after each."""
    windows: list[tuple[int, list[str]]] = []
    seen = 0
    chunks = iter(lambda: list(itertools.islice(lines, _WINDOW_LINES)), [])
    for chunk, following in itertools.pairwise(itertools.chain(chunks, [[]])):
        for at in range(len(chunk)):
            if (place := seen if seen < size else int(rng.random() * (seen + 1))) < size:
                windows[place : place + 1] = [(seen, chunk[at:] + following[:at])]
            seen += 1
    found = {}
    for start, window in windows:
        # The first and last games in these lines may be incomplete, so they are left out.
        whole = itertools.pairwise(itertools.islice(passages(iter(window), path), 1, None))
        if game := next((passage for passage, _ in whole if passage.is_game), None):
            found[start + game.line] = game
    yield from found.values()

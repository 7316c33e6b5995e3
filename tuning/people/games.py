"""People's games, read from PGN into the form that compiled code can replay."""

import array
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import chess
import chess.pgn

from engine.board.moves import NORMAL, promotion_kind
from engine.board.position import Position
from engine.driver.conversion import position_of
from engine.notation.pgn_game import ParsedGame
from tuning.people.kernels import complete_moves

UNRATED_ELO = 1500


class RatedGame(NamedTuple):
    start: Position
    is_from_the_usual_start: bool
    moves: "array.array[int]"
    # The first rating is that of the side that moves first. A rating is None if the model should
    # not learn from that side's moves.
    ratings: tuple[int | None, int | None]
    unrated_sides: int


def address_of(moves: "array.array[int]") -> Any:
    return moves.buffer_info()[0]


def rated_games(games: Iterable[ParsedGame], player: str | None) -> Iterator[RatedGame]:
    """Yield each game that has moves. With a `player`, only that person's moves are wanted."""
    usual_start = position_of(chess.Board())
    for parsed in games:
        tags, first = parsed.game.headers, parsed.end.root()
        sides = ("White", "Black") if first.turn == chess.WHITE else ("Black", "White")
        wanted = [x for x in sides if player is None or _is_same_name(tags.get(x, ""), player)]
        ratings = {side: _rating(tags.get(f"{side}Elo", "")) for side in wanted}
        # The moves from the first null move onwards were not really played, so they are dropped.
        moves = array.array("H", map(_code, itertools.takewhile(bool, parsed.end.move_stack)))
        if wanted and moves:
            is_usual = first.fen() == chess.STARTING_FEN if "FEN" in tags else not first.chess960
            start = usual_start if is_usual else position_of(first)
            complete_moves(start, address_of(moves), len(moves))
            mover, other = (ratings[x] or UNRATED_ELO if x in wanted else None for x in sides)
            unrated = list(ratings.values()).count(None)
            yield RatedGame(start, is_usual, moves, (mover, other), unrated)


def _is_same_name(first: str, second: str) -> bool:
    return first.casefold().replace(",", " ").split() == second.casefold().replace(",", " ").split()


def _rating(text: str) -> int | None:
    """Read the rating in an Elo tag, or return `None` if there is none.

    A provisional rating may end in a question mark. Some programs write 0 for no rating.
    """
    digits = text.strip().removesuffix("?")
    return int(digits) or None if digits.isdecimal() and len(digits) <= 4 else None


def _code(move: chess.Move) -> int:
    kind = promotion_kind(move.promotion - chess.PAWN) if move.promotion else NORMAL
    return move.from_square | move.to_square << 6 | kind << 12

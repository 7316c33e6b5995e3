"""People's games, read from PGN into the form that compiled code can replay."""

import array
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import chess
import chess.pgn

from engine.board.moves import NORMAL, promotion_kind
from engine.board.position import Position
from engine.driver.conversion import position_of
from engine.notation.pgn_game import ParsedGame
from engine.notation.players import UNRATED_ELO, Roster, has_words_of, name_in, name_key, rating_in
from tuning.people.kernels import complete_moves


class RatedGame(NamedTuple):
    """A game's moves and players. Each pair begins with the side that moves first."""

    start: Position
    is_from_the_usual_start: bool
    moves: "array.array[int]"
    names: tuple[str, str]
    ratings: tuple[int | None, int | None]  # None means that the side's moves are not learnt.
    are_unrated: tuple[bool, bool]  # An unrated player has the rating `UNRATED_ELO`.

    @property
    def unrated_sides(self) -> int:
        """The number of unrated players whose moves are learnt."""
        return sum(itertools.compress(self.are_unrated, self.ratings))

    def only_of(self, player: str) -> "RatedGame":
        first, second = (
            rating if name_key(name) == name_key(player) else None
            for name, rating in zip(self.names, self.ratings, strict=True)
        )
        return self._replace(ratings=(first, second))


def address_of(moves: "array.array[int]") -> Any:
    return moves.buffer_info()[0]


def rated_games(games: Iterable[ParsedGame], player: str | None) -> list[RatedGame]:
    """Return the games that have moves. With a `player`, only that person's moves are learnt."""
    roster, found, usual_start = Roster(), [], position_of(chess.Board())
    for parsed in games:
        roster.add(tags := parsed.game.headers)
        # Who `player` is becomes known only at the end, so the games of every candidate are kept.
        if player is None or any(has_words_of(name_in(tags, x), player) for x in chess.COLORS):
            found.append(_rated(parsed, usual_start))
    if player is not None:
        name = roster.find(player)
        found = [game.only_of(name) for game in found]
    return [game for game in found if game.moves and any(game.ratings)]


def _rated(parsed: ParsedGame, usual_start: Position) -> RatedGame:
    tags, first = parsed.game.headers, parsed.end.root()
    is_usual = first.fen() == chess.STARTING_FEN if "FEN" in tags else not first.chess960
    start = usual_start if is_usual else position_of(first)
    # The moves from the first null move onwards were not really played, so they are dropped.
    moves = array.array("H", map(_code, itertools.takewhile(bool, parsed.end.move_stack)))
    complete_moves(start, address_of(moves), len(moves))
    names = name_in(tags, first.turn), name_in(tags, not first.turn)
    mover, other = rating_in(tags, first.turn), rating_in(tags, not first.turn)
    ratings = mover or UNRATED_ELO, other or UNRATED_ELO
    return RatedGame(start, is_usual, moves, names, ratings, (not mover, not other))


def _code(move: chess.Move) -> int:
    kind = promotion_kind(move.promotion - chess.PAWN) if move.promotion else NORMAL
    return move.from_square | move.to_square << 6 | kind << 12

"""One move of a line, and the types that describe what a move achieves or concedes."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import rank_for
from plumbline.explain.lines import Play
from plumbline.explain.words import piece_on, side, spoken


class Topic(NamedTuple):
    """The subject of an idea, such as development or an attack on the king.

    `allowed` is the `Cause.kind` of an error that lets the opponent carry out such an idea.
    `missed` is the `Cause.kind` of an error that fails to play one. `failure` describes that second
    error without revealing the better move.
    """

    allowed: str
    missed: str
    failure: str


TEMPO = Topic("pressure", "pressure", "misses the chance to gain time with an attack")
THREAT = Topic("pressure", "pressure", "misses the chance to make a strong threat")
PRESSURE = Topic("pressure", "pressure", "misses the chance to build up pressure on a weak point")
DEFENCE = Topic("pressure", "pressure", "is not the best way to meet the threat")
PROPHYLAXIS = Topic("pressure", "pressure", "does nothing to hinder the opponent's plan")
ATTACK = Topic("king_safety", "missed_attack", "misses the chance to attack the king")
SHELTER = Topic("king_safety", "king_safety", "neglects the safety of the king")
CASTLING = Topic("development", "development", "puts off castling")
KING = Topic("king_activity", "king_activity", "does not put the king to work where it is needed")
DEVELOPMENT = Topic("development", "development", "neglects development")
BREAK = Topic("pawn_structure", "pawn_structure", "misses a pawn break")
STRUCTURE = Topic(
    "pawn_structure", "pawn_structure", "misses the chance of a better pawn structure"
)
CENTRE = Topic("space", "space", "misses the chance to fight for the centre")
SPACE = Topic("space", "space", "misses the chance to gain space")
ACTIVITY = Topic("piece_activity", "piece_activity", "misses the chance to bring a piece into play")
TRADE = Topic("trade", "trade", "misses a useful exchange")
CAPTURE = Topic("trade", "trade", "misses a good capture")
PASSERS = Topic("passed_pawns", "passed_pawns", "misses the chance to play for a passed pawn")
BLOCKADE = Topic("passed_pawns", "passed_pawns", "does too little against the passed pawn")
ENDING = Topic("ending", "ending", "misses the chance to reach a better ending")
# These topics are long-term factors, which cannot explain a large drop in the score.
SLOW = (DEVELOPMENT, STRUCTURE, CENTRE, SPACE, ACTIVITY)
# A move can be described as preparing a later move only if the later one has one of these topics.
PLANS = (TEMPO, ATTACK, CAPTURE, BREAK, PASSERS)

# A score within `_DRAWN` centipawns of zero is a draw, and one beyond `_CLEAR` clearly is not.
_DRAWN, _CLEAR = 10, 150
_TARGET_FALLS = 25


class Idea(NamedTuple):
    """Something that a move achieves or concedes.

    `words` complete a sentence whose subject is the move. `weight` ranks the idea: about 15 is
    minor, 25 useful, 40 a main point and 60 decisive. `squares` should be marked in the position at
    ply `shown` of the line. The first `plies` moves of the line show all that the words say.
    """

    words: str
    weight: float
    topic: Topic
    squares: tuple[chess.Square, ...]
    shown: int
    plies: int

    def with_result(self, score: int) -> "Idea":
        """Call a pawn ending "drawn", "good" or "bad", if the mover's score clearly says so."""
        result = "drawn" if abs(score) <= _DRAWN else "good" if score >= _CLEAR else "bad"
        if result == "bad" and score > -_CLEAR:
            return self
        return self._replace(words=self.words.replace("a pawn ending", f"a {result} pawn ending"))

    def decisive(self) -> "Idea":
        """Return a copy with more importance, for an attack whose target is won in the line."""
        return self._replace(weight=self.weight + _TARGET_FALLS)

    def scaled(self, factor: float) -> "Idea":
        return self._replace(weight=self.weight * factor)


class Step:
    """The move at one ply of a line, with the positions before and after it.

    `us` and `us_after` describe the mover's side in those two positions. `reply` is the next move
    of the line, or a null move at its end. `is_taken` is true if the reply takes the moved piece.
    """

    def __init__(self, play: Play, ply: int) -> None:
        self.play, self.ply, self.move = play, ply, play.moves[ply]
        self.before, self.after = play.boards[ply], play.boards[ply + 1]
        self.color, self.origin, self.target = (
            self.before.turn,
            self.move.from_square,
            self.move.to_square,
        )
        self.piece = self.before.piece_type_at(self.origin) or chess.PAWN
        self.name, self.square = chess.piece_name(self.piece), chess.square_name(self.target)
        self.is_capture, self.is_check = play.takes(ply), play.checks(ply)
        self.is_castling = self.before.is_castling(self.move)
        self.reply = play.moves[ply + 1] if ply + 1 < len(play.moves) else chess.Move.null()
        self.is_taken = play.takes(ply + 1) and self.reply.to_square == self.target

    @property
    def us(self) -> Side:
        return self.play.side(self.ply, self.color)

    @property
    def us_after(self) -> Side:
        return self.play.side(self.ply + 1, self.color)

    @property
    def san(self) -> str:
        return spoken(self.before, [self.move])

    @property
    def enemy_name(self) -> str:
        return side(not self.color)

    @property
    def is_quiet(self) -> bool:
        """This is false for a capture, a promotion or castling, or if the piece is then taken."""
        return not (self.is_capture or self.is_taken or self.is_castling or self.move.promotion)

    @property
    def victim(self) -> str:
        """The piece that the move captures, as in "knight on d5"."""
        is_en_passant = self.before.is_en_passant(self.move)
        return piece_on(self.before, self.target ^ 8 if is_en_passant else self.target)

    @property
    def castling_wing(self) -> str:
        return "kingside" if self.before.is_kingside_castling(self.move) else "queenside"

    @property
    def is_recapture(self) -> bool:
        return self.play.recaptures(self.ply)

    @property
    def advance(self) -> int:
        """The ranks that the piece moves forward, which is negative for a retreat."""
        return rank_for(self.color, self.target) - rank_for(self.color, self.origin)

    @property
    def new_attacks(self) -> chess.Bitboard:
        """The squares that the moved piece attacks and did not attack before."""
        return self.after.attacks_mask(self.target) & ~self.before.attacks_mask(self.origin)

    def on(self, square: chess.Square) -> str:
        """Name the piece that stands on a square after the move, as in "knight on d5"."""
        return piece_on(self.after, square)

    def follow_ups(self, count: int) -> Iterator["Step"]:
        """Yield the same side's next moves in the line."""
        last = min(self.ply + 2 * count, len(self.play.moves) - 1)
        return (Step(self.play, ply) for ply in range(self.ply + 2, last + 1, 2))

    def idea(
        self, words: str, weight: float, topic: Topic, *squares: chess.Square, plies: int = 1
    ) -> Idea:
        """Make an `Idea` that highlights the move's destination. `plies` counts from this move."""
        marked = (self.target,) * (not self.is_castling) + squares
        return Idea(words, weight, topic, marked, self.ply + 1, self.ply + plies)

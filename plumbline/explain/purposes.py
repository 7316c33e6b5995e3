"""What a move achieves and what it concedes: the facts that it brings about and those it ends."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import chess

from engine.weights.wdl import phase_of
from plumbline.explain.facts import Fact
from plumbline.explain.facts.declaration import ASSET, KINGS, PASSERS, PAWNS, SPACE, Role
from plumbline.explain.facts.kings import steps_into_play
from plumbline.explain.facts.space import is_undeveloped
from plumbline.explain.facts.survey import Side, sides_of
from plumbline.explain.geometry import files, rank_for, squares_in
from plumbline.explain.lines import Play
from plumbline.explain.material import exchange_on
from plumbline.explain.prices import Prices
from plumbline.explain.words import piece_name, piece_on

# These come and go with the turn. What is really threatened is found by a search.
FLEETING = ("attacked_piece", "in_check", "loose_piece", "open_to_checks")
# A later move that does no more than this would have come anyway, and is no plan or refutation.
ROUTINE = (
    "active_piece",
    "castling",
    "centralised",
    "centre_control",
    "development",
    "restricted_piece",
)
_KINDS_OF_PASSER = ("passed_pawn", "blockaded_passer", "runaway_pawn")
# Any move may do these for a piece. Other phrases about one's own piece need it to have moved.
_DONE_FROM_AFAR = ("active_piece", "king_attack")
# The least that is worth saying, and what is taken to be the worth of that which has no price.
_LEAST, _USEFUL, _CASTLING, _NAMED_ENDING = 5, 20, 40, 100


class Effect(NamedTuple):
    words: str  # they follow the move as their subject
    cp: float  # what it is usually worth, never negative
    kind: str
    theme: str
    squares: tuple[chess.Square, ...]
    shown: int  # the ply of the position that the squares belong to


class Effects:
    """Of the move at `ply`, together with any exchange that it begins on its square."""

    def __init__(self, prices: Prices, play: Play, ply: int = 0) -> None:
        self._prices, self._play, self._ply = prices, play, ply
        self._board, self._move = play.boards[ply], play.moves[ply]
        self._end = end = play.exchange_ends(ply)
        self._is_quiet = end == ply + 1 and not play.takes(ply)
        # If the line puts off a recapture, the facts in between will not last.
        is_open = play.takes(ply) and exchange_on(play.boards[end], self._move.to_square) > 0
        self._before, self._after = ({} if is_open else _by_kind(play.facts(x)) for x in (ply, end))

    def achieved(self) -> list[Effect]:
        """The greatest first."""
        mover = self._board.turn
        found = [*self._arisen(mover), *self._ended(not mover)]
        if not self._is_quiet and not self._play.takes(self._ply):
            exchange = f" after the exchange on {chess.square_name(self._move.to_square)}"
            found = [x._replace(words=x.words + exchange) for x in found if x.words]
        for words, cp, kind, theme in _plain_effects(self._board, self._move):
            found.append(Effect(words, cp, kind, theme, (self._move.to_square,), self._ply + 1))
        return _ranked(found)

    def conceded(self) -> list[Effect]:
        return _ranked([*self._arisen(not self._board.turn), *self._ended(self._board.turn)])

    def _worth(self, facts: list[Fact]) -> float:
        phase = phase_of(self._board)
        return sum(
            _NAMED_ENDING
            if x.definition.role in (Role.VERDICT, Role.DRAWISH)
            else max(self._prices.of(x, phase), _LEAST)
            for x in facts
        )

    def _traced(self, facts: list[Fact]) -> set[chess.Square | None]:
        """Where the subjects of earlier facts stand afterwards; `None` for one that is taken."""
        squares = (square for fact in facts for square in fact.instance.squares)
        return {self._play.square_at(x, self._ply, self._end) for x in squares}

    def _arisen(self, favoured: chess.Color) -> Iterator[Effect]:
        for key, facts in self._after.items():
            earlier = self._before.get(key, [])
            gain = self._worth(facts) - self._worth(earlier)
            if facts[0].favours == favoured and gain > 0 and (fact := self._news(facts, earlier)):
                words = self._making(fact) if favoured == self._board.turn else _conceding(fact)
                yield _effect(fact, words, gain, self._end)

    def _news(self, facts: list[Fact], earlier: list[Fact]) -> Fact | None:
        """The one that is new, or that the moved piece has added to."""
        definition = facts[0].definition
        if definition.kind in _KINDS_OF_PASSER:
            # A passed pawn changes its kind as it goes, and is no news each time.
            earlier = [x for x in self._play.facts(self._ply) if x.definition.theme == PASSERS]
        known = self._traced(earlier)
        fact = max(facts, key=lambda x: (len({*x.instance.squares} - known), self._is_moved(x)))
        if new := [x for x in fact.instance.squares if x not in known]:
            is_a_list = "{is}" in definition.says and definition.sign != ASSET
            return (
                fact._replace(instance=fact.instance._replace(squares=new)) if is_a_list else fact
            )
        has_grown = self._is_moved(fact) or not fact.instance.squares
        is_ours = fact.favours == self._board.turn and definition.kind not in _KINDS_OF_PASSER
        return fact if not earlier or has_grown and is_ours else None

    def _is_moved(self, fact: Fact) -> bool:
        return self._move.to_square in fact.instance.squares

    def _making(self, fact: Fact) -> str:
        definition = fact.definition
        is_of_own_piece = definition.sign == ASSET and "{side}" not in definition.makes
        is_earned = self._is_moved(fact) or definition.kind in _DONE_FROM_AFAR
        return fact.worded(definition.makes) if is_earned or not is_of_own_piece else ""

    def _ended(self, favoured: chess.Color) -> Iterator[Effect]:
        for key, facts in self._before.items():
            if facts[0].favours == favoured and key not in self._after:
                fact = max(facts, key=lambda x: self._worth([x]))
                yield _effect(fact, fact.worded(self._ending(fact)), self._worth([fact]), self._ply)

    def _ending(self, fact: Fact) -> str:
        """An exchange may end a fact by the way, as by reaching an ending. That is not said."""
        definition, squares = fact.definition, fact.instance.squares
        now = self._traced([fact])
        is_taken = now == {None} if "{is}" in definition.says else None in now
        if fact.favours != self._board.turn:
            return definition.removes if is_taken else definition.mends * self._is_quiet
        has_left = (
            self._is_quiet and self._move.from_square in squares and definition.theme != PASSERS
        )
        return f"gives up {definition.name}" if definition.name and (is_taken or has_left) else ""


def _plain_effects(board: chess.Board, move: chess.Move) -> Iterator[tuple[str, int, str, str]]:
    """What is true of the move itself, whatever the other side has: words, worth, kind, theme."""
    own, origin = sides_of(board)[board.turn == chess.BLACK], move.from_square
    if origin == own.king:
        yield from _king_effects(own, move)
    elif is_undeveloped(own, origin) and rank_for(own.color, move.to_square) > 1:
        yield f"develops the {piece_name(board, origin)}", _USEFUL, "development", SPACE
    elif own.pawns >> origin & 1 and not (board.is_capture(move) or move.promotion):
        if origin in own.passers:
            worth = _LEAST * rank_for(own.color, move.to_square)
            yield "advances the passed pawn", worth, "advance", PASSERS
        for pawn in squares_in(chess.BB_PAWN_ATTACKS[own.color][move.to_square] & own.enemy.pawns):
            if chess.BB_CENTER >> pawn & 1:
                yield f"strikes at the centre {piece_on(board, pawn)}", _USEFUL, "break", SPACE
            else:
                yield f"challenges the {piece_on(board, pawn)}", 2 * _LEAST, "break", PAWNS


def _king_effects(own: Side, move: chess.Move) -> Iterator[tuple[str, int, str, str]]:
    board, centre = own.board, files("de")
    if board.is_castling(move):
        wing = "kingside" if board.is_kingside_castling(move) else "queenside"
        yield f"castles {wing}", _CASTLING, "castling", KINGS
    elif own.is_in_ending and not board.is_check():
        if steps_into_play(own.color, move.to_square) > steps_into_play(own.color, own.king):
            yield "activates the king", _USEFUL, "king_walk", KINGS
    elif own.enemy.can_attack and centre >> own.king & 1 and not centre >> move.to_square & 1:
        yield "takes the king out of the centre", _USEFUL, "king_walk", KINGS


def _conceding(fact: Fact) -> str:
    definition = fact.definition
    if definition.sign != ASSET:
        return fact.worded(f"leaves a weakness: {definition.says}")
    if definition.makes.startswith("gives {side}"):
        return fact.worded(definition.makes)
    return fact.worded(f"gives {{side}} {definition.name}") * bool(definition.name)


def _ranked(effects: list[Effect]) -> list[Effect]:
    """Two that come to the same words count once."""
    said = {x.words: x for x in sorted(effects, key=lambda x: x.cp) if x.words and x.cp >= _LEAST}
    return sorted(said.values(), key=lambda x: -x.cp)


def _effect(fact: Fact, words: str, cp: float, shown: int) -> Effect:
    return Effect(words, cp, fact.definition.kind, fact.definition.theme, fact.squares, shown)


def _by_kind(facts: list[Fact]) -> dict[tuple[str, chess.Color], list[Fact]]:
    groups = defaultdict(list)
    for fact in facts:
        if fact.definition.kind not in FLEETING:
            groups[fact.definition.kind, fact.color].append(fact)
    return dict(groups)


def beyond(effects: list[Effect], others: list[Effect]) -> list[Effect]:
    """Those that another move does not have as well."""
    alike = {x.words for x in others}
    return [x for x in effects if x.words not in alike]

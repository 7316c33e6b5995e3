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
from plumbline.explain.geometry import rank_for, squares_in
from plumbline.explain.lines import Play
from plumbline.explain.material import exchange_on
from plumbline.explain.prices import Prices
from plumbline.explain.words import piece_name

# These come and go with the turn. What is really threatened is found by a search.
FLEETING = ("attacked_piece", "in_check", "loose_piece", "open_to_checks")
_OF_A_LIVE_PIECE = (
    "centralised",
    "long_diagonal",
    "restricted_piece",
    "knight_on_rim",
    "pinned_piece",
    "rook_shut_in",
)
# The least that is worth saying, and what is taken to be the worth of that which has no price.
_LEAST, _DEVELOPING, _CASTLING, _NAMED_ENDING = 5, 20, 40, 100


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
        self._board, self._move, self._end = (
            play.boards[ply],
            play.moves[ply],
            play.exchange_ends(ply),
        )
        # If the line puts off a recapture, the facts in between will not last.
        is_open = play.takes(ply) and exchange_on(play.boards[self._end], self._move.to_square) > 0
        self._before, self._after = (
            {} if is_open else _by_kind(play.facts(x)) for x in (ply, self._end)
        )

    def achieved(self) -> list[Effect]:
        """The greatest first."""
        found = [
            *self._plain(),
            *self._arisen(self._board.turn),
            *self._ended(not self._board.turn),
        ]
        best = {x.words: x for x in sorted(found, key=lambda x: x.cp) if x.words and x.cp >= _LEAST}
        found = sorted(best.values(), key=lambda x: -x.cp)
        if self._end == self._ply + 1 or self._play.takes(self._ply):
            return found
        exchange = f" after the exchange on {chess.square_name(self._move.to_square)}"
        return [x._replace(words=x.words + exchange * (x.kind != "break")) for x in found]

    def conceded(self) -> list[Effect]:
        found = [*self._arisen(not self._board.turn), *self._ended(self._board.turn)]
        return sorted((x for x in found if x.words and x.cp >= _LEAST), key=lambda x: -x.cp)

    def _plain(self) -> Iterator[Effect]:
        """What is true of the move itself, whatever the other side has."""
        board, move, shown = self._board, self._move, self._ply + 1
        own = sides_of(board)[board.turn == chess.BLACK]
        yield from (*self._king_walk(own), *self._pawn_break(own))
        if board.is_castling(move):
            side = "kingside" if board.is_kingside_castling(move) else "queenside"
            yield Effect(f"castles {side}", _CASTLING, "castling", KINGS, (), shown)
        elif is_undeveloped(own, move.from_square) and rank_for(own.color, move.to_square) > 1:
            words = f"develops the {piece_name(board, move.from_square)}"
            yield Effect(words, _DEVELOPING, "development", SPACE, (move.to_square,), shown)
        elif move.from_square in own.passers and self._end == shown and not move.promotion:
            worth = _LEAST * rank_for(own.color, move.to_square)
            yield Effect(
                "advances the passed pawn", worth, "advance", PASSERS, (move.to_square,), shown
            )

    def _king_walk(self, own: Side) -> Iterator[Effect]:
        """In an ending, a step further into play."""
        move, shown = self._move, self._ply + 1
        if move.from_square != own.king or not own.is_in_ending or self._board.is_check():
            return
        if steps_into_play(own.color, move.to_square) > steps_into_play(own.color, own.king):
            yield Effect(
                "activates the king", _DEVELOPING, "king_walk", KINGS, (move.to_square,), shown
            )

    def _pawn_break(self, own: Side) -> Iterator[Effect]:
        """A pawn steps up to attack an enemy pawn."""
        move, shown = self._move, self._ply + 1
        if not own.pawns >> move.from_square & 1 or self._play.takes(self._ply):
            return
        for square in squares_in(
            chess.BB_PAWN_ATTACKS[own.color][move.to_square] & own.enemy.pawns
        ):
            name, squares = chess.square_name(square), (move.to_square, square)
            if chess.BB_CENTER >> square & 1:
                yield Effect(
                    f"strikes at the centre pawn on {name}",
                    _DEVELOPING,
                    "break",
                    SPACE,
                    squares,
                    shown,
                )
            else:
                yield Effect(
                    f"challenges the pawn on {name}", 2 * _LEAST, "break", PAWNS, squares, shown
                )

    def _worth(self, facts: list[Fact]) -> float:
        phase = phase_of(self._board)
        return sum(
            _NAMED_ENDING
            if x.definition.role in (Role.VERDICT, Role.DRAWISH)
            else max(self._prices.of(x, phase), _LEAST)
            for x in facts
        )

    def _traced(self, facts: list[Fact]) -> set[chess.Square | None]:
        """Where the subjects of earlier facts stand afterwards."""
        squares = (square for fact in facts for square in fact.instance.squares)
        return {self._play.square_at(x, self._ply, self._end) for x in squares}

    def _arisen(self, favoured: chess.Color) -> Iterator[Effect]:
        for key, facts in self._after.items():
            earlier = self._before.get(key, [])
            if (
                facts[0].favours != favoured
                or (gain := self._worth(facts) - self._worth(earlier)) <= 0
            ):
                continue
            known = self._traced(earlier)
            fact = max(
                facts, key=lambda x: (len(set(x.instance.squares) - known), self._is_moved(x))
            )
            is_new = not earlier or not known.issuperset(fact.instance.squares)
            if favoured == self._board.turn:
                words = self._making(fact) * (
                    is_new or self._is_moved(fact) or not fact.instance.squares
                )
            else:
                words = self._conceding(fact) * is_new
            yield _effect(fact, words * (not self._was_passed(fact)), gain, self._end)

    def _is_moved(self, fact: Fact) -> bool:
        return self._move.to_square in fact.instance.squares

    def _was_passed(self, fact: Fact) -> bool:
        """A passed pawn changes its kind as it goes, and is no news each time."""
        passers = [
            x for facts in self._before.values() for x in facts if x.definition.theme == PASSERS
        ]
        is_plain = fact.definition.kind in ("passed_pawn", "blockaded_passer", "runaway_pawn")
        return is_plain and self._traced(passers).issuperset(fact.instance.squares)

    def _making(self, fact: Fact) -> str:
        """A phrase such as "centralises the knight" is kept for the piece that has moved."""
        definition, squares = fact.definition, fact.instance.squares
        if (
            definition.sign == ASSET
            and "{side}" not in definition.makes
            and squares
            and not self._is_moved(fact)
            and definition.kind not in ("active_piece", "king_attack")
        ):
            return ""
        return fact.worded(definition.makes)

    def _conceding(self, fact: Fact) -> str:
        definition = fact.definition
        if definition.sign != ASSET:
            return fact.worded(f"leaves a weakness: {definition.says}")
        if definition.makes.startswith("gives {side}"):
            return fact.worded(definition.makes)
        return fact.worded(f"gives {{side}} {definition.name}") * bool(definition.name)

    def _ended(self, favoured: chess.Color) -> Iterator[Effect]:
        for key, facts in self._before.items():
            if facts[0].favours != favoured or key in self._after:
                continue
            fact = max(facts, key=lambda x: self._worth([x]))
            definition = fact.definition
            # A passed pawn that is still on the board has only changed its kind; and a piece that
            # has been taken was not given more room, or freed from a pin.
            is_taken = None in self._traced([fact])
            if (
                definition.theme == PASSERS
                and not is_taken
                or is_taken
                and definition.kind in _OF_A_LIVE_PIECE
            ):
                continue
            given_up = f"gives up {definition.name}" * bool(definition.name)
            words = given_up if favoured == self._board.turn else definition.mends
            yield _effect(fact, fact.worded(words), self._worth([fact]), self._ply)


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

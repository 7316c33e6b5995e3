"""Booking each feature to what a player would name: a piece, a king's safety, a threat, a pair."""

import enum
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import chess

from engine.evaluation import contexts, terms
from engine.features import Feature, Itemised

# What these contexts add to a weight follows from the material, wherever the piece stands.
_MATERIAL_CONTEXTS = (
    contexts.MATERIAL_LEAD,
    contexts.LARGE_LEAD,
    contexts.LEAD_WITH_PAWNS,
    contexts.LOPSIDED,
    contexts.LEVEL,
    contexts.PAWN_LEAD,
    contexts.KNIGHT_LEAD,
    contexts.BISHOP_LEAD,
    contexts.ROOK_LEAD,
    contexts.PIECE_LEAD,
    contexts.POINT_LEAD,
    contexts.ONLY_PIECES,
    contexts.IMBALANCE,
    contexts.ENEMY_QUEEN,
    contexts.OWN_KNIGHTS,
    contexts.ENEMY_KNIGHTS,
    contexts.OWN_ROOKS,
    contexts.OWN_BISHOPS,
    contexts.ENEMY_BISHOPS,
)
# What these add is about a king, whichever feature carries it: our own, or the enemy's.
_KING_CONTEXTS = {contexts.DEFENCE: True, contexts.ATTACK: False}
_OWN_KING_TERMS = ("shelter", "storm", "pawn_shield", "castling_rights")
_SPACE_TERMS = ("space", "restricted")


class Heading(enum.Enum):
    MATERIAL = enum.auto()
    PIECE = enum.auto()  # how it stands
    PAIR = enum.auto()
    KING = enum.auto()  # its safety
    TARGET = enum.auto()  # an enemy piece that is attacked
    THREATS = enum.auto()  # those that belong to no one square
    STRUCTURE = enum.auto()  # the pawns taken together
    BISHOP_PAIR = enum.auto()
    SPACE = enum.auto()
    MOVE = enum.auto()
    ENDING = enum.auto()
    DRAWISH = enum.auto()


class Account(NamedTuple):
    """Its balance is in centipawns for `color`."""

    heading: Heading
    color: chess.Color
    square: chess.Square | None = None
    partner: chess.Square | None = None

    def kind(self, board: chess.Board) -> Hashable:
        """The same for accounts that are usually worth the same; `None` if that is nothing."""
        if self.square is None or self.heading is Heading.TARGET:
            return None
        if self.partner is None:
            return self.heading, sort_of(board, self.square)
        are_allies = board.color_at(self.partner) == self.color
        return are_allies, sort_of(board, self.square), sort_of(board, self.partner)


def sort_of(board: chess.Board, square: chess.Square) -> tuple[int, int]:
    """A piece's type and, for a pawn, its file as seen with its king on the right."""
    if not board.pawns >> square & 1:
        return board.piece_type_at(square) or 0, 0
    king, file = board.king(bool(board.color_at(square))) or 0, chess.square_file(square)
    return chess.PAWN, file if chess.square_file(king) >= 4 else 7 - file


def book(board: chess.Board, itemised: Itemised) -> dict[Account, float]:
    """At full scale, and without the material, which is whatever these leave of the score."""
    balances: dict[Account, float] = defaultdict(float)
    # A context that the stage lacks has the guard's lane, where every weight is zero.
    of_material = [contexts.lane_of(itemised.stage, x) for x in _MATERIAL_CONTEXTS]
    of_kings = [(contexts.lane_of(itemised.stage, x), own) for x, own in _KING_CONTEXTS.items()]
    for feature in itemised.features:
        color, parts = feature.color, [x * feature.times / itemised.scale for x in feature.parts]
        for lane in of_material:
            parts[lane : lane + 1] = [0.0] * (lane < len(parts))
        accounts = _accounts_for(board, feature)
        if feature.term.family in ("Material", "Placement"):
            for lane, is_own in of_kings:
                king = _king(board, color == is_own)
                balances[king] += parts[lane] if is_own else -parts[lane]
                parts[lane] = 0.0
        for account in accounts:
            balances[account] += sum(parts) / len(accounts) * (1 if account.color == color else -1)
    return balances


def _king(board: chess.Board, color: chess.Color) -> Account:
    return Account(Heading.KING, color, board.king(color))


def _accounts_for(board: chess.Board, feature: Feature) -> list[Account]:
    """They share the feature equally. Material has none."""
    term, color, square = feature.term, feature.color, feature.square
    if feature.partner is not None and square is not None:
        return [_pair(board, square, feature.partner)]
    if term.family == "Material":
        heading = {terms.BISHOP_PAIR.name: Heading.BISHOP_PAIR, "tempo": Heading.MOVE}.get(
            term.name
        )
        return [Account(heading, color)] if heading else []
    if term.family == "Known endings":
        return [Account(Heading.ENDING, color)]
    if term.family == "King safety":
        return [_king(board, color == (term.name in _OWN_KING_TERMS))]
    if term.name in _SPACE_TERMS:
        return [Account(Heading.SPACE, color)]
    if square is None:
        is_of_pawns = term.family in ("Pawn structure", "Passed pawns")
        return [Account(Heading.STRUCTURE if is_of_pawns else Heading.THREATS, color)]
    return [
        Account(Heading.PIECE if board.color_at(square) == color else Heading.TARGET, color, square)
    ]


def _pair(board: chess.Board, one: chess.Square, other: chess.Square) -> Account:
    """Both sides count a pair of enemies. It is booked once, to the greater piece."""

    def rank(square: chess.Square) -> tuple[tuple[int, int], bool, int]:
        return sort_of(board, square), bool(board.color_at(square)), square

    first, second = sorted((one, other), key=rank, reverse=True)
    return Account(Heading.PAIR, bool(board.color_at(first)), first, second)

"""Prices: the usual value in centipawns of each positional fact and each piece type.

They depend on the evaluation weights, and fitting.py computes them. An "account" is the part of the
score that ledger.py assigns to one piece or to a king's safety.
"""

from collections import Counter
from typing import Any, NamedTuple

import chess
import numpy as np

from engine.weights.wdl import phase_of
from plumbline.explain.facts import Fact
from plumbline.explain.facts.declaration import KINGS
from plumbline.explain.ledger import KING_SAFETY, Ledger
from plumbline.explain.material import lead, piece_counts

# In `Prices.usual`, the entry for king safety follows those for the six types of piece.
SAFETY = len(chess.PIECE_TYPES)
# Each further pawn of a material lead adds less to the score. So the value of material is piecewise
# linear, and changes slope at these leads.
_BENDS = (1, 3, 6, 12)


class Prices(NamedTuple):
    """The coefficients of linear fits, in centipawns.

    `usual` predicts, from `makeup`, the positional score of a piece of each type. `values` holds
    the cost of losing each type of piece, in the middlegame and in the ending. `material`
    multiplies `material_terms`. `whole` multiplies `fact_terms` to give the usual value of each
    kind of positional fact, such as an outpost. `beyond` gives the part of that value which is not
    in the scores of the fact's own pieces.
    """

    usual: list[list[float]]
    values: list[list[float]]
    material: list[float]
    whole: dict[str, list[float]]
    beyond: dict[str, list[float]]

    def of(self, fact: Fact, phase: float) -> float:
        """Return a positional fact's usual value in centipawns, for the side that it favours."""
        return weighed(self.whole[fact.definition.kind], fact_terms(fact, phase))

    def value(self, piece_type: chess.PieceType, phase: float) -> float:
        return weighed(self.values[piece_type - 1], (phase, 1 - phase))


def weighed(coefficients: list[float], terms: tuple[float, ...]) -> float:
    return sum(x * y for x, y in zip(coefficients, terms, strict=True))


def fact_terms(fact: Fact, phase: float) -> tuple[float, ...]:
    return fact.instance.degree * phase, fact.instance.degree * (1 - phase), 1.0


def makeup(board: chess.Board, color: chess.Color) -> list[int]:
    """Return the regression inputs for a piece's usual score: 1, the turn and the piece counts."""
    return [1, board.turn == color, *piece_counts(board, color), *piece_counts(board, not color)]


def material_terms(board: chess.Board) -> tuple[float, ...]:
    phase, points = phase_of(board), lead(board, chess.WHITE)
    white, black = (piece_counts(board, x) for x in chess.COLORS)
    by_type = [
        (x - y) * share for x, y in zip(white, black, strict=True) for share in (phase, 1 - phase)
    ]
    return *by_type, *(max(-x, min(points, x)) for x in _BENDS)


def departures(board: chess.Board, ledger: Ledger, usual: list[list[float]]) -> Any:
    """Return how far each piece's score, and each king's safety, is from its usual value.

    The usual value depends on the piece type and the material. A piece's raw score means little,
    because tuning can divide a value among correlated evaluation terms in any way. Only the
    difference from the usual value is meaningful.
    """
    accounts = ledger.accounts.copy()
    for color, sign in zip(chess.COLORS, (1, -1), strict=True):
        expected = sign * (np.array(usual) @ makeup(board, color))
        accounts[KING_SAFETY[color]] -= expected[SAFETY]
        for square in chess.scan_forward(board.occupied_co[color]):
            accounts[square] -= expected[(board.piece_type_at(square) or 0) - 1]
    return accounts


def _accounts_of(fact: Fact) -> list[int]:
    is_of_safety = fact.definition.theme == KINGS and fact.definition.kind != "active_king"
    return [KING_SAFETY[not fact.favours]] if is_of_safety else list(fact.instance.squares)


def shares(facts: list[Fact], accounts: Any) -> list[float]:
    """Return each positional fact's share of its pieces' scores, for the side that it favours.

    `accounts` holds the pieces' scores. Each is divided equally among the facts about that piece.
    """
    claims = [_accounts_of(fact) for fact in facts]
    claimants = Counter(account for claim in claims for account in claim)
    return [
        sum(accounts[x] / claimants[x] for x in claim) * (1 if fact.favours else -1)
        for fact, claim in zip(facts, claims, strict=True)
    ]

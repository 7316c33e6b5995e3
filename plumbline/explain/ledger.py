"""Split the static evaluation into accounts: one total for each piece and each king's safety.

To "book" a feature is to add its score to an account. A position has about a thousand features,
most of them piece pairs, so they are summed with numpy arrays.
"""

from typing import Any, NamedTuple

import chess
import numpy as np

from engine.board.pieces import BLACK, WHITE
from engine.core import EngineCore
from engine.evaluation import contexts, terms
from engine.evaluation.declaration import TERMS
from engine.evaluation.trace import FULL_SCALE, TraceEntry
from engine.evaluation.weight_layout import STEPS_PER_CENTIPAWN

# There is an account for each of the 64 squares, one for features that have no square, and one for
# the safety of each king.
KING_SAFETY = {chess.WHITE: 65 + WHITE, chess.BLACK: 65 + BLACK}
_ACCOUNTS = 67

# A context is a property of the position that multiplies weights. These contexts depend only on the
# material, not on where a piece stands, so they add nothing to any piece's total.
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
_OWN_KING_TERMS = (terms.SHELTER, terms.STORM, terms.PAWN_SHIELD, terms.CASTLING_RIGHTS)
_SIZES = [term.size for term in TERMS]
_IS_MATERIAL = np.repeat([term.family == "Material" for term in TERMS], _SIZES)
_IS_OF_KING = np.repeat([term.family == "King safety" for term in TERMS], _SIZES)
_IS_ATTACK = np.repeat([term not in _OWN_KING_TERMS for term in TERMS], _SIZES)
_ENTRY = np.dtype(TraceEntry)
_PIECES_ON_SQUARES = 6 * 64


class Ledger(NamedTuple):
    """A static score and its parts, in centipawns for White.

    `scale` is the evaluation's scale factor, which is below 1 in a drawish ending. `accounts` holds
    each piece's part of the score, by square, and each king's safety, at `KING_SAFETY`. It is not
    multiplied by the scale factor.
    """

    score: int
    scale: float
    accounts: Any


def ledger_of(engine: EngineCore, board: chess.Board) -> Ledger:
    """Split a position's static score into a total for each piece and for each king's safety.

    Material is not included: its value is the score minus the sum of these totals.
    """
    trace: Any = engine.trace(board)
    steps = np.frombuffer(engine.weights.buffer, np.int16)
    first_pair = terms.SLOT_COUNT * len(contexts.STAGES) * contexts.LANES
    weights = steps[:first_pair].reshape(terms.SLOT_COUNT, -1, contexts.LANES)[:, trace.stage]
    pair_weights = steps[first_pair:].reshape(-1, contexts.PAIR_LANES)
    factors = np.array([trace.contexts[x].lanes[:] for x in (WHITE, BLACK)], float)
    factors /= contexts.WHOLE * STEPS_PER_CENTIPAWN
    factors[BLACK] *= -1
    factors[:, [contexts.lane_of(trace.stage, x) for x in _MATERIAL_CONTEXTS]] = 0
    accounts = _terms(trace, weights, factors) + _pairs(trace, pair_weights, factors)
    score = engine.evaluate(board) * (1 if board.turn == chess.WHITE else -1)
    return Ledger(score, trace.scale / FULL_SCALE, accounts)


def _terms(trace: Any, weights: Any, factors: Any) -> Any:
    entries = np.frombuffer(trace.entries, _ENTRY, trace.length)
    slots, colors = entries["slot"], entries["color"]
    worths = (weights[slots] * factors[colors]).sum(axis=1) * entries["count"]
    kings = KING_SAFETY[chess.WHITE] + (colors ^ _IS_ATTACK[slots])
    accounts = np.where(_IS_OF_KING[slots], kings, entries["square"])
    return np.bincount(accounts, worths * ~_IS_MATERIAL[slots], _ACCOUNTS)


def _pairs(trace: Any, weights: Any, factors: Any) -> Any:
    """Return a total for each square, giving half of each piece pair's score to each piece.

    The two pieces are decoded from the pair's slot number in the same way as in `terms.pair_in`.
    """
    accounts = np.zeros(_ACCOUNTS)
    for color in (WHITE, BLACK):
        slots = np.frombuffer(trace.pairs[color], np.int32, trace.pair_counts[color])
        halves = weights[slots] @ factors[color, : contexts.PAIR_LANES] / 2
        high = (1 + np.sqrt(1 + 8 * slots)).astype(int) // 2
        allies = (slots - high * (high - 1) // 2, high)
        enemies = np.divmod(slots - terms.ENEMY_PAIR.first, _PIECES_ON_SQUARES)
        for pieces in np.where(slots < terms.ENEMY_PAIR.first, allies, enemies):
            accounts += np.bincount(pieces & 63 ^ trace.view[color], halves, _ACCOUNTS)
    return accounts

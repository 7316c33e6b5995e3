"""The evaluation from top to bottom: what is counted, and how the sum becomes a score."""

from engine.board.bitboards import Bitboard
from engine.board.pieces import BLACK, KING, WHITE, Color, make_piece
from engine.board.play import complete_position
from engine.board.position import Position, king_square
from engine.board.zobrist import PIECE_KEYS, Key
from engine.evaluation.activity import count_officers, count_space, map_pawn_and_king_attacks
from engine.evaluation.endings import count_known_ending, drawish_scale, is_known_ending
from engine.evaluation.king_safety import count_castling_rights, count_king_attack, count_shelter
from engine.evaluation.material import count_material, game_phase
from engine.evaluation.passers import count_passers_and_pieces
from engine.evaluation.pawns import count_pawns
from engine.evaluation.placement import place, view_of
from engine.evaluation.tally import (
    FULL_SCALE,
    MAX_PHASE,
    Pair,
    Tally,
    Trace,
    Weights,
    endgame_of,
    middlegame_of,
)
from engine.evaluation.threats import count_threats
from engine.native import Array, Record, array, exported, inline, local, outline, prefetch, record

# Keeps a score clear of the mate scores. Only a board crowded with queens comes near it.
MAX_EVALUATION = 20000
_PAWN_CACHE_SIZE = 1 << 14


@record
class _PawnEntry(Record):
    key: Key
    total: Pair
    passed_pawns: Bitboard


@record
class PawnCache(Record):
    """Sums of the terms that depend on pawns and kings alone. Valid for one set of weights."""

    entries: Array[_PawnEntry] = array(_PAWN_CACHE_SIZE)


@inline
def _find_king(tally: Tally, pos: Position, us: Color) -> None:
    tally.king[us] = king_square(pos, us)
    tally.view[us] = view_of(us, tally.king[us])


@inline
def _count_pawns_and_king(tally: Tally, pos: Position, us: Color) -> None:
    count_pawns(tally, pos, us)
    place(tally, pos, us, KING, tally.king[us])
    count_shelter(tally, pos, us)


@inline
def _pawns_and_kings_key(pos: Position) -> Key:
    white_king = PIECE_KEYS[make_piece(WHITE, KING)][king_square(pos, WHITE)]
    return pos.pawn_key ^ white_king ^ PIECE_KEYS[make_piece(BLACK, KING)][king_square(pos, BLACK)]


@inline
def prefetch_pawn_entry(cache: PawnCache, pos: Position) -> None:
    prefetch(cache.entries, int(_pawns_and_kings_key(pos) & _PAWN_CACHE_SIZE - 1))


@inline
def _start_with_pawns_and_kings(tally: Tally, pos: Position, cache: PawnCache) -> None:
    key = _pawns_and_kings_key(pos)
    entry = cache.entries[key & _PAWN_CACHE_SIZE - 1]
    if not tally.tracing and entry.key == key:
        tally.total, tally.passed_pawns = entry.total, entry.passed_pawns
        return
    tally.passed_pawns = 0
    _count_pawns_and_king(tally, pos, WHITE)
    _count_pawns_and_king(tally, pos, BLACK)
    if not tally.tracing:
        entry.key, entry.total, entry.passed_pawns = key, tally.total, tally.passed_pawns


@inline
def _count_with_attack_maps(tally: Tally, pos: Position, us: Color) -> None:
    count_king_attack(tally, pos, us)
    count_threats(tally, pos, us)
    count_passers_and_pieces(tally, pos, us)
    count_space(tally, pos, us)
    count_material(tally, pos, us)
    count_castling_rights(tally, pos, us)


@inline
def _count_everything(tally: Tally, pos: Position, cache: PawnCache) -> None:
    # Each colour is written out, so that it is a constant in the inlined code.
    _find_king(tally, pos, WHITE)
    _find_king(tally, pos, BLACK)
    _start_with_pawns_and_kings(tally, pos, cache)
    map_pawn_and_king_attacks(tally, pos, WHITE)
    map_pawn_and_king_attacks(tally, pos, BLACK)
    count_officers(tally, pos, WHITE)
    count_officers(tally, pos, BLACK)
    _count_with_attack_maps(tally, pos, WHITE)
    _count_with_attack_maps(tally, pos, BLACK)


@inline
def _score(tally: Tally, pos: Position, cache: PawnCache) -> int:
    tally.total, phase, scale = 0, game_phase(pos), FULL_SCALE
    if is_known_ending(pos):
        count_known_ending(tally, pos)
    else:
        _count_everything(tally, pos, cache)
        scale = drawish_scale(pos)
    if tally.tracing:
        tally.trace.phase, tally.trace.scale = phase, scale
    total = tally.total if pos.side == WHITE else -tally.total
    blended = middlegame_of(total) * phase + endgame_of(total) * (MAX_PHASE - phase)
    divisor = MAX_PHASE * FULL_SCALE
    return max(-MAX_EVALUATION, min((blended * scale + divisor // 2) // divisor, MAX_EVALUATION))


@outline
def evaluate(pos: Position, weights: Weights, cache: PawnCache) -> int:
    """Centipawns for the side to move."""
    tally = local(Tally)
    tally.weights, tally.tracing = weights, False
    return _score(tally, pos, cache)


@exported
def evaluate_with_trace(pos: Position, weights: Weights, cache: PawnCache, trace: Trace) -> int:
    """The same score, with every feature that went into it written to `trace`."""
    tally = local(Tally)
    tally.weights, tally.tracing, tally.trace = weights, True, trace
    trace.length = 0
    return _score(tally, pos, cache)


@exported
def trace_all(
    positions: Array[Position], count: int, weights: Weights, cache: PawnCache, traces: Array[Trace]
) -> None:
    """For the fitter: positions need only what `complete_position` asks for."""
    for index in range(count):
        complete_position(positions[index])
        evaluate_with_trace(positions[index], weights, cache, traces[index])

"""Asking the tablebases about a node."""

from engine.board.movegen import count_legal_moves
from engine.board.moves import NO_MOVE
from engine.board.position import occupied_squares
from engine.native import inline, outline, popcount
from engine.search.scores import (
    EXACT,
    LOWER,
    MAX_DEPTH,
    NO_SCORE,
    TABLEBASE_WIN,
    UPPER,
    Score,
    is_decisive,
)
from engine.search.state import Node, Visit, Worker, draw_score
from engine.search.visit import store_tt, tt_cutoff
from engine.syzygy.layout import DRAW, NO_WDL, WIN
from engine.syzygy.probing import probe_wdl

# Larger tables are usually on a disk, which quiescence would ask too often.
_MOST_PIECES_IN_QUIESCENCE = 5


@inline
def _is_within_reach(worker: Worker, node: Node) -> bool:
    return popcount(occupied_squares(node.pos)) <= worker.probing.piece_limit


@inline
def _tablebase_score(worker: Worker, node: Node, depth: int) -> Score:
    """The tables count fifty moves from a zero clock, which is how a line first enters them."""
    pos, probing = node.pos, worker.probing
    is_too_dear = popcount(occupied_squares(pos)) == probing.piece_limit
    if pos.halfmove_clock or pos.castling_rooks or (is_too_dear and depth < probing.least_depth):
        return NO_SCORE
    if (wdl := probe_wdl(probing.directory, pos)) == NO_WDL:
        return NO_SCORE
    worker.tablebase_hits += 1
    if wdl == DRAW or (abs(wdl) < WIN and probing.fifty_move_rule):
        return draw_score(worker, node) + wdl  # A cursed win still leaves room for a mistake.
    return TABLEBASE_WIN - node.ply if wdl > DRAW else node.ply - TABLEBASE_WIN


@outline
def _probe(worker: Worker, node: Node, visit: Visit) -> Score:
    """A win is only a lower bound, since a mate is better still.

    The TT spares a probe only with an earlier probe's result, and not with a search's guess.
    """
    if node.excluded != NO_MOVE or (visit.tt.depth == MAX_DEPTH and tt_cutoff(worker, node, visit)):
        return NO_SCORE
    if (score := _tablebase_score(worker, node, visit.depth)) == NO_SCORE:
        return NO_SCORE
    bound = EXACT if not is_decisive(score) else LOWER if score > 0 else UPPER
    if bound == EXACT or (score >= visit.beta if bound == LOWER else score <= visit.alpha):
        visit.raw_evaluation = visit.tt.evaluation
        store_tt(worker, node, visit, MAX_DEPTH, score, bound)
        return score
    if bound == LOWER:
        visit.best_score, visit.alpha = score, max(visit.alpha, score)
    else:
        visit.ceiling = score
    return NO_SCORE


@inline
def probe_tablebases(worker: Worker, node: Node, visit: Visit) -> Score:
    """The score to return, or `NO_SCORE`, in which case `visit` may have been given a bound."""
    return _probe(worker, node, visit) if _is_within_reach(worker, node) else NO_SCORE


@outline
def _probe_at_horizon(worker: Worker, node: Node) -> Score:
    pos = node.pos
    is_small = popcount(occupied_squares(pos)) <= _MOST_PIECES_IN_QUIESCENCE
    is_mated = pos.checkers != 0 and count_legal_moves(pos) == 0
    return _tablebase_score(worker, node, 1) if is_small and not is_mated else NO_SCORE


@inline
def probe_in_quiescence(worker: Worker, node: Node) -> Score:
    """Or else the search would put off a capture that only draws until it is past the horizon."""
    return _probe_at_horizon(worker, node) if _is_within_reach(worker, node) else NO_SCORE

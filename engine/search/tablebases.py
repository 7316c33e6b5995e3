"""Probes of the Syzygy win/draw/loss tables during the search."""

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
from engine.search.visit import matches_node_type, store_tt, tt_cutoff
from engine.syzygy.layout import DRAW, NO_WDL, WIN
from engine.syzygy.probing import probe_wdl

# Quiescence probes very often, so it skips the larger tables, which are rarely held in memory.
_MOST_PIECES_IN_QUIESCENCE = 5


@inline
def _has_few_enough_pieces(worker: Worker, node: Node) -> bool:
    return popcount(occupied_squares(node.pos)) <= worker.probing.piece_limit


@inline
def _tablebase_score(worker: Worker, node: Node, depth: int) -> Score:
    """Return the tablebase score of the node, or `NO_SCORE` if it is not probed or not found.

    The tables assume a halfmove clock of zero, so they are probed only after a capture or pawn
    move.
    """
    pos, probing = node.pos, worker.probing
    is_at_limit = popcount(occupied_squares(pos)) == probing.piece_limit
    if pos.halfmove_clock or pos.castling_rooks or (is_at_limit and depth < probing.least_depth):
        return NO_SCORE
    if (wdl := probe_wdl(probing.directory, pos)) == NO_WDL:
        return NO_SCORE
    worker.tablebase_hits += 1
    if wdl == DRAW or (abs(wdl) < WIN and probing.fifty_move_rule):
        # A cursed win is a win that the fifty-move rule turns into a draw. It scores slightly above
        # a draw, because the opponent can still make a mistake.
        return draw_score(worker, node) + wdl
    return TABLEBASE_WIN - node.ply if wdl > DRAW else node.ply - TABLEBASE_WIN


@outline
def _probe(worker: Worker, node: Node, visit: Visit) -> Score:
    """Probe the tables, and either return a score or narrow the bounds in `visit`.

    A win is only a lower bound, because a mate scores higher. A TT cutoff replaces the probe only
    if the TT entry comes from an earlier probe. Those entries have the depth `MAX_DEPTH`.
    """
    is_stored = visit.tt.depth == MAX_DEPTH and matches_node_type(worker, visit)
    if node.excluded != NO_MOVE or (is_stored and tt_cutoff(worker, node, visit)):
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
    """Return a score to cut off with, or `NO_SCORE`. This may also set a bound in `visit`."""
    return _probe(worker, node, visit) if _has_few_enough_pieces(worker, node) else NO_SCORE


@outline
def _probe_at_horizon(worker: Worker, node: Node) -> Score:
    pos = node.pos
    is_small = popcount(occupied_squares(pos)) <= _MOST_PIECES_IN_QUIESCENCE
    is_mated = pos.checkers != 0 and count_legal_moves(pos) == 0
    return _tablebase_score(worker, node, 1) if is_small and not is_mated else NO_SCORE


@inline
def probe_in_quiescence(worker: Worker, node: Node) -> Score:
    """Return the tablebase score of a quiescence node, or `NO_SCORE`.

    Without this probe, the search would postpone a capture into a drawn ending until it lies past
    the horizon, where the draw would not be seen.
    """
    return _probe_at_horizon(worker, node) if _has_few_enough_pieces(worker, node) else NO_SCORE

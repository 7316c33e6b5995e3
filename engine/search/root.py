"""The search of the root node, which prunes nothing and keeps a score and PV for its best moves."""

from engine.board.moves import NO_MOVE, Move
from engine.board.position import is_noisy
from engine.native import Record, compiled, inline, local, outline, record
from engine.search import alphabeta  # noqa: F401  (importing gives `search` its body)
from engine.search.mate import prove_quick_mate
from engine.search.ordering import MovePicker, next_move, note_move_scores, start_picking
from engine.search.parameters import UNIT
from engine.search.path import must_stop, update_pv
from engine.search.reductions import pvs
from engine.search.scores import LOWER, Score, is_decisive, mate_in
from engine.search.state import RootMove, Tried, Visit, Worker
from engine.search.visit import (
    cuts_off,
    open_visit,
    prepare_moves,
    prepare_node,
    probe_tt,
    record_result,
)

_NOT_LISTED = -1
# The exact search for a mate in two runs in the iteration of this depth. It costs a few hundred
# nodes, which would noticeably slow down the very short iterations before this one.
_QUICK_MATE_DEPTH = 6


@record
class _Temporary(Record):
    root_move: RootMove


@compiled
def promote(worker: Worker, index: int, place: int) -> None:
    """Move the root move at `index` up to `place`, keeping the order of the others."""
    saved = local(_Temporary)
    saved.root_move = worker.root_moves[index]
    for later in range(index, place, -1):
        worker.root_moves[later] = worker.root_moves[later - 1]
    worker.root_moves[place] = saved.root_move


@inline
def _index_of(worker: Worker, move: Move) -> int:
    """Return the move's index in `root_moves`, or `_NOT_LISTED` if it must be skipped.

    A move is skipped if it is the first move of an earlier MultiPV line, has a worse tablebase
    rank, or is excluded by `searchmoves`.
    """
    rank = worker.root_moves[worker.progress.line].rank
    for index in range(worker.progress.line, worker.root_move_count):
        if worker.root_moves[index].move == move and worker.root_moves[index].rank == rank:
            return index
    return _NOT_LISTED


@inline
def _set_best_move(worker: Worker, index: int, score: Score) -> None:
    """Make a root move the best of the current MultiPV line.

    Its score is marked as a lower bound until all root moves have been searched.
    """
    best = worker.root_moves[index]
    average = score if is_decisive(best.usual_score) or is_decisive(score) else best.usual_score
    best.usual_score = score + (average - score) * worker.params.aspiration_memory // UNIT
    worker.progress.leader_changes += index > 0 and worker.progress.line == 0
    best.score, best.bound = score, LOWER
    best.depth, best.seldepth = worker.progress.depth, worker.seldepth
    update_pv(best.pv, best.move, worker.stack[1].pv)
    promote(worker, index, worker.progress.line)


@inline
def _score_move(worker: Worker, visit: Visit, entry: RootMove) -> Score:
    """Search one root move, and return its score.

    If a mate in two starts with a quiet move, pruning can hide it for many iterations. So the
    iteration at `_QUICK_MATE_DEPTH` also runs an exact mate search on the move.
    """
    node = worker.stack[0]
    if entry.mates_quickly or worker.progress.depth == _QUICK_MATE_DEPTH:
        plies = prove_quick_mate(worker, entry.move, node.child.pv)
        entry.mates_quickly = plies != 0
        if must_stop(worker) or plies:
            node.move_is_quiet = not is_noisy(node.pos, entry.move)
            worker.seldepth = max(worker.seldepth, plies)
            return mate_in(plies)
    return pvs(worker, node, visit, entry.move, extension=0)


@outline
def search_root(worker: Worker, depth: int, alpha: Score, beta: Score) -> Score:
    node, progress = worker.stack[0], worker.progress
    visit, picker = local(Visit), local(MovePicker)
    open_visit(visit, depth, alpha, beta, cut_node=False)
    probe_tt(worker, node, visit)
    if progress.completed_depth:
        visit.tt.move = worker.root_moves[progress.line].move
    prepare_node(worker, node, visit)

    prepare_moves(node, visit, local(Tried), local(Tried))
    start_picking(picker, visit.tt.move, NO_MOVE, skip_quiets=False)
    while move := next_move(worker, node, picker):
        if (index := _index_of(worker, move)) == _NOT_LISTED:
            continue
        visit.moves_seen += 1
        progress.current_move, progress.current_move_number = move, progress.line + visit.moves_seen
        nodes_before = worker.nodes
        note_move_scores(worker, node, picker, move)
        score = _score_move(worker, visit, worker.root_moves[index])
        worker.root_moves[index].nodes += worker.nodes - nodes_before
        if worker.stopped:
            return 0
        if score > visit.alpha:
            _set_best_move(worker, index, score)
        if cuts_off(node, visit, move, score):
            break

    if progress.line == 0 and not worker.root_is_restricted:
        record_result(worker, node, visit)
    return visit.best_score

"""The search at the root, which never prunes and keeps a line and a score for its best moves."""

from engine.board.moves import NO_MOVE, Move
from engine.board.position import is_noisy
from engine.native import Record, compiled, inline, local, outline, record
from engine.search import alphabeta  # noqa: F401  (importing gives `search` its body)
from engine.search.mate import prove_quick_mate
from engine.search.ordering import MovePicker, appraise, next_move, start_picking
from engine.search.parameters import UNIT
from engine.search.path import join_line, must_stop
from engine.search.reductions import pvs
from engine.search.scores import LOWER, Score, is_decisive, mate_in
from engine.search.state import RootMove, Tried, Visit, Worker
from engine.search.visit import assess, cuts_off, learn, open_visit, prepare_moves, probe_tt

_NOT_LISTED = -1
# The proof takes some hundred nodes, which the depths before this one would feel.
_QUICK_MATE_DEPTH = 6


@record
class _Spare(Record):
    root_move: RootMove


@compiled
def promote(worker: Worker, index: int, place: int) -> None:
    """Move a root move up the list to `place`, keeping the order of the rest."""
    spare = local(_Spare)
    spare.root_move = worker.root_moves[index]
    for later in range(index, place, -1):
        worker.root_moves[later] = worker.root_moves[later - 1]
    worker.root_moves[place] = spare.root_move


@inline
def _index_of(worker: Worker, move: Move) -> int:
    """Not listed are moves that lead a better line, rank lower, or were left out by the user."""
    rank = worker.root_moves[worker.progress.line].rank
    for index in range(worker.progress.line, worker.root_move_count):
        if worker.root_moves[index].move == move and worker.root_moves[index].rank == rank:
            return index
    return _NOT_LISTED


@inline
def _take_lead(worker: Worker, index: int, score: Score) -> None:
    """Until every move has been searched, the leader's score is only a lower bound."""
    leader = worker.root_moves[index]
    usual = score if is_decisive(leader.usual_score) or is_decisive(score) else leader.usual_score
    leader.usual_score = score + (usual - score) * worker.params.aspiration_memory // UNIT
    worker.progress.leader_changes += index > 0 and worker.progress.line == 0
    leader.score, leader.bound = score, LOWER
    leader.depth, leader.seldepth = worker.progress.depth, worker.seldepth
    join_line(leader.pv, leader.move, worker.stack[1].pv)
    promote(worker, index, worker.progress.line)


@inline
def _score_move(worker: Worker, visit: Visit, entry: RootMove) -> Score:
    """Pruning can hide a quiet move's mate in two for many depths, so a proof looks for it once."""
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
    assess(worker, node, visit)

    prepare_moves(node, visit, local(Tried), local(Tried))
    start_picking(picker, visit.tt.move, NO_MOVE, skip_quiets=False)
    while move := next_move(worker, node, picker):
        if (index := _index_of(worker, move)) == _NOT_LISTED:
            continue
        visit.moves_seen += 1
        progress.current_move, progress.current_move_number = move, progress.line + visit.moves_seen
        nodes_before = worker.nodes
        appraise(worker, node, picker, move)
        score = _score_move(worker, visit, worker.root_moves[index])
        worker.root_moves[index].nodes += worker.nodes - nodes_before
        if worker.stopped:
            return 0
        if score > visit.alpha:
            _take_lead(worker, index, score)
        if cuts_off(node, visit, move, score):
            break

    if progress.line == 0 and not worker.root_is_restricted:
        learn(worker, node, visit)
    return visit.best_score

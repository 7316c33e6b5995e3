"""The entry points that set up a search thread for a new game, root position or search."""

from engine.board.draws import is_draw
from engine.board.movegen import list_legal_moves
from engine.board.moves import NO_MOVE, Move, MoveList
from engine.board.play import make_move
from engine.board.position import Position
from engine.evaluation.cache import empty_cache
from engine.evaluation.evaluate import evaluate
from engine.native import Array, UInt16, clear, exported, inline, local
from engine.search.history import decay_history
from engine.search.partial_keys import compute_partial_keys
from engine.search.path import set_no_move
from engine.search.scores import MAX_PLY, NO_BOUND, NO_SCORE, Score
from engine.search.state import MAX_GAME_KEYS, Node, PVLine, Shared, Worker
from engine.search.threat_map import tabulate_threat_scores
from engine.search.tt import next_age

NO_NODE_LIMIT = 1 << 62
# Depth 1 ignores a request to stop until it has searched this many nodes. That is enough to finish
# it in any realistic position, so a stopped search still has a move.
_GRACE_NODES = 4096


@exported
def attach(worker: Worker, shared: Shared) -> None:
    """Link a thread's new, zeroed `Worker` to the shared state, and link its stack of nodes."""
    worker.shared = shared
    before = worker.before_root
    before.parent, before.evaluation = before, NO_SCORE
    set_no_move(worker, before)
    for ply in range(MAX_PLY + 2):
        node = worker.stack[ply]
        node.ply, node.parent = ply, worker.stack[ply - 1] if ply else before
        node.child = worker.stack[min(ply + 1, MAX_PLY + 1)]


@exported
def forget_game(worker: Worker) -> None:
    """Clear the histories and the cached evaluations, for a new game or new weights."""
    clear(worker.histories)
    empty_cache(worker.evaluation_cache)
    for ply in range(MAX_PLY + 2):
        worker.stack[ply].pairs_key = 0


@exported
def forget_corrections(shared: Shared) -> None:
    clear(shared.corrections)


@exported
def set_root(worker: Worker, pos: Position) -> None:
    worker.stack[0].pos = pos
    worker.root_index, worker.keys[0] = 0, pos.key


@exported
def advance_root(worker: Worker, move: Move) -> None:
    """Play a legal move at the root, and keep the keys of positions that could still repeat."""
    pos = worker.stack[0].pos
    make_move(pos, move)
    kept = min(pos.reversible_plies, worker.root_index + 1, MAX_GAME_KEYS - 1)
    for index in range(kept):
        worker.keys[index] = worker.keys[worker.root_index + 1 - kept + index]
    worker.root_index, worker.keys[kept] = kept, pos.key


@inline
def root_is_drawn(worker: Worker) -> bool:
    return is_draw(worker.stack[0].pos, worker.keys, worker.root_index, 0)


@exported
def evaluate_root(worker: Worker) -> Score:
    return evaluate(worker.stack[0].pos, worker.shared.weights, worker.evaluation_cache)


@exported
def begin_search(worker: Worker, line_count: int) -> None:
    """List the root moves, and reset the state that belongs to a single search."""
    legal = local(MoveList)
    list_legal_moves(legal, worker.stack[0].pos)
    restrict_root(worker, legal.moves, legal.count)
    worker.root_is_restricted, worker.root_side = False, worker.stack[0].pos.side
    worker.nodes, worker.node_limit, worker.stopped = 0, NO_NODE_LIMIT, False
    worker.grace_nodes, worker.next_sample = _GRACE_NODES, NO_NODE_LIMIT
    worker.tablebase_hits = 0
    decay_history(worker)
    tabulate_threat_scores(worker.threat_scores, worker.params)
    compute_partial_keys(worker.stack[0].partial_keys, worker.stack[0].pos)
    clear(worker.probing)
    clear(worker.progress)
    worker.progress.depth, worker.progress.line_count = 1, min(line_count, legal.count)
    for ply in range(MAX_PLY + 2):
        node = worker.stack[ply]
        node.killer, node.cutoffs, node.double_extensions = NO_MOVE, 0, 0


@exported
def restrict_root(worker: Worker, moves: Array[UInt16], count: int) -> None:
    """Limit the search to these root moves, which must be legal."""
    worker.root_move_count, worker.root_is_restricted = count, True
    worker.progress.line_count = min(worker.progress.line_count, count)
    for index in range(count):
        entry = worker.root_moves[index]
        entry.move, entry.score, entry.bound = moves[index], 0, NO_BOUND
        entry.usual_score, entry.mates_quickly = NO_SCORE, False
        entry.rank = entry.depth = entry.seldepth = entry.nodes = 0
        entry.pv.length, entry.pv.moves[0] = 1, moves[index]


@exported
def join_search(helper: Worker, leader: Worker) -> None:
    """Copy the root position, root moves and settings of `leader` to a helper thread.

    All threads then search the same position and share results through the TT (lazy SMP).
    https://www.chessprogramming.org/Lazy_SMP
    """
    helper.stack[0].pos, helper.keys = leader.stack[0].pos, leader.keys
    helper.root_index = leader.root_index
    helper.params, helper.contempt = leader.params, leader.contempt
    begin_search(helper, leader.progress.line_count)
    helper.root_move_count = leader.root_move_count
    helper.root_is_restricted = leader.root_is_restricted
    for index in range(leader.root_move_count):
        helper.root_moves[index] = leader.root_moves[index]
    helper.grace_nodes, helper.probing = 0, leader.probing


@exported
def age_tt(shared: Shared) -> None:
    next_age(shared.tt)


@exported
def plies_until_draw(worker: Worker, line: PVLine) -> int:
    """Return how many moves of a line from the root are played before a draw can be claimed."""
    scratch = local(Node)
    scratch.pos = worker.stack[0].pos
    for played in range(1, line.length):
        make_move(scratch.pos, line.moves[played - 1])
        worker.keys[worker.root_index + played] = scratch.pos.key
        if is_draw(scratch.pos, worker.keys, worker.root_index + played, 0):
            return played
    return line.length

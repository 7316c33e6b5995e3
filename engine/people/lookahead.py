"""The look-ahead: a shallow search that scores every legal move by what people see quickly.

Only the quiescence search after the move uses the evaluation. The search for tactics counts
material alone, as people do when they calculate, which also makes it several times faster.

The main search is not used, because its results depend on its hash table and histories. A
prediction must depend on the game alone, so this search keeps nothing between calls. Each search
function leaves its best move in `node.pv.moves[0]`.
"""

from engine.board.attacks import PAWN_ATTACKS, piece_attacks
from engine.board.bitboards import several
from engine.board.checks import checks_directly
from engine.board.exchange import immediate_gain, see_ge
from engine.board.movegen import (
    append_noisy_moves,
    append_quiet_moves,
    count_legal_moves,
    list_legal_moves,
)
from engine.board.moves import NO_MOVE, Move, MoveList, target_of
from engine.board.pieces import KING, PAWN, QUEEN, ROOK, opponent, type_of
from engine.board.play import make_move, make_null_move
from engine.board.position import (
    Position,
    is_noisy,
    moved_piece,
    non_pawn_pieces,
    occupied_squares,
    threatened_squares,
)
from engine.evaluation.families.material import material_lead
from engine.native import Array, clear, compiled, declared, exported, implements, inline, local
from engine.people.move_scores import PASS, MoveScores
from engine.search.path import ends_here
from engine.search.scores import INFINITE, NO_SCORE, Score, is_mate, mate_in, mated_in
from engine.search.state import NULL_MOVE, Node, Worker
from engine.search.static import static_evaluation

# This many plies of forcing moves are tried after the move that is being scored.
_FORCING_PLIES = 2
# Delta pruning: a capture is skipped if the evaluation, plus the value of the captured piece, plus
# this margin, does not exceed alpha.
_DELTA_MARGIN = 150
# A quiet move is not searched for tactics if its score is this far below the best move's.
_HOPELESS_MARGIN = 120
# These two limits bound the time that a board crowded with queens can take.
_MOST_PLIES, _MOST_NODES_A_MOVE = 12, 400
# This limit keeps a lead in material below the mate scores, however many queens there are.
_MOST_MATERIAL = 10_000


@inline
def _play(worker: Worker, node: Node, move: Move) -> None:
    child = node.child
    node.move, child.pos, child.evaluation = move, node.pos, NO_SCORE
    if move == NULL_MOVE:
        make_null_move(child.pos)
    else:
        make_move(child.pos, move)
        worker.nodes += 1
    worker.keys[worker.root_index + child.ply] = child.pos.key


@compiled
def _evaluate(worker: Worker, node: Node) -> Score:
    if node.evaluation == NO_SCORE:
        node.evaluation = static_evaluation(worker, node)
    return node.evaluation


@inline
def _material(pos: Position) -> Score:
    return max(-_MOST_MATERIAL, min(100 * material_lead(pos, pos.side), _MOST_MATERIAL))


@compiled
def _list_moves(moves: MoveList, pos: Position) -> None:
    list_legal_moves(moves, pos)


@compiled
def _next_by_gain(moves: MoveList, index: int, end: int, pos: Position) -> Move:
    """Swap the next move into `index`, in MVV-LVA order. Moves from `end` on are not sorted."""
    best, best_order = index, -INFINITE
    for other in range(index, end):
        move = moves.moves[other]
        order = immediate_gain(pos, move) - type_of(moved_piece(pos, move))
        if order > best_order:
            best, best_order = other, order
    move = moves.moves[best]
    moves.moves[best], moves.moves[index] = moves.moves[index], move
    return move


@declared
def _captures(worker: Worker, node: Node, alpha: Score, beta: Score, evaluates: bool) -> Score:
    raise NotImplementedError


@implements(_captures)
def _search_captures(
    worker: Worker, node: Node, alpha: Score, beta: Score, evaluates: bool
) -> Score:
    """Quiescence search: play out the captures that do not lose material, and check evasions.

    A leaf is scored by the evaluation if `evaluates` is set, and otherwise by its material.
    """
    pos, moves, node.pv.moves[0] = node.pos, local(MoveList), NO_MOVE
    if ends_here(worker, node):
        return 0
    is_cut_off = node.ply >= _MOST_PLIES or worker.nodes >= worker.node_limit
    if pos.checkers and not is_cut_off:
        stand_pat = mated_in(node.ply)
        _list_moves(moves, pos)
    else:
        stand_pat = _evaluate(worker, node) if evaluates else _material(pos)
        if stand_pat >= beta or is_cut_off:
            return stand_pat
        moves.count = 0
        append_noisy_moves(moves, pos)
    best = stand_pat
    for index in range(moves.count):
        move, alpha = _next_by_gain(moves, index, moves.count, pos), max(alpha, best)
        is_futile = stand_pat + immediate_gain(pos, move) + _DELTA_MARGIN * evaluates <= alpha
        if pos.checkers or not is_futile and see_ge(pos, move, 0):
            _play(worker, node, move)
            if (score := -_captures(worker, node.child, -beta, -alpha, evaluates)) > best:
                best, node.pv.moves[0] = score, move
            if best >= beta:
                break
    return best


@compiled
def _mate_or_stalemate(node: Node) -> Score:
    """Return the score if the side to move mates in one or is stalemated, or else `NO_SCORE`."""
    pos, moves = node.pos, local(MoveList)
    _list_moves(moves, pos)
    node.pv.moves[0] = NO_MOVE
    if moves.count == 0 and not pos.checkers:
        return 0
    for index in range(moves.count):
        if checks_directly(pos, moves.moves[index]):
            node.child.pos = pos
            make_move(node.child.pos, moves.moves[index])
            if count_legal_moves(node.child.pos) == 0:
                node.pv.moves[0] = moves.moves[index]
                return mate_in(node.ply + 1)
    return NO_SCORE


@compiled
def _last_ply(worker: Worker, node: Node, alpha: Score, beta: Score, seeks_mate: bool) -> Score:
    """Return the lead in material after captures. With `seeks_mate`, try for a mate in one too."""
    score = _mate_or_stalemate(node) if seeks_mate else NO_SCORE
    return _captures(worker, node, alpha, beta, False) if score == NO_SCORE else score


@compiled
def _is_forcing(pos: Position, move: Move) -> bool:
    """Test for a check, or for a safe capture, fork or attack on a more valuable piece."""
    if checks_directly(pos, move):
        return True
    if not is_noisy(pos, move):
        mover, target = type_of(moved_piece(pos, move)), target_of(move)
        attacks = piece_attacks(mover, target, occupied_squares(pos))
        attacked = non_pawn_pieces(pos, opponent(pos.side))
        attacked &= PAWN_ATTACKS[pos.side][target] if mover == PAWN else attacks
        heavy = pos.by_type[QUEEN] | pos.by_type[ROOK] if mover < ROOK else pos.by_type[QUEEN]
        outranked = attacked if mover == PAWN else attacked & heavy & ~pos.by_type[mover]
        if mover == KING or not (outranked or several(attacked)):
            return False
    return see_ge(pos, move, 0)


@declared
def _tactics(worker: Worker, node: Node, plies: int, alpha: Score, beta: Score) -> Score:
    raise NotImplementedError


@implements(_tactics)
def _search_tactics(worker: Worker, node: Node, plies: int, alpha: Score, beta: Score) -> Score:
    """Search the forcing moves, and return the lead in material.

    A side may stand pat only if a null move would lose nothing. Otherwise it is under threat, and
    its quiet moves are searched until one of them parries the threat.
    """
    if plies == 0:
        return _last_ply(worker, node, alpha, beta, node.parent.pos.checkers != 0)
    if worker.nodes >= worker.node_limit or ends_here(worker, node):
        return _captures(worker, node, alpha, beta, False)
    pos, moves, node.pv.moves[0] = node.pos, local(MoveList), NO_MOVE
    best = stand_pat = mated_in(node.ply) if pos.checkers else _material(pos)
    # The score of a quiet move or a null move is capped at `enough`. Such a move can keep the
    # present material, but is not counted as winning more.
    enough = min(stand_pat, beta)
    if stand_pat > alpha and not pos.checkers:
        _play(worker, node, NULL_MOVE)
        best = min(stand_pat, -_last_ply(worker, node.child, -enough, -alpha, True))
    if best >= beta:
        return best
    faces_mate, moves.count = is_mate(best), 0
    append_noisy_moves(moves, pos)
    noisy_count = moves.count
    append_quiet_moves(moves, pos, threatened_squares(pos))
    if moves.count == 0 and not pos.checkers:
        return 0
    for index in range(moves.count):
        move, alpha = _next_by_gain(moves, index, noisy_count, pos), max(alpha, best)
        if pos.checkers or _is_forcing(pos, move):
            _play(worker, node, move)
            if (score := -_tactics(worker, node.child, plies - 1, -beta, -alpha)) > best:
                best, node.pv.moves[0] = score, move
        elif alpha < stand_pat and see_ge(pos, move, 0):
            _play(worker, node, move)
            score = -_last_ply(worker, node.child, -enough, -alpha, faces_mate)
            best = max(best, min(score, enough))
        if best >= beta:
            break
    return best


@compiled
def _score_by_captures(worker: Worker, move: Move, scores: MoveScores) -> None:
    child = worker.stack[1]
    worker.node_limit = worker.nodes + _MOST_NODES_A_MOVE
    _play(worker, worker.stack[0], move)
    scores.static = -_evaluate(worker, child)
    scores.captures = scores.tactics = -_captures(worker, child, -INFINITE, INFINITE, True)
    material = -_captures(worker, child, -INFINITE, INFINITE, False)
    scores.material_by_captures = scores.material_by_tactics = scores.material_by_threat = material
    scores.reply, scores.follow_up = child.pv.moves[0], NO_MOVE
    if (ending := _mate_or_stalemate(child)) != NO_SCORE:
        scores.tactics = scores.material_by_tactics = -ending
        scores.reply = child.pv.moves[0]
    if not child.pos.checkers:
        _play(worker, child, NULL_MOVE)
        scores.material_by_threat = _last_ply(worker, child.child, -INFINITE, INFINITE, True)
        scores.follow_up = child.child.pv.moves[0]


@compiled
def _score_by_tactics(worker: Worker, move: Move, scores: MoveScores) -> None:
    worker.node_limit = worker.nodes + _MOST_NODES_A_MOVE
    _play(worker, worker.stack[0], move)
    material = -_tactics(worker, worker.stack[1], _FORCING_PLIES, -INFINITE, INFINITE)
    if material < scores.material_by_captures:
        scores.reply = worker.stack[1].pv.moves[0]
    scores.material_by_tactics, change = material, material - scores.material_by_captures
    scores.tactics = material if is_mate(material) else scores.captures + change


@exported
def look_ahead(worker: Worker, scores: Array[MoveScores]) -> int:
    """Score the null move and then each legal move, and return the number of legal moves."""
    root, moves = worker.stack[0], local(MoveList)
    worker.nodes, root.evaluation = 0, NO_SCORE
    passing, best = scores[PASS], -INFINITE
    clear(passing)
    passing.captures = passing.tactics = _evaluate(worker, root)
    if not root.pos.checkers:
        _score_by_captures(worker, NULL_MOVE, passing)
    passing.static = _evaluate(worker, root)
    _list_moves(moves, root.pos)
    for index in range(moves.count):
        _score_by_captures(worker, moves.moves[index], scores[index + 1])
        best = max(best, scores[index + 1].tactics)
    for index in range(moves.count):
        move, entry = moves.moves[index], scores[index + 1]
        is_forcing = is_noisy(root.pos, move) or checks_directly(root.pos, move)
        is_stalemate = entry.tactics == 0 and entry.captures != 0
        is_decided = is_mate(entry.tactics) or is_mate(entry.material_by_captures) or is_stalemate
        if not is_decided and (is_forcing or entry.tactics > best - _HOPELESS_MARGIN):
            _score_by_tactics(worker, move, entry)
    return moves.count

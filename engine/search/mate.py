"""An exact mate search, for `go mate` and for the root's test for mates in two.

It has no evaluation and no forward pruning, so it cannot miss a mate. It answers only whether the
attacker mates within a given number of plies. The attacker is to move when that number is odd. The
search has its own hash table with full 64-bit keys, because one collision would spoil a proof.

https://www.chessprogramming.org/Mate_Search
"""

from engine.board.checks import flights_after, gives_check
from engine.board.draws import FIFTY_MOVES, is_draw
from engine.board.exchange import immediate_gain
from engine.board.movegen import count_legal_moves, list_legal_moves
from engine.board.moves import (
    MAX_MOVES,
    NO_MOVE,
    NORMAL,
    Move,
    MoveList,
    kind_of,
    target_of,
)
from engine.board.pieces import PIECE_COUNT
from engine.board.play import make_move
from engine.board.position import (
    Position,
    moved_piece,
)
from engine.board.zobrist import Key, random_key
from engine.native import (
    Array,
    Int16,
    Int32,
    Record,
    Ref,
    UInt8,
    UInt16,
    array,
    clear,
    compiled,
    exported,
    inline,
    local,
    multiply_high,
    outline,
    record,
)
from engine.search.history import HISTORY_LIMIT, apply_bonus
from engine.search.scores import MAX_DEPTH
from engine.search.state import NULL_MOVE, PVLine, Worker

NO_MATE, MATE_PROVEN, HALTED = range(3)

# `_prove` returns this instead of a move if the defender is to move and the game is already drawn.
_ALREADY_SAFE = NULL_MOVE
_ATTACKER_KEY, _ROOT_KEY, _CLOCK_KEY = map(random_key, ("attacker", "root of a proof", "clock"))
# These weights, roughly in centipawns, order the moves. They affect only the speed of the search.
_CHECK_PRIORITY, _FLIGHT_PRIORITY, _HISTORY_BITS = 600, -200, 4
_KILLER_PRIORITY, _TABLE_PRIORITY = 1 << 20, 1 << 21
_BONUS_PER_PLY = HISTORY_LIMIT // MAX_DEPTH


@record
class MateEntry(Record):
    """A hash table entry of the mate search.

    The attacker mates within `mate_within` plies, and cannot mate within `safe_for` plies. In both
    fields, 0 means unknown.
    """

    key: Key
    # This is the first move of the attacker's fastest mate, or of the defender's longest defence.
    move: UInt16
    mate_within: UInt8
    safe_for: UInt8


@record
class Prover(Record):
    """The state of a mate search: its hash table, its node limit and its move ordering."""

    entries: Ref[Array[MateEntry]]
    entry_count: int
    node_limit: int
    halted: bool
    killers: Array[UInt16] = array(MAX_DEPTH + 1)  # The index is the number of plies left.
    # The indices are the side (1 for the attacker), the piece and the target square.
    history: Array[Array[Array[Int16]]] = array(2, PIECE_COUNT, 64)
    line: PVLine


@record
class _Frame(Record):
    child: Position
    listed: MoveList
    priorities: Array[Int32] = array(MAX_MOVES)


@inline
def _keep_possible_mates(listed: MoveList, pos: Position) -> None:
    """Drop the moves that cannot be mate: those that do not check, or leave a flight square."""
    kept = 0
    for place in range(listed.count):
        move = listed.moves[place]
        if kind_of(move) != NORMAL or (gives_check(pos, move) and not flights_after(pos, move)):
            listed.moves[kept] = move
            kept += 1
    listed.count = kept


@inline
def _priority(prover: Prover, pos: Position, move: Move, plies: int) -> int:
    history = prover.history[plies & 1][moved_piece(pos, move)][target_of(move)]
    priority = (history >> _HISTORY_BITS) + immediate_gain(pos, move)
    priority += _CHECK_PRIORITY * gives_check(pos, move)
    if plies & 1:
        priority += _FLIGHT_PRIORITY * flights_after(pos, move)
    return priority + _KILLER_PRIORITY * (move == prover.killers[plies])


@inline
def _select_next(frame: _Frame, place: int) -> Move:
    """Swap the best of the moves from `place` onwards into `place`, and return it."""
    moves, priorities, best = frame.listed.moves, frame.priorities, place
    for later in range(place + 1, frame.listed.count):
        best = later if priorities[later] > priorities[best] else best
    move = moves[best]
    moves[best], priorities[best], moves[place] = moves[place], priorities[place], move
    return move


@inline
def _update_ordering(
    prover: Prover, pos: Position, listed: MoveList, winner: int, plies: int
) -> None:
    """Make the successful move the killer and reward it, and penalise the moves tried earlier."""
    prover.killers[plies] = listed.moves[winner]
    for place in range(winner + 1):
        move, bonus = listed.moves[place], _BONUS_PER_PLY * plies
        by_target = prover.history[plies & 1][moved_piece(pos, move)]
        apply_bonus(by_target, target_of(move), bonus if place == winner else -bonus)


@inline
def _proof_key(pos: Position, ply: int, plies: int) -> Key:
    """Return a hash key that covers everything on which the result of `_prove` depends.

    Besides the position, the key covers which side attacks and whether this is the root, whose
    moves may be restricted. It also covers the halfmove clock if the fifty-move rule could apply
    within `plies`.
    """
    key = pos.key ^ _ATTACKER_KEY * (plies & 1) ^ _ROOT_KEY * int(ply == 0)
    rule_is_near = pos.halfmove_clock + plies >= FIFTY_MOVES
    return key ^ _CLOCK_KEY * (pos.halfmove_clock + 1) if rule_is_near else key


@inline
def _depth_of(entry: MateEntry) -> int:
    return max(entry.mate_within, entry.safe_for)


@inline
def _entry_for(prover: Prover, key: Key) -> MateEntry:
    """Return the entry for `key`, which can be in either of two adjacent slots.

    If neither slot has the key, return the entry with the lower depth, for replacement.
    """
    place = multiply_high(key, prover.entry_count - 1)
    first, second = prover.entries[place], prover.entries[place + 1]
    if first.key == key or second.key == key:
        return first if first.key == key else second
    return first if _depth_of(first) <= _depth_of(second) else second


@inline
def _store(prover: Prover, key: Key, plies: int, move: Move) -> None:
    entry = _entry_for(prover, key)
    if entry.key != key:
        entry.key, entry.move, entry.mate_within, entry.safe_for = key, NO_MOVE, 0, 0
    if move != NO_MOVE:
        entry.move = move
    if _is_mate(plies, move):
        entry.mate_within = plies
    else:
        entry.safe_for = plies


@inline
def _is_mate(plies: int, good_move: Move) -> bool:
    """Test whether the result of `_prove` means that the attacker mates."""
    return (good_move != NO_MOVE) == (plies & 1 == 1)


@inline
def _list_moves(worker: Worker, listed: MoveList, pos: Position, ply: int) -> None:
    if ply:
        list_legal_moves(listed, pos)
        return
    listed.count = worker.root_move_count
    for place in range(listed.count):
        listed.moves[place] = worker.root_moves[place].move


@inline
def _try_moves(
    worker: Worker, prover: Prover, frame: _Frame, pos: Position, ply: int, plies: int
) -> Move:
    for place in range(frame.listed.count):
        if worker.shared.stop or worker.nodes >= prover.node_limit:
            prover.halted = True
            break
        move, frame.child = _select_next(frame, place), pos
        make_move(frame.child, move)
        worker.nodes += 1
        reply = _prove(worker, prover, frame.child, ply + 1, plies - 1)
        if reply == NO_MOVE and not prover.halted:
            _update_ordering(prover, pos, frame.listed, place, plies)
            return move
    return NO_MOVE


@outline
def _prove(worker: Worker, prover: Prover, pos: Position, ply: int, plies: int) -> Move:
    """Return a move that succeeds for the side to move, or `NO_MOVE` if none does.

    The attacker succeeds by mating within `plies`, and the defender by surviving that long.
    """
    attacks, key, hint, frame = plies & 1 == 1, _proof_key(pos, ply, plies), NO_MOVE, local(_Frame)
    if ply and is_draw(pos, worker.keys, worker.root_index + ply, 0):
        return NO_MOVE if attacks else _ALREADY_SAFE
    if plies > 1 and (entry := _entry_for(prover, key)).key == key:
        hint = entry.move
        if 0 < entry.mate_within <= plies:
            return hint if attacks else NO_MOVE
        if plies <= entry.safe_for:
            return NO_MOVE if attacks else hint
    _list_moves(worker, frame.listed, pos, ply)
    if frame.listed.count == 0:
        return NO_MOVE if attacks or pos.checkers else _ALREADY_SAFE
    if plies == 0:
        return frame.listed.moves[0]
    if plies == 1:
        _keep_possible_mates(frame.listed, pos)
    for place in range(frame.listed.count):
        move = frame.listed.moves[place]
        priority = _priority(prover, pos, move, plies)
        frame.priorities[place] = priority + _TABLE_PRIORITY * (move == hint)
    move = _try_moves(worker, prover, frame, pos, ply, plies)
    if plies > 1 and not prover.halted:
        _store(prover, key, plies, move)
    return move


@inline
def _begin(worker: Worker, prover: Prover, node_limit: int) -> None:
    prover.node_limit, prover.halted = node_limit, False
    # Clear the keys of the search path, so that only the game's earlier positions count for
    # repetition. This is safe because a shortest mate never repeats a position of its own line.
    # A stored result then does not depend on the path by which its position was reached.
    for ply in range(1, MAX_DEPTH + 1):
        worker.keys[worker.root_index + ply] = 0


@exported
def prove_mate(worker: Worker, prover: Prover, plies: int, node_limit: int) -> int:
    """Search the root for a mate within `plies`. Return `MATE_PROVEN`, `NO_MATE` or `HALTED`.

    The side to move is the attacker if `plies` is odd, and the defender otherwise. After a halt,
    the hash table lets the same call resume near where it stopped.
    """
    _begin(worker, prover, node_limit)
    move = _prove(worker, prover, worker.stack[0].pos, 0, plies)
    if prover.halted:
        return HALTED
    return MATE_PROVEN if _is_mate(plies, move) else NO_MATE


@exported
def trace_mate(worker: Worker, prover: Prover, plies: int, node_limit: int) -> None:
    """Write the line of a proven shortest mate to `prover.line`, as far as the limits allow."""
    _begin(worker, prover, node_limit)
    _trace(worker, prover, worker.stack[0].pos, 0, plies)


@compiled
def _trace(worker: Worker, prover: Prover, pos: Position, first_ply: int, plies: int) -> None:
    frame, line = local(_Frame), prover.line
    frame.child, line.length = pos, 0
    for played in range(plies):
        ply, left = first_ply + played, plies - played
        # Every move of the defender is mated within `left` plies. To find the longest defence, look
        # for a move that is not yet mated within `left - 2` plies.
        move = _prove(worker, prover, frame.child, ply, left if left & 1 else left - 2)
        if prover.halted:
            return
        line.moves[played], line.length = move, played + 1
        make_move(frame.child, move)


@record
class _QuickProof(Record):
    child: Position
    entries: Array[MateEntry] = array(2)
    prover: Prover


@outline
def prove_quick_mate(worker: Worker, move: Move, rest: PVLine) -> int:
    """Return the plies to mate if the root move `move` forces mate in one or two moves, or else 0.

    The moves that follow `move` are written to `rest`.
    """
    proof = local(_QuickProof)
    clear(proof)
    prover, proof.child = proof.prover, worker.stack[0].pos
    prover.entries, prover.entry_count = proof.entries, 2
    _begin(worker, prover, worker.node_limit)
    make_move(proof.child, move)
    worker.nodes += 1
    if _prove(worker, prover, proof.child, 1, 2) != NO_MOVE or prover.halted:
        return 0
    _trace(worker, prover, proof.child, 1, 2 if count_legal_moves(proof.child) else 0)
    rest.length, rest.moves = prover.line.length, prover.line.moves
    return 0 if prover.halted else 1 + rest.length

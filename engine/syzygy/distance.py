"""Distance to zeroing (DTZ): the plies until a capture, a pawn move or mate, with best play.

If the fifty-move rule turns the result into a draw, the count is 100 higher. A DTZ file stores only
one side to move, and may round a count down by one ply.
"""

from engine.board.bitboards import NO_SQUARE
from engine.board.draws import FIFTY_MOVES
from engine.board.movegen import count_legal_moves, list_legal_moves
from engine.board.moves import MoveList
from engine.board.play import make_move
from engine.board.position import Position
from engine.native import compiled, exported, inline, local, outline
from engine.syzygy.decoding import DAMAGED, little_endian, value_at
from engine.syzygy.layout import (
    COUNTS_LOSS_PLIES,
    COUNTS_WIN_PLIES,
    DRAW,
    DTZ,
    HAS_VALUE_MAPS,
    HAS_WIDE_MAPS,
    LOSS,
    NO_WDL,
    OPEN,
    STORES_BLACK,
    WIN,
    Directory,
    Part,
    material_of,
)
from engine.syzygy.probing import ScratchPosition, file_for, locate, probe_wdl

NO_FILE, _OTHER_TURN = DAMAGED - 1, DAMAGED - 2
_NO_WINNING_MOVE = 1 << 20


@inline
def _plies_if_zeroing(wdl: int) -> int:
    """Return the DTZ of a position whose best move zeroes the clock."""
    return 1 if abs(wdl) == WIN else FIFTY_MOVES + 1


@inline
def _plies_of(part: Part, value: int, wdl: int) -> int:
    """Convert a value from a DTZ file to plies.

    The value may be an index into a `ValueMap`, and the distance may be in full moves.
    """
    if part.flags & HAS_VALUE_MAPS:
        value_map = part.value_maps[(wdl < DRAW) + 2 * (abs(wdl) < WIN)]
        if value >= value_map.length:
            return DAMAGED
        width = 2 if part.flags & HAS_WIDE_MAPS else 1
        value = little_endian(value_map.values, width * value, width)
    counts_plies = (wdl == WIN and part.flags & COUNTS_WIN_PLIES != 0) or (
        wdl == LOSS and part.flags & COUNTS_LOSS_PLIES != 0
    )
    return _plies_if_zeroing(wdl) + (value if counts_plies else 2 * value)


@compiled
def _stored_plies(directory: Directory, pos: Position, wdl: int) -> int:
    """Look up the DTZ. Return `_OTHER_TURN` if the file covers only the other side to move."""
    file = file_for(directory, material_of(pos), DTZ)
    if file.state != OPEN:
        return NO_FILE
    number, side, index = locate(file, pos)
    part = file.parts[number]
    if not file.is_symmetric and side != part.flags & STORES_BLACK:
        return _OTHER_TURN
    value = value_at(part.stream, index)
    return DAMAGED if value == DAMAGED else _plies_of(part, value, wdl)


@outline
def _plies_by_moves(directory: Directory, pos: Position, wdl: int, zeroing_only: bool) -> int:
    """Find the DTZ by a one-ply search: the shortest win, or the longest loss."""
    legal, after, best = (
        local(MoveList),
        local(ScratchPosition),
        _NO_WINNING_MOVE if wdl > DRAW else 1,
    )
    list_legal_moves(legal, pos)
    for place in range(legal.count):
        after.pos = pos
        make_move(after.pos, legal.moves[place])
        is_zeroing = after.pos.halfmove_clock == 0
        if zeroing_only and not is_zeroing:
            continue
        if (reply := probe_wdl(directory, after.pos)) == NO_WDL:
            return NO_FILE
        if reply == DRAW or (reply > DRAW) == (wdl > DRAW):
            continue
        if is_zeroing or count_legal_moves(after.pos) == 0:
            plies = _plies_if_zeroing(reply)
        elif (plies := _plies_for_wdl(directory, after.pos, reply)) < 0:
            return plies
        else:
            plies += 1
        best = min(best, plies) if wdl > DRAW else max(best, plies)
    return best


@outline
def _plies_for_wdl(directory: Directory, pos: Position, wdl: int) -> int:
    """Return the DTZ of a position whose result `wdl` is known and is not a draw."""
    # If a capture or pawn move wins, the file stores an arbitrary value, chosen to compress well.
    # So captures and pawn moves are tried before the file is read.
    if wdl > DRAW:
        plies = _plies_by_moves(directory, pos, wdl, True)
        if plies < 0 or plies <= _plies_if_zeroing(wdl):
            return plies
    # The files do not cover positions with an en passant capture, so these need the one-ply search.
    plies = _OTHER_TURN if pos.en_passant != NO_SQUARE else _stored_plies(directory, pos, wdl)
    if plies == _OTHER_TURN:
        plies = _plies_by_moves(directory, pos, wdl, False)
    return DAMAGED if plies >= _NO_WINNING_MOVE else plies


@exported
def probe_dtz(directory: Directory, pos: Position) -> int:
    """Return the DTZ in plies, which is positive for both a win and a loss.

    Return 0 for a draw, and a negative code (`NO_FILE` or `DAMAGED`) for an error.
    """
    wdl = probe_wdl(directory, pos)
    if wdl == NO_WDL:
        return NO_FILE
    return 0 if wdl == DRAW else _plies_for_wdl(directory, pos, wdl)

"""The win/draw/loss probe. The tables ignore castling rights and the halfmove clock."""

from engine.board.bitboards import edge_distance, file_of
from engine.board.movegen import append_noisy_moves, count_legal_moves
from engine.board.moves import EN_PASSANT, MoveList, kind_of
from engine.board.pieces import BLACK, NO_PIECE_TYPE, PAWN
from engine.board.play import make_move
from engine.board.position import Position, captured_type
from engine.native import Record, UInt64, compiled, exported, inline, local, outline, record
from engine.native.callbacks import call_back
from engine.syzygy.decoding import value_at
from engine.syzygy.indexing import index_with_pawns, index_without_pawns, leading_pawn
from engine.syzygy.layout import (
    DRAW,
    LOSS,
    NO_WDL,
    OPEN,
    UNOPENED,
    WDL,
    WIN,
    Directory,
    TableFile,
    ending_for,
    material_of,
)


@record
class ScratchPosition(Record):
    pos: Position


@inline
def file_for(directory: Directory, material: UInt64, kind: int) -> TableFile:
    """Return the file for this material, calling back into Python to open it on first use.

    The probe blocks until the file is open, so results never depend on timing.
    """
    ending = ending_for(directory, material)
    if not ending.material:
        return directory.no_file
    if ending.files[kind].state == UNOPENED:
        call_back(directory.open_file, int(material), kind)
    return ending.files[kind]


@compiled
def locate(file: TableFile, pos: Position) -> tuple[int, int, int]:
    """Return the number of the position's subtable, its side to move and its index there.

    The side to move is swapped if the file stores this ending with the colours swapped.
    """
    swapped = pos.side == BLACK if file.is_symmetric else material_of(pos) != file.material
    side = pos.side ^ swapped
    number = side if file.side_count == 2 else 0
    if not pos.by_type[PAWN]:
        return number, side, index_without_pawns(file.parts[number].numbering, pos, swapped)
    leader = leading_pawn(file.parts[number].numbering, pos, swapped)
    number += edge_distance(file_of(leader)) * file.side_count
    return number, side, index_with_pawns(file.parts[number].numbering, pos, swapped, leader)


@compiled
def _stored_wdl(directory: Directory, pos: Position) -> int:
    if not (material := material_of(pos)):
        return DRAW
    file = file_for(directory, material, WDL)
    if file.state != OPEN:
        return NO_WDL
    number, _, index = locate(file, pos)
    wdl = (value_at(file.parts[number].stream, index) & 0xFF) + LOSS
    return wdl if wdl <= WIN else NO_WDL


@outline
def _search_captures(directory: Directory, pos: Position, alpha: int, beta: int) -> int:
    """Return the result of the position, from an alpha-beta search of captures and the table.

    If a capture is the best move, the file may store a value below the true result, chosen to
    compress well. So the result is the better of the stored value and the best capture's result.
    """
    noisy, after, en_passants, best = local(MoveList), local(ScratchPosition), 0, LOSS
    noisy.count = 0
    append_noisy_moves(noisy, pos)
    for place in range(noisy.count):
        move = noisy.moves[place]
        if captured_type(pos, move) == NO_PIECE_TYPE:
            continue
        after.pos = pos
        make_move(after.pos, move)
        if (reply := _search_captures(directory, after.pos, -beta, -max(alpha, best))) == NO_WDL:
            return NO_WDL
        if (best := max(best, -reply)) >= beta:
            return best
        en_passants += kind_of(move) == EN_PASSANT
    # The files ignore en passant. If all legal moves are en passant captures, the stored value is
    # that of a stalemate or a mate, so it must not be used.
    if en_passants and en_passants == count_legal_moves(pos):
        return best
    stored = _stored_wdl(directory, pos)
    return NO_WDL if stored == NO_WDL else max(best, stored)


@exported
def probe_wdl(directory: Directory, pos: Position) -> int:
    """Return the result for the side to move, or `NO_WDL` if a table is missing or damaged.

    The position must have at most `MAX_PIECES` pieces.
    """
    return _search_captures(directory, pos, LOSS, WIN)

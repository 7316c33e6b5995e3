"""An account in a player's words. The number is the evaluation's; the words are read off the board.

A piece is described by the first thing that is true of it and points the way that its number does.
"""

from collections.abc import Iterator

import chess

from engine.weights.wdl import phase_of
from plumbline.explain.ledger import Account, Heading
from plumbline.explain.material import Trade

MATERIAL, ACTIVITY, PAWNS, PASSERS = "Material", "Piece activity", "Pawn structure", "Passed pawns"
KINGS, THREATS, INITIATIVE, OTHER = "Kings", "Threats", "Space and the move", "Everything else"
THEMES = (MATERIAL, ACTIVITY, PAWNS, PASSERS, KINGS, THREATS, INITIATIVE, OTHER)

_ENDGAME_PHASE = 0.35
# The moves that a piece must have at most to be called cramped, and at least to be called free.
_ROOM = {chess.KNIGHT: (2, 7), chess.BISHOP: (3, 8), chess.ROOK: (2, 10), chess.QUEEN: (4, 17)}
_MANY_PAWNS_ON_SHADE = 3


def side(color: chess.Color) -> str:
    return chess.COLOR_NAMES[color].capitalize()


def describe(board: chess.Board, account: Account, is_good: bool) -> tuple[str, str]:
    """The theme and the words. `is_good` is for the account's own side."""
    heading, color, square, _ = account
    if square is not None:
        return _describe_square(board, heading, square, is_good)
    better = side(color == is_good)
    return {
        Heading.MATERIAL: (MATERIAL, material_text(board, color == is_good)),
        Heading.THREATS: (THREATS, f"{better} has more threats to make"),
        Heading.STRUCTURE: (PAWNS, f"{better} has the better pawn formation"),
        Heading.BISHOP_PAIR: (MATERIAL, f"{side(color)} has the two bishops"),
        Heading.SPACE: (INITIATIVE, f"{better} has more space"),
        Heading.MOVE: (INITIATIVE, f"{side(board.turn)} has the move"),
        Heading.ENDING: (MATERIAL, f"{better} has a winning ending"),
        Heading.DRAWISH: (MATERIAL, "this kind of ending is hard to win"),
    }[heading]


def material_text(board: chess.Board, favoured: chess.Color) -> str:
    """Empty if both sides have the same pieces."""
    trade = Trade.between(chess.Board(), board, chess.WHITE)
    if not (trade.won or trade.lost):
        own, enemy = (len(board.pieces(chess.KNIGHT, x)) for x in (favoured, not favoured))
        pair = "knight against bishop" if own > enemy else "bishop against knight"
        return f"{side(favoured)} has {pair}" if own != enemy else ""
    is_white = trade.balance > 0 or (trade.balance == 0 and max(trade.won) > max(trade.lost))
    words = trade.gain() if is_white else trade.loss()
    words = words if words == "the exchange" else words.replace("the ", "a ")
    return (
        f"{side(is_white)} has {words}" if " for " in words else f"{side(is_white)} is {words} up"
    )


def _describe_square(
    board: chess.Board, heading: Heading, square: chess.Square, is_good: bool
) -> tuple[str, str]:
    piece = board.piece_at(square)
    assert piece
    name = (
        f"{side(piece.color)}'s {chess.piece_name(piece.piece_type)} on {chess.square_name(square)}"
    )
    if heading is Heading.TARGET:
        is_attacked = board.is_attacked_by(not piece.color, square)
        words = "is under attack" if is_attacked else "is a target"
        return THREATS, f"{name} {words if is_good else 'is well defended'}"
    if piece.piece_type == chess.KING:
        return KINGS, f"{name} {_king(board, square, piece.color, is_good)}"
    if piece.piece_type == chess.PAWN:
        theme = PASSERS if _is_passed(board, square, piece.color) else PAWNS
        return theme, f"{name} {next(_pawn_facts(board, square, piece.color, is_good))}"
    facts = (_merits if is_good else _faults)(board, square, piece)
    return ACTIVITY, f"{name} {next(facts)}"


def _rank(square: chess.Square, color: chess.Color) -> int:
    return chess.square_rank(square if color == chess.WHITE else chess.square_mirror(square))


def _files(square: chess.Square, *offsets: int) -> chess.Bitboard:
    file = chess.square_file(square)
    return sum(chess.BB_FILES[file + x] for x in offsets if 0 <= file + x < 8)


def _ahead(square: chess.Square, color: chess.Color) -> chess.Bitboard:
    rank = chess.square_rank(square)
    return sum(chess.BB_RANKS[rank + 1 :] if color == chess.WHITE else chess.BB_RANKS[:rank])


def _is_passed(board: chess.Board, square: chess.Square, color: chess.Color) -> bool:
    enemies = board.pieces_mask(chess.PAWN, not color)
    return not enemies & _ahead(square, color) & _files(square, -1, 0, 1)


def _pawn_facts(
    board: chess.Board, square: chess.Square, color: chess.Color, is_good: bool
) -> Iterator[str]:
    ours = board.pieces_mask(chess.PAWN, color)
    neighbours = ours & _files(square, -1, 1)
    is_supported = bool(board.attackers_mask(color, square) & ours)
    if is_good:
        if _is_passed(board, square, color):
            yield "is passed and protected" if is_supported else "is passed"
        if _rank(square, color) >= 4:
            yield "gains space"
        yield "holds the centre" if chess.BB_CENTER >> square & 1 else "is sound"
    if (ours & _files(square, 0)).bit_count() > 1:
        yield "is doubled" if neighbours else "is doubled and isolated"
    if not neighbours:
        yield "is isolated"
    if not neighbours & ~_ahead(square, color):
        yield "is backward"
    yield "counts for little"


def _king(board: chess.Board, square: chess.Square, color: chess.Color, is_good: bool) -> str:
    if phase_of(board) <= _ENDGAME_PHASE:
        return "is active" if is_good else "is passive"
    if is_good:
        return "is safe"
    ring = chess.BB_KING_ATTACKS[square]
    if sum(board.is_attacked_by(not color, x) for x in chess.scan_forward(ring)) >= 2:
        return "is under attack"
    if _files(square, 0) & (chess.BB_FILE_D | chess.BB_FILE_E):
        return "is still in the centre"
    shield = ring & board.pieces_mask(chess.PAWN, color)
    return "is exposed" if shield.bit_count() < 2 else "is short of defenders"


def _room(board: chess.Board, square: chess.Square, color: chess.Color) -> int:
    free = chess.scan_forward(board.attacks_mask(square) & ~board.occupied_co[color])
    return sum(not board.attackers_mask(not color, x) & board.pawns for x in free)


def _merits(board: chess.Board, square: chess.Square, piece: chess.Piece) -> Iterator[str]:
    color, rank = piece.color, _rank(square, piece.color)
    chasers = (
        board.pieces_mask(chess.PAWN, not color) & _ahead(square, color) & _files(square, -1, 1)
    )
    if piece.piece_type in (chess.KNIGHT, chess.BISHOP) and 3 <= rank <= 5 and not chasers:
        yield "cannot be chased away"
    if piece.piece_type == chess.ROOK:
        pawns = board.pawns & _files(square, 0)
        if rank == 6:
            yield "has reached the seventh rank"
        if not pawns & board.occupied_co[color]:
            yield "has a half-open file" if pawns else "has an open file"
    if board.attacks_mask(square) & chess.BB_KING_ATTACKS[board.king(not color) or 0]:
        yield "bears on the enemy king"
    if _room(board, square, color) >= _ROOM[piece.piece_type][1]:
        yield "has a free diagonal" if piece.piece_type == chess.BISHOP else "has plenty of room"
    yield "is well placed"


def _faults(board: chess.Board, square: chess.Square, piece: chess.Piece) -> Iterator[str]:
    color, kind = piece.color, piece.piece_type
    is_minor, is_at_home = kind in (chess.KNIGHT, chess.BISHOP), _rank(square, color) == 0
    shade = chess.BB_DARK_SQUARES if chess.BB_DARK_SQUARES >> square & 1 else chess.BB_LIGHT_SQUARES
    fixed = board.pieces_mask(chess.PAWN, color) & shade & ~(chess.BB_RANK_2 | chess.BB_RANK_7)
    if board.is_pinned(color, square):
        yield "is pinned"
    if kind == chess.BISHOP and fixed.bit_count() >= _MANY_PAWNS_ON_SHADE:
        yield "is hemmed in by its own pawns"
    if is_minor and is_at_home and phase_of(board) > _ENDGAME_PHASE:
        yield "is undeveloped"
    if kind == chess.KNIGHT and _files(square, 0) & (chess.BB_FILE_A | chess.BB_FILE_H):
        yield "is stuck on the rim"
    if _room(board, square, color) <= _ROOM[kind][0]:
        yield "has hardly a move"
    yield "is poorly placed"

"""Name the pattern of a mate."""

from typing import NamedTuple

import chess

from plumbline.explain.geometry import king_of, lined_up, rank_for, ranks_for, squares_in
from plumbline.explain.lines import Play
from plumbline.explain.material import after
from plumbline.explain.words import piece_on, spoken

# A mate is quoted in full if it takes at most `_PLIES_SPOKEN` plies. A longer one is cut short.
_PLIES_SPOKEN, _PLIES_OF_LONG_MATE = 7, 5


class Mating(NamedTuple):
    """A mate in words. `squares` should be marked in the position after `shown` plies."""

    kind: str
    name: str  # This is a noun phrase, such as "...Qf2#" or "the mating attack Qc6+".
    how: str  # This phrase can be appended to "mate in 2".
    shown: int
    squares: tuple[chess.Square, ...]


def is_back_rank_mate(board: chess.Board) -> bool:
    """Return whether a rook or queen mates on the first rank, where the king is shut in."""
    color = board.turn
    king, checkers = king_of(board, color), board.checkers_mask()
    exits = chess.BB_KING_ATTACKS[king] & ranks_for(color, 2, 2)
    is_along = checkers & ranks_for(color, 1, 1) & (board.rooks | board.queens)
    # The king's own pieces must block at least half of its squares on the second rank. If the
    # checking piece is next to the king, they must block more than half.
    own = 2 * (exits & board.occupied_co[color]).bit_count()
    is_barred = own >= exits.bit_count() + bool(checkers & chess.BB_KING_ATTACKS[king])
    return rank_for(color, king) == 1 and bool(is_along) and is_barred and board.is_checkmate()


def mates_in_one(board: chess.Board) -> list[chess.Board]:
    """Return the position after each mate in one.

    Only moves that could give direct check are tried.
    """
    king = king_of(board, not board.turn)
    near = chess.BB_KNIGHT_ATTACKS[king] | sum(1 << x for x in chess.SQUARES if chess.ray(king, x))
    tried = (after(board, move) for move in board.generate_legal_moves(to_mask=near))
    return [x for x in tried if x.is_checkmate()]


def mating_in(play: Play, color: chess.Color, first: int) -> Mating:
    """Describe the line in which `color` mates, starting at the ply `first`.

    The line may end before the mate.
    """
    end, own_first = play.boards[-1], int(play.boards[0].turn != color)
    is_shown = end.is_checkmate() and len(play.moves) - first <= _PLIES_SPOKEN
    shown = len(play.moves) if is_shown else min(first + _PLIES_OF_LONG_MATE, len(play.moves))
    name = spoken(play.boards[first], play.moves[first : first + 1])
    name = name if name.endswith("#") else f"the mating attack {name}"
    link = "with" if play.boards[first].turn == color else "after"
    moves = f" {link} {spoken(play.boards[first], play.moves[first:shown])}" * (shown > first)
    board = play.boards[shown]
    squares = (king_of(board, not color), *squares_in(board.checkers_mask()))
    if is_shown and is_back_rank_mate(end):
        return Mating("back_rank", name, f" on the back rank{moves}", shown, squares)
    remark = _remark(play, own_first) if is_shown else ""
    return Mating("mate", name, moves + remark, shown, squares)


def _remark(play: Play, first: int) -> str:
    """Return a clause that names a smothered mate, a discovered check or a pin, or else ""."""
    end = play.boards[-1]
    king, checkers = king_of(end, end.turn), end.checkers_mask()
    if checkers & end.knights and not chess.BB_KING_ATTACKS[king] & ~end.occupied_co[end.turn]:
        return ", a smothered mate"
    for ply in range(first, len(play.moves), 2):
        board, move = play.boards[ply + 1], play.moves[ply]
        is_uncovered = board.checkers_mask() & ~chess.BB_SQUARES[move.to_square]
        if is_uncovered and not play.boards[ply].is_castling(move):
            return ", using a discovered check"
    for guard in squares_in(end.attackers_mask(end.turn, chess.msb(checkers)) & ~end.kings):
        if any(rear == king for _, rear in lined_up(end, guard)):
            return f", as the {piece_on(end, guard)} is pinned"
    return ""

"""The oracle's test of sentences about moves: threats, wins of material and mates."""

import re

import chess

from tests.plumbline.explain.oracle import (
    POINTS,
    View,
    moved,
    pieces_are_there,
    profit,
    squares_named,
)

SAN = r"(?:[KQRBN][a-h]?[1-8]?x?[a-h][1-8]|(?<!on )\b[a-h](?:x[a-h])?[1-8](?:=[QRBN])?|O-O(?:-O)?)[+#]?"


def _positions(board, words):
    boards = [board]
    for san in re.findall(SAN, words):
        boards.append(moved(boards[-1], move := boards[-1].parse_san(san)))
        if boards[-2].san(move) != san:
            raise ValueError(san)
    return boards


def _enemies_hit(board, square):
    return {x for x in board.attacks(square) if board.color_at(x) == (not board.color_at(square))}


def _uncovers(board, square):
    """Return the pieces of the same side that would be newly attacked if this piece were gone."""
    color, without = board.color_at(square), board.copy(stack=False)
    without.remove_piece_at(square)
    own = [x for x, piece in without.piece_map().items() if piece.color == color]
    return [x for x in own if without.attackers(not color, x) != board.attackers(not color, x)]


def _noun_holds(noun, before, board):
    square = board.peek().to_square
    if noun == "fork":
        return len(_enemies_hit(board, square)) > 1
    if noun == "skewer":
        return any(
            chess.ray(square, x) >> y & 1
            for x in _enemies_hit(board, square)
            for y in _uncovers(board, x)
        )
    if noun == "discovered check":
        return bool(set(board.checkers()) - {square})
    others = [
        x for x in before.piece_map() if board.color_at(x) == before.color_at(x) == before.turn
    ]
    return any(_enemies_hit(board, x) - _enemies_hit(before, x) for x in others)


def _clause_holds(clause, boards):
    board, at = boards[-1], (squares_named(clause) or [None])[0]
    if "undefended" in clause:
        return boards[-2].is_capture(board.peek()) and not board.attackers(
            board.turn, board.peek().to_square
        )
    if " is pinned" in clause:
        rears = [chess.piece_name(board.piece_type_at(x)) for x in _uncovers(board, at)]
        return (
            pieces_are_there(board, clause) and (clause.partition(" to the ")[2] or "king") in rears
        )
    if "trapped" in clause:
        moves = [x for x in board.legal_moves if x.from_square == at]
        return pieces_are_there(board, clause) and all(profit(board, x) < 0 for x in moves)
    if "the defender of" in clause:
        return pieces_are_there(boards[-2], clause) and View(boards[-2], board.turn).hits(at)
    if "overloaded" in clause:
        return any(
            pieces_are_there(x, clause) and len(x.attacks(at) & x.occupied_co[board.turn]) > 1
            for x in boards
        )
    if "threatens mate" in clause:
        again = moved(board, chess.Move.null())
        return any(moved(again, x).is_checkmate() for x in again.legal_moves)
    if "was pinned" in clause:  # The piece has left, so only the capture behind it can be seen.
        return (
            POINTS[boards[-2].piece_type_at(board.peek().to_square)]
            == POINTS[chess.PIECE_NAMES.index(clause.split()[-1])]
        )
    if runner := re.search(r"the (.)-pawn then runs", clause):
        pawns = boards[0].pieces(chess.PAWN, boards[0].turn)
        return runner[1] in [chess.square_name(x)[0] for x in pawns]
    if "promotes" in clause:
        return board.peek().promotion
    if "back rank" in clause:
        taken = [
            moved(board, x) for x in board.legal_moves if x.to_square == board.peek().to_square
        ]
        return any(moved(x, y).is_checkmate() for x in taken for y in x.legal_moves)
    return clause in ("a smothered mate", "using a discovered check") and board.is_checkmate()


def line_holds(board, words):
    """`words` are those after "with" or "to", and begin with a move of the side to move."""
    moves, _, clause = words.partition(", ")
    try:
        boards = _positions(board, moves)
    except ValueError:
        return False
    noun = re.search(r"the (fork|skewer|discovered \w+)", moves)
    if len(boards) < 2 or noun and not _noun_holds(noun[1], *boards[-2:]):
        return False
    return not clause or bool(_clause_holds(clause, boards))


def threat_holds(board, text):
    if offer := re.fullmatch(r"(White|Black) offers a trade of (\w+)s", text):
        ours, theirs = (board.pieces(chess.PIECE_NAMES.index(offer[2]), x) for x in chess.COLORS)
        trades = (x for x in board.legal_moves if {x.from_square, x.to_square} <= {*ours, *theirs})
        return (offer[1] == "White") != board.turn and any(trades)
    found = re.fullmatch(r"(White|Black) threatens (.+?) with (.+)", text)
    if not found or (found[1] == "White") == board.turn or board.is_check():
        return False
    passed = moved(board, chess.Move.null())
    is_mate_at_once = found[2].startswith("mate") and " in " not in found[2]
    return line_holds(passed, found[3]) and (not is_mate_at_once or "#" in found[3].split()[0])

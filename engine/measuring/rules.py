"""Explains to the author of a move generator which rule of chess the generator has broken.

Each rule is a string with the rule's name, a colon, and what the rule says about this case.
"""

import chess

_CASTLING_NOTATION = "castling notation"
LONG_LIST = "long move lists: a position may have as many as 218 moves"


def rules_broken(board: chess.Board, missing: list[str], extra: list[str]) -> list[str]:
    """Return the rules that a wrong list of moves breaks. The moves are in UCI notation."""
    rules = [_rule_forbidding(board, text) for text in extra]
    if not any(rule.startswith(_CASTLING_NOTATION) for rule in rules):
        rules += [_rule_allowing(board, chess.Move.from_uci(text)) for text in missing]
    return list(dict.fromkeys(rules))


def _rule_allowing(board: chess.Board, move: chess.Move) -> str:
    """Return the rule that allows a legal move which the generator left out."""
    return _special_rule_allowing(board, move) or _piece_rule_allowing(board, move)


def _special_rule_allowing(board: chess.Board, move: chess.Move) -> str | None:
    if board.is_castling(move):
        rule = "it is legal with the right, an empty path, and no attack on the king's own squares"
        return f"{_castling_name(board, move)}: {rule}"
    if board.is_en_passant(move):
        if board.is_check():
            return "en passant out of check: it may take the pawn that gives the check"
        if board.is_pinned(board.turn, move.from_square):
            return "en passant by a pinned pawn: it may capture along the line of the pin"
        return "en passant: a pawn that has just advanced two squares may be taken in passing"
    if move.promotion:
        name = "promotion" if move.promotion == chess.QUEEN else "underpromotion"
        how = "by a capture" if board.is_capture(move) else "by a push"
        return f"{name}: a pawn may become a queen, rook, bishop or knight {how}"
    if board.is_check():
        return "check evasion: the king may move, or the checking piece be taken or blocked"
    if board.is_pinned(board.turn, move.from_square):
        return "pin: a pinned piece may move along the line of the pin, or take the pinning piece"
    return None


def _piece_rule_allowing(board: chess.Board, move: chess.Move) -> str:
    piece = _piece_name(board, move)
    if piece != "pawn":
        how = "capture" if board.is_capture(move) else "move to an empty square"
        return f"{piece} moves: the {piece} may {how} here"
    if board.is_capture(move):
        return "pawn captures: a pawn takes one square diagonally forward"
    if _is_double_push(board, move):
        return "double pawn push: a pawn may advance two squares from its starting rank"
    return "pawn pushes: a pawn may advance to an empty square"


def _rule_forbidding(board: chess.Board, text: str) -> str:
    """Return the rule that forbids a move, in UCI notation, which the generator listed."""
    try:
        move = chess.Move.from_uci(text)
    except ValueError:
        return "piece moves: a move must leave its square"
    if text in map(chess.Move.uci, board.legal_moves):
        return "duplicate moves: each move is listed once"
    if board.color_at(move.from_square) != board.turn:
        return "piece moves: the side to move has no piece on that square"
    if move.promotion in (chess.KING, chess.PAWN):
        return "promotion: a pawn may become only a queen, rook, bishop or knight"
    if _looks_like_castling(board, move):
        return _castling_rule_forbidding(board, move)
    if board.is_pseudo_legal(move):
        return _king_safety_rule(board, move)
    if board.color_at(move.to_square) == board.turn:
        return "captures: no piece may take one of its own side"
    if (piece := _piece_name(board, move)) == "pawn" or move.promotion:
        return _pawn_rule_forbidding(board, move)
    (alone := chess.BaseBoard(None)).set_piece_at(
        move.from_square, board.piece_at(move.from_square)
    )
    if move.to_square in alone.attacks(move.from_square):
        return f"{piece} moves: the {piece} may not pass over a piece"
    return f"{piece} moves: the {piece} cannot move that way, or wrap around the board's edge"


def _looks_like_castling(board: chess.Board, move: chess.Move) -> bool:
    back_rank = chess.BB_RANK_1 if board.turn == chess.WHITE else chess.BB_RANK_8
    squares = chess.BB_SQUARES[move.from_square] | chess.BB_SQUARES[move.to_square]
    if move.from_square != board.king(board.turn) or squares & ~back_rank:
        return False
    distance = chess.square_distance(move.from_square, move.to_square)
    takes_rook = move.to_square in board.pieces(chess.ROOK, board.turn)
    return takes_rook and (board.chess960 or distance > 2) or distance == 2


def _castling_rule_forbidding(board: chess.Board, move: chess.Move) -> str:
    king, is_kingside = move.from_square, move.to_square > move.from_square
    if board.chess960 != (move.to_square in board.pieces(chess.ROOK, board.turn)):
        form = "the king taking its rook" if board.chess960 else "the king's move of two squares"
        if board.chess960 or chess.square_distance(king, move.to_square) > 2:
            return f"{_CASTLING_NOTATION}: it is written here as {form}"
    rights = chess.SquareSet(board.clean_castling_rights() & board.occupied_co[board.turn])
    rooks = [x for x in rights if (x > king) == is_kingside]
    if not rooks or board.chess960 and move.to_square not in rooks:
        return "castling rights: the king may not castle with a rook whose right has been lost"
    king_to, rook_to = (king - king % 8 + file for file in ((6, 5) if is_kingside else (2, 3)))
    needed = _span(king, king_to) | _span(rooks[0], rook_to)
    if any(board.piece_at(x) for x in needed - {king, rooks[0]}):
        return "castling past a piece: the paths of both king and rook must be empty"
    if board.is_check():
        return "castling out of check: a king in check may not castle"
    if any(board.is_attacked_by(not board.turn, x) for x in _span(king, king_to) - {king_to}):
        return "castling through check: the king may not cross an attacked square"
    return "castling into check: the king's new square must be safe once the rook has moved"


def _span(first: int, last: int) -> set[chess.Square]:
    return set(chess.SQUARES[min(first, last) : max(first, last) + 1])


def _king_safety_rule(board: chess.Board, move: chess.Move) -> str:
    """Return the rule that forbids a pseudo-legal move which leaves the king in check."""
    leaves_pin = move.to_square not in board.pin(board.turn, move.from_square)
    if board.is_en_passant(move) and not leaves_pin:
        if board.is_check():
            return "en passant in check: it is legal only if it ends the check"
        return "en passant that exposes the king: both pawns leave their squares at once"
    if move.from_square == board.king(board.turn):
        if board.is_attacked_by(not board.turn, move.to_square):
            return "king into check: the king may not move to an attacked square"
        return "king into check: the king may not retreat along the line of a check"
    if len(board.checkers()) > 1:
        return "double check: only the king may move"
    if leaves_pin:
        return "pin: a pinned piece may not leave the line to its king"
    return "check evasion: a move in check must end the check"


def _pawn_rule_forbidding(board: chess.Board, move: chess.Move) -> str:
    is_pawn = board.piece_type_at(move.from_square) == chess.PAWN
    if bool(move.promotion) != (is_pawn and chess.square_rank(move.to_square) in (0, 7)):
        return "promotion: a pawn promotes on the last rank and nowhere else, and names its piece"
    files = abs(chess.square_file(move.from_square) - chess.square_file(move.to_square))
    if files > 1:
        name = "en passant" if move.to_square == board.ep_square else "pawn captures"
        return f"{name}: a capture may not wrap round the board's edge"
    if files and chess.square_rank(move.to_square) == (5 if board.turn == chess.WHITE else 2):
        return "en passant: it is possible only on the move after the double push"
    if files:
        return "pawn captures: a pawn moves diagonally only forward, and only to capture"
    if _is_double_push(board, move):
        return "double pawn push: only from the starting rank, and across two empty squares"
    return "pawn pushes: a pawn advances one square, and never captures straight ahead"


def rule_of_making(board: chess.Board, move: chess.Move) -> str:
    """Return the rule that says how a legal move changes the position.

    This is for a generator that lists the move correctly, but has a wrong position after making it.
    """
    rights = board.clean_castling_rights()
    if board.is_castling(move):
        return f"making {_castling_name(board, move)}: the rook moves too, and both rights end"
    if board.is_en_passant(move):
        return "making en passant: the captured pawn is removed from beside the capturing one"
    if rights & chess.BB_SQUARES[move.to_square]:
        return "castling rights: capturing a rook at home ends the right to castle with it"
    if move.promotion:
        return "making a promotion: the pawn is replaced by the piece that the move names"
    if rights & chess.BB_SQUARES[move.from_square]:
        return "castling rights: moving a rook ends the right to castle with it, and no other"
    if move.from_square == board.king(board.turn) and board.has_castling_rights(board.turn):
        return "castling rights: moving the king ends both of its rights"
    if _is_double_push(board, move):
        return "en passant: a double push makes the square that it crosses the en passant square"
    if board.ep_square is not None:
        return "en passant: the en passant square is cleared by the next move"
    return f"making a {_piece_name(board, move)} move: only its two squares and the turn change"


def rules_in_play(board: chess.Board, too_many: bool) -> list[str]:
    """Return the rules that may be broken, when only the number of moves is known to be wrong."""
    legal = list(board.legal_moves)
    if not too_many:
        special = [rule for move in legal if (rule := _special_rule_allowing(board, move))]
        return sorted(set(special) or {_piece_rule_allowing(board, move) for move in legal})
    illegal_candidates = [move for move in board.pseudo_legal_moves if move not in legal]
    if (king := board.king(board.turn)) is not None:
        for rook in chess.SquareSet(board.clean_castling_rights() & board.occupied_co[board.turn]):
            target = rook if board.chess960 else chess.SQUARES[king + (2 if rook > king else -2)]
            illegal_candidates.append(chess.Move(king, target))
    return sorted(
        {_rule_forbidding(board, move.uci()) for move in illegal_candidates if move not in legal}
    )


def _castling_name(board: chess.Board, move: chess.Move) -> str:
    side = "kingside" if board.is_kingside_castling(move) else "queenside"
    return f"{side} castling" + " in Chess960" * board.chess960


def _piece_name(board: chess.Board, move: chess.Move) -> str:
    return chess.piece_name(board.piece_type_at(move.from_square) or chess.PAWN)


def _is_double_push(board: chess.Board, move: chess.Move) -> bool:
    return _piece_name(board, move) == "pawn" and abs(move.to_square - move.from_square) == 16

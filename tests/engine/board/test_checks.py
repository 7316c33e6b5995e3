from engine.board.pieces import BLACK, WHITE
from engine.conversion import encode, position_of
from tests.positions import game_positions


def direct_checks(board):
    """Each ordinary move whose own piece gives check, with the position after it."""
    for move in board.legal_moves:
        if not (move.promotion or board.is_castling(move) or board.is_en_passant(move)):
            after = board.copy(stack=False)
            after.push(move)
            if move.to_square in after.checkers():
                yield move, after


def has_pin(board):
    return any(board.is_pinned(piece.color, square) for square, piece in board.piece_map().items())


def test_a_forcing_check_leaves_the_king_one_move_at_most(probes):
    found = 0
    for board in game_positions(20, every=3):
        pos = position_of(board)
        wanted = {
            move
            for move, after in direct_checks(board)
            if len(list(after.generate_legal_moves(after.kings))) <= 1
        }
        found += len(wanted)
        for move in board.legal_moves:
            if not (move.promotion or board.is_castling(move) or board.is_en_passant(move)):
                assert probes.forces(pos, encode(board, move)) == (move in wanted), board.fen()
    assert found > 50


def test_a_mate_in_one_is_seen_where_no_pin_or_pawn_has_a_part(probes):
    found = 0
    for board in game_positions(40, every=2):
        checks = [x for move, x in direct_checks(board) if not x.pawns & 1 << move.to_square]
        if board.is_check() or any(map(has_pin, [board, *checks])):
            continue
        mates = any(after.is_checkmate() for after in checks)
        unclear = any(
            len(x.checkers()) > 1
            or (any(x.legal_moves) and not any(x.generate_legal_moves(~x.pawns)))
            for x in checks
        )
        if not unclear:
            found += mates
            victim = BLACK if board.turn else WHITE
            assert probes.is_mated_next(position_of(board), victim) == mates, board.fen()
    assert found > 20

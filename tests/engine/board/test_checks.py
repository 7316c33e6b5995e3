from engine.driver.conversion import encode, position_of
from tests.positions import game_positions


def test_a_direct_check_is_seen_as_python_chess_sees_it(probes):
    found = 0
    for board in game_positions(20, every=3):
        pos = position_of(board)
        for move in list(board.legal_moves):
            if not (move.promotion or board.is_castling(move) or board.is_en_passant(move)):
                seen = probes.gives_direct_check(pos, encode(board, move))
                board.push(move)
                assert seen == (move.to_square in board.checkers()), board.fen()
                board.pop()
                found += seen
    assert found > 200

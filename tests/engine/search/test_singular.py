import chess

from engine.core import EngineCore
from engine.driver.conversion import encode, position_of
from engine.search.game import begin_search, set_root


def test_the_singular_search_leaves_the_record_of_the_move_that_it_tests(probes):
    engine = EngineCore()
    board = chess.Board("r1bqkbnr/pppp1ppp/2n5/4p3/3PP3/5N2/PPP2PPP/RNBQKB1R w KQkq - 0 4")
    set_root(engine._leader, position_of(board))
    begin_search(engine._leader, 1)
    move = encode(board, board.parse_san("Bb5"))
    assert probes.history_after_singular_search(engine._leader, move, 12345) == 12345

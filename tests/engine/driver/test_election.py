from types import SimpleNamespace as Fields

from engine.driver.election import elect
from engine.search.scores import mate_in, mated_in


def thread(move, score, depth, last_window=None):
    progress = Fields(completed_depth=depth, score=score if last_window is None else last_window)
    return Fields(root_moves=[Fields(move=move, score=score)], progress=progress)


def winner(*threads):
    return elect(threads).root_moves[0].move


def test_threads_that_agree_outvote_one_that_is_a_little_deeper():
    assert winner(thread("a", 22, 15), thread("b", 20, 14), thread("b", 20, 14)) == "b"
    assert winner(thread("a", 20, 14), thread("b", 20, 15)) == "b"


def test_a_score_that_has_failed_low_counts_as_it_now_stands():
    assert winner(thread("a", 90, 15, last_window=-40), thread("b", 10, 14)) == "b"


def test_the_shortest_mate_wins_and_a_thread_with_no_depth_has_no_vote():
    assert (
        winner(thread("a", 900, 30), thread("b", mate_in(9), 9), thread("c", mate_in(5), 5)) == "c"
    )
    assert winner(thread("a", mated_in(4), 9), thread("b", mated_in(8), 9)) == "a"
    assert winner(thread("a", -50, 3), thread("b", 0, 0)) == "a"

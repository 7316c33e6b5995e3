"""Iterative deepening with aspiration windows.

The root is searched to depth 1, 2, 3 and so on, and the results of each iteration improve the
move ordering of the next.
`advance` returns after each window, so Python can report and check the clock between calls.

https://www.chessprogramming.org/Iterative_Deepening
"""

from engine.native import exported, inline
from engine.search.parameters import UNIT
from engine.search.root import promote, search_root
from engine.search.scores import EXACT, INFINITE, MAX_DEPTH, Score, is_decisive
from engine.search.state import Worker

FAILED_LOW, FAILED_HIGH, LINE_DONE, DEPTH_DONE, STOPPED = range(5)


@inline
def _open_window(worker: Worker) -> None:
    """Aspiration window: start with a narrow window around the recent average score.

    A narrow window causes more cutoffs. If the result falls outside it, the window is widened and
    the root is searched again.
    https://www.chessprogramming.org/Aspiration_Windows
    """
    progress, params = worker.progress, worker.params
    expected = worker.root_moves[progress.line].usual_score
    progress.window_is_open, progress.fail_highs, worker.seldepth = True, 0, 0
    # Large scores change more between iterations, so they get a wider window.
    progress.margin = (
        params.aspiration_window + expected * expected // params.aspiration_score_scale
    )
    if not params.aspiration or progress.depth < params.aspiration_depth or is_decisive(expected):
        progress.margin = 2 * INFINITE
    progress.alpha = max(expected - progress.margin, -INFINITE)
    progress.beta = min(expected + progress.margin, INFINITE)


@inline
def _widen_window(worker: Worker, score: Score) -> int:
    """Widen the window on the side where it failed, and return `FAILED_HIGH` or `FAILED_LOW`."""
    progress = worker.progress
    progress.margin += progress.margin * worker.params.aspiration_growth // UNIT + 1
    if score >= progress.beta:
        progress.beta = min(score + progress.margin, INFINITE)
        progress.fail_highs += 1
        return FAILED_HIGH
    progress.beta = (progress.alpha + progress.beta >> 1) + 1
    progress.alpha = max(score - progress.margin, -INFINITE)
    progress.fail_highs = 0
    return FAILED_LOW


@inline
def _finish_line(worker: Worker) -> int:
    """Sort the finished MultiPV line into place, and move on to the next line or depth."""
    progress, lines = worker.progress, worker.root_moves
    lines[progress.line].bound = EXACT
    place, new = progress.line, lines[progress.line]
    while place > 0 and lines[place - 1].score < new.score and lines[place - 1].rank == new.rank:
        place -= 1
    promote(worker, progress.line, place)
    progress.window_is_open = False
    progress.line += 1
    if progress.line < progress.line_count:
        return LINE_DONE
    progress.line, progress.completed_depth = 0, progress.depth
    progress.depth += 1
    return DEPTH_DONE


@exported
def advance(worker: Worker) -> int:
    """Search the root with one aspiration window, and return the outcome, such as `FAILED_LOW`."""
    progress = worker.progress
    if not progress.window_is_open:
        _open_window(worker)
    depth = progress.depth
    if worker.params.aspiration_reduction and not is_decisive(progress.score):
        # Search one ply less for each fail high. The move is already known to be good, so a cheaper
        # search is enough.
        depth = max(1, depth - min(progress.fail_highs, worker.params.aspiration_reduction_limit))
    score = search_root(worker, depth, progress.alpha, progress.beta)
    if worker.stopped:
        return STOPPED
    progress.score = score
    if progress.alpha < score < progress.beta:
        return _finish_line(worker)
    return _widen_window(worker, score)


@exported
def deepen(worker: Worker, last_depth: int, soft_node_limit: int) -> None:
    """Run iterative deepening without reporting, until the search is stopped or reaches a limit.

    `last_depth` and `soft_node_limit` are checked only at the end of an iteration.
    """
    while (outcome := advance(worker)) != STOPPED:
        deep_enough = worker.progress.depth > min(last_depth, MAX_DEPTH)
        if outcome == DEPTH_DONE and (deep_enough or worker.nodes >= soft_node_limit):
            return

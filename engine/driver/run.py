"""Runs one search from start to finish: its threads, its limits and its reports.

The first worker, the leader, returns to Python after each aspiration window, so that lines can be
reported and the soft time limit checked. The helpers stay in compiled code. They search the same
position and share the hash table and the correction history (Lazy SMP,
https://www.chessprogramming.org/Lazy_SMP). The calling thread enforces the hard time limit.
"""

from collections.abc import Callable, Sequence
from functools import partial

from engine.driver.clock import Budget
from engine.driver.conversion import decode
from engine.driver.election import elect
from engine.driver.limits import Control, Limits
from engine.driver.proof import MateProof
from engine.driver.report import Listener, Report, Variation, shown_score
from engine.driver.root_ranking import RootRanking
from engine.native.pool import Pool
from engine.search.deepening import DEPTH_DONE, FAILED_LOW, LINE_DONE, STOPPED, advance, deepen
from engine.search.game import NO_NODE_LIMIT, evaluate_root, join_search, plies_until_draw
from engine.search.scores import EXACT, LOWER, MATE, MAX_DEPTH, UPPER, is_mate
from engine.search.state import RootMove, Shared, Worker
from engine.search.tt import hashfull

# Fail-high and fail-low scores and the current move are reported only after this many seconds.
# Earlier, they would change too fast to be useful in a GUI.
_VERBOSE_AFTER = 2.5
# In a game on a clock, depths that end within this many seconds are not reported.
_SILENT_SECONDS = 0.02
_TICK_SECONDS = 0.5
# A timed search ends early if it has found a mate, and its depth exceeds the length of that mate by
# this many plies.
_MATE_CONFIRMATION_PLIES = 6


class SearchRun:
    """One running search. `workers[0]` must be set up with a position that has a legal move."""

    def __init__(
        self,
        workers: Sequence[Worker],
        shared: Shared,
        limits: Limits,
        control: Control,
        listener: Listener,
        chess960: bool,
        budget: Budget,
        ranking: RootRanking | None = None,
        proof: MateProof | None = None,
    ) -> None:
        self._workers, self._leader, self._shared = workers, workers[0], shared
        self._limits, self._control, self._listener = limits, control, listener
        self._chess960, self._ranking, self._proof = chess960, ranking, proof
        self._budget = budget
        self._lines: list[Variation] = []
        self._finished = False  # The main search thread has stopped.
        self._helpers_finished = len(workers) == 1
        self._satisfied = False  # The search has used its soft time limit, or needs no more time.
        self._interrupted = False  # The last report is out of date, so another must be sent.
        self._failure: BaseException | None = None

    def run(self, pool: Pool) -> Report:
        self._shared.stop = False
        for helper in self._workers[1:]:
            join_search(helper, self._leader)
        if self._limits.nodes is not None:
            self._divide_nodes(min(self._limits.nodes, NO_NODE_LIMIT))
        jobs = [pool.threads[0].start(partial(self._guard, self._lead))]
        try:
            if len(self._workers) > 1:
                jobs.append(pool.starter.start(partial(self._run_helpers, pool)))
            self._keep_time()
        finally:
            self._shared.stop = True
            for job in jobs:
                job.result()
        if self._failure:
            raise self._failure
        return self._conclude()

    def _divide_nodes(self, nodes: int) -> None:
        """Give each worker a share of the node limit, so that threads need no common counter."""
        share, remainder = divmod(nodes, len(self._workers))
        for worker in self._workers:
            worker.node_limit = share
        self._leader.node_limit += remainder

    def _guard(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._failure, self._finished = error, True
        self._control.wake()

    def _run_helpers(self, pool: Pool) -> None:
        """Start the helper threads and wait for them.

        This runs on a thread of its own. Starting hundreds of helpers takes so long that it would
        delay the thread that enforces the time limit.
        """
        jobs = []
        try:
            for helper, thread in zip(self._workers[1:], pool.threads[1:], strict=True):
                if not self._shared.stop:
                    jobs.append(thread.start(partial(deepen, helper, MAX_DEPTH, NO_NODE_LIMIT)))
        except RuntimeError:
            self._listener.remark(f"the system allowed only {len(jobs) + 1} threads")
        try:
            for job in jobs:
                job.result()
        finally:
            self._helpers_finished = True
            self._control.wake()

    def _keep_time(self) -> None:
        """Wait until the search should end. During a long search, report the current move."""
        control = self._control
        while not self._should_end():
            was_pondering = control.pondering
            left = _TICK_SECONDS if was_pondering else self._budget.hard - control.on_the_clock()
            woken = control.wait_for(
                lambda: self._should_end() or control.pondering != was_pondering,  # noqa: B023
                min(left, _TICK_SECONDS),
            )
            if not woken and control.elapsed() > _VERBOSE_AFTER:
                progress = self._leader.progress
                move = decode(progress.current_move, self._chess960)
                self._listener.current_move(progress.depth, move, progress.current_move_number)

    def _should_end(self) -> bool:
        control, leader = self._control, self._leader
        # If the leader (the main search thread) has used its share of a node limit, wait until the
        # helpers have used their shares too.
        awaits_helpers = leader.nodes >= leader.node_limit and not self._helpers_finished
        if self._finished and not awaits_helpers or control.stopped:
            return True
        return not control.pondering and (
            self._satisfied or control.on_the_clock() >= self._budget.hard
        )

    def _lead(self) -> None:
        """Run the main thread's iterative deepening, and report each depth."""
        while (outcome := advance(self._leader)) != STOPPED:
            if outcome == DEPTH_DONE:
                if not self._is_too_soon_to_report():
                    self._lines, self._interrupted = self._current_lines(self._leader), False
                    self._listener.report(self._report(self._lines))
                if self._settles_mate() or self._should_end_at_this_depth():
                    break
            elif outcome != LINE_DONE and self._control.elapsed() > _VERBOSE_AFTER:
                self._report_bound(UPPER if outcome == FAILED_LOW else LOWER)
        self._interrupted |= outcome == STOPPED
        self._finished = True

    def _is_too_soon_to_report(self) -> bool:
        """Return whether to skip the report of this depth, because the search has only just begun.

        In a fast game, reporting the first depths would take longer than searching them.
        """
        limits = self._limits
        is_playing = limits.clock is not None and limits.lines == 1 and not self._proof
        return is_playing and self._control.elapsed() < _SILENT_SECONDS

    def _settles_mate(self) -> bool:
        """For `go mate`, run the exhaustive mate search for a while.

        Return whether the whole search should now end.
        """
        if (proof := self._proof) is None:
            return False
        best = self._lines[0]
        shown = self._ranking.correct_score(best) if self._ranking else best
        if 0 < abs(shown.mate or 0) <= proof.moves:
            return True
        proof.take_turn(best.score, is_last=best.depth >= MAX_DEPTH)
        self._interrupted = True  # The last report does not include the mate search's nodes.
        return proof.is_over or self._leader.nodes >= self._leader.node_limit

    def _should_end_at_this_depth(self) -> bool:
        """Adjust the soft time limit after a depth, and return whether to end the search."""
        leader, limits, best = self._leader, self._limits, self._leader.root_moves[0]
        node_share, changes = best.nodes / max(leader.nodes, 1), leader.progress.leader_changes
        self._budget.adjust(best.depth, best.move, best.score, node_share, leader.nodes, changes)
        self._satisfied = limits.is_timed and (
            self._control.elapsed() >= self._budget.soft or self._needs_no_more_time(best)
        )
        return (
            (self._satisfied and not self._control.pondering)
            or best.depth >= min(limits.depth or MAX_DEPTH, MAX_DEPTH)
            or (limits.soft_nodes is not None and leader.nodes >= limits.soft_nodes)
        )

    def _needs_no_more_time(self, best: RootMove) -> bool:
        """Return whether more time is useless: the move is forced, or a mate is confirmed."""
        if self._proof:
            return False
        if self._leader.root_move_count == 1 and not self._leader.root_is_restricted:
            return best.depth >= _MATE_CONFIRMATION_PLIES  # Go this deep only to get a score.
        settled = best.depth >= MATE - abs(best.score) + _MATE_CONFIRMATION_PLIES
        return settled and self._limits.lines == 1

    def _report_bound(self, bound: int) -> None:
        progress = self._leader.progress
        if progress.line_count == 1:
            line = self._current_lines(self._leader)[0]
            line = line._replace(score=progress.score, bound=bound, depth=progress.depth)
            self._listener.report(self._report([line]))
            self._interrupted = True

    def _current_lines(self, worker: Worker) -> list[Variation]:
        lines = []
        for index in range(worker.progress.line_count):
            entry = worker.root_moves[index]
            length = plies_until_draw(worker, entry.pv)
            moves = [decode(entry.pv.moves[ply], self._chess960) for ply in range(length)]
            score = entry.score if entry.depth else evaluate_root(worker)
            # A move that became best during an unfinished depth has only a lower bound. That score
            # is good enough to report as exact, unless it is a mate, because a shorter mate may
            # still exist.
            bound = entry.bound if is_mate(score) else EXACT
            lines.append(Variation(moves, score, entry.depth, entry.seldepth, bound))
        return lines

    def _conclude(self) -> Report:
        """Return the final report.

        It normally repeats the lines that were reported last. They are replaced if another move
        became best during an unfinished depth, or won the vote among the threads.
        """
        elected = self._leader
        if self._limits.lines == 1 and self._limits.depth is None:
            elected = elect(self._workers)
        lines = self._current_lines(elected)
        if self._lines and lines[0].moves[0] == self._lines[0].moves[0]:
            lines = self._lines
        if self._proof:
            lines = self._with_proof(self._proof, lines)
        report = self._report(lines)
        if self._interrupted or lines is not self._lines:
            self._listener.report(report)
        return report

    def _with_proof(self, proof: MateProof, lines: list[Variation]) -> list[Variation]:
        if proof.shows_no_mate:
            self._listener.remark(f"there is no mate in {proof.moves} for the side to move")
        if proof.line is None:
            return lines
        # If the side to move is proven to be mated, then all its moves lose. The other lines are
        # dropped, because their scores from the ordinary search are wrong.
        others = [x for x in lines if x.moves[0] != proof.line.moves[0] and proof.line.score > 0]
        return [proof.line, *others][: len(lines)]

    def _report(self, lines: list[Variation]) -> Report:
        nodes = sum(worker.nodes for worker in self._workers)
        hits = sum(worker.tablebase_hits for worker in self._workers)
        lines = [line._replace(score=shown_score(line.score)) for line in lines]
        if ranking := self._ranking:
            lines, hits = list(map(ranking.correct_score, lines)), hits + len(ranking.ranks)
        return Report(lines, nodes, self._control.elapsed(), hashfull(self._shared.tt), hits)

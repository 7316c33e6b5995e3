"""Running an engine on each problem of a test suite."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from chess.engine import Limit

from engine.driver.report import Variation
from engine.measuring.suite import Problem
from plumbline.batch.plan import SearchPlan, results_of
from tuning.runs.display import Display
from uci.client.engine import Reply
from uci.client.process import Fault


class _Task(NamedTuple):
    plan: SearchPlan
    problem: Problem


def solve(
    problems: Sequence[tuple[int, Problem]], plan: SearchPlan, display: Display
) -> Iterator[dict[str, Any]]:
    """Yield each problem's result in the format of `suite --json`.

    `problems` holds pairs of a line number and a problem.
    """
    tasks, solved = (_Task(plan, problem) for _, problem in problems), 0
    with (
        display.progress("Solving", len(problems)) as advance,
        results_of(_attempt, tasks, plan.process_count(len(problems), len(problems))) as replies,
    ):
        for done, ((line, problem), reply) in enumerate(zip(problems, replies, strict=True), 1):
            if isinstance(reply, str):
                display.note(reply)
            result = _result(line, problem, None if isinstance(reply, str) else reply)
            solved += result["solved"]
            advance(done, f"{solved} solved")
            yield result


def _attempt(task: _Task) -> Reply | str:
    """Return the engine's reply, or an error message if the engine fails.

    An engine that fails is restarted for the next problem.
    """
    plan, problem = task
    player, limits = plan.engine.player(), plan.limits
    # Some engines ignore the time limit during `go mate`, so only Plumbline gets a mate limit.
    mate = None if plan.engine.spec.command else problem.mate and abs(problem.mate)
    try:
        player.new_game()
        limit = Limit(limits.move_time, depth=limits.depth, nodes=limits.nodes, mate=mate)
        return player.play(problem.board, limit)._replace(lines=())
    except Fault as fault:
        return str(fault)


def _result(line: int, problem: Problem, reply: Reply | None) -> dict[str, Any]:
    found = reply and Variation([reply.move], reply.score or 0)
    return {
        "line": line,
        "id": problem.name,
        "wanted": problem.wanted(),
        "move": reply and problem.board.san(reply.move),
        "score": reply.score if reply and found and found.mate is None else None,
        "mate": found and found.mate,
        "depth": reply.depth if reply else 0,
        "solved": found is not None and problem.is_solved_by(found),
        "points": problem.points.get(reply.move, 0) if reply else 0,
        "max_points": max(problem.points.values(), default=0),
    }

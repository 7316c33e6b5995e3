"""Which thread's move to play."""

from collections import Counter
from collections.abc import Sequence

from engine.search.scores import is_decisive
from engine.search.state import Worker

# Added to each score's lead over the lowest, so that the gloomiest thread has a vote too.
_LEAST_VOTE = 12


def _standing_score(worker: Worker) -> int:
    """After a fail low the best move keeps its old score, which the thread no longer believes."""
    return min(worker.root_moves[0].score, worker.progress.score)


def elect(workers: Sequence[Worker]) -> Worker:
    """Threads vote for their moves by depth and score. A proven result needs no vote."""
    voters = [x for x in workers if x.progress.completed_depth] or workers[:1]
    if proven := [x for x in voters if is_decisive(_standing_score(x))]:
        # The shortest mate, also when mated: a longer one may only mean that its thread saw less.
        return max(proven, key=lambda x: (_standing_score(x) > 0, abs(_standing_score(x))))
    lowest = min(map(_standing_score, voters))

    def weight(worker: Worker) -> int:
        return (_standing_score(worker) - lowest + _LEAST_VOTE) * worker.progress.completed_depth

    votes: Counter[int] = Counter()
    for worker in voters:
        votes[worker.root_moves[0].move] += weight(worker)
    return max(voters, key=lambda x: (votes[x.root_moves[0].move], weight(x)))

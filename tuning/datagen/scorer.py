"""Adapting the settings to the engine that labels positions, which may know only part of UCI."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import chess
from chess.engine import Limit

from engine.errors import PlumblineError, quoted
from tuning.datagen.games import Recipe, Sampling
from tuning.datagen.starts import StartShares
from tuning.games.players import PlayerSpec, parse_player
from tuning.games.slots import start_engine
from tuning.runs.jobs import Workers
from uci.client.engine import Client, go_command
from uci.client.process import HANG, Fault

DEFAULT_NODES, FALLBACK_DEPTH, DEFAULT_CHESS960_SHARE = 5000, 4, 0.1
# Even an engine in plain Python finishes these trial searches well within `_TRIAL_SECONDS`.
_TRIAL_NODES, _TRIAL_DEPTH, _TRIAL_SECONDS = 100, 1, 5.0


class RecipeRequest(NamedTuple):
    """The user's settings for training games. `scorer` is the engine that labels the positions.

    If a search limit or `chess960_share` is `None`, a value that suits that engine is chosen.
    """

    scorer: PlayerSpec
    is_static: bool  # If this is true, labels come from the scorer's `eval`, not from a search.
    nodes: int | None
    depth: int | None
    chess960_share: float | None
    ending_share: float
    random_share: float
    seed: int
    sampling: Sampling | None

    def recipe(self, workers: Workers, remark: Callable[[str], None]) -> Recipe:
        """Return the final settings for the games, adapted to the engine that labels positions.

        That engine is tested on each worker's machine, to find which search limits it obeys and
        whether it plays Chess960.
        """
        scorer, limit = self.scorer, None
        if not self.is_static:
            limit = choose_limit(scorer, self.nodes, self.depth, workers, remark)
        chess960 = choose_chess960_share(scorer, self.chess960_share, workers)
        if self.chess960_share is None:  # The default gives way to the shares that the user chose.
            chess960 = min(chess960, round(max(1 - self.ending_share - self.random_share, 0), 9))
        (shares := StartShares(chess960, self.ending_share, self.random_share)).check()
        return Recipe(scorer.with_files(workers), limit, self.seed, shares, self.sampling)


def parse_own_player(weights: str, settings: list[str]) -> PlayerSpec:
    if (player := parse_player(weights, settings)).command:
        raise PlumblineError(f"{quoted(weights)} is not 'self', 'material' or a weights file")
    return player


def sampled_player(weights: str) -> PlayerSpec:
    """Return the player whose searches are sampled for training positions.

    Its hash table is small, because the table is cleared for each game and the searches are short.
    """
    return parse_own_player(weights, ["Hash=1"])


def choose_chess960_share(scorer: PlayerSpec, asked: float | None, workers: Workers) -> float:
    """Return the share of the games that are Chess960.

    The default is a tenth, or 0 if the labelling engine does not play Chess960.
    """
    if asked == 0:
        return 0.0
    if plays_chess960(scorer, workers):
        return asked or DEFAULT_CHESS960_SHARE
    if asked:
        raise PlumblineError(f"{scorer.name} does not play Chess960; leave out --chess960-share")
    return 0.0


def choose_limit(
    scorer: PlayerSpec,
    nodes: int | None,
    depth: int | None,
    workers: Workers,
    remark: Callable[[str], None],
) -> Limit:
    """Choose a search limit that the engine `scorer` obeys. Many engines ignore `go nodes`."""

    def obeys(trial: Limit) -> bool:
        job = functools.partial(_stops_at, scorer, trial)
        return not scorer.command or all(workers.on_each_machine(job))

    if not depth and obeys(Limit(nodes=_TRIAL_NODES)):
        return Limit(nodes=nodes or DEFAULT_NODES)
    if not obeys(Limit(depth=_TRIAL_DEPTH)):
        ignored = "`go depth`" if depth else "`go nodes` and `go depth`"
        raise PlumblineError(f"{scorer.name} ignores {ignored}, so its searches would never end")
    if depth:
        return Limit(nodes=nodes, depth=depth)
    if nodes:
        raise PlumblineError(f"{scorer.name} ignores `go nodes`; use --depth instead of --nodes")
    remark(f"{scorer.name} ignores `go nodes`, so it will search to --depth {FALLBACK_DEPTH}.")
    return Limit(depth=FALLBACK_DEPTH)


def plays_chess960(scorer: PlayerSpec, workers: Workers) -> bool:
    job = functools.partial(_declares_chess960, scorer)
    return not scorer.command or all(workers.on_each_machine(job))


def _declares_chess960(scorer: PlayerSpec) -> bool:
    with start_engine(scorer, Client) as engine:
        return "uci_chess960" in engine.options


def _stops_at(scorer: PlayerSpec, limit: Limit) -> bool:
    with start_engine(scorer, Client) as engine:
        engine.new_game()
        try:
            engine.think([*engine.set_up(chess.Board()), go_command(limit)], _TRIAL_SECONDS)
        except Fault as fault:
            if fault.kind != HANG:
                raise
            return False
    return True

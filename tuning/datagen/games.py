"""The job that a worker runs: play a batch of training games, or rescore stored games."""

from typing import NamedTuple

import chess
import chess.engine

from engine.errors import PlumblineError
from tuning.data import bulk
from tuning.data.samples import MAX_PIECES, UNSCORED
from tuning.datagen import labels, rules
from tuning.datagen.starts import StartShares, start_of
from tuning.datagen.teacher import Teacher
from tuning.games.loop import play_out
from tuning.games.players import PlayerSpec
from tuning.games.slots import Player, external_player, own_player
from uci.client.engine import Reply


class Sampling(NamedTuple):
    """Settings for games that Plumbline plays, with positions sampled from its search trees."""

    player: PlayerSpec
    nodes: int  # This is the node limit for each move.
    spacing: int  # This is the average number of nodes between two samples.
    max_plies: int


class Recipe(NamedTuple):
    """Everything that decides what a training game contains, except its number and its opening."""

    scorer: PlayerSpec  # This engine labels the positions. Without `sampling`, it also plays.
    # This limits the search of `scorer`. If it is `None`, that engine's static evaluation is used.
    limit: chess.engine.Limit | None
    seed: int
    shares: StartShares
    sampling: Sampling | None = None


class Batch(NamedTuple):
    recipe: Recipe
    # This maps each game number to the records to rescore, or to b"" if the game is to be played.
    games: dict[int, bytes]
    book_fens: dict[int, str]


class BatchResult(NamedTuple):
    games: dict[int, bytes]
    nodes: int  # Nodes are counted only when Plumbline plays in compiled code.


def run_batch(batch: Batch) -> BatchResult:
    games = {
        number: (_label(batch.recipe, records), 0) if records else _new_game(batch, number)
        for number, records in batch.games.items()
    }
    return BatchResult({n: game[0] for n, game in games.items()}, sum(x[1] for x in games.values()))


def _new_game(batch: Batch, number: int) -> tuple[bytes, int]:
    """Play one game, and return its labelled positions and the number of nodes searched."""
    recipe, scorer, limit = batch.recipe, batch.recipe.scorer, batch.recipe.limit
    start = start_of(recipe.seed, number, recipe.shares, batch.book_fens.get(number, ""))
    if start.occupied.bit_count() > MAX_PIECES:
        raise PlumblineError(f"the opening {start.fen()} has over {MAX_PIECES} pieces")
    if sampling := recipe.sampling:
        engine = own_player(1, sampling.player).engine
        judge = rules.adjudicator(rules.SAMPLED_WIN_SCORE, sampling.max_plies)
        game = engine.play_itself(start, sampling.nodes, rules.FAIR_START, judge, sampling.spacing)
        return _label(recipe, bulk.sampled_records(game.sampler)), game.nodes
    assert limit
    if scorer.command or limit.depth or not limit.nodes:
        player = external_player(0, scorer, Teacher) if scorer.command else own_player(0, scorer)
        return _play(player, start, limit), 0
    engine = own_player(0, scorer).engine
    game = engine.play_itself(start, limit.nodes, rules.FAIR_START, rules.adjudicator())
    played = zip(game.moves, game.white_scores, strict=True)
    return rules.records_of(start, played, game.result), game.nodes


def _label(recipe: Recipe, records: bytes) -> bytes:
    if not records:
        return b""
    if recipe.scorer.command:
        teacher = external_player(0, recipe.scorer, Teacher)
        return labels.label_in_bulk(teacher, records, recipe.limit)
    assert recipe.limit
    return labels.label_by_search(own_player(0, recipe.scorer), records, recipe.limit)


class _LopsidedStart(Exception):
    """The first search found the start position too unbalanced, so the game is dropped."""


def _play(player: Player, start: chess.Board, limit: chess.engine.Limit) -> bytes:
    played: list[tuple[chess.Move, int]] = []
    latest = 0

    def choose(board: chess.Board) -> Reply:
        """Search for a move and record its score.

        If the score is only a bound, the position gets no label, and adjudication uses the previous
        score.
        """
        nonlocal latest
        reply, sign = player.play(board, limit), 1 if board.turn == chess.WHITE else -1
        latest = latest if reply.score is None else sign * reply.score
        if not played and abs(latest) > rules.FAIR_START:
            raise _LopsidedStart
        played.append((reply.move, UNSCORED if reply.score is None else latest))
        return reply._replace(score=sign * latest)

    player.new_game()
    try:
        result, _ = play_out(start.copy(stack=False), choose, rules.adjudicator())
    except _LopsidedStart:
        return b""
    return rules.records_of(start, played, result)

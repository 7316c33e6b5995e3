"""The job that a worker does: a few training games, played or scored anew."""

from typing import NamedTuple

import chess
import chess.engine

from engine.errors import PlumblineError
from engine.search.adjudication import UNDECIDED, adjudicate
from tuning.data import samples
from tuning.datagen import rules
from tuning.datagen.teacher import seat_teacher
from tuning.outcome import ending_of
from tuning.players import Player, PlayerSpec, seat_own


class Recipe(NamedTuple):
    """All that decides what is in game number n."""

    player: PlayerSpec
    seed: int
    chess960_share: float
    nodes: int | None
    depth: int | None


class Batch(NamedTuple):
    recipe: Recipe
    games: dict[int, bytes]  # by number: the records to score anew, or none to play the game


class Harvest(NamedTuple):
    games: dict[int, bytes]
    nodes: int  # known only for self-play


def run_batch(batch: Batch) -> Harvest:
    recipe, spec, games, nodes = batch.recipe, batch.recipe.player, {}, 0
    limit = chess.engine.Limit(nodes=recipe.nodes, depth=recipe.depth)
    for number, records in batch.games.items():
        start = rules.opening(recipe.seed, number, recipe.chess960_share)
        if records or spec.command or recipe.depth or not recipe.nodes:
            player = seat_teacher(spec) if spec.command else seat_own(0, spec)
            player.new_game()
            games[number] = (
                _rescore(player, records, limit) if records else _play(player, start, limit)
            )
        else:
            engine = seat_own(0, spec).engine
            game = engine.play_itself(start, recipe.nodes, rules.FAIR_START, rules.adjudicator())
            played = zip(game.moves, game.white_scores, strict=True)
            games[number], nodes = rules.records_of(start, played, game.result), nodes + game.nodes
    return Harvest(games, nodes)


def _play(player: Player, start: chess.Board, limit: chess.engine.Limit) -> bytes:
    board, judge, result = start.copy(stack=False), rules.adjudicator(), UNDECIDED
    played: list[tuple[chess.Move, int]] = []
    while result == UNDECIDED:
        move, score = _search(player, board, limit)
        if not played and abs(score) > rules.FAIR_START:
            return b""
        played.append((move, score))
        board.push(move)
        ending = ending_of(board)
        result = ending[0] if ending else adjudicate(judge, score)
    return rules.records_of(start, played, result)


def _rescore(player: Player, records: bytes, limit: chess.engine.Limit) -> bytes:
    scored = bytearray()
    for board, _, result in samples.split(records):
        if any(board.generate_legal_moves()):
            move, score = _search(player, board, limit)
            if rules.is_worth_keeping(board, move, score):
                scored += samples.pack(board, score, result)
    return bytes(scored)


def _search(
    player: Player, board: chess.Board, limit: chess.engine.Limit
) -> tuple[chess.Move, int]:
    """The best move, and the score for White."""
    move, score, _ = player.play(board, limit)
    if score is None:
        raise PlumblineError(f"the engine gave no score for {board.fen()}")
    return move, score if board.turn == chess.WHITE else -score

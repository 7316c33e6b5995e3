"""Measure how much of a score the explanations account for, and which themes they name.

python -m benchmarks.explanations numbers GAMES.pgn     the explained share of scores, and speed
python -m benchmarks.explanations themes sts.epd        the themes of the Strategic Test Suite
"""

import itertools
import random
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.files.skipped import Skipped
from engine.notation.epd import read_records
from engine.notation.pgn import read_games
from engine.weights import load_weights
from plumbline.explain import REST
from plumbline.explain.explainer import Explainer
from plumbline.explain.material import move_gain
from plumbline.explain.prices import material_terms, weighed

_MEASURED, _ONE_IN = 3000, 8
# Each theme maps to two strings. The first occurs in the EPD `id` of the theme's positions in the
# Strategic Test Suite. The second is a regular expression: an explanation that matches it counts as
# naming the theme.
_THEMES = {
    "open files and diagonals": ("open files", r"-file|long diagonal|opens a line"),
    "outposts": ("outpost", r"outpost"),
    "king activity": ("king activity", r"activates the king|brings the king|opposition|key square"),
    "the seventh rank": ("7th rank", r"seventh rank"),
    "the centre": ("center control", r"(?<!out of the )centre|centralises"),
}


def positions(paths: list[str], one_in: int) -> Iterator[chess.Board]:
    rng = random.Random(1)
    for game in itertools.chain.from_iterable(read_games(Path(x), Skipped()) for x in paths):
        board = game.board()
        for move in game.mainline_moves():
            board.push(move)
            if rng.randrange(one_in) == 0:
                yield board.copy(stack=False)


def _is_quiet(board: chess.Board) -> bool:
    captures = board.generate_legal_captures()
    return not board.is_check() and all(move_gain(board, x) < 1 for x in captures)


def numbers(explainer: Explainer, paths: list[str]) -> None:
    boards = list(itertools.islice(filter(_is_quiet, positions(paths, _ONE_IN)), _MEASURED))
    start = time.process_time()
    explained = list(map(explainer.static, boards))
    print(
        f"{len(boards)} quiet positions, {len(boards) / (time.process_time() - start):.0f} a second"
    )
    by_size = [sorted(x.reasons, key=lambda reason: -abs(reason.cp)) for x in explained]
    for order, lists in (("as listed", [x.reasons for x in explained]), ("by size", by_size)):
        share = statistics.mean(x.kind == REST for reasons in lists for x in reasons[:3])
        print(f"the rest is {share:.1%} of the top three reasons {order}")
    alike = [x for x in explained if not any(material_terms(x.board))]
    for name, group in (
        ("all positions", explained),
        (f"the {len(alike)} with like material", alike),
    ):
        beyond = [
            x.score - weighed(explainer.prices.material, material_terms(x.board)) for x in group
        ]
        rests = [sum(y.cp for y in x.reasons if y.kind == REST) for x in group]
        share = 1 - statistics.pvariance(rests) / statistics.pvariance(beyond)
        typical = statistics.median(map(abs, rests))
        print(f"{name}: facts account for {share:.0%} of the variance; median rest {typical:.0f}")
    worths = defaultdict(list)
    for found in explained:
        for square, worth in found.pieces.items():
            worths[found.board.piece_type_at(square)].append(worth)
    medians = (f"{chess.piece_name(x)} {statistics.median(worths[x]):.0f}" for x in range(1, 6))
    print("median worths:", ", ".join(medians))


def themes(explainer: Explainer, paths: list[str]) -> None:
    """Print how often the explanation of a best move names the theme of its test position.

    The move is the suite's `bm` move. Its explanation comes from a search of that move alone.
    """
    engine, sentences = EngineCore(), []
    for _, record in read_records(Path(paths[0]), lambda line: line, Skipped()):
        operations, board = record.operations(), record.board
        engine.new_game()
        limits = Limits(depth=8, root_moves=(board.parse_san(operations["bm"].split()[0]),))
        words = explainer.purpose(board, engine.search(board, limits).best)
        sentences.append((operations["id"].lower(), words))
    for theme, (name, pattern) in _THEMES.items():
        own, others = (
            statistics.mean(
                bool(re.search(pattern, words))
                for title, words in sentences
                if (name in title) == x
            )
            for x in (True, False)
        )
        print(f"{theme}: named in {own:.0%} of its own set, and {others:.0%} of the others")
    print(f"{statistics.mean(bool(words) for _, words in sentences):.0%} of moves get a sentence")


if __name__ == "__main__":
    measures = {"numbers": numbers, "themes": themes}
    if len(sys.argv) < 3 or sys.argv[1] not in measures:
        sys.exit(__doc__)
    measures[sys.argv[1]](Explainer(load_weights()), sys.argv[2:])

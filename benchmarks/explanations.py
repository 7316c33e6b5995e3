"""Whether explanations are believable: the pieces' worths, and the themes of textbook positions.

    python benchmarks/explanations.py          measure
    python benchmarks/explanations.py usual    print the positions of `usual.epd` anew

The textbook positions and their themes are model-labelled.
"""

import itertools
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator

import chess

from engine.core import Engine
from engine.player.openings import random_opening
from engine.weights.wdl import phase_of
from plumbline.explain import explain
from tuning.data.samples import is_quiet
from tuning.datagen.rules import adjudicator

_NODES, _LEVEL, _FIRST_PLY = 3000, 120, 8
# A theme is shown by a reason that names one of these squares, with these words, for this side.
TEXTBOOK = (
    ("outpost", "r2q1rk1/pp2bppp/3p4/3Np3/4P3/8/PPP2PPP/R2Q1RK1 w - -", "d5", "chased", 1),
    ("bad bishop", "6k1/3b1p2/p3p1p1/1p1pP2p/1P1N1P1P/P1P3P1/5K2/8 w - -", "d7", "hemmed", 1),
    ("open king", "r2q1rk1/ppp2p1p/2n2p2/3p4/3P4/2P2N2/PP1Q1PPP/R4RK1 w - -", "g8", "king", 1),
    ("passed pawn", "3r2k1/pp3ppp/3P4/8/8/8/PP3PP1/3R2K1 w - -", "d6", "passed", 1),
    ("isolated pawn", "3r2k1/pp2rppp/2n1p3/8/3P4/5N2/PP1R1PPP/3R2K1 w - -", "d4", "isolated", -1),
    ("doubled pawns", "r4rk1/p1p2ppp/2p2n2/8/8/5N2/PPP2PPP/R4RK1 w - -", "c6 c7", "doubled", 1),
    ("seventh rank", "r4k2/ppR2ppp/4p3/8/8/4P3/PP3PPP/6K1 w - -", "c7", "seventh", 1),
    ("open file", "rn3rk1/pp3ppp/4p3/3pP3/3P4/5N2/PP3PPP/2R2RK1 w - -", "c1", "open file", 1),
    ("two bishops", "r2r2k1/pp3ppp/2n2n2/8/8/4BB2/PP3PPP/R3R1K1 w - -", "", "two bishops", 1),
    (
        "knight on the rim",
        "r2q1rk1/ppp1bppp/3p4/n2Pp3/4P3/1P3N2/P1PB1PPP/R2Q1RK1 b - -",
        "a5",
        "rim",
        1,
    ),
    ("active king", "k7/pp3ppp/8/3K4/8/8/PP3PPP/8 w - -", "d5", "active", 1),
    ("trapped bishop", "3r2k1/1pp2ppp/p7/8/8/1P4P1/P1P2PKb/4RB2 w - -", "h2", "bishop", 1),
)


def level_positions(engine: Engine, seed: int, every: int) -> Iterator[chess.Board]:
    """Quiet ones from self-play, with the material about even."""
    rng = random.Random(seed)
    while True:
        board = random_opening(rng, 2, chess960=False)
        game = engine.play_itself(board, _NODES, _LEVEL, adjudicator())
        for ply, (move, score) in enumerate(zip(game.moves, game.white_scores, strict=True)):
            is_even = len({board.occupied_co[color].bit_count() for color in chess.COLORS}) == 1
            is_usual = is_even and abs(score) < _LEVEL and board.occupied.bit_count() > 5
            if (
                ply >= _FIRST_PLY
                and is_usual
                and is_quiet(board, move)
                and rng.randrange(every) == 0
            ):
                yield board.copy(stack=False)
            board.push(move)


def report_worths(engine: Engine) -> None:
    worths = defaultdict(list)
    middlegames = (x for x in level_positions(engine, 2, 6) if phase_of(x) >= 0.5)
    for board in itertools.islice(middlegames, 200):
        for square, worth in explain(engine, board).pieces.items():
            worths[board.piece_type_at(square)].append(worth)
    positive = statistics.mean(worth > 0 for worth in worths[chess.PAWN])
    print(f"{positive:.1%} of {len(worths[chess.PAWN])} pawns have a positive worth")
    for kind in chess.PIECE_TYPES[:-1]:
        print(f"median {chess.piece_name(kind)} {statistics.median(worths[kind]):.0f}")


def report_themes(engine: Engine) -> None:
    found = 0
    for theme, fen, squares, words, sign in TEXTBOOK:
        reasons = explain(engine, chess.Board(fen)).reasons[:3]
        is_named = any(
            words in x.text
            and x.cp * sign > 0
            and all(chess.square_name(at) in squares for at in x.squares)
            for x in reasons
        )
        found += is_named
        print(
            f"{'yes' if is_named else 'no ':4}{theme}:",
            "; ".join(f"{x.text} {x.cp:+}" for x in reasons),
        )
    print(f"{found} of {len(TEXTBOOK)} themes are among the top three reasons")


def main() -> None:
    engine = Engine(hash_megabytes=1)
    if sys.argv[1:] == ["usual"]:
        print(*(x.epd() for x in itertools.islice(level_positions(engine, 1, 8), 400)), sep="\n")
    else:
        report_worths(engine)
        report_themes(engine)


if __name__ == "__main__":
    main()

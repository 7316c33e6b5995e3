"""Every mate that an engine announces, against the known one: `mates.py ENGINE FILE.epd`.

A claim is wrong if it is for the other side or shorter than the known mate, or if its line is
given as exact and does not end in mate on the promised move.
"""

import argparse
import sys
from pathlib import Path

import chess
import chess.engine

from engine.advice.suite import read_problem
from engine.notation.epd import Skipped, read_records


def is_sound(board: chess.Board, info: chess.engine.InfoDict, claimed: int, known: int) -> bool:
    if claimed / known < 1:
        return False
    if info.get("lowerbound") or info.get("upperbound"):
        return True
    end = board.copy()
    for move in info["pv"]:
        end.push(move)
    return end.is_checkmate() and len(info["pv"]) == 2 * abs(claimed) - (claimed > 0)


def claims(
    engine: chess.engine.SimpleEngine, board: chess.Board, seconds: float
) -> list[tuple[chess.engine.InfoDict, int]]:
    with engine.analysis(board, chess.engine.Limit(time=seconds), game=object()) as infos:
        scored = [(info, info["score"].relative.mate()) for info in infos if "score" in info]
    return [(info, mate) for info, mate in scored if mate is not None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("suite", type=Path)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each position")
    options = parser.parse_args()
    problems = [x for _, x in read_records(options.suite, read_problem, Skipped()) if x.mate]
    found = shortest = made = wrong = 0
    with chess.engine.SimpleEngine.popen_uci(options.engine) as engine:
        for problem in problems:
            assert problem.mate
            said = claims(engine, problem.board, options.seconds)
            found, made = found + bool(said), made + len(said)
            shortest += bool(said) and said[-1][1] == problem.mate
            for info, mate in said:
                if not is_sound(problem.board, info, mate, problem.mate):
                    wrong += 1
                    print(f"mate {mate} claimed, {problem.mate} known: {problem.board.fen()}")
    print(f"{found} of {len(problems)} mates found, {shortest} at their shortest")
    print(f"{wrong} of {made} claims wrong")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()

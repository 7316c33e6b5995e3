"""Check an engine's mate scores against the known mates: `mates.py ENGINE FILE.epd`.

A mate score is wrong if it is for the wrong side, or is shorter than the known mate. An exact score
is also wrong if its PV does not end in mate after the announced number of moves. With `--go-mate
NODES`, the engine gets `go mate` with the known distance and that node limit, and is stopped when
it reports the mate.
"""

import argparse
import sys
from pathlib import Path

import chess
import chess.engine

from engine.files.skipped import Skipped
from engine.measuring.suite import read_problem
from engine.notation.epd import read_records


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
    engine: chess.engine.SimpleEngine, board: chess.Board, limit: chess.engine.Limit
) -> list[tuple[chess.engine.InfoDict, int]]:
    said = []
    with engine.analysis(board, limit, game=object()) as infos:
        for info in infos:
            if "score" in info and (mate := info["score"].relative.mate()) is not None:
                said.append((info, mate))
                if abs(mate) == limit.mate:
                    break
    infos.wait()  # Otherwise the engine may be closed while it is still stopping.
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("suite", type=Path)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each position")
    parser.add_argument("--go-mate", type=int, metavar="NODES", help="in place of the seconds")
    options = parser.parse_args()
    problems = [x for _, x in read_records(options.suite, read_problem, Skipped()) if x.mate]
    found = shortest = shortest_wins = made = wrong = 0
    with chess.engine.SimpleEngine.popen_uci(options.engine) as engine:
        for problem in problems:
            assert problem.mate
            limit = chess.engine.Limit(time=options.seconds)
            if options.go_mate:
                limit = chess.engine.Limit(mate=abs(problem.mate), nodes=options.go_mate)
            said = claims(engine, problem.board, limit)
            found, made = found + bool(said), made + len(said)
            is_shortest = bool(said) and said[-1][1] == problem.mate
            shortest += is_shortest
            shortest_wins += is_shortest and problem.mate > 0
            for info, mate in said:
                if not is_sound(problem.board, info, mate, problem.mate):
                    wrong += 1
                    print(f"mate {mate} claimed, {problem.mate} known: {problem.board.fen()}")
    print(f"{found} of {len(problems)} mates found, {shortest} at their shortest")
    wins = sum((problem.mate or 0) > 0 for problem in problems)
    print(f"{shortest_wins} of the {wins} for the side to move at their shortest")
    print(f"{wrong} of {made} claims wrong")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()

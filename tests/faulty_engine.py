"""A small UCI engine on python-chess that plays at random, with the fault named on its command line.

Each command that it hears is added to the file named after that, if there is one.
"""

import itertools
import random
import sys
import time

import chess

FAULT = sys.argv[1]
OPTIONS = """option name Use NNUE type check default true
option name Blunder Rate type spin default 90 min 0 max 100
option name Style type combo default Solid var Solid var All Out
option name EvalFile type string default faulty.net
option name UCI_AnalyseMode type check default false
option name Clear Hash type button"""
values = {"Blunder Rate": "90"}
searches = itertools.count(1)
pondering = [False]


def choose(board):
    rng = random.Random(board.fen())
    blunders = FAULT == "options" and rng.randrange(200) < int(values["Blunder Rate"])
    return "a1a1q" if blunders or FAULT == "illegal" else rng.choice(list(board.legal_moves))


def go(board, words):
    if FAULT == "crash":
        sys.exit(3)
    if FAULT == "crash-later" and next(searches) == 5:
        sys.exit("\x1b[2Jassertion failed: ply < MAX_PLY")
    if FAULT == "bad-info":
        print("info depth 1 score 17\ninfo depth 1 nodes 9 score cp 17 pv a1a1")
    if FAULT == "no-limits" or FAULT == "no-nodes" and "depth" not in words:
        time.sleep(3600)
    time.sleep({"hang": 3600, "slow": 0.3}.get(FAULT, 0))
    if FAULT == "no-score" or FAULT == "some-scores" and next(searches) % 5 == 0:
        print("bestmove", choose(board))
    elif FAULT.startswith("bound"):
        print("info depth 1 score cp 17" if FAULT == "bound-last" else "")
        print("info depth 2 score cp 99 lowerbound\nbestmove", choose(board))
    elif FAULT == "bad-ponder":
        move = choose(board)
        print(f"info depth 1 score cp 17 pv {move} z9z9\nbestmove {move} ponder a1a1")
    else:
        print("info depth 1 score cp 17\nbestmove", choose(board))


def ponder(board, command, words):
    """Answer as an engine that ponders. Its move after `stop` is illegal, and must be ignored."""
    if command == "go" and "ponder" in words and FAULT != "ponder-early":
        if FAULT == "ponder-crash":
            sys.exit(3)
        print("info string this fills more than a pipe's buffer" * 2000)
    elif command != "stop" or pondering[0]:
        (after := board.copy()).push(move := choose(board))
        reply = "a1a1" if FAULT == "ponder-illegal" or after.is_game_over() else choose(after)
        print(
            f"info depth 1 score cp 17\nbestmove {'a1a1' if command == 'stop' else move} ponder {reply}"
        )
    pondering[0] = command == "go" and "ponder" in words and FAULT != "ponder-early"


def main():
    board = chess.Board()
    for line in sys.stdin:
        command, *words = line.split()
        if len(sys.argv) > 2:
            with open(sys.argv[2], "a") as log:
                log.write(line)
        if FAULT.partition("hang-at-")[2] == command:
            time.sleep(3600)
        if command == "quit":
            return
        if command == "position":
            setup, _, moves = " ".join(words).partition(" moves ")
            board = chess.Board() if setup == "startpos" else chess.Board(setup[4:])
            for move in moves.split():
                board.push_uci(move)
        elif FAULT.startswith("ponder") and command in ("go", "ponderhit", "stop"):
            ponder(board, command, words)
        elif command == "go":
            go(board, words)
        elif command == "eval" and FAULT != "no-eval":
            white, black = (board.occupied_co[color].bit_count() for color in chess.COLORS)
            print(
                "| term | 0.00 |\n" * 60 + f"Final evaluation {(white - black) / 10:+.2f} (white)"
            )
        elif command == "setoption":
            name, _, values[name] = " ".join(words[1:]).partition(" value ")
        elif command == "uci":
            print("option name Ponder type check default false" * FAULT.startswith("ponder"))
            print(OPTIONS if FAULT == "options" else "", "uciok", sep="\n")
        elif command == "isready":
            print("readyok")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
